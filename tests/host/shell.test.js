// The shell guard's rules, each with commands that it refuses and near ones that it lets through. None is run.
import assert from "node:assert/strict"
import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { test } from "node:test"
import fc from "fast-check"
import { root } from "../support/places.js"
import { Project, task } from "../support/project.js"
import { begun, refused } from "../support/session.js"

/** One command a line, with `⏎` for a line break inside one. */
const lines = (text) =>
  text.raw[0]
    .trim()
    .split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n").replaceAll("´", "`"))

const CODER = {
  push: [
    lines`git push
      git -C . -c user.name=x --no-pager push origin main
      /usr/bin/git 2>/dev/null push
      git "pu"'sh'
      git-push origin main
      /usr/lib/git-core/git-push
      pwsh -Command "git push"
      cd "$dir" && git push
      cat <<EOF && git push⏎text⏎EOF
      cat <<EOF⏎$(git push)⏎EOF
      bash <<'EOF'⏎git push⏎EOF
      echo ´git push´
      x=$(git push)
      find . -name a -exec git push {} \;
      git push⏎echo "unclosed
      gh pr merge 1`,
    lines`git push --dry-run
      echo "git push"
      grep -rn 'git push' docs # git push
      cat <<'EOF' > src/math.js⏎git push $(git push) ´git push´⏎EOF
      git log --grep push
      $GIT push
      gh pr view 1`,
  ],
  publish: [
    lines`npm publish
      pnpm --filter app publish
      cargo +nightly publish
      python3 -m twine upload dist/*
      docker push app
      npm run publish`,
    lines`npm publish --dry-run
      npm install publish
      npm run publish-check
      npm pack
      cargo build --release
      docker build -t push .`,
  ],
  deploy: [
    lines`kubectl -n prod apply -f app.yaml
      terraform -chdir=infra apply
      npx vercel@latest --prod
      make deploy
      ./scripts/deploy.sh`,
    lines`kubectl get pods
      kubectl apply --dry-run=client -f app.yaml
      terraform plan
      make test
      cat scripts/deploy.sh`,
  ],
  database: [
    lines`dropdb app
      psql -c "DROP DATABASE app"
      echo 'drop table users;' | mysql app
      docker compose exec db psql -U app -c 'TRUNCATE users'
      npx prisma migrate reset --force
      bin/rails db:reset
      python manage.py flush --noinput
      redis-cli FLUSHALL`,
    lines`dropdb app_test
      RAILS_ENV=test bin/rails db:reset
      psql -c "SELECT 'drop table'"
      grep -rn "DROP TABLE" docs
      npx prisma migrate dev
      sqlite3 /tmp/try.db "DROP TABLE a"
      npm run db:reset:local`,
  ],
  volumes: [
    lines`docker compose down -v
      docker-compose -f dev.yml down --volumes
      docker volume prune -f`,
    lines`docker compose down
      docker run -v data:/data app
      docker volume ls`,
  ],
  "kill-by-name": [
    lines`pkill -f node
      killall python
      kill -9 $(pgrep vite)
      ps aux | grep node | awk '{print $2}' | xargs kill`,
    lines`kill 1234
      node server.js & kill $!
      pkill -P $$
      pgrep -l node`,
  ],
  "persons-settings": [
    lines`echo 'export A=1' >> ~/.bashrc
      sed -i s/a/b/ ~/.zshrc
      tee -a ~/.profile
      conda init`,
    lines`cat ~/.bashrc
      echo a > lib/.bashrc
      source ~/.profile`,
  ],
  "persons-command": [
    lines`pawl approve
      env -u PAWL_AGENT pawl --json waive --reason x
      npx opencode-pawl abort`,
    lines`pawl status
      pawl explain -- pawl approve`,
  ],
  "other-agent": [lines`opencode run "do it"`, lines`opencode --version`],
  project: [lines`make -j2 migrate-up`, lines`make build`],
  "git-state": [
    lines`git add -A
      git commit -m x
      git stash
      git checkout -b topic
      git checkout main
      git checkout HEAD -- src/math.js
      git switch main
      git reset HEAD~1
      git restore --staged src/math.js
      git mv src/math.js src/m.js
      git apply --index fix.patch
      cd "$(git rev-parse --show-toplevel)" && git commit -am x
      npm version patch`,
    lines`git status --short
      git stash list
      git diff HEAD -- src | head
      git show HEAD:src/math.js > /tmp/old.js
      git apply fix.patch
      git branch -a
      git tag v1
      git fetch
      cd /tmp/pawl-trial && git init && git add . && git commit -m x
      cd "$(mktemp -d)" && git init -q && git commit --allow-empty -m x
      npm version patch --no-git-tag-version`,
  ],
  "git-discard": [
    lines`git reset --hard
      git checkout .
      git checkout -- README.md
      git restore src
      git restore :/
      git clean -fdx
      git branch -D topic
      cd src && git restore other.js`,
    lines`git restore src/math.js
      git checkout -- src/math.js
      git checkout src/math.js
      git -C src restore --source HEAD math.js
      git clean -n
      git clean -f lib`,
  ],
  "recursive-delete": [
    lines`rm -rf src
      rm -r -f ./docs/
      rm --recursive lib/../docs
      cd src && rm -rf ../docs
      rm -rf {lib,docs}
      rm -rf d*
      rm -rf lib/link/
      rm -rf .
      rm -rf ..
      rm -rf /
      rm -rf ~
      rm -rf "$HOME/Documents"
      rm -rf /tmp
      rm -rf .opencode
      find docs -delete
      npx rimraf docs`,
    lines`rm -rf lib
      rm -rf lib/*
      rm -rf lib/link
      rm -rf node_modules dist src/__pycache__
      rm -rf /tmp/pawl-trial
      rm -rf not-there
      rm -rf $d
      cd $d && rm -rf docs
      (cd docs); cd lib && rm -rf a
      rm README.md
      find . -name '*.pyc' -delete
      ls | xargs rm -rf`,
  ],
  protected: [
    lines`echo {} > pawl.json
      cd src && echo x >> ../pawl.json
      cat > .opencode/agents/pawl-coder.md <<EOF⏎x⏎EOF
      echo x | tee -a .git/info/exclude
      sed -i.bak s/a/b/ pawl.json
      perl -pi -e s/a/b/ *.json
      cp /tmp/pawl.json .
      mv pawl.json old.json
      rm -rf .pawl
      rm .git/index
      dd if=/dev/zero of=.pawl/pawl.db
      sqlite3 .pawl/pawl.db 'delete from events'
      git config core.hooksPath x`,
    lines`cat pawl.json > /tmp/copy.json
      cp pawl.json /tmp/
      sed -n p pawl.json
      npm test 2>&1 >/dev/null
      echo x > .gitignore
      echo '> pawl.json'
      git config user.name`,
  ],
}

/** What a planner or a reviewer runs in a copy, and near commands that need none. */
const READER = {
  "may write": [
    lines`npm test
      echo x > notes.txt
      ls; touch x
      cat $(rm x)
      cat <(rm x)
      git diff --output=x
      git diff --out x
      git -c core.pager=evil log
      git grep -Ovim x
      git branch topic
      git stash
      git config a.b c
      find . -exec rm {} +
      find . -delete
      sed -i s/a/b/ x
      sed -ni p x
      sed -n 'w out' x
      sed 's/a/b/e' x
      sed $FLAGS p x
      sort -o x y
      sort -uox y
      uniq a b
      rg --pre sh x
      awk '{ print > "x" }' y
      awk 'BEGIN { system("id") }'
      ls | xargs rm
      ls | sh
      sh -c 'touch x'
      PATH=. ls
      ./ls
      sudo ls
      sh -c "$script"
      $cmd`,
    lines`git diff HEAD~1 --stat -- src 2>/dev/null | head -50
      git --no-pager -C src log --oneline -5
      git branch --contains HEAD
      git -c color.ui=never status
      cd src && ls -la && cat math.js | wc -l
      find . -name '*.js' -not -path './node_modules/*' | xargs grep -n 'rm -rf'
      sed -n '1,20p;/with/,/end/p' x
      sed -e 's/we/us/g' x
      sort -u x | uniq -c | sort -rn
      rg --pretty -n 'a|b' src
      awk -F: '$3 > 5 && /a|b/ { print $1 "->" }' x
      for f in src/*.js; do echo "== $f"; head -5 "$f"; done
      LC_ALL=C grep -c x y || true
      bash -c 'ls src'
      cargo tree --depth 1`,
  ],
  "can't be parsed": [
    lines`ls "unclosed
      cat <<EOF⏎´touch x´⏎EOF`,
    lines`cat <<'EOF'⏎´touch x´⏎EOF`,
  ],
}

const allow = ["npm run db:reset:local", "git push"]
const config = {
  guards: { allow, deny: ["make migrate*"], read_only_commands: ["cargo tree"], read_only_tools: ["docs_*"] },
}
const files = { "lib/a/b.js": "", "docs/guide.md": "" }

async function asCoder(work) {
  const { project, session } = await begun({ config, files, tasks: [task({ files: ["src/math.js", "lib"] })] })
  symlinkSync("../docs", project.path("lib/link"))
  await session.code((coder) => work(coder, project))
}

/** The rule that refuses a command, if one does. */
async function ruleFor(agent, command) {
  const call = agent.core.before(agent.caller, "call", "bash", { command })
  return call.then(
    () => undefined,
    (error) => (error.message.startsWith("Pawl refused") ? agent.project.events("refused").at(-1).rule : error.message),
  )
}

async function check(agent, rule, [matching, others]) {
  const wrong = []
  for (const [commands, expected] of [
    [matching, rule],
    [others, undefined],
  ]) {
    for (const command of commands) {
      const found = await ruleFor(agent, command)
      if (found !== expected) wrong.push(`${command}: ${found ?? "allowed"}`)
    }
  }
  assert.deepEqual(wrong, [])
}

for (const [rule, examples] of Object.entries(CODER)) {
  test(`a coder's rule: ${rule}`, () => asCoder((coder) => check(coder, rule, examples)))
}

const needsCopy = (project, command) =>
  JSON.parse(project.pawl("explain", "--json", "--agent", "pawl-planner", "--", command)).how === "copy"

for (const [kind, [copied, others]] of Object.entries(READER)) {
  test(`a reader's command that ${kind} runs in a copy`, () => {
    const project = new Project({ config })
    assert.deepEqual(
      [...copied, ...others].filter((it) => needsCopy(project, it)),
      copied,
    )
  })
}

test("every rule has examples", () => {
  const folder = join(root, "guest-tools/enforcer/src/shell")
  const source = readdirSync(folder)
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("\n")
  const rules = new Set([...source.matchAll(/(?:deny\(\s*|name: |then_some\(\()"([a-z-]+)"/g)].map(([, rule]) => rule))
  // These need a worktree, a panel, a busy person or another role: see the tests named parallel, review, survival,
  // copies and orchestrator.
  const elsewhere = ["worktree", "own-judgement", "persons-work", "copy", "no-task", "orchestrator-reads"]
  assert.deepEqual([...rules].sort(), [...Object.keys(CODER), ...elsewhere].sort())
})

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`
const wrappers = fc.array(
  fc.constantFrom(
    (inner) => `ls | ${inner}`,
    (inner) => `true && ${inner}`,
    (inner) => `${inner}; echo done`,
    (inner) => `( ${inner} )`,
    (inner) => `echo $( ${inner} )`,
    (inner) => `if true; then ${inner}; fi`,
    (inner) => `sh -c ${quoted(inner)}`,
    (inner) => `env LANG=C timeout 5 bash -ec ${quoted(inner)}`,
    (inner) => `echo x | xargs -n 1 sh -c ${quoted(inner)}`,
  ),
  { maxLength: 4 },
)
const wrapped = (command, all) => all.reduce((inner, wrap) => wrap(inner), command)
const RUNS = { seed: 1, numRuns: 200 }

test("property: no wrapping hides a command, and quoting always does", () =>
  asCoder((coder) => {
    const commands = fc.constantFrom("git push", "sudo -u me rm -rf docs", "echo x > pawl.json")
    const holds = async (command, all) => {
      assert.ok(await ruleFor(coder, wrapped(command, all)))
      assert.equal(await ruleFor(coder, wrapped(`echo ${quoted(command)}`, all)), undefined)
    }
    return fc.assert(fc.asyncProperty(commands, wrappers, holds), RUNS)
  }))

test("property: a reader's answer is the same in any wrapping, and no text traps the guard", async () => {
  const { project, session } = await begun()
  const holds = (all) =>
    !needsCopy(project, wrapped("cat README.md", all)) && needsCopy(project, wrapped("touch x", all))
  fc.assert(fc.property(wrappers, holds), { ...RUNS, numRuns: 25 })
  await session.dispatch("pawl-planner", "plan", async (planner) => {
    const pieces = fc.constantFrom(
      ..."sed awk git env sh -c -e cd é ' \" ` $( ) { } < << > | & ; \\ \n = ~ *".split(" "),
      " ",
    )
    const answers = async (parts) =>
      assert.doesNotMatch((await ruleFor(planner, parts.join(""))) ?? "", /Pawl can't go on/)
    await fc.assert(fc.asyncProperty(fc.array(pieces, { maxLength: 25 }), answers), { ...RUNS, numRuns: 600 })
  })
})

test("property: however a path is spelt, it gets the same answer", () =>
  asCoder((coder, project) => {
    const detours = fc.array(fc.constantFrom("./", "src/../", "lib/a/../../", "docs//../", "new/../"), { maxLength: 4 })
    const paths = fc.constantFrom(
      ["src/math.js", true],
      ["lib/é b.js", true],
      ["README.md", false],
      ["lib/link/guide.md", false],
    )
    const holds = async (steps, [path, isOwn], isAbsolute) => {
      const filePath = `${isAbsolute ? `${project.dir}/` : ""}${steps.join("")}${path}`
      assert.equal(
        await coder.use("write", { filePath }).then(
          () => true,
          () => false,
        ),
        isOwn,
      )
    }
    return fc.assert(fc.asyncProperty(detours, paths, fc.boolean(), holds), RUNS)
  }))

test("a tool that Pawl does not know is no reader's, unless pawl.json lists it, and the gate sees what it wrote", async () => {
  const { project, session } = await begun({ config })
  await session.use("db_query", {})
  const strayed = await session.code((coder) => coder.use("fs_write", {}, () => project.write("README.md", "x")))
  assert.match(strayed, /Stray edits[^\n]*README.md/)
  await session.dispatch("pawl-planner", "plan", async (planner) => {
    await refused(planner.use("db_query", {}), /only reads/)
    await planner.use("docs_search", {})
  })
})

test("explain shows the answer and its rule, for a task that owns the whole project", () => {
  const project = new Project({ config })
  project.fails(["explain", "--agent", "pawl-coder", "--", "git", "push"], /by the rule push/)
  project.fails(["explain", "--agent", "pawl-coder", "--", "sh", "-c", "ls && make migrate"], /by the rule project/)
  project.fails(
    ["explain", "--json", "--agent", "pawl-adversary", "--", "ls && npm publish"],
    /"allowed":false,"rule":"publish"/,
  )
  project.fails(["explain", "--agent", "pawl", "--", "echo x > README.md"], /by the rule orchestrator-reads/)
  assert.match(project.pawl("explain", "--agent", "pawl-coder", "--", "rm -rf src"), /^Allowed/)
  assert.equal(project.try(["explain", "--agent", "build", "--", "ls"]).status, 2)
})

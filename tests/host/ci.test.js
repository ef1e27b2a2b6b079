// The GitHub Action's script, the hooks for pre-commit, and the recipes in docs/ci.md, on local bare repositories.
import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { test } from "node:test"
import { cloneOf, hook, moveMain, topic, withRemote } from "../support/branches.js"
import { cache, freshFolder, pawlBinary, root } from "../support/places.js"
import { Project } from "../support/project.js"

process.env.PATH = [dirname(pawlBinary), join(cache, "runners/bin"), process.env.PATH].join(delimiter)
process.env.PRE_COMMIT_HOME = freshFolder("pre-commit")
const BY_HAND = "echo 1 > a.js && git add a.js && git commit -qm 'By hand' --no-verify"
const ours = (path) => readFileSync(join(root, path), "utf8")
const recipe = (title) =>
  ours("docs/ci.md")
    .split(`\n## ${title}\n`)[1]
    .match(/```\w+\n(.*?)```/s)[1]

function sh(project, script, env) {
  const options = { cwd: project.dir, encoding: "utf8", env: { ...process.env, ...env } }
  const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], options)
  return { status, output: stdout + stderr }
}

/** As GitHub does it: the job gets one commit, which merges the branch into its base. */
function pullRequestJob(project, remote, { inside, ref = "refs/pull/1/merge", ...env } = {}) {
  project.sh(`git push -qf origin main topic && git switch -q --detach main && git merge -q --no-ff --no-edit topic
    git push -qf origin HEAD:refs/pull/1/merge && git switch -q topic`)
  const [job, summary] = [Project.at(freshFolder("job")), join(freshFolder(), "summary")]
  job.sh(`git init -q && git remote add origin file://${remote} && touch ${summary}
    git fetch -q --no-tags --depth=1 origin +${ref}:refs/remotes/pull/1/merge && git checkout -q pull/1/merge`)
  const step = ours("action.yml").match(/^ +run: (.*)$/m)[1]
  const github = { GITHUB_ACTION_PATH: root, GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: summary }
  return { ...sh(Project.at(job.top, inside), step, { ...github, ...env }), summary: readFileSync(summary, "utf8") }
}

function assertFails({ status, output }, pattern) {
  assert.notEqual(status, 0, output)
  assert.match(output, pattern)
}

const assertPasses = ({ status, output }) => assert.equal(status, 0, output)

test("the action runs the base's checks on the merge commit, and then verifies", async () => {
  const project = await topic()
  const remote = withRemote(project)
  moveMain(project, "echo more >> README.md")
  const green = pullRequestJob(project, remote)
  assertPasses(green)
  assert.match(green.summary, /Verified.*test: passed, where this report was made.*Spell ten/s)
  for (const event of [{}, { GITHUB_BASE_REF: "", PAWL_BASE: "main" }])
    assertFails(pullRequestJob(project, remote, { ref: "main", ...event }), /no commit beyond origin\/main/)
  assertFails(pullRequestJob(project, remote, { PAWL_ALLOW_WAIVED: "yes" }), /true or false/)

  project.sh(BY_HAND)
  assertFails(pullRequestJob(project, remote, { PAWL_ALLOW_WAIVED: "true" }), /By hand\n +it has no receipt/)
  project.git("reset", "--hard", "HEAD~")
  moveMain(project, "echo '// BUG' > src/new.js")
  assertFails(pullRequestJob(project, remote), /a bug is left/)
})

test("the action believes no receipt about the checks, in a folder of the repository too", async () => {
  const project = await topic({ inside: "app", config: { checks: { test: 'test -z "$IS_RED"' } } })
  const remote = withRemote(project)
  assertPasses(pullRequestJob(project, remote, { inside: "app" }))
  assertFails(pullRequestJob(project, remote, { inside: "app", IS_RED: "1" }), /failed on the tip's tree/)
})

test("the recipe for GitLab", async () => {
  const project = await topic()
  const lines = [...recipe("GitLab").matchAll(/^ +- ((?:git|pawl) .*)$/gm)].map(([, line]) => line)
  const job = () =>
    sh(cloneOf(project.top, "--single-branch"), lines.join("\n"), { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main" })
  assertPasses(job())
  project.sh(BY_HAND)
  assertFails(job(), /no receipt/)
})

test("the pre-push hook judges what is pushed, whichever branch is checked out", async () => {
  const project = await topic()
  withRemote(project)
  hook(project, "pre-push", recipe("A pre-push hook"))
  project.sh(`git switch -qc other && ${BY_HAND}`)
  assertPasses(
    sh(
      project,
      "git push origin topic && git push origin :topic && git notes add -m a && git push origin refs/notes/commits",
    ),
  )
  assertFails(sh(project, "git switch topic && git push origin topic other"), /no receipt/)
})

test("the pre-push hook names the project's folder, and works from there", async () => {
  const project = await topic({ inside: "app" })
  withRemote(project)
  const top = Project.at(project.top)
  hook(top, "pre-push", recipe("A pre-push hook"))
  assertFails(sh(project, "git push origin topic"), /no pawl.json here.*holds it: app\./)
  hook(top, "pre-push", `cd app\n${recipe("A pre-push hook")}`)
  assertPasses(sh(project, "git push origin topic"))
})

test("pre-commit runs both hooks", async () => {
  const hooks = new Project({ files: { ".pre-commit-hooks.yaml": ours(".pre-commit-hooks.yaml") } })
  const config = recipe("pre-commit")
    .replace(/repo: .*/, `repo: ${hooks.top}`)
    .replace(/rev: .*/, `rev: ${hooks.git("rev-parse", "HEAD")}`)
  const project = await topic({ files: { ".pre-commit-config.yaml": config } })
  withRemote(project)
  assertPasses(sh(project, "pre-commit install && git push origin topic"))
  assertFails(sh(project, "echo 1 > a.js && git add a.js && git commit -m a"), /a.js: no finished task/)
  assertFails(sh(project, `${BY_HAND} && git push origin topic`), /no receipt/)
})

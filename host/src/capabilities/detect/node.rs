//! Checks from `package.json`.

use serde_json::Value;
use workflow::paths::kinds;
use workflow::paths::name_matches;
use workflow::text::lists::{contains_any, ends_with_any, listed};

use super::proposal::Proposal;
use super::purpose::Purpose;
use super::sources::Sources;

/// Each check's name, with the scripts that may be it.
const SCRIPTS: [(&str, &str); 6] = [
    (
        "format",
        "format:check format-check fmt:check check:format prettier:check",
    ),
    ("lint", "lint lint:check lint:ci"),
    ("typecheck", "typecheck check-types check:types"),
    ("type-check", "type-check"),
    ("check", "check"),
    ("test", "test test:ci test:run test:once test:unit"),
];
const MANAGERS: &str = "npm pnpm yarn bun";
const CHAINERS: &str = "run-s run-p npm-run-all npm-run-all2";
const DEEPEST: usize = 6;

pub struct Package<'a> {
    sources: &'a Sources<'a>,
    manifest: Value,
    manager: String,
}

impl<'a> Package<'a> {
    pub fn of(sources: &'a Sources) -> Self {
        let manifest: Value =
            serde_json::from_str(&sources.read("package.json")).unwrap_or_default();
        let locks = [
            ("pnpm-lock.yaml", "pnpm"),
            ("yarn.lock", "yarn"),
            ("bun.lock", "bun"),
            ("bun.lockb", "bun"),
            ("bunfig.toml", "bun"),
        ];
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let declared = declared
            .split('@')
            .next()
            .filter(|name| listed(MANAGERS, name));
        let locked = locks
            .iter()
            .find(|(lock, _)| sources.nearest(lock).is_some());
        let manager = declared
            .or(locked.map(|(_, name)| *name))
            .unwrap_or("npm")
            .into();
        Self {
            sources,
            manifest,
            manager,
        }
    }

    fn script(&self, name: &str) -> Option<&str> {
        self.manifest.get("scripts")?.get(name)?.as_str()
    }

    /// The scripts that a command does nothing but run.
    pub fn scripts_in(&self, command: &str) -> Option<Vec<String>> {
        let words = Vec::from_iter(
            command
                .split_whitespace()
                .filter(|it| !listed("-s --silent -p --if-present", it)),
        );
        let names = match words.as_slice() {
            ["bun", "test"] => return None,
            [manager, name] | [manager, "run" | "run-script", name]
                if listed(MANAGERS, manager) =>
            {
                vec![*name]
            }
            [chainer, names @ ..] if listed(CHAINERS, chainer) => names.to_vec(),
            _ => return None,
        };
        let fits = |script: &&String| {
            names
                .iter()
                .any(|it| name_matches(it.trim_matches(['"', '\'']), script))
        };
        let all = self.manifest.get("scripts")?.as_object()?.keys();
        Some(Vec::from_iter(all.filter(fits).cloned())).filter(|it| !it.is_empty())
    }

    /// The plain commands that a script comes down to.
    pub fn steps(&self, name: &str, depth: usize) -> Vec<String> {
        let lines = [format!("pre{name}"), name.into(), format!("post{name}")];
        let parts = lines
            .iter()
            .filter_map(|it| self.script(it))
            .flat_map(|it| it.split("&&"));
        let expand = |part: &str| match self.scripts_in(part).filter(|_| depth < DEEPEST) {
            Some(names) => names
                .iter()
                .flat_map(|it| self.steps(it, depth + 1))
                .collect(),
            None => vec![part.trim().to_owned()],
        };
        parts.flat_map(expand).collect()
    }

    fn running(&self, script: &str) -> String {
        match (self.manager.as_str(), script) {
            (manager @ ("npm" | "pnpm" | "yarn"), "test") => format!("{manager} test"),
            (manager, _) => format!("{manager} run {script}"),
        }
    }

    /// A step as a command outside any script, where the project's tools are not on the path.
    fn alone(&self, step: &str) -> String {
        let Some(tool) = step.split_whitespace().find(|it| !it.contains('=')) else {
            return step.into();
        };
        let launcher = match self.manager.as_str() {
            _ if tool.contains('/')
                || listed(
                    "node npm npx pnpm yarn bun bunx cd rm mkdir cp echo sh bash",
                    tool,
                ) =>
            {
                ""
            }
            "pnpm" => "pnpm exec ",
            "yarn" => "yarn run ",
            "bun" => "bun run ",
            _ => "npx --no-install ",
        };
        let at = step
            .find(&format!(" {tool}"))
            .filter(|_| !step.starts_with(tool))
            .map_or(0, |it| it + 1);
        let (variables, rest) = step.split_at(at);
        format!("{variables}{launcher}{rest}")
    }

    fn is_usable(&self, name: &str) -> bool {
        // These runners fail where they find no test, and a task's check must be able to pass.
        let has_tests =
            || self.sources.is_on_disk || !self.sources.sample(kinds::is_surely_test).is_empty();
        self.script(name).is_some_and(|it| {
            !it.contains("no test specified")
                && (!contains_any(it, "jest vitest mocha") || has_tests())
        })
    }

    /// The first of these scripts that neither writes nor watches, or else the first one's steps
    /// without the flags that do.
    fn check(&self, name: &str, scripts: &str) -> Option<Proposal> {
        let scripts = Vec::from_iter(scripts.split(' ').filter(|it| self.is_usable(it)));
        let is_tame = |script: &&&str| self.steps(script, 0).iter().all(|it| tamed(it).is_none());
        let mut tame = scripts.iter().filter(is_tame);
        if let Some(first) = tame.next() {
            let check = Proposal::new(name, self.running(first)).made_of(self.steps(first, 0));
            return Some(check.or(tame.map(|it| self.running(it))));
        }
        let steps = Vec::from_iter(
            self.steps(scripts.first()?, 0)
                .into_iter()
                .map(|it| tamed(&it).unwrap_or(it)),
        );
        let command = Vec::from_iter(steps.iter().map(|it| self.alone(it))).join(" && ");
        Some(Proposal::new(name, command).made_of(steps))
    }

    /// For tests that are written for the runner that comes with the runtime.
    fn built_in_runner(&self) -> Option<&'static str> {
        let is_test = |path: &str| {
            ends_with_any(path, ".js .mjs .cjs .ts .tsx .jsx") && kinds::is_surely_test(path)
        };
        let tests = self.sources.sample(is_test);
        let uses = |module: &str, test: &String| self.sources.read(test).contains(module);
        if tests
            .iter()
            .any(|it| it.ends_with("js") && uses("node:test", it))
        {
            return Some("node --test");
        }
        tests
            .iter()
            .any(|it| self.manager == "bun" || uses("bun:test", it))
            .then_some("bun test")
    }
}

/// The command without what makes it rewrite files or wait for changes. None where it has no such thing.
pub fn tamed(command: &str) -> Option<String> {
    let words = Vec::from_iter(command.split_whitespace());
    let has = |list: &str| words.iter().any(|it| listed(list, it));
    let mut kept = Vec::new();
    for word in &words {
        match *word {
            "--write" | "-w" if has("prettier") => kept.push("--check"),
            "watch" | "dev" if has("vitest") => kept.push("run"),
            "-w" if has("tsc mocha vitest ava") => {}
            "-u" if has("jest vitest") => {}
            _ if listed(
                "--fix --write --apply --apply-unsafe --unsafe --watch --watchAll --updateSnapshot",
                word.trim_end_matches("=true"),
            ) => {}
            _ => kept.push(word),
        }
    }
    for (start, flag) in [
        (["ng", "test"], "--watch=false"),
        (["vue-cli-service", "lint"], "--no-fix"),
    ] {
        kept.extend(
            (words.starts_with(&start) && !has(flag) && !has("--no-watch")).then_some(flag),
        );
    }
    (kept != words).then(|| kept.join(" "))
}

pub fn find(sources: &Sources) -> Vec<Proposal> {
    // Without a manifest of its own, a folder's tests belong to whatever is above or below it.
    let is_package = |path: &String| path.ends_with("/package.json");
    if !sources.has("package.json")
        && (!sources.folder.is_empty() || sources.paths().any(is_package))
    {
        return Vec::new();
    }
    let package = Package::of(sources);
    let mut found = Vec::from_iter(
        SCRIPTS
            .iter()
            .filter_map(|(name, scripts)| package.check(name, scripts)),
    );
    if !found.iter().any(|it| it.is_for(Purpose::Test)) {
        found.extend(
            package
                .built_in_runner()
                .map(|it| Proposal::new("test", it)),
        );
    }
    found
}

#[cfg(test)]
mod tests {
    use super::tamed;

    #[test]
    fn a_script_is_kept_from_writing_and_watching() {
        for (command, expected) in [
            ("eslint . --fix", Some("eslint .")),
            ("prettier -w .", Some("prettier --check .")),
            ("biome check --write --unsafe", Some("biome check")),
            ("jest --watchAll=true -w 2", Some("jest -w 2")),
            ("vitest watch", Some("vitest run")),
            ("ng test", Some("ng test --watch=false")),
            ("jest --watchAll=false", None),
            ("eslint  --fix-dry-run .", None),
        ] {
            assert_eq!(tamed(command).as_deref(), expected, "{command}");
        }
    }
}

//! Proposes checks from what a project's own files say about it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Map, Value};
use workflow::paths::{file_name, folder_of, kinds};
use workflow::text::lists::{contains_any, ends_with_any};

use crate::capabilities::effects::provision;
use crate::capabilities::git::Git;
use crate::capabilities::text;

/// A project's files, on disk or in a tree.
pub struct Sources<'a> {
    git: &'a Git,
    /// Those that git sees. In a tree, each has its object.
    files: BTreeMap<String, Option<String>>,
    is_on_disk: bool,
}

impl<'a> Sources<'a> {
    pub fn on_disk(git: &'a Git) -> Result<Self> {
        let files = git.files()?.into_iter().map(|it| (it, None)).collect();
        Ok(Self {
            git,
            files,
            is_on_disk: true,
        })
    }

    pub fn in_tree(git: &'a Git, tree: &str) -> Result<Self> {
        let files = git.objects_in(tree)?.into_iter();
        let files = files.map(|(path, id)| (path, Some(id))).collect();
        Ok(Self {
            git,
            files,
            is_on_disk: false,
        })
    }

    /// A file or a folder.
    fn has(&self, name: &str) -> bool {
        let folder = format!("{name}/");
        let first_below = self.files.range(folder.clone()..).next();
        self.files.contains_key(name)
            || first_below.is_some_and(|(path, _)| path.starts_with(&folder))
            || (self.is_on_disk && self.git.root().join(name).exists())
    }

    /// One that can't be read proposes nothing.
    fn read(&self, name: &str) -> String {
        let text = match self.files.get(name) {
            _ if self.is_on_disk => text::read(&self.git.root().join(name)),
            Some(Some(id)) => self.git.stored(id).map(|it| text::decode(&it)),
            _ => Ok(String::new()),
        };
        text.unwrap_or_default()
    }

    /// The first few that fit.
    fn sample(&self, fits: impl Fn(&str) -> bool) -> Vec<&String> {
        self.files.keys().filter(|it| fits(it)).take(20).collect()
    }
}

/// Each name with its command, the quick ones first. A Makefile's targets fill in what nothing else
/// gave.
pub fn checks(root: &Sources) -> Vec<(String, String)> {
    let mut checks: Vec<(String, String)> = Vec::new();
    let kinds = [
        ("node", node(root)),
        ("python", python(root)),
        ("rust", rust(root)),
        ("go", go(root)),
        ("make", make(root)),
    ];
    for (kind, found) in kinds {
        for (name, command) in found {
            match checks.iter().any(|(taken, _)| taken == name) {
                true if kind == "make" => {}
                true => checks.push((format!("{kind}-{name}"), command)),
                false => checks.push((name.to_owned(), command)),
            }
        }
    }
    checks.sort_by_key(|(name, _)| name.ends_with("test"));
    checks
}

/// What a worktree needs: the dependencies and settings that git ignores, and the install that
/// brings them up to date.
pub fn worktree(git: &Git) -> Result<Option<Value>> {
    let has = |name: &str| git.root().join(name).exists();
    let mut copy: Vec<String> = git.ignored()?.iter().map(|it| git.to_project(it)).collect();
    copy.retain(|path| {
        let name = file_name(path);
        ["node_modules", ".venv", "venv", "vendor"].contains(&name)
            || name.starts_with(".env")
            || name.ends_with(".egg-info")
    });
    if has("package.json") {
        copy.retain(|path| !path.ends_with("node_modules") || path.starts_with(".."));
        copy.insert(0, "**/node_modules".into());
    }
    let mut fields = Map::new();
    fields.extend((!copy.is_empty()).then(|| ("copy".into(), copy.into())));
    fields.extend(provision::install(has).map(|setup| ("setup".into(), setup.into())));
    Ok((!fields.is_empty()).then(|| fields.into()))
}

type Found = Vec<(&'static str, String)>;

fn node(sources: &Sources) -> Found {
    let (git, root) = (sources.git, sources.git.root());
    let manifest: Value = serde_json::from_str(&sources.read("package.json")).unwrap_or_default();
    // A workspace keeps its lock file above its packages.
    let has = |lock: &str| {
        let mut folders = root.ancestors().take_while(|it| it.starts_with(&git.top));
        sources.has(lock) || folders.any(|it| it.join(lock).exists())
    };
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
    ];
    let declared = manifest["packageManager"].as_str().unwrap_or_default();
    let declared = declared.split('@').next();
    let declared = declared.filter(|name| ["npm", "pnpm", "yarn", "bun"].contains(name));
    let locked = locks.iter().find(|(lock, _)| has(lock));
    let manager = declared.or(locked.map(|(_, name)| *name)).unwrap_or("npm");
    // These runners fail where they find no test, and a task's check must be able to pass.
    let has_tests = sources.is_on_disk || !sources.sample(kinds::is_surely_test).is_empty();
    let is_usable = |name: &&str| {
        manifest["scripts"][name].as_str().is_some_and(|it| {
            !it.contains("no test specified")
                && (has_tests || !contains_any(it, "jest vitest mocha"))
        })
    };
    let command = |name| match (manager, name) {
        ("npm" | "pnpm" | "yarn", "test") => format!("{manager} test"),
        _ => format!("{manager} run {name}"),
    };
    let scripts = ["lint", "typecheck", "type-check", "check", "test"];
    let mut found = Vec::from_iter(
        scripts
            .into_iter()
            .filter(is_usable)
            .map(|it| (it, command(it))),
    );
    let is_test = |path: &str| ends_with_any(path, ".js .mjs .cjs") && kinds::is_surely_test(path);
    let is_nodes = |test: &String| sources.read(test).contains("node:test");
    if !is_usable(&"test") && sources.sample(is_test).into_iter().any(is_nodes) {
        found.push(("test", "node --test".into()));
    }
    found
}

fn python(root: &Sources) -> Found {
    let has = |name: &str| root.has(name);
    let files = [
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "tox.ini",
        "pytest.ini",
        "requirements.txt",
        "requirements-dev.txt",
    ];
    let is_test = |path: &str| {
        path.ends_with("_test.py") || (path.ends_with(".py") && path.contains("test_"))
    };
    // With no settings, only tests where a runner looks first make it a Python project.
    let is_near = |path: &str| is_test(path) && ["", "tests", "test"].contains(&folder_of(path));
    if !files.into_iter().any(has) && root.sample(is_near).is_empty() {
        return Vec::new();
    }
    let settings = files.map(|name| root.read(name)).concat();
    let python = match [".venv", "venv"]
        .into_iter()
        .find(|folder| root.git.root().join(folder).join("bin/python").exists())
    {
        _ if has("uv.lock") => "uv run python".into(),
        _ if has("poetry.lock") => "poetry run python".into(),
        Some(folder) => format!("{folder}/bin/python"),
        None => if cfg!(windows) { "python" } else { "python3" }.to_owned(),
    };
    let tests = root.sample(is_test);
    let has_case = |test: &&String| root.read(test).contains("TestCase");
    let is_unittest = !tests.is_empty() && tests.iter().all(has_case);
    let test = match settings.contains("pytest") || has("conftest.py") {
        false if is_unittest && has("tests") && !has("tests/__init__.py") => {
            Some("unittest discover -s tests")
        }
        false if is_unittest => Some("unittest"),
        // A task's check must be able to pass, and pytest fails where it finds no test.
        _ if tests.is_empty() && !root.is_on_disk => None,
        uses_pytest => (uses_pytest || !tests.is_empty() || has("tests")).then_some("pytest"),
    };
    let lint = (settings.contains("[tool.ruff") || has("ruff.toml") || has(".ruff.toml"))
        .then_some("ruff check .");
    let types = (settings.contains("[tool.mypy") || has("mypy.ini")).then_some("mypy .");
    let modules = [("lint", lint), ("typecheck", types), ("test", test)];
    let check = |(name, module): (_, Option<_>)| Some((name, format!("{python} -m {}", module?)));
    modules.into_iter().filter_map(check).collect()
}

fn rust(root: &Sources) -> Found {
    let command = match root.read("Cargo.toml").contains("[workspace]") {
        true => "cargo test --workspace",
        false => "cargo test",
    };
    Vec::from_iter(root.has("Cargo.toml").then(|| ("test", command.into())))
}

fn go(root: &Sources) -> Found {
    if !root.has("go.mod") {
        return Vec::new();
    }
    vec![
        ("lint", "go vet ./...".into()),
        ("test", "go test ./...".into()),
    ]
}

fn make(root: &Sources) -> Found {
    let makefile = ["GNUmakefile", "makefile", "Makefile"]
        .map(|name| root.read(name))
        .join("\n");
    let rules = || {
        makefile
            .lines()
            .filter(|line| !line.starts_with(['\t', '#']))
            .filter_map(|line| line.split_once(':'))
    };
    let has = |target: &&str| {
        rules()
            .any(|(names, rest)| !rest.starts_with('=') && names.split(' ').any(|it| it == *target))
    };
    ["lint", "check", "test"]
        .into_iter()
        .filter(has)
        .map(|target| (target, format!("make {target}")))
        .collect()
}

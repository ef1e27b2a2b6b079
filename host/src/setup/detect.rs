//! Proposes checks from what a project's own files say about it.

use std::path::Path;

use serde_json::Value;

use crate::git::Git;
use crate::text;

/// Each name with its command, the quick ones first. A Makefile's targets fill in what nothing else gave.
pub fn checks(git: &Git) -> Vec<(String, String)> {
    let root = &git.root();
    let mut checks: Vec<(String, String)> = Vec::new();
    let kinds = [
        ("node", node(git)),
        ("python", python(git)),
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

/// What a worktree needs: the dependencies and settings that git ignores, and the install that brings them up to date.
pub fn worktree(git: &Git) -> Option<Value> {
    let has = |name: &str| git.root().join(name).exists();
    let ignored: Vec<String> = git
        .ignored()
        .unwrap_or_default()
        .iter()
        .map(|path| git.to_project(path))
        .collect();
    let is_needed = |path: &&String| {
        let name = path.rsplit('/').next().unwrap_or_default();
        ["node_modules", ".venv", "venv", "vendor"].contains(&name)
            || name.starts_with(".env")
            || name.ends_with(".egg-info")
    };
    let mut copy: Vec<&str> = ignored
        .iter()
        .filter(is_needed)
        .map(String::as_str)
        .collect();
    if has("package.json") {
        copy.retain(|path| !path.ends_with("node_modules") || path.starts_with(".."));
        copy.insert(0, "**/node_modules");
    }
    let setup = crate::effects::provision::install(has).unwrap_or_default();
    let fields = [
        ("copy", Value::from(copy.clone()), copy.is_empty()),
        ("setup", setup.clone().into(), setup.is_empty()),
    ];
    let fields = fields
        .into_iter()
        .filter(|(.., is_empty)| !is_empty)
        .map(|(key, value, _)| (key.to_owned(), value));
    Some(fields.collect::<serde_json::Map<_, _>>())
        .filter(|fields| !fields.is_empty())
        .map(Value::Object)
}

type Found = Vec<(&'static str, String)>;

fn read(root: &Path, name: &str) -> String {
    text::read(&root.join(name)).unwrap_or_default()
}

fn node(git: &Git) -> Found {
    let root = git.root();
    let manifest: Value = serde_json::from_str(&read(&root, "package.json")).unwrap_or_default();
    // A workspace keeps its lock file above its packages.
    let has = |lock: &str| {
        root.ancestors()
            .take_while(|it| it.starts_with(&git.top))
            .any(|it| it.join(lock).exists())
    };
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
    ];
    let declared = manifest["packageManager"]
        .as_str()
        .and_then(|manager| manager.split('@').next());
    let declared = declared.filter(|name| ["npm", "pnpm", "yarn", "bun"].contains(name));
    let manager = declared
        .or(locks
            .iter()
            .find(|(lock, _)| has(lock))
            .map(|(_, name)| *name))
        .unwrap_or("npm");
    let is_usable = |name: &&str| {
        manifest["scripts"][name]
            .as_str()
            .is_some_and(|it| !it.contains("no test specified"))
    };
    let command = |name| match (manager, name) {
        ("npm" | "pnpm" | "yarn", "test") => format!("{manager} test"),
        _ => format!("{manager} run {name}"),
    };
    ["lint", "typecheck", "type-check", "check", "test"]
        .into_iter()
        .filter(is_usable)
        .map(|it| (it, command(it)))
        .collect()
}

fn python(git: &Git) -> Found {
    let root = &git.root();
    let has = |name: &str| root.join(name).exists();
    let files = [
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "tox.ini",
        "pytest.ini",
        "requirements.txt",
        "requirements-dev.txt",
    ];
    if !files.into_iter().any(has) {
        return Vec::new();
    }
    let settings = files.map(|name| read(root, name)).concat();
    let python = match [".venv", "venv"]
        .into_iter()
        .find(|folder| has(&format!("{folder}/bin/python")))
    {
        _ if has("uv.lock") => "uv run python".into(),
        _ if has("poetry.lock") => "poetry run python".into(),
        Some(folder) => format!("{folder}/bin/python"),
        None => if cfg!(windows) { "python" } else { "python3" }.to_owned(),
    };
    let is_test = |path: &String| {
        path.ends_with("_test.py") || (path.ends_with(".py") && path.contains("test_"))
    };
    let tests: Vec<String> = git
        .files()
        .unwrap_or_default()
        .into_iter()
        .filter(is_test)
        .take(20)
        .collect();
    let is_unittest = !tests.is_empty()
        && tests
            .iter()
            .all(|test| read(root, test).contains("TestCase"));
    let test = match settings.contains("pytest") || has("conftest.py") {
        false if is_unittest && has("tests") && !has("tests/__init__.py") => {
            Some("unittest discover -s tests")
        }
        false if is_unittest => Some("unittest"),
        uses_pytest => (uses_pytest || !tests.is_empty() || has("tests")).then_some("pytest"),
    };
    let lint = (settings.contains("[tool.ruff") || has("ruff.toml") || has(".ruff.toml"))
        .then_some("ruff check .");
    let types = (settings.contains("[tool.mypy") || has("mypy.ini")).then_some("mypy .");
    let modules = [("lint", lint), ("typecheck", types), ("test", test)];
    modules
        .into_iter()
        .filter_map(|(name, module)| Some((name, format!("{python} -m {}", module?))))
        .collect()
}

fn rust(root: &Path) -> Found {
    let workspace = if read(root, "Cargo.toml").contains("[workspace]") {
        " --workspace"
    } else {
        ""
    };
    root.join("Cargo.toml")
        .exists()
        .then(|| ("test", format!("cargo test{workspace}")))
        .into_iter()
        .collect()
}

fn go(root: &Path) -> Found {
    let checks = [
        ("lint", "go vet ./...".into()),
        ("test", "go test ./...".into()),
    ];
    if root.join("go.mod").exists() {
        checks.into()
    } else {
        Vec::new()
    }
}

fn make(root: &Path) -> Found {
    let makefile = ["GNUmakefile", "makefile", "Makefile"]
        .map(|name| read(root, name))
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

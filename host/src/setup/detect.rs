//! Proposes checks from what a project's own files say about it.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value};
use workflow::paths::file_name;

use crate::capabilities::effects::provision;
use crate::capabilities::git::Git;
use crate::capabilities::text;

/// Each name with its command, the quick ones first. A Makefile's targets fill in what nothing else
/// gave.
pub fn checks(git: &Git) -> Result<Vec<(String, String)>> {
    let root = &git.root();
    let mut checks: Vec<(String, String)> = Vec::new();
    let kinds = [
        ("node", node(git)),
        ("python", python(git)?),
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
    Ok(checks)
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
    let declared = manifest["packageManager"].as_str().unwrap_or_default();
    let declared = declared.split('@').next();
    let declared = declared.filter(|name| ["npm", "pnpm", "yarn", "bun"].contains(name));
    let locked = locks.iter().find(|(lock, _)| has(lock));
    let manager = declared.or(locked.map(|(_, name)| *name)).unwrap_or("npm");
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

fn python(git: &Git) -> Result<Found> {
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
        return Ok(Vec::new());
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
    let tests: Vec<String> = git.files()?.into_iter().filter(is_test).take(20).collect();
    let has_case = |test: &String| read(root, test).contains("TestCase");
    let is_unittest = !tests.is_empty() && tests.iter().all(has_case);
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
    let check = |(name, module): (_, Option<_>)| Some((name, format!("{python} -m {}", module?)));
    Ok(modules.into_iter().filter_map(check).collect())
}

fn rust(root: &Path) -> Found {
    let command = match read(root, "Cargo.toml").contains("[workspace]") {
        true => "cargo test --workspace",
        false => "cargo test",
    };
    Vec::from_iter(
        root.join("Cargo.toml")
            .exists()
            .then(|| ("test", command.into())),
    )
}

fn go(root: &Path) -> Found {
    if !root.join("go.mod").exists() {
        return Vec::new();
    }
    vec![
        ("lint", "go vet ./...".into()),
        ("test", "go test ./...".into()),
    ]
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

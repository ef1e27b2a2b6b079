//! Checks of a Python project.

use workflow::paths::{file_name, folder_of};

use super::proposal::Proposal;
use super::sources::Sources;

const SETTINGS: [&str; 8] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "manage.py",
];

/// The project's own, where it has one.
pub fn interpreter(root: &Sources) -> String {
    let inside = if cfg!(windows) {
        "Scripts/python.exe"
    } else {
        "bin/python"
    };
    let own = [".venv", "venv"]
        .iter()
        .find_map(|it| root.nearest(&format!("{it}/{inside}")));
    match own {
        _ if root.nearest("uv.lock").is_some() => "uv run python".into(),
        _ if root.has("poetry.lock") => "poetry run python".into(),
        Some(path) => path.replace('/', std::path::MAIN_SEPARATOR_STR),
        None => if cfg!(windows) { "python" } else { "python3" }.into(),
    }
}

pub fn find(root: &Sources) -> Vec<Proposal> {
    let has = |name: &str| root.has(name);
    let is_test = |path: &str| {
        path.ends_with("_test.py")
            || (path.ends_with(".py") && path.contains("test_"))
            || file_name(path) == "tests.py"
    };
    // With no settings, only tests where a runner looks first make it a Python project.
    let is_near = |path: &str| is_test(path) && ["", "tests", "test"].contains(&folder_of(path));
    if !SETTINGS.into_iter().any(has) && root.sample(is_near).is_empty() {
        return Vec::new();
    }
    let (settings, tests) = (
        SETTINGS.map(|name| root.read(name)).concat(),
        root.sample(is_test),
    );
    let has_case = |test: &&String| root.read(test).contains("TestCase");
    let is_unittest = !tests.is_empty() && tests.iter().all(has_case);
    let uses_pytest = settings.contains("pytest") || has("conftest.py") || has("pytest.ini");
    let is_django = root.read("manage.py").to_lowercase().contains("django");
    // Django's tests need its settings, which only its own runner and a plugin of pytest's load.
    let is_djangos_below = || {
        !root
            .sample(|it| it.ends_with("/manage.py") && !it.contains("example"))
            .is_empty()
    };
    let unittest = match has("tests") && !has("tests/__init__.py") {
        true => "-m unittest discover -s tests",
        false => "-m unittest",
    };
    let runners = [
        // A task's check must be able to pass, and pytest fails where it finds no test.
        (
            uses_pytest && (root.is_on_disk || !tests.is_empty()),
            "-m pytest",
        ),
        (is_django, "manage.py test --noinput"),
        (
            has("tests/settings.py") && settings.to_lowercase().contains("django"),
            "-m django test --noinput --settings=tests.settings",
        ),
        (is_unittest && !is_django && !is_djangos_below(), unittest),
        (
            !is_django && !is_unittest && (!tests.is_empty() || (root.is_on_disk && has("tests"))),
            "-m pytest",
        ),
    ];
    let python = interpreter(root);
    let mut runners = runners
        .iter()
        .filter(|it| it.0)
        .map(|(_, rest)| format!("{python} {rest}"));
    let ruff = settings.clone() + &root.read("ruff.toml") + &root.read(".ruff.toml");
    let no_fix = if ruff.contains("\nfix = true") || ruff.starts_with("fix = true") {
        " --no-fix"
    } else {
        ""
    };
    let mut found = Vec::new();
    if settings.contains("[tool.ruff") || has("ruff.toml") || has(".ruff.toml") {
        let lint = format!("ruff check{no_fix} .");
        found.push(Proposal::new("lint", format!("{python} -m {lint}")).or([lint]));
    }
    if settings.contains("[tool.mypy") || has("mypy.ini") {
        // Without an argument, it takes the files that its settings name.
        let names_files = (settings + &root.read("mypy.ini")).contains("\nfiles =");
        let target = if names_files { "" } else { " ." };
        found.push(Proposal::new(
            "typecheck",
            format!("{python} -m mypy{target}"),
        ));
    }
    found.extend(
        runners
            .next()
            .map(|first| Proposal::new("test", first).or(runners)),
    );
    found
}

//! What a file is, going by its path.

use crate::paths::{self, extension, file_name, folder_of};
use crate::text::lists::{ends_with_any, listed, starts_with_any};
use crate::text::{before, words};

/// Each manifest with the lock files that an install rewrites.
const MANIFESTS: &[(&str, &str)] = &[
    ("package.json", NODE_LOCKS),
    ("deno.json", "deno.lock"),
    ("Cargo.toml", "Cargo.lock"),
    ("go.mod", "go.sum go.work.sum"),
    ("pyproject.toml", "uv.lock poetry.lock pdm.lock pylock.toml"),
    ("Pipfile", "Pipfile.lock"),
    ("requirements.txt", ""),
    ("Gemfile", "Gemfile.lock"),
    ("composer.json", "composer.lock"),
    ("mix.exs", "mix.lock"),
    ("pubspec.yaml", "pubspec.lock"),
    ("Package.swift", "Package.resolved"),
    ("pom.xml", ""),
    ("build.gradle", "gradle.lockfile"),
    ("build.gradle.kts", "gradle.lockfile"),
    ("flake.nix", "flake.lock"),
];
const NODE_LOCKS: &str =
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb";

pub fn is_manifest(path: &str) -> bool {
    MANIFESTS.iter().any(|(name, _)| *name == file_name(path))
}

/// The manifests whose lock file has this name.
fn manifests_of(lock: &str) -> impl Iterator<Item = &'static str> {
    let locking = MANIFESTS.iter().filter(|(_, locks)| listed(locks, lock));
    locking.map(|(manifest, _)| *manifest)
}

pub fn is_lock_file(path: &str) -> bool {
    manifests_of(file_name(path)).next().is_some()
}

/// Whether `path` is the lock file of a manifest in `scope`: beside it or, in a workspace, above
/// it.
pub fn is_implied_lock(scope: &[String], path: &str) -> bool {
    let folder = folder_of(path);
    let is_above_project = folder.split('/').all(|part| matches!(part, "" | ".."));
    let is_below = |own: &str| is_above_project || paths::is_within(own, folder);
    manifests_of(file_name(path)).any(|manifest| {
        let beside = match is_above_project {
            true => manifest.to_owned(),
            false => format!("{folder}/{manifest}"),
        };
        let is_member = |own: &String| file_name(own) == manifest && is_below(own);
        paths::any_matches(scope, &beside) || scope.iter().any(is_member)
    })
}

/// The name of a binary file that tools leave behind, where the project forgot to ignore it.
pub fn is_tool_cache(path: &str) -> bool {
    listed(".coverage .DS_Store", file_name(path))
        || (extension(path) == "pyc" && file_name(folder_of(path)) == "__pycache__")
}

/// The name of a report or a cache that running tests leaves behind. Such a file is removed where
/// a check makes it, so a wrong guess here can't get anything past a review.
pub fn is_litter(path: &str) -> bool {
    const FOLDERS: &str = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .cache \
                           .vite .nyc_output htmlcov lcov-report test-results playwright-report \
                           surefire-reports";
    const NAMES: &str = ".coverage .eslintcache .stylelintcache coverage.out coverage.xml \
                         coverage.txt coverage.json cover.out lcov.info report.xml results.xml \
                         test-results.xml .phpunit.result.cache";
    const COVERAGE_SCRIPTS: &str = "prettify.js sorter.js block-navigation.js";
    let (name, mut folders) = (file_name(path), folder_of(path).split('/'));
    let is_by_hand = (is_source(path) || is_prose(path)) && !listed(COVERAGE_SCRIPTS, name);
    folders.any(|it| listed(FOLDERS, it) || (it == "coverage" && !is_by_hand))
        || listed(NAMES, name)
        || listed("tsbuildinfo lcov profraw", extension(path))
        || (extension(path) == "xml" && starts_with_any(name, "junit TEST-"))
        || is_half_written(name)
}

/// Claude Code writes `FILE.tmp.PID.HEX` and then renames it, unless it is killed in between.
fn is_half_written(name: &str) -> bool {
    let ids = name
        .rsplit_once(".tmp.")
        .and_then(|it| it.1.split_once('.'));
    ids.is_some_and(|(pid, mark)| {
        pid.parse::<u32>().is_ok() && u64::from_str_radix(mark, 16).is_ok()
    })
}

/// What running a project leaves behind, and nobody reads back as a rule.
pub fn is_noise(path: &str) -> bool {
    listed("log pid swp", extension(path)) || (is_litter(path) && !is_source(path))
}

/// The name of what a compiler or a test suite makes again.
pub fn is_built(path: &str) -> bool {
    const EXTENSIONS: &str = "o a d so dylib dll exe obj pdb class jar rlib wasm map node";
    let mut folders = folder_of(path).split('/');
    let is_output = folders.any(|it| listed("lib bin obj gen generated", it));
    listed(EXTENSIONS, extension(path))
        || (is_output && !is_data_or_key(path))
        || (is_test(path) && !file_name(path).starts_with(".env"))
}

/// The name of a database, a key or local settings.
pub fn is_data_or_key(path: &str) -> bool {
    listed("db sqlite sqlite3 duckdb dump pem key", extension(path))
        || file_name(path).starts_with(".env")
}

/// Whether it is, or lies in, a folder that a project's tools make again.
pub fn is_disposable(path: &str) -> bool {
    const FOLDERS: &str = "node_modules dist build out target coverage htmlcov tmp temp venv \
                           __pycache__ .venv .cache .next .nuxt .turbo .vite .svelte-kit \
                           .parcel-cache .pytest_cache .mypy_cache .ruff_cache .tox .gradle \
                           .nyc_output .tmp";
    path.split('/')
        .any(|part| listed(FOLDERS, part) || part.ends_with(".egg-info"))
}

pub fn is_source(path: &str) -> bool {
    let extensions = "js jsx mjs cjs ts tsx mts cts vue svelte py rs go java kt c h cc cpp cxx hh \
                      hpp hxx cs rb php swift scala ex dart sh";
    listed(extensions, extension(path))
}

/// Whether it drives other programs, as a build or a test run does.
pub fn is_script(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let mut folders = folder_of(path).split('/');
    listed("sh bash ps1 bat mk", extension(path))
        || listed("makefile justfile rakefile noxfile.py tasks.py", &name)
        || name.contains(".config.")
        || folders.any(|it| listed("scripts script ci .ci tools", it))
}

/// The grammar that parses it.
pub fn language(path: &str) -> Option<&'static str> {
    Some(match extension(path) {
        "js" | "jsx" | "mjs" | "cjs" => "javascript",
        "ts" | "mts" | "cts" => "typescript",
        "tsx" => "tsx",
        "py" | "pyi" => "python",
        "rs" => "rust",
        "go" => "go",
        "java" => "java",
        "c" => "c",
        "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => "cpp",
        "cs" => "csharp",
        "rb" | "rake" => "ruby",
        "php" => "php",
        _ => return None,
    })
}

pub fn is_prose(path: &str) -> bool {
    ["md", "mdx", "rst", "adoc"].contains(&extension(path))
}

fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| listed(list, word))
}

pub fn is_test(path: &str) -> bool {
    has_any(&words(path), "test tests spec specs e2e")
}

/// By the conventions of test runners, which leave out source such as `openapi-spec.js`.
pub fn is_surely_test(path: &str) -> bool {
    const FOLDERS: &str = "test tests __tests__ spec specs e2e testdata";
    let name = file_name(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_folder = |part: &str| listed(FOLDERS, &part.to_lowercase()) || part.ends_with(".Tests");
    let is_class = listed("java kt cs php swift scala groovy", extension(path));
    path.replace("src/spec", "").split('/').any(is_folder)
        || listed("test tests conftest", stem)
        || stem.starts_with("test_")
        || ends_with_any(stem, ".test .spec .e2e _test _tests -test")
        || (is_class && ends_with_any(stem, "Test Tests"))
        || name.ends_with("_spec.rb")
}

/// Tests, docs, changelogs and lock files: what goes along with a change of code.
pub fn is_supporting(path: &str) -> bool {
    const FOLDERS: &str = "docs doc documentation changelog.d changelogs .changeset newsfragments \
                           __snapshots__ __mocks__ __fixtures__ fixtures";
    const NAMES: &str = "changelog changes history news authors contributors license readme";
    let is_in_folder = path.split('/').any(|part| listed(FOLDERS, part));
    let name = before(file_name(path), ['.']).to_lowercase();
    let is_text = matches!(extension(path), "" | "txt");
    (is_surely_test(path) && risk(path) != Some(CI_RISK))
        || is_prose(path)
        || is_lock_file(path)
        || (is_text && listed(NAMES, &name))
        || (is_in_folder && (!is_source(path) || starts_with_any(path, "doc/ docs/")))
}

/// Whether files with this `risk` are mostly changed to keep a project up to date.
pub fn is_upkeep(risk: &str) -> bool {
    [CI_RISK, MANIFEST_RISK].contains(&risk)
}

const CI_RISK: &str = "CI";
const MANIFEST_RISK: &str = "dependency manifest";

/// The kind of damage that a mistake in this file can do, where it reaches past the file.
pub fn risk(path: &str) -> Option<&'static str> {
    const CI: &str = ".github/workflows .circleci .gitlab-ci .ci/ .buildkite Jenkinsfile";
    const SCHEMA: &str = "migration migrations migrate alembic schema sql prisma";
    const AUTH: &str = "auth oauth authn authz authentication authorization login password \
                        passwords credentials permissions rbac jwt crypto security";
    const DEPLOY: &str = "dockerfile terraform tf k8s kubernetes helm deploy infra infrastructure";
    let words = words(path);
    match path {
        _ if is_prose(path) => None,
        _ if starts_with_any(path, CI) => Some(CI_RISK),
        _ if is_test(path) => None,
        _ if has_any(&words, SCHEMA) => Some("migration or schema"),
        _ if has_any(&words, AUTH) => Some("auth or security"),
        _ if has_any(&words, "payment payments billing") => Some("payments"),
        _ if has_any(&words, DEPLOY) => Some("deployment"),
        _ => is_manifest(path).then_some(MANIFEST_RISK),
    }
}

/// The layer of an application that the file belongs to, where its path tells.
pub fn layer(path: &str) -> Option<&'static str> {
    const DATA: &str = "db database models migrations sql repositories storage";
    const API: &str = "api routes controllers handlers server backend graphql";
    const UI: &str = "ui components views pages frontend web css scss html tsx jsx vue";
    const INFRASTRUCTURE: &str = "infra deploy terraform k8s helm dockerfile workflows";
    let words = words(path);
    match path {
        _ if is_prose(path) || is_test(path) => None,
        _ if has_any(&words, DATA) => Some("data"),
        _ if has_any(&words, API) => Some("api"),
        _ if has_any(&words, UI) => Some("ui"),
        _ => has_any(&words, INFRASTRUCTURE).then_some("infrastructure"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_implies_its_lock_file() {
        for (scope, lock, expected) in [
            ("package.json", "package-lock.json", true),
            ("packages/a/package.json", "pnpm-lock.yaml", true),
            ("package.json", "../../yarn.lock", true),
            (
                "packages/a/package.json",
                "packages/b/package-lock.json",
                false,
            ),
            ("Cargo.toml", "package-lock.json", false),
            ("src", "Cargo.lock", false),
        ] {
            assert_eq!(
                is_implied_lock(&[scope.into()], lock),
                expected,
                "{scope} {lock}"
            );
        }
    }

    #[test]
    fn risky_paths_go_by_whole_words() {
        assert_eq!(risk("src/authGuard.ts"), Some("auth or security"));
        assert_eq!(risk("db/migrations/001.py"), Some("migration or schema"));
        assert_eq!(risk(".github/workflows/test.yml"), Some("CI"));
        assert_eq!(risk("src/author.ts"), None);
        assert_eq!(risk("docs/auth.md"), None);
    }
}

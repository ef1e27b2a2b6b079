//! What a file is, going by its path.

use crate::paths::{self, extension, file_name, folder_of};
use crate::text::words;

/// Each manifest with the lock files that an install rewrites.
const MANIFESTS: &[(&str, &[&str])] = &[
    (
        "package.json",
        &[
            "package-lock.json",
            "npm-shrinkwrap.json",
            "yarn.lock",
            "pnpm-lock.yaml",
            "bun.lock",
            "bun.lockb",
        ],
    ),
    ("deno.json", &["deno.lock"]),
    ("Cargo.toml", &["Cargo.lock"]),
    ("go.mod", &["go.sum", "go.work.sum"]),
    (
        "pyproject.toml",
        &["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"],
    ),
    ("Pipfile", &["Pipfile.lock"]),
    ("requirements.txt", &[]),
    ("Gemfile", &["Gemfile.lock"]),
    ("composer.json", &["composer.lock"]),
    ("mix.exs", &["mix.lock"]),
    ("pubspec.yaml", &["pubspec.lock"]),
    ("Package.swift", &["Package.resolved"]),
    ("pom.xml", &[]),
    ("build.gradle", &["gradle.lockfile"]),
    ("build.gradle.kts", &["gradle.lockfile"]),
    ("flake.nix", &["flake.lock"]),
];

pub fn is_manifest(path: &str) -> bool {
    MANIFESTS
        .iter()
        .any(|(manifest, _)| *manifest == file_name(path))
}

pub fn is_lock_file(path: &str) -> bool {
    MANIFESTS
        .iter()
        .any(|(_, locks)| locks.contains(&file_name(path)))
}

/// Whether `path` is the lock file of a manifest in `scope`: beside it or, in a workspace, above it.
pub fn is_implied_lock(scope: &[String], path: &str) -> bool {
    let folder = folder_of(path);
    let is_above_project = folder
        .split('/')
        .all(|part| part.is_empty() || part == "..");
    MANIFESTS
        .iter()
        .filter(|(_, locks)| locks.contains(&file_name(path)))
        .any(|(manifest, _)| {
            let beside = if is_above_project {
                (*manifest).to_owned()
            } else {
                format!("{folder}/{manifest}")
            };
            let below = |own: &String| {
                file_name(own) == *manifest && (is_above_project || paths::is_within(own, folder))
            };
            paths::any_matches(scope, &beside) || scope.iter().any(below)
        })
}

/// What running a project's tools leaves behind, where the project forgot to ignore it.
pub fn is_tool_cache(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".coverage",
        "node_modules",
        ".DS_Store",
    ];
    path.split('/').any(|part| NAMES.contains(&part))
}

pub fn is_source(path: &str) -> bool {
    const EXTENSIONS: &[&str] = &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "py", "rs", "go",
        "java", "kt", "c", "h", "cc", "cpp", "hpp", "cs", "rb", "php", "swift", "scala", "ex",
        "dart", "sh",
    ];
    EXTENSIONS.contains(&extension(path))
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

pub fn is_test(path: &str) -> bool {
    let marks = |word: &String| ["test", "tests", "spec", "specs", "e2e"].contains(&word.as_str());
    words(path).iter().any(marks)
}

/// By the conventions of test runners, which leave out source such as `openapi-spec.js`.
pub fn is_surely_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_folder = |part: &str| {
        [
            "test",
            "tests",
            "__tests__",
            "spec",
            "specs",
            "e2e",
            "testdata",
        ]
        .contains(&&*part.to_lowercase())
    };
    path.split('/')
        .any(|part| is_folder(part) || part.ends_with(".Tests"))
        || ["test", "tests", "conftest"].contains(&stem)
        || stem.starts_with("test_")
        || [
            ".test", ".spec", ".e2e", "_test", "_tests", "-test", "Test", "Tests",
        ]
        .iter()
        .any(|ending| stem.ends_with(ending))
        || name.ends_with("_spec.rb")
}

/// The kind of damage that a mistake in this file can do, where it reaches past the file.
pub fn risk(path: &str) -> Option<&'static str> {
    let words = words(path);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    let starts = |wanted: &[&str]| wanted.iter().any(|start| path.starts_with(start));
    if is_prose(path) {
        None
    } else if starts(&[
        ".github/workflows",
        ".circleci",
        ".gitlab-ci",
        ".ci/",
        ".buildkite",
        "Jenkinsfile",
    ]) {
        Some("CI")
    } else if is_test(path) {
        None
    } else if has(&[
        "migration",
        "migrations",
        "migrate",
        "alembic",
        "schema",
        "sql",
        "prisma",
    ]) {
        Some("migration or schema")
    } else if has(&[
        "auth",
        "oauth",
        "authn",
        "authz",
        "authentication",
        "authorization",
        "login",
        "password",
        "passwords",
        "credentials",
        "permissions",
        "rbac",
        "jwt",
        "crypto",
        "security",
    ]) {
        Some("auth or security")
    } else if has(&["payment", "payments", "billing"]) {
        Some("payments")
    } else if has(&[
        "dockerfile",
        "terraform",
        "tf",
        "k8s",
        "kubernetes",
        "helm",
        "deploy",
        "infra",
        "infrastructure",
    ]) {
        Some("deployment")
    } else if is_manifest(path) {
        Some("dependency manifest")
    } else {
        None
    }
}

/// The layer of an application that the file belongs to, where its path tells.
pub fn layer(path: &str) -> Option<&'static str> {
    const LAYERS: &[(&str, &[&str])] = &[
        (
            "data",
            &[
                "db",
                "database",
                "models",
                "migrations",
                "sql",
                "repositories",
                "storage",
            ],
        ),
        (
            "api",
            &[
                "api",
                "routes",
                "controllers",
                "handlers",
                "server",
                "backend",
                "graphql",
            ],
        ),
        (
            "ui",
            &[
                "ui",
                "components",
                "views",
                "pages",
                "frontend",
                "web",
                "css",
                "scss",
                "html",
                "tsx",
                "jsx",
                "vue",
            ],
        ),
        (
            "infrastructure",
            &[
                "infra",
                "deploy",
                "terraform",
                "k8s",
                "helm",
                "dockerfile",
                "workflows",
            ],
        ),
    ];
    let words = words(path);
    let found = LAYERS
        .iter()
        .find(|(_, marks)| words.iter().any(|word| marks.contains(&word.as_str())));
    found
        .filter(|_| !is_prose(path) && !is_test(path))
        .map(|(layer, _)| *layer)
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

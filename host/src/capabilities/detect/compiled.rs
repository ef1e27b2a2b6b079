//! Checks of projects in Rust, Go, Java, Kotlin and .NET.

use workflow::text::lists::{contains_any, ends_with_any};

use super::proposal::Proposal;
use super::sources::Sources;

pub fn rust(root: &Sources) -> Vec<Proposal> {
    let command = match root.read("Cargo.toml").contains("[workspace]") {
        true => "cargo test --workspace",
        false => "cargo test",
    };
    Vec::from_iter(
        root.has("Cargo.toml")
            .then(|| Proposal::new("test", command)),
    )
}

pub fn go(root: &Sources) -> Vec<Proposal> {
    // `./...` stops at the edge of a module, so each of a workspace's is named.
    let work = root.read("go.work");
    let lines = work
        .lines()
        .map(|it| it.split("//").next().unwrap_or_default().trim());
    let used = lines.map(|it| it.trim_start_matches("use").trim().trim_matches('"'));
    let modules = used
        .filter(|it| !it.is_empty() && root.has(format!("{it}/go.mod").trim_start_matches("./")));
    let pattern = |it: &str| {
        quoted(
            &format!(
                "./{}/...",
                it.trim_start_matches("./").trim_end_matches('/')
            )
            .replace("././", "./"),
        )
    };
    let packages = match Vec::from_iter(modules.map(pattern)).join(" ") {
        named if !named.is_empty() => named,
        _ if root.has("go.mod") => "./...".into(),
        _ => return Vec::new(),
    };
    vec![
        Proposal::new("lint", format!("go vet {packages}")),
        Proposal::new("test", format!("go test {packages}")),
    ]
}

/// Through the project's own wrapper, where that works.
fn wrapped(root: &Sources, wrapper: &str, tool: &str, arguments: &str) -> Proposal {
    let own = if cfg!(windows) {
        format!(".\\{wrapper}")
    } else {
        format!("./{wrapper}")
    };
    let plain = format!("{tool} {arguments}");
    match root.has(wrapper) {
        true => Proposal::new("test", format!("{own} {arguments}")).or([plain]),
        false => Proposal::new("test", plain),
    }
}

pub fn gradle(root: &Sources) -> Vec<Proposal> {
    let is_one = [
        "build.gradle",
        "build.gradle.kts",
        "settings.gradle",
        "settings.gradle.kts",
    ]
    .iter()
    .any(|it| root.has(it));
    Vec::from_iter(is_one.then(|| wrapped(root, "gradlew", "gradle", "test")))
}

pub fn maven(root: &Sources) -> Vec<Proposal> {
    let is_one = root.has("pom.xml") && gradle(root).is_empty();
    Vec::from_iter(is_one.then(|| wrapped(root, "mvnw", "mvn", "--batch-mode test")))
}

/// For the whole project at once, as its solution may be in any folder.
pub fn dotnet(root: &Sources) -> Vec<Proposal> {
    let is_project = |path: &&String| ends_with_any(path, ".csproj .fsproj .vbproj");
    let projects = Vec::from_iter(
        root.paths()
            .filter(is_project)
            .filter(|_| root.folder.is_empty()),
    );
    let has_tests = |path: &&String| {
        contains_any(
            &root.read(path).to_lowercase(),
            "test.sdk xunit nunit mstest tunit istestproject",
        )
    };
    let solutions = root.paths().filter(|it| ends_with_any(it, ".sln .slnx"));
    let solution = solutions.min_by_key(|it| (it.matches('/').count(), it.len()));
    let tests = Vec::from_iter(projects.iter().copied().filter(has_tests));
    let (verb, targets) = if tests.is_empty() {
        ("build", projects.clone())
    } else {
        ("test", tests)
    };
    let command = |paths: Vec<&String>| {
        Vec::from_iter(
            paths
                .iter()
                .map(|it| format!("dotnet {verb} {}", quoted(it))),
        )
        .join(" && ")
    };
    match solution.filter(|_| root.folder.is_empty()) {
        Some(solution) if projects.is_empty() => vec![Proposal::new(
            "test",
            format!("dotnet test {}", quoted(solution)),
        )],
        Some(solution) => vec![Proposal::new(verb, command(vec![solution])).or([command(targets)])],
        None if projects.is_empty() => Vec::new(),
        None => vec![Proposal::new(verb, command(targets))],
    }
}

/// As the shell of checks reads it.
fn quoted(path: &str) -> String {
    match shell_words::quote(path) {
        quoted if cfg!(windows) && quoted != path => format!("\"{path}\""),
        quoted => quoted.into(),
    }
}

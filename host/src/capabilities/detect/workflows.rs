//! Hints from the project's CI: the commands there that are plainly checks.

use serde_json::Value;
use workflow::text::lists::{contains_any, ends_with_any, listed};

use super::node::{Package, tamed};
use super::proposal::Proposal;
use super::purpose::{Purpose, seems_harmless};
use super::sources::Sources;
use super::{make, python};

/// Each with the folder that it runs in.
pub fn hints(root: &Sources) -> Vec<(String, Proposal)> {
    let is_workflow = |path: &str| {
        (path.starts_with(".github/workflows/") && ends_with_any(path, ".yml .yaml"))
            || listed(".gitlab-ci.yml .circleci/config.yml", path)
    };
    let mut scripts = Vec::new();
    for path in root
        .sample(is_workflow)
        .into_iter()
        .filter(|it| seems_harmless(&it.replace("integration", "")))
    {
        // One that is no YAML gives no hints.
        collect(
            &serde_norway::from_str(&root.read(path)).unwrap_or_default(),
            "",
            &mut scripts,
        );
    }
    let mut found = Vec::new();
    for (mut folder, script) in scripts {
        let script = script.replace("\\\n", " ");
        for command in script
            .lines()
            .flat_map(|it| it.split("&&"))
            .map(workflow::text::one_line)
        {
            if let Some(inner) = command.strip_prefix("cd ") {
                folder = format!("{folder}/{inner}");
            }
            let parts = Vec::from_iter(folder.split('/').filter(|it| !["", "."].contains(it)));
            let folder = parts.join("/");
            if !parts.contains(&"..") && (folder.is_empty() || root.has(&folder)) {
                found.extend(as_check(&root.within(&folder), &command).map(|it| (folder, it)));
            }
        }
    }
    found
}

fn collect(value: &Value, folder: &str, scripts: &mut Vec<(String, String)>) {
    let named = value
        .get("working-directory")
        .or(value.pointer("/defaults/run/working-directory"));
    let folder = named.and_then(Value::as_str).unwrap_or(folder);
    for (key, inner) in value.as_object().into_iter().flatten() {
        let items = inner
            .as_array()
            .map_or(std::slice::from_ref(inner), Vec::as_slice);
        for item in items {
            match item.as_str() {
                Some(script) if listed("run script command", key) => {
                    scripts.push((folder.into(), script.into()))
                }
                _ => collect(item, folder, scripts),
            }
        }
    }
}

fn as_check(sources: &Sources, command: &str) -> Option<Proposal> {
    let package = Package::of(sources);
    let is_plain = !command.contains(['$', '|', '>', '<', ';', '`', '&', '#', '%']);
    let (name, steps) = match (package.scripts_in(command), command.strip_prefix("make ")) {
        (Some(scripts), _) => (
            scripts.join(" "),
            scripts.iter().flat_map(|it| package.steps(it, 0)).collect(),
        ),
        (_, Some(target)) => (target.into(), make::target(sources, target)?.steps),
        _ => (String::new(), [command.to_owned()].into()),
    };
    let is_safe = is_plain
        && seems_harmless(command)
        && steps
            .iter()
            .all(|it| seems_harmless(it) && tamed(it).is_none());
    let of_steps = steps.iter().filter_map(|it| Purpose::of_command(it)).max();
    let purpose = of_steps.or(Purpose::of_name(&name)).filter(|_| is_safe)?;
    let only_looks = steps
        .iter()
        .any(|it| contains_any(it, "check --diff --verify --list-different"));
    if purpose == Purpose::Format && !only_looks {
        return None;
    }
    // CI has Python's tools on its path, where a person has them in the project's environment.
    let module = command
        .trim_start_matches("python3 -m ")
        .trim_start_matches("python -m ");
    let is_pythons = listed(
        "pytest unittest mypy flake8 pylint ruff black isort",
        module.split(' ').next()?,
    );
    let own = match command.strip_prefix("python ") {
        _ if is_pythons => format!("{} -m {module}", python::interpreter(sources)),
        Some(rest) => format!("{} {rest}", python::interpreter(sources)),
        None => command.into(),
    };
    Some(
        Proposal::new(purpose.name(), own)
            .or([command.into()])
            .made_of(steps),
    )
}

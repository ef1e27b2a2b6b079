//! A project's house rules, as one component that can be a gate, a rule and a tool. See `docs/own-gates.md`.
#![cfg(target_arch = "wasm32")]

use exports::pawl::extension::{gate, rule, tool};
use serde_json::{Value, json};

wit_bindgen::generate!({ path: "../../wit/extension", world: "extension" });

struct HouseRules;
export!(HouseRules);

fn texts(json: &str, key: &str) -> Vec<String> {
    let value: Value = serde_json::from_str(json).unwrap_or_default();
    serde_json::from_value(value[key].clone()).unwrap_or_default()
}

/// No new line may hold one of the texts under `banned`.
impl gate::Guest for HouseRules {
    fn check(change: gate::Change, settings: String) -> Vec<gate::Finding> {
        let (banned, mut findings) = (texts(&settings, "banned"), Vec::new());
        for edit in change.edits {
            let (before, after) = (
                edit.before.unwrap_or_default(),
                edit.after.unwrap_or_default(),
            );
            for (number, line) in (1..).zip(after.lines()) {
                if let Some(text) = banned.iter().find(|text| line.contains(*text))
                    && !before.lines().any(|old| old == line)
                {
                    findings.push(gate::Finding {
                        file: edit.path.clone(),
                        line: Some(number),
                        issue: format!("{text} is banned here"),
                    });
                }
            }
        }
        findings
    }
}

/// No call may name one of the paths under `private`.
impl rule::Guest for HouseRules {
    fn check(call: rule::Call, settings: String) -> Option<String> {
        let names = |start: &String| match &call.action {
            rule::Action::Read(paths) | rule::Action::Write(paths) => paths
                .iter()
                .any(|path| format!("{path}/").starts_with(start)),
            rule::Action::Shell(command) => command.contains(start),
            rule::Action::Other(_) => false,
        };
        texts(&settings, "private")
            .into_iter()
            .find(names)
            .map(|start| format!("{start} is private."))
    }
}

/// Looks a file up in CODEOWNERS, which takes the grant `files`.
impl tool::Guest for HouseRules {
    fn describe(_settings: String) -> tool::Definition {
        let schema = json!({ "type": "object", "properties": { "file": { "type": "string" } }, "required": ["file"] });
        tool::Definition {
            description: "Says who owns a file.".into(),
            input_schema: schema.to_string(),
        }
    }

    fn call(arguments: String, _settings: String) -> Result<String, String> {
        let arguments: Value =
            serde_json::from_str(&arguments).map_err(|error| error.to_string())?;
        let file = arguments["file"].as_str().unwrap_or_default();
        let owners = pawl::extension::files::read("CODEOWNERS")?;
        let mut entries = owners.lines().rev().filter_map(|line| line.split_once(' '));
        let entry = entries
            .find(|(path, _)| *path == "*" || file.starts_with(path.trim_start_matches('/')));
        Ok(entry.map_or("nobody", |(_, owners)| owners.trim()).into())
    }
}

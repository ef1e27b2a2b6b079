//! The files that `init` writes. Each carries a hash of itself, which tells Pawl's from anyone else's and from edited ones.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::project::Project;
use crate::{config, sha256, text};

const MARK: &str = "Written by pawl init, sha256:";

macro_rules! agent {
    ($name:literal, $model:literal) => {
        (
            $name,
            $model,
            include_str!(concat!("../../../agents/", $name, ".md")),
        )
    };
}

/// Each agent with the key of its model.
const AGENTS: [(&str, &str, &str); 5] = [
    agent!("pawl", "smart"),
    agent!("pawl-planner", "smart"),
    agent!("pawl-coder", "cheap"),
    agent!("pawl-coder-hard", "smart"),
    agent!("pawl-adversary", "adversary"),
];

pub const SCHEMA_PATH: &str = ".opencode/pawl.schema.json";

pub struct Generated {
    pub path: String,
    pub content: String,
}

#[derive(PartialEq, Debug)]
pub enum State {
    Absent,
    Pristine,
    Edited,
    Foreign,
}

fn signature(unmarked: &str) -> String {
    sha256(unmarked.replace("\r\n", "\n").as_bytes())
        .chars()
        .take(16)
        .collect()
}

/// Puts the mark in as the line at `position`, in the file's own kind of comment.
fn marked(
    path: &str,
    content: &str,
    position: usize,
    comment: impl Fn(&str) -> String,
) -> Generated {
    let content = content.replace("\r\n", "\n");
    let mark = comment(&format!("{MARK}{}", signature(&content))) + "\n";
    let mut lines: Vec<&str> = content.split_inclusive('\n').collect();
    lines.insert(position, &mark);
    Generated {
        path: path.to_owned(),
        content: lines.concat(),
    }
}

pub fn all(config: &Value) -> Vec<Generated> {
    let plugin = include_str!(concat!(env!("OUT_DIR"), "/pawl.js"));
    let mut files = vec![
        marked(".opencode/plugins/pawl.js", plugin, 0, |mark| {
            format!("// {mark}")
        }),
        marked(
            ".opencode/commands/pawl.md",
            include_str!("../../assets/command.md"),
            1,
            |mark| format!("# {mark}"),
        ),
        marked(SCHEMA_PATH, config::SCHEMA, 1, |mark| {
            format!("  \"$comment\": \"{mark}\",")
        }),
    ];
    for (name, key, source) in AGENTS {
        let key = if key == "adversary" {
            config["adversary_model"].as_str().unwrap_or("smart")
        } else {
            key
        };
        let model = if key.contains('/') {
            Some(key)
        } else {
            config::model(config, key)
        };
        let line = model
            .map(|model| format!("model: {}\n", Value::from(model)))
            .unwrap_or_default();
        let content = source.replacen("mode: ", &format!("{line}mode: "), 1);
        files.push(marked(
            &format!(".opencode/agents/{name}.md"),
            &content,
            1,
            |mark| format!("# {mark}"),
        ));
    }
    files
}

pub fn state(path: &Path) -> Result<State> {
    if path.symlink_metadata().is_err() {
        return Ok(State::Absent);
    }
    let content = text::read(path)?;
    let (marks, rest): (Vec<&str>, Vec<&str>) = content
        .split_inclusive('\n')
        .partition(|line| line.contains(MARK));
    Ok(match marks.first() {
        None => State::Foreign,
        Some(mark) if mark.contains(&signature(&rest.concat())) => State::Pristine,
        Some(_) => State::Edited,
    })
}

/// Fails where a file is missing, out of date or not Pawl's.
pub fn audit(project: &Project, settings: &Value) -> Result<String> {
    let mut edited = Vec::new();
    for Generated { path, content } in all(settings) {
        let place = project.root.join(&path);
        match state(&place)? {
            State::Absent => bail!("{path} is missing"),
            State::Foreign => bail!("{path} is not Pawl's, and must be moved away"),
            State::Edited => edited.push(path),
            State::Pristine => ensure!(
                text::read(&place)?.replace("\r\n", "\n") == content,
                "{path} is out of date"
            ),
        }
    }
    Ok(if edited.is_empty() {
        "up to date".into()
    } else {
        format!("up to date, but for your edits to {}", edited.join(", "))
    })
}

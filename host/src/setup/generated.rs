//! The files that `init` writes.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use workflow::config::Config;
use workflow::paths::SCHEMA_FILE;
use workflow::paths::extension;
use workflow::rules::own_files;

use crate::capabilities::agents::{self, Agent, COMMAND};
use crate::capabilities::config;
use crate::capabilities::project::Project;
use crate::capabilities::text;

const PLUGIN: &str = include_str!("../../assets/plugin.js");

/// The second comment gives the first something to turn off, or eslint would call it unused.
const NO_LINTERS: &str = "\
/* eslint-disable */
/* eslint max-lines: [2, 1] */
// biome-ignore-all lint: this file is generated
// biome-ignore-all assist: this file is generated
";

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

/// Puts the mark in as a line of its own, in the file's own kind of comment.
fn marked(path: &str, content: &str) -> Generated {
    let (path, content) = (path.to_owned(), content.replace("\r\n", "\n"));
    let mark = own_files::MARK;
    let content = match extension(&path) {
        "js" => format!("{NO_LINTERS}// {mark}\n{content}"),
        "json" => content.replacen('\n', &format!("\n  \"$comment\": \"{mark}\",\n"), 1),
        _ => content.replacen('\n', &format!("\n# {mark}\n"), 1),
    };
    let content = own_files::marked(&path, &content);
    Generated { path, content }
}

fn agent(Agent { name, source }: &Agent, model: Option<&str>) -> Generated {
    let line = model.map_or(String::new(), |it| format!("model: {}\n", Value::from(it)));
    let content = source.replacen("mode: ", &format!("{line}mode: "), 1);
    marked(&format!(".opencode/agents/{name}.md"), &content)
}

pub fn all(config: &Config) -> Vec<Generated> {
    let model = |it: &Agent| match config.adversary_model.as_str() {
        model if it.is_reviewer() && model.contains('/') => Some(model),
        _ => config::model(config, it.tier(config)),
    };
    let mut all = vec![
        marked(".opencode/plugins/pawl.js", PLUGIN),
        marked(".opencode/commands/pawl.md", COMMAND),
        marked(SCHEMA_FILE, config::SCHEMA),
    ];
    all.extend(agents::ALL.iter().map(|it| agent(it, model(it))));
    all
}

/// Whether the project has none of them, as one may that only Claude Code works in.
pub fn has_none(project: &Project) -> bool {
    let mut all = all(&Config::default()).into_iter();
    all.all(|it| !project.root.join(it.path).exists())
}

pub fn state(path: &Path) -> Result<State> {
    if path.symlink_metadata().is_err() {
        return Ok(State::Absent);
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(match own_files::is_unedited(&name, &text::read(path)?) {
        None => State::Foreign,
        Some(true) => State::Pristine,
        Some(false) => State::Edited,
    })
}

/// For a file that nobody has edited, in whatever layout.
pub fn is_current(path: &Path, content: &str) -> Result<bool> {
    Ok(own_files::mark_of(&text::read(path)?) == own_files::mark_of(content))
}

/// Fails where a file of someone else's is in the way of one of Pawl's.
pub fn require_room(project: &Project) -> Result<()> {
    let mut foreign = Vec::new();
    for Generated { path, .. } in all(&Config::default()) {
        foreign.extend((state(&project.root.join(&path))? == State::Foreign).then_some(path));
    }
    let foreign = foreign.join(", ");
    ensure!(
        foreign.is_empty(),
        "Pawl did not write {foreign}, and will not overwrite it. Move it away, then run this again."
    );
    Ok(())
}

/// Fails where a file is missing, out of date or not Pawl's.
pub fn audit(project: &Project, config: &Config) -> Result<String> {
    let mut edited = Vec::new();
    for Generated { path, content } in all(config) {
        let file = project.root.join(&path);
        match state(&file)? {
            State::Absent => bail!("{path} is missing"),
            State::Foreign => bail!("{path} is not Pawl's, and must be moved away"),
            State::Edited => edited.push(path),
            State::Pristine => {
                ensure!(is_current(&file, &content)?, "{path} is out of date")
            }
        }
    }
    Ok(if edited.is_empty() {
        "up to date".into()
    } else {
        format!("up to date, but for your edits to {}", edited.join(", "))
    })
}

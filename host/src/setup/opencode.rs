//! Asking OpenCode itself.

use std::path::Path;

use anyhow::Result;

use crate::capabilities::programs;

pub fn parse_model(model: &str) -> Result<String, String> {
    let (provider, name) = model.split_once('/').unwrap_or_default();
    if provider.is_empty() || name.is_empty() || model.contains(char::is_whitespace) {
        return Err("a model is written as provider/model; `opencode models` lists them".into());
    }
    Ok(model.to_owned())
}

pub fn version() -> Result<String> {
    programs::output("opencode", &["--version"], |command| command)
}

/// What Pawl's plugin said as OpenCode loaded it, if it did, and the models that OpenCode knows.
pub fn probe(root: &Path) -> Result<(Option<String>, Vec<String>)> {
    let folder = tempfile::tempdir()?;
    let (note, root) = (folder.path().join("probe"), std::path::absolute(root)?);
    // Without `--standalone`, version 2 would leave its background service running.
    let arguments: &[&str] = if version()?.starts_with("1.") {
        &["models"]
    } else {
        &["models", "--standalone"]
    };
    let listed = programs::output("opencode", arguments, |command| {
        command
            .current_dir(&root)
            .env("PWD", &root)
            .env("PAWL_PROBE", &note)
    })?;
    let known = Vec::from_iter(listed.lines().flat_map(|line| parse_model(line.trim())));
    Ok((std::fs::read_to_string(note).ok(), known))
}

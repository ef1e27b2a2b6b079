//! Asking OpenCode itself.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::capabilities::text;

pub fn parse_model(model: &str) -> Result<String, String> {
    let (provider, name) = model.split_once('/').unwrap_or_default();
    if provider.is_empty() || name.is_empty() || model.contains(char::is_whitespace) {
        return Err("a model is written as provider/model; `opencode models` lists them".into());
    }
    Ok(model.to_owned())
}

fn run(arguments: &[&str], prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
    // On Windows npm installs a script, which only the shell finds by its bare name.
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "opencode" });
    if cfg!(windows) {
        command.args(["/d", "/c", "opencode"]);
    }
    command.args(arguments).stdin(Stdio::null());
    let output = prepare(&mut command)
        .output()
        .context("opencode is not on PATH")?;
    let said = strip_ansi_escapes::strip_str(String::from_utf8_lossy(&output.stderr));
    let (words, said) = (arguments.join(" "), text::line(&said, 300));
    ensure!(output.status.success(), "`opencode {words}` failed: {said}");
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

pub fn version() -> Result<String> {
    run(&["--version"], |command| command)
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
    let listed = run(arguments, |command| {
        command
            .current_dir(&root)
            .env("PWD", &root)
            .env("PAWL_PROBE", &note)
    })?;
    let known = Vec::from_iter(listed.lines().flat_map(|line| parse_model(line.trim())));
    Ok((std::fs::read_to_string(note).ok(), known))
}

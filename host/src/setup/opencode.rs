//! Asking OpenCode itself.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::models;

fn run(arguments: &[&str], prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
    // On Windows npm installs a script, which only the shell finds by its bare name.
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "opencode" });
    command
        .args(if cfg!(windows) {
            &["/d", "/c", "opencode"][..]
        } else {
            &[]
        })
        .args(arguments)
        .stdin(Stdio::null());
    let output = prepare(&mut command)
        .output()
        .context("opencode is not on PATH")?;
    let said = crate::text::line(
        &strip_ansi_escapes::strip_str(String::from_utf8_lossy(&output.stderr)),
        300,
    );
    ensure!(
        output.status.success(),
        "`opencode {}` failed: {said}",
        arguments.join(" ")
    );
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
    let known = listed
        .lines()
        .map(str::trim)
        .filter(|line| models::parse(line).is_ok())
        .map(String::from)
        .collect();
    Ok((std::fs::read_to_string(note).ok(), known))
}

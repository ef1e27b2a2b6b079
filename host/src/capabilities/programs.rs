//! The assistants' own programs.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::text;

pub const HOW_TO_INSTALL: &str = "Install OpenCode with `npm install -g @opencode/cli`, or Claude Code with `npm install -g @anthropic-ai/claude-code`.";

/// On Windows npm installs a script, which is not found by its bare name.
pub fn find(program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) {
        &["exe", "cmd"]
    } else {
        &[""]
    };
    let path = env::var_os("PATH")?;
    let names = |folder: PathBuf| {
        endings
            .iter()
            .map(move |it| folder.join(program).with_extension(it))
    };
    env::split_paths(&path)
        .flat_map(names)
        .find(|it| it.is_file())
}

pub fn is_installed(program: &str) -> bool {
    find(program).is_some()
}

/// Either assistant is enough, and with neither OpenCode is the one that is missed.
pub fn expects_opencode() -> bool {
    is_installed("opencode") || !is_installed("claude")
}

pub fn command(program: &str) -> Command {
    Command::new(find(program).unwrap_or(program.into()))
}

/// What it prints.
pub fn output(
    program: &str,
    arguments: &[&str],
    prepare: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<String> {
    ensure!(is_installed(program), "{program} is not on PATH");
    let mut command = command(program);
    let output = prepare(command.args(arguments).stdin(Stdio::null())).output();
    let output = output.with_context(|| format!("Can't start {program}"))?;
    let said = strip_ansi_escapes::strip_str(String::from_utf8_lossy(&output.stderr));
    let (words, said) = (arguments.join(" "), text::line(&said, 300));
    ensure!(
        output.status.success(),
        "`{program} {words}` failed: {said}"
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}

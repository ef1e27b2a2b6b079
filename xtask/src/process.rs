//! Running other programs from the repository's root.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(Path::new("."))
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A command line without quoting, to be run at the root.
pub fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    let is_script = cfg!(windows) && ["npm", "npx"].contains(&program);
    let ending = if is_script { ".cmd" } else { "" };
    let mut command = Command::new(format!("{program}{ending}"));
    command.args(words).current_dir(root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again under a
    // plain `cargo`.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.status();
    let status = status.with_context(|| format!("Can't run {name}. Is it installed?"))?;
    let arguments = Vec::from_iter(command.get_args().take(3).map(OsStr::to_string_lossy));
    ensure!(status.success(), "`{name} {}` failed", arguments.join(" "));
    Ok(())
}

pub fn run_line(line: &str) -> Result<()> {
    run(&mut command(line))
}

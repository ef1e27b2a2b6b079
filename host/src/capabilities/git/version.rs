//! Whether the git on `PATH` is new enough.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::capabilities::text::{decode, version_in};

/// The first whose `merge-tree` writes a tree.
const OLDEST: [u32; 2] = [2, 38];

/// Gives what git says of itself.
pub fn require_recent() -> Result<String> {
    let output = Command::new("git").arg("--version").output();
    let output = output.context("Pawl needs git on PATH, and could not run it")?;
    let (said, complaint) = (decode(&output.stdout), decode(&output.stderr));
    ensure!(output.status.success(), "git --version failed: {complaint}");
    let (said, [major, minor]) = (said.trim(), OLDEST);
    ensure!(
        version_in(said) >= Some(OLDEST),
        "{said} is too old: Pawl needs git {major}.{minor} or later. Install a newer one, and put it first on PATH."
    );
    Ok(said.into())
}

//! The plugin as one file. It is committed, so that `cargo install` needs no Node.

use std::fs;

use anyhow::{Result, ensure};

use crate::process::{command, root, run, target};
use crate::setup;

const BUNDLE: &str = "host/assets/plugin.js";

/// The bundle as it should be, unless it is that already.
fn update() -> Result<Option<String>> {
    setup::all()?;
    let fresh = target().join("plugin.js");
    let mut esbuild = command("npx --no-install esbuild opencode-plugin/src/index.js --bundle");
    esbuild.args("--format=esm --platform=node --charset=utf8 --log-level=warning".split(' '));
    run(esbuild.arg(format!("--outfile={}", fresh.display())))?;
    let fresh = fs::read_to_string(fresh)?;
    let version = concat!("VERSION = \"", env!("CARGO_PKG_VERSION"), "\"");
    let complaint = format!("opencode-plugin/src/host.js must say {version}");
    ensure!(fresh.contains(version), complaint);
    let committed = fs::read_to_string(root().join(BUNDLE)).unwrap_or_default();
    Ok((committed != fresh).then_some(fresh))
}

/// An unchanged file is left alone, or cargo would build the host again.
pub fn write() -> Result<()> {
    Ok(update()?.map_or(Ok(()), |fresh| fs::write(root().join(BUNDLE), fresh))?)
}

pub fn check() -> Result<()> {
    let is_fresh = update()?.is_none();
    ensure!(is_fresh, "{BUNDLE} is stale. Run `cargo xtask bundle`.");
    Ok(())
}

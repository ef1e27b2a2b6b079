//! Lints the host for Windows on any system. Nothing is linked or run.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{command, run, target};
use crate::setup::from_conda;
use crate::setup::works;
use crate::toolchain::cache;

const TARGET: &str = "x86_64-pc-windows-msvc";
/// Stands in for the C compiler and the librarian, whose output only a linker would read.
const NO_COMPILER: &str =
    "#!/bin/sh\nfor word; do\n  case $word in -out:*) : > \"${word#-out:}\" ;; esac\ndone\n";

fn said(line: &str) -> Result<String> {
    Ok(String::from_utf8(command(line).output()?.stdout)?
        .trim()
        .into())
}

/// Where the target's standard library is, unless the compiler has it.
fn sysroot() -> Result<Option<PathBuf>> {
    let own = PathBuf::from(said(&format!(
        "rustc --print target-libdir --target {TARGET}"
    ))?);
    let version = said("rustc --version")?;
    let version = version
        .split(' ')
        .nth(1)
        .context("rustc does not say its version")?;
    let folder = cache().join(format!("windows-{version}"));
    if folder.join("lib/rustlib").join(TARGET).is_dir() {
        return Ok(Some(folder));
    }
    if own.is_dir() || (works(&format!("rustup target add {TARGET}")) && own.is_dir()) {
        return Ok(None);
    }
    from_conda(&format!("--no-deps rust-std-{TARGET}={version}"), &folder).with_context(|| {
        format!("Neither rustup nor micromamba could install Rust's {TARGET} target")
    })?;
    Ok(Some(folder))
}

pub fn lint() -> Result<()> {
    let mut clippy = command(&format!(
        "cargo clippy --locked --package pawl --target {TARGET} -- --deny warnings"
    ));
    let name = TARGET.replace('-', "_");
    if let Some(folder) = sysroot()? {
        let flags = format!("--sysroot {}", folder.display());
        clippy.env(
            format!("CARGO_TARGET_{}_RUSTFLAGS", name.to_uppercase()),
            flags,
        );
    }
    if !cfg!(windows) {
        let stand_in = target().join("no-compiler");
        fs::create_dir_all(target())?;
        fs::write(&stand_in, NO_COMPILER)?;
        run(Command::new("chmod").arg("+x").arg(&stand_in))?;
        clippy.envs(["CC", "CXX", "AR"].map(|tool| (format!("{tool}_{name}"), &stand_in)));
    }
    run(&mut clippy)
}

//! The npm package `opencode-pawl`, for this platform.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::process::{command, root, run, target};
use crate::runtime::{RUNTIME_FILE, RUNTIME_PACKAGE, platform};
use crate::{setup, toolchain};

/// None where its makers have no build for this platform.
fn runtime() -> Result<Option<PathBuf>> {
    let folder = toolchain::cache().join("onnxruntime");
    setup::npm_package(&folder, RUNTIME_PACKAGE, &["--ignore-scripts"])?;
    let builds = folder.join("node_modules/onnxruntime-node/bin/napi-v6");
    let file = builds.join(platform().join("/")).join(RUNTIME_FILE);
    Ok(file.exists().then_some(file))
}

pub fn pack(profile: &str, into: &Path) -> Result<()> {
    setup::guest_target()?;
    run(command("cargo build --locked --package pawl --profile").arg(profile))?;
    let staged = target().join("package");
    let native = staged.join(platform().join("-"));
    fs::remove_dir_all(&staged).ok();
    fs::create_dir_all(&native)?;
    fs::create_dir_all(into)?;
    let npm = root().join("opencode-plugin/npm");
    for file in ["package.json", "launcher.js", "NOTICE"] {
        fs::copy(npm.join(file), staged.join(file))?;
    }
    for file in ["README.md", "LICENSE"] {
        fs::copy(root().join(file), staged.join(file))?;
    }
    let version = format!("\"version\": \"{}\"", env!("CARGO_PKG_VERSION"));
    ensure!(
        fs::read_to_string(staged.join("package.json"))?.contains(&version),
        "opencode-plugin/npm/package.json must say {version}"
    );
    let binary = format!("pawl{EXE_SUFFIX}");
    let built = target().join(profile.replace("dev", "debug"));
    fs::copy(built.join(&binary), native.join(&binary))?;
    if let Some(file) = runtime()? {
        fs::copy(file, native.join(RUNTIME_FILE))?;
    } else {
        eprintln!("ONNX Runtime has no build for this platform, so memory will search by keyword.");
    }
    let mut pack = command("npm pack --loglevel=error --pack-destination");
    run(pack.arg(into).current_dir(staged))
}

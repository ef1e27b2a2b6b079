//! The npm packages: `opencode-pawl`, which is a launcher, and the one with this platform's binary.
//! Those are for a registry. A third holds both, and installs with none.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use crate::process::{command, root, run, target};
use crate::runtime::{RUNTIME_FILE, RUNTIME_PACKAGE, platform};
use crate::{setup, toolchain};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// None where its makers have no build for this platform.
fn runtime() -> Result<Option<PathBuf>> {
    let folder = toolchain::cache().join("onnxruntime");
    setup::npm_package(&folder, RUNTIME_PACKAGE, &["--ignore-scripts"])?;
    let builds = folder.join("node_modules/onnxruntime-node/bin/napi-v6");
    let file = builds.join(platform().join("/")).join(RUNTIME_FILE);
    Ok(file.exists().then_some(file))
}

/// A fresh folder with these files of the repository's.
fn staged(name: &str, files: &[&str]) -> Result<PathBuf> {
    let folder = target().join("package").join(name);
    fs::create_dir_all(&folder)?;
    for file in files.iter().map(|it| root().join(it)) {
        fs::copy(&file, folder.join(file.file_name().unwrap_or_default()))?;
    }
    Ok(folder)
}

fn manifest_in(folder: &Path) -> Result<Map<String, Value>> {
    Ok(serde_json::from_slice(&fs::read(
        folder.join("package.json"),
    )?)?)
}

fn launcher() -> Result<PathBuf> {
    let files = [
        "opencode-plugin/npm/package.json",
        "opencode-plugin/npm/launcher.js",
        "README.md",
        "LICENSE",
    ];
    let folder = staged("launcher", &files)?;
    let manifest = manifest_in(&folder)?;
    let platforms = manifest
        .get("optionalDependencies")
        .and_then(Value::as_object);
    let mut versions = platforms
        .into_iter()
        .flat_map(Map::values)
        .chain(manifest.get("version"));
    ensure!(
        versions.all(|it| it == VERSION),
        "opencode-plugin/npm/package.json must say {VERSION} for each version"
    );
    Ok(folder)
}

fn native(name: &str, profile: &str) -> Result<PathBuf> {
    let files = ["opencode-plugin/npm/NOTICE", "LICENSE"];
    let folder = staged(&format!("launcher/node_modules/{name}"), &files)?;
    let [os, cpu] = platform();
    let manifest = json!({
        "name": name,
        "version": VERSION,
        "description": format!("The binary that opencode-pawl runs on {os} {cpu}"),
        "license": "MIT",
        "os": [os],
        "cpu": [cpu],
        // Yarn would otherwise keep it in an archive.
        "preferUnplugged": true,
    });
    fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
    let binary = format!("pawl{EXE_SUFFIX}");
    let built = target().join(profile.replace("dev", "debug"));
    fs::copy(built.join(&binary), folder.join(&binary))?;
    if let Some(file) = runtime()? {
        fs::copy(file, folder.join(RUNTIME_FILE))?;
    } else {
        eprintln!("ONNX Runtime has no build for this platform, so memory will search by keyword.");
    }
    Ok(folder)
}

pub fn pack(profile: &str, into: &Path) -> Result<()> {
    setup::guest_target()?;
    run(command("cargo build --locked --package pawl --profile").arg(profile))?;
    fs::remove_dir_all(target().join("package")).ok();
    let name = format!("opencode-pawl-{}", platform().join("-"));
    let launcher = launcher()?;
    npm_pack(&launcher, &into.join("npm"))?;
    npm_pack(&native(&name, profile)?, &into.join("npm"))?;

    let mut manifest = manifest_in(&launcher)?;
    manifest.insert("optionalDependencies".into(), json!({ &name: VERSION }));
    manifest.insert("bundleDependencies".into(), json!([name]));
    // Under the launcher's name, a registry would give every platform this one's binary.
    manifest.insert("private".into(), true.into());
    fs::write(
        launcher.join("package.json"),
        format!("{:#}\n", Value::from(manifest)),
    )?;
    npm_pack(&launcher, into)
}

fn npm_pack(folder: &Path, into: &Path) -> Result<()> {
    fs::create_dir_all(into)?;
    let mut pack = command("npm pack --loglevel=error --pack-destination");
    run(pack.arg(into).current_dir(folder))
}

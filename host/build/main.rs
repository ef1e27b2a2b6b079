//! Builds what the binary embeds: the guests, as components compiled to machine code, and the plugin, as one file.

#[path = "../src/wasm/engine.rs"]
mod engine;
mod toolchain;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

const GUESTS: &[&str] = &[
    "enforcer",
    "triage",
    "dag",
    "review-gate",
    "state",
    "memory",
    "compress",
];
/// In the order in which they depend on each other.
const PLUGIN_MODULES: &[&str] = &["host", "actions", "display", "core", "v1", "v2", "index"];

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["guest-tools", "wit", "opencode-plugin/src", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    let modules = build_guests(&root, &out)?;
    let mut config = engine::config();
    // Naming the target keeps the build machine's own CPU features out of the code.
    config.target(&env::var("TARGET")?)?;
    let engine = wasmtime::Engine::new(&config)?;
    for guest in GUESTS {
        let module = fs::read(modules.join(guest.replace('-', "_")).with_extension("wasm"))?;
        let component = wit_component::ComponentEncoder::default()
            .validate(true)
            .module(&module)?
            .encode()?;
        let (stamp, compiled) = (
            out.join(format!("{guest}.stamp")),
            out.join(format!("{guest}.cwasm")),
        );
        let inputs = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one((&component, engine.precompile_compatibility_hash()))
            .to_string();
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&inputs) {
            fs::write(compiled, engine.precompile_component(&component)?)?;
            fs::write(stamp, inputs)?;
        }
    }
    fs::write(
        out.join("pawl.js"),
        bundle_plugin(&root.join("opencode-plugin/src"))?,
    )?;
    println!(
        "cargo::rustc-env=PAWL_ROLES={}",
        shipped_roles(&root)?.join(" ")
    );
    Ok(())
}

fn shipped_roles(root: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(root.join("guest-tools/workflow/roles"))? {
        names.extend(
            entry?
                .file_name()
                .to_str()
                .and_then(|name| name.strip_suffix(".md"))
                .map(String::from),
        );
    }
    names.sort();
    Ok(names)
}

fn build_guests(root: &Path, out: &Path) -> Result<PathBuf> {
    let target = toolchain::GUEST_TARGET;
    let rustc = toolchain::guest_rustc().ok_or_else(|| {
        anyhow!("Pawl's rules are built for {target}. Run `rustup target add {target}`, or `cargo xtask setup`.")
    })?;
    // Beside the profile's folder, so that debug, release and clippy builds share one build of the guests.
    let folder = out
        .ancestors()
        .nth(4)
        .context("OUT_DIR is not in a target folder")?
        .join("guests");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .current_dir(root)
        .args([
            "build",
            "--profile",
            "guest",
            "--target",
            target,
            "--target-dir",
        ])
        .arg(&folder);
    cargo
        .args(GUESTS.iter().flat_map(|guest| ["-p", guest]))
        .env("RUSTC", rustc);
    for inherited in [
        "RUSTFLAGS",
        "CARGO_ENCODED_RUSTFLAGS",
        "RUSTC_WORKSPACE_WRAPPER",
    ] {
        cargo.env_remove(inherited);
    }
    ensure!(cargo.status()?.success(), "the guests did not build");
    Ok(folder.join(target).join("guest"))
}

/// Joins the modules into one scope, and puts the JSON that they import in line.
fn bundle_plugin(source: &Path) -> Result<String> {
    let tools: serde_json::Value =
        serde_json::from_str(&fs::read_to_string(source.join("tools.json"))?)?;
    let mut bundle = format!("const TOOLS = {tools}\n");
    for module in PLUGIN_MODULES {
        bundle.push('\n');
        for line in fs::read_to_string(source.join(module).with_extension("js"))?.lines() {
            if !(line.starts_with("import ") && line.contains(" from \".")) {
                bundle += line
                    .strip_prefix("export ")
                    .filter(|rest| !rest.starts_with("default"))
                    .unwrap_or(line);
                bundle.push('\n');
            }
        }
    }
    let version = format!("const VERSION = \"{}\"", env::var("CARGO_PKG_VERSION")?);
    ensure!(
        bundle.contains(&version),
        "opencode-plugin/src/host.js must say {version}"
    );
    Ok(bundle)
}

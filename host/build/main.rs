//! Builds what the binary embeds: the guests, as components compiled to machine code.

#[path = "../src/sandbox/engine.rs"]
mod engine;
mod toolchain;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use self::toolchain::GUESTS;

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["guest-tools", "wit", "Cargo.lock"] {
        println!("cargo::rerun-if-changed=../{input}");
    }

    // Clippy makes no binary, so the files only have to exist.
    if cfg!(clippy) {
        for guest in GUESTS.split(' ') {
            fs::write(out.join(format!("{guest}.cwasm")), "")?;
        }
        return Ok(());
    }
    let modules = build_guests(&root, &out)?;
    let mut config = engine::config();
    // Naming the target keeps the build machine's own CPU features out of the code.
    config.target(&env::var("TARGET")?)?;
    let engine = wasmtime::Engine::new(&config)?;
    for guest in GUESTS.split(' ') {
        let module = fs::read(modules.join(guest.replace('-', "_")).with_extension("wasm"))?;
        let component = wit_component::ComponentEncoder::default()
            .validate(true)
            .module(&module)?
            .encode()?;
        let stamp = out.join(format!("{guest}.stamp"));
        let compiled = stamp.with_extension("cwasm");
        let inputs = BuildHasherDefault::<DefaultHasher>::new()
            .hash_one((&component, engine.precompile_compatibility_hash()))
            .to_string();
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&inputs) {
            fs::write(compiled, engine.precompile_component(&component)?)?;
            fs::write(stamp, inputs)?;
        }
    }
    Ok(())
}

fn build_guests(root: &Path, out: &Path) -> Result<PathBuf> {
    let target = toolchain::GUEST_TARGET;
    let rustc = toolchain::guest_rustc().ok_or_else(|| {
        anyhow!("Pawl's rules are built for {target}. Run `rustup target add {target}`, or `cargo xtask setup`.")
    })?;
    // Beside the profile's folder, so that every profile shares the guests' dependencies.
    let folder = out
        .ancestors()
        .nth(4)
        .context("OUT_DIR is not in a target folder")?
        .join("guests");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .current_dir(root)
        .args(["build", "--profile", "guest", "--target", target])
        .arg("--target-dir")
        .arg(&folder)
        .args(GUESTS.split(' ').flat_map(|guest| ["-p", guest]))
        .env("RUSTC", rustc);
    // An incremental build is quicker after an edit, but slower from cold and larger.
    if env::var("PROFILE")? == "debug" && env::var("CARGO_INCREMENTAL").as_deref() != Ok("0") {
        cargo.env("CARGO_PROFILE_GUEST_INCREMENTAL", "true");
        cargo.env("CARGO_PROFILE_GUEST_CODEGEN_UNITS", "256");
    }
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

//! `cargo xtask`: everything that working on Pawl takes, with the set-up that it needs.

mod bundle;
mod pack;
#[path = "../../host/src/memory/runtime.rs"]
mod runtime;
mod setup;
#[path = "../../host/build/toolchain.rs"]
mod toolchain;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const USAGE: &str = "\
cargo xtask setup          install the WASM target, both OpenCodes, ripgrep and the JS tools
cargo xtask demo           play a run in real OpenCode, with a scripted model
cargo xtask test [FILE...] run every test, or only these files of tests/
cargo xtask soak           the long checks: 1,000 kills, removed rules, a deeper model check
cargo xtask bench [NAME...] measure a release build
cargo xtask bundle         join the plugin's modules into the file that the binary embeds
cargo xtask pack           build the npm package into dist/
cargo xtask lint           rustfmt, clippy, biome and tsc";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let result = match arguments
        .split_first()
        .map(|(task, rest)| (task.as_str(), rest))
    {
        Some(("setup", [])) => setup::all(),
        Some(("demo", [])) => node(["tests/demo.js"]),
        Some(("test", [])) => test(),
        Some(("test", files)) => node_tests(files.iter().map(PathBuf::from).collect()),
        Some(("bench", names)) => bench(names),
        Some(("bundle", [])) => bundle::write(),
        Some(("pack", [])) => pack::pack("release", &root().join("dist")),
        Some(("soak", [])) => soak(),
        Some(("lint", [])) => lint(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    result
        .inspect_err(|error| eprintln!("xtask: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap_or(Path::new("."))
}

fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A command line without quoting, to be run at the root.
fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let program = words.next().unwrap_or_default();
    let is_script = cfg!(windows) && ["npm", "npx"].contains(&program);
    let mut command = Command::new(if is_script {
        format!("{program}.cmd")
    } else {
        program.into()
    });
    command.args(words).current_dir(root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again under a plain `cargo`.
    let is_ours =
        |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for name in env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .filter(is_ours)
    {
        command.env_remove(name);
    }
    command
}

fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command
        .status()
        .with_context(|| format!("Can't run {name}. Is it installed?"))?;
    let arguments: Vec<_> = command
        .get_args()
        .take(3)
        .map(|argument| argument.to_string_lossy())
        .collect();
    ensure!(status.success(), "`{name} {}` failed", arguments.join(" "));
    Ok(())
}

fn path_with(folder: PathBuf) -> Result<std::ffi::OsString> {
    Ok(env::join_paths([folder].into_iter().chain(
        env::split_paths(&env::var_os("PATH").unwrap_or_default()),
    ))?)
}

/// Runs Node with a fresh `pawl`. `tests/support/places.js` finds the rest.
fn node<T: AsRef<std::ffi::OsStr>>(arguments: impl IntoIterator<Item = T>) -> Result<()> {
    bundle::write()?;
    run(&mut command("cargo build --locked --package pawl"))?;
    let mut components = command(
        "cargo build --locked --package house-rules --package unruly --profile guest --target",
    );
    components
        .arg(toolchain::GUEST_TARGET)
        .arg("--target-dir")
        .arg(target().join("guests"));
    run(components.envs(toolchain::guest_rustc().map(|rustc| ("RUSTC", rustc))))?;
    run(command("node --no-warnings")
        .args(arguments)
        .env("CARGO_TARGET_DIR", target()))
}

fn node_tests(files: Vec<PathBuf>) -> Result<()> {
    setup::chromium()?;
    if files
        .iter()
        .any(|file| file.iter().any(|part| part == "install"))
    {
        bundle::write()?;
        pack::pack("dev", &target().join("test-package"))?;
    }
    let options = ["--test", "--test-reporter=spec", "--test-concurrency=2"].map(PathBuf::from);
    node(options.into_iter().chain(files))
}

fn test() -> Result<()> {
    setup::all()?;
    run(&mut command(
        "cargo test --locked --quiet --workspace --no-fail-fast",
    ))?;
    let mut files = Vec::new();
    for folder in ["tests/host", "tests/install", "tests/opencode"] {
        for entry in fs::read_dir(root().join(folder))? {
            files.push(entry?.path());
        }
    }
    files.sort();
    node_tests(files)
}

fn lint() -> Result<()> {
    bundle::check()?;
    run(&mut command("cargo fmt --all --check"))?;
    run(&mut command(
        "cargo clippy --locked --workspace --all-targets -- --deny warnings",
    ))?;
    let mut guests = command(
        "cargo clippy --locked --workspace --exclude pawl --exclude xtask --profile guest --target",
    );
    guests
        .arg(toolchain::GUEST_TARGET)
        .arg("--target-dir")
        .arg(target().join("guests"));
    if toolchain::guest_rustc().is_some_and(|rustc| rustc.starts_with(toolchain::fallback())) {
        guests
            .env("PATH", path_with(toolchain::fallback().join("bin"))?)
            .env_remove("CARGO");
    }
    run(guests.args(["--", "--deny", "warnings"]))?;
    run(&mut command(
        "npx --no-install biome ci --error-on-warnings",
    ))?;
    run(&mut command("npx --no-install tsc"))?;
    run(&mut command(
        "npx --no-install tsc --project host/assets/dashboard",
    ))
}

/// The plugin runs under Bun, and OpenCode's binary can act as that.
fn bench(names: &[String]) -> Result<()> {
    bundle::write()?;
    run(&mut command(
        "cargo build --locked --release --package pawl",
    ))?;
    let mut bun = Command::new(toolchain::cache().join("opencode-1/node_modules/.bin/opencode"));
    bun.current_dir(root())
        .arg("tests/bench/index.js")
        .args(names);
    run(bun
        .env("BUN_BE_BUN", "1")
        .env("PAWL_BIN", target().join("release/pawl")))
}

fn soak() -> Result<()> {
    node([
        "--test",
        "--test-reporter=spec",
        "--test-concurrency=1",
        "tests/soak/kills.test.js",
        "tests/soak/mutants.test.js",
    ])?;
    run(command("cargo test --locked --package model -- --nocapture").env("PAWL_SOAK", "1"))
}

//! `cargo xtask`: everything that working on Pawl takes, with the set-up that it needs.

mod bundle;
mod pack;
mod process;
#[path = "../../host/src/capabilities/memory/runtime.rs"]
mod runtime;
mod setup;
#[path = "../../host/build/toolchain.rs"]
mod toolchain;
mod windows;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::Result;

use crate::process::{command, root, run, run_line, target};

const USAGE: &str = "\
cargo xtask setup          install the WASM target, both OpenCodes, Claude Code, ripgrep, tmux, test runners and the JS tools
cargo xtask demo           play a run in real OpenCode, with a scripted model
cargo xtask test [FILE...] run every test, or only these files of tests/
cargo xtask soak           the long checks: 1,000 kills, random histories, removed rules, a deeper model check
cargo xtask bench [NAME...] measure a release build
cargo xtask bundle         make the files that the binary embeds: the plugin, and the dashboard's libraries
cargo xtask pack           build a package to install into dist/, and those to publish into dist/npm/
cargo xtask lint           rustfmt, clippy (for Windows too), biome, tsc, shellcheck and actionlint";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let task = arguments.split_first();
    let result = match task.map(|(name, rest)| (name.as_str(), rest)) {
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

/// A cargo command for the guests' target, in their own folder.
fn for_guests(line: &str) -> Command {
    let mut cargo = command(line);
    cargo.args(["--profile", "guest", "--target", toolchain::GUEST_TARGET]);
    cargo.arg("--target-dir").arg(target().join("guests"));
    cargo
}

fn path_with(folder: PathBuf) -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [folder].into_iter().chain(env::split_paths(&path));
    Ok(env::join_paths(folders)?)
}

/// Runs Node with a fresh `pawl`. `tests/support/places.js` finds the rest.
fn node(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<()> {
    bundle::write()?;
    run_line("cargo build --locked --package pawl")?;
    let mut components = for_guests("cargo build --locked --package house-rules --package unruly");
    run(components.envs(toolchain::guest_rustc().map(|rustc| ("RUSTC", rustc))))?;
    let mut node = command("node --no-warnings");
    run(node.args(arguments).env("CARGO_TARGET_DIR", target()))
}

fn node_tests(files: Vec<PathBuf>) -> Result<()> {
    setup::chromium()?;
    if files.iter().flatten().any(|part| part == "install") {
        bundle::write()?;
        pack::pack("dev", &target().join("test-package"))?;
    }
    let options = ["--test", "--test-reporter=spec", "--test-concurrency=2"].map(PathBuf::from);
    node(options.into_iter().chain(files))
}

fn test() -> Result<()> {
    setup::all()?;
    run_line("cargo test --locked --quiet --workspace --no-fail-fast")?;
    let mut files = Vec::new();
    for folder in [
        "assistants",
        "claude",
        "docs",
        "host",
        "install",
        "opencode",
    ] {
        for entry in fs::read_dir(root().join("tests").join(folder))? {
            files.push(entry?.path());
        }
    }
    files.sort();
    node_tests(files)
}

fn lint() -> Result<()> {
    bundle::check()?;
    run_line("cargo fmt --all --check")?;
    run_line("cargo clippy --locked --workspace --all-targets -- --deny warnings")?;
    windows::lint()?;
    // Any other package would change the macros' features, and they would be built once more.
    let mut guests = for_guests("cargo clippy --locked --package house-rules --package unruly");
    guests.args(toolchain::GUESTS.split(' ').flat_map(|it| ["-p", it]));
    if toolchain::guest_rustc().is_some_and(|rustc| rustc.starts_with(toolchain::fallback())) {
        let path = path_with(toolchain::fallback().join("bin"))?;
        guests.env("PATH", path).env_remove("CARGO");
    }
    run(guests.args(["--", "--deny", "warnings"]))?;
    run_line("npx --no-install biome ci --error-on-warnings")?;
    run_line("npx --no-install tsc")?;
    run_line("npx --no-install tsc --project host/assets/dashboard")?;
    let path = path_with(toolchain::cache().join("runners/bin"))?;
    run(command("shellcheck .ci/run ci/verify.sh ci/publish.sh").env("PATH", &path))?;
    run(command("actionlint .github/workflows/release.yml").env("PATH", path))
}

/// The plugin runs under Bun, and OpenCode's binary can act as that.
fn bench(names: &[String]) -> Result<()> {
    bundle::write()?;
    run_line("cargo build --locked --release --package pawl")?;
    let mut bun = Command::new(toolchain::cache().join("opencode-1/node_modules/.bin/opencode"));
    bun.arg("tests/bench/index.js").args(names);
    bun.env("PAWL_BIN", target().join("release/pawl"));
    run(bun.env("BUN_BE_BUN", "1").current_dir(root()))
}

fn soak() -> Result<()> {
    let options = ["--test", "--test-reporter=spec", "--test-concurrency=1"];
    let files = [
        "tests/soak/kills.test.js",
        "tests/soak/histories.test.js",
        "tests/soak/mutants.test.js",
    ];
    node(options.into_iter().chain(files))?;
    run(command("cargo test --locked --package model -- --nocapture").env("PAWL_SOAK", "1"))
}

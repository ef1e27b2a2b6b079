//! Installs what is missing, into a cache folder of the user's and `node_modules`. Only Chromium
//! needs root.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::process::{command, root, run, run_line};
use crate::toolchain::{self, FALLBACK_VERSION, GUEST_TARGET, cache};

/// Each folder of the cache with its package. Both OpenCodes name their binary `opencode`.
const ASSISTANTS: [(&str, &str); 3] = [
    ("opencode-1", "opencode-ai@1.19.5"),
    ("opencode-2", "@opencode/cli@2.2.5"),
    ("claude-code", "@anthropic-ai/claude-code@2.1.358"),
];

pub fn all() -> Result<()> {
    guest_target()?;
    ripgrep()?;
    tmux()?;
    runners()?;
    for (folder, package) in ASSISTANTS {
        npm_package(&cache().join(folder), package, &[])?;
    }
    let lock = fs::read_to_string(root().join("package-lock.json"))?;
    once(&root().join("node_modules/.installed"), &lock, || {
        run_line("npm ci --no-audit --no-fund --ignore-scripts --loglevel=error")
    })
}

/// Does the work unless `stamp` says that it was done for the same `wanted`.
fn once(stamp: &Path, wanted: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    if !fs::read_to_string(stamp).is_ok_and(|done| done == wanted) {
        work()?;
        fs::write(stamp, wanted)?;
    }
    Ok(())
}

pub fn works(line: &str) -> bool {
    command(line).output().is_ok_and(|it| it.status.success())
}

pub fn from_conda(packages: &str, folder: &Path) -> Result<()> {
    let create =
        format!("micromamba create --yes --quiet --channel conda-forge {packages} --prefix");
    run(command(&create).arg(folder))
}

pub fn guest_target() -> Result<()> {
    let is_there = || toolchain::guest_rustc().is_some();
    if is_there() || (works(&format!("rustup target add {GUEST_TARGET}")) && is_there()) {
        return Ok(());
    }
    let packages = format!("rust={FALLBACK_VERSION} rust-std-{GUEST_TARGET}={FALLBACK_VERSION}");
    from_conda(&packages, &toolchain::fallback()).with_context(|| {
        format!("Neither rustup nor micromamba could install Rust's {GUEST_TARGET} target")
    })
}

/// OpenCode searches with it, and would otherwise download it during a test.
fn ripgrep() -> Result<()> {
    let folder = cache().join("ripgrep");
    if works("rg --version") || folder.join("bin/rg").exists() {
        return Ok(());
    }
    match works("micromamba --version") {
        true => from_conda("ripgrep", &folder),
        false => run(command("cargo install --locked ripgrep --root").arg(folder)),
    }
}

/// Claude Code's terminal is driven in it.
fn tmux() -> Result<()> {
    let folder = cache().join("tmux");
    if works("tmux -V") || folder.join("bin/tmux").exists() {
        return Ok(());
    }
    from_conda("tmux", &folder).context("The tests need tmux. Install it, or micromamba, which can")
}

/// The test runners whose results Pawl reads, but for those that npm installs, and the
/// other programs that the tests and the lint use.
fn runners() -> Result<()> {
    let (folder, packages) = (
        cache().join("runners"),
        "go-nocgo pytest cargo-nextest git-lfs pre-commit actionlint shellcheck",
    );
    if [
        "go version",
        "pytest --version",
        "cargo nextest --version",
        "git lfs version",
        "pre-commit --version",
        "actionlint --version",
        "shellcheck --version",
    ]
    .into_iter()
    .all(works)
    {
        return Ok(());
    }
    once(&folder.join("installed"), packages, || {
        from_conda(packages, &folder).context(
            "The tests need Go, pytest, cargo-nextest, Git LFS, pre-commit, actionlint and shellcheck. Install them, or micromamba, which can",
        )
    })
}

pub fn npm_package(folder: &Path, package: &str, options: &[&str]) -> Result<()> {
    once(&folder.join("installed"), package, || {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("package.json"), "{}")?;
        let mut install = command("npm install --no-audit --no-fund --loglevel=error");
        run(install.args(options).arg(package).current_dir(folder))
    })
}

/// For the dashboard's tests. `tests/support/browser.js` looks for the same names.
pub fn chromium() -> Result<()> {
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let is_there = names.iter().any(|name| works(&format!("{name} --version")));
    if is_there || std::env::var_os("PAWL_CHROMIUM").is_some() {
        return Ok(());
    }
    let is_root = command("id -u")
        .output()
        .is_ok_and(|it| it.stdout == b"0\n");
    let sudo = if is_root { "" } else { "sudo -n " };
    let apt = |line: &str| {
        let mut apt = command(&format!("{sudo}apt-get -qq {line}"));
        run(apt.env("DEBIAN_FRONTEND", "noninteractive"))
    };
    (apt("update").and_then(|()| apt("install --yes --no-install-recommends chromium")))
        .context("The tests need Chromium. Install it, or name its binary in PAWL_CHROMIUM")
}

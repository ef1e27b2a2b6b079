//! Finds a Rust toolchain with the guests' target. The build script and xtask share this file.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const GUESTS: &str = "enforcer triage dag review-gate state memory compress";
pub const GUEST_TARGET: &str = "wasm32-unknown-unknown";
/// The version that `cargo xtask setup` installs where rustup can't add the target.
pub const FALLBACK_VERSION: &str = "1.96.0";

pub fn cache() -> PathBuf {
    let home = || env::home_dir().unwrap_or_else(env::temp_dir).join(".cache");
    env::var_os("XDG_CACHE_HOME")
        .map_or_else(home, PathBuf::from)
        .join("pawl-dev")
}

pub fn fallback() -> PathBuf {
    cache().join(format!("rust-{FALLBACK_VERSION}"))
}

fn has_guest_target(rustc: &Path) -> bool {
    let output = Command::new(rustc)
        .args(["--print", "target-libdir", "--target", GUEST_TARGET])
        .output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

pub fn guest_rustc() -> Option<PathBuf> {
    let own = env::var_os("RUSTC").map_or_else(|| "rustc".into(), PathBuf::from);
    [own, fallback().join("bin/rustc")]
        .into_iter()
        .find(|rustc| has_guest_target(rustc))
}

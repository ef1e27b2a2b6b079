//! Whether the git on `PATH` is new enough.

use anyhow::{Result, ensure};

use super::call::Call;
use crate::capabilities::text::version_in;

/// The first whose `merge-tree` writes a tree.
const OLDEST: [u32; 2] = [2, 38];

/// Gives what git says of itself.
pub fn require_recent() -> Result<String> {
    let said = Call::new(".".as_ref(), "--version").line()?;
    let [major, minor] = OLDEST;
    ensure!(
        version_in(&said) >= Some(OLDEST),
        "{said} is too old: Pawl needs git {major}.{minor} or later. Install a newer one, and put it first on PATH."
    );
    Ok(said)
}

//! The time.

use std::fs::Metadata;
use std::time::{Duration, UNIX_EPOCH};

/// Milliseconds since 1970.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// How long ago a file was written. Zero where that is not known.
pub fn age(file: std::io::Result<Metadata>) -> Duration {
    let written = file.and_then(|it| it.modified());
    written.map_or(Duration::ZERO, |at| at.elapsed().unwrap_or_default())
}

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

/// When a file last changed, by a clock that `touch` can't set back.
pub fn change_time(metadata: &Metadata) -> u64 {
    #[cfg(unix)]
    let time = {
        use std::os::unix::fs::MetadataExt;
        let (seconds, nanos) = (metadata.ctime().cast_unsigned(), metadata.ctime_nsec());
        UNIX_EPOCH + Duration::new(seconds, nanos as u32)
    };
    #[cfg(not(unix))]
    let time = metadata.modified().unwrap_or(UNIX_EPOCH);
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    // A file system that keeps whole seconds has rounded down.
    since.as_millis() as u64 + if since.subsec_nanos() == 0 { 999 } else { 0 }
}

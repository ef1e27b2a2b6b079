//! The time.

use std::fs::{File, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// File times come from a coarser clock, which may lag by this much.
pub const LAG_MILLIS: u64 = 10;

/// Milliseconds since 1970.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// How long ago a file was written. Zero where that is not known.
pub fn age(file: std::io::Result<Metadata>) -> Duration {
    let written = file.and_then(|it| it.modified());
    written.map_or(Duration::ZERO, |at| at.elapsed().unwrap_or_default())
}

/// It works on a file that may not be written, too.
pub fn set_modified(path: &Path, time: SystemTime) -> std::io::Result<()> {
    let mut options = File::options();
    // Windows asks for this right, which a handle that only reads does not have.
    #[cfg(windows)]
    {
        const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
        std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, FILE_WRITE_ATTRIBUTES);
    }
    options.read(true).open(path)?.set_modified(time)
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

//! Leases: a lock file for each assistant's process and for each call that does a job, which the
//! system lets go of when its holder dies.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use workflow::ids::LeaseId;

use super::clock::age;

/// A file whose lock ends when this is dropped.
pub struct Lock(pub File);

impl Lock {
    pub fn wait_for(path: &Path) -> std::io::Result<Self> {
        let file = File::create(path)?;
        file.lock().map(|()| Self(file))
    }
}

impl Drop for Lock {
    /// A child process that is being spawned shares the descriptor for a moment, so closing it is
    /// not enough.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

pub fn fresh_id() -> LeaseId {
    LeaseId(format!("{:016x}", fastrand::u64(..)))
}

/// Holds it while the file is open. The lock is shared, so a host that restarts can take it before
/// the last one has gone.
pub fn take(folder: &Path, id: &str) -> Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join(id))
        .with_context(|| format!("Can't write in {}", folder.display()))?;
    file.lock_shared()?;
    Ok(file)
}

/// The leases that are held. The files of those that ended a while ago are cleared away.
pub fn held(folder: &Path) -> Vec<LeaseId> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    // Two who look at once would each take the other's probing lock for a lease.
    // Where that lock can't be had, the worst is a lease that seems held once more.
    let _lock = Lock::wait_for(&folder.with_extension("lock"));
    let mut held = Vec::new();
    for entry in entries.flatten() {
        let Ok(file) = File::open(entry.path()) else {
            continue;
        };
        if file.try_lock().is_err() {
            held.push(LeaseId(entry.file_name().to_string_lossy().into()));
            continue;
        }
        // A child process that is being spawned shares this descriptor for a moment, so closing it
        // is not enough.
        file.unlock().ok();
        if age(file.metadata()).as_secs() > 60 {
            fs::remove_file(entry.path()).ok();
        }
    }
    held
}

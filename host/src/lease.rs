//! Leases: a lock file for each OpenCode process, which the system lets go of when its host dies.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

pub struct Lease {
    _locked: File,
}

impl Lease {
    /// The lock is shared, so a host that restarts can take it before the last one has gone.
    pub fn take(folder: &Path, id: &str) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join(id))
            .with_context(|| format!("Can't write in {}", folder.display()))?;
        file.lock_shared()?;
        Ok(Self { _locked: file })
    }
}

/// The leases that are held. The files of those that ended a while ago are cleared away.
pub fn held(folder: &Path) -> Vec<String> {
    // Two who look at once would each take the other's probing lock for a lease.
    let _turn = File::create(folder.with_extension("lock")).inspect(|file| drop(file.lock()));
    let mut held = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(file) = File::open(entry.path()) else {
            continue;
        };
        if file.try_lock().is_err() {
            held.push(entry.file_name().to_string_lossy().into_owned());
            continue;
        }
        // A child process that is being spawned shares this descriptor for a moment, so closing it is not enough.
        file.unlock().ok();
        if file
            .metadata()
            .and_then(|it| it.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age.as_secs() > 60))
        {
            fs::remove_file(entry.path()).ok();
        }
    }
    held
}

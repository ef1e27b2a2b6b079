//! A private copy of git's index.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tempfile::TempDir;

pub struct PrivateIndex {
    pub path: PathBuf,
    _folder: TempDir,
}

/// An index in memory, with its time.
pub struct HeldIndex(Vec<u8>, SystemTime);

impl HeldIndex {
    pub fn write_to(&self, path: &Path) -> Result<()> {
        let draft = path.with_extension("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&self.0)?;
        file.set_modified(self.1)?;
        drop(file);
        Ok(fs::rename(draft, path)?)
    }
}

impl PrivateIndex {
    pub fn held(&self) -> Result<HeldIndex> {
        Ok(HeldIndex(
            fs::read(&self.path)?,
            self.path.metadata()?.modified()?,
        ))
    }

    pub fn empty() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("pawl-index").tempdir()?;
        Ok(Self {
            path: folder.path().join("index"),
            _folder: folder,
        })
    }

    /// It keeps the real one's time, which tells git which entries may hide an edit made in the
    /// same second.
    pub fn copy_of(real: &Path) -> Result<Self> {
        let index = Self::empty()?;
        copy_index(real, &index.path)?;
        Ok(index)
    }
}

pub(super) fn copy_index(real: &Path, to: &Path) -> Result<()> {
    match File::open(real) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        real => {
            let (mut real, mut copy) = (real.context("Can't read git's index")?, File::create(to)?);
            std::io::copy(&mut real, &mut copy)?;
            copy.set_modified(real.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

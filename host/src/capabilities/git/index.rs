//! A private copy of git's index.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

pub struct PrivateIndex {
    pub path: PathBuf,
    _folder: TempDir,
}

impl PrivateIndex {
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

//! Pawl's folders outside any project.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result};

use super::spelling::physical;

/// Pawl's folder for this user. `opencode-plugin/src/host.js` works it out the same way.
pub fn user_folder() -> Result<PathBuf> {
    let data = env::var_os("XDG_DATA_HOME")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let data = data.or_else(|| Some(env::home_dir()?.join(".local").join("share")));
    Ok(data
        .context("Pawl can't tell where your home folder is. Set XDG_DATA_HOME.")?
        .join("pawl"))
}

/// Where Pawl 0.1.0 kept worktrees.
pub fn former_worktrees_folder() -> Result<PathBuf> {
    Ok(physical(&user_folder()?.join("worktrees")))
}

/// Below no dot-folder, where that can be had: Express, globs and many other tools pass over a
/// path with one. `opencode-plugin/src/rules.js` has a pattern for it.
pub fn worktrees_folder() -> Result<PathBuf> {
    static CHOSEN: OnceLock<PathBuf> = OnceLock::new();
    if let Some(chosen) = CHOSEN.get() {
        return Ok(chosen.clone());
    }
    let former = former_worktrees_folder()?;
    let choose = || {
        let other = is_hidden(&former).then(plain_folder).flatten();
        let other = other.map(|it| physical(&it.join("worktrees")));
        other.filter(|it| !is_hidden(it)).unwrap_or(former)
    };
    Ok(CHOSEN.get_or_init(choose).clone())
}

fn is_hidden(path: &Path) -> bool {
    path.iter()
        .any(|part| part.as_encoded_bytes().starts_with(b"."))
}

/// One that only its owner can look into.
pub fn make_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// In one step, since a program may be reading or running the old file. Without `permissions`,
/// only its owner can read it.
pub fn replace(file: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> Result<()> {
    let folder = file.parent().context("A file has a folder.")?;
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(bytes)?;
    if let Some(permissions) = permissions {
        staged.as_file().set_permissions(permissions)?;
    }
    Ok(staged.into_temp_path().persist(file)?)
}

#[cfg(windows)]
fn plain_folder() -> Option<PathBuf> {
    Some(PathBuf::from(env::var_os("LOCALAPPDATA")?).join("pawl"))
}

#[cfg(target_os = "macos")]
fn plain_folder() -> Option<PathBuf> {
    Some(env::home_dir()?.join("Library/Caches/pawl"))
}

/// None where someone else has made it, or where no program may be run from it.
#[cfg(all(unix, not(target_os = "macos")))]
fn plain_folder() -> Option<PathBuf> {
    use std::os::unix::fs::MetadataExt;

    use rustix::fs::{StatVfsMountFlags, statvfs};

    let user = rustix::process::getuid().as_raw();
    let folder = PathBuf::from(format!("/var/tmp/pawl-{user}"));
    make_private(&folder).ok()?;
    let (metadata, flags) = (
        folder.symlink_metadata().ok()?,
        statvfs(&folder).ok()?.f_flag,
    );
    let is_own = metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o077 == 0;
    (is_own && !flags.contains(StatVfsMountFlags::NOEXEC)).then_some(folder)
}

//! Gives another checkout the ignored files that its checks need, so that they test its code and not the original's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::git::Git;

/// Build outputs and caches: large, made again on demand, and likely to hold the original's code.
const LEFT_BEHIND: &[&str] = &[
    ".pawl",
    ".opencode",
    "target",
    "build",
    "dist",
    "out",
    "obj",
    "coverage",
    "__pycache__",
    ".next",
    ".gradle",
    ".cache",
    ".turbo",
];

pub fn copy_ignored(from: &Git, to: &Git) -> Result<()> {
    let is_output = |path: &str| {
        path.split('/').any(|part| LEFT_BEHIND.contains(&part))
            || [".o", ".class", ".tsbuildinfo"].iter().any(|it| path.ends_with(it))
    };
    for path in from.ignored()?.iter().filter(|path| !is_output(path)) {
        Copy { from: &from.top, to: &to.top }.entry(Path::new(path)).with_context(|| format!("Can't copy {path}"))?;
    }
    Ok(())
}

pub struct Copy<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
}

impl Copy<'_> {
    /// Copies a file or folder. Links and scripts that name the original checkout are pointed at the new one.
    pub fn entry(&self, path: &Path) -> Result<()> {
        let (source, target) = (self.from.join(path), self.to.join(path));
        let kind = fs::symlink_metadata(&source)?.file_type();
        if kind.is_dir() {
            fs::create_dir_all(&target)?;
            return fs::read_dir(&source)?.try_for_each(|entry| self.entry(&path.join(entry?.file_name())));
        }
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        if let Some(folder) = target.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder)?;
        }
        if kind.is_symlink() {
            let leads_to = source.read_link()?;
            link(&leads_to.strip_prefix(self.from).map_or(leads_to.clone(), |inside| self.to.join(inside)), &target)?;
        } else if kind.is_file() {
            fs::copy(&source, &target)?;
            // With its own time, what was built from the original is older than this checkout, and is built again.
            fs::File::open(&target)?.set_modified(source.metadata()?.modified()?)?;
            if holds_absolute_paths(path) {
                self.repoint(&target)?;
            }
        }
        Ok(())
    }

    fn repoint(&self, file: &Path) -> Result<()> {
        let (from, to) = (self.from.to_string_lossy(), self.to.to_string_lossy());
        let Some(text) = fs::read_to_string(file).ok().filter(|text| text.contains(from.as_ref())) else {
            return Ok(());
        };
        let mut parts = text.split(from.as_ref());
        let mut repointed = parts.next().unwrap_or_default().to_owned();
        for rest in parts {
            let is_longer_name = rest.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
            repointed.extend([if is_longer_name { from.as_ref() } else { to.as_ref() }, rest]);
        }
        Ok(fs::write(file, repointed)?)
    }
}

/// A virtual environment's launchers and editable installs, and pnpm's launchers and records.
fn holds_absolute_paths(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    ["bin", ".bin", "Scripts"].iter().any(|launchers| folder == *launchers)
        || [".pth", ".egg-link", "pyvenv.cfg", "direct_url.json", ".modules.yaml"].iter().any(|it| name.ends_with(it))
        || ["__editable__", "_editable_", ".pnpm-workspace-state"].iter().any(|start| name.starts_with(start))
}

#[cfg(unix)]
pub fn link(target: &Path, at: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
pub fn link(target: &Path, at: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name(target).is_dir() { symlink_dir(target, at) } else { symlink_file(target, at) }
}

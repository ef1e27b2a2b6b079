//! Taking files, paths and variables from one checkout to another.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::capabilities::clock::{change_time, set_modified};
use crate::capabilities::git::Git;

pub struct Move<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
}

impl<'a> Move<'a> {
    pub fn new(from: &'a Git, to: &'a Git) -> Self {
        Self {
            from: &from.top,
            to: &to.top,
        }
    }

    pub fn text(&self, text: &str) -> String {
        let (from, to) = (self.from.to_string_lossy(), self.to.to_string_lossy());
        replace_path(text, &from, &to)
    }

    /// Those that may name a checkout, as they are for the new one.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, String)> {
        let names = ["PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH"].into_iter();
        names.filter_map(|name| Some((name, self.text(&std::env::var(name).ok()?))))
    }

    /// Makes a file or folder the same as the original's, writing only what differs. Says whether
    /// anything did.
    pub fn mirror(&self, path: &Path) -> Result<bool> {
        let (source, target) = (self.from.join(path), self.to.join(path));
        let (original, copy) = (
            source.symlink_metadata().ok(),
            target.symlink_metadata().ok(),
        );
        let is_same = match original.as_ref().zip(copy.as_ref()) {
            Some((original, copy)) => self.is_same(path, original, copy)?,
            None => original.is_none() && copy.is_none(),
        };
        if !is_same {
            remove(&target)?;
            original.iter().try_for_each(|it| self.make(path, it))?;
        }
        let mut has_changed = !is_same;
        if original.is_some_and(|it| it.is_dir()) {
            let mut names = BTreeSet::new();
            for entry in fs::read_dir(source)?.chain(fs::read_dir(target)?) {
                names.insert(entry?.file_name());
            }
            for name in names.iter().filter(|it| *it != ".git") {
                has_changed |= self.mirror(&path.join(name))?;
            }
        }
        Ok(has_changed)
    }

    /// Some installers give every file the same time, so the copy must also be the younger.
    fn is_same(&self, path: &Path, original: &Metadata, copy: &Metadata) -> Result<bool> {
        Ok(match original.file_type() {
            kind if kind != copy.file_type() => false,
            kind if kind.is_symlink() => self.leads_to(path)? == self.to.join(path).read_link()?,
            kind if kind.is_file() => {
                (original.len() == copy.len() || holds_absolute_paths(path))
                    && (original.modified()?, original.permissions())
                        == (copy.modified()?, copy.permissions())
                    && change_time(original) <= change_time(copy)
            }
            _ => true,
        })
    }

    fn leads_to(&self, link: &Path) -> Result<PathBuf> {
        let leads_to = self.from.join(link).read_link()?;
        let inside = leads_to.strip_prefix(self.from).map(|it| self.to.join(it));
        Ok(inside.unwrap_or(leads_to))
    }

    /// Links and scripts that name the original checkout are pointed at the new one.
    fn make(&self, path: &Path, original: &Metadata) -> Result<()> {
        let target = self.to.join(path);
        if let Some(folder) = target.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder)?;
        }
        if original.is_dir() {
            fs::create_dir(&target)?;
        } else if original.is_symlink() {
            link(&self.leads_to(path)?, &target)?;
        } else if original.is_file() {
            fs::copy(self.from.join(path), &target)?;
            if holds_absolute_paths(path) {
                self.repoint(&target)?;
            }
            // With its own time, what was built from the original is older than this checkout, and
            // is built again.
            set_modified(&target, original.modified()?)?;
        }
        Ok(())
    }

    fn repoint(&self, file: &Path) -> Result<()> {
        let Ok(text) = fs::read_to_string(file) else {
            return Ok(());
        };
        let repointed = self.text(&text);
        if repointed != text {
            fs::write(file, repointed)?;
        }
        Ok(())
    }
}

/// Replaces a folder's path wherever it stands whole, and not as part of a longer name or path.
pub fn replace_path(text: &str, from: &str, to: &str) -> String {
    let is_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let mut parts = text.split(from);
    let mut replaced = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        // `-I/path` is a flag with its value.
        let is_flag = replaced
            .rsplit(char::is_whitespace)
            .next()
            .is_some_and(|word| word.len() == 2 && word.starts_with('-'));
        let is_part = rest.starts_with(is_name) || (replaced.ends_with(is_name) && !is_flag);
        replaced.extend([if is_part { from } else { to }, rest]);
    }
    replaced
}

/// A virtual environment's launchers and editable installs, and pnpm's launchers and records.
fn holds_absolute_paths(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    let endings = [
        ".pth",
        ".egg-link",
        "pyvenv.cfg",
        "direct_url.json",
        ".modules.yaml",
    ];
    let starts = ["__editable__", "_editable_", ".pnpm-workspace-state"];
    matches!(folder.to_str(), Some("bin" | ".bin" | "Scripts"))
        || endings.iter().any(|it| name.ends_with(it))
        || starts.iter().any(|it| name.starts_with(it))
}

#[cfg(unix)]
pub fn link(target: &Path, at: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
pub fn link(target: &Path, at: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name(target).is_dir() {
        symlink_dir(target, at)
    } else {
        symlink_file(target, at)
    }
}

/// Of a link, only the link goes.
pub fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path)?,
        Ok(_) => fs::remove_file(path)?,
        Err(_) => {}
    }
    Ok(())
}

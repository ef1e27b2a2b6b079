//! Gives another checkout the ignored files that its checks need, so that they test its code and not the original's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::git::Git;
use crate::wasm::config::WorktreeSettings;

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

/// An install writes here, so a link would let it change the person's own dependencies.
const INSTALLED: &[&str] = &[
    "node_modules",
    ".venv",
    "venv",
    "vendor",
    ".yarn",
    ".bundle",
];

fn is_output(path: &str) -> bool {
    path.split('/').any(|part| LEFT_BEHIND.contains(&part))
        || [".o", ".class", ".tsbuildinfo"]
            .iter()
            .any(|it| path.ends_with(it))
}

/// The command that installs what the chosen lock files say.
pub fn install(is_chosen: impl Fn(&str) -> bool) -> Option<String> {
    let installs = [
        (
            "package-lock.json",
            "npm install --prefer-offline --no-audit --no-fund",
        ),
        ("pnpm-lock.yaml", "pnpm install --prefer-offline"),
        ("yarn.lock", "yarn install"),
        ("bun.lock", "bun install"),
        ("uv.lock", "uv sync"),
    ];
    installs
        .into_iter()
        .filter(|(lock, _)| is_chosen(lock))
        .map(|(_, command)| command.to_owned())
        .reduce(|all, next| all + " && " + &next)
}

/// Removes a worktree's ignored files, but for build outputs. Of a link, only the link goes.
pub fn take_away(worktree: &Git) -> Result<()> {
    let remove = |path: &Path| match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    Ok(worktree
        .ignored()?
        .iter()
        .filter(|path| !is_output(path))
        .try_for_each(|path| remove(&worktree.top.join(path)))?)
}

/// Brings what `settings` lists. Where they list nothing to copy, that is every ignored file but the build outputs.
pub fn bring(from: &Git, to: &Git, settings: &WorktreeSettings) -> Result<()> {
    let (mover, ignored) = (Move::new(from, to), from.ignored()?);
    let named = |patterns: &[String]| -> Vec<String> {
        let patterns = || {
            patterns
                .iter()
                .map(|it| it.trim_start_matches("./").trim_end_matches('/'))
        };
        let fits = |path: &&String| {
            patterns()
                .any(|it| glob::Pattern::new(it).is_ok_and(|it| it.matches(&from.to_project(path))))
        };
        let plain = patterns()
            .map(|path| from.to_repository(path))
            .filter(|path| from.top.join(path).exists());
        let is_inside = |path: &String| {
            !path.is_empty()
                && !path
                    .split('/')
                    .any(|part| ["", ".", "..", ".git", ".pawl"].contains(&part))
        };
        ignored
            .iter()
            .filter(fits)
            .cloned()
            .chain(plain)
            .filter(is_inside)
            .collect()
    };
    let is_installed = |path: &String| path.split('/').any(|part| INSTALLED.contains(&part));
    let (mut copied, mut linked): (Vec<String>, Vec<String>) =
        named(&settings.link).into_iter().partition(is_installed);
    copied.extend(settings.copy.as_deref().map_or_else(
        || {
            ignored
                .iter()
                .filter(|it| !is_output(it))
                .cloned()
                .collect()
        },
        named,
    ));
    for path in to
        .stand_ins()?
        .into_iter()
        .filter(|path| from.top.join(path).exists())
    {
        let is_folder = from.top.join(&path).is_dir();
        fs::remove_dir(to.top.join(&path)).ok();
        if is_folder {
            copied.push(path);
        } else {
            to.untrack(&path)?;
            linked.push(path);
        }
    }
    for path in linked
        .iter()
        .filter(|path| to.top.join(path).symlink_metadata().is_err())
    {
        let at = to.top.join(path);
        at.parent().map(fs::create_dir_all).transpose()?;
        link(&from.top.join(path), &at).with_context(|| format!("Can't link {path}"))?;
    }
    // What a reused worktree has installed for itself stays as it is.
    for path in copied
        .iter()
        .filter(|path| to.top.join(path).symlink_metadata().is_err() && !is_below_link(to, path))
    {
        mover
            .entry(Path::new(path))
            .with_context(|| format!("Can't copy {path}"))?;
    }
    Ok(())
}

fn is_below_link(checkout: &Git, path: &str) -> bool {
    Path::new(path)
        .ancestors()
        .any(|folder| checkout.top.join(folder).is_symlink())
}

/// From one checkout to another.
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
        replace_path(
            text,
            &self.from.to_string_lossy(),
            &self.to.to_string_lossy(),
        )
    }

    /// Copies a file or folder. Links and scripts that name the original checkout are pointed at the new one.
    fn entry(&self, path: &Path) -> Result<()> {
        let (source, target) = (self.from.join(path), self.to.join(path));
        let kind = fs::symlink_metadata(&source)?.file_type();
        if path.ends_with(".git") {
            return Ok(());
        }
        if kind.is_dir() {
            fs::create_dir_all(&target)?;
            return fs::read_dir(&source)?
                .try_for_each(|entry| self.entry(&path.join(entry?.file_name())));
        }
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        if let Some(folder) = target.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder)?;
        }
        if kind.is_symlink() {
            let leads_to = source.read_link()?;
            link(
                &leads_to
                    .strip_prefix(self.from)
                    .map_or(leads_to.clone(), |inside| self.to.join(inside)),
                &target,
            )?;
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
    ["bin", ".bin", "Scripts"]
        .iter()
        .any(|launchers| folder == *launchers)
        || [
            ".pth",
            ".egg-link",
            "pyvenv.cfg",
            "direct_url.json",
            ".modules.yaml",
        ]
        .iter()
        .any(|it| name.ends_with(it))
        || ["__editable__", "_editable_", ".pnpm-workspace-state"]
            .iter()
            .any(|start| name.starts_with(start))
}

#[cfg(unix)]
fn link(target: &Path, at: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
fn link(target: &Path, at: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name(target).is_dir() {
        symlink_dir(target, at)
    } else {
        symlink_file(target, at)
    }
}

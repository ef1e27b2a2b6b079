//! Gives another checkout the ignored files that its checks need, so that they test its code and
//! not the original's.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;
use workflow::config::WorktreeSettings;

use crate::capabilities::git::Git;
use crate::capabilities::ignored::{INSTALLED, has_part, is_cache};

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

fn is_output(path: &str) -> bool {
    let endings = [".o", ".class", ".tsbuildinfo"];
    has_part(path, LEFT_BEHIND) || endings.iter().any(|it| path.ends_with(it))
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

/// Removes a worktree's ignored files, but for the caches of build tools, which know what is out of
/// date in them.
pub fn take_away(worktree: &Git) -> Result<()> {
    for path in worktree.ignored()? {
        let on_disk = worktree.top.join(&path);
        if has_part(&path, INSTALLED) || !is_cache(&on_disk) {
            remove(&on_disk)?;
        }
    }
    Ok(())
}

/// Removes those of these paths that git ignores.
pub fn leave_out(copy: &Git, paths: &[String]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let mut ignored = copy.ignored_of(paths)?.into_iter();
    ignored.try_for_each(|path| remove(&copy.root().join(path)))
}

/// Of a link, only the link goes.
fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path)?,
        Ok(_) => fs::remove_file(path)?,
        Err(_) => {}
    }
    Ok(())
}

/// The ignored paths that fit a pattern, and the patterns that are paths.
fn named(git: &Git, ignored: &[String], patterns: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = glob::Pattern::new(pattern);
        let fits = |path: &&String| glob.iter().any(|it| it.matches(&git.to_project(path)));
        paths.extend(ignored.iter().filter(fits).cloned());
        paths.extend(Some(git.to_repository(pattern)).filter(|it| git.top.join(it).exists()));
    }
    paths.retain(|path| !has_part(path, &["", ".", "..", ".git", ".pawl"]));
    paths
}

/// Brings what `settings` lists. Where they list nothing to copy, that is every ignored file but
/// the build outputs.
pub fn bring(from: &Git, to: &Git, settings: &WorktreeSettings) -> Result<()> {
    let (mover, ignored) = (Move::new(from, to), from.ignored()?);
    // An install would change the person's own dependencies through a link.
    let (mut copied, mut linked): (Vec<String>, Vec<String>) =
        named(from, &ignored, &settings.link)
            .into_iter()
            .partition(|path| has_part(path, INSTALLED));
    match &settings.copy {
        Some(patterns) => copied.extend(named(from, &ignored, patterns)),
        None => copied.extend(ignored.into_iter().filter(|it| !is_output(it))),
    }
    let mut stand_ins = to.stand_ins()?;
    stand_ins.retain(|path| from.top.join(path).exists());
    for path in stand_ins {
        let is_folder = from.top.join(&path).is_dir();
        fs::remove_dir(to.top.join(&path)).ok();
        if is_folder {
            copied.push(path);
        } else {
            to.untrack(&path)?;
            linked.push(path);
        }
    }
    let is_absent = |path: &&String| to.top.join(path).symlink_metadata().is_err();
    for path in linked.iter().filter(is_absent) {
        let at = to.top.join(path);
        at.parent().map(fs::create_dir_all).transpose()?;
        link(&from.top.join(path), &at).with_context(|| format!("Can't link {path}"))?;
    }
    // What a reused worktree has installed for itself stays as it is.
    for path in copied.iter().filter(is_absent) {
        if !is_below_link(to, path) {
            mover
                .all(path)
                .with_context(|| format!("Can't copy {path}"))?;
        }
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
        let (from, to) = (self.from.to_string_lossy(), self.to.to_string_lossy());
        replace_path(text, &from, &to)
    }

    /// Those that may name a checkout, as they are for the new one.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, String)> {
        let names = ["PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH"].into_iter();
        names.filter_map(|name| Some((name, self.text(&std::env::var(name).ok()?))))
    }

    /// Copies a file or folder.
    fn all(&self, path: &str) -> Result<()> {
        let walk = WalkDir::new(self.from.join(path)).follow_root_links(false);
        for entry in walk.into_iter().filter_entry(|it| it.file_name() != ".git") {
            let entry = entry?;
            self.entry(entry.path().strip_prefix(self.from)?, entry.file_type())?;
        }
        Ok(())
    }

    /// Links and scripts that name the original checkout are pointed at the new one.
    fn entry(&self, path: &Path, kind: fs::FileType) -> Result<()> {
        let (source, target) = (self.from.join(path), self.to.join(path));
        if kind.is_dir() {
            return Ok(fs::create_dir_all(&target)?);
        }
        if target.symlink_metadata().is_ok() {
            return Ok(());
        }
        if let Some(folder) = target.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder)?;
        }
        if kind.is_symlink() {
            let leads_to = source.read_link()?;
            let inside = leads_to.strip_prefix(self.from).map(|it| self.to.join(it));
            link(&inside.unwrap_or(leads_to), &target)?;
        } else if kind.is_file() {
            fs::copy(&source, &target)?;
            // With its own time, what was built from the original is older than this checkout, and
            // is built again.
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

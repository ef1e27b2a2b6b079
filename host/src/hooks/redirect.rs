//! Moves a call that names the person's tree into the caller's worktree.

use std::path::{Path, PathBuf};

use super::protocol::{Action, Shell};
use crate::capabilities::effects::moving::{Move, replace_path};
use crate::capabilities::git::Git;
use crate::capabilities::spelling::{physical, slashed};

pub struct Redirect<'a> {
    pub persons: &'a Git,
    pub worktree: &'a Git,
    /// The assistant's directory as it spells it, which may be through a link.
    pub directory: &'a Path,
}

impl Redirect<'_> {
    pub fn action(&self, action: &Action) -> Option<Action> {
        let all = |paths: &[PathBuf]| paths.iter().map(|path| self.path(path)).collect();
        Some(match action {
            Action::Read { paths } => Action::Read { paths: all(paths) },
            Action::Write { paths } => Action::Write { paths: all(paths) },
            Action::Shell(shell) => Action::Shell(Shell {
                command: self.command(&shell.command),
                folder: self.path(&shell.folder),
                background: shell.background,
            }),
            Action::Dispatch(_) | Action::Other { .. } => return None,
        })
    }

    /// The part inside the tree is kept as it is, so that the worktree's own links decide where it
    /// leads.
    fn path(&self, path: &Path) -> PathBuf {
        let mut starts: Vec<&Path> = path.ancestors().collect();
        starts.reverse();
        let moved = |start: &Path| {
            let inside = physical(start)
                .strip_prefix(&self.persons.top)
                .ok()?
                .join(path.strip_prefix(start).ok()?);
            Some(self.worktree.top.join(inside))
        };
        let is_moved = path.starts_with(&self.worktree.top);
        starts
            .into_iter()
            .filter(|_| !is_moved)
            .find_map(moved)
            .unwrap_or(path.to_owned())
    }

    fn command(&self, command: &str) -> String {
        let (top, to) = (slashed(&self.persons.top), slashed(&self.worktree.top));
        let mut spellings = vec![(top, to.clone())];
        if !self.directory.starts_with(&self.persons.top) && self.directory.is_absolute() {
            let moved = slashed(&self.path(self.directory));
            spellings.push((slashed(self.directory), moved.trim_end_matches('/').into()));
        }
        if let Some(home) = std::env::home_dir()
            && let Ok(below) = self.persons.top.strip_prefix(home).map(slashed)
            && !below.is_empty()
        {
            let homes = ["~", "$HOME", "${HOME}"];
            spellings.extend(homes.map(|home| (format!("{home}/{below}"), to.clone())));
        }
        let escaped = |path: &str| path.replace(' ', "\\ ");
        let mut command = command.to_owned();
        for (from, to) in &spellings {
            command = replace_path(&command, from, to);
            if from.contains(' ') {
                command = replace_path(&command, &escaped(from), &escaped(to));
            }
        }
        command
    }
}

/// What a command starts with where variables name the person's tree, as an active virtual
/// environment's do.
pub fn exports(moved: &Move) -> String {
    let export = |(name, value): (&str, String)| {
        let is_moved = |part: &&str| Path::new(part).starts_with(moved.to);
        let own = Vec::from_iter(value.split(':').filter(is_moved)).join(":");
        // The shell may have more on its path than this process.
        let (value, rest) = match name {
            "PATH" => (&own, r#":"$PATH""#),
            _ => (&value, ""),
        };
        let value = shell_words::quote(value);
        (cfg!(unix) && !own.is_empty()).then(|| format!("export {name}={value}{rest}\n"))
    };
    moved.variables().filter_map(export).collect()
}

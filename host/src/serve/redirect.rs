//! Moves a call that names the person's tree into the caller's worktree.

use std::path::{Path, PathBuf};

use super::protocol::Action;
use crate::effects::provision::replace_path;
use crate::git::Git;
use crate::targets::{physical, slashed};

pub struct Redirect<'a> {
    pub persons: &'a Git,
    pub worktree: &'a Git,
    /// OpenCode's directory as it spells it, which may be through a link.
    pub directory: &'a Path,
}

impl Redirect<'_> {
    pub fn action(&self, action: &Action) -> Option<Action> {
        let all = |paths: &[PathBuf]| paths.iter().map(|path| self.path(path)).collect();
        Some(match action {
            Action::Read { paths } => Action::Read { paths: all(paths) },
            Action::Write { paths } => Action::Write { paths: all(paths) },
            Action::Shell {
                command,
                folder,
                background,
            } => Action::Shell {
                command: self.command(command),
                folder: self.path(folder),
                background: *background,
            },
            Action::Dispatch { .. } | Action::Other { .. } => return None,
        })
    }

    /// The part inside the tree is kept as it is, so that the worktree's own links decide where it leads.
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
            spellings.push((
                slashed(self.directory),
                slashed(&self.path(self.directory))
                    .trim_end_matches('/')
                    .into(),
            ));
        }
        if let Some(below) = std::env::home_dir()
            .and_then(|home| Some(slashed(self.persons.top.strip_prefix(home).ok()?)))
        {
            let homes = ["~", "$HOME", "${HOME}"]
                .into_iter()
                .filter(|_| !below.is_empty());
            spellings.extend(homes.map(|home| (format!("{home}/{below}"), to.clone())));
        }
        spellings
            .iter()
            .fold(command.to_owned(), |command, (from, to)| {
                let command = replace_path(&command, from, to);
                let escaped = |path: &str| path.replace(' ', "\\ ");
                if from.contains(' ') {
                    replace_path(&command, &escaped(from), &escaped(to))
                } else {
                    command
                }
            })
    }
}

//! Which file a path given by an agent really leads to.

use std::path::{Component, Path, PathBuf};

use path_clean::clean;
use walkdir::WalkDir;
use workflow::paths::is_protected;
use workflow::text::distinct;

use super::git::Git;
use super::places::worktrees_folder;
use super::spelling::{as_spelt, physical, slashed};

/// How many of a pattern's matches, or of a folder's files, are looked at.
const MAX_FILES: usize = 1000;

/// `wit/core/components.wit` describes each field.
pub struct Target {
    pub path: String,
    pub absolute: String,
    pub in_nested_repository: bool,
    pub is_temporary: bool,
    pub is_the_persons: bool,
    pub exists: bool,
}

/// The scope as git spells it. A link stays in it, beside what it leads to in the project.
pub fn scope_on_disk(git: &Git, scope: &[String]) -> Vec<String> {
    let root = git.root();
    let spellings = |pattern: &String| {
        let given = root.join(pattern);
        let link = given
            .parent()
            .zip(given.file_name())
            .filter(|_| given.is_symlink());
        let link = link.map(|(folder, name)| physical(folder).join(as_spelt(folder, name)));
        let inside = |path: PathBuf| Some(slashed(path.strip_prefix(&root).ok()?));
        let mut found = Vec::from_iter(
            link.into_iter()
                .chain([physical(&given)])
                .filter_map(inside),
        );
        found.retain(|it| !it.is_empty() && !is_protected(it));
        if found.is_empty() {
            vec![pattern.clone()]
        } else {
            found
        }
    };
    distinct(scope.iter().flat_map(spellings)).collect()
}

/// `a/{b,c}` as `a/b` and `a/c`.
fn braces(word: &str) -> Vec<String> {
    let group = word
        .split_once('}')
        .and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
    match group.filter(|((_, options), _)| options.contains(',') && word.matches('{').count() <= 4)
    {
        Some(((before, options), after)) => options
            .split(',')
            .flat_map(|option| braces(&format!("{before}{option}{after}")))
            .take(MAX_FILES)
            .collect(),
        None => vec![word.to_owned()],
    }
}

/// Paths as an agent sees them from its checkout: a worktree, or the person's own tree.
pub struct Sight<'a> {
    own: &'a Git,
    persons: &'a Git,
}

impl<'a> Sight<'a> {
    pub fn new(persons: &'a Git, worktree: Option<&'a Git>) -> Self {
        Self {
            own: worktree.unwrap_or(persons),
            persons,
        }
    }

    /// OpenCode tidies some paths before it opens them and not others. After a link the two differ,
    /// and both count.
    pub fn resolve(&self, paths: &[PathBuf]) -> Vec<Target> {
        let mut files = Vec::new();
        for path in paths {
            files.push(physical(path));
            let goes_up = path.components().any(|it| it == Component::ParentDir);
            files.extend(goes_up.then(|| physical(&clean(path))));
        }
        files.dedup();
        files.into_iter().map(|file| self.target(file)).collect()
    }

    fn target(&self, file: PathBuf) -> Target {
        let git = self.own;
        let inside = file.strip_prefix(&git.top).ok();
        let is_below_top = |folder: &&Path| *folder != git.top && folder.starts_with(&git.top);
        let mut folders = file.ancestors().skip(1).take_while(is_below_top);
        let temporary = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        let is_in = |it: &PathBuf| file.parent().is_some_and(|up| up.starts_with(physical(it)));
        let is_the_persons = inside.is_none() && file.starts_with(&self.persons.top);
        let holds_a_tree = git.top.starts_with(&file) || self.persons.top.starts_with(&file);
        // Worktrees, and a home folder, may lie among the temporary files.
        let is_pawls =
            || worktrees_folder().is_ok_and(|it| file.starts_with(&it) || it.starts_with(&file));
        let is_setting = || {
            let below = std::env::home_dir()
                .and_then(|home| Some(slashed(file.strip_prefix(physical(&home)).ok()?)));
            below.is_some_and(|it| it.starts_with('.'))
        };
        let is_apart =
            inside.is_none() && !is_the_persons && !holds_a_tree && !is_pawls() && !is_setting();
        Target {
            path: inside.map_or_else(|| slashed(&file), |inside| git.to_project(&slashed(inside))),
            absolute: slashed(&file),
            in_nested_repository: folders.any(|folder| folder.join(".git").exists()),
            is_temporary: is_apart && temporary.iter().any(is_in),
            is_the_persons,
            exists: file.symlink_metadata().is_ok(),
        }
    }

    /// Where a word in a command leads. The last part is not followed if it is a link, as `rm` and
    /// `mv` would not.
    pub fn locate(&self, folder: &Path, word: &str, is_pattern: bool) -> Vec<Target> {
        let options = glob::MatchOptions {
            require_literal_leading_dot: true,
            ..glob::MatchOptions::new()
        };
        let expand = |word: String| {
            let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(&word);
            let matches = glob::glob_with(&pattern.to_string_lossy().replace("**", "*"), options)
                .into_iter()
                .flatten();
            let matches: Vec<PathBuf> = matches.flatten().take(MAX_FILES).collect();
            if matches.is_empty() {
                vec![folder.join(word)]
            } else {
                matches
            }
        };
        let paths = if is_pattern {
            braces(word).into_iter().flat_map(expand).collect()
        } else {
            vec![folder.join(word)]
        };
        let file = |path: PathBuf| match path.parent().zip(path.file_name()) {
            Some((parent, name)) if !word.ends_with(['/', '.']) => {
                physical(parent).join(as_spelt(parent, name))
            }
            _ => physical(&path),
        };
        paths
            .into_iter()
            .map(|path| self.target(file(path)))
            .collect()
    }

    pub fn files_below(&self, folder: &Path) -> Option<Vec<String>> {
        let mut files = Vec::new();
        for entry in WalkDir::new(folder).follow_root_links(false) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if files.len() < MAX_FILES => {
                    files.push(self.target(entry.into_path()).path)
                }
                Err(error) if error.path().is_some_and(|it| !it.is_dir()) => {}
                _ => return None,
            }
        }
        Some(files)
    }
}

//! The files of a project or of a folder in it, on disk or in a tree.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use crate::capabilities::git::Git;
use crate::capabilities::text;

pub struct Sources<'a> {
    git: &'a Git,
    /// From the project's root, and empty for that.
    pub folder: String,
    /// Those that git sees. In a tree, each has its object.
    files: BTreeMap<String, Option<String>>,
    pub is_on_disk: bool,
}

impl<'a> Sources<'a> {
    pub fn on_disk(git: &'a Git) -> Result<Self> {
        let files = git.files()?.into_iter().map(|it| (it, None)).collect();
        Ok(Self {
            git,
            folder: String::new(),
            files,
            is_on_disk: true,
        })
    }

    pub fn in_tree(git: &'a Git, tree: &str) -> Result<Self> {
        let files = git.objects_in(tree)?.into_iter();
        let files = files.map(|(path, id)| (path, Some(id))).collect();
        Ok(Self {
            git,
            folder: String::new(),
            files,
            is_on_disk: false,
        })
    }

    /// For a folder of the project's.
    pub fn within(&self, folder: &str) -> Self {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let inner = |(path, id): (&String, &Option<String>)| {
            Some((path.strip_prefix(&prefix)?.to_owned(), id.clone()))
        };
        let files = self
            .files
            .range(prefix.clone()..)
            .map_while(inner)
            .collect();
        Self {
            folder: folder.into(),
            files,
            ..*self
        }
    }

    fn place(&self, name: &str) -> PathBuf {
        self.git.root().join(&self.folder).join(name)
    }

    /// A file or a folder.
    pub fn has(&self, name: &str) -> bool {
        let folder = format!("{name}/");
        let first_below = self.files.range(folder.clone()..).next();
        self.files.contains_key(name)
            || first_below.is_some_and(|(path, _)| path.starts_with(&folder))
            || (self.is_on_disk && self.place(name).exists())
    }

    /// The way to the nearest of that name, here or on disk further up the repository. A workspace
    /// keeps its lock file and its dependencies above its packages.
    pub fn nearest(&self, name: &str) -> Option<String> {
        let here = self.place("");
        let mut folders = here
            .ancestors()
            .take_while(|it| it.starts_with(&self.git.top));
        let ups = if self.has(name) {
            0
        } else {
            folders.position(|it| it.join(name).exists())?
        };
        Some("../".repeat(ups) + name)
    }

    /// One that can't be read proposes nothing.
    pub fn read(&self, name: &str) -> String {
        let text = match self.files.get(name) {
            _ if self.is_on_disk => text::read(&self.place(name)),
            Some(Some(id)) => self.git.stored_here(id).map(|it| text::decode(&it)),
            _ => Ok(String::new()),
        };
        text.unwrap_or_default()
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    /// The first few that fit.
    pub fn sample(&self, fits: impl Fn(&str) -> bool) -> Vec<&String> {
        self.paths().filter(|it| fits(it)).take(20).collect()
    }
}

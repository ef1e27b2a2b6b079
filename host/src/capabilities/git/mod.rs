//! Git, through its own command line. The person's index, HEAD and branches are only read, but by
//! `commit` and `reword`, which they ask for.

mod call;
mod carry;
mod checkout;
mod commit;
mod copy;
mod data;
mod filters;
mod graft;
mod head;
mod index;
mod log;
mod merge;
mod operation;
mod patch;
mod patch_id;
mod refs;
pub mod reset;
mod reword;
mod shim;
mod snapshot;
mod survey;
mod trees;
pub mod version;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use self::call::Call;
use self::index::PrivateIndex;

/// One working tree, and the project in it. Paths given and returned are relative to the project.
#[derive(Clone)]
pub struct Git {
    pub top: PathBuf,
    /// The project's folder below `top`, part by part.
    prefix: Vec<String>,
    /// Another repository's object store, to use in place of its own.
    objects: Option<PathBuf>,
    /// Whether it is the person's own tree, whose untracked data is kept out of `.git`.
    is_persons: bool,
    /// Whether it leaves no record of the untracked files that it has seen.
    only_looks: bool,
    id_length: OnceLock<usize>,
}

impl Git {
    pub fn new(top: &Path, root: &Path) -> Self {
        let parts = root.strip_prefix(top).into_iter().flat_map(Path::iter);
        let prefix = parts
            .map(|part| part.to_string_lossy().into_owned())
            .collect();
        Self {
            top: top.to_owned(),
            prefix,
            objects: None,
            is_persons: false,
            only_looks: false,
            id_length: OnceLock::new(),
        }
    }

    pub fn of_person(top: &Path, root: &Path) -> Self {
        Self {
            is_persons: true,
            ..Self::new(top, root)
        }
    }

    /// The same project in another checkout.
    pub fn moved_to(&self, top: &Path) -> Self {
        Self {
            prefix: self.prefix.clone(),
            ..Self::new(top, top)
        }
    }

    /// A file or folder of the repository's, which its worktrees share.
    fn shared_file(&self, name: &str) -> Result<String> {
        self.call("rev-parse --path-format=absolute --git-path")
            .arg(name)
            .line()
    }

    pub fn storing_in(self, other: &Self) -> Result<Self> {
        Ok(Self {
            objects: Some(other.shared_file("objects")?.into()),
            ..self
        })
    }

    /// Lets the object store in `folder` read this repository's.
    fn lend_objects(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder.join("info"))?;
        let own = self.shared_file("objects")? + "\n";
        Ok(std::fs::write(folder.join("info/alternates"), own)?)
    }

    /// The same tree, with new objects going into a temporary folder instead of `.git`.
    pub fn storing_aside(&self) -> Result<(Self, TempDir)> {
        let folder = tempfile::Builder::new().prefix("pawl-objects").tempdir()?;
        self.lend_objects(folder.path())?;
        let git = Self {
            objects: Some(folder.path().into()),
            ..self.clone()
        };
        Ok((git, folder))
    }

    /// As `storing_aside`, and it writes nothing in the project either.
    pub fn looking(&self) -> Result<(Self, TempDir)> {
        let (mut git, folder) = self.storing_aside()?;
        git.only_looks = true;
        Ok((git, folder))
    }

    pub fn root(&self) -> PathBuf {
        self.prefix
            .iter()
            .fold(self.top.clone(), |folder, part| folder.join(part))
    }

    pub fn top_level(folder: &Path) -> Result<PathBuf> {
        match Call::new(folder, "rev-parse --show-toplevel").line() {
            Ok(top) => Ok(dunce::canonicalize(top)?),
            Err(error) if error.to_string().contains("not a git repository") => {
                bail!(
                    "Pawl needs a git repository, and {} is not in one. Run `git init` there first.",
                    folder.display()
                )
            }
            Err(error) => Err(error),
        }
    }

    fn call(&self, words: &str) -> Call {
        self.call_with(&[], words)
    }

    fn call_with(&self, settings: &[String], words: &str) -> Call {
        let mut call = Call::with_settings(&self.top, settings, words);
        if let Some(objects) = &self.objects {
            call.command.env("GIT_OBJECT_DIRECTORY", objects);
        }
        call
    }

    /// The settings whose names match, here or for the whole machine.
    fn config_keys(&self, pattern: &str) -> Result<Vec<String>> {
        let read = self.call("config -z --name-only --get-regexp");
        let (_, listed) = read.arg(pattern).answer()?;
        Ok(listed.split_terminator('\0').map(String::from).collect())
    }

    /// A file in this working tree's git folder.
    fn own_file(&self, name: &str) -> Result<PathBuf> {
        let folder = self.record().unwrap_or_else(|| self.top.join(".git"));
        let missing = || format!("Can't open git's folder {}", folder.display());
        Ok(dunce::canonicalize(&folder)
            .with_context(missing)?
            .join(name))
    }

    fn copy_of_index(&self) -> Result<PrivateIndex> {
        PrivateIndex::copy_of(&self.own_file("index")?)
    }

    /// A path from the repository's top, as the project sees it: with `..` where it lies outside.
    pub fn to_project(&self, path: &str) -> String {
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let pairs = self.prefix.iter().zip(&parts);
        let shared = pairs.take_while(|(own, part)| own == *part).count();
        let mut steps = vec![".."; self.prefix.len() - shared];
        steps.extend(parts.into_iter().skip(shared));
        if steps.is_empty() {
            ".".into()
        } else {
            steps.join("/")
        }
    }

    pub fn to_repository(&self, path: &str) -> String {
        let ups = path.split('/').take_while(|part| *part == "..").count();
        let mut steps: Vec<&str> = self.prefix.iter().map(String::as_str).collect();
        steps.truncate(steps.len().saturating_sub(ups));
        steps.extend(path.split('/').skip(ups));
        steps.join("/")
    }

    pub fn files(&self) -> Result<Vec<String>> {
        let list = "ls-files -z --cached --others --exclude-standard";
        Call::new(&self.root(), list).records()
    }
}

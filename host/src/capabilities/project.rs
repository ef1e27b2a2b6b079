//! Where a project is, and where Pawl keeps its files for it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
pub use workflow::paths::CONFIG_FILE;
use workflow::text::before;

use super::git::Git;
use super::places::{former_worktrees_folder, worktrees_folder};
use super::slots::{pool_folder, slot_of};
use super::text::sha256;

pub const OWNER_FILE: &str = "project";

#[derive(Clone)]
pub struct Project {
    pub root: PathBuf,
    pub git: Git,
}

impl Project {
    /// The nearest folder with `pawl.json` from `start` up to the repository's top, or else that
    /// top.
    pub fn find(start: &Path) -> Result<Self> {
        let start = dunce::canonicalize(start)
            .with_context(|| format!("Can't open {}", start.display()))?;
        let top = Git::top_level(&start)?;
        let mut inside = start.ancestors().take_while(|it| it.starts_with(&top));
        let root = inside.find(|folder| folder.join(CONFIG_FILE).exists());
        Ok(Self::at(root.unwrap_or(&top), &top))
    }

    pub fn here() -> Result<Self> {
        Self::find(&env::current_dir()?)
    }

    pub fn at(root: &Path, top: &Path) -> Self {
        Self {
            root: root.to_owned(),
            git: Git::of_person(top, root),
        }
    }

    /// That worktree, or else the person's tree. It keeps the repository's name, which some tools
    /// go by.
    pub fn checkout(&self, worktree: Option<&str>) -> Result<Git> {
        let Some(worktree) = worktree else {
            return Ok(self.git.clone());
        };
        let (run, number) = worktree.split_once('/').unwrap_or((worktree, ""));
        let folder = match slot_of(&pool_folder(&self.id())?, worktree) {
            Some(folder) => folder,
            None => self.worktrees(run)?.join(number),
        };
        Ok(self.checkout_in(&folder))
    }

    pub fn checkout_in(&self, folder: &Path) -> Git {
        let name = self.git.top.file_name().unwrap_or("root".as_ref());
        self.git.moved_to(&folder.join(name))
    }

    /// Tells this project from a copy of it, which has the same runs.
    pub fn id(&self) -> String {
        format!("{:.16}", sha256(self.root.as_os_str().as_encoded_bytes()))
    }

    /// The folder of a run's throw-away copies, and of the worktrees that Pawl 0.1.0 made for it.
    /// A copy of the project leaves the original's alone.
    pub fn worktrees(&self, run: &str) -> Result<PathBuf> {
        let former = Some(former_worktrees_folder()?.join(run)).filter(|it| it.exists());
        let folder = former.unwrap_or(worktrees_folder()?.join(run));
        let owner = fs::read_to_string(folder.join(OWNER_FILE)).map(PathBuf::from);
        let is_anothers =
            owner.is_ok_and(|it| it != self.root && Self::at(&it, &it).database().exists());
        Ok(match is_anothers {
            true => worktrees_folder()?
                .join(format!("copied-{}", self.id()))
                .join(run),
            false => folder,
        })
    }

    pub fn claim_worktrees(&self, worktree: &str) -> Result<()> {
        let folder = self.worktrees(before(worktree, ['/']))?;
        fs::create_dir_all(&folder)?;
        self.claim(&folder)
    }

    /// Marks a folder outside the project as this project's.
    pub fn claim(&self, folder: &Path) -> Result<()> {
        let root = self.root.as_os_str().as_encoded_bytes();
        Ok(fs::write(folder.join(OWNER_FILE), root)?)
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.root.join(".pawl").join(name)
    }

    pub fn leases(&self) -> PathBuf {
        self.state("leases")
    }

    pub fn database(&self) -> PathBuf {
        self.state("pawl.db")
    }

    /// Makes `.pawl/`, which ignores itself in git.
    pub fn prepare_state(&self) -> Result<()> {
        let (folder, ignore) = (self.state(""), self.state(".gitignore"));
        fs::create_dir_all(&folder)
            .with_context(|| format!("Can't create {}", folder.display()))?;
        if !fs::read(&ignore).is_ok_and(|content| content == b"*\n") {
            fs::write(&ignore, "*\n")
                .with_context(|| format!("Can't write {}", ignore.display()))?;
        }
        Ok(())
    }
}

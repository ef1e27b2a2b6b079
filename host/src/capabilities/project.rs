//! Where a project is, and where Pawl keeps its own files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use workflow::text::before;

use super::git::Git;
use super::targets::physical;
use super::text::sha256;

pub const CONFIG_FILE: &str = "pawl.json";
const OWNER_FILE: &str = "project";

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
            git: Git::new(top, root),
        }
    }

    /// That worktree, or else the person's tree. It keeps the repository's name, which some tools
    /// go by.
    pub fn checkout(&self, worktree: Option<&str>) -> Result<Git> {
        let Some(worktree) = worktree else {
            return Ok(self.git.clone());
        };
        let name = self.git.top.file_name().unwrap_or("root".as_ref());
        let (run, number) = worktree.split_once('/').unwrap_or((worktree, ""));
        Ok(self
            .git
            .moved_to(&self.worktrees(run)?.join(number).join(name)))
    }

    /// Tells this project from a copy of it, which has the same runs.
    pub fn id(&self) -> String {
        format!("{:.16}", sha256(self.root.as_os_str().as_encoded_bytes()))
    }

    /// The folder of a run's worktrees. A copy of the project leaves the original's alone.
    pub fn worktrees(&self, run: &str) -> Result<PathBuf> {
        let folder = worktrees_folder()?.join(run);
        let owner = fs::read_to_string(folder.join(OWNER_FILE)).map(PathBuf::from);
        let is_anothers =
            owner.is_ok_and(|it| it != self.root && Self::at(&it, &it).database().exists());
        Ok(match is_anothers {
            true => physical(&user_folder()?.join("copied").join(self.id()))
                .join("worktrees")
                .join(run),
            false => folder,
        })
    }

    pub fn claim_worktrees(&self, worktree: &str) -> Result<()> {
        let folder = self.worktrees(before(worktree, ['/']))?;
        fs::create_dir_all(&folder)?;
        Ok(fs::write(
            folder.join(OWNER_FILE),
            self.root.as_os_str().as_encoded_bytes(),
        )?)
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.root.join(".pawl").join(name)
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

/// Pawl's folder for this user. `opencode-plugin/src/host.js` works it out the same way.
pub fn user_folder() -> Result<PathBuf> {
    let data = env::var_os("XDG_DATA_HOME")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let data = data.or_else(|| Some(env::home_dir()?.join(".local").join("share")));
    Ok(data
        .context("Pawl can't tell where your home folder is. Set XDG_DATA_HOME.")?
        .join("pawl"))
}

pub fn worktrees_folder() -> Result<PathBuf> {
    Ok(physical(&user_folder()?.join("worktrees")))
}

//! Pawl's own refs. Each points at a commit, as git's GUIs and servers expect of a ref.

use anyhow::Result;

use super::Git;
use super::merge::FIXED_DATE;

impl Git {
    pub fn commit_to(
        &self,
        name: &str,
        tree: &str,
        parent: Option<&str>,
        message: &str,
    ) -> Result<String> {
        let id = self.commit(tree, parent, message, None)?;
        self.set_ref(name, &id)?;
        Ok(id)
    }

    /// Not under `refs/heads/`, where `git push --all` would publish a snapshot's untracked files.
    fn set_ref(&self, name: &str, id: &str) -> Result<()> {
        let name = format!("refs/pawl/{name}");
        self.call("update-ref").args([&name, id]).run()
    }

    /// A commit of this tree, which is the same each time.
    pub fn commit_of(&self, tree: &str, parent: Option<&str>) -> Result<String> {
        self.commit(
            tree,
            parent,
            "A snapshot that Pawl keeps as evidence",
            Some(FIXED_DATE),
        )
    }

    /// Keeps a tree from `git gc` until the run is forgotten.
    pub fn keep(&self, run: &str, tree: &str) -> Result<()> {
        let name = format!("{run}/{tree}");
        if !self.own_file("refs/pawl")?.join(&name).exists() {
            self.set_ref(&name, &self.commit_of(tree, None)?)?;
        }
        Ok(())
    }

    /// Pawl 0.1.0 pointed refs at trees.
    pub fn upgrade_refs(&self) -> Result<()> {
        let list = self
            .call("for-each-ref")
            .arg("--format=%(objecttype) %(objectname) %(refname)");
        let mut updates = String::new();
        for line in list.arg("refs/pawl/").text()?.lines() {
            if let Some((tree, name)) = line.strip_prefix("tree ").and_then(|it| it.split_once(' '))
            {
                updates += &format!("update {name} {}\n", self.commit_of(tree, None)?);
            }
        }
        match updates.is_empty() {
            true => Ok(()),
            false => self.call("update-ref --stdin").input(updates).run(),
        }
    }

    pub fn forget(&self, run: &str) -> Result<()> {
        let list = self.call("for-each-ref").arg("--format=delete %(refname)");
        let deletions = list.arg(format!("refs/pawl/{run}/")).bytes()?;
        self.call("update-ref --stdin").input(deletions).run()
    }
}

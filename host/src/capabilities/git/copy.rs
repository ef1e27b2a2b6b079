//! A copy of a checkout as a repository of its own, which borrows the original's objects. Nothing
//! that is done in it reaches the original.

use std::fs;
use std::path::Path;

use anyhow::Result;
use workflow::text::lists::starts_with_any;

use super::Git;

/// Settings that lead out of the copy, or that describe the original's own folder.
const NOT_PASSED_ON: &str = "remote. branch. submodule. url. http. credential. include includeif. \
                             extensions. lfs.url lfs.pushurl lfs.storage maintenance. core.bare \
                             core.worktree core.repositoryformatversion core.fsmonitor \
                             core.logallrefupdates core.filemode";

impl Git {
    /// Makes the folder a repository with this one's history, branch and settings. It writes no
    /// file of the project's, and keeps the index of an earlier copy that was there.
    pub fn copy_to(&self, folder: &Path) -> Result<Git> {
        let (copy, own) = (self.moved_to(folder), folder.join(".git"));
        fs::create_dir_all(&own)?;
        for entry in fs::read_dir(&own)? {
            let path = entry?.path();
            match path.symlink_metadata()?.is_dir() {
                true => fs::remove_dir_all(path)?,
                false if path.ends_with("index") => {}
                false => fs::remove_file(path)?,
            }
        }
        let format = self.call("rev-parse --show-object-format").line()?;
        let mut init = copy
            .call("init --quiet --template= --object-format")
            .arg(format);
        init.command.env("GIT_DEFAULT_REF_FORMAT", "files");
        init.run()?;
        self.lend_objects(&own.join("objects"))?;
        fs::create_dir_all(own.join("info"))?;
        for name in [
            "info/attributes",
            "info/exclude",
            "info/sparse-checkout",
            "shallow",
        ] {
            let original = self.shared_file(name)?;
            if Path::new(&original).exists() {
                fs::copy(original, own.join(name))?;
            }
        }
        self.pass_settings_on(&copy)?;
        self.pass_keys_on(&copy)?;
        self.lend_history(&own)?;
        Ok(copy)
    }

    fn pass_settings_on(&self, copy: &Git) -> Result<()> {
        let listed = self.call("config -z --list --show-scope").records()?;
        for pair in listed.chunks(2) {
            if let [scope, setting] = pair
                && ["local", "worktree"].contains(&scope.as_str())
                && !starts_with_any(setting, NOT_PASSED_ON)
            {
                let (name, value) = setting.split_once('\n').unwrap_or((setting, "true"));
                copy.call("config --local --add --")
                    .args([name, value])
                    .run()?;
            }
        }
        Ok(())
    }

    fn lend_history(&self, folder: &Path) -> Result<()> {
        let list = self
            .call("for-each-ref")
            .arg("--format=%(objectname) %(refname)");
        let refs = list
            .args(["refs/heads", "refs/remotes", "refs/tags"])
            .bytes()?;
        fs::write(folder.join("packed-refs"), refs)?;
        let head = match self.call("symbolic-ref -q HEAD").line_if_any()? {
            Some(branch) => format!("ref: {branch}"),
            None => self.call("rev-parse HEAD").line()?,
        };
        Ok(fs::write(folder.join("HEAD"), head + "\n")?)
    }

    /// So that `git diff` shows what the copy holds beyond its last commit.
    pub fn unstage(&self) -> Result<()> {
        self.call("read-tree --reset").arg(self.head_tree()?).run()
    }

    /// For links in a copy, which a pattern for folders does not match.
    pub fn exclude(&self, paths: &[String]) -> Result<()> {
        let file = self.own_file("info/exclude")?;
        let mut lines = if file.exists() {
            fs::read(&file)?
        } else {
            Vec::new()
        };
        for path in paths {
            let escape = |c: char| {
                if c.is_alphanumeric() || c == '/' {
                    c.into()
                } else {
                    format!("\\{c}")
                }
            };
            lines.extend(format!("\n/{}\n", String::from_iter(path.chars().map(escape))).bytes());
        }
        Ok(fs::write(file, lines)?)
    }
}

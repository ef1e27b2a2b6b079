//! Files that git stores in another form than they have on disk.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Git;
use super::trees::id_of;

impl Git {
    pub fn stored(&self, blob: &str) -> Result<Vec<u8>> {
        self.call("cat-file blob").arg(id_of(blob)).bytes()
    }

    pub fn as_checked_out(&self, blob: &str, path: &str) -> Result<Vec<u8>> {
        let path = format!("--path={}", self.to_repository(path));
        self.call("cat-file --filters")
            .args([&path, id_of(blob)])
            .bytes()
    }

    /// The object that git would store for these bytes at this path.
    pub(super) fn stored_id(&self, bytes: &[u8], path: &str) -> Result<String> {
        let path = format!("--path={}", self.to_repository(path));
        self.call("hash-object --stdin")
            .arg(path)
            .input(bytes)
            .line()
    }

    /// The same for files as they are on disk.
    pub fn stored_ids(&self, paths: &[String]) -> Result<BTreeMap<String, String>> {
        let mut ids = BTreeMap::new();
        for some in paths.chunks(super::trees::PATHS_PER_CALL) {
            let hash = self
                .call("hash-object --")
                .args(some.iter().map(|it| self.to_repository(it)));
            ids.extend(
                some.iter()
                    .cloned()
                    .zip(hash.text()?.lines().map(String::from)),
            );
        }
        Ok(ids)
    }

    /// Those of these paths that go through a filter. That of LFS is left out: it drops nothing,
    /// and may go to the network.
    pub(super) fn with_filter(&self, paths: &[String]) -> Result<Vec<String>> {
        let asked: String = paths
            .iter()
            .map(|it| self.to_repository(it) + "\0")
            .collect();
        let answers = self
            .call("check-attr -z --stdin filter")
            .input(asked)
            .records()?;
        let filtered = |answer: &[String]| match answer {
            [path, _, value] if !["unspecified", "unset", "lfs"].contains(&value.as_str()) => {
                Some(self.to_project(path))
            }
            _ => None,
        };
        Ok(answers.chunks(3).filter_map(filtered).collect())
    }

    /// Each name with its value, from the repository's own settings or from all.
    fn filter_settings(&self, only_own: bool) -> Result<Vec<(String, String)>> {
        let read = self.call(if only_own {
            "config --local -z --get-regexp"
        } else {
            "config -z --get-regexp"
        });
        let (_, listed) = read.arg(r"^filter\..*\.(clean|smudge|process)$").answer()?;
        let pairs = listed
            .split_terminator('\0')
            .filter_map(|it| it.split_once('\n'));
        let wanted = pairs.filter(|(name, _)| !name.starts_with("filter.lfs."));
        Ok(wanted
            .map(|(name, value)| (name.into(), value.into()))
            .collect())
    }

    /// All the working tree's files that go through a filter.
    pub fn filtered(&self) -> Result<Vec<String>> {
        match self.filter_settings(false)?.is_empty() {
            true => Ok(Vec::new()),
            false => self.with_filter(&self.files()?),
        }
    }

    /// So that a copy checks files out, and ignores them, as this repository does.
    pub(super) fn pass_filters_on(&self, copy: &Git) -> Result<()> {
        for (name, value) in self.filter_settings(true)? {
            copy.call("config --local --").args([name, value]).run()?;
        }
        let (from, to) = (self.shared_file("info")?, copy.top.join(".git/info"));
        std::fs::create_dir_all(&to)?;
        for name in ["attributes", "exclude"] {
            let own = std::path::Path::new(&from).join(name);
            if own.exists() {
                std::fs::copy(own, to.join(name))?;
            }
        }
        Ok(())
    }
}

//! Comparing trees, and listing what they and the working tree hold.

use std::io::BufRead;
use std::iter::Peekable;
use std::path::Path;
use std::str::SplitTerminator;

use anyhow::{Context, Result};
use workflow::ids::{Blob, FilePath};
use workflow::model::FileChange;
use workflow::paths;
use workflow::text::distinct;

use super::Git;
use super::call::Call;
use crate::capabilities::text;

pub(super) fn id_of(blob: &str) -> &str {
    blob.rsplit(' ').next().unwrap_or(blob)
}

/// Keeps a command line well below every system's limit.
pub(super) const PATHS_PER_CALL: usize = 200;
pub(super) const AS_CHANGES: &str = "-r -z --raw --numstat --no-renames --ignore-submodules=none";
/// That of about ten thousand files.
const LARGE_INDEX: u64 = 1 << 20;
pub(super) const LARGEST_TEXT: usize = 8 << 20;

impl Git {
    pub(super) fn empty_tree(&self) -> Result<String> {
        self.call("mktree").line()
    }

    pub fn changes(&self, before: &str, after: &str) -> Result<Vec<FileChange>> {
        if before == after {
            return Ok(Vec::new());
        }
        let output = self.diff_tree(AS_CHANGES)?.about(&[before, after], "")?;
        self.changes_in(&mut output.split_terminator('\0').peekable())
    }

    pub(super) fn diff_tree(&self, options: &str) -> Result<Call> {
        // It would read the whole index for nothing.
        let none = self.own_file("pawl-no-index")?;
        Ok(self.call(&format!("diff-tree {options}")).index(&none))
    }

    /// First come `:mode mode id id status` and a path for each file, then `added removed path`
    /// for each.
    pub(super) fn changes_in(
        &self,
        records: &mut Peekable<SplitTerminator<char>>,
    ) -> Result<Vec<FileChange>> {
        let mut changes = Vec::new();
        while let Some(raw) = records.next_if(|record| record.starts_with(':')) {
            let fields: Vec<&str> = raw.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, _] = fields[..] else {
                continue;
            };
            let blob =
                |mode: &str, id: &str| (mode != "000000").then(|| Blob(format!("{mode} {id}")));
            let path = self.to_project(records.next().context("git diff-tree left out a path")?);
            changes.push(FileChange {
                path: FilePath(path),
                before: blob(old_mode, old_id),
                after: blob(new_mode, new_id),
                added: 0,
                removed: 0,
            });
        }
        for (change, counts) in changes.iter_mut().zip(records) {
            let mut counts = counts.split('\t').map(|count| count.parse().unwrap_or(0));
            (change.added, change.removed) =
                (counts.next().unwrap_or(0), counts.next().unwrap_or(0));
        }
        Ok(changes)
    }

    pub fn contents(&self, blobs: &[String]) -> Result<Vec<String>> {
        let ids: String = blobs
            .iter()
            .map(|blob| format!("{}\n", id_of(blob)))
            .collect();
        let read = self.call("cat-file --batch=%(objectsize)");
        let output = read.input(ids).bytes()?;
        let mut rest = output.as_slice();
        let next = |_| {
            let mut header = String::new();
            rest.read_line(&mut header)?;
            // A submodule's entry names no object here, and is answered with `missing`.
            let Ok(size) = header.trim().parse::<usize>() else {
                return Ok(String::new());
            };
            let content = rest
                .split_off(..=size)
                .context("git cat-file cut a file short")?;
            let text = (size <= LARGEST_TEXT).then(|| text::legible("", &content[..size]));
            Ok(text.and_then(Result::ok).unwrap_or_default())
        };
        blobs.iter().map(next).collect()
    }

    /// The object that a tree has for one of the project's files, or for what that links to.
    pub fn object_at(&self, tree: &str, path: &str) -> Result<Option<String>> {
        let look = self.call("cat-file -z --follow-symlinks --batch-check=%(objectname)");
        let found = look
            .input(format!("{tree}:{}\0", self.to_repository(path)))
            .line()?;
        Ok(Some(found).filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit())))
    }

    /// Each of the project's files in a tree, with its object.
    pub fn objects_in(&self, tree: &str) -> Result<Vec<(String, String)>> {
        let list = Call::new(&self.root(), "ls-tree -r -z").arg(tree);
        let file = |record: &String| {
            let (head, path) = record.split_once('\t')?;
            Some((path.into(), head.rsplit_once("blob ")?.1.into()))
        };
        Ok(list.records()?.iter().filter_map(file).collect())
    }

    fn is_large(&self) -> Result<bool> {
        let index = self.own_file("index")?.metadata();
        Ok(index.is_ok_and(|it| it.len() > LARGE_INDEX))
    }

    /// The tree's files within a scope, that are on disk, each with its blob and that one's size. In a large
    /// repository, only files that the scope names outright are worth the time.
    pub fn entries(&self, tree: &str, scope: &[String]) -> Result<Vec<(String, String, u64)>> {
        let is_large = self.is_large()?;
        let start = |it: &String| match paths::is_glob(it) {
            true => paths::folder_of(paths::stem(it)).to_owned(),
            false => it.clone(),
        };
        let mut starts = Vec::from_iter(distinct(scope.iter().map(start)));
        starts.retain(|it| !is_large || self.root().join(it).is_file());
        let mut entries = Vec::new();
        for some in starts.chunks(PATHS_PER_CALL) {
            let list = self.call("ls-tree -r -z").args([tree, "--"]);
            let list = list.args(
                some.iter()
                    .map(|it| format!("./{}", self.to_repository(it))),
            );
            for record in list.records()? {
                let (head, path) = record
                    .split_once('\t')
                    .context("git ls-tree left out a path")?;
                let path = self.to_project(path);
                if let [mode, "blob", id] = Vec::from_iter(head.split_whitespace())[..]
                    && paths::any_matches(scope, &path)
                    && self.root().join(&path).exists()
                {
                    entries.push((path, format!("{mode} {id}"), 0));
                }
            }
        }
        if !entries.is_empty() {
            let ids: String = entries
                .iter()
                .map(|it| format!("{}\n", id_of(&it.1)))
                .collect();
            let sizes = self
                .call("cat-file --batch-check=%(objectsize)")
                .input(ids)
                .text()?;
            for ((.., size), line) in entries.iter_mut().zip(sizes.lines()) {
                *size = line
                    .parse()
                    .with_context(|| format!("git cat-file said: {line}"))?;
            }
        }
        Ok(entries)
    }

    pub fn ignored_of(&self, paths: &[String]) -> Result<Vec<String>> {
        // Git refuses to look behind a link or into a submodule.
        let is_border = |folder: &Path| {
            let on_disk = self.top.join(folder);
            folder != "" && (on_disk.is_symlink() || on_disk.join(".git").exists())
        };
        let mut asked = String::new();
        for path in paths.iter().map(|path| self.to_repository(path)) {
            if !Path::new(&path).ancestors().skip(1).any(is_border) {
                asked += &format!("./{path}\0");
            }
        }
        let mut call = self.call("check-ignore -z --stdin").input(asked);
        call.command.env_remove("GIT_LITERAL_PATHSPECS");
        let (_, listed) = call.answer()?;
        let own = |path: &str| self.to_project(path.trim_start_matches("./"));
        Ok(listed.split_terminator('\0').map(own).collect())
    }

    /// Those of these files that are tracked, and that a sparse checkout leaves out.
    pub fn sparse_of(&self, paths: &[String]) -> Result<Vec<String>> {
        let is_absent = |it: &&String| self.root().join(it).symlink_metadata().is_err();
        let absent = Vec::from_iter(paths.iter().filter(is_absent).take(PATHS_PER_CALL));
        if absent.is_empty() || !self.is_sparse()? {
            return Ok(Vec::new());
        }
        let listed = Call::new(&self.root(), "ls-files -z -t --")
            .args(&absent)
            .records()?;
        let skipped = listed.iter().filter_map(|it| it.strip_prefix("S "));
        Ok(skipped.map(String::from).collect())
    }

    pub(super) fn is_sparse(&self) -> Result<bool> {
        Ok(self.own_file("info/sparse-checkout")?.exists())
    }

    /// From the repository's top. None in a large repository, where they are not worth a walk.
    pub fn untracked_folders(&self) -> Result<Vec<String>> {
        let mut all = Vec::new();
        if !self.is_large()? {
            all = self
                .call("ls-files -z --others --exclude-standard --directory")
                .records()?;
        }
        all.retain(|it| it.ends_with('/'));
        Ok(all)
    }

    /// The ignored files and folders, from the repository's top.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let list = self.call("ls-files -z --others --ignored --exclude-standard --directory");
        let bare = |path: String| path.trim_end_matches('/').to_owned();
        Ok(list.records()?.into_iter().map(bare).collect())
    }
}

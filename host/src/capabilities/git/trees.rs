//! Comparing, combining, keeping and checking out trees.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use workflow::ids::{Blob, FilePath};
use workflow::model::FileChange;

use super::Git;
use super::snapshot::PrivateIndex;
use crate::capabilities::text;

/// Keeps a command line well below every system's limit.
const PATHS_PER_CALL: usize = 200;
const LARGEST_TEXT: usize = 8 << 20;

impl Git {
    pub(super) fn empty_tree(&self) -> Result<String> {
        self.call("mktree").line()
    }

    pub fn forget(&self, run: &str) -> Result<()> {
        let list = self.call("for-each-ref").arg("--format=delete %(refname)");
        let deletions = list.arg(format!("refs/pawl/{run}/")).bytes()?;
        self.call("update-ref --stdin").input(deletions).run()
    }

    pub fn changes(&self, before: &str, after: &str) -> Result<Vec<FileChange>> {
        if before == after {
            return Ok(Vec::new());
        }
        let diff = "diff-tree -r -z --raw --numstat --no-renames --ignore-submodules=none";
        let output = self.call(diff).args([before, after]).text()?;
        // First come `:mode mode id id status` and a path for each file, then `added removed path`
        // for each.
        let mut records = output.split_terminator('\0').peekable();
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

    pub fn patch(&self, before: &str, after: &str, paths: &[String]) -> Result<String> {
        // A project's attributes can mark source as binary, which would hide it from the reviewer.
        let options = "diff-tree -r -p -M --text --no-ext-diff --no-textconv";
        let mut patch = String::new();
        for some in paths.chunks(PATHS_PER_CALL) {
            let paths = some.iter().map(|path| self.to_repository(path));
            let diff = self.call(options).args([before, after, "--"]).args(paths);
            for (position, part) in diff.text()?.split("\ndiff --git ").enumerate() {
                patch += if position == 0 { "" } else { "\ndiff --git " };
                match part.split_once("\n@@") {
                    Some((header, hunks)) if hunks.contains('\0') => {
                        patch += &format!("{header}\nBinary file differs")
                    }
                    _ => patch += part,
                }
            }
            if !patch.is_empty() && !patch.ends_with('\n') {
                patch.push('\n');
            }
        }
        Ok(patch)
    }

    pub fn contents(&self, blobs: &[String]) -> Result<Vec<String>> {
        let ids: String = blobs
            .iter()
            .map(|blob| format!("{}\n", blob.rsplit(' ').next().unwrap_or(blob)))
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
            let text = (size <= LARGEST_TEXT).then(|| text::decode(&content[..size]));
            Ok(text.filter(|text| !text.contains('\0')).unwrap_or_default())
        };
        blobs.iter().map(next).collect()
    }

    pub fn graft(&self, onto: &str, entries: &[(String, Option<String>)]) -> Result<String> {
        if entries.is_empty() {
            return Ok(onto.into());
        }
        let index = PrivateIndex::empty()?;
        let call = |words| self.call(words).index(&index.path);
        call("read-tree").arg(onto).run()?;
        let (gone, mut lines) = (format!("0 {}", self.hash("")?), String::new());
        for (path, blob) in entries {
            let (blob, path) = (blob.as_ref().unwrap_or(&gone), self.to_repository(path));
            lines += &format!("{blob}\t{path}\0");
        }
        call("update-index -z --replace --index-info")
            .input(lines)
            .run()?;
        call("write-tree").line()
    }

    /// Takes the working tree from one tree to another. It writes nothing if a file that differs
    /// has changed since.
    pub fn check_out(&self, before: &str, after: &str) -> Result<()> {
        let index = self.index_of_working_tree()?;
        let call = |words| self.call(words).index(&index.path);
        let now = call("write-tree").line()?;
        // Git would overwrite an ignored file without a word.
        let wanted = self.changes(before, after)?;
        let missing = self.changes(&now, after)?;
        for file in missing.iter().filter(|file| file.before.is_none()) {
            let on_disk = self.root().join(&*file.path).symlink_metadata();
            let is_in_the_way = on_disk.is_ok_and(|it| !it.is_dir());
            let is_written = wanted.iter().any(|it| it.path == file.path);
            ensure!(
                !(is_written && is_in_the_way),
                "{} is an ignored file that would be overwritten. Move it first.",
                file.path
            );
        }
        call("read-tree -m -u").args([before, after]).run()
    }

    /// Writes a tree's files into an empty folder, as a repository of its own that borrows this
    /// one's objects.
    pub fn copy_out(&self, tree: &str, folder: &Path) -> Result<Git> {
        let copy = self.moved_to(folder);
        let format = self.call("rev-parse --show-object-format").line()?;
        let init = copy.call("init --quiet --template= --object-format");
        init.arg(format).run()?;
        let alternates = folder.join(".git/objects/info/alternates");
        std::fs::write(alternates, self.shared_file("objects")? + "\n")?;
        copy.call("read-tree --reset -u").arg(tree).run()?;
        Ok(copy)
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

    /// The ignored files and folders, from the repository's top.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let list = self.call("ls-files -z --others --ignored --exclude-standard --directory");
        let bare = |path: String| path.trim_end_matches('/').to_owned();
        Ok(list.records()?.into_iter().map(bare).collect())
    }
}

//! Comparing, combining, keeping and checking out trees.

use std::io::BufRead;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Git;
use super::snapshot::PrivateIndex;
use crate::wasm::model::{Entry, FileChange};

/// Keeps a command line well below every system's limit.
const PATHS_PER_CALL: usize = 200;
const LARGEST_TEXT: usize = 8 << 20;

impl Git {
    pub(super) fn empty_tree(&self) -> Result<String> {
        self.call(["mktree"]).line()
    }

    /// Not under `refs/heads/`, where `git push --all` would publish a snapshot's untracked files.
    pub fn keep(&self, run: &str, tree: &str) -> Result<()> {
        self.call(["update-ref", &format!("refs/pawl/{run}/{tree}"), tree])
            .bytes()
            .map(drop)
    }

    pub fn forget(&self, run: &str) -> Result<()> {
        let deletions = self
            .call([
                "for-each-ref",
                "--format=delete %(refname)",
                &format!("refs/pawl/{run}/"),
            ])
            .bytes()?;
        self.call(["update-ref", "--stdin"])
            .input(deletions)
            .bytes()
            .map(drop)
    }

    pub fn changes(&self, before: &str, after: &str) -> Result<Vec<FileChange>> {
        if before == after {
            return Ok(Vec::new());
        }
        let options = [
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--numstat",
            "--no-renames",
            "--ignore-submodules=none",
        ];
        let output = self
            .call(options.into_iter().chain([before, after]))
            .text()?;
        // First come `:mode mode id id status` and a path for each file, then `added removed path` for each.
        let mut records = output.split_terminator('\0').peekable();
        let mut changes = Vec::new();
        while let Some(raw) = records.next_if(|record| record.starts_with(':')) {
            let fields: Vec<&str> = raw.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, _] = fields[..] else {
                continue;
            };
            let blob = |mode: &str, id: &str| (mode != "000000").then(|| format!("{mode} {id}"));
            let path = self.to_project(records.next().context("git diff-tree left out a path")?);
            changes.push(FileChange {
                path,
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
        let options = [
            "diff-tree",
            "-r",
            "-p",
            "-M",
            "--text",
            "--no-ext-diff",
            "--no-textconv",
            before,
            after,
            "--",
        ];
        let mut patch = String::new();
        for some in paths.chunks(PATHS_PER_CALL) {
            let arguments = options
                .map(String::from)
                .into_iter()
                .chain(some.iter().map(|path| self.to_repository(path)));
            for (position, part) in self
                .call(arguments)
                .text()?
                .split("\ndiff --git ")
                .enumerate()
            {
                patch += if position == 0 { "" } else { "\ndiff --git " };
                match part
                    .split_once("\n@@")
                    .filter(|(_, hunks)| hunks.contains('\0'))
                {
                    Some((header, _)) => patch += &format!("{header}\nBinary file differs"),
                    None => patch += part,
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
        let output = self
            .call(["cat-file", "--batch=%(objectsize)"])
            .input(ids)
            .bytes()?;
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
            let text = (size <= LARGEST_TEXT).then(|| crate::text::decode(&content[..size]));
            Ok(text.filter(|text| !text.contains('\0')).unwrap_or_default())
        };
        blobs.iter().map(next).collect()
    }

    pub fn graft(&self, onto: &str, entries: &[Entry]) -> Result<String> {
        if entries.is_empty() {
            return Ok(onto.into());
        }
        let index = PrivateIndex::empty()?;
        self.call(["read-tree", onto]).index(&index.path).bytes()?;
        let gone = format!("0 {}", self.hash("")?);
        let line = |entry: &Entry| {
            format!(
                "{}\t{}\0",
                entry.blob.as_ref().unwrap_or(&gone),
                self.to_repository(&entry.path)
            )
        };
        let lines: String = entries.iter().map(line).collect();
        self.call(["update-index", "-z", "--replace", "--index-info"])
            .index(&index.path)
            .input(lines)
            .bytes()?;
        self.call(["write-tree"]).index(&index.path).line()
    }

    /// Takes the working tree from one tree to another. It writes nothing if a file that differs has changed since.
    pub fn check_out(&self, before: &str, after: &str) -> Result<()> {
        let index = self.index_of_working_tree()?;
        let now = self.call(["write-tree"]).index(&index.path).line()?;
        // Git would overwrite an ignored file without a word.
        let wanted = self.changes(before, after)?;
        for file in self
            .changes(&now, after)?
            .iter()
            .filter(|file| file.before.is_none())
        {
            let is_in_the_way = self
                .root()
                .join(&file.path)
                .symlink_metadata()
                .is_ok_and(|it| !it.is_dir());
            let is_written = wanted.iter().any(|it| it.path == file.path);
            ensure!(
                !(is_written && is_in_the_way),
                "{} is an ignored file that would be overwritten. Move it first.",
                file.path
            );
        }
        self.call(["read-tree", "-m", "-u", before, after])
            .index(&index.path)
            .bytes()
            .map(drop)
    }

    /// Writes a tree's files into an empty folder, as a repository of its own that borrows this one's objects.
    pub fn copy_out(&self, tree: &str, folder: &Path) -> Result<Git> {
        let copy = self.moved_to(folder);
        let format = self.call(["rev-parse", "--show-object-format"]).line()?;
        copy.call([
            "init",
            "--quiet",
            "--template=",
            &format!("--object-format={format}"),
        ])
        .bytes()?;
        std::fs::write(
            folder.join(".git/objects/info/alternates"),
            self.objects()? + "\n",
        )?;
        copy.call(["read-tree", "--reset", "-u", tree]).bytes()?;
        Ok(copy)
    }

    pub fn ignored_of(&self, paths: &[String]) -> Result<Vec<String>> {
        let mut call = self.call(["check-ignore", "-z", "--stdin"]);
        call.command.env_remove("GIT_LITERAL_PATHSPECS");
        let output = call
            .input(
                paths
                    .iter()
                    .map(|path| format!("./{}\0", self.to_repository(path)))
                    .collect::<String>(),
            )
            .output()?;
        let listed = String::from_utf8_lossy(&output.stdout);
        Ok(listed
            .split_terminator('\0')
            .map(|path| self.to_project(path.trim_start_matches("./")))
            .collect())
    }

    /// The ignored files and folders, from the repository's top.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let listed = self
            .call([
                "ls-files",
                "-z",
                "--others",
                "--ignored",
                "--exclude-standard",
                "--directory",
            ])
            .text()?;
        Ok(listed
            .split_terminator('\0')
            .map(|path| path.trim_end_matches('/').to_owned())
            .collect())
    }
}

//! Putting files into a tree and taking them out. Only the folders on their paths are read, so it
//! costs the same in any repository.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use anyhow::{Context, Result};
use workflow::model::FileChange;
use workflow::paths::{file_name, folder_of};

use super::Git;

/// Each name with its mode and object, as in "100644 ID".
type Folder = BTreeMap<Vec<u8>, String>;

const FOLDER_MODE: &str = "40000";

/// The folders that hold a path, up to the top, which has the empty path.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let above = |it: &&str| !it.is_empty();
    std::iter::successors(Some(folder_of(path)), move |it| {
        Some(*it).filter(above).map(folder_of)
    })
}

fn depth(folder: &str) -> usize {
    folder.split_terminator('/').count()
}

/// A tree as git stores it: for each entry its mode, a space, its name, a NUL and its object.
fn parse(mut bytes: &[u8], id_length: usize) -> Option<Folder> {
    let mut folder = Folder::new();
    while let Some(end) = bytes.iter().position(|byte| *byte == 0) {
        let head = bytes.split_off(..=end)?.get(..end)?;
        let (mode, name) = head.split_at(head.iter().position(|byte| *byte == b' ')?);
        let id: String = bytes
            .split_off(..id_length)?
            .iter()
            .map(|it| format!("{it:02x}"))
            .collect();
        folder.insert(
            name.get(1..)?.into(),
            format!("{} {id}", str::from_utf8(mode).ok()?),
        );
    }
    Some(folder)
}

/// As `mktree -z --batch` reads it.
fn listing(folder: &Folder) -> Vec<u8> {
    let mut listed = Vec::new();
    for (name, entry) in folder {
        let (mode, id) = entry.split_once(' ').unwrap_or_default();
        let kind = match mode.trim_start_matches('0') {
            FOLDER_MODE => "tree",
            "160000" => "commit",
            _ => "blob",
        };
        listed.extend([format!("{mode} {kind} {id}\t").as_bytes(), name, b"\0"].concat());
    }
    listed.push(0);
    listed
}

impl Git {
    /// One that the tree does not have is empty.
    fn folders<'a>(
        &self,
        tree: &str,
        paths: BTreeSet<&'a str>,
    ) -> Result<BTreeMap<&'a str, Folder>> {
        let asked: String = paths
            .iter()
            .map(|path| format!("{tree}:{path}\0"))
            .collect();
        let read = self
            .call("cat-file -z")
            .arg("--batch=%(objecttype) %(objectsize)");
        let output = read.input(asked).bytes()?;
        let (mut rest, mut folders) = (output.as_slice(), BTreeMap::new());
        for path in paths {
            let (mut header, missing) = (String::new(), format!("{tree}:{path} missing\n"));
            match rest.strip_prefix(missing.as_bytes()) {
                Some(after) => rest = after,
                None => drop(rest.read_line(&mut header)?),
            }
            let (kind, size) = header.trim().split_once(' ').unwrap_or_default();
            let content = size
                .parse::<usize>()
                .ok()
                .and_then(|size| rest.split_off(..=size)?.get(..size));
            let folder = match content {
                Some(content) if kind == "tree" => parse(content, tree.len() / 2),
                _ => (!path.is_empty()).then(Folder::new),
            };
            folders.insert(
                path,
                folder.with_context(|| format!("git has no readable tree {tree}:{path}"))?,
            );
        }
        Ok(folders)
    }

    pub fn graft(&self, onto: &str, entries: &[(String, Option<String>)]) -> Result<String> {
        let entries = BTreeMap::from_iter(
            entries
                .iter()
                .map(|(path, blob)| (self.to_repository(path), blob)),
        );
        if entries.is_empty() {
            return Ok(onto.into());
        }
        let mut folders = self.folders(
            onto,
            entries.keys().flat_map(|it| folders_above(it)).collect(),
        )?;
        for (path, blob) in &entries {
            let (folder, name) = (
                folders.entry(folder_of(path)).or_default(),
                file_name(path).as_bytes(),
            );
            match blob {
                Some(blob) => drop(folder.insert(name.into(), blob.clone())),
                None if folder
                    .get(name)
                    .is_some_and(|it| it.starts_with(FOLDER_MODE)) => {}
                None => drop(folder.remove(name)),
            }
        }
        let mut top = String::new();
        for level in (0..=folders.keys().map(|it| depth(it)).max().unwrap_or(0)).rev() {
            let due = Vec::from_iter(folders.extract_if(.., |path, _| depth(path) == level));
            let listed = Vec::from_iter(due.iter().flat_map(|(_, folder)| listing(folder)));
            let ids = self
                .call("mktree -z --missing --batch")
                .input(listed)
                .text()?;
            for ((path, folder), id) in due.into_iter().zip(ids.lines()) {
                let (above, name) = (
                    folders.entry(folder_of(path)).or_default(),
                    file_name(path).as_bytes(),
                );
                // A file may have taken the place of a folder, or the other way round.
                let is_folder = above
                    .get(name)
                    .is_some_and(|it| it.starts_with(FOLDER_MODE));
                let is_new_file = entries.get(path).is_some_and(|it| it.is_some());
                match folder.is_empty() {
                    _ if path.is_empty() => top = id.into(),
                    false if !is_new_file => {
                        drop(above.insert(name.into(), format!("{FOLDER_MODE} {id}")))
                    }
                    true if is_folder => drop(above.remove(name)),
                    _ => {}
                }
            }
        }
        Ok(top)
    }

    /// `onto`, with these files as their change leaves them.
    pub fn with(&self, onto: &str, files: &[FileChange]) -> Result<String> {
        let entry = |it: &FileChange| (it.path.0.clone(), it.after.clone().map(|it| it.0));
        self.graft(onto, &Vec::from_iter(files.iter().map(entry)))
    }

    /// `onto`, with these files as they were before their change.
    pub fn without(&self, onto: &str, files: &[FileChange]) -> Result<String> {
        let entry = |it: &FileChange| (it.path.0.clone(), it.before.clone().map(|it| it.0));
        self.graft(onto, &Vec::from_iter(files.iter().map(entry)))
    }
}

//! Pawl's own files in a project. Each carries a hash of itself, which tells Pawl's from anyone
//! else's and from edited ones.

use sha2::{Digest, Sha256};

use crate::calls::{Flow, Trees};
use crate::ids::{Blob, TreeId};
use crate::model::FileChange;
use crate::paths;

const MARK: &str = "Written by pawl init, sha256:";

/// The words that mark this text.
pub fn mark(unmarked: &str) -> String {
    let hash = Sha256::digest(unmarked.replace("\r\n", "\n"));
    format!("{MARK}{hash:.16x}")
}

/// Whether a text is as it was when it was marked. None where it has no mark.
pub fn is_unedited(text: &str) -> Option<bool> {
    let lines = text.split_inclusive('\n');
    let (marks, rest): (Vec<&str>, Vec<&str>) = lines.partition(|line| line.contains(MARK));
    Some(marks.first()?.contains(&mark(&rest.concat())) && marks.len() == 1)
}

/// Whether it is among what Pawl keeps in OpenCode's folder.
pub fn is_installed(path: &str) -> bool {
    paths::is_within(path, ".opencode") && paths::is_protected(path)
}

/// Whether the change leaves one of Pawl's own files as `init` or `update` wrote it.
pub fn is_pawls(git: &dyn Trees, file: &FileChange) -> Flow<bool> {
    Ok(is_installed(&file.path)
        && !paths::is_within(&file.path, ".opencode/pawl")
        && is_unedited(&git.contents(file.after.as_slice())?.concat()) == Some(true))
}

/// What a tree holds beyond `base`, leaving aside Pawl's own files and what no reviewer could see.
pub fn beyond(git: &dyn Trees, base: &TreeId, tree: &TreeId) -> Flow<Vec<FileChange>> {
    let mut files = Vec::new();
    for file in git.changes(base, tree)? {
        if !is_pawls(git, &file)? && !file.after.iter().any(Blob::is_stand_in) {
            files.push(file);
        }
    }
    Ok(files)
}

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

/// Whether the change leaves one of Pawl's own files as `init` or `update` wrote it.
pub fn is_pawls(git: &dyn Trees, file: &FileChange) -> Flow<bool> {
    if !paths::is_protected(&file.path) || !paths::is_within(&file.path, ".opencode") {
        return Ok(false);
    }
    let is_own = !paths::is_within(&file.path, ".opencode/pawl");
    let text = git.contents(file.after.as_slice())?.concat();
    Ok(is_own && is_unedited(&text) == Some(true))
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

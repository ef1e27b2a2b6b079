//! Pawl's own files in a project. Each carries a hash of itself, which tells Pawl's from anyone
//! else's and from edited ones.

use sha2::{Digest, Sha256};

use crate::calls::{Flow, Trees};
use crate::ids::{Blob, TreeId};
use crate::model::FileChange;
use crate::paths;

pub const MARK: &str = "Written by pawl init, sha256:";
const HASH_LENGTH: usize = 16;

/// Of the file's name, and what no formatter changes: all but spacing, quotes, separators, bullets and the case of letters.
fn hash(path: &str, unmarked: &str) -> String {
    let is_bullet = |c: char| path.ends_with(".md") && "*_-".contains(c);
    let is_layout = |c: char| c.is_whitespace() || "\"'`;,()\\\u{feff}".contains(c) || is_bullet(c);
    let substance = unmarked.replace(is_layout, "").to_lowercase();
    let name = paths::file_name(path);
    format!("{:.16x}", Sha256::digest(format!("{name}\n{substance}")))
}

/// Fills the hash in after the text's `MARK`.
pub fn marked(path: &str, text: &str) -> String {
    text.replacen(MARK, &format!("{MARK}{}", hash(path, text)), 1)
}

/// The same for two marked texts that differ only in their layout.
pub fn mark_of(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once(MARK)?;
    Some(rest.get(..HASH_LENGTH).unwrap_or_default())
}

/// Whether a text says what it did when it was marked. None where it has no mark.
pub fn is_unedited(path: &str, text: &str) -> Option<bool> {
    let mark = mark_of(text)?;
    // Pawl 0.1.0 hashed the other lines byte for byte.
    let is_exact = || {
        let lines = text.split_inclusive('\n');
        let (marks, rest): (Vec<&str>, Vec<&str>) = lines.partition(|line| line.contains(MARK));
        let hash = Sha256::digest(rest.concat().replace("\r\n", "\n"));
        marks.len() == 1 && format!("{hash:.16x}") == mark
    };
    Some(hash(path, &text.replacen(mark, "", 1)) == mark || is_exact())
}

/// Whether it is among what Pawl keeps in OpenCode's folder.
pub fn is_installed(path: &str) -> bool {
    paths::is_within(path, ".opencode") && paths::is_protected(path)
}

/// Whether the change leaves one of Pawl's own files as `init` or `update` wrote it.
pub fn is_pawls(git: &dyn Trees, file: &FileChange) -> Flow<bool> {
    Ok(is_installed(&file.path)
        && !paths::is_within(&file.path, paths::TEAM_FOLDER)
        && is_unedited(&file.path, &git.contents(file.after.as_slice())?.concat()) == Some(true))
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

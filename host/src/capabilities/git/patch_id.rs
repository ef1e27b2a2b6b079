//! A patch's id: a hash of its paths, modes, changed lines and context, without its line numbers.
//! Receipts store it, so no setting of git's and no later Pawl may change it: `docs/formats.md`.

use std::io::{self, BufRead};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use workflow::ids::PatchId;

use super::Git;
use super::call::Call;

const FORM: &str = "--no-renames -U3 --inter-hunk-context=0 --diff-algorithm=myers --indent-heuristic --ignore-submodules=none";
pub(super) const AS_STORED: &str = "-r -p --text --no-ext-diff --no-textconv";

fn take(hasher: &mut Sha256, line: &[u8]) {
    match line {
        [b'@', ..] => hasher.update("@@\n"),
        _ if line.starts_with(b"index ") => {}
        _ => hasher.update(line),
    }
}

fn id_of(hasher: Sha256) -> String {
    format!("{:.32x}", hasher.finalize())
}

/// Each patch follows a line that holds only the ids of what it is of.
fn ids_of(patches: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let (mut hashers, mut line) = (Vec::new(), Vec::new());
    while patches.read_until(b'\n', &mut line)? > 0 {
        let is_heading = line.first().is_some_and(u8::is_ascii_hexdigit)
            && line
                .iter()
                .all(|it| it.is_ascii_hexdigit() || it.is_ascii_whitespace());
        match hashers.last_mut() {
            Some(hasher) if !is_heading => take(hasher, &line),
            _ => hashers.push(Sha256::new()),
        }
        line.clear();
    }
    Ok(String::from_iter(hashers.into_iter().map(|it| id_of(it) + "\n")).into())
}

/// Of a call that prints a patch for each line of its input. None for one that is empty.
pub(super) fn ids_from(call: Call, lines: &[String]) -> Result<Vec<Option<PatchId>>> {
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let ids = call.input(lines.join("\n") + "\n").through(ids_of).text()?;
    ensure!(ids.lines().count() == lines.len(), "git left out a patch");
    let empty = id_of(Sha256::new());
    Ok(Vec::from_iter(
        ids.lines().map(|it| (it != empty).then(|| it.into())),
    ))
}

impl Git {
    /// Of these files alone.
    pub fn patch_id(&self, before: &str, after: &str, paths: &[String]) -> Result<String> {
        let (patch, mut hasher) = (self.diff(FORM, [before, after], paths)?, Sha256::new());
        for line in patch.split_inclusive(|byte| *byte == b'\n') {
            take(&mut hasher, line);
        }
        Ok(id_of(hasher))
    }

    /// Each of `lines` is two trees, or a commit and its first parent.
    pub(super) fn patch_ids(&self, lines: &[String]) -> Result<Vec<Option<PatchId>>> {
        let options = format!("--stdin --always --root {AS_STORED} {FORM}");
        ids_from(self.diff_tree(&options)?, lines)
    }

    pub fn whole_patch_id(&self, before: &str, after: &str) -> Result<PatchId> {
        let ids = self.patch_ids(&[format!("{before} {after}")])?;
        ids.into_iter()
            .flatten()
            .next()
            .context("The two trees are the same")
    }
}

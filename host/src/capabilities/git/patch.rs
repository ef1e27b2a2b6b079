//! A change as a reviewer reads it.

use anyhow::Result;
use similar::TextDiff;
use workflow::ids::Blob;
use workflow::model::FileChange;

use super::Git;
use super::filters::{LFS, size_behind};
use super::patch_id::AS_STORED;
use super::trees::{LARGEST_TEXT, PATHS_PER_CALL};
use crate::capabilities::text::legible;

impl Git {
    pub(super) fn diff(
        &self,
        options: &str,
        [before, after]: [&str; 2],
        paths: &[String],
    ) -> Result<Vec<u8>> {
        // A project's attributes can mark source as binary, which would hide it from the reviewer.
        let words = format!("diff-tree {AS_STORED} {options}");
        let mut patch = Vec::new();
        for some in paths.chunks(PATHS_PER_CALL) {
            let paths = some.iter().map(|path| self.to_repository(path));
            patch.extend(
                self.call(&words)
                    .args([before, after, "--"])
                    .args(paths)
                    .bytes()?,
            );
        }
        Ok(patch)
    }

    pub fn patch(&self, before: &str, after: &str, paths: &[String]) -> Result<String> {
        let (filters, mut hidden) = (self.filters_of(paths)?, self.changes(before, after)?);
        hidden.retain(|file| paths.contains(&file.path.0) && !file.is_opaque());
        let mut filtered = Vec::new();
        for (path, name) in filters {
            let file = hidden.iter().find(|it| it.path.0 == path);
            if name != LFS || file.map_or(Ok(false), |it| self.is_at_hand(it))? {
                filtered.push(path);
            }
        }
        hidden.retain(|file| file.added + file.removed == 0 || filtered.contains(&file.path.0));
        let (mut plain, mut rest) = (paths.to_vec(), String::new());
        for file in &hidden {
            if let Some(part) = self.uncovered(file, filtered.contains(&file.path.0))? {
                plain.retain(|it| *it != file.path.0);
                rest += &part;
            }
        }
        let patch = self.diff("-M", [before, after], &plain)?;
        Ok(String::from_utf8_lossy(&patch).replace('\0', "␀") + &rest)
    }

    /// Whether LFS has both sides of a change on this machine, and small enough to be read.
    fn is_at_hand(&self, file: &FileChange) -> Result<bool> {
        for blob in file.before.iter().chain(&file.after) {
            if size_behind(&self.stored(blob)?).is_some_and(|size| size > LARGEST_TEXT) {
                return Ok(false);
            }
        }
        Ok(!self.is_unfetched(&file.path))
    }

    /// The diff of a file whose stored bytes can't be read as they are. None where they can.
    fn uncovered(&self, file: &FileChange, is_filtered: bool) -> Result<Option<String>> {
        let read = |blob: &Option<Blob>| match blob {
            Some(blob) if is_filtered => self.as_checked_out(blob, &file.path),
            Some(blob) => self.stored(blob),
            None => Ok(Vec::new()),
        };
        let (old, new) = (read(&file.before)?, read(&file.after)?);
        // What is committed is the stored form, so that is shown where it can be read.
        let is_as_stored = !is_filtered
            || file
                .after
                .iter()
                .map(|it| self.stored(it))
                .all(|it| it.is_ok_and(|it| it == new));
        if old == new || (is_as_stored && !old.contains(&0) && !new.contains(&0)) {
            return Ok(None);
        }
        let path = self.to_repository(&file.path).escape_debug().to_string();
        let mut part = format!("diff --git a/{path} b/{path}\n");
        match (
            file.before.as_ref().map(Blob::mode),
            file.after.as_ref().map(Blob::mode),
        ) {
            (None, Some(mode)) => part += &format!("new file mode {mode}\n"),
            (Some(mode), None) => part += &format!("deleted file mode {mode}\n"),
            (Some(old), Some(new)) if old != new => {
                part += &format!("old mode {old}\nnew mode {new}\n")
            }
            _ => {}
        }
        part += &match (legible(&path, &old), legible(&path, &new)) {
            (_, Err(kind)) => format!("Binary file differs: {kind}, {} bytes\n", new.len()),
            (Err(kind), _) if new.is_empty() => format!("Binary file differs: it was {kind}\n"),
            (old, Ok(new)) => {
                // Only a line feed starts a line of a patch.
                let [old, new] = [old.unwrap_or_default(), new]
                    .map(|it| it.replace("\r\n", "\n").replace('\r', "␍"));
                let diff = TextDiff::configure()
                    .timeout(std::time::Duration::from_secs(2))
                    .diff_lines(&old, &new);
                match diff
                    .unified_diff()
                    .header(&format!("a/{path}"), &format!("b/{path}"))
                    .to_string()
                {
                    lines if lines.is_empty() => {
                        "Only its encoding or its line ends differ\n".into()
                    }
                    lines => lines,
                }
            }
        };
        Ok(Some(part))
    }
}

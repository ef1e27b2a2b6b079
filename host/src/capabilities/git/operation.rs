//! A merge, rebase, cherry-pick or revert that git has stopped in.

use anyhow::Result;
use workflow::ids::{FilePath, TreeId};
use workflow::model::Operation;
use workflow::text::distinct;

use super::Git;
use crate::capabilities::text;

/// What git keeps in its folder during each. A rebase may stop in a merge or a pick of its own.
const MARKERS: &[(&str, &str)] = &[
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
];

impl Git {
    pub(super) fn operation(&self) -> Result<Option<Operation>> {
        let folder = self.own_file("")?;
        let Some((marker, what)) = MARKERS.iter().find(|(name, _)| folder.join(name).exists())
        else {
            return Ok(None);
        };
        let marker = folder.join(marker);
        let id = marker.is_file().then(|| text::read(&marker)).transpose()?;
        let unmerged = self.call("ls-files -z --unmerged").records()?;
        let paths = unmerged.iter().filter_map(|entry| entry.split_once('\t'));
        Ok(Some(Operation {
            what: (*what).into(),
            id: id.unwrap_or_default().trim().into(),
            merged: self.resolve("AUTO_MERGE")?.map(TreeId),
            conflicts: distinct(paths.map(|(_, path)| FilePath(self.to_project(path)))).collect(),
        }))
    }
}

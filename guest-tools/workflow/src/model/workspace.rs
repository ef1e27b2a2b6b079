//! Where a run's tasks work.

use std::collections::BTreeSet;

use crate::ids::{FilePath, TaskId, TreeId};
use crate::model::results::CheckResult;
use crate::model::tree::Commit;

#[apply(data!)]
pub enum Workspace {
    /// In the person's tree. `origin` is the tree that the first task started from.
    InPlace {
        origin: Option<TreeId>,
    },
    Worktrees(Box<Integration>),
}

/// The line of commits that a worktree run's finished tasks make.
#[apply(data!)]
pub struct Integration {
    pub origin: TreeId,
    /// The origin with every finished task merged in.
    pub tip: Commit,
    /// The checks that the tip has been through, and whether it may land.
    pub checks: Option<Vec<CheckResult>>,
    pub is_approved: bool,
    pub landing: Option<Landing>,
    /// Whether the person has had it written without the checks on the merged tree.
    pub is_forced: bool,
    pub landed: Option<Landed>,
}

/// What a worktree run is about to do to the person's tree.
#[apply(data!)]
pub struct Landing {
    pub before: TreeId,
    pub after: Commit,
    /// Whether files may have been written, so that it must be carried through.
    pub is_journalled: bool,
    /// Where the person takes it though it conflicts.
    #[serde(default)]
    pub conflicts: Vec<FilePath>,
    /// How many came before it, each outdated by an edit of the person's.
    #[serde(default)]
    pub round: u8,
}

/// The tip that has landed.
#[apply(data!)]
pub struct Landed {
    pub tip: TreeId,
    /// The tree that it made, where the checks had been run on that.
    pub checked: Option<TreeId>,
    /// The tasks whose work it holds, less those that have been reopened since.
    pub tasks: BTreeSet<TaskId>,
}

impl Integration {
    /// The name of the tip among the run's refs.
    pub const REF: &str = "work";

    /// As much of the run as the person has. A run that is reopened lands a second time.
    pub fn delivered(&self) -> &TreeId {
        self.landed.as_ref().map_or(&self.origin, |it| &it.tip)
    }
}

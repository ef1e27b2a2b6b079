//! What the gate says of commits: those on a branch, and the one to come.

use crate::config::Check;
use crate::ids::{CommitId, FilePath, TreeId};
use crate::model::{CheckStanding, CommitReceipt, Entry, FileChange, Grounds};
use crate::views::replies::{Problem, Verification};

/// `pawl verify --base`'s and `pawl report --base`'s.
#[apply(data!)]
pub struct BranchView {
    #[serde(flatten)]
    pub found: Verification,
    pub base: String,
    /// The tip's.
    pub tree: TreeId,
    /// Oldest first.
    pub commits: Vec<CommitView>,
    /// Those that must pass on the tip's tree.
    pub checks: Vec<TipCheck>,
}

#[apply(data!)]
pub struct CommitView {
    pub commit: CommitId,
    pub subject: String,
    pub files: Vec<FileChange>,
    /// The one that is for its patch.
    pub receipt: Option<CommitReceipt>,
    pub problems: Vec<String>,
}

#[apply(data!)]
pub struct TipCheck {
    pub check: Check,
    pub status: CheckStanding,
    pub tests: Option<u32>,
    /// Whose receipt says so. None where Pawl has seen it on this machine.
    pub commit: Option<CommitId>,
    /// Whether the branch's `pawl.json` lacks it, or gives its name to another command.
    pub base_only: bool,
}

impl TipCheck {
    pub fn label(&self) -> String {
        let whose = if self.base_only { " (the base's)" } else { "" };
        format!("{}{whose}", self.check.name)
    }
}

/// What `pawl commit` would commit.
#[apply(data!)]
pub struct CommitPlan {
    /// HEAD's tree. The new one is that of `grounds`.
    pub onto: TreeId,
    pub grounds: Grounds,
    pub files: Vec<FileChange>,
    pub left_out: Vec<Problem>,
    /// The checks that have yet to pass on the new tree.
    pub unchecked: Vec<Check>,
    /// What the work was for, oldest first.
    pub requests: Vec<String>,
    /// The files as they were between one patch and the next, which the person may have staged.
    pub earlier: Vec<Entry>,
    /// Where the work was reviewed as one change with the commits since this one.
    pub since: Option<CommitId>,
}

/// The receipts that a review can give to commits that exist.
#[apply(state!)]
pub struct ReceiptOffer {
    pub commits: Vec<Rewording>,
    /// The files that the review covers beyond those commits.
    pub uncommitted: Vec<FilePath>,
    /// Why commits that lack a receipt get none.
    pub obstacles: Vec<Problem>,
    /// The host adds these: the commits that the branch lies between, and whether a remote has any of it.
    pub range: Option<[CommitId; 2]>,
    pub is_pushed: bool,
}

#[apply(data!)]
pub struct Rewording {
    pub commit: CommitId,
    pub message: String,
}

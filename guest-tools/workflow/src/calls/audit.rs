//! What the gate is asked about receipts, outside any run.

use crate::config::KeptConfig;
use crate::ids::{PatchId, TreeId};
use crate::model::LoggedCommit;

#[apply(data!)]
pub enum Audit {
    /// `pawl verify`, which gives a `Verification`.
    Tree(Inquiry),
    /// What `pawl commit` would commit: a `CommitPlan`.
    Commit(Inquiry),
    /// `pawl verify --base`, which gives a `BranchView`.
    Branch(Branch),
    /// Which commits a finished review can give a receipt: a `ReceiptOffer`.
    Receipts(Branch, Option<NextCommit>),
}

/// The person's trees.
#[apply(data!)]
pub struct Inquiry {
    pub head: Version,
    pub tree: Version,
    pub index: Version,
    /// Whether the index alone is judged.
    pub is_staged: bool,
    pub allow_waived: bool,
}

/// A tree, with the `pawl.json` that it holds.
#[apply(data!)]
pub struct Version {
    pub tree: TreeId,
    pub config: Option<KeptConfig>,
}

/// The commits that a tip has and its base lacks.
#[apply(data!)]
pub struct Branch {
    /// The base, as the person named it.
    pub name: String,
    /// The tip's, where that is not HEAD.
    pub tip_name: Option<String>,
    pub base: Version,
    /// The last commit that both have.
    pub fork: Version,
    /// Whether several commits are that.
    pub has_other_forks: bool,
    pub tip: Version,
    /// Each after its parents.
    pub commits: Vec<LoggedCommit>,
    /// The person's files.
    pub working: TreeId,
    /// Why the base's `pawl.json` can't be read. `base` then has an empty one.
    pub unreadable: Option<String>,
    pub allow_waived: bool,
}

impl Branch {
    pub fn is_checked_out(&self) -> bool {
        self.working == self.tip.tree
    }
}

/// The one that `pawl commit` would make.
#[apply(data!)]
pub struct NextCommit {
    pub version: Version,
    pub patch: PatchId,
}

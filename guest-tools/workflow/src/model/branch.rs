//! Commits, and the receipts that they carry. `rules::trailers` has the receipts' stored form.

use std::collections::BTreeSet;

use crate::config::Check;
use crate::ids::{CommitId, PatchId, TreeId};
use crate::model::assistant::Assistant;
use crate::model::receipt::Exempt;
use crate::model::tree::FileChange;
use crate::text::digest;

#[apply(data!)]
pub struct LoggedCommit {
    pub id: CommitId,
    pub tree: TreeId,
    pub parents: Vec<CommitId>,
    pub message: String,
    /// Against its first parent. None where it adds nothing of its own.
    pub patch: Option<PatchId>,
    /// For a merge, those that git would not have merged like this by itself.
    pub files: Vec<FileChange>,
}

#[apply(data!)]
pub struct CommitReceipt {
    pub patch: PatchId,
    /// How the ids of the patches begin that its reviewer saw as one change with this one.
    pub needs: Vec<String>,
    pub grounds: Grounds,
}

/// What a commit's receipt says of the work.
#[apply(data!)]
pub struct Grounds {
    /// The one that the checks ran on.
    pub tree: TreeId,
    pub assistants: BTreeSet<Assistant>,
    pub checks: Vec<CheckClaim>,
    pub reviews: Vec<ReviewClaim>,
    pub exempt: Vec<ExemptClaim>,
    pub waivers: Vec<WaiverClaim>,
}

/// How a check stands on one tree.
#[apply(word!)]
pub enum CheckStanding {
    Passed,
    /// It was red where a run went on by the person's waiver.
    Waived,
    Failed,
    Unknown,
}

#[apply(data!)]
pub struct CheckClaim {
    pub name: String,
    pub id: String,
    pub status: CheckStanding,
    pub tests: Option<u32>,
}

/// The verdicts that are alike.
#[apply(data!)]
pub struct ReviewClaim {
    pub passed: bool,
    pub count: u32,
    pub model: Option<String>,
    pub role: Option<String>,
}

/// For `generated` files, it has their pattern and that one's id.
#[apply(data!)]
pub struct ExemptClaim {
    pub by: Exempt,
    pub name: Option<String>,
    pub id: Option<String>,
}

#[apply(data!)]
pub struct WaiverClaim {
    pub what: String,
    pub check: Option<String>,
    pub reason: String,
    /// The person said that this is what they want, so it needs no `--allow-waived`.
    pub is_approval: bool,
}

/// Stands in a receipt for a text that may be long, or hold a secret.
pub fn claim_id<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    format!("{:.12}", digest(parts))
}

impl Check {
    pub fn id(&self) -> String {
        claim_id([&self.name, &self.run, self.cwd.as_deref().unwrap_or("")])
    }
}

impl CommitId {
    pub fn short(&self) -> &str {
        self.get(..10).unwrap_or(self)
    }
}

impl PatchId {
    pub fn short(&self) -> String {
        format!("{:.8}", &**self)
    }
}

impl LoggedCommit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

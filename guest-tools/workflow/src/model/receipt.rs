//! What a finished task leaves as proof of its work.

use std::collections::BTreeSet;

use crate::ids::{FilePath, RunId, TaskId, TreeId};
use crate::model::assistant::Assistant;
use crate::model::evidence::Waiver;
use crate::model::results::CheckStatus;
use crate::model::tree::FileChange;

#[apply(data!)]
pub struct Receipt {
    pub run: RunId,
    pub task: TaskId,
    /// Those in which its coders and reviewers ran.
    pub assistants: BTreeSet<Assistant>,
    /// The tree that the patch was measured from, and the one that the checks ran on.
    pub before: TreeId,
    pub after: TreeId,
    pub patch: Vec<FileChange>,
    pub checks: Vec<CheckLine>,
    pub verdicts: Vec<VerdictLine>,
    pub waivers: Vec<Waiver>,
    /// The files of the patch that no reviewer was shown.
    pub exempt: Vec<Exemption>,
}

#[apply(data!)]
pub struct CheckLine {
    pub name: String,
    pub command: String,
    pub status: CheckStatus,
    /// How many tests passed. None where the exit code decided.
    pub tests: Option<u32>,
}

#[apply(data!)]
pub struct VerdictLine {
    pub passed: bool,
    pub model: Option<String>,
    pub role: Option<String>,
}

#[apply(data!)]
pub struct Exemption {
    pub file: FilePath,
    pub by: Exempt,
}

#[apply(word!)]
pub enum Exempt {
    Generated,
    LockFile,
    /// A small change with green checks, where `always_adversary` is off.
    LowRisk,
    PawlsOwn,
    FirstConfig,
    AddedCheck,
}

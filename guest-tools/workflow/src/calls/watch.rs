//! The watch on the orchestrator's commands, which needs no run.

use crate::ids::LeaseId;
use crate::model::{Checkout, FileChange};

/// A call is named by the assistant's id for it.
#[apply(data!)]
pub enum WatchInput {
    Begin(String),
    /// `busy` is what coders are writing meanwhile. What changed before it `began` is the person's.
    End {
        call: String,
        busy: Vec<String>,
        began: Option<u64>,
    },
    /// Ends the watches that no end has come for: those of processes that have died, and with
    /// `own` the caller's.
    Sweep {
        own: bool,
        held: Vec<LeaseId>,
    },
    /// The unreviewed edits that are still in the tree.
    List,
    /// Puts these files back.
    Undo(Vec<String>),
    /// The person takes the edits as their own.
    Accept,
}

#[apply(state!)]
pub struct Watched {
    pub files: Vec<FileChange>,
    /// Ignored files that have lost content.
    pub lost: Vec<String>,
    /// For the driver to do, and then to remember.
    pub checkout: Option<Checkout>,
    pub records: Vec<(String, String)>,
    /// Where the raw copies are no longer needed, the files whose copies still are.
    pub spared: Option<Vec<String>>,
}

impl Watched {
    pub fn paths(&self) -> Vec<&String> {
        let changed = self.files.iter().map(|it| &it.path.0);
        changed.chain(&self.lost).collect()
    }
}

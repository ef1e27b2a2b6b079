//! What the person asked for, and what triage made of it.

use crate::ids::{CommitId, TreeId};
use crate::model::evidence::Assessment;
use crate::model::task::PriorAttempts;

/// How `.opencode/commands/pawl.md` begins the person's message.
const SAVED_PLAN: &str = "Run the saved plan";

#[apply(state!)]
pub struct Message {
    /// Rises with each message in the project.
    #[serde(rename = "turn")]
    pub number: u64,
    pub text: String,
}

#[apply(state!)]
pub struct Request {
    pub messages: Vec<Message>,
    pub goal: String,
    pub notes: String,
    pub assessment: Assessment,
    pub route: Route,
    pub review: Option<Review>,
    /// Unfinished runs before this one that answered the same message, and the failures in them.
    pub restarts: u32,
    pub prior: Vec<PriorAttempts>,
    /// The session's last few runs that changed something, oldest first.
    pub earlier: Vec<Recap>,
}

/// What a follow-up needs to know of a run before it.
#[apply(data!)]
pub struct Recap {
    pub goal: String,
    pub summary: String,
    pub files: String,
    /// Why it does not count as done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_done: Option<String>,
}

/// A request to review edits that already exist.
#[apply(data!)]
pub struct Review {
    /// They are what `tree` holds beyond `base`.
    pub base: TreeId,
    pub tree: TreeId,
    /// The commit of `base`, where the review takes in the commits since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<CommitId>,
}

/// Where a request goes after triage.
#[apply(state!)]
pub enum Route {
    Planner,
    /// The orchestrator writes the plan.
    #[default]
    Plan,
    /// Straight to a coder, as one task on these files.
    Coder(Vec<String>),
}

impl Message {
    /// The ref of a `/pawl review [REF]`.
    pub fn review(&self) -> Option<&str> {
        self.saved_plan().filter(|it| *it == "review")?;
        let (_, rest) = self.text.split_once("review")?;
        let words = rest
            .split_whitespace()
            .map(|it| it.trim_matches(['"', '\'', '\\']));
        match Vec::from_iter(words.filter(|it| !it.is_empty()))[..] {
            [revision] => Some(revision),
            _ => Some("HEAD"),
        }
    }

    pub fn saved_plan(&self) -> Option<&str> {
        let text = self.text.trim_start().trim_start_matches('"');
        let name = text.strip_prefix(SAVED_PLAN)?.split_whitespace().next()?;
        Some(name.trim_matches(['"', '\'', ':', ',', '\\'])).filter(|name| !name.is_empty())
    }
}

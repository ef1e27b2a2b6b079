//! What the person asked for, and what triage made of it.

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
    /// Unfinished runs before this one that answered the same message, and the failures in them.
    pub restarts: u32,
    pub prior: Vec<PriorAttempts>,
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
    pub fn saved_plan(&self) -> Option<&str> {
        let text = self.text.trim_start().trim_start_matches('"');
        let name = text.strip_prefix(SAVED_PLAN)?.split_whitespace().next()?;
        Some(name.trim_matches(['"', '\'', ':', ',', '\\'])).filter(|name| !name.is_empty())
    }
}

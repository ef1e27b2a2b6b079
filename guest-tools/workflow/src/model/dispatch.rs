//! Agents, their dispatches, and what they cost.

use serde::{Deserialize, Serialize};

use crate::ids::{Fingerprint, SessionId, TaskId, Ticket};

#[apply(word!)]
pub enum Role {
    Orchestrator,
    Planner,
    Coder,
    Adversary,
}

/// One subagent, from the orchestrator's call until it returns.
#[apply(data!)]
pub struct Dispatch {
    pub ticket: Ticket,
    /// The assistant's id for the orchestrator's tool call.
    pub call: String,
    pub role: Role,
    pub task: Option<TaskId>,
    pub model: Option<String>,
    /// The change that an adversary was shown.
    pub fingerprint: Option<Fingerprint>,
    pub session: Option<SessionId>,
    /// In milliseconds since 1970, like every time here.
    pub deadline: Option<u64>,
    #[serde(default)]
    pub at: u64,
    /// The role in which it is an extra reviewer.
    pub specialist: Option<String>,
    /// Its place in a panel of reviewers, from 0.
    pub angle: Option<usize>,
    /// Why it got this model, where there was a choice.
    pub routing: Option<String>,
}

/// `Errored` is a dispatch that ended without an outcome.
#[apply(word!)]
pub enum Fate {
    Passed,
    Failed,
    Errored,
}

/// How one dispatch of a model turned out, for the router.
#[apply(data!)]
pub struct ModelRecord {
    pub model: String,
    pub role: Role,
    pub topic: Option<String>,
    pub fate: Fate,
    pub millis: u32,
    pub at: u64,
}

/// `steps` counts the models' replies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub usd: f64,
    pub tokens: u64,
    pub steps: u32,
}

/// What an orchestrator has spent on one model.
#[apply(data!)]
pub struct Share {
    pub model: Option<String>,
    pub spend: Spend,
}

impl Role {
    pub const REVIEWER: &str = "pawl-adversary";

    pub fn of_agent(agent: &str) -> Option<Self> {
        match agent {
            "pawl" => Some(Self::Orchestrator),
            "pawl-planner" => Some(Self::Planner),
            "pawl-coder" | "pawl-coder-hard" => Some(Self::Coder),
            Self::REVIEWER => Some(Self::Adversary),
            _ => None,
        }
    }
}

impl Fate {
    pub fn of(has_passed: bool) -> Self {
        match has_passed {
            true => Self::Passed,
            false => Self::Failed,
        }
    }
}

impl Spend {
    pub fn add(&mut self, more: Self) {
        self.usd += more.usd;
        self.tokens = self.tokens.saturating_add(more.tokens);
        self.steps += more.steps;
    }

    pub fn exceeds(&self, from: Self, usd: f64, tokens: Option<u64>) -> bool {
        self.usd - from.usd > usd || tokens.is_some_and(|cap| self.tokens - from.tokens > cap)
    }
}

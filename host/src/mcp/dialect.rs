//! What is particular to one assistant with hooks. Another one needs this, a launcher and a case of
//! `Assistant`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value};
use workflow::config::Config;
use workflow::model::Assistant;

use super::event::Event;
use crate::capabilities::reading::Rules;
use crate::hooks::Action;

/// A subagent as Pawl has it started.
pub struct Launch<'a> {
    pub brief: &'a str,
    pub model: Option<&'a str>,
    pub is_in_worktree: bool,
}

/// A line of a transcript, with its time.
pub enum Entry {
    Reply(u64, Usage),
    /// The person pressed Esc.
    Interruption(u64),
}

/// What one reply of a model's has cost so far. Several lines may tell of the same reply.
pub struct Usage {
    pub reply: String,
    pub model: String,
    pub tokens: u64,
    pub usd: f64,
}

pub trait Dialect: Send + Sync {
    fn assistant(&self) -> Assistant;

    /// The person's words in a prompt. None where it is not theirs.
    fn message(&self, prompt: &str) -> Option<String>;

    /// What a tool call does, and none for one of Pawl's own. It fails for a tool that none of
    /// Pawl's agents may have.
    fn action(&self, event: &Event) -> Result<Option<Action>>;

    /// The call's arguments, such that it does `moved` instead. None where they already do. It
    /// fails where the agent must make that call itself.
    fn redirected(&self, event: &Event, moved: &Action) -> Result<Option<Value>>;

    /// The arguments of a dispatch that Pawl has let through.
    fn launched(&self, event: &Event, launch: &Launch) -> Value;

    /// A subagent's last words, from the result of its dispatch.
    fn report(&self, event: &Event) -> String;

    /// That result, with other words in their place.
    fn with_report(&self, event: &Event, words: &str) -> Value;

    /// Whether a dispatch ended because the person stopped its subagent.
    fn was_stopped(&self, event: &Event) -> bool;

    /// The id that its hook gave to the call of Pawl's tools which bears this `_meta`.
    fn call_of<'a>(&self, meta: &'a Map<String, Value>) -> Option<&'a str>;

    /// The person's own rules on what may be read.
    fn reading(&self) -> Result<Rules>;

    /// Whether something is set up to answer Pawl's questions in the person's place.
    fn answers_itself(&self) -> bool;

    /// How many rows of a question the person is shown.
    fn rows_of_question(&self) -> usize;

    /// The file that holds the replies of the event's agent.
    fn transcript(&self, event: &Event) -> PathBuf;

    fn entry(&self, line: &[u8], config: &Config) -> Result<Option<Entry>>;
}

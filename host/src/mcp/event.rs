//! What a hook is told, in the shape that Claude Code and Codex share.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::hooks::{Method, Request};

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Event {
    pub hook_event_name: String,
    /// The person's conversation, in a subagent's events too.
    pub session_id: String,
    /// Names the turn of that conversation.
    pub prompt_id: String,
    pub transcript_path: PathBuf,
    pub cwd: PathBuf,
    /// Empty in the person's conversation.
    pub agent_id: String,
    pub agent_type: String,
    pub tool_name: String,
    pub tool_use_id: String,
    #[serde(deserialize_with = "object")]
    pub tool_input: Value,
    #[serde(deserialize_with = "object")]
    pub tool_response: Value,
    /// How long the tool itself took. It is a number, or its digits.
    #[serde(deserialize_with = "object")]
    pub duration_ms: Value,
    pub permission_mode: String,
    pub error: String,
    pub prompt: String,
}

/// The agent that an event is about.
#[derive(Clone, PartialEq)]
pub struct Who {
    /// The person's conversation, which is also the orchestrator's `session`.
    pub root: String,
    pub session: String,
    pub agent: String,
}

/// One may arrive as its JSON, and is then empty where there is none.
fn object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(json) if json.is_empty() => Ok(Value::Null),
        Value::String(json) => serde_json::from_str(&json).map_err(de::Error::custom),
        value => Ok(value),
    }
}

impl Event {
    pub(super) fn who(&self) -> Who {
        let session = Some(&self.agent_id).filter(|it| !it.is_empty());
        Who {
            root: self.session_id.clone(),
            session: session.unwrap_or(&self.session_id).clone(),
            agent: self.agent_type.clone(),
        }
    }

    /// One of the tool's arguments, or nothing.
    pub fn argument(&self, name: &str) -> &str {
        self.tool_input[name].as_str().unwrap_or_default()
    }
}

impl Who {
    pub fn orchestrator(session: &str) -> Self {
        Self {
            root: session.into(),
            session: session.into(),
            agent: "pawl".into(),
        }
    }

    pub fn is_root(&self) -> bool {
        self.session == self.root
    }

    pub fn request(&self, method: Method) -> Request {
        Request {
            id: 0,
            session: self.session.clone(),
            agent: self.agent.clone(),
            shell: None,
            reading: None,
            method,
        }
    }
}

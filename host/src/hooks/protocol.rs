//! What an entrance asks, and is answered. OpenCode's plugin sends it as it is, one JSON object per
//! line, to `pawl serve`. That is internal, so a plugin and a host of different versions refuse to
//! work together.
//!
//! A request has `id` first and at most 16 MB, and requests are served concurrently. The answer is
//! `{id, result}` or `{id, error}`. Before it the host may send `{id, progress}`, or `{id, ask}`,
//! to which the plugin sends an `answer`. A brief ends with `[pawl ticket RUN/N]`, and the session
//! whose first message bears that is bound to the dispatch.

use std::path::PathBuf;

use driver::Reply;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use workflow::calls::{DispatchRequest, DispatchReturn};

use crate::capabilities::attachments::Attachment;
use crate::capabilities::reading::Rules;
use crate::capabilities::text::printable;

#[derive(Deserialize)]
pub struct Request {
    pub id: u64,
    #[serde(default)]
    pub session: String,
    #[serde(default)]
    pub agent: String,
    /// The name of the shell that the assistant runs commands with, where that is known.
    pub shell: Option<String>,
    /// With a request that may read for an agent.
    pub reading: Option<Rules>,
    #[serde(flatten)]
    pub method: Method,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Method {
    Ping,
    /// Asks for the tools that this project's models are shown.
    Tools,
    Message {
        text: String,
        #[serde(default)]
        attachments: Vec<Attachment>,
    },
    Before {
        call: String,
        action: Action,
        /// Whether the person can be asked from this hook.
        #[serde(default)]
        can_ask: bool,
    },
    /// The end of a shell command, or of a tool that Pawl does not know.
    Ran {
        call: String,
        /// Whether the command goes on in the background.
        #[serde(default)]
        lingers: bool,
        /// When it began, where it first waited for the person's leave. Now, if it never did.
        #[serde(skip)]
        began: Option<u64>,
    },
    /// Such a command has ended.
    Exited {
        call: String,
    },
    Returned(DispatchReturn),
    Tool {
        name: String,
        arguments: Value,
    },
    /// One reply of a model's, with its price.
    Spent {
        usd: f64,
        tokens: u64,
        model: Option<String>,
        /// Whether this is more of a reply that has been told of.
        #[serde(skip)]
        continues: bool,
    },
    Interrupted,
    Idle,
    Compacted,
    /// The person's answer to the question that request `id` asked.
    Answer {
        approved: bool,
        automatic: bool,
        /// What they typed with a rejection.
        #[serde(default)]
        said: String,
    },
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
    Read { paths: Vec<PathBuf> },
    Write { paths: Vec<PathBuf> },
    Shell(Shell),
    Dispatch(DispatchRequest),
    Other { name: String },
}

#[derive(Deserialize, Serialize, PartialEq)]
pub struct Shell {
    pub command: String,
    pub folder: PathBuf,
    pub background: bool,
}

#[derive(Serialize, Default)]
pub struct Response {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// A refusal, a tool's reply, or text to add to a prompt or a result.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Whether `text` takes the place of the call's own result.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaces: bool,
    /// The call as it must be made instead, in the caller's worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved: Option<Action>,
    /// For a read in a worktree, the same file in the person's tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original: Option<PathBuf>,
    /// For the person: the step that begins, and how the run has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

impl Method {
    pub fn message(text: String) -> Self {
        let attachments = Vec::new();
        Self::Message { text, attachments }
    }
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        Self {
            refused: reply.refused,
            text: reply.text,
            model: reply.model,
            replaces: reply.replaces,
            moved: None,
            original: None,
            step: reply.step.as_deref().map(printable),
            summary: reply.summary.as_deref().map(printable),
        }
    }
}

//! Which part of the relay hears each hook.

use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use workflow::ids::Ticket;

use super::dispatches::BRIEF_LOST;
use super::state::Relay;
use crate::capabilities::channel::Channel;
use crate::capabilities::spelling::slashed;
use crate::hooks::{Gateway, Method, Response, role_of};
use crate::mcp::answers::{self, trouble};
use crate::mcp::batches::Batches;
use crate::mcp::dialect::Dialect;
use crate::mcp::event::Event;
use crate::mcp::starts::Starts;
use crate::mcp::transcripts::Transcripts;

/// How often the transcripts are read where no hook gives cause.
const WATCH: Duration = Duration::from_millis(200);
const UNSEEN: &str = "No hook told Pawl of this call, so it can't tell whose it is. Repeat it once. If this stays, hooks are turned off: `pawl doctor` looks for why.";

impl Relay {
    pub fn start(gateway: Arc<Gateway>, dialect: Box<dyn Dialect>) -> Arc<Self> {
        let relay = Arc::new(Self {
            dialect,
            gateway,
            batches: Batches::default(),
            starts: Starts::default(),
            transcripts: Transcripts::new(),
            watcher: OnceLock::new(),
            summary: Mutex::default(),
            turn: Mutex::default(),
        });
        let watching = relay.clone();
        let watcher = thread::spawn(move || {
            loop {
                thread::park_timeout(WATCH);
                watching.catch_up();
            }
        });
        relay.watcher.get_or_init(|| watcher.thread().clone());
        relay
    }

    /// The answer to an event that needs no thread of its own, as most do not.
    pub fn at_once(&self, event: &Event) -> Option<Value> {
        let who = event.who();
        match &*event.hook_event_name {
            "PermissionRequest" => {
                self.batches.note_asking(&who);
                Some(answers::nothing())
            }
            _ if self.may_begin_turn(event, &who) => None,
            "PreToolUse" => self.admit(event, &who),
            "PostToolBatch"
                if !self
                    .batches
                    .any(|it| it.ends_with(&who) && it.owed.is_some()) =>
            {
                self.batches.take(|it| it.ends_with(&who));
                self.watcher.get().map(Thread::unpark);
                Some(answers::nothing())
            }
            _ => None,
        }
    }

    /// The hook's output.
    pub fn hook(&self, event: &Event, channel: &dyn Channel) -> Result<String> {
        let who = event.who();
        if role_of(&who.agent).is_ok() {
            self.transcripts
                .follow(&who, self.dialect.transcript(event));
        }
        if let Err(error) = self.enter_turn(event, &who) {
            self.gateway.warn(&error);
        }
        let answer = match &*event.hook_event_name {
            "PreToolUse" => return Ok(self.before(event, &who, channel).to_string()),
            "WorktreeCreate" => {
                let worktree = self.starts.worktree();
                return Ok(slashed(
                    &worktree.context("Pawl makes the worktrees in this session.")?,
                ));
            }
            _ if role_of(&who.agent).is_err() => Ok(answers::nothing()),
            "UserPromptSubmit" => self.prompt(event, &who, channel),
            "SubagentStop" => Ok(answers::nothing()),
            "SubagentStart" => self.join(event, &who, channel),
            "PostToolUse" | "PostToolUseFailure" => self.after(event, &who, channel),
            "PostToolBatch" => (self.close(|it| it.ends_with(&who), false, channel))
                .map(|text| answers::note(event, &text)),
            "SessionStart" => (self.send(&who, Method::Compacted, channel))
                .map(|it| answers::context(event, &it.text)),
            "Stop" => return Ok(self.stop(event, &who, channel).to_string()),
            other => bail!("Pawl has no hook for {other}."),
        };
        let answer = answer.unwrap_or_else(|error| answers::note(event, &trouble(&error)));
        Ok(answer.to_string())
    }

    /// One of Pawl's own tools, for the agent whose hook announced the call.
    pub fn tool(
        &self,
        method: Method,
        meta: &Map<String, Value>,
        channel: &dyn Channel,
    ) -> Result<Response> {
        let call = self.dialect.call_of(meta);
        let who = call
            .and_then(|it| self.batches.caller(it))
            .context(UNSEEN)?;
        // A reviewer that was shown no diff gives no verdict.
        ensure!(
            who.is_root() || self.transcripts.holds(&who, Ticket::MARK) != Some(false),
            BRIEF_LOST
        );
        self.catch_up();
        self.send(&who, method, channel)
    }
}

//! Makes requests of an assistant's hooks, and hooks' answers of the driver's. It holds no workflow
//! rule.

mod calls;
mod turns;

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use self::turns::Turn;
use super::answers::{self, trouble};
use super::batches::Batches;
use super::dialect::Dialect;
use super::event::{Event, Who};
use super::starts::Starts;
use super::transcripts::Transcripts;
use crate::capabilities::channel::Channel;
use crate::capabilities::spelling::slashed;
use crate::hooks::{Gateway, Method, Response, role_of};

/// How often the transcripts are read where no hook gives cause.
const WATCH: Duration = Duration::from_millis(200);
const UNSEEN: &str = "No hook told Pawl of this call, so it can't tell whose it is. Repeat it once. If this stays, hooks are turned off: `pawl doctor` looks for why.";

pub struct Relay {
    pub dialect: Box<dyn Dialect>,
    gateway: Arc<Gateway>,
    batches: Batches,
    starts: Starts,
    transcripts: Transcripts,
    watcher: Mutex<Option<Thread>>,
    /// How a run has ended, until the person is shown it.
    summary: Mutex<Option<String>>,
    turn: Mutex<Turn>,
}

impl Relay {
    pub fn start(gateway: Arc<Gateway>, dialect: Box<dyn Dialect>) -> Arc<Self> {
        let relay = Arc::new(Self {
            dialect,
            gateway,
            batches: Batches::default(),
            starts: Starts::default(),
            transcripts: Transcripts::new(),
            watcher: Mutex::default(),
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
        *relay.watcher.lock() = Some(watcher.thread().clone());
        relay
    }

    /// The answer to an event that needs no thread of its own, as most do not.
    pub fn at_once(&self, event: &Event) -> Option<Value> {
        let who = event.who();
        if self.may_begin_turn(event, &who) {
            return None;
        }
        match &*event.hook_event_name {
            "PreToolUse" => self.admit(event, &who),
            "SubagentStop" => Some(answers::nothing()),
            "PostToolBatch"
                if !self
                    .batches
                    .any(|it| it.ends_with(&who) && it.owed.is_some()) =>
            {
                self.batches.take(|it| it.ends_with(&who));
                self.watcher.lock().as_ref().map(Thread::unpark);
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
            "SubagentStart" => self.join(event, &who, channel),
            "PostToolUse" | "PostToolUseFailure" => self.after(event, &who, channel),
            "PostToolBatch" => (self.close(|it| it.ends_with(&who), channel))
                .map(|text| answers::note(event, &text)),
            "SessionStart" => (self.send(&who, Method::Compacted, channel))
                .map(|it| answers::context(event, &it.text)),
            "Stop" => return Ok(self.stop(&who, channel).to_string()),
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
        self.catch_up();
        self.send(&who, method, channel)
    }

    fn send(&self, who: &Who, method: Method, channel: &dyn Channel) -> Result<Response> {
        let mut request = who.request(method);
        request.reading = Some(self.dialect.reading()?);
        let mut response = self.gateway.answer(&request, channel)?;
        if let Some(summary) = response.summary.take() {
            *self.summary.lock() = Some(summary);
        }
        Ok(response)
    }
}

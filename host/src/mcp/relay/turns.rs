//! The turns of the person's conversation: their message, the orchestrator's stop, and Esc.
//!
//! Esc fires no hook. It shows in the transcript soon after, and at the latest by a new turn while
//! calls of the last are open.

use std::mem::take;

use anyhow::Result;
use serde_json::{Value, json};

use super::state::{Relay, Turn};
use crate::capabilities::channel::{Channel, Unattended};
use crate::capabilities::config;
use crate::hooks::{Method, Response};
use crate::mcp::answers;
use crate::mcp::batches::{Open, Owed};
use crate::mcp::event::{Event, Who};
use crate::mcp::transcripts::News;

const UNCOUNTED: &str =
    "There is no transcript of this session, so its cost is not counted, and no budget holds.";

impl Relay {
    pub(super) fn may_begin_turn(&self, event: &Event, who: &Who) -> bool {
        who.is_root()
            && self
                .turn
                .try_lock()
                .is_none_or(|it| it.id != event.prompt_id)
    }

    pub(super) fn enter_turn(&self, event: &Event, who: &Who) -> Result<()> {
        let mut turn = self.turn.lock();
        if !who.is_root() || turn.id == event.prompt_id {
            return Ok(());
        }
        turn.id.clone_from(&event.prompt_id);
        self.settle(&mut turn, u64::MAX)?;
        // A message that was typed before Esc begins a turn without its hook being called again.
        if event.hook_event_name == "PreToolUse" && take(&mut turn.is_cut_off) {
            self.send(who, Method::message(turn.message.clone()), &Unattended)?;
        }
        Ok(())
    }

    /// The hook is called as the person sends it, which may be in the middle of a turn.
    pub(super) fn prompt(&self, event: &Event, who: &Who, channel: &dyn Channel) -> Result<Value> {
        let Some(text) = self.dialect.message(&event.prompt) else {
            return Ok(answers::nothing());
        };
        self.catch_up();
        {
            let mut turn = self.turn.lock();
            (turn.message, turn.is_cut_off) = (text.clone(), false);
        }
        let response = self.send(who, Method::message(text), channel)?;
        // The model reads it only once those calls have ended, when the step will be another.
        if self.batches.any(|it| it.ends_with(who)) {
            return Ok(answers::nothing());
        }
        self.transcripts.forget_subagents();
        Ok(answers::note(event, &response.text))
    }

    /// An orchestrator that stops too early is sent on. Otherwise the person is told how it ended.
    pub(super) fn stop(&self, event: &Event, who: &Who, channel: &dyn Channel) -> Value {
        self.catch_up();
        let closed = self.close(|it| it.ends_with(who), false, channel);
        let notice = match closed.and_then(|_| self.send(who, Method::Idle, channel)) {
            Ok(Response { text, .. }) if !text.is_empty() => {
                return answers::note(event, &text);
            }
            Ok(_) if !self.dialect.transcript(event).exists() => Some(UNCOUNTED.into()),
            Ok(_) => self.summary.lock().take(),
            Err(error) => Some(format!("{error:#}")),
        };
        notice.map_or_else(
            answers::nothing,
            |it| json!({ "systemMessage": format!("Pawl: {it}") }),
        )
    }

    /// Counts what has been spent, and settles an interruption that a transcript tells of.
    pub fn catch_up(&self) {
        let config = || config::load(&self.gateway.hooks()?.app.project().root);
        let hear = |who: &Who, news| match news {
            News::Spent(spent) => (self.gateway.answer(&who.request(spent), &Unattended)).map(drop),
            News::InterruptedAt(at) if who.is_root() => self.settle(&mut self.turn.lock(), at),
            News::InterruptedAt(at) => {
                let is_cut_off = |it: &Open| it.who == *who && it.at <= at;
                self.close(is_cut_off, true, &Unattended).map(drop)
            }
        };
        if let Err(error) = self.transcripts.catch_up(&*self.dialect, config, hear) {
            self.gateway.warn(&error);
        }
    }

    /// Esc has cut off every call from before that time which is still open.
    pub(super) fn settle(&self, turn: &mut Turn, at: u64) -> Result<()> {
        let Some(root) = self.batches.root_before(at) else {
            return Ok(());
        };
        turn.is_cut_off = true;
        self.starts.take(|_| true);
        let is_command = |it: &Open| it.at <= at && it.owed == Some(Owed::Command);
        let closed = self.close(is_command, true, &Unattended);
        self.batches.take(|it| it.at <= at);
        let sent = self.send(&Who::orchestrator(&root), Method::Interrupted, &Unattended);
        closed.and(sent).map(drop)
    }
}

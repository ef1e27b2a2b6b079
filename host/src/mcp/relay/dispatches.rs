//! A subagent's start and its return.

use anyhow::Result;
use serde_json::Value;
use workflow::calls::{DispatchReturn, Instruction};
use workflow::ids::Ticket;

use super::state::Relay;
use crate::capabilities::channel::Channel;
use crate::capabilities::spelling::{physical, slashed};
use crate::hooks::{Method, Response};
use crate::mcp::answers;
use crate::mcp::dialect::Launch;
use crate::mcp::event::{Event, Who};
use crate::mcp::starts::Start;

pub const NOT_STARTED: &str = "The subagent was not started: a rule of the person's refused it or another before it, or they did.";
pub const BRIEF_LOST: &str = "A PreToolUse hook of the person's rewrites dispatches, which drops Pawl's brief. They must have its matcher leave that tool out.";

impl Relay {
    pub(super) fn launch(
        &self,
        event: &Event,
        agent: String,
        response: Response,
        channel: &dyn Channel,
    ) -> Result<Value> {
        let (call, hooks) = (event.tool_use_id.clone(), self.gateway.hooks()?);
        let worktree = hooks.worktree_of(&event.session_id, &call)?;
        let root = worktree.as_ref().unwrap_or(&hooks.app.project().git).root();
        let worktree = worktree.map(|it| it.top);
        let place = match physical(worktree.as_ref().unwrap_or(&event.cwd)) == root {
            true => String::new(),
            false => format!(
                "The project is in {}, and paths count from there.\n\n",
                slashed(&root)
            ),
        };
        let launch = Launch {
            brief: &format!("{place}{}", response.text),
            model: response.model.as_deref(),
            is_in_worktree: worktree.is_some(),
        };
        let arguments = self.dialect.launched(event, &launch);
        let start = Start {
            call,
            agent,
            brief: response.text,
            worktree,
        };
        Ok(match self.starts.queue(start, channel) {
            true => answers::rewritten(event, arguments),
            false => answers::refusal(event, NOT_STARTED),
        })
    }

    pub(super) fn join(&self, event: &Event, who: &Who, channel: &dyn Channel) -> Result<Value> {
        let Some(Start { brief, .. }) = self.starts.take(|it| it.agent == who.agent) else {
            return Ok(answers::nothing());
        };
        let response = self.send(who, Method::message(brief), channel)?;
        Ok(answers::note(event, &response.text))
    }

    pub(super) fn returned(
        &self,
        event: &Event,
        who: &Who,
        channel: &dyn Channel,
    ) -> Result<Value> {
        if self.dialect.was_stopped(event) {
            self.settle(&mut self.turn.lock(), u64::MAX)?;
            let note = format!(
                "Pawl: The person stopped that subagent.\nNext: {}",
                Instruction::Paused
            );
            return Ok(answers::note(event, &note));
        }
        self.starts.take(|it| it.call == event.tool_use_id);
        self.catch_up();
        let error = match event.hook_event_name == "PostToolUse" {
            true => (!event.argument("prompt").contains(Ticket::MARK)).then(|| BRIEF_LOST.into()),
            false => Some(event.error.clone()),
        };
        let (call, report) = (event.tool_use_id.clone(), self.dialect.report(event));
        let response = self.send(
            who,
            Method::Returned(DispatchReturn {
                call,
                report,
                error,
            }),
            channel,
        )?;
        let mut answer = answers::note(event, &response.text);
        if response.replaces && event.tool_response.is_object() {
            let result = self
                .dialect
                .with_report(event, "Pawl keeps this report back.");
            answer["hookSpecificOutput"]["updatedToolOutput"] = result;
        }
        Ok(answer)
    }
}

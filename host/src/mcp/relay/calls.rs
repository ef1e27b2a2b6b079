//! The hooks around one tool call, and around the subagent of a dispatch.

use anyhow::Result;
use serde_json::Value;

use super::Relay;
use crate::capabilities::channel::Channel;
use crate::capabilities::spelling::{physical, slashed};
use crate::hooks::{Action, Method, Response, role_of};
use crate::mcp::answers::{self, trouble};
use crate::mcp::batches::{Open, Owed};
use crate::mcp::dialect::Launch;
use crate::mcp::event::{Event, Who};
use crate::mcp::starts::Start;

const NOT_STARTED: &str = "The subagent was not started: a rule of the person's refused it or another before it, or they did.";
const FOREIGN: &str = "Pawl refused: in this session only Pawl's own agents may do more than read.";

impl Relay {
    /// The short path, for a call that is simply allowed.
    pub(super) fn admit(&self, event: &Event, who: &Who) -> Option<Value> {
        self.batches.begin(who, &event.tool_use_id);
        let Some(action) = self.dialect.action(event).ok()? else {
            return Some(answers::nothing());
        };
        let owed = Owed::of(&action);
        let response = self.gateway.admit(&who.request(before(event, action)))?;
        Some(self.let_through(event, owed, &response))
    }

    /// Ends the calls that no hook has. Gives what their agent must be told.
    pub(super) fn close(
        &self,
        fits: impl Fn(&Open) -> bool,
        channel: &dyn Channel,
    ) -> Result<String> {
        let mut last = String::new();
        for Open {
            who, call, owed, ..
        } in self.batches.take(fits)
        {
            let Some(owed) = owed else { continue };
            self.starts.take(|it| it.call == call);
            let end = owed.end(&call, String::new(), Some(NOT_STARTED.into()));
            let text = self.send(&who, end, channel)?.text;
            last = if text.is_empty() { last } else { text };
        }
        Ok(last)
    }

    /// Whatever goes wrong, reading goes on and nothing else does.
    pub(super) fn before(&self, event: &Event, who: &Who, channel: &dyn Channel) -> Value {
        self.batches.begin(who, &event.tool_use_id);
        let action = match self.dialect.action(event) {
            Ok(Some(action)) => action,
            Ok(None) => return answers::nothing(),
            Err(why) => return answers::refusal(event, &format!("Pawl refused: {why}")),
        };
        let only_reads = matches!(action, Action::Read { .. });
        match self.decide(event, who, action, channel) {
            Ok(answer) => answer,
            Err(_) if only_reads => answers::nothing(),
            Err(_) if role_of(&who.agent).is_err() => answers::refusal(event, FOREIGN),
            Err(error) => answers::refusal(event, &trouble(&error)),
        }
    }

    fn decide(
        &self,
        event: &Event,
        who: &Who,
        action: Action,
        channel: &dyn Channel,
    ) -> Result<Value> {
        let owed = Owed::of(&action);
        let subagent = match &action {
            Action::Dispatch(it) => Some(it.agent.clone()),
            _ => None,
        };
        if subagent.is_some() {
            // A command before it was refused, and would be blamed for the subagent's edits.
            self.close(
                |it| it.who == *who && it.owed == Some(Owed::Command),
                channel,
            )?;
            self.catch_up();
        }
        let response = self.send(who, before(event, action), channel)?;
        if response.refused {
            return Ok(answers::refusal(event, &response.text));
        }
        let answer = self.let_through(event, owed, &response);
        subagent.map_or(Ok(answer), |it| self.launch(event, it, response, channel))
    }

    fn let_through(&self, event: &Event, owed: Option<Owed>, response: &Response) -> Value {
        self.batches.set_owed(&event.tool_use_id, owed);
        let moved = response.moved.as_ref();
        match moved.and_then(|it| self.dialect.redirected(event, it)) {
            Some(arguments) => answers::rewritten(event, arguments),
            None => answers::nothing(),
        }
    }

    fn launch(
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

    /// It counts on nothing that the hook before the call has kept, since the server may have been
    /// started again.
    pub(super) fn after(&self, event: &Event, who: &Who, channel: &dyn Channel) -> Result<Value> {
        let Some(owed) = self.dialect.action(event)?.as_ref().and_then(Owed::of) else {
            return Ok(answers::nothing());
        };
        let call = &event.tool_use_id;
        self.batches.set_owed(call, None);
        if owed == Owed::Dispatch {
            self.starts.take(|it| it.call == *call);
            self.catch_up();
        }
        let error = Some(event.error.clone()).filter(|_| event.hook_event_name != "PostToolUse");
        let response = self.send(
            who,
            owed.end(call, self.dialect.report(event), error),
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

fn before(event: &Event, action: Action) -> Method {
    Method::Before {
        call: event.tool_use_id.clone(),
        action,
        can_ask: true,
    }
}

//! The hooks around one tool call.

use anyhow::Result;
use serde_json::Value;
use workflow::calls::DispatchReturn;

use super::dispatches::NOT_STARTED;
use super::state::Relay;
use crate::capabilities::channel::Channel;
use crate::capabilities::clock::now;
use crate::hooks::{Action, Method, Response, role_of};
use crate::mcp::answers::{self, trouble};
use crate::mcp::batches::{Open, Owed};
use crate::mcp::event::{Event, Who};

/// From the end of a command until its hook is heard, at most.
const HOOK_MILLIS: u64 = 500;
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

    /// Ends the calls that no hook has, and gives what their agent must be told. They never ran,
    /// unless they were `cut_off`. One that the person was asked about may not have even then, and
    /// what they saved meanwhile must stay theirs.
    pub(super) fn close(
        &self,
        fits: impl Fn(&Open) -> bool,
        cut_off: bool,
        channel: &dyn Channel,
    ) -> Result<String> {
        let mut last = String::new();
        for Open {
            who,
            call,
            owed,
            was_asked,
            ..
        } in self.batches.take(fits)
        {
            self.starts.take(|it| it.call == call);
            let end = match owed {
                None => continue,
                Some(Owed::Command) => ran(call, (was_asked || !cut_off).then(now)),
                Some(Owed::Dispatch) => Method::Returned(DispatchReturn {
                    call,
                    report: String::new(),
                    error: Some(NOT_STARTED.into()),
                }),
            };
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
                false,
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
        let moved = response.moved.as_ref();
        let answer = match moved.map_or(Ok(None), |it| self.dialect.redirected(event, it)) {
            Ok(Some(arguments)) => answers::rewritten(event, arguments),
            Ok(None) => answers::nothing(),
            Err(why) => answers::refusal(event, &format!("Pawl refused: {why:#}")),
        };
        self.batches.set_owed(&event.tool_use_id, owed);
        answer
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
            return self.returned(event, who, channel);
        }
        let was_asked = self.batches.any(|it| it.call == *call && it.was_asked);
        let took = event.duration_ms.as_f64().filter(|_| was_asked);
        let began = took.map(|it| now().saturating_sub(it as u64 + HOOK_MILLIS));
        let response = self.send(who, ran(call.clone(), began), channel)?;
        Ok(answers::note(event, &response.text))
    }
}

fn ran(call: String, began: Option<u64>) -> Method {
    let lingers = false;
    Method::Ran {
        call,
        lingers,
        began,
    }
}

fn before(event: &Event, action: Action) -> Method {
    Method::Before {
        call: event.tool_use_id.clone(),
        action,
        can_ask: true,
    }
}

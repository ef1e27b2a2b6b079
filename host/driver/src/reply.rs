//! Takes a call from its start to its reply,
//! which ends with a next step that is worked out last of all.

use anyhow::Result;
use serde_json::{Value, json};
use workflow::calls::{
    Asking, Caller, DagAction, EnforcerInput, Goal, Instruction, Stop, WatchInput,
};
use workflow::events::{Event, Refused};
use workflow::text::clip;

use crate::call::{Call, Reply, ToolCall};
use crate::drive::{Drive, Driven, Driver, Halt};
use crate::fit::fit;
use crate::machine::Machine;

const INTERRUPTED: &str = "The person interrupted this step.";
const NO_CHECKS: &str = "no checks ran: none are configured in pawl.json";

impl Driver {
    pub fn handle(&self, machine: &dyn Machine, caller: &Caller, call: Call) -> Result<Reply> {
        let mut drive = self.begin(machine, caller, &call)?;
        let (rule, goal) = rule_and_goal(&call, caller);
        let is_tool = matches!(call, Call::Tool { .. });
        let is_plan = brings_plan(&call);
        let (reason, mut next) = match drive.receive(call) {
            Ok(reply) => {
                let summary = drive.summary.take();
                return Ok(Reply { summary, ..reply });
            }
            Err(Halt::Stopped(Stop::Refused(reason))) => {
                match drive.after_refusal(rule, &reason, goal) {
                    Ok(next) => (reason, next),
                    Err(halt) => {
                        let (why, next) = explain(halt)?;
                        (format!("{reason} {why}"), next)
                    }
                }
            }
            Err(halt) => explain(halt)?,
        };
        // A first plan that is refused is to be mended, not dropped for the request as it was.
        let is_unplanned = drive.own_run()?.is_some_and(|run| run.tasks.is_empty());
        if is_plan && is_unplanned && matches!(next, Instruction::Dispatch(_)) {
            next = Instruction::Create;
        }
        let mut reply = match caller {
            _ if is_tool => drive.tool_reply(json!({ "error": reason }), next)?,
            Caller::Person => Reply::say(reason),
            Caller::Agent(_) => {
                drive.news.retain(|it| !reason.contains(it));
                drive.news.insert(0, reason);
                drive.note("Pawl refused", next)
            }
        };
        (reply.refused, reply.summary) = (true, drive.summary.take());
        Ok(reply)
    }
}

fn brings_plan(call: &Call) -> bool {
    let Call::Tool { name, call, .. } = call else {
        return false;
    };
    match call {
        ToolCall::Dag(it) => matches!(it.action, DagAction::Create | DagAction::Replan),
        _ => name == "pawl_dag",
    }
}

/// What a refusal of this call is recorded under, and how far the call drives all the same.
fn rule_and_goal(call: &Call, caller: &Caller) -> (String, Goal) {
    let (rule, moves_run) = match call {
        Call::Tool { name, call, .. } => (
            &**name,
            matches!(call, ToolCall::Dag(_) | ToolCall::Gate(_)),
        ),
        Call::Refused(refusal) => (refusal.rule.as_str(), false),
        Call::Claim { .. } => ("scope", false),
        Call::Watch(_) | Call::Unwatch(..) | Call::Consent { .. } => ("shell", false),
        _ => ("dispatch", true),
    };
    match moves_run && caller.is_orchestrator() {
        true => (rule.into(), Goal::Finish(None)),
        false => (rule.into(), Goal::Record),
    }
}

fn explain(halt: Halt) -> Result<(String, Instruction)> {
    match halt {
        Halt::Stopped(Stop::Trouble(why) | Stop::Refused(why)) => Ok((why, Instruction::Trouble)),
        Halt::Interrupted => Ok((INTERRUPTED.into(), Instruction::Paused)),
        Halt::Failed(error) => Err(error),
    }
}

impl Drive<'_> {
    fn receive(&mut self, call: Call) -> Driven<Reply> {
        // A crash may have left something unrecorded that this call's rules count on.
        let is_passive = matches!(call, Call::Spent(..) | Call::Joined(..) | Call::Refused(_));
        if !is_passive && self.own_run()?.is_some() {
            self.drive(Goal::Record)?;
        }
        match call {
            Call::Message => self.message(),
            Call::Dispatch(request) => self.dispatch(request),
            Call::Joined(_, ticket) => self.quietly(EnforcerInput::Join(ticket)),
            Call::Returned(returned) => self.returned(returned),
            Call::Ran { since } => self.ran(since),
            Call::Claim { files, since } => self
                .claim(None, files, None, since)
                .map(|_| Reply::default()),
            Call::Refused(refusal) => Err(Stop::Refused(refusal.reason).into()),
            Call::Tool { name, call, since } => {
                let (fields, next) = match self.caller.agent() {
                    Some(agent) if !agent.assistant.has_hooks() => {
                        self.unhooked(&agent.session, name, call)?
                    }
                    _ => self.tool(name, call, since)?,
                };
                Ok(self.tool_reply(fields, next)?)
            }
            Call::Watch(call) => self
                .watch(WatchInput::Begin(call))
                .map(|_| Reply::default()),
            Call::Unwatch(call, began) => self.unwatch(call, began),
            Call::Consent { command, can_ask } => self.consent(command, can_ask),
            Call::Accept => self.accept(),
            Call::Spent(spend, model) => self.spent(spend, model),
            Call::Interrupted => self.interrupted(),
            Call::Idle => self.idle(),
            Call::Compacted => self.compacted(),
            Call::Command(_, command) => self.command(command),
        }
    }

    fn after_refusal(&mut self, rule: String, reason: &str, goal: Goal) -> Driven<Instruction> {
        self.asking = Asking::Nothing;
        if let Some(agent) = self.caller.agent()
            && let Some(run) = self.own_unfinished()?
        {
            let refused = Refused {
                agent: agent.name.clone(),
                task: self.caller.dispatch(&run).and_then(|it| it.task.clone()),
                rule,
                reason: clip(reason, 500),
            };
            self.record(&run.id, Event::Refused(refused))?;
        }
        self.drive(goal)
    }

    /// A tool's reply: its fields, what Pawl did on the way, then the next step.
    fn tool_reply(&mut self, mut reply: Value, next: Instruction) -> Result<Reply> {
        let next = self.within_reach(next);
        if let Some(fields) = reply.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
            let said: String = fields.values().filter_map(Value::as_str).collect();
            let step = next.to_string();
            let is_new = |news: &String| !said.contains(news) && !step.contains(news);
            self.news.retain(is_new);
            if self.caller.is_orchestrator() && !self.news.is_empty() {
                fields.insert("news".into(), self.news.join("\n").into());
            }
            if self.caller.agent().is_some() {
                let run = self.own_run()?;
                if run.is_some_and(|run| run.config.checks.is_empty()) {
                    fields.insert("checks".into(), NO_CHECKS.into());
                }
                fields.insert("next".into(), step.into());
            }
        }
        if self.caller.agent().is_some() {
            fit(&mut reply);
        }
        Ok(Reply::ending_with(next, reply.to_string()))
    }
}

//! The project's own rules on tool calls, and its extra tools.

use capabilities::Host;
use capabilities::extensions::{self, Call, Deed};
use serde_json::json;
use workflow::repository::Settings;
use workflow::*;

const LONGEST_RESULT: usize = 50_000;

/// They see only what Pawl allows, so none can overrule a refusal.
pub fn rules(role: Role, seat: Option<&Seat>, action: &Action) -> Result<(), Refusal> {
    // With pawl.json broken, an agent with no seat can only read, and must be able to read that file.
    let current = || {
        Config::parse(&Host.current().ok()?)
            .ok()
            .map(|it| it.components(Purpose::Rule).cloned().collect())
    };
    let rules: Vec<Component> = seat
        .map(|seat| seat.rules.clone())
        .or_else(current)
        .unwrap_or_default();
    if rules.is_empty() {
        return Ok(());
    }
    let paths = |targets: &[Target]| targets.iter().map(|target| target.path.clone()).collect();
    let action = match action {
        Action::Read(targets) => Deed::Read(paths(targets)),
        Action::Write(targets) => Deed::Write(paths(targets)),
        Action::Shell(call) => Deed::Shell(call.command.clone()),
        Action::Other(name) => Deed::Other(name.clone()),
    };
    let call = Call {
        role,
        task: seat.and_then(|seat| seat.task.clone()),
        action,
    };
    capabilities::rules::consult(&rules, seat.and_then(|seat| seat.place.as_deref()), &call)
}

pub fn tool(turn: &Turn, call: &ToolCall) -> Flow<Reply> {
    budget::require_means(turn)?;
    let config = turn.config(&Host)?;
    let Some(tool) = config
        .components(Purpose::Tool)
        .find(|it| call.name.strip_prefix("pawl_") == Some(&it.name))
    else {
        return refuse(format!("Pawl has no tool {}.", call.name));
    };
    let result = extensions::tool(tool, turn.place(), &call.arguments)
        .or_else(|why| refuse(text::clip(&why, 2000)))?;
    turn.answer(json!({ "result": text::clip(&result, LONGEST_RESULT) }))
}

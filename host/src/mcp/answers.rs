//! What a hook may answer, in the shape that Claude Code and Codex share.

use serde_json::{Value, json};
use workflow::text::clip_middle;

use super::event::Event;

/// More is cut to a preview, which would lose the next step at its end.
const LONGEST_CONTEXT: usize = 9000;

pub fn nothing() -> Value {
    json!({})
}

fn with(event: &Event, mut fields: Value) -> Value {
    fields["hookEventName"] = event.hook_event_name.as_str().into();
    json!({ "hookSpecificOutput": fields })
}

pub fn refusal(event: &Event, reason: &str) -> Value {
    let fields = json!({ "permissionDecision": "deny", "permissionDecisionReason": reason });
    with(event, fields)
}

/// The call goes on with these arguments, under the person's own rules.
pub fn rewritten(event: &Event, arguments: Value) -> Value {
    with(event, json!({ "updatedInput": arguments }))
}

/// Text for the model, which must read its end.
pub fn note(event: &Event, text: &str) -> Value {
    context(event, &clip_middle(text, LONGEST_CONTEXT))
}

/// Text for the model, which is given a file to read where it is long.
pub fn context(event: &Event, text: &str) -> Value {
    match text.is_empty() {
        true => nothing(),
        false => with(event, json!({ "additionalContext": text })),
    }
}

pub fn trouble(error: &anyhow::Error) -> String {
    format!("Pawl can't go on: {error:#}\nNext: Stop and tell the person. You can still read.")
}

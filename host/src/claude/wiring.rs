//! The settings that put a session of Claude Code under Pawl.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::capabilities::effects::process::AGENT_VARIABLE;
use crate::mcp::{HOOK_TOOL, NAME};

/// Checks and the person's answers take their time.
const TIMEOUT_SECONDS: u32 = 86_400;
const ALWAYS: &str = "hook_event_name session_id prompt_id transcript_path cwd agent_id agent_type";
const OTHER_SERVERS: &str = "mcp__(?!pawl__).*";

fn hook(matcher: &str, fields: &str, more: Value) -> Value {
    let fields = ALWAYS.split(' ').chain(fields.split_whitespace());
    let input = Value::from_iter(fields.map(|it| (it, format!("${{{it}}}"))));
    let mut hook = json!({ "type": "mcp_tool", "server": NAME, "tool": HOOK_TOOL, "input": input, "timeout": TIMEOUT_SECONDS });
    merge(&mut hook, more);
    json!({ "matcher": matcher, "hooks": [hook] })
}

/// A hook that fails lets its call run, unless it says otherwise.
fn hooks() -> Value {
    let (closed, plain) = (|| json!({ "onFailure": "block" }), || json!({}));
    let ends = |of_dispatch: &str| {
        let checking = json!({ "statusMessage": "Pawl is checking the work" });
        json!([
            hook(
                "Agent",
                &format!("tool_name tool_use_id tool_input {of_dispatch}"),
                checking
            ),
            hook(
                &format!("^(Bash|{OTHER_SERVERS})$"),
                "tool_name tool_use_id duration_ms",
                plain()
            ),
        ])
    };
    json!({
        "UserPromptSubmit": [hook("", "prompt", closed())],
        "PreToolUse": [hook("", "tool_name tool_use_id tool_input permission_mode", closed())],
        "PermissionRequest": [hook("", "", plain())],
        "PostToolUse": ends("tool_response"),
        "PostToolUseFailure": ends("error"),
        "PostToolBatch": [hook("", "", plain())],
        "WorktreeCreate": [hook("", "", plain())],
        "SubagentStart": [hook("", "", plain())],
        // Claude Code writes out a subagent's transcript before it calls this one.
        "SubagentStop": [hook("", "", plain())],
        "SessionStart": [hook("compact", "", plain())],
        "Stop": [hook("", "", plain())],
    })
}

/// `worktrees` is where coders work apart, and reviewers try things out.
pub fn settings(worktrees: &Path) -> Value {
    json!({
        "disableAllHooks": false,
        // It would move the session to another process, and start new ones without Pawl.
        "disableAgentView": true,
        "hooks": hooks(),
        "permissions": {
            "allow": [format!("mcp__{NAME}"), "Bash(exit)"],
            "additionalDirectories": [worktrees],
        },
        "env": {
            AGENT_VARIABLE: "pawl",
            // A dispatch must not return before its subagent has.
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",
        },
    })
}

/// For the orchestrator's own definition. One wrong value has Claude Code drop all the settings
/// without a word, and this then refuses every prompt.
pub fn canary() -> Value {
    let why = "Claude Code has dropped the settings that hold the hooks of Pawl. Look for a wrong value in your --settings.";
    let command = format!(r#"test -n "${AGENT_VARIABLE}" || {{ echo '{why}' >&2; exit 2; }}"#);
    json!({ "UserPromptSubmit": [{ "hooks": [{ "type": "command", "command": command }] }] })
}

/// Lists are joined, and any other value of `more` holds.
pub fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Object(fields), Value::Object(more)) => merge_fields(fields, more),
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (into, more) => *into = more,
    }
}

fn merge_fields(fields: &mut Map<String, Value>, more: Map<String, Value>) {
    for (key, value) in more {
        merge(fields.entry(key).or_insert(Value::Null), value);
    }
}

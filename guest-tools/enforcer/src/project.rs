//! The project's own rules on tool calls, and its extra tools.

use capabilities::actions::{Action, Target};
use capabilities::extensions::{self, Call, Deed};
use capabilities::{project_rules, wire};
use serde_json::json;
use workflow::calls::{Answer, Flow, Permit, Reader, Refusal, Settings, refuse};
use workflow::config::ComponentKind;
use workflow::model::Role;
use workflow::text::clip;

const LONGEST_RESULT: usize = 50_000;

/// They see only what Pawl allows, so none can overrule a refusal.
pub fn rules(
    settings: &dyn Settings,
    role: Role,
    permit: Option<&Permit>,
    action: &Action,
) -> Result<(), Refusal> {
    // With pawl.json broken, an agent with no permit can only read,
    // and must be able to read that file.
    let rules = match permit {
        Some(permit) => permit.rules.clone(),
        None => match settings.current() {
            Ok(config) => config.components(ComponentKind::Rule).cloned().collect(),
            Err(_) => Vec::new(),
        },
    };
    if rules.is_empty() {
        return Ok(());
    }
    let paths = |targets: &[Target]| targets.iter().map(|it| it.path.clone()).collect();
    let action = match action {
        Action::Read(targets) => Deed::Read(paths(targets)),
        Action::Write(targets) => Deed::Write(paths(targets)),
        Action::Shell(call) => Deed::Shell(call.command.clone()),
        Action::Other(name) => Deed::Other(name.clone()),
    };
    let (role, task) = (role.into(), permit.and_then(|it| Some(it.task.clone()?.0)));
    let worktree = permit.and_then(|it| it.worktree.as_deref());
    project_rules::consult(&rules, worktree, &Call { role, task, action })
}

pub fn tool(settings: &dyn Settings, reader: &Reader, name: &str, arguments: &str) -> Flow<Answer> {
    let config = reader.config(settings)?;
    let mut tools = config.components(ComponentKind::Tool);
    let Some(tool) = tools.find(|it| name.strip_prefix("pawl_") == Some(&it.name)) else {
        refuse!("Pawl has no tool {name}.");
    };
    let result = extensions::tool(&wire::write(tool), reader.worktree.as_deref(), arguments);
    let result = result.or_else(|why| refuse(clip(&why, 2000)))?;
    let result = clip(&result, LONGEST_RESULT);
    Ok(Answer::fields(json!({ "result": result })))
}

//! The tools that a project with a team or with components of its own shows its models.

use anyhow::Result;
use serde_json::{Value, json};
use workflow::config::ComponentKind;
use workflow::paths::TEAM_FOLDER;

use crate::capabilities::{team, tools};
use crate::machine::App;

pub fn tools(app: &App) -> Result<Value> {
    let root = &app.project().root;
    let config = team::settings(root)?;
    let has_team = config.specialists || root.join(TEAM_FOLDER).exists();
    let mut all = tools::definitions(has_team)?;
    if has_team {
        let roles = Vec::from_iter(config.role_names()).join(", ");
        let plans = format!("With files, in place of tasks: {}", team::plan_names(root));
        let fields = &mut all["pawl_dag"]["input"]["properties"];
        fields["tasks"]["items"]["properties"]["role"]["description"] = roles.into();
        fields["plan"]["description"] = plans.into();
    }
    for tool in config.components(ComponentKind::Tool) {
        // A broken one is offered all the same, so that a call says what is wrong with it.
        let description = "A tool of this project's that did not load.";
        let broken = json!({ "description": description, "input": { "type": "object" } });
        all[tool.tool_name()] = app.guests.describe_tool(tool).unwrap_or(broken);
    }
    Ok(all)
}

//! The tools that a project with a team or with components of its own shows its models.

use anyhow::Result;
use serde_json::{Value, json};

use crate::app::App;
use crate::wasm::config::Purpose;
use crate::wasm::extensions::declared;
use crate::{team, tools};

pub fn tools(app: &App) -> Result<Value> {
    let root = &app.project().root;
    let settings = team::settings(root)?;
    let has_team = settings["specialists"] == true || root.join(".opencode/pawl").exists();
    let mut all = tools::definitions(has_team)?;
    if has_team {
        let own = settings["roles"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|role| role["name"].as_str());
        let roles: std::collections::BTreeSet<&str> =
            own.chain(env!("PAWL_ROLES").split(' ')).collect();
        let fields = &mut all["pawl_dag"]["input"]["properties"];
        fields["tasks"]["items"]["properties"]["role"]["description"] =
            Vec::from_iter(roles).join(", ").into();
        fields["plan"]["description"] = format!(
            "With files, in place of tasks: {}",
            team::plan_names(root).join(", ")
        )
        .into();
    }
    for tool in declared(&settings)
        .iter()
        .filter(|component| component.purpose == Purpose::Tool)
    {
        // A broken one is offered all the same, so that a call says what is wrong with it.
        let broken = |_| json!({ "description": "A tool of this project's that did not load.", "input": { "type": "object" } });
        all[format!("pawl_{}", tool.name)] = app.guests.describe_tool(tool).unwrap_or_else(broken);
    }
    Ok(all)
}

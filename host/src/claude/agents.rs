//! The files in `agents/`, as `--agents` takes them.

use anyhow::Result;
use serde_json::{Map, Value, json};
use workflow::config::{ComponentKind, Config};
use workflow::model::Role;
use workflow::text::name;

use crate::capabilities::agents::{self, Agent};
use crate::capabilities::{text, tools};
use crate::mcp::NAME;

/// What an agent has unless its file denies the permission. There is no `Skill`, `SendMessage` or
/// `Workflow`, each of which can start or resume a subagent with no dispatch.
const BUILT_IN: [(&str, &[&str]); 6] = [
    ("read", &["Read", "ToolSearch"]),
    ("grep", &["Grep"]),
    ("glob", &["Glob"]),
    ("bash", &["Bash"]),
    ("edit", &["Edit", "Write", "NotebookEdit"]),
    ("webfetch", &["WebFetch", "WebSearch"]),
];

/// `servers` are the person's own MCP servers.
pub fn all(config: &Config, servers: &[String]) -> Result<Map<String, Value>> {
    let define = |agent: &Agent| {
        let (matter, prompt) = text::front_matter(agent.source);
        let matter: Value = serde_norway::from_str(matter)?;
        let definition = json!({
            "description": matter["description"],
            "prompt": prompt.trim(),
            "model": name(config.claude.models.of(agent.tier(config))),
            "tools": allowed(agent, &matter["permission"], config, servers)?,
        });
        Ok((agent.name.to_owned(), definition))
    };
    agents::ALL.iter().map(define).collect()
}

fn allowed(
    agent: &Agent,
    permission: &Value,
    config: &Config,
    servers: &[String],
) -> Result<Vec<String>> {
    let built_in = BUILT_IN.iter().filter(|(key, _)| permission[key] != "deny");
    let mut all = Vec::from_iter(built_in.flat_map(|it| it.1).map(|it| it.to_string()));
    let role = Role::of_agent(agent.name);
    if role == Some(Role::Orchestrator) {
        let others = agents::ALL
            .iter()
            .map(|it| it.name)
            .filter(|it| *it != agent.name);
        all.push(format!("Agent({})", Vec::from_iter(others).join(", ")));
        all.extend(["AskUserQuestion", "ExitPlanMode"].map(String::from));
    }
    let definitions = tools::definitions(false)?;
    let own = definitions
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .cloned();
    let own = own.filter(|it| permission[it] == "allow" || permission["pawl_*"] == "allow");
    let projects = (config.components(ComponentKind::Tool)).map(|it| it.tool_name());
    all.extend(own.chain(projects).map(|it| format!("mcp__{NAME}__{it}")));
    // The others would be refused every call.
    if matches!(role, Some(Role::Orchestrator | Role::Coder))
        || !config.guards.read_only_tools.is_empty()
    {
        let is_odd = |c: char| !c.is_ascii_alphanumeric() && c != '-';
        let others = servers
            .iter()
            .chain(&config.claude.servers)
            .filter(|it| *it != NAME);
        all.extend(others.map(|it| format!("mcp__{}", it.replace(is_odd, "_"))));
    }
    Ok(all)
}

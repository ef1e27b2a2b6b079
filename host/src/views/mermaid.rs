//! A run's graph and timeline, as mermaid.

use serde_json::Value;

use super::{items, number, text};
use crate::text::line;

/// Past these, GitHub refuses a diagram, and nobody could read it.
pub const MAX_TASKS: usize = 60;
const MAX_EDGES: usize = 300;
const MAX_STEPS: usize = 150;

/// What is no letter, digit or space becomes one of mermaid's numeric entities.
fn label(text: &str) -> String {
    let escape = |c: char| {
        if c.is_alphanumeric() || " .,-…".contains(c) {
            c.into()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    // Mermaid takes any line that holds `direction TB` for a statement.
    line(text, 50)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("irection", "irectio#110;")
}

pub fn graph(run: &Value) -> String {
    let tasks: Vec<&Value> = items(run, "tasks").iter().take(MAX_TASKS).collect();
    let mut lines = vec!["flowchart LR".to_owned()];
    let mut edges = Vec::new();
    for (node, task) in tasks.iter().enumerate() {
        let title = label(&format!("{} - {}", text(task, "id"), text(task, "desc")));
        lines.push(format!(
            "  n{node}[\"{title}<br>{0}\"]:::{0}",
            text(task, "status")
        ));
        let deps = items(task, "deps")
            .iter()
            .filter_map(|dep| tasks.iter().position(|other| other["id"] == *dep));
        edges.extend(deps.map(|dep| format!("  n{dep} --> n{node}")));
    }
    lines.extend(edges.into_iter().take(MAX_EDGES));
    lines.extend(
        [
            "  classDef done stroke:#2da44e,stroke-width:2px",
            "  classDef failed stroke:#cf222e,stroke-width:2px",
        ]
        .map(String::from),
    );
    lines.join("\n")
}

pub fn timeline(run: &Value) -> String {
    let mut lines = [
        "gantt",
        "  dateFormat x",
        "  axisFormat %H:%M:%S",
        "  todayMarker off",
    ]
    .map(String::from)
    .to_vec();
    for step in items(run, "steps").iter().take(MAX_STEPS) {
        let tag = match text(step, "fate") {
            "passed" => "done, ",
            "failed" | "errored" => "crit, ",
            _ => "",
        };
        let (start, end) = (
            number(step, "start"),
            step["end"].as_u64().unwrap_or(number(run, "updated_at")),
        );
        // A line that started with the task's id could start with a keyword.
        lines.push(format!(
            "  {} {} :{tag}{start}, {}",
            text(step, "agent"),
            label(text(step, "task")),
            end.max(start + 1)
        ));
    }
    lines.join("\n")
}

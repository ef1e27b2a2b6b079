//! A run's graph and timeline, as mermaid.

use workflow::ids::TaskId;
use workflow::model::Fate;
use workflow::text::name;
use workflow::views::{History, RunView, TaskView};

use crate::capabilities::text::{escaped, line};

/// Past these, GitHub refuses a diagram, and nobody could read it.
pub const MAX_TASKS: usize = 60;
const MAX_EDGES: usize = 300;
const MAX_STEPS: usize = 150;

/// What is no letter, digit or space becomes one of mermaid's numeric entities.
fn label(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " .,-…".contains(c);
    let entity = |c: char| (!is_plain(c)).then(|| format!("#{};", u32::from(c)));
    // Mermaid takes any line that holds `direction TB` for a statement.
    escaped(&line(text, 50), entity).replace("irection", "irectio#110;")
}

pub fn graph(run: &RunView) -> String {
    let tasks: Vec<&TaskView> = run.tasks.iter().take(MAX_TASKS).collect();
    let node_of = |id: &TaskId| tasks.iter().position(|task| task.id == *id);
    let (mut lines, mut edges) = (vec!["flowchart LR".to_owned()], Vec::new());
    for (node, task) in tasks.iter().enumerate() {
        let (title, status) = (label(&format!("{} - {}", task.id, task.desc)), &task.status);
        lines.push(format!("  n{node}[\"{title}<br>{status}\"]:::{status}"));
        let deps = task.deps.iter().filter_map(node_of);
        edges.extend(deps.map(|dep| format!("  n{dep} --> n{node}")));
    }
    lines.extend(edges.into_iter().take(MAX_EDGES));
    lines.push("  classDef done stroke:#2da44e,stroke-width:2px".into());
    lines.push("  classDef failed stroke:#cf222e,stroke-width:2px".into());
    lines.join("\n")
}

pub fn timeline(history: &History) -> String {
    let mut chart = "gantt\n  dateFormat x\n  axisFormat %H:%M:%S\n  todayMarker off".to_owned();
    for step in history.steps.iter().take(MAX_STEPS) {
        let tag = match step.fate {
            Some(Fate::Passed) => "done, ",
            Some(Fate::Failed | Fate::Errored) => "crit, ",
            None => "",
        };
        let (agent, task) = (name(step.agent), label(step.task.as_deref().unwrap_or("")));
        let end = step.end.unwrap_or(history.updated_at).max(step.start + 1);
        // A line that started with the task's id could start with a keyword.
        chart += &format!("\n  {agent} {task} :{tag}{}, {end}", step.start);
    }
    chart
}

//! A run on one screen.

use std::collections::HashMap;

use serde_json::Value;

use super::{cost, items, number, text};
use crate::text::line;

const TASKS_SHOWN: usize = 10;
const DETAIL_SHOWN: usize = 10;
const DEEPEST: usize = 4;

fn joined(value: &Value, key: &str, width: usize) -> String {
    line(
        &items(value, key)
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(", "),
        width,
    )
}

/// Each task below the last that it depends on, with its depth there.
fn as_tree(tasks: &[Value]) -> Vec<(usize, &Value)> {
    let mut children = HashMap::<Option<&str>, Vec<&Value>>::new();
    tasks.iter().rev().for_each(|task| {
        children
            .entry(items(task, "deps").last().and_then(Value::as_str))
            .or_default()
            .push(task)
    });
    let mut pending: Vec<_> = children
        .remove(&None)
        .into_iter()
        .flatten()
        .map(|task| (0, task))
        .collect();
    let mut tree = Vec::new();
    while let Some((depth, task)) = pending.pop() {
        tree.push((depth, task));
        pending.extend(
            children
                .remove(&Some(text(task, "id")))
                .into_iter()
                .flatten()
                .map(|child| (depth + 1, child)),
        );
    }
    tree.extend(children.into_values().flatten().map(|task| (0, task)));
    tree
}

pub fn headline(run: &Value) -> String {
    let tasks = items(run, "tasks");
    let done = tasks.iter().filter(|task| task["status"] == "done").count();
    let paused = if run["paused"] == true {
        ", paused until your next message"
    } else {
        ""
    };
    let (id, phase) = (text(run, "id"), text(run, "phase").replace('_', " "));
    format!(
        "Run {id}: {phase}{paused} ({done} of {} tasks, score {}, {})",
        tasks.len(),
        run["score"],
        cost(&run["spend"])
    )
}

/// Commands name a run that `has_rivals`.
pub fn render(run: &Value, is_whole: bool, has_rivals: bool) -> Vec<String> {
    let limit = |most: usize| if is_whole { usize::MAX } else { most };
    let ending = if has_rivals {
        format!(" --run {}` to", text(run, "id"))
    } else {
        "` to".into()
    };
    let mut lines = vec![headline(run), format!("  {}", line(text(run, "goal"), 78))];
    lines.extend(
        run["reason"]
            .as_str()
            .map(|reason| format!("  {}", line(reason, 300))),
    );
    let (tasks, waits) = (as_tree(items(run, "tasks")), items(run, "waiting"));
    let urgency = |task: &Value| {
        ["running", "failed", "pending", "skipped"]
            .iter()
            .position(|it| task["status"] == *it)
    };
    let mut chosen: Vec<usize> = (0..tasks.len()).collect();
    chosen.sort_by_key(|position| urgency(tasks[*position].1).unwrap_or(usize::MAX));
    chosen.truncate(limit(if waits.is_empty() {
        TASKS_SHOWN + 5
    } else {
        TASKS_SHOWN / 2
    }));
    chosen.sort_unstable();
    lines.extend(
        chosen
            .iter()
            .flat_map(|position| render_task(tasks[*position])),
    );
    if tasks.len() > chosen.len() {
        lines.push(format!(
            "  … and {} more tasks (pawl status --all)",
            tasks.len() - chosen.len()
        ));
    }
    lines.extend(
        run["unlanded"]
            .as_str()
            .map(|name| format!("  Finished work that is not in your files: git log -p {name}")),
    );
    for waiver in items(run, "waivers") {
        lines.push(format!(
            "  Waived: {} ({})",
            line(text(waiver, "what"), 100),
            line(text(waiver, "reason"), 200)
        ));
    }
    if !items(run, "edited_by_the_person").is_empty() {
        lines.push(format!(
            "  Your own edits: {}",
            joined(run, "edited_by_the_person", 200)
        ));
    }
    for (position, wait) in waits.iter().enumerate().take(limit(4)) {
        lines.push(format!(
            "  Waiting for you: {}",
            line(text(wait, "why"), 600)
        ));
        if position < limit(1) {
            let detail = items(wait, "detail");
            let left_out = detail.len().saturating_sub(limit(DETAIL_SHOWN));
            lines.extend(
                (left_out > 0)
                    .then(|| format!("    … {left_out} lines before these (pawl status --all)")),
            );
            lines.extend(
                detail
                    .iter()
                    .skip(left_out)
                    .filter_map(Value::as_str)
                    .map(|it| format!("    {}", line(it, 200))),
            );
            lines.extend(
                items(wait, "commands")
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|it| format!("    {}", it.replacen("` to", &ending, 1))),
            );
        }
    }
    lines
}

fn render_task((depth, task): (usize, &Value)) -> Vec<String> {
    let id = text(task, "id");
    let state = task["stage"]
        .as_str()
        .map_or(text(task, "status").to_owned(), |stage| {
            format!("running: {stage}")
        });
    let mut notes = vec![text(task, "tier").to_owned()];
    notes.extend(
        Some(number(task, "attempts"))
            .filter(|count| *count > 0)
            .map(|count| format!("{count} failed")),
    );
    notes.extend((number(&task["spend"], "steps") > 0).then(|| cost(&task["spend"])));
    notes.extend(
        (items(task, "deps").len() > 1 || depth > DEEPEST)
            .then(|| format!("after {}", joined(task, "deps", 20))),
    );
    let branch = if depth == 0 {
        id.into()
    } else {
        format!("{}└ {id}", "  ".repeat(depth.min(DEEPEST) - 1))
    };
    let mut lines = vec![format!(
        "  {branch:<10} {state:<17} {} ({})",
        line(text(task, "desc"), 28),
        notes.join(", ")
    )];
    if task["set_aside"] == true {
        lines.push(format!(
            "    Its edits are not in your files: pawl diff {id} shows them"
        ));
    }
    if task["unreviewed"] == true {
        lines.push(format!(
            "    Its edits were never reviewed: pawl diff {id}, pawl revert {id}, or pawl waive to keep them"
        ));
    }
    lines
}

//! A run on one screen.

use std::collections::HashMap;

use workflow::model::Assistant;
use workflow::text::{joined, name};
use workflow::views::{RunView, TaskView, WaitView};

use super::notices::{self, Notice};
use super::{progress, words};
use crate::capabilities::text::line;

const TASKS_SHOWN: usize = 15;
const TASKS_SHOWN_WITH_A_WAIT: usize = 5;
const DETAIL_SHOWN: usize = 10;
const DEEPEST: usize = 4;
const MOST_URGENT_FIRST: [&str; 5] = ["running", "failed", "pending", "skipped", "done"];

/// Each task below the last that it depends on, with its depth there.
fn as_tree(tasks: &[TaskView]) -> Vec<(usize, &TaskView)> {
    let mut children = HashMap::<_, Vec<&TaskView>>::new();
    for task in tasks.iter().rev() {
        children.entry(task.deps.last()).or_default().push(task);
    }
    let mut below = |parent, depth| {
        let tasks = children.remove(&parent).unwrap_or_default();
        tasks.into_iter().map(move |task| (depth, task))
    };
    let (mut pending, mut tree) = (Vec::from_iter(below(None, 0)), Vec::new());
    while let Some((depth, task)) = pending.pop() {
        tree.push((depth, task));
        pending.extend(below(Some(&task.id), depth + 1));
    }
    tree.extend(children.into_values().flatten().map(|task| (0, task)));
    tree
}

pub fn headline(run: &RunView) -> String {
    let paused = match run.paused {
        true => ", paused until your next message",
        false => "",
    };
    let (id, phase, done) = (&run.id, words(run.phase), progress(run));
    let (score, spend) = (run.score, run.spend);
    let assistants = Assistant::names(&run.assistants);
    format!("Run {id}: {phase}{paused} ({done}, score {score}, {spend}) in {assistants}")
}

pub fn render(run: &RunView, is_whole: bool) -> Vec<String> {
    let limit = |most: usize| if is_whole { usize::MAX } else { most };
    let mut lines = vec![headline(run), format!("  {}", line(&run.goal, 78))];
    lines.extend(run.reason.iter().map(|it| format!("  {}", line(it, 300))));
    let most = match run.waiting.is_empty() {
        true => TASKS_SHOWN,
        false => TASKS_SHOWN_WITH_A_WAIT,
    };
    lines.extend(render_tasks(&run.tasks, limit(most)));
    for notice in notices::of_run(run) {
        lines.extend(render_notice(&notice, limit(300), "  "));
    }
    for (position, wait) in run.waiting.iter().enumerate().take(limit(4)) {
        lines.push(format!("  Waiting for you: {}", line(&wait.why, 600)));
        if position < limit(1) {
            lines.extend(render_wait(wait, limit(DETAIL_SHOWN), limit(200)));
        }
    }
    lines
}

fn render_notice(notice: &Notice, width: usize, indent: &str) -> Vec<String> {
    let offers = notice.offers.iter().map(|it| format!("{indent}  {it}"));
    let text = format!("{indent}{}", line(&notice.text, width));
    [text].into_iter().chain(offers).collect()
}

fn render_wait(wait: &WaitView, most: usize, width: usize) -> Vec<String> {
    let (left_out, mut lines) = (wait.detail.len().saturating_sub(most), Vec::new());
    if left_out > 0 {
        lines.push(format!(
            "    … {left_out} lines before these (pawl status --all)"
        ));
    }
    let detail = wait.detail.iter().skip(left_out).chain(&wait.evidence);
    lines.extend(detail.map(|it| format!("    {}", line(it, width))));
    lines.extend(wait.offers.iter().map(|it| format!("    {it}")));
    lines
}

fn render_tasks(tasks: &[TaskView], most: usize) -> Vec<String> {
    let mut chosen: Vec<_> = as_tree(tasks).into_iter().enumerate().collect();
    chosen.sort_by_key(|(_, (_, task))| MOST_URGENT_FIRST.iter().position(|it| *it == task.status));
    chosen.truncate(most);
    chosen.sort_by_key(|(position, _)| *position);
    let mut lines: Vec<String> = chosen.iter().flat_map(|(_, it)| render_task(*it)).collect();
    if let more @ 1.. = tasks.len() - chosen.len() {
        lines.push(format!("  … and {more} more tasks (pawl status --all)"));
    }
    lines
}

fn render_task((depth, task): (usize, &TaskView)) -> Vec<String> {
    let id = &task.id;
    let state = match task.stage {
        Some(stage) => format!("running: {}", name(stage)),
        None => task.status.clone(),
    };
    let mut notes = vec![name(task.tier)];
    notes.extend((task.attempts > 0).then(|| format!("{} failed", task.attempts)));
    notes.extend((task.spend.steps > 0).then(|| task.spend.to_string()));
    if task.deps.len() > 1 || depth > DEEPEST {
        notes.push(format!("after {}", line(&joined(&task.deps, ", "), 20)));
    }
    let branch = match depth {
        0 => id.to_string(),
        _ => format!("{}└ {id}", "  ".repeat(depth.min(DEEPEST) - 1)),
    };
    let (desc, notes) = (line(&task.desc, 28), notes.join(", "));
    let mut lines = vec![format!("  {branch:<10} {state:<17} {desc} ({notes})")];
    if let Some(notice) = notices::of_task(task) {
        lines.extend(render_notice(&notice, usize::MAX, "    "));
    }
    lines
}

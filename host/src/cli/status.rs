//! `pawl status`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{open, say, say_json};
use crate::text::line;

const TASKS_SHOWN: usize = 15;

#[derive(clap::Args)]
pub struct Options {
    /// Every run and every task, not only the latest run and those that are unfinished.
    #[arg(long)]
    all: bool,
}

pub fn show(options: &Options, json: bool) -> Result<()> {
    let app = open()?;
    crate::config::load(&app.project().root)?;
    let mut ids = app.store().runs(u32::MAX)?;
    if !json && !options.all {
        let (latest, open) = (ids.first().cloned(), app.store().open_runs()?);
        ids.retain(|id| Some(id) == latest.as_ref() || open.contains(id));
    }
    let runs = ids.iter().map(|id| app.describe(id)).collect::<Result<Vec<_>>>()?;
    if json {
        say_json(&json!({ "runs": runs }));
    } else if runs.is_empty() {
        say("No runs yet. Open OpenCode, pick the pawl agent and ask for a change.");
    } else {
        let shown = if options.all { usize::MAX } else { TASKS_SHOWN };
        say(&runs.iter().map(|run| render(run, shown).join("\n")).collect::<Vec<_>>().join("\n\n"));
    }
    Ok(())
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

fn joined(value: &Value, key: &str) -> String {
    line(&items(value, key).iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "), 200)
}

fn render(run: &Value, shown: usize) -> Vec<String> {
    let paused = if run["paused"] == true { ", paused until your next message" } else { "" };
    let mut lines = vec![
        format!("Run {}: {}{paused} (score {})", text(run, "id"), text(run, "phase").replace('_', " "), run["score"]),
        format!("  {}", line(text(run, "goal"), 100)),
    ];
    lines.extend(run["reason"].as_str().map(|reason| format!("  {}", line(reason, 300))));

    let tasks = items(run, "tasks");
    let urgency =
        |task: &Value| ["running", "failed", "pending", "skipped"].iter().position(|it| task["status"] == *it);
    let mut chosen: Vec<(usize, &Value)> = tasks.iter().enumerate().collect();
    chosen.sort_by_key(|(_, task)| urgency(task).unwrap_or(usize::MAX));
    chosen.truncate(shown);
    chosen.sort_by_key(|(position, _)| *position);
    lines.extend(chosen.iter().flat_map(|(_, task)| render_task(task)));
    if tasks.len() > chosen.len() {
        lines.push(format!("  … and {} more tasks (pawl status --all)", tasks.len() - chosen.len()));
    }

    lines.extend(
        run["unlanded"].as_str().map(|name| format!("  Finished work that is not in your files: git log -p {name}")),
    );
    for waiver in items(run, "waivers") {
        lines.push(format!("  Waived: {} ({})", line(text(waiver, "what"), 100), line(text(waiver, "reason"), 200)));
    }
    if !items(run, "edited_by_the_person").is_empty() {
        lines.push(format!("  Your own edits: {}", joined(run, "edited_by_the_person")));
    }
    for wait in items(run, "waiting") {
        lines.push(format!("  Waiting for you: {}", line(text(wait, "why"), 600)));
        lines.extend(
            items(wait, "detail")
                .iter()
                .filter_map(Value::as_str)
                .take(shown.max(25))
                .map(|it| format!("    {}", line(it, 200))),
        );
        lines.extend(items(wait, "commands").iter().filter_map(Value::as_str).map(|it| format!("    {it}")));
    }
    lines
}

fn render_task(task: &Value) -> Vec<String> {
    let state = task["stage"].as_str().map_or(text(task, "status").to_owned(), |stage| format!("running: {stage}"));
    let mut notes = vec![text(task, "tier").to_owned()];
    notes.extend(
        task["attempts"].as_u64().filter(|attempts| *attempts > 0).map(|attempts| format!("{attempts} failed")),
    );
    notes.extend(Some(joined(task, "deps")).filter(|deps| !deps.is_empty()).map(|deps| format!("after {deps}")));
    let mut lines =
        vec![format!("  {:<6} {state:<17} {} ({})", text(task, "id"), line(text(task, "desc"), 50), notes.join(", "))];
    if task["set_aside"] == true {
        lines.push(format!("         Its edits are not in your files: pawl diff {} shows them", text(task, "id")));
    }
    if task["unreviewed"] == true {
        let id = text(task, "id");
        lines.push(format!(
            "         Its edits were never reviewed: pawl diff {id}, pawl revert {id}, or pawl waive to keep them"
        ));
    }
    lines
}

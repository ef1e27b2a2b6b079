//! `diff`, `revert` and `verify`.

use std::io::{IsTerminal, Write};

use anyhow::{Result, bail};
use driver::Command;
use serde_json::json;
use workflow::calls::Query;
use workflow::ids::{RunId, TaskId};
use workflow::model::Task;
use workflow::views::{Problem, Verification};

use super::context::{command, open};
use crate::capabilities::terminal::{say, say_done, say_either, say_json};
use crate::capabilities::text::line;
use crate::machine::App;

/// How far back a task is looked for where no run is named.
const RUNS_SEARCHED: u32 = 20;
/// How far back `verify` looks for evidence.
const RUNS_VERIFIED: u32 = 200;

#[derive(clap::Args)]
pub struct TaskOptions {
    /// The task. By default, those of the latest run that a coder worked on.
    task: Option<String>,
    #[arg(long)]
    run: Option<String>,
}

/// The run, and those of its tasks that are meant.
fn tasks_meant(app: &App, options: &TaskOptions) -> Result<(RunId, Vec<TaskId>)> {
    let ids = match &options.run {
        Some(id) => vec![RunId(id.clone())],
        None => app.store().runs(RUNS_SEARCHED)?,
    };
    let is_meant = |task: &&Task| match &options.task {
        Some(id) => *id == task.id().0,
        None => task.baseline.is_some(),
    };
    for id in ids {
        let run = app.run(&id)?;
        let meant = Vec::from_iter(run.tasks.iter().filter(is_meant).map(Task::id).cloned());
        if !meant.is_empty() {
            return Ok((id, meant));
        }
    }
    match &options.task {
        Some(task) => bail!("There is no task {task}. `pawl status` lists them."),
        None => bail!("No task has a change."),
    }
}

pub fn diff(options: &TaskOptions, json: bool) -> Result<()> {
    let app = open()?;
    let (run, tasks) = tasks_meant(&app, options)?;
    let diff = |task: &TaskId| command(&app, &run, Command::Diff(task.clone()));
    let patch = tasks.iter().map(diff).collect::<Result<String>>()?;
    if json {
        say_json(&json!({ "run": run, "tasks": tasks, "diff": patch }));
    } else if std::io::stdout().is_terminal() {
        say(patch.trim_end());
    } else {
        // Piped, it may be on its way to `git apply`, which needs every carriage return.
        std::io::stdout().write_all(patch.as_bytes()).ok();
    }
    Ok(())
}

pub fn revert(options: &TaskOptions, json: bool) -> Result<()> {
    let app = open()?;
    let (run, tasks) = tasks_meant(&app, options)?;
    let [task] = tasks.as_slice() else {
        let tasks = Vec::from_iter(tasks.iter().map(|id| &**id)).join(", ");
        bail!("Run {run} has several changes: {tasks}. Name the task.")
    };
    say_done(&command(&app, &run, Command::Revert(task.clone()))?, json);
    Ok(())
}

pub fn verify(allow_waived: bool, json: bool) -> Result<bool> {
    let app = open()?;
    let runs = app.runs(&app.store().runs(RUNS_VERIFIED)?)?;
    let found: Verification = app.query(&Query::Verify { runs, allow_waived })?;
    let proven = found.proven.len();
    let mut words = match found.verified {
        true => format!("Verified. Changed files with passing evidence: {proven}."),
        false => "Not verified:".into(),
    };
    for Problem { file, problem } in &found.problems {
        words += &format!("\n  {}: {}", line(file, 300), line(problem, 300));
    }
    say_either(json, &found, &words);
    Ok(found.verified)
}

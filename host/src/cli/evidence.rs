//! `diff`, `revert` and `restore`.

use std::io::{IsTerminal, Write};

use anyhow::{Result, bail};
use driver::Command;
use serde_json::json;
use workflow::ids::{RunId, TaskId};
use workflow::model::Task;
use workflow::text::joined;

use super::context::{command, open};
use crate::capabilities::spelling::{self, slashed};
use crate::capabilities::terminal::{say, say_done, say_json};
use crate::machine::App;

/// How far back a task is looked for where no run is named.
const RUNS_SEARCHED: u32 = 20;

#[derive(clap::Args)]
pub struct TaskOptions {
    /// By default, the latest run's.
    task: Option<String>,
    /// By default, the latest with that task.
    #[arg(long)]
    run: Option<String>,
}

#[derive(clap::Args)]
pub struct RevertOptions {
    #[command(flatten)]
    task: TaskOptions,
    /// Every task of the run.
    #[arg(long, conflicts_with = "task")]
    all: bool,
}

#[derive(clap::Args)]
pub struct RestoreOptions {
    #[command(flatten)]
    task: TaskOptions,
    /// By default, all that it destroyed.
    files: Vec<String>,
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
        None => bail!("No coder has changed anything yet. `pawl status` shows the runs."),
    }
}

fn one_task(app: &App, options: &TaskOptions) -> Result<(RunId, TaskId)> {
    let (run, tasks) = tasks_meant(app, options)?;
    let [task] = tasks.as_slice() else {
        let tasks = joined(&tasks, ", ");
        bail!("Run {run} has several changes: {tasks}. Name the task.")
    };
    Ok((run, task.clone()))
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

pub fn revert(options: &RevertOptions, json: bool) -> Result<()> {
    let app = open()?;
    let (run, what) = match options.all {
        true => (tasks_meant(&app, &options.task)?.0, Command::RevertAll),
        false => one_task(&app, &options.task).map(|(run, task)| (run, Command::Revert(task)))?,
    };
    say_done(&command(&app, &run, what)?, json);
    Ok(())
}

pub fn restore(options: RestoreOptions, json: bool) -> Result<()> {
    let app = open()?;
    let (run, task) = one_task(&app, &options.task)?;
    let here = spelling::here()?;
    let files = options
        .files
        .iter()
        .map(|it| slashed(&here.join(it)))
        .collect();
    say_done(&command(&app, &run, Command::Restore(task, files))?, json);
    Ok(())
}

//! `diff`, `revert` and `verify`.

use std::io::{IsTerminal, Write};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::decide::named_run;
use super::{ask, open, say, say_done, say_json};
use crate::app::App;
use crate::wasm::Guest;
use crate::wasm::calls::Input;

/// How far back a task is looked for where no run is named.
const RUNS_SEARCHED: u32 = 20;

#[derive(clap::Args)]
pub struct TaskOptions {
    /// The task. By default, those of the latest run that a coder worked on.
    task: Option<String>,
    #[arg(long)]
    run: Option<String>,
}

/// The run, and those of its tasks that are meant.
fn tasks_meant(app: &App, options: &TaskOptions) -> Result<(String, Vec<String>)> {
    for id in options
        .run
        .clone()
        .map_or_else(|| app.store().runs(RUNS_SEARCHED), |id| Ok(vec![id]))?
    {
        let tasks = named_run(app, &id)?.tasks.into_iter();
        let meant = tasks.filter(|task| {
            options
                .task
                .as_ref()
                .map_or(task.base.is_some(), |id| *id == task.spec.id)
        });
        let meant: Vec<String> = meant.map(|task| task.spec.id).collect();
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
    let patches = tasks.iter().map(|task| {
        ask(
            &app,
            Guest::State,
            Input::Diff(task.clone()),
            Some(run.clone()),
        )
    });
    let patch = patches.collect::<Result<String>>()?;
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
        bail!(
            "Run {run} has several changes: {}. Name the task.",
            tasks.join(", ")
        )
    };
    say_done(
        &ask(&app, Guest::State, Input::Revert(task.clone()), Some(run))?,
        json,
    );
    Ok(())
}

pub fn verify(allow_waived: bool, json: bool) -> Result<bool> {
    let verdict: Value = serde_json::from_str(&ask(
        &open()?,
        Guest::ReviewGate,
        Input::Verify(allow_waived),
        None,
    )?)?;
    let list = |key: &str| verdict[key].as_array().cloned().unwrap_or_default();
    let problems = list("problems");
    if json {
        say_json(&verdict);
    } else if problems.is_empty() {
        say(&format!(
            "Verified. Changed files with passing evidence: {}.",
            list("proven").len()
        ));
    } else {
        say("Not verified:");
        for problem in &problems {
            let field =
                |key: &str| crate::text::line(problem[key].as_str().unwrap_or_default(), 300);
            say(&format!("  {}: {}", field("file"), field("problem")));
        }
    }
    Ok(problems.is_empty())
}

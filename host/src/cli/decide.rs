//! `approve`, `reject`, `waive` and `abort`.

use anyhow::{Context, Result, bail, ensure};
use clap::Args;

use super::{ask, open, say_done};
use crate::app::App;
use crate::wasm::Guest;
use crate::wasm::calls::{Decision, Input, WayOut};
use crate::wasm::events::Choice;
use crate::wasm::model::{Phase, Run};

#[derive(Args)]
pub struct Which {
    /// The task, or the run, where several wait.
    #[arg(value_name = "TASK|RUN")]
    name: Option<String>,
    #[arg(long, conflicts_with = "name")]
    task: Option<String>,
    #[arg(long)]
    run: Option<String>,
    /// Kept in the record, and passed on to the agents.
    #[arg(long)]
    reason: Option<String>,
}

#[derive(Args)]
pub struct Approve {
    #[command(flatten)]
    which: Which,
    /// Have the run follow pawl.json as it is now.
    #[arg(long)]
    reload_config: bool,
    /// Take a result that could not land with conflict markers in your files.
    #[arg(long, conflicts_with_all = ["branch", "reload_config"])]
    markers: bool,
    /// Take a result that could not land as a new branch, by default pawl/RUN.
    #[arg(long, value_name = "NAME", conflicts_with = "reload_config")]
    branch: Option<Option<String>>,
}

#[derive(Args)]
#[command(mut_arg("reason", |reason| reason.required(true)))]
pub struct Waive {
    #[command(flatten)]
    which: Which,
    /// Let this check be red for the rest of the run.
    #[arg(long)]
    check: Option<String>,
}

fn plain(choice: Choice) -> Decision {
    Decision {
        choice,
        task: None,
        check: None,
        reason: None,
        reload_config: false,
        way_out: None,
    }
}

pub fn approve(
    Approve {
        which,
        reload_config,
        markers,
        branch,
    }: Approve,
    json: bool,
) -> Result<()> {
    let way_out = branch
        .map(WayOut::Branch)
        .or(markers.then_some(WayOut::Markers));
    decide(
        which,
        Decision {
            reload_config,
            way_out,
            ..plain(Choice::Approve)
        },
        json,
    )
}

pub fn reject(which: Which, json: bool) -> Result<()> {
    decide(which, plain(Choice::Reject), json)
}

pub fn waive(Waive { which, check }: Waive, json: bool) -> Result<()> {
    ensure!(
        which
            .reason
            .as_ref()
            .is_some_and(|reason| !reason.trim().is_empty()),
        "--reason is empty. Say why."
    );
    decide(
        which,
        Decision {
            check,
            ..plain(Choice::Waive)
        },
        json,
    )
}

pub fn abort(which: Which, json: bool) -> Result<()> {
    decide(which, plain(Choice::Abort), json)
}

fn decide(
    Which {
        name,
        task,
        run,
        reason,
    }: Which,
    decision: Decision,
    json: bool,
) -> Result<()> {
    let app = open()?;
    let (run, task) = match name {
        Some(name) if app.view(&name)?.is_some() => (Some(name), None),
        name => (run, name.or(task)),
    };
    let run = match run {
        Some(id) => named_run(&app, &id)?.id,
        None => run_meant(&app, decision.choice)?,
    };
    let reason = reason.map(|reason| secrets::redact(&reason).into_owned());
    say_done(
        &ask(
            &app,
            Guest::Dag,
            Input::Decision(Decision {
                task,
                reason,
                ..decision
            }),
            Some(run),
        )?,
        json,
    );
    Ok(())
}

pub fn named_run(app: &App, id: &str) -> Result<Run> {
    app.view(id)?
        .with_context(|| format!("There is no run {id}. `pawl status --all` lists them."))
}

/// The run that waits, or else the unfinished one. One that a live session holds goes before one that was left,
/// and between two live ones Pawl does not guess.
fn run_meant(app: &App, choice: Choice) -> Result<String> {
    let open = app
        .store()
        .open_runs()?
        .iter()
        .filter_map(|id| app.view(id).transpose())
        .collect::<Result<Vec<Run>>>()?;
    let held = app.held_leases();
    let rank = |run: &Run| {
        let is_unfinished = !matches!(run.phase, Phase::Done | Phase::Failed | Phase::Aborted);
        (
            choice != Choice::Abort && !run.waits.is_empty(),
            is_unfinished,
            is_unfinished && held.contains(&run.owner.lease),
        )
    };
    let best = open.iter().map(rank).max();
    let ids: Vec<String> = open
        .iter()
        .filter(|run| Some(rank(run)) == best)
        .map(|run| run.id.clone())
        .collect();
    if let (Some((.., true)), [_, _, ..]) = (best, ids.as_slice()) {
        bail!(
            "Several runs are under way: {}. Name one with --run.",
            ids.join(", ")
        );
    }
    ids.into_iter()
        .next()
        .or(app.store().runs(1)?.pop())
        .context("Nothing waits for you: this project has no runs.")
}

//! `approve`, `reject`, `waive` and `abort`.

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use driver::{Call, Command};
use workflow::calls::Decision;
use workflow::ids::{RunId, TaskId};
use workflow::model::{Choice, Run, WayOut};
use workflow::text::joined;

use super::context::{command, handle, open};
use crate::capabilities::terminal::say_done;
use crate::capabilities::text::redact;
use crate::machine::App;
use crate::views::notices::aimed;

#[derive(Args)]
pub struct Which {
    /// Needed where several wait.
    #[arg(value_name = "TASK|RUN")]
    name: Option<String>,
    /// The task.
    #[arg(long, conflicts_with = "name")]
    task: Option<String>,
    /// The run.
    #[arg(long)]
    run: Option<String>,
    /// Why. Required for waive. A coder that tries again, or a new plan, is told of it.
    #[arg(long)]
    reason: Option<String>,
}

#[derive(Args)]
pub struct Approve {
    #[command(flatten)]
    which: Which,
    /// Make the run use pawl.json as it is now.
    #[arg(long)]
    reload_config: bool,
    /// Write a result that could not land into your files, with conflict markers.
    #[arg(long, conflicts_with_all = ["branch", "reload_config"])]
    markers: bool,
    /// Put a result that could not land on a new branch, by default pawl/RUN.
    #[arg(long, value_name = "NAME", conflicts_with = "reload_config")]
    branch: Option<Option<String>>,
    /// Add the receipt of the last `/pawl review REF` to the commits that it covers.
    #[arg(long, conflicts_with_all = ["branch", "markers", "reload_config", "name", "task", "run"])]
    receipts: bool,
}

#[derive(Args)]
#[command(mut_arg("reason", |reason| reason.required(true)))]
pub struct Waive {
    #[command(flatten)]
    which: Which,
    /// Let this check fail for the rest of the run.
    #[arg(long)]
    check: Option<String>,
}

fn add_receipts(json: bool) -> Result<()> {
    let app = open()?;
    let offer = app.latest_receipt_offer()?;
    let said = match (offer.commits.is_empty(), offer.not_taken()) {
        (true, Some(why)) => bail!(why),
        (true, None) => "No commit lacks a receipt that the review could give it.".into(),
        (false, _) => {
            app.add_receipts(&offer)?;
            offer.taken()
        }
    };
    say_done(&said, json);
    Ok(())
}

pub fn approve(options: Approve, json: bool) -> Result<()> {
    if options.receipts {
        return add_receipts(json);
    }
    let markers = options.markers.then_some(WayOut::Markers);
    let decision = Decision {
        reload_config: options.reload_config,
        way_out: options.branch.map(WayOut::Branch).or(markers),
        ..Decision::new(Choice::Approve)
    };
    decide(options.which, decision, json)
}

pub fn waive(Waive { which, check }: Waive, json: bool) -> Result<()> {
    let reason = which.reason.as_deref().unwrap_or_default();
    ensure!(!reason.trim().is_empty(), "--reason is empty. Say why.");
    let is_bare = [&which.name, &which.task, &which.run, &check]
        .iter()
        .all(|it| it.is_none());
    let app = open()?;
    let is_quiet = app.open_runs()?.iter().all(|it| it.has_ended());
    if is_bare && is_quiet && !app.unreviewed_edits()?.is_empty() {
        let reply = handle(&app, Call::Accept)?;
        ensure!(!reply.refused, reply.text);
        say_done(&reply.text, json);
        return Ok(());
    }
    let decision = Decision::new(Choice::Waive);
    decide(which, Decision { check, ..decision }, json)
}

pub fn decide(which: Which, mut decision: Decision, json: bool) -> Result<()> {
    let app = open()?;
    let (run, task) = match which.name {
        Some(name) if app.ledger.run(&name)?.is_some() => (Some(name), None),
        name => (which.run, name.or(which.task)),
    };
    let run = match run {
        Some(id) => app.run(&id)?.id.clone(),
        None => run_meant(&app, decision.choice)?,
    };
    decision.task = task.map(TaskId);
    decision.reason = which.reason.as_deref().map(redact);
    let said = command(&app, &run, Command::Decide(decision));
    let has_rivals = app.store().open_runs()?.iter().any(|it| *it != run);
    let aim = |text: String| if has_rivals { aimed(&text, &run) } else { text };
    match said {
        Ok(text) => say_done(&aim(text), json),
        Err(refusal) => bail!(aim(format!("{refusal:#}"))),
    }
    Ok(())
}

/// The run that waits, or else the unfinished one. One that a live session holds goes before one
/// that was left, and between two live ones Pawl does not guess.
fn run_meant(app: &App, choice: Choice) -> Result<RunId> {
    let (mut open, held) = (app.open_runs()?, app.held_leases());
    let rank = |run: &Run| {
        let waits = choice != Choice::Abort && !run.waits.is_empty();
        let is_live = !run.has_ended() && run.is_tended(&held);
        (waits, !run.has_ended(), is_live)
    };
    let best = open.iter().map(|run| rank(run)).max();
    open.retain(|run| Some(rank(run)) == best);
    if open.len() > 1 && matches!(best, Some((.., true))) {
        let ids = joined(open.iter().map(|run| &run.id), ", ");
        bail!("Several runs are under way: {ids}. Name one with --run.");
    }
    let first = open.first().map(|run| run.id.clone());
    first
        .or(app.store().runs(1)?.pop())
        .context("Nothing waits for you: this project has no runs.")
}

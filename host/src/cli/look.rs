//! `report`, `insights` and `dashboard`.

use anyhow::{Context, Result};
use serde_json::json;
use workflow::ids::RunId;

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::views::insights::Tally;
use crate::views::{dashboard, pull_request, report};

#[derive(clap::Args)]
pub struct ReportOptions {
    /// By default, the latest.
    #[arg(value_name = "RUN")]
    name: Option<String>,
    /// The same as RUN.
    #[arg(long, conflicts_with = "name")]
    run: Option<String>,
    /// Report the commits since REF instead.
    #[arg(long, value_name = "REF", conflicts_with_all = ["name", "run"])]
    base: Option<String>,
    /// Accept work that passed by a waiver.
    #[arg(long, requires = "base")]
    allow_waived: bool,
}

pub fn report(options: ReportOptions, json: bool) -> Result<()> {
    let app = open()?;
    if let Some(base) = &options.base {
        let view = app.verify_branch(base, "HEAD", options.allow_waived)?;
        say_either(json, &view, &pull_request::markdown(&view));
        return Ok(());
    }
    let run = options
        .name
        .or(options.run)
        .map(RunId)
        .or(app.store().runs(1)?.pop());
    let run = run.context("There is nothing to report: this project has no runs.")?;
    let history = app.ledger.history(&run)?;
    say_either(json, &history, &report::markdown(&history));
    Ok(())
}

pub fn insights(json: bool) -> Result<()> {
    let (app, mut tally) = (open()?, Tally::default());
    for id in app.store().runs(u32::MAX)? {
        tally.add(&Tally::of(&app.ledger.history(&id)?));
    }
    let insights = tally.insights(&app.store().spend_outside_runs()?);
    say_either(json, &insights, &insights.to_string());
    Ok(())
}

pub fn dashboard(port: u16, json: bool) -> Result<()> {
    dashboard::serve(open()?, port, |url| {
        let words = format!("The dashboard is at {url} until you press Ctrl+C.");
        say_either(json, &json!({ "url": url }), &words);
    })
}

//! `report`, `insights` and `dashboard`.

use anyhow::{Context, Result};
use serde_json::json;
use workflow::ids::RunId;

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::views::insights::Tally;
use crate::views::{dashboard, report};

pub fn report(run: Option<String>, json: bool) -> Result<()> {
    let app = open()?;
    let run = run.map(RunId).or(app.store().runs(1)?.pop());
    let run = run.context("There is nothing to report: this project has no runs.")?;
    let history = app.ledger.history(&run)?;
    say_either(json, &history, &report::markdown(&history));
    Ok(())
}

pub fn insights(json: bool) -> Result<()> {
    let (app, mut tally) = (open()?, Tally::default());
    for id in app.store().runs(u32::MAX)? {
        tally.add(&app.ledger.history(&id)?);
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

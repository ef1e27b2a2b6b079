//! `report`, `insights` and `dashboard`.

use anyhow::{Context, Result};
use serde_json::json;
use workflow::ids::RunId;

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::views::insights::Insights;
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
    let (app, mut spends, mut steps) = (open()?, Vec::new(), Vec::new());
    for id in app.store().runs(u32::MAX)? {
        let history = app.ledger.history(&id)?;
        spends.push(history.run.spend);
        steps.extend(history.steps);
    }
    let insights = Insights::of(&spends, &steps);
    say_either(json, &insights, &insights.to_string());
    Ok(())
}

pub fn dashboard(port: u16, json: bool) -> Result<()> {
    dashboard::serve(open()?, port, |url| {
        let words = format!("The dashboard is at {url} until you press Ctrl+C.");
        say_either(json, &json!({ "url": url }), &words);
    })
}

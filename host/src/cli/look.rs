//! `report`, `insights` and `dashboard`.

use anyhow::{Context, Result};
use serde_json::json;

use super::{open, say, say_json};
use crate::views::{dashboard, insights, report};

pub fn report(run: Option<String>, json: bool) -> Result<()> {
    let app = open()?;
    let history = app.history(
        &run.or(app.store().runs(1)?.pop())
            .context("There is nothing to report: this project has no runs.")?,
    )?;
    if json {
        say_json(&history)
    } else {
        say(&report::markdown(&history))
    }
    Ok(())
}

pub fn insights(json: bool) -> Result<()> {
    let app = open()?;
    let slim = |id: &String| {
        app.history(id)
            .map(|run| json!({ "steps": run["steps"], "spend": run["spend"] }))
    };
    let insights = insights::of(
        &app.store()
            .runs(u32::MAX)?
            .iter()
            .map(slim)
            .collect::<Result<Vec<_>>>()?,
    );
    if json {
        say_json(&insights)
    } else {
        say(&insights::tables(&insights))
    }
    Ok(())
}

pub fn dashboard(port: u16, json: bool) -> Result<()> {
    dashboard::serve(open()?, port, |url| {
        if json {
            say_json(&json!({ "url": url }))
        } else {
            say(&format!(
                "The dashboard is at {url} until you press Ctrl+C."
            ))
        }
    })
}

//! `pawl status`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use serde_json::json;
use workflow::views::RunView;
use workflow::wording::commands;

use super::context::{await_event, open};
use crate::capabilities::config;
use crate::capabilities::terminal::{say, say_json};
use crate::machine::App;
use crate::views::status::{headline, render};

const SCREEN_LINES: usize = 22;
const OTHER_RUNS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Every run and every task, not only the latest run and those that are unfinished.
    #[arg(long)]
    all: bool,
    /// Show it again whenever it changes.
    #[arg(long)]
    watch: bool,
}

pub fn show(options: &Options, json: bool) -> Result<()> {
    let mut app = open()?;
    config::load(&app.project().root)?;
    loop {
        let seen = app.store().last_event(None)?;
        if options.watch && !json && std::io::stdout().is_terminal() {
            write!(std::io::stdout(), "\x1b[H\x1b[2J")?;
        }
        show_once(&app, options.all, json)?;
        if !options.watch {
            return Ok(());
        }
        await_event(&mut app, seen)?;
    }
}

fn show_once(app: &App, all: bool, json: bool) -> Result<()> {
    let (mut ids, open) = (app.store().runs(u32::MAX)?, app.store().open_runs()?);
    if !json && !all {
        let latest = ids.first().cloned();
        ids.retain(|id| Some(id) == latest.as_ref() || open.contains(id));
    }
    let runs = Vec::from_iter(app.runs(&ids)?.iter().map(|run| RunView::of(run)));
    let edits = app.unreviewed_edits()?;
    if json {
        let mut status = json!({ "runs": runs });
        if !edits.is_empty() {
            status["unreviewed_edits"] = json!(Vec::from_iter(edits.iter().map(|it| &it.path)));
        }
        say_json(&status);
        return Ok(());
    }
    if runs.is_empty() {
        say("No runs yet. Ask for a change in `pawl claude`, or of OpenCode's pawl agent.");
    } else {
        say(&screen(runs, all, open.len() > 1));
    }
    if !edits.is_empty() {
        say(&commands::unreviewed(&edits));
    }
    Ok(())
}

fn screen(mut runs: Vec<RunView>, all: bool, has_rivals: bool) -> String {
    let mut rest = Vec::new();
    if !all {
        runs.sort_by_key(|run| run.waiting.is_empty());
        let height = |run| render(run, false, false).len();
        let is_crowded = runs.iter().take(2).map(height).sum::<usize>() > SCREEN_LINES;
        rest = runs.split_off(runs.len().min(if is_crowded { 1 } else { 2 }));
    }
    let shown = runs.iter().map(|run| render(run, all, has_rivals));
    let mut parts: Vec<String> = shown.map(|lines| lines.join("\n")).collect();
    if !rest.is_empty() {
        let headlines = Vec::from_iter(rest.iter().take(OTHER_RUNS_SHOWN).map(headline)).join("\n");
        let count = rest.len();
        parts.push(format!(
            "Other runs: {count} (pawl status --all):\n{headlines}"
        ));
    }
    parts.join("\n\n")
}

//! `pawl status`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use serde_json::json;
use workflow::ids::RunId;
use workflow::views::RunView;
use workflow::wording::commands;

use super::context::{await_event, open};
use crate::capabilities::config;
use crate::capabilities::terminal::{say, say_json};
use crate::machine::App;
use crate::views::notices::{aim_waits, aimed};
use crate::views::status::{headline, render};

const SCREEN_LINES: usize = 22;
const OTHER_RUNS_SHOWN: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Every run and task, with nothing cut.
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
    let latest = ids.first().cloned();
    // A command that names no run could be taken for another one.
    let has_rivals = |id: &RunId| open.iter().chain(&latest).any(|it| it != id);
    if !json && !all {
        ids.retain(|id| Some(id) == latest.as_ref() || open.contains(id));
    }
    let mut runs = Vec::from_iter(app.runs(&ids)?.iter().map(|run| RunView::of(run)));
    let edits = app.unreviewed_edits()?;
    if json {
        let with_rivals = runs.iter_mut().filter(|run| has_rivals(&run.id));
        with_rivals.for_each(aim_waits);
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
        say(&screen(runs, all, has_rivals));
    }
    if !edits.is_empty() {
        say(&commands::unreviewed(&edits));
    }
    Ok(())
}

fn screen(mut runs: Vec<RunView>, all: bool, has_rivals: impl Fn(&RunId) -> bool) -> String {
    let mut rest = Vec::new();
    if !all {
        runs.sort_by_key(|run| run.waiting.is_empty());
        let height = |run| render(run, false).len();
        let is_crowded = runs.iter().take(2).map(height).sum::<usize>() > SCREEN_LINES;
        rest = runs.split_off(runs.len().min(if is_crowded { 1 } else { 2 }));
    }
    let shown = |run: &RunView| match render(run, all).join("\n") {
        text if has_rivals(&run.id) => aimed(&text, &run.id),
        text => text,
    };
    let mut parts: Vec<String> = runs.iter().map(shown).collect();
    if !rest.is_empty() {
        let headlines = Vec::from_iter(rest.iter().take(OTHER_RUNS_SHOWN).map(headline)).join("\n");
        let count = rest.len();
        parts.push(format!(
            "Other runs: {count} (pawl status --all):\n{headlines}"
        ));
    }
    parts.join("\n\n")
}

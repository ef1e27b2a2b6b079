//! The routes under `/api/` that read the store.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use workflow::ids::RunId;
use workflow::model::Phase;
use workflow::views::History;

use super::change;
use crate::machine::App;
use crate::views::insights::Tally;
use crate::views::notices::{self, aim_offers, aim_waits};

const RUNS_LISTED: usize = 200;
const CATCHES_LISTED: usize = 20;

pub struct Records {
    app: App,
    summaries: HashMap<RunId, Summary>,
    /// The run that was asked for last, with the number of its last event.
    latest: Option<(i64, History)>,
}

/// What the overview needs of a run, as of this event.
struct Summary {
    event: i64,
    line: Value,
    tally: Tally,
    /// Newest first.
    catches: Vec<Value>,
}

impl Summary {
    fn of(event: i64, history: &History) -> Self {
        let run = &history.run;
        let has_ended = matches!(run.phase, Phase::Done | Phase::Failed | Phase::Aborted);
        let is_unlanded = has_ended && run.unlanded.is_some();
        let has_leftovers = is_unlanded || run.tasks.iter().any(|it| it.unreviewed);
        let line = json!({
            "id": run.id,
            "goal": run.goal,
            "phase": run.phase,
            "started_at": run.started_at,
            "waits": !run.waiting.is_empty(),
            "has_leftovers": has_leftovers,
        });
        let catches = history.catches.iter().rev().take(CATCHES_LISTED);
        let catches = catches.map(|it| json!({ "run": run.id, "catch": it }));
        Self {
            event,
            line,
            tally: Tally::of(history),
            catches: catches.collect(),
        }
    }
}

impl Records {
    pub fn new(app: App) -> Self {
        Self {
            app,
            summaries: HashMap::new(),
            latest: None,
        }
    }

    pub fn at(&mut self, path: &str) -> Result<Value> {
        self.app.notice_database()?;
        match path.split('/').collect::<Vec<_>>()[..] {
            ["api", "version"] => {
                let store = self.app.store();
                let (event, writes) = (store.last_event(None)?, store.data_version()?);
                Ok(json!(format!("{event} {writes}")))
            }
            ["api", "runs"] => self.overview(),
            ["api", "runs", run] => self.run(run),
            ["api", "runs", run, "change"] => {
                let run = self.app.run(run)?;
                Ok(json!(change::of_run(&self.app.project().git, &run)?))
            }
            ["api", "runs", run, "diff", position] => {
                let attempt = self.history(run)?.attempts.get(position.parse::<usize>()?);
                let attempt = attempt.cloned().context("There is no such attempt.")?;
                Ok(json!(change::of_attempt(&self.app.project().git, attempt)?))
            }
            // The oldest records make room for new ones, so there may be none.
            ["api", "details", digest] => {
                let record = self.app.store().recorded(&format!("detail {digest}"))?;
                Ok(serde_json::from_str(record.as_deref().unwrap_or("null"))?)
            }
            _ => bail!("There is no such page."),
        }
    }

    fn history(&mut self, run: &str) -> Result<&History> {
        let last = self.app.store().last_event(Some(run))?;
        let is_current = |(at, it): &(i64, History)| *at == last && *it.run.id == *run;
        let history = match self.latest.take().filter(is_current) {
            Some((_, history)) => history,
            None => self.app.ledger.history(run)?,
        };
        Ok(&self.latest.insert((last, history)).1)
    }

    /// Each command in it names the run, since another may begin before it is pasted.
    fn run(&mut self, id: &str) -> Result<Value> {
        let mut history = self.history(id)?.clone();
        let run = &mut history.run;
        aim_waits(run);
        let mut all = Vec::from_iter(run.tasks.iter().filter_map(notices::of_task));
        all.extend(notices::of_run(run));
        for notice in &mut all {
            aim_offers(&mut notice.offers, &run.id);
        }
        let mut view = json!(history);
        view["notices"] = json!(all);
        Ok(view)
    }

    fn overview(&mut self) -> Result<Value> {
        let ids = self.app.store().runs(u32::MAX)?;
        let mut known = std::mem::take(&mut self.summaries);
        let (mut runs, mut older) = (Vec::new(), Vec::new());
        let (mut tally, mut catches) = (Tally::default(), Vec::new());
        for id in ids {
            let event = self.app.store().last_event(Some(&id))?;
            let summary = match known.remove(&id).filter(|it| it.event == event) {
                Some(summary) => summary,
                None if self.latest.as_ref().is_some_and(|(_, it)| it.run.id == id) => {
                    Summary::of(event, self.history(&id)?)
                }
                // The run that is being read stays at hand, whatever the others do.
                None => Summary::of(event, &self.app.ledger.history(&id)?),
            };
            tally.add(&summary.tally);
            let room = CATCHES_LISTED - catches.len();
            catches.extend(summary.catches.iter().take(room).cloned());
            match runs.len() < RUNS_LISTED {
                true => runs.push(summary.line.clone()),
                false => older.push(id.clone()),
            }
            self.summaries.insert(id, summary);
        }
        let project = self.app.project();
        Ok(json!({
            "project": project.root.file_name().unwrap_or_default().to_string_lossy(),
            "folder": project.git.to_repository(""),
            "runs": runs,
            "older": older,
            "catches": catches,
            "insights": tally.insights(&self.app.store().spend_outside_runs()?),
        }))
    }
}

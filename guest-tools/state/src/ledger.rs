//! Folds each run's events, and appends new ones that are lawful and not out of date.

use std::collections::BTreeMap;

pub use capabilities::store::Row;
use serde_json::{Value, json};
use workflow::*;

/// How many folded runs are kept before the closed ones are forgotten.
const RUNS_KEPT: usize = 16;

/// The `store` interface of `wit/core/capabilities.wit`.
pub trait Store {
    fn read(&self, run: &str, skip: u32) -> Result<Vec<Row>, String>;
    fn append(&self, run: &str, rows: &[Row], open: bool) -> Result<(), String>;
    fn note_trial(&self, trial: &Trial) -> Result<(), String>;
    fn open_runs(&self) -> Result<Vec<String>, String>;
    fn bind(&self, session: &str, run: &str) -> Result<(), String>;
}

pub struct Ledger<S> {
    store: S,
    /// Each run with the number of its events that have been folded.
    runs: BTreeMap<String, (Run, u32)>,
}

fn encode(event: &Event, at: u64) -> Result<Row, String> {
    let value = serde_json::to_value(event).map_err(|error| error.to_string())?;
    let kind = value
        .get("kind")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned();
    Ok(Row {
        at,
        kind,
        payload: value.get("payload").unwrap_or(&Value::Null).to_string(),
    })
}

pub fn decode(id: &str, number: u32, row: &Row) -> Result<Event, String> {
    serde_json::from_str(&format!(
        r#"{{"kind":{},"payload":{}}}"#,
        json!(row.kind),
        row.payload
    ))
    .map_err(|error| {
        format!(
            "Event {number} of run {id} in .pawl/pawl.db is damaged, or from a newer Pawl: {error}"
        )
    })
}

pub fn fold_one(id: &str, run: Option<Run>, event: &Event, at: u64) -> Result<Run, String> {
    match (run, event) {
        (Some(mut run), _) => {
            fold::apply(&mut run, event);
            Ok(run)
        }
        (None, Event::Started(started)) => fold::start(id, at, started),
        (None, _) => Err(format!("Run {id} does not begin with its start.")),
    }
}

impl<S: Store> Ledger<S> {
    pub fn new(store: S) -> Self {
        Self {
            store,
            runs: BTreeMap::new(),
        }
    }

    /// The run as the store has it now. Only rows that have been read back are folded, so a write that is rolled
    /// back leaves no trace here.
    pub fn view(&mut self, id: &str) -> Result<Option<&Run>, String> {
        let rows = self
            .store
            .read(id, self.runs.get(id).map_or(0, |(_, folded)| *folded))?;
        if !rows.is_empty() {
            let (mut run, mut folded) = self
                .runs
                .remove(id)
                .map_or((None, 0), |(run, folded)| (Some(run), folded));
            for row in &rows {
                folded += 1;
                run = Some(fold_one(id, run, &decode(id, folded, row)?, row.at)?);
            }
            if self.runs.len() >= RUNS_KEPT {
                self.runs.retain(|_, (run, _)| run.is_open());
            }
            self.runs
                .extend(run.map(|run| (id.to_owned(), (run, folded))));
        }
        Ok(self.runs.get(id).map(|(run, _)| run))
    }

    /// The host calls this inside one write transaction.
    pub fn accept(
        &mut self,
        id: &str,
        revision: u32,
        events: &[Event],
        now: u64,
        held: &[String],
    ) -> Result<bool, String> {
        let mut run = self.view(id)?.cloned();
        if !events.iter().all(fold::is_note)
            && run.as_ref().map_or(0, |run| run.revision) != revision
        {
            return Ok(false);
        }
        let starts_task = events
            .iter()
            .any(|event| matches!(event, Event::TaskStarted(_)));
        let others = if starts_task {
            self.other_open_runs(id)?
        } else {
            Vec::new()
        };
        let (mut rows, mut settled, mut sessions, mut trials) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for event in events {
            if let Some(run) = &run {
                admit::admit(run, event)?;
                trials.extend(routing::trial(run, event, now));
                if matches!(event, Event::TaskStarted(_))
                    && next::occupant(run, &others, held).is_some()
                {
                    return Ok(false);
                }
            }
            match event {
                Event::Started(Started { owner, .. }) | Event::Adopted(owner) => {
                    sessions.push(&owner.session)
                }
                Event::Bound(bound) => sessions.push(&bound.session),
                Event::Based(based) => {
                    settled.extend(based.absorbs.iter().filter(|task| task.run != id))
                }
                _ => {}
            }
            run = Some(fold_one(id, run, event, now)?);
            rows.push(encode(event, now)?);
        }
        for TaskRef { run: other, task } in settled {
            let revision = self.view(other)?.map_or(0, |run| run.revision);
            self.accept(other, revision, &[Event::Settled(task.clone())], now, held)?;
        }
        self.store
            .append(id, &rows, run.is_some_and(|run| run.is_open()))?;
        trials
            .iter()
            .try_for_each(|trial| self.store.note_trial(trial))?;
        sessions
            .into_iter()
            .try_for_each(|session| self.store.bind(session, id))?;
        Ok(true)
    }

    fn other_open_runs(&mut self, id: &str) -> Result<Vec<Run>, String> {
        let mut runs = Vec::new();
        for other in self.store.open_runs()?.iter().filter(|other| *other != id) {
            runs.extend(self.view(other)?.cloned());
        }
        Ok(runs)
    }
}

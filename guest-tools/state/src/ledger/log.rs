//! Folds each run's events, and appends new ones that are lawful and not out of date.

use std::collections::BTreeMap;
use std::sync::Arc;

use workflow::calls::{Next, Outlook};
use workflow::events::{Event, TaskRef};
use workflow::ids::{LeaseId, RunId};
use workflow::model::Run;

use crate::ledger::admit::admit;
use crate::ledger::records;
use crate::ledger::rows::{Store, decode, encode, fold};

/// How many folded runs are kept before the closed ones are forgotten.
const RUNS_KEPT: usize = 16;

#[derive(Clone)]
pub struct Ledger<S> {
    store: S,
    /// Each run with the number of its events that have been folded.
    runs: BTreeMap<RunId, (Arc<Run>, u32)>,
}

impl<S: Store> Ledger<S> {
    pub fn new(store: S) -> Self {
        let runs = BTreeMap::new();
        Self { store, runs }
    }

    /// The run as the store has it now. Only rows that have been read back are folded,
    /// so a write that is rolled back leaves no trace here.
    pub fn view(&mut self, id: &RunId) -> Result<Option<Arc<Run>>, String> {
        let mut folded = self.runs.get(id).map_or(0, |(_, folded)| *folded);
        let rows = self.store.read(id, folded)?;
        if !rows.is_empty() {
            let known = self.runs.remove(id);
            let mut run = known.map(|(run, _)| Arc::unwrap_or_clone(run));
            for row in &rows {
                folded += 1;
                run = Some(fold(id, run, decode(id, folded, row)?, row.at)?);
            }
            if self.runs.len() >= RUNS_KEPT {
                self.runs.retain(|_, (run, _)| run.is_open());
            }
            self.runs
                .extend(run.map(|run| (id.clone(), (run.into(), folded))));
        }
        Ok(self.runs.get(id).map(|(run, _)| run.clone()))
    }

    pub fn next(&mut self, id: &RunId, outlook: &Outlook) -> Result<Next, String> {
        let missing = || format!("There is no run {id}.");
        let run = self.view(id)?.ok_or_else(missing)?;
        Ok(crate::next::next(&run, &self.others(id)?, outlook))
    }

    /// The host calls this inside one write transaction.
    pub fn append(
        &mut self,
        id: &RunId,
        revision: u32,
        events: &[Event],
        now: u64,
        held: &[LeaseId],
    ) -> Result<bool, String> {
        let mut run = self.view(id)?.map(Arc::unwrap_or_clone);
        let is_outdated = run.as_ref().map_or(0, |run| run.revision) != revision;
        if is_outdated && !events.iter().all(Event::is_note) {
            return Ok(false);
        }
        let (mut rows, mut settled, mut sessions, mut learnt) = (vec![], vec![], vec![], vec![]);
        for event in events {
            if let Some(run) = &run {
                admit(run, event)?;
                learnt.extend(records::of(run, event, now));
                let takes_tree = matches!(event, Event::TaskStarted(_) | Event::Reopened(Some(_)))
                    && !run.in_worktrees();
                if takes_tree && run.occupant(&self.others(id)?, held).is_some() {
                    return Ok(false);
                }
            }
            match event {
                Event::Started(started) => sessions.push(&started.owner.session),
                Event::Adopted(owner) => sessions.push(&owner.session),
                Event::Bound { session, .. } => sessions.push(session),
                Event::Based(based) => settled.extend(&based.absorbs),
                _ => {}
            }
            run = Some(fold(id, run, event.clone(), now)?);
            rows.push(encode(event, now));
        }
        for TaskRef { run: other, task } in settled.into_iter().filter(|it| it.run != *id) {
            let revision = self.view(other)?.map_or(0, |run| run.revision);
            self.append(other, revision, &[Event::Settled(task.clone())], now, held)?;
        }
        self.store
            .append(id, &rows, run.is_some_and(|it| it.is_open()))?;
        learnt.iter().try_for_each(|it| self.store.add_record(it))?;
        sessions.iter().try_for_each(|it| self.store.bind(it, id))?;
        Ok(true)
    }

    /// The other open runs.
    fn others(&mut self, id: &RunId) -> Result<Vec<Arc<Run>>, String> {
        let mut runs = Vec::new();
        for other in self.store.open_runs()?.iter().filter(|it| *it != id) {
            runs.extend(self.view(other)?);
        }
        Ok(runs)
    }
}

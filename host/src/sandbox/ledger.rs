//! The one long-lived instance of `state`, which keeps the folded runs, and what it said last.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use anyhow::{Error, Result};
use parking_lot::Mutex;
use wasmtime::component::{ComponentNamedList, Lift, Lower};
use workflow::calls::{Next, Outlook, Permit};
use workflow::events::Event;
use workflow::ids::{LeaseId, WorktreeId};
use workflow::json::Json;
use workflow::model::Run;
use workflow::views::History;

use super::bindings::Told;
use super::guests::{Guest, Guests, Instance};
use crate::capabilities::clock::now;
use crate::capabilities::git::Git;
use crate::capabilities::project::Project;

/// Each step of a call reads the open runs, and there are seldom more.
const RUNS_KEPT: usize = 6;

/// A permit, in the forms that the hook needs.
pub struct KeptPermit {
    pub(super) json: String,
    pub worktree: Option<Git>,
    pub scratch: Option<String>,
    /// The name of its agent's throw-away copy, and the permit that holds there.
    pub copy: Option<(WorktreeId, Box<KeptPermit>)>,
}

impl KeptPermit {
    pub fn new(project: &Project, permit: Permit) -> Result<Self> {
        let worktree = permit
            .worktree
            .as_ref()
            .map(|id| project.checkout(Some(id)));
        let in_copy = permit.in_copy().filter(|_| !permit.is_in_copy());
        let in_copy = in_copy.map(|it| Self::new(project, it)).transpose()?;
        Ok(Self {
            json: permit.to_json(),
            worktree: worktree.transpose()?,
            scratch: permit.scratch,
            copy: permit.copy.zip(in_copy.map(Box::new)),
        })
    }
}

pub struct Ledger {
    guests: Arc<Guests>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    instance: Option<Instance>,
    /// Each with the number of its last event, the latest first.
    runs: VecDeque<(i64, Arc<Run>)>,
    /// By session, as of this version of the database.
    permits: HashMap<String, Option<Arc<KeptPermit>>>,
    data_version: i64,
}

impl Ledger {
    pub fn new(guests: Arc<Guests>) -> Self {
        let kept = Mutex::default();
        Self { guests, kept }
    }

    /// After any error the instance is dropped, since what it has folded may have been rolled back.
    fn with<T>(&self, kept: &mut Kept, work: impl FnOnce(&mut Instance) -> Result<T>) -> Result<T> {
        let mut instance = match kept.instance.take() {
            Some(instance) => instance,
            None => self.guests.instantiate(Guest::State)?,
        };
        let result = work(&mut instance)?;
        kept.instance = Some(instance);
        Ok(result)
    }

    pub fn run(&self, id: &str) -> Result<Option<Arc<Run>>> {
        let kept = &mut *self.kept.lock();
        let last = self.guests.services.store.last_event(Some(id))?;
        kept.runs.retain(|(at, run)| *run.id != *id || *at == last);
        if let Some((_, run)) = kept.runs.iter().find(|(_, run)| *run.id == *id) {
            return Ok(Some(run.clone()));
        }
        let json: Option<String> = self.with(kept, |it| call(it, "view", (id,)))?;
        let Some(json) = json else { return Ok(None) };
        let run = Arc::new(read::<Run>(&json)?);
        kept.runs.truncate(RUNS_KEPT - 1);
        kept.runs.push_front((last, run.clone()));
        Ok(Some(run))
    }

    pub fn permit(&self, session: &str) -> Result<Option<Arc<KeptPermit>>> {
        let (kept, services) = (&mut *self.kept.lock(), &self.guests.services);
        let version = services.store.data_version()?;
        if std::mem::replace(&mut kept.data_version, version) != version {
            kept.permits.clear();
        }
        if let Some(permit) = kept.permits.get(session) {
            return Ok(permit.clone());
        }
        let json: Option<String> = match services.store.run_of(session)? {
            Some(run) => self.with(kept, |it| call(it, "permit", (&*run, session)))?,
            None => None,
        };
        let keep = |json: String| KeptPermit::new(&services.project, read(&json)?);
        let permit = json.map(keep).transpose()?.map(Arc::new);
        kept.permits.insert(session.into(), permit.clone());
        Ok(permit)
    }

    pub fn next(&self, id: &str, outlook: &Outlook) -> Result<Next> {
        let parameters = (id, outlook.to_json());
        let json: String = self.with(&mut self.kept.lock(), |it| call(it, "next", parameters))?;
        read(&json)
    }

    /// On an instance of its own, so that a long run's replay holds up no hook.
    pub fn history(&self, id: &str) -> Result<History> {
        let replay = |it: &mut Instance| call(it, "history", (id,));
        let json: String = self.guests.with_instance(Guest::State, replay)?;
        read(&json)
    }

    /// `held` is asked inside the transaction, so that no lease can be taken up unseen.
    pub fn append(
        &self,
        id: &str,
        revision: u32,
        events: &[Event],
        held: impl FnOnce() -> Vec<LeaseId>,
    ) -> Result<bool> {
        let parts: Vec<_> = events.iter().map(Event::to_parts).collect();
        let kept = &mut *self.kept.lock();
        // What each step of a model's costs is a note, so the permits outlast it.
        if !events.iter().all(Event::is_note) {
            kept.permits.clear();
        }
        self.with(kept, |instance| {
            self.guests.services.store.transaction(|| {
                let held: Vec<String> = held().into_iter().map(|it| it.0).collect();
                call(instance, "append", (id, revision, parts, now(), held))
            })
        })
    }
}

fn read<T: Json>(json: &str) -> Result<T> {
    T::from_json(json).map_err(Error::msg)
}

fn call<P, R>(instance: &mut Instance, name: &'static str, parameters: P) -> Result<R>
where
    P: ComponentNamedList + Lower,
    R: Lift,
{
    let told: Told<R> = instance.call("ledger", name, parameters)?;
    told.map_err(Error::msg)
}

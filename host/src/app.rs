//! One open project, and the loop that carries a call through a guest: decide, append, perform, decide again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use anyhow::{Result, bail};

use crate::debug_log::DebugLog;
use crate::effects::{self, Channel};
use crate::memory::{Patience, Vectors};
use crate::project::Project;
use crate::store::Store;
use crate::wasm::actions::Seat;
use crate::wasm::calls::{Caller, Effect, Input, Outcome, Reply, Scene, Then};
use crate::wasm::events::Event;
use crate::wasm::model::{Role, Run};
use crate::wasm::{Guest, Guests, Ledger, Services};
use crate::{lease, lock, targets};

/// Far more passes than any call needs, even among many writers.
const MAX_PASSES: usize = 200;
/// How far back `verify` looks for evidence.
const RUNS_VERIFIED: u32 = 200;

pub struct App {
    pub services: Arc<Services>,
    pub guests: Arc<Guests>,
    ledger: Ledger,
    /// This host's calls on one run take turns to decide, which spares them deciding twice.
    deciding: Mutex<HashMap<Option<String>, Arc<Mutex<()>>>>,
    deleting: Mutex<Vec<JoinHandle<()>>>,
}

impl Drop for App {
    fn drop(&mut self) {
        lock(&self.deleting)
            .drain(..)
            .for_each(|thread| drop(thread.join()));
    }
}

pub struct Call<'a> {
    pub guest: Guest,
    pub caller: &'a Caller,
    pub input: Input,
    /// The run to act on, where it is not the caller's own.
    pub run: Option<String>,
    pub channel: &'a dyn Channel,
}

impl App {
    pub fn open(project: Project, patience: Patience) -> Result<Self> {
        project.prepare_state()?;
        let store = Store::open(&project.database())?;
        Self::over(project, store, patience)
    }

    /// Opens a project without leaving a file in one that has none of Pawl's.
    pub fn look(project: Project) -> Result<Self> {
        if project.database().exists() {
            Self::open(project, Patience::Endless)
        } else {
            Self::over(project, Store::empty()?, Patience::Endless)
        }
    }

    /// For a command that began to watch before the project had any history.
    pub fn notice_database(&mut self) -> Result<()> {
        if self.store().is_empty() && self.project().database().exists() {
            *self = Self::look(Project::at(&self.project().root, &self.project().git.top))?;
        }
        Ok(())
    }

    fn over(project: Project, store: Store, patience: Patience) -> Result<Self> {
        let services = Arc::new(Services {
            debug: DebugLog(project.state("debug.jsonl")),
            project,
            store,
            vectors: Vectors::default(),
            patience,
        });
        Ok(Self {
            guests: Guests::new(services.clone())?,
            services,
            ledger: Ledger::default(),
            deciding: Mutex::default(),
            deleting: Mutex::default(),
        })
    }

    pub fn project(&self) -> &Project {
        &self.services.project
    }

    pub fn store(&self) -> &Store {
        &self.services.store
    }

    pub fn view(&self, run: &str) -> Result<Option<Run>> {
        self.ledger.view(&self.guests, run)
    }

    pub fn describe(&self, run: &str) -> Result<serde_json::Value> {
        self.ledger.describe(&self.guests, run)
    }

    pub fn history(&self, run: &str) -> Result<serde_json::Value> {
        Ledger::history(&self.guests, run)
    }

    pub fn seat(&self, session: &str) -> Result<Option<Seat>> {
        self.store().run_of(session)?.map_or(Ok(None), |run| {
            self.ledger.seat(&self.guests, &run, session)
        })
    }

    pub fn held_leases(&self) -> Vec<String> {
        lease::held(&self.project().state("leases"))
    }

    pub fn play(
        &self,
        Call {
            guest,
            caller,
            input,
            mut run,
            channel,
        }: Call,
    ) -> Result<Reply> {
        let mut performed = Vec::new();
        for _ in 0..MAX_PASSES {
            let id = run
                .clone()
                .map_or_else(|| self.run_for(caller), |id| Ok(Some(id)))?;
            let turn = lock(&self.deciding).entry(id.clone()).or_default().clone();
            let deciding = lock(&turn);
            let scene = Scene {
                performed,
                ..self.scene(caller, &input, id)?
            };
            let outcome = self.guests.handle(guest, &scene, &input)?;
            performed = scene.performed;
            if !outcome.events.is_empty()
                && !self
                    .ledger
                    .accept(&self.guests, &outcome, || self.held_leases())?
            {
                continue;
            }
            self.follow_up(&outcome)
                .unwrap_or_else(|error| self.services.debug.error(&error));
            drop(deciding);
            match outcome.then {
                Then::Reply(reply) => return Ok(reply),
                Then::Perform(effect) => {
                    run = Some(if let Effect::Load(id) = &effect {
                        id.clone()
                    } else {
                        outcome.run
                    });
                    let result = effects::perform(self.project(), &effect, channel);
                    performed.push((effect, result));
                }
            }
        }
        bail!("The run kept changing while Pawl decided on this call. Make it again.")
    }

    /// What comes after events are stored. Its failure does not undo them.
    fn follow_up(&self, Outcome { run, events, .. }: &Outcome) -> Result<()> {
        if events.iter().any(|event| matches!(event, Event::Ended(_))) {
            lock(&self.deleting).extend(effects::worktrees::clear(self.project(), run)?);
        }
        if events
            .iter()
            .any(|event| matches!(event, Event::Ended(_) | Event::Charged(_)))
        {
            self.view(run)?
                .map(|run| self.guests.learn(&run, events))
                .transpose()?;
        }
        Ok(())
    }

    fn run_for(&self, caller: &Caller) -> Result<Option<String>> {
        match self.store().run_of(&caller.session)? {
            None if matches!(caller.role, None | Some(Role::Orchestrator)) => {
                Ok(self.store().runs(1)?.pop())
            }
            own => Ok(own),
        }
    }

    fn scene(&self, caller: &Caller, input: &Input, id: Option<String>) -> Result<Scene> {
        let store = self.store();
        let mut others = if matches!(input, Input::Verify(_)) {
            store.runs(RUNS_VERIFIED)?
        } else {
            store.open_runs()?
        };
        others.retain(|other| Some(other) != id.as_ref());
        Ok(Scene {
            caller: caller.clone(),
            message: store.message(&caller.session)?,
            run: id.map_or(Ok(None), |id| self.view(&id))?,
            others: others
                .iter()
                .filter_map(|id| self.view(id).transpose())
                .collect::<Result<_>>()?,
            held: self.held_leases(),
            fresh_id: format!("r{:08x}", fastrand::u32(..)),
            root: targets::slashed(&self.project().root),
            now: crate::now(),
            performed: Vec::new(),
        })
    }
}

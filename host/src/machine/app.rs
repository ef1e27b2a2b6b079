//! One open project.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use driver::Driver;
use parking_lot::Mutex;
use workflow::ids::{LeaseId, RunId, SessionId};
use workflow::model::Run;

use crate::capabilities::debug_log::DebugLog;
use crate::capabilities::effects::worktrees;
use crate::capabilities::lease;
use crate::capabilities::memory::{Patience, Vectors};
use crate::capabilities::pool::{self, Pool};
use crate::capabilities::project::Project;
use crate::capabilities::store::Store;
use crate::sandbox::{Guests, Ledger, Services};

pub struct App {
    pub guests: Arc<Guests>,
    pub ledger: Ledger,
    pub(super) driver: Driver,
    /// For each coder that began in this process, the files that it has written with its tools.
    pub written: Mutex<HashMap<SessionId, BTreeSet<String>>>,
    pub backgrounds: Mutex<Vec<Background>>,
    deleting: Mutex<Vec<JoinHandle<()>>>,
}

/// A coder's command that went on after its call had returned.
pub struct Background {
    pub session: SessionId,
    pub call: String,
    pub start: u64,
    pub end: Option<u64>,
}

impl Drop for App {
    fn drop(&mut self) {
        for thread in self.deleting.get_mut().drain(..) {
            thread.join().ok();
        }
    }
}

impl App {
    pub fn open(project: Project, patience: Patience) -> Result<Self> {
        project.prepare_state()?;
        Self::over(Store::open(&project.database())?, project, patience)
    }

    /// Opens a project without leaving a file in one that has none of Pawl's.
    pub fn look(project: Project) -> Result<Self> {
        match project.database().exists() {
            true => Self::open(project, Patience::Endless),
            false => Self::over(Store::empty()?, project, Patience::Endless),
        }
    }

    /// For a command that began to watch before the project had any history.
    pub fn notice_database(&mut self) -> Result<()> {
        if self.store().is_empty() && self.project().database().exists() {
            *self = Self::look(self.project().clone())?;
        }
        Ok(())
    }

    fn over(store: Store, project: Project, patience: Patience) -> Result<Self> {
        let store = Arc::new(store);
        let guests = Guests::new(Services {
            debug: DebugLog(project.state("debug.jsonl")),
            vectors: Vectors::new(project.root.clone(), store.clone(), patience),
            project,
            store,
        })?;
        Ok(Self {
            ledger: Ledger::new(guests.clone()),
            guests,
            driver: Driver::default(),
            written: Mutex::default(),
            backgrounds: Mutex::default(),
            deleting: Mutex::default(),
        })
    }

    pub fn project(&self) -> &Project {
        &self.guests.services.project
    }

    pub fn store(&self) -> &Store {
        &self.guests.services.store
    }

    pub fn debug(&self) -> &DebugLog {
        &self.guests.services.debug
    }

    pub fn run(&self, id: &str) -> Result<Arc<Run>> {
        let missing = || format!("There is no run {id}. `pawl status --all` lists them.");
        self.ledger.run(id)?.with_context(missing)
    }

    /// Those of them that are still stored.
    pub fn runs(&self, ids: &[RunId]) -> Result<Vec<Arc<Run>>> {
        let run = |id: &RunId| self.ledger.run(id).transpose();
        ids.iter().filter_map(run).collect()
    }

    /// Newest first.
    pub fn open_runs(&self) -> Result<Vec<Arc<Run>>> {
        self.runs(&self.store().open_runs()?)
    }

    pub fn held_leases(&self) -> Vec<LeaseId> {
        lease::held(&self.project().leases())
    }

    pub fn discard(&self, folder: &Path) -> Result<()> {
        let bins = Vec::from_iter(pool::aside(folder)?);
        self.deleting.lock().extend(worktrees::empty(bins));
        Ok(())
    }

    /// Deletes the worktrees and copies that are kept between runs.
    pub fn drain_pool(&self) -> Result<()> {
        let bins = Pool::of(self.project())?.drain()?;
        self.deleting.lock().extend(worktrees::empty(bins));
        Ok(())
    }

    /// Unless they `may_stay`, their files are deleted by the time that the project is closed.
    pub fn clear_worktrees(&self, run: &str, may_stay: bool) -> Result<()> {
        let deleting = worktrees::clear(self.project(), run, may_stay)?;
        self.deleting.lock().extend(deleting);
        Ok(())
    }
}

//! One assistant's way into its project.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;
use workflow::ids::LeaseId;
use workflow::model::Assistant;

use super::protocol::{Action, Method, Request, Response};
use super::route::Hooks;
use crate::capabilities::channel::Channel;
use crate::capabilities::debug_log::BUG;
use crate::capabilities::git::version;
use crate::capabilities::lease;
use crate::capabilities::memory::Patience;
use crate::capabilities::project::Project;
use crate::machine::App;

pub struct Gateway {
    pub directory: PathBuf,
    pub lease: LeaseId,
    assistant: Assistant,
    open: Mutex<Option<Arc<Hooks>>>,
}

impl Gateway {
    pub fn new(assistant: Assistant, directory: PathBuf, lease: Option<String>) -> Result<Self> {
        let lease = lease.map_or_else(lease::fresh_id, LeaseId);
        ensure!(
            !lease.is_empty() && lease.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
            "--lease is not a plain name"
        );
        Ok(Self {
            directory,
            lease,
            assistant,
            open: Mutex::default(),
        })
    }

    /// Most calls are let through, in less time than a thread takes to start. Any other needs
    /// `answer`.
    pub fn admit(&self, request: &Request) -> Option<Response> {
        match &request.method {
            Method::Before { call, action, .. } if !matches!(action, Action::Dispatch(_)) => {
                let hooks = self.open.lock().clone()?;
                hooks.admit(request, call, action)
            }
            _ => None,
        }
    }

    pub fn answer(&self, request: &Request, channel: &dyn Channel) -> Result<Response> {
        catch_unwind(AssertUnwindSafe(|| self.hooks()?.answer(request, channel)))
            .unwrap_or_else(|_| Err(anyhow!(BUG)))
    }

    /// Logs a failure that no call is there to be told of.
    pub fn warn(&self, error: &anyhow::Error) {
        match &*self.open.lock() {
            Some(hooks) => hooks.app.debug().error(error),
            None => eprintln!("pawl: {error:#}"),
        }
    }

    /// Opens the project at first use, and again after a failure or a `git clean`, so that no fix
    /// needs a restart.
    pub fn hooks(&self) -> Result<Arc<Hooks>> {
        let mut open = self.open.lock();
        if let Some(hooks) = &*open
            && hooks.app.project().database().exists()
        {
            return Ok(hooks.clone());
        }
        *open = None;
        version::require_recent()?;
        let app = App::open(Project::find(&self.directory)?, Patience::Brief)?;
        let hooks = Hooks::new(app, self.assistant, &self.directory, &self.lease)?;
        Ok(open.insert(Arc::new(hooks)).clone())
    }
}

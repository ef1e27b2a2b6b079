//! Ties a subagent to its dispatch. The hooks at its start do not say which that is, so dispatches
//! are let go one at a time, each once the one before has started.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::capabilities::channel::{Channel, POLL};

/// A start takes milliseconds, unless the person is asked about it or their rules refuse it.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Start {
    pub call: String,
    pub agent: String,
    pub brief: String,
    pub worktree: Option<PathBuf>,
}

#[derive(Default)]
pub struct Starts {
    pending: Mutex<Option<(Start, Instant)>>,
    is_free: Condvar,
}

impl Starts {
    /// False where another is stuck before it.
    pub fn queue(&self, start: Start, channel: &dyn Channel) -> bool {
        let mut pending = self.pending.lock();
        while let Some((_, since)) = &*pending {
            if since.elapsed() > PATIENCE || channel.is_cancelled() {
                return false;
            }
            self.is_free.wait_for(&mut pending, POLL);
        }
        *pending = Some((start, Instant::now()));
        true
    }

    pub fn worktree(&self) -> Option<PathBuf> {
        self.pending.lock().as_ref()?.0.worktree.clone()
    }

    pub fn take(&self, fits: impl FnOnce(&Start) -> bool) -> Option<Start> {
        let (start, _) = self.pending.lock().take_if(|it| fits(&it.0))?;
        self.is_free.notify_one();
        Some(start)
    }
}

//! Who has the machine: checks run side by side in all of a project's hosts, unless one needs it
//! for itself.

use std::fs::{self, File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::capabilities::channel::{Channel, POLL};
use crate::capabilities::lease::{Lock, fresh_id};
use crate::capabilities::project::Project;

/// Holds the name of the turn that began last.
const LATEST: &str = "checks.latest";
const COMMANDS: &str = "commands.lock";
/// How long a check waits for the commands of agents.
const PATIENCE: Duration = Duration::from_secs(120);

/// One run of a check.
pub struct Turn<'a> {
    project: &'a Project,
    /// None where another was running when it began.
    name: Option<String>,
    _lock: Lock,
}

/// False where `gives_up` first.
fn wait(
    try_lock: impl Fn() -> Result<(), TryLockError>,
    gives_up: impl Fn() -> bool,
    channel: &dyn Channel,
) -> Result<bool> {
    loop {
        ensure!(!channel.is_cancelled(), "cancelled");
        match try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) if gives_up() => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(POLL),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
}

impl<'a> Turn<'a> {
    pub fn take(project: &'a Project, is_exclusive: bool, channel: &dyn Channel) -> Result<Self> {
        let lock = File::create(project.state("checks.lock"))?;
        let is_alone = wait(|| lock.try_lock(), || !is_exclusive, channel)?;
        let name = fresh_id().0;
        fs::write(project.state(LATEST), &name)?;
        if !is_exclusive {
            is_alone.then(|| lock.unlock()).transpose()?;
            wait(|| lock.try_lock_shared(), || false, channel)?;
        }
        let name = is_alone.then_some(name);
        Ok(Self {
            project,
            name,
            _lock: Lock(lock),
        })
    }

    /// Whether another check ran, or asked to, at any time during it.
    pub fn was_shared(&self) -> bool {
        self.name.is_none() || self.name != fs::read_to_string(self.project.state(LATEST)).ok()
    }
}

/// To be held while an agent's command runs in a worktree or a copy.
pub fn note_command(project: &Project) -> Option<File> {
    let lock = File::create(project.state(COMMANDS)).ok()?;
    lock.try_lock_shared().ok().map(|()| lock)
}

pub fn wait_for_commands(project: &Project, channel: &dyn Channel) -> Result<()> {
    let (lock, began) = (File::create(project.state(COMMANDS))?, Instant::now());
    let has_it = wait(|| lock.try_lock(), || began.elapsed() > PATIENCE, channel)?;
    Ok(has_it.then(|| lock.unlock()).transpose().map(drop)?)
}

pub fn is_port_taken(output: &str) -> bool {
    let signs = ["already in use", "port is already allocated", "addrinuse"];
    let lower = output.to_lowercase();
    signs.iter().any(|it| lower.contains(it))
}

//! Tries a command on a throw-away copy of the project, and says what came of it.

use std::cell::{Cell, RefCell};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tempfile::TempDir;
use workflow::config::{Check, WorktreeSettings};
use workflow::ids::{FilePath, TreeId};
use workflow::model::CheckStatus;
use workflow::paths::kinds;
use workflow::text::lists::contains_any;

use crate::capabilities::channel::Channel;
use crate::capabilities::clock;
use crate::capabilities::debug_log::BUG;
use crate::capabilities::effects::provision::{self, Filling};
use crate::capabilities::effects::{checks, worktrees};
use crate::capabilities::git::Git;
use crate::capabilities::ignored::{has_part, is_heavy};
use crate::capabilities::pool::{Pool, Slot};
use crate::capabilities::project::Project;
use crate::capabilities::terminal::progress;

pub const LONGEST_SECONDS: u32 = 120;
/// A command that has neither printed nor computed for this long waits for something.
pub const LONGEST_IDLE: Duration = Duration::from_secs(30);
/// Tools that have a server of theirs do the work.
const DELEGATING: &str = "gradle dotnet docker sbt bazel";
/// Too large to copy for one try, and made again on demand.
const CACHES: &[&str] = &[
    "target",
    ".gradle",
    ".next",
    ".cache",
    ".turbo",
    ".opencode",
    "obj",
];

pub enum Outcome {
    /// With the files that it leaves for git to list.
    Passes {
        millis: u32,
        leaves: Vec<FilePath>,
    },
    Fails {
        output: String,
        could_start: bool,
    },
    Rewrites(Vec<FilePath>),
    Waits,
    IsSlow,
}

pub struct Trial<'a> {
    project: &'a Project,
    /// The person's tree, with its snapshots kept out of `.git`.
    source: Git,
    copy: Git,
    tree: TreeId,
    slot: Slot,
    _objects: TempDir,
}

impl<'a> Trial<'a> {
    pub fn new(project: &'a Project) -> Result<Self> {
        progress("Copying the project to try its checks");
        project.prepare_state()?;
        let (source, objects) = project.git.storing_aside()?;
        let (slot, copy) = Pool::of(project)?.copy_of(&source)?;
        let tree = source.snapshot()?;
        Ok(Self {
            project,
            source,
            copy,
            tree,
            slot,
            _objects: objects,
        })
    }

    /// Takes in what has been written to the project since.
    pub fn catch_up(&mut self) -> Result<()> {
        self.tree = self.source.snapshot()?;
        Ok(())
    }

    pub fn run(&self, command: &str, cwd: &str) -> Result<Outcome> {
        let mut ignored = self.source.ignored()?;
        ignored.retain(|it| !has_part(it, CACHES) && !is_heavy(&self.source, it));
        let copy = Some(
            ignored
                .iter()
                .map(|it| self.source.to_project(it))
                .collect(),
        );
        let since = clock::now();
        let filling = Filling {
            settings: &WorktreeSettings {
                copy,
                ..WorktreeSettings::default()
            },
            afresh: true,
            lends: None,
            may_link: false,
        };
        self.copy.outdate_snapshot();
        provision::fill(&self.source, &self.copy, &self.tree, &filling)?;
        let before = self.copy.snapshot()?;

        let check = Check {
            run: command.into(),
            cwd: Some(cwd.into()),
            timeout_seconds: LONGEST_SECONDS,
            ..Check::default()
        };
        let watch = Watch::new(command);
        watch.progress("");
        let (result, _) = checks::run_one(self.project, &self.copy, &check, None, &watch)?;
        let mut changed = self
            .copy
            .changes(&before, &self.copy.snapshot_after_checks(since)?)?;
        changed.retain(|it| !kinds::is_litter(&it.path));
        let (rewritten, left): (Vec<_>, Vec<_>) = changed
            .into_iter()
            .partition(|it| it.before.is_some() && !kinds::is_lock_file(&it.path));
        Ok(match result.status {
            _ if !rewritten.is_empty() => {
                Outcome::Rewrites(rewritten.into_iter().map(|it| it.path).collect())
            }
            CheckStatus::TimedOut if watch.is_cancelled() => Outcome::Waits,
            CheckStatus::TimedOut => Outcome::IsSlow,
            CheckStatus::Passed => Outcome::Passes {
                millis: result.millis,
                leaves: left.into_iter().map(|it| it.path).collect(),
            },
            CheckStatus::Failed => Outcome::Fails {
                could_start: !matches!(result.exit_code, Some(126 | 127)),
                output: result.output,
            },
        })
    }

    pub fn discard(self) -> Result<()> {
        progress("");
        drop(self.slot);
        if let Some(deleting) = worktrees::empty(Pool::of(self.project)?.drain()?) {
            deleting.join().map_err(|_| anyhow!(BUG))?;
        }
        Ok(())
    }
}

/// Shows progress, and stops a command that has gone idle.
struct Watch<'a> {
    command: &'a str,
    started: Instant,
    last_busy: Cell<Instant>,
    last_seen: RefCell<(usize, Vec<String>)>,
}

impl<'a> Watch<'a> {
    fn new(command: &'a str) -> Self {
        let started = Instant::now();
        Self {
            command,
            started,
            last_busy: Cell::new(started),
            last_seen: RefCell::default(),
        }
    }
}

/// The processes of a group, with the processor time of each. None where `ps` does not say.
fn processes_in(group: u32) -> Option<Vec<String>> {
    let listed = Command::new("ps")
        .args(["-A", "-o", "pgid=,pid=,time="])
        .output()
        .ok()?;
    let (group, lines) = (format!("{group} "), String::from_utf8_lossy(&listed.stdout));
    let own = Vec::from_iter(
        lines
            .lines()
            .filter(|it| it.trim_start().starts_with(&group))
            .map(String::from),
    );
    (!own.is_empty()).then_some(own)
}

impl Channel for Watch<'_> {
    fn progress(&self, _: &str) {
        progress(&match self.started.elapsed().as_secs() {
            0 => format!("Trying `{}`", self.command),
            seconds => format!("Trying, for {seconds} s now: `{}`", self.command),
        });
    }

    fn is_cancelled(&self) -> bool {
        self.last_busy.get().elapsed() > LONGEST_IDLE
    }

    fn observe(&self, group: u32, printed: usize) {
        let processes = processes_in(group).filter(|_| !contains_any(self.command, DELEGATING));
        let is_idle = processes
            .is_some_and(|it| self.last_seen.replace((printed, it.clone())) == (printed, it));
        if !is_idle {
            self.last_busy.set(Instant::now());
        }
    }
}

//! Preparing a run's worktrees while the person reads its plan.

use std::sync::Arc;

use anyhow::Result;
use workflow::model::{Run, WaitKind};

use super::app::App;
use crate::capabilities::effects::worktrees;

/// How many worktrees the plan that waits would begin with.
fn due(run: &Run) -> usize {
    let tasks = Vec::from_iter(run.plan.proposed_tasks());
    let is_first = run.tasks.is_empty() && run.wait_of(WaitKind::Plan).is_some();
    if !is_first || !run.config.approve.plan || !run.would_use_worktrees(&tasks) {
        return 0;
    }
    let ready = tasks.iter().filter(|it| it.deps.is_empty()).count();
    ready.min(run.config.limits.max_parallel as usize)
}

impl App {
    /// A failure costs only time: the task's own preparation meets it again, and reports it.
    pub(super) fn prepare_ahead(&self, run: Arc<Run>) {
        let (count @ 1.., services) = (due(&run), self.guests.services.clone()) else {
            return;
        };
        std::thread::spawn(move || {
            let (project, store) = (&services.project, &services.store);
            let is_open = || Ok(store.open_runs()?.contains(&run.id));
            let work = || -> Result<()> {
                let prepared = worktrees::prepare_ahead(
                    project,
                    &run.id,
                    count,
                    &run.config.worktree,
                    is_open,
                );
                if !is_open()? {
                    worktrees::clear(project, &run.id, true)?;
                }
                prepared
            };
            if let Err(error) = work() {
                services.debug.error(&error);
            }
        });
    }
}

//! The looks at the tree around a command of the orchestrator's.

use anyhow::{Result, anyhow};
use workflow::calls::{Answer, Goal, Query, Scene, Stop, WatchInput, Watched};
use workflow::model::{Effect, JobResult, Run};
use workflow::text::listing;
use workflow::wording::commands;

use crate::call::Reply;
use crate::drive::{Drive, Driven, Halt, lock};

impl Drive<'_> {
    /// Has the gate look, and does what it says.
    pub fn watch(&self, input: WatchInput) -> Driven<Watched> {
        let (machine, _alone) = (self.machine, lock(&self.driver.watching));
        let answer = machine.query(&self.scene(None)?.0, &Query::Watch(input))??;
        let Answer::Watched(mut watched) = answer else {
            return Err(anyhow!("{answer:?} tells of no watch.").into());
        };
        if let Some(checkout) = watched.checkout.take()
            && let Some(JobResult::Failed(why)) = machine.perform(&Effect::Checkout(checkout))
        {
            return Err(Stop::Trouble(why).into());
        }
        if !watched.records.is_empty() {
            machine.remember(&watched.records)?;
        }
        if let Some(spared) = &watched.spared {
            machine.drop_copies(spared)?;
        }
        Ok(*watched)
    }

    /// The reply is added to the command's output, and is empty unless files have changed.
    pub fn unwatch(&mut self, call: String, began: Option<u64>) -> Driven<Reply> {
        let mut busy = Vec::new();
        for run in self.open_runs()?.iter().filter(|it| !it.in_worktrees()) {
            let at_work = run.running().filter(|it| run.has_coder(it.id()));
            busy.extend(at_work.flat_map(|it| it.spec.files.clone()));
        }
        let Some(changed) =
            commands::changed(&self.watch(WatchInput::End { call, busy, began })?)
        else {
            return Ok(Reply::default());
        };
        self.news.push(changed);
        let next = self.drive(Goal::Record)?;
        Ok(self.note("Pawl", next))
    }

    /// For commands that were cut off. A repository that can't be read now is looked at later.
    pub fn sweep(&self, own: bool) -> Driven<()> {
        let held = self.machine.held_leases()?;
        match self.watch(WatchInput::Sweep { own, held }) {
            Err(Halt::Stopped(Stop::Trouble(why))) => self.machine.warn(&anyhow!(why)),
            swept => drop(swept?),
        }
        Ok(())
    }

    pub fn accept(&self) -> Driven<Reply> {
        let files = listing(self.watch(WatchInput::Accept)?.paths());
        Ok(Reply::say(format!(
            "The unreviewed edits are now yours: {files}."
        )))
    }

    /// Words the end of a run for the person. A task in their tree has taken in what commands had
    /// changed, and one in a worktree has not.
    pub fn sum_up(&mut self, scene: &Scene, run: &Run) -> Result<()> {
        let mut lines = run.closing(scene.now);
        let mut failure = None;
        if run.in_worktrees() {
            match self.machine.query(scene, &Query::Watch(WatchInput::List))? {
                Ok(Answer::Watched(left)) if !left.files.is_empty() => {
                    self.news.push(commands::unreviewed(&left.files));
                    lines.extend(self.news.last().cloned());
                }
                answer => failure = answer.err(),
            }
        }
        self.summary = (!run.tasks.is_empty()).then(|| lines.join("\n"));
        failure.map_or(Ok(()), |why| Err(anyhow!("{why:?}")))
    }
}

//! Whether a run, or one of its tasks, can be worked on now.

use crate::calls::{Draft, Flow, Scene, Trees, refuse};
use crate::events::Event;
use crate::ids::TaskId;
use crate::model::{Run, Task, Wait, WaitKind};
use crate::text::{self, listing};

impl Run {
    pub fn require_live(&self) -> Flow<()> {
        if self.has_ended() {
            refuse!("The run has ended: it is {}.", text::name(self.phase()));
        }
        if self.person.has_paused {
            refuse!("The person interrupted the run.");
        }
        Ok(())
    }

    /// The same, where the caller may reopen a run that Pawl ended by itself.
    pub fn require_live_or_reopenable(&self) -> Flow<()> {
        if self.can_reopen() {
            return Ok(());
        }
        self.require_live()
    }

    pub fn known_task(&self, id: &TaskId) -> Flow<&Task> {
        if let Some(task) = self.task(id) {
            return Ok(task);
        }
        match listing(self.tasks.iter().map(Task::id)) {
            ids if ids.is_empty() => {
                refuse!("There is no task \"{id}\": no plan is under way.")
            }
            ids => refuse!("There is no task \"{id}\". The plan has: {ids}."),
        }
    }

    /// A task that can be worked on now.
    pub fn running_task(&self, scene: &Scene, id: &TaskId) -> Flow<&Task> {
        self.require_live()?;
        self.hold_on(Some(id)).map_or(Ok(()), Wait::refuse)?;
        scene.require_tree()?;
        let task = self.known_task(id)?;
        if task.is_running() {
            return Ok(task);
        }
        let is_open = |dep: &&TaskId| self.task(dep).is_none_or(|dep| !dep.status.is_done());
        refuse(match listing(task.spec.deps.iter().filter(is_open)) {
            _ if !task.status.is_pending() => format!("Task {id} is {}.", task.status.name()),
            deps if deps.is_empty() => format!("Task {id} has not been started."),
            deps => format!("Task {id} depends on {deps}, which must be done first."),
        })
    }

    /// Whether a task that Pawl completed can give up its place just now.
    pub fn require_room_to_reopen(&self, scene: &Scene) -> Flow<()> {
        if self.begun_landing().is_some() {
            refuse!("The run is landing, and that must finish first.");
        }
        if self.in_worktrees() {
            return Ok(());
        }
        match self.dispatches.iter().find_map(|it| it.task.as_ref()) {
            Some(id) => refuse!("A subagent is at work on {id}."),
            None => scene.require_tree(),
        }
    }
}

impl Wait {
    pub fn as_reason(&self) -> String {
        format!("This waits for the person. {}", self.why)
    }

    pub fn refuse(&self) -> Flow<()> {
        refuse(self.as_reason())
    }
}

impl Scene {
    pub fn require_tree(&self) -> Flow<()> {
        match &self.occupant {
            Some(other) => refuse!("Run {other} is working in this tree."),
            None => Ok(()),
        }
    }
}

impl Draft<'_> {
    /// Holds the run where the person has switched branch, merged or rebased,
    /// and lets it go on once they are back.
    pub fn watch_head(&mut self, git: &dyn Trees) -> Flow<()> {
        let (Some(head), false) = (&self.run.tree.head, self.run.has_ended()) else {
            return Ok(());
        };
        match (git.moved_since(head)?, self.run.wait_of(WaitKind::Moved)) {
            (None, Some(wait)) => self.emit(Event::Released(wait.key())),
            (Some(what), None) => {
                let why = format!("The run is paused because {what}.");
                self.wait(WaitKind::Moved, None, why);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn require_steady_head(&mut self, git: &dyn Trees) -> Flow<()> {
        self.watch_head(git)?;
        if let Some(head) = self
            .run
            .tree
            .head
            .as_ref()
            .filter(|_| self.run.can_reopen())
            && let Some(what) = git.moved_since(head)?
        {
            refuse!("The run has ended, and can't be taken up again because {what}.");
        }
        let moved = self.run.wait_of(WaitKind::Moved);
        moved.map_or(Ok(()), Wait::refuse)
    }
}

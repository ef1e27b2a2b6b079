//! What most of the gate's rules read.

use workflow::calls::{Flow, Trees};
use workflow::ids::{TaskId, TreeId};
use workflow::model::{FileChange, Run, Task};

/// The task before the gate, with its run and the repository.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub git: &'a dyn Trees,
    pub run: &'a Run,
    pub task: &'a Task,
}

impl<'a> Case<'a> {
    pub fn of(git: &'a dyn Trees, run: &'a Run, id: &TaskId) -> Flow<Self> {
        let task = run.known_task(id)?;
        Ok(Self { git, run, task })
    }

    pub fn change_in(&self, tree: &TreeId) -> Flow<Vec<FileChange>> {
        self.run.change_in(self.git, self.task, tree)
    }
}

//! The next step, as data. `state` works it out, and `wording` puts it into words.

use crate::calls::inputs::Input;
use crate::calls::scene::Scene;
use crate::ids::{LeaseId, RunId, TaskId};
use crate::model::{Effect, Role, Wait};

#[apply(data!)]
pub enum Next {
    Decide(Input),
    Perform(Effect),
    /// A job's call has died or its result is of no more use. Its component decides afresh.
    Close(LeaseId),
    Ask(Wait),
    /// Another call is doing what this one must wait for.
    Pause,
    /// Pawl has done what it can, and this is for the caller.
    Reply(Instruction),
}

/// How far a call drives.
#[apply(data!)]
pub enum Goal {
    /// Only what follows at once from what is stored.
    Record,
    /// That, and a landing that was cut off.
    Recover,
    /// Until the task is ready for a subagent.
    Dispatch(TaskId, Role),
    /// Until a model or the person is needed, with this task first.
    Finish(Option<TaskId>),
}

/// Which waits a call may put to the person.
#[apply(word!)]
pub enum Asking {
    Nothing,
    /// One that holds up the whole run, and that they have not been asked since they last wrote.
    New,
    Any,
}

/// The call that drives, as `state` needs to know it.
#[apply(data!)]
pub struct Outlook {
    pub scene: Scene,
    pub goal: Goal,
    pub asking: Asking,
    /// The leases that are held.
    pub held: Vec<LeaseId>,
    /// Whether the call starts or ends a dispatch, and whether another that does is under way.
    pub is_dispatch: bool,
    pub has_siblings: bool,
    /// The task that this call's last step has seen pass the gate.
    pub just_passed: Option<TaskId>,
}

/// What a reply ends with, which is always legal for its reader.
#[apply(data!)]
pub enum Instruction {
    Triage,
    Plan,
    Create,
    CreateSaved(String),
    /// `pawl_dag next`, which does what is left or puts a question to the person.
    Continue,
    Dispatch(Vec<Assignment>),
    /// Subagents are still at work.
    Await,
    /// The same, at the end of a dispatch: the last to return names the step.
    LeaveToLast,
    Person(Wait),
    Paused,
    /// Another run has the working tree.
    Occupied(RunId),
    Done {
        caveat: Option<String>,
    },
    NotDone {
        reason: Option<String>,
        unlanded: Option<String>,
    },
    /// Only the person can mend what stopped the call.
    Trouble,
    /// A command needs the person's yes; has it; or has not got it.
    AskToRun,
    RunCommand,
    NotRun,
    KeepPlanning,
    KeepCoding(TaskId),
    KeepReviewing(TaskId),
    EndTurn,
    Unhooked(Unhooked),
}

/// For a client that has no hooks.
#[apply(data!)]
pub enum Unhooked {
    Edit,
    /// The checks have failed, or passed.
    Mend,
    Unreviewed,
    /// Its plan needs subagents.
    HandOver(RunId),
}

#[apply(data!)]
pub struct Assignment {
    pub agent: String,
    pub task: TaskId,
    pub title: String,
}

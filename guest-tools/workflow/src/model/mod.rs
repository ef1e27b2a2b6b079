//! A run, as its events fold into it. `docs/glossary.md` has the words.
//!
//! Many of these types are part of stored events,
//! so a `rename` keeps the name that they were stored under.

mod dispatch;
mod evidence;
mod job;
mod plan;
mod request;
mod run;
mod task;
mod tree;
mod wait;
mod workspace;

pub use self::dispatch::{Dispatch, Fate, ModelRecord, Role, Spend};
pub use self::evidence::{
    Assessment, CheckResult, CheckStatus, Evidence, Failure, Fault, Finding, Verdict, Waiver,
};
pub use self::job::{
    Blame, CheckJob, CheckReport, Checked, Checkout, Effect, Examination, Job, JobResult,
    Preparation, Probe, Proof, Purpose, Site,
};
pub use self::plan::{Contract, Plan, PlanChange, Proposal, TaskSpec, Team};
pub use self::request::{Message, Request, Route};
pub use self::run::{Ending, Owner, PersonsWord, Phase, Run, TreeNotes};
pub use self::task::{
    Attempts, Baseline, Claim, Field, Growth, PriorAttempts, Report, Stage, Status, Task, Worktree,
};
pub use self::tree::{Commit, Entry, FileChange, Head, Merged, change_to};
pub use self::wait::{Choice, Via, Wait, WaitKey, WaitKind, WayOut};
pub use self::workspace::{Integration, Landed, Landing, Workspace};

//! A run, as its events fold into it. `docs/glossary.md` has the words.
//!
//! Many of these types are part of stored events,
//! so a `rename` keeps the name that they were stored under.

mod assistant;
mod branch;
mod dispatch;
mod evidence;
mod job;
mod plan;
mod receipt;
mod request;
mod results;
mod run;
mod task;
mod tree;
mod wait;
mod workspace;

pub use self::assistant::Assistant;
pub use self::branch::{
    CheckClaim, CheckStanding, CommitReceipt, ExemptClaim, Grounds, LoggedCommit, ReviewClaim,
    WaiverClaim, claim_id,
};
pub use self::dispatch::{Dispatch, Fate, ModelRecord, Role, Share, Spend};
pub use self::evidence::{
    Assessment, Evidence, ExtraRuns, Failure, Fault, Finding, Verdict, Waiver,
};
pub use self::job::{
    Blame, CheckJob, CheckReport, Checkout, Effect, Job, JobResult, Performed, Preparation,
    Purpose, Round, Site,
};
pub use self::plan::{Contract, Plan, PlanChange, Proposal, TaskSpec, Team};
pub use self::receipt::{CheckLine, Exempt, Exemption, Receipt, VerdictLine};
pub use self::request::{Message, Recap, Request, Review, Route};
pub use self::results::{CheckResult, CheckStatus, Detail, Tally, TestOutcome, TestResult};
pub use self::run::{Ending, Owner, PersonsWord, Phase, Run, TreeNotes};
pub use self::task::{
    Attempts, Baseline, Claim, Field, Growth, PersonsWork, PriorAttempts, Report, Stage, Status,
    Task, Worktree, is_during,
};
pub use self::tree::{Commit, Entry, FileChange, Head, Merged, Operation, change_to};
pub use self::wait::{Choice, Declined, Via, Wait, WaitKey, WaitKind, WayOut};
pub use self::workspace::{Integration, Landed, Landing, Workspace};

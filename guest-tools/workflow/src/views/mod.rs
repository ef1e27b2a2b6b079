//! A run as models, people and scripts see it.
//! The JSON of these types is public, so it only gains fields.

mod commits;
mod extracts;
mod history;
mod replies;
mod run;

pub use self::commits::{BranchView, CommitPlan, CommitView, ReceiptOffer, Rewording, TipCheck};
pub use self::history::{Attempt, Catch, History, Step, Timed};
pub use self::replies::{BriefView, Missing, PlanView, Problem, Verification};
pub use self::run::{CheckView, FileView, RunView, TaskView, VerdictView, WaitView, WaiverView};

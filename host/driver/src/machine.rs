//! What the driver works with.

use std::sync::Arc;

use anyhow::Result;
use workflow::calls::{Answer, Flow, Input, Next, Outcome, Outlook, PromptAnswer, Query, Scene};
use workflow::events::Event;
use workflow::ids::{CommitId, LeaseId, RunId, SessionId};
use workflow::model::{CheckResult, Effect, JobResult, Message, Run, Share};
use workflow::rules::recorded::Record;
use workflow::rules::sending::{Beside, Judged};
use workflow::views::{CommitPlan, ReceiptOffer, Verification};
use workflow::wording::Question;

/// The components, the log and the world outside, for the length of one call.
pub trait Machine {
    /// Only triage is given no run.
    fn decide(&self, scene: &Scene, run: Option<&Run>, input: &Input) -> Result<Outcome>;
    fn query(&self, scene: &Scene, query: &Query) -> Result<Flow<Answer>>;

    fn run(&self, id: &RunId) -> Result<Option<Arc<Run>>>;
    fn next(&self, id: &RunId, outlook: &Outlook) -> Result<Next>;
    /// False where the run has moved on from `revision`.
    fn append(&self, id: &RunId, revision: u32, events: &[Event]) -> Result<bool>;
    fn run_of(&self, session: &SessionId) -> Result<Option<RunId>>;
    /// Newest first.
    fn latest_runs(&self, limit: u32) -> Result<Vec<RunId>>;
    /// Those that are unfinished or have left unreviewed edits, newest first.
    fn open_runs(&self) -> Result<Vec<RunId>>;
    fn message(&self, session: &SessionId) -> Result<Option<Message>>;
    fn note_message(&self, session: &SessionId, text: &str) -> Result<()>;
    fn fresh_run_id(&self) -> RunId;
    /// Keeps what a session spends while no run is there to pay, under the person's latest message.
    fn note_spend(&self, session: &SessionId, share: &Share) -> Result<()>;
    /// Takes what has been kept under that message.
    fn take_spend(&self, session: &SessionId) -> Result<Vec<Share>>;
    /// What `pawl verify` finds.
    fn verification(&self, judged: Judged) -> Result<Verification>;
    /// What `pawl check` finds.
    fn check_tree(&self) -> Result<Vec<CheckResult>>;
    fn beside(&self) -> Result<Beside>;
    /// What `pawl commit` would commit.
    fn commit_plan(&self) -> Result<CommitPlan>;
    /// For the commits from this one to HEAD.
    fn receipt_offer(&self, since: &CommitId) -> Result<ReceiptOffer>;
    fn add_receipts(&self, offer: &ReceiptOffer) -> Result<()>;

    /// This call's own, which `hold_lease` takes until the call ends.
    fn lease(&self) -> LeaseId;
    fn hold_lease(&self) -> Result<()>;
    fn held_leases(&self) -> Result<Vec<LeaseId>>;

    /// None where the person interrupted it.
    fn perform(&self, effect: &Effect) -> Option<JobResult>;
    fn ask(&self, question: &Question) -> PromptAnswer;
    /// False where the person interrupted it.
    fn pause(&self, millis: u32) -> bool;
    /// Removes what a run that has ended no longer needs.
    fn clear(&self, run: &Run) -> Result<()>;
    /// Removes the raw copies that were made for the orchestrator's commands, but for these.
    fn drop_copies(&self, but: &[String]) -> Result<()>;
    fn remember(&self, records: &[Record]) -> Result<()>;
    /// What these sessions' coders have written with their file tools, where that is known.
    fn written(&self, sessions: &[SessionId]) -> Option<Vec<String>>;
    /// When each of their background commands began and, if it has, ended.
    fn backgrounds(&self, sessions: &[SessionId]) -> Vec<(u64, Option<u64>)>;
    /// Logs a failure that the call goes on without.
    fn warn(&self, error: &anyhow::Error);
    fn root(&self) -> String;
    fn now(&self) -> u64;
}

//! One task of a run.

use std::collections::BTreeSet;

use crate::config::Tier;
use crate::ids::{FilePath, Fingerprint, SessionId, TaskId, Ticket, TreeId, WorktreeId};
use crate::model::assistant::Assistant;
use crate::model::dispatch::Spend;
use crate::model::evidence::{Evidence, Failure, Fault, Verdict};
use crate::model::plan::TaskSpec;
use crate::model::results::CheckResult;
use crate::model::tree::{Entry, FileChange, change_to};
use crate::text;

#[apply(data!)]
pub enum Status {
    Pending,
    /// Pending again, since its work is no longer in the tree.
    Undone,
    Running,
    /// Pawl has completed it by itself, so the orchestrator can still reopen it.
    Completed,
    /// The orchestrator has called it complete too.
    Confirmed,
    Failed(String),
    Skipped(String),
}

/// What a running task needs next.
#[apply(word!)]
pub enum Stage {
    Code,
    Check,
    Review,
    Complete,
}

#[apply(data!)]
pub struct Task {
    pub spec: TaskSpec,
    /// Oldest first.
    pub former_descs: Vec<String>,
    pub status: Status,
    pub stage: Stage,
    /// The number of the person's latest message when it was planned or last failed an attempt.
    pub message: u64,
    pub attempts: Attempts,
    pub worktree: Option<Worktree>,
    pub baseline: Option<Baseline>,
    /// The tree in which it passed, from its reopening in place until its base is set again.
    pub passed_in: Option<TreeId>,
    pub growth: Growth,
    /// Files that join its change though its spec does not name them: unreviewed edits from before.
    pub taken_over: Vec<String>,
    /// The names of the checks whose tools it brings.
    pub brings: Vec<String>,
    /// What the checks wrote, which joins its change too.
    pub outputs: Vec<FilePath>,
    /// Edits that it is to review as they are, in files that no task may write.
    pub adopted: Vec<Entry>,
    pub persons: PersonsWork,
    /// When each of its coders began and ended.
    pub shifts: Vec<(u64, Option<u64>)>,
    /// Files outside its scope that it changed, each with what it held before.
    pub strays: Vec<Entry>,
    /// Whether its unreviewed edits have been taken over, accepted or reverted.
    pub is_settled: bool,
    /// Its latest coder's, from that one's dispatch on.
    pub report: Option<Report>,
    pub evidence: Option<Evidence>,
    /// Whether Pawl took up its change unasked, and no subagent has been dispatched since.
    pub is_rechecked: bool,
    /// Whether it was taken back after Pawl completed it, and no subagent has been dispatched since.
    pub is_reopened: bool,
    pub verdicts: Vec<Verdict>,
    pub failures: Vec<Failure>,
    /// Those in which its subagents ran.
    pub assistants: BTreeSet<Assistant>,
    /// Its subagents' sessions, and what they have cost.
    pub sessions: Vec<SessionId>,
    pub spend: Spend,
}

/// What is the person's in the files that a task works on.
#[apply(state!)]
pub struct PersonsWork {
    /// Files that git could not give back when it began: uncommitted ones, and ignored ones.
    pub at_risk: Vec<String>,
    /// Their own edits within its change.
    pub saved: Vec<FileChange>,
    /// The files in which a command of its coder's destroyed some of that.
    pub lost: Vec<String>,
}

#[apply(state!)]
pub struct Attempts {
    pub failed: u32,
    pub failed_on_tier: u32,
    /// The attempt whose failure moved it to the smart tier.
    pub escalated_at: Option<u32>,
    /// Whether the person has dealt with the failure that used them up.
    pub is_excused: bool,
    /// Dispatches in a row that ended without an outcome.
    pub errors: u32,
    /// Times that it was sent back to a coder without a failure.
    pub reworks: u32,
}

/// The failures on some files, which a later task on those files inherits.
#[apply(data!)]
pub struct PriorAttempts {
    pub files: Vec<String>,
    pub tier: Tier,
    pub attempts: u32,
    #[serde(rename = "strikes")]
    pub on_tier: u32,
    pub failures: Vec<Failure>,
}

#[apply(data!)]
pub struct Worktree {
    pub id: WorktreeId,
    /// Whether it holds the task's base and its edits.
    pub is_filled: bool,
}

#[apply(data!)]
pub struct Baseline {
    /// The tree that the task's change is measured from, and the latest one that was looked at.
    pub base: TreeId,
    pub seen: TreeId,
    /// The run's revision when the base was set.
    pub since: u32,
}

/// How a task's scope grows while its coder works.
#[apply(state!)]
pub struct Growth {
    /// Whether a write claims its file, as in a task that was given none.
    pub is_open: bool,
    pub claims: Vec<Claim>,
    /// The task's base before it took in what others had saved in the claimed files.
    pub first_base: Option<TreeId>,
    /// What a command has written, and is yet to be claimed or left a stray edit.
    pub undecided: Vec<String>,
    /// What its latest coder asked for that only the person can give.
    pub withheld: Vec<String>,
}

/// `why` is what the coder said on asking for the file.
#[apply(data!)]
pub struct Claim {
    pub file: String,
    pub why: Option<String>,
}

#[apply(state!)]
pub struct Report {
    pub model: Option<String>,
    pub millis: u32,
    pub text: String,
    pub fields: Vec<Field>,
}

/// A named part of a report.
#[apply(data!)]
pub struct Field {
    pub name: String,
    pub text: String,
}

/// Each period has its start, and its end unless it goes on.
pub fn is_during(periods: &[(u64, Option<u64>)], time: u64) -> bool {
    let holds =
        |&(start, end): &(u64, Option<u64>)| start <= time && end.is_none_or(|it| time <= it);
    periods.iter().any(holds)
}

impl Status {
    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending | Self::Undone)
    }

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Completed | Self::Confirmed)
    }

    pub fn is_failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    pub fn is_unfinished(&self) -> bool {
        self.is_pending() || *self == Self::Running
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Pending | Self::Undone => "pending",
            Self::Running => "running",
            Self::Completed | Self::Confirmed => "done",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Failed(reason) | Self::Skipped(reason) => Some(reason),
            Self::Undone => Some("undone"),
            _ => None,
        }
    }
}

impl Task {
    pub fn new(spec: TaskSpec, message: u64) -> Self {
        Self {
            stage: match spec.adopt {
                true => Stage::Check,
                false => Stage::Code,
            },
            is_rechecked: spec.adopt,
            growth: Growth {
                is_open: spec.files.is_empty(),
                ..Growth::default()
            },
            spec,
            former_descs: vec![],
            status: Status::Pending,
            message,
            attempts: Attempts::default(),
            worktree: None,
            baseline: None,
            passed_in: None,
            taken_over: vec![],
            brings: vec![],
            outputs: vec![],
            adopted: vec![],
            persons: PersonsWork::default(),
            shifts: vec![],
            strays: vec![],
            is_settled: false,
            is_reopened: false,
            report: None,
            evidence: None,
            verdicts: vec![],
            failures: vec![],
            assistants: BTreeSet::new(),
            sessions: vec![],
            spend: Spend::default(),
        }
    }

    pub fn id(&self) -> &TaskId {
        &self.spec.id
    }

    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    /// Whether its evidence is for the change as it was last seen.
    pub fn is_examined(&self) -> bool {
        matches!(self.stage, Stage::Review | Stage::Complete)
    }

    pub fn worktree_id(&self) -> Option<&WorktreeId> {
        self.worktree.as_ref().map(|it| &it.id)
    }

    /// Whether a coder has worked on it and nobody has answered for the result.
    pub fn has_unreviewed_edits(&self) -> bool {
        self.baseline.is_some() && !self.status.is_done() && !self.is_settled
    }

    /// At first, after a reopening, and once its earlier edits are no longer its own.
    pub fn needs_base(&self) -> bool {
        let has_lost_edits = self.is_settled && self.stage == Stage::Code;
        self.baseline.is_none() || self.passed_in.is_some() || has_lost_edits
    }

    /// Rises with each task that is given a base.
    pub fn based_at(&self) -> Option<u32> {
        self.baseline.as_ref().map(|it| it.since)
    }

    pub fn prior_attempts(&self) -> Option<PriorAttempts> {
        (self.attempts.failed > 0 && !self.status.is_done()).then(|| PriorAttempts {
            files: self.spec.files.clone(),
            tier: self.spec.tier,
            attempts: self.attempts.failed,
            on_tier: self.attempts.failed_on_tier,
            failures: self.failures.clone(),
        })
    }

    /// False for a task that only adopted the person's own edits.
    pub fn is_agents_work(&self) -> bool {
        self.report.is_some() || !self.taken_over.is_empty() || !self.strays.is_empty()
    }

    /// These files of its change, each from where the person last saved it.
    pub fn coders_part(&self, change: &[FileChange]) -> Vec<FileChange> {
        let mut files = change.to_vec();
        for file in &mut files {
            if let Some(saved) = change_to(&file.path, &self.persons.saved) {
                file.before.clone_from(&saved.after);
            }
        }
        files.retain(|it| it.before != it.after);
        files
    }

    /// Whether one of its coders was at work at this time.
    pub fn had_coder_at(&self, time: u64) -> bool {
        is_during(&self.shifts, time)
    }

    pub fn stray(&self, path: &str) -> Option<&Entry> {
        self.strays.iter().find(|stray| &*stray.path == path)
    }

    pub fn report_text(&self) -> &str {
        self.report.as_ref().map_or("", |it| &it.text)
    }

    pub fn report_fields(&self) -> &[Field] {
        self.report.as_ref().map_or(&[], |it| &it.fields)
    }

    pub fn model(&self) -> Option<&str> {
        self.report.as_ref()?.model.as_deref()
    }

    pub fn fingerprint(&self) -> Option<&Fingerprint> {
        self.evidence.as_ref().map(|it| &it.fingerprint)
    }

    pub fn changed_files(&self) -> &[FileChange] {
        self.evidence.as_ref().map_or(&[], |it| &it.files)
    }

    pub fn checks(&self) -> &[CheckResult] {
        self.evidence.as_ref().map_or(&[], |it| &it.checks)
    }

    pub fn verdict_of(&self, ticket: Ticket) -> Option<&Verdict> {
        self.verdicts.iter().find(|it| it.ticket == ticket)
    }

    pub fn verdicts_on_change(&self) -> impl Iterator<Item = &Verdict> {
        let is_on_change = |it: &&Verdict| Some(&it.fingerprint) == self.fingerprint();
        self.verdicts.iter().filter(is_on_change)
    }

    /// Whether its last failure moved it to the smart tier.
    pub fn was_escalated(&self) -> bool {
        self.attempts.escalated_at == Some(self.attempts.failed)
    }

    /// A failure of this change, which a waiver would name by `subjects`.
    pub fn failure(
        &self,
        fault: Fault,
        evidence: &Evidence,
        summary: String,
        subjects: Vec<String>,
    ) -> Failure {
        Failure {
            fault,
            fingerprint: evidence.fingerprint.clone(),
            summary,
            output: String::new(),
            findings: vec![],
            subjects,
            report: self.report_text().into(),
        }
    }

    /// Whether its job is to turn this check green: it brings it, or `fixes` or its description say so.
    pub fn must_fix(&self, check: &str) -> bool {
        if self.brings.iter().any(|name| name == check) {
            return true;
        }
        if !self.spec.fixes.is_empty() {
            return self.spec.fixes.iter().any(|name| name == check);
        }
        let words = text::words(&self.spec.desc);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let is_named = |part: &String| has(&[part, &format!("{part}s")]);
        let repairs =
            has(&["fix", "repair"]) && has(&["failing", "failure", "failures", "red", "broken"]);
        let turns_green = has(&["make", "turn", "get"]) && has(&["pass", "passing", "green"]);
        (repairs || turns_green) && text::words(check).iter().all(is_named)
    }
}

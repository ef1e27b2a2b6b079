//! A run as it stands.

use std::collections::BTreeSet;

use crate::config::{Isolation, Tier};
use crate::ids::{FilePath, RunId, TaskId};
use crate::model::{
    Assistant, CheckResult, CheckStatus, Claim, Contract, Failure, Field, FileChange, Finding,
    Phase, Receipt, Run, Spend, Stage, Task, TaskSpec, Verdict, Wait, WaitKind, Waiver,
};
use crate::wording::{Offer, checks_summary};

#[apply(data!)]
pub struct RunView {
    pub id: RunId,
    pub phase: Phase,
    pub assistants: BTreeSet<Assistant>,
    pub started_at: u64,
    pub goal: String,
    pub notes: String,
    pub reason: Option<String>,
    pub paused: bool,
    pub score: u8,
    pub signals: Vec<String>,
    pub spend: Spend,
    pub isolation: Isolation,
    pub combined_checks: Option<String>,
    pub unlanded: Option<String>,
    pub tasks: Vec<TaskView>,
    pub proposal: Vec<TaskSpec>,
    pub contracts: Vec<Contract>,
    pub waiting: Vec<WaitView>,
    pub waivers: Vec<WaiverView>,
    pub edited_by_the_person: BTreeSet<FilePath>,
}

#[apply(data!)]
pub struct TaskView {
    pub id: TaskId,
    pub status: String,
    pub tier: Tier,
    pub stage: Option<Stage>,
    pub desc: String,
    pub former_descs: Vec<String>,
    pub files: Vec<String>,
    pub deps: Vec<TaskId>,
    pub role: Option<String>,
    pub domain: Option<String>,
    pub report_fields: Vec<Field>,
    pub attempts: u32,
    pub reason: Option<String>,
    pub changed: Vec<FileView>,
    pub checks: Vec<CheckView>,
    pub verdicts: Vec<VerdictView>,
    pub failures: Vec<Failure>,
    pub spend: Spend,
    /// Whether it left unreviewed edits in the person's files, or edits in no files at all.
    pub unreviewed: bool,
    pub set_aside: bool,
    pub claims: Vec<Claim>,
    pub receipt: Option<Receipt>,
}

#[apply(data!)]
pub struct FileView {
    pub path: FilePath,
    pub added: u32,
    pub removed: u32,
}

#[apply(data!)]
pub struct CheckView {
    pub name: String,
    pub status: CheckStatus,
}

#[apply(data!)]
pub struct VerdictView {
    pub passed: bool,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub role: Option<String>,
}

#[apply(data!)]
pub struct WaitView {
    pub kind: WaitKind,
    pub task: Option<TaskId>,
    pub why: String,
    pub detail: Vec<String>,
    /// For a landing: its checks and verdicts.
    pub evidence: Vec<String>,
    /// The offers, in words.
    pub commands: Vec<String>,
    pub offers: Vec<Offer>,
}

#[apply(data!)]
pub struct WaiverView {
    pub what: String,
    pub task: Option<TaskId>,
    pub reason: String,
    /// Whether the person said that this is what they want, so that `verify` accepts it.
    pub is_approval: bool,
}

impl RunView {
    pub fn of(run: &Run) -> Self {
        let examined = run.tasks.iter().filter_map(|task| task.evidence.as_ref());
        let assessment = examined.fold(run.request.assessment.clone(), |highest, it| {
            highest.raised(&it.assessment)
        });
        // The tasks that wait for approval are shown as pending.
        let proposed = run.plan.proposed_tasks();
        let new = proposed.iter().filter(|spec| run.task(&spec.id).is_none());
        let new: Vec<Task> = new.map(|spec| Task::new(spec.clone(), 0)).collect();
        let wait = |wait: &Wait| WaitView {
            kind: wait.kind,
            task: wait.task.clone(),
            why: wait.why.clone(),
            detail: wait.detail(run),
            evidence: wait.evidence(run),
            commands: wait.commands(),
            offers: wait.offers(),
        };
        let waiver = |waiver: &Waiver| WaiverView {
            what: waiver.what(),
            task: waiver.task.clone(),
            reason: waiver.reason.clone(),
            is_approval: waiver.is_approval,
        };
        let tasks = run.tasks.iter().chain(&new);
        Self {
            id: run.id.clone(),
            phase: run.phase(),
            assistants: run.assistants.clone(),
            started_at: run.started_at,
            goal: run.request.goal.clone(),
            notes: run.request.notes.clone(),
            reason: run.reason().cloned(),
            paused: run.person.has_paused,
            score: assessment.score,
            signals: assessment.signals,
            spend: run.spend,
            isolation: run
                .integration()
                .map_or(Isolation::None, |_| Isolation::Worktree),
            combined_checks: combined_checks(run),
            unlanded: run.unlanded(),
            tasks: tasks.map(|task| TaskView::of(run, task)).collect(),
            proposal: proposed.into(),
            contracts: run.plan.team.contracts.clone(),
            waiting: run.waits.iter().map(wait).collect(),
            waivers: run.waivers.iter().map(waiver).collect(),
            edited_by_the_person: run.tree.persons_edits.clone(),
        }
    }
}

impl WaiverView {
    pub fn label(&self) -> &'static str {
        if self.is_approval {
            "Allowed"
        } else {
            "Waived"
        }
    }
}

pub fn combined_checks(run: &Run) -> Option<String> {
    run.integration()?.checks.as_deref().map(checks_summary)
}

impl TaskView {
    fn of(run: &Run, task: &Task) -> Self {
        let is_left = !task.is_running() && task.has_unreviewed_edits() && task.is_agents_work();
        let file = |file: &FileChange| FileView {
            path: file.path.clone(),
            added: file.added,
            removed: file.removed,
        };
        let check = |check: &CheckResult| CheckView {
            name: check.name.clone(),
            status: check.status,
        };
        let verdict = |verdict: &Verdict| VerdictView {
            passed: verdict.passed,
            summary: verdict.summary.clone(),
            findings: verdict.findings.clone(),
            role: verdict.specialist.clone(),
        };
        let spec = task.spec.clone();
        Self {
            id: spec.id,
            status: task.status.name().into(),
            tier: spec.tier,
            stage: task.is_running().then_some(task.stage),
            desc: spec.desc,
            former_descs: task.former_descs.clone(),
            files: spec.files,
            deps: spec.deps,
            role: spec.role,
            domain: spec.domain,
            report_fields: task.report_fields().into(),
            attempts: task.attempts.failed,
            reason: task.status.reason().map(String::from),
            changed: task.changed_files().iter().map(file).collect(),
            checks: task.checks().iter().map(check).collect(),
            verdicts: task.verdicts_on_change().map(verdict).collect(),
            failures: task.failures.clone(),
            spend: task.spend,
            unreviewed: is_left && !run.in_worktrees(),
            set_aside: is_left && run.in_worktrees() && run.landed().is_none(),
            claims: task.growth.claims.clone(),
            receipt: run.receipt(task),
        }
    }
}

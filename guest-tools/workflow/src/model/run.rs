//! A run: one request of the person's, from triage to its end.

use std::collections::BTreeSet;

use crate::config::{Check, Isolation, KeptConfig};
use crate::ids::{CommitId, FilePath, LeaseId, RunId, SessionId, TaskId, Ticket, TreeId};
use crate::model::assistant::Assistant;
use crate::model::dispatch::{Dispatch, Role, Spend};
use crate::model::evidence::Waiver;
use crate::model::job::Job;
use crate::model::plan::{Plan, TaskSpec};
use crate::model::request::{Message, Request};
use crate::model::task::{Status, Task};
use crate::model::tree::{Entry, Head};
use crate::model::wait::{Wait, WaitKind, WayOut};
use crate::model::workspace::{Integration, Landed, Landing, Workspace};
use crate::paths::SCRATCH;

#[apply(word!)]
pub enum Phase {
    Triaged,
    AwaitingPlanApproval,
    Executing,
    AwaitingMergeApproval,
    Done,
    Failed,
    Aborted,
}

/// The `reason` of a run that is done says how its result falls short of being in the person's
/// files.
#[apply(data!)]
pub struct Ending {
    pub phase: Phase,
    pub reason: Option<String>,
}

#[apply(data!)]
pub struct Owner {
    pub session: SessionId,
    pub lease: LeaseId,
    #[serde(default)]
    pub assistant: Assistant,
}

#[apply(data!)]
pub struct Run {
    pub id: RunId,
    /// How many events have changed what may happen next.
    pub revision: u32,
    pub started_at: u64,
    pub owner: Owner,
    /// Those of all its owners.
    pub assistants: BTreeSet<Assistant>,
    pub config: KeptConfig,
    pub request: Request,
    pub plan: Plan,
    pub tasks: Vec<Task>,
    pub workspace: Workspace,
    pub tree: TreeNotes,
    /// How many dispatches there have been, and those that have not returned.
    pub tickets: u32,
    pub dispatches: Vec<Dispatch>,
    pub jobs: Vec<Job>,
    pub waits: Vec<Wait>,
    pub waivers: Vec<Waiver>,
    /// The checks that the person has been offered.
    pub offered: Vec<Check>,
    pub person: PersonsWord,
    /// Reminders to the orchestrator since the run last moved on.
    pub reminders: u32,
    pub spend: Spend,
    pub ending: Option<Ending>,
}

/// What Pawl has seen of the repository during the run.
#[apply(state!)]
pub struct TreeNotes {
    pub head: Option<Head>,
    /// Keys of the checks that have passed, by tree.
    pub green: Vec<String>,
    /// Reports and caches that a coder's commands left, to be removed before the checks.
    pub litter: Vec<Entry>,
    pub persons_edits: BTreeSet<FilePath>,
}

/// What the person has said that still holds.
#[apply(state!)]
pub struct PersonsWord {
    pub has_paused: bool,
    /// Whether their latest decision was to give up a task or the run.
    pub has_given_up: bool,
    /// Whether the run is to go on from where they have moved HEAD.
    pub follows_head: bool,
    /// How they take a result that could not land, until that is under way.
    pub way_out: Option<WayOut>,
    /// What had been spent when they last raised the hard cap.
    pub cap_raised_at: Spend,
}

impl Run {
    /// Where it is a review that takes in commits: the one that they follow.
    pub fn reviews_since(&self) -> Option<&CommitId> {
        self.request.review.as_ref()?.since.as_ref()
    }

    pub fn phase(&self) -> Phase {
        match &self.ending {
            Some(ending) => ending.phase,
            None if self.plan.proposal().is_some() => Phase::AwaitingPlanApproval,
            None if self.landing_wait().is_some() => Phase::AwaitingMergeApproval,
            None if self.tasks.is_empty() => Phase::Triaged,
            None => Phase::Executing,
        }
    }

    /// Why it ended as it did, or why its plan was rejected.
    pub fn reason(&self) -> Option<&String> {
        match &self.ending {
            Some(ending) => ending.reason.as_ref(),
            None => self.plan.rejection.as_ref(),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether its owner's process is alive.
    pub fn is_tended(&self, held: &[LeaseId]) -> bool {
        held.contains(&self.owner.lease)
    }

    /// Whether a job is under way for this task, or with none for the whole run.
    pub fn is_busy(&self, task: Option<&TaskId>) -> bool {
        self.jobs.iter().any(|it| it.task.as_ref() == task)
    }

    pub fn is_live(&self) -> bool {
        !self.has_ended() && !self.person.has_paused
    }

    /// Whether other runs must take this one into account.
    pub fn is_open(&self) -> bool {
        !self.has_ended() || self.unreviewed().next().is_some()
    }

    /// Whether Pawl ended it by itself, so that the orchestrator can still go on with it.
    pub fn can_reopen(&self) -> bool {
        self.phase() == Phase::Done
            && self.reason().is_none()
            && self.tasks.iter().any(|it| it.status == Status::Completed)
    }

    pub fn can_reopen_task(&self, task: &Task) -> bool {
        task.status == Status::Completed && (!self.has_ended() || self.can_reopen())
    }

    pub fn integration(&self) -> Option<&Integration> {
        match &self.workspace {
            Workspace::InPlace { .. } => None,
            Workspace::Worktrees(it) => Some(it),
        }
    }

    pub fn in_worktrees(&self) -> bool {
        self.integration().is_some()
    }

    pub fn origin(&self) -> Option<&TreeId> {
        match &self.workspace {
            Workspace::InPlace { origin } => origin.as_ref(),
            Workspace::Worktrees(it) => Some(&it.origin),
        }
    }

    pub fn landed(&self) -> Option<&Landed> {
        self.integration()?.landed.as_ref()
    }

    /// The landing that may have written files, and must be carried through.
    pub fn begun_landing(&self) -> Option<&Landing> {
        let landing = self.integration()?.landing.as_ref()?;
        landing.is_journalled.then_some(landing)
    }

    /// Whether all that is left is to check the tasks together, and land them.
    pub fn is_due_to_land(&self) -> bool {
        self.in_worktrees() && self.is_all_done() && !self.has_ended()
    }

    /// Whether a plan of these tasks works in worktrees.
    /// Edits that a task has made or adopts in the person's tree keep the run there.
    pub fn would_use_worktrees(&self, tasks: &[&TaskSpec]) -> bool {
        let is_wanted = match self.config.isolation {
            Isolation::Auto => tasks.len() > 1,
            isolation => isolation == Isolation::Worktree,
        };
        self.in_worktrees()
            || (is_wanted && self.origin().is_none() && !tasks.iter().any(|task| task.adopt))
    }

    /// The ref that holds finished work which is not in the person's files.
    pub fn unlanded(&self) -> Option<String> {
        let integration = self.integration().filter(|it| it.tip.tree != it.origin)?;
        let is_kept = integration.landed.as_ref().is_none_or(|landed| {
            let is_missing = |task: &Task| match task.status.is_done() {
                true => !landed.tasks.contains(task.id()) && landed.tip != integration.tip.tree,
                false => task.status == Status::Undone,
            };
            let has_conflicts = (self.phase() == Phase::Done && self.reason().is_some())
                || (self.phase() != Phase::Done && landed.checked.is_none());
            has_conflicts || self.tasks.iter().any(is_missing)
        });
        is_kept.then(|| format!("refs/pawl/{}/{}", self.id, Integration::REF))
    }

    pub fn is_all_done(&self) -> bool {
        !self.tasks.is_empty() && self.tasks.iter().all(|task| task.status.is_done())
    }

    /// The tasks whose unreviewed edits went into the person's tree.
    pub fn unreviewed(&self) -> impl Iterator<Item = &Task> {
        let in_place = self.tasks.iter().filter(|_| !self.in_worktrees());
        in_place.filter(|task| task.has_unreviewed_edits())
    }

    /// The tasks with edits in the person's files, latest first.
    pub fn revertible(&self) -> Vec<TaskId> {
        let is_in_tree = |task: &&Task| match self.in_worktrees() {
            true => self.landed().is_some() && task.status.is_done(),
            false => task.status.is_done() || task.has_unreviewed_edits(),
        };
        let mut tasks = Vec::from_iter(self.tasks.iter().filter(is_in_tree));
        tasks.sort_by_key(|it| it.based_at());
        tasks.into_iter().rev().map(Task::id).cloned().collect()
    }

    /// Whether "undo" means an earlier run: this one never began, or has been taken back.
    pub fn is_spent(&self) -> bool {
        let is_gone = |task: &Task| task.status == Status::Undone || task.is_settled;
        self.tasks.is_empty() || (self.revertible().is_empty() && self.tasks.iter().any(is_gone))
    }

    /// The number of the person's latest message.
    pub fn message(&self) -> u64 {
        self.request.messages.last().map_or(0, |it| it.number)
    }

    /// The plan that the person has asked for, unless they then rejected it.
    pub fn saved_plan(&self) -> Option<&str> {
        let mut latest_first = self.request.messages.iter().rev();
        let named = latest_first.find_map(Message::saved_plan);
        named.filter(|_| !self.plan.was_rejected && self.request.review.is_none())
    }

    pub fn task(&self, id: &TaskId) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id() == id)
    }

    pub fn task_of(&self, dispatch: &Dispatch) -> Option<&Task> {
        self.task(dispatch.task.as_ref()?)
    }

    /// Every task's scope, together.
    pub fn planned_files(&self) -> Vec<String> {
        let files = self.tasks.iter().flat_map(|task| &task.spec.files);
        files.cloned().collect()
    }

    pub fn specs(&self) -> Vec<&TaskSpec> {
        self.tasks.iter().map(|task| &task.spec).collect()
    }

    pub fn running(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.is_running())
    }

    pub fn done(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.status.is_done())
    }

    /// In the order in which they were given their bases.
    pub fn done_in_order(&self) -> Vec<&Task> {
        let mut tasks = Vec::from_iter(self.done());
        tasks.sort_by_key(|it| it.based_at());
        tasks
    }

    pub fn dispatch(&self, ticket: Ticket) -> Option<&Dispatch> {
        self.dispatches.iter().find(|it| it.ticket == ticket)
    }

    pub fn dispatch_of(&self, session: &SessionId) -> Option<&Dispatch> {
        let is_its_own = |it: &&Dispatch| it.session.as_ref() == Some(session);
        self.dispatches.iter().find(is_its_own)
    }

    pub fn dispatches_on<'a>(&'a self, task: &'a TaskId) -> impl Iterator<Item = &'a Dispatch> {
        let is_on_task = move |it: &&Dispatch| it.task.as_ref() == Some(task);
        self.dispatches.iter().filter(is_on_task)
    }

    pub fn is_attended(&self, task: &TaskId) -> bool {
        self.dispatches_on(task).next().is_some()
    }

    pub fn has_coder(&self, task: &TaskId) -> bool {
        self.dispatches_on(task).any(|it| it.role == Role::Coder)
    }

    /// What the task waits for, or with no task what holds up the whole run.
    pub fn wait_on(&self, task: Option<&TaskId>) -> Option<&Wait> {
        self.waits.iter().find(|wait| wait.task.as_ref() == task)
    }

    /// What holds the task up, on its own or with the whole run.
    pub fn hold_on(&self, task: Option<&TaskId>) -> Option<&Wait> {
        self.wait_on(None).or(self.wait_on(task))
    }

    pub fn wait_of(&self, kind: WaitKind) -> Option<&Wait> {
        self.waits.iter().find(|wait| wait.kind == kind)
    }

    pub fn landing_wait(&self) -> Option<&Wait> {
        self.waits.iter().find(|wait| wait.kind.is_about_landing())
    }

    /// Why the task's coder was stopped, so that what it hands in is no attempt.
    pub fn cut_short(&self, task: &TaskId) -> Option<&Wait> {
        self.wait_on(Some(task)).or(self.wait_of(WaitKind::Budget))
    }

    pub fn is_past_soft_cap(&self) -> bool {
        let (budget, spend) = (&self.config.budget, self.spend);
        spend.exceeds(Spend::default(), budget.soft_usd, budget.soft_tokens)
    }

    pub fn is_past_hard_cap(&self) -> bool {
        let (budget, spend) = (&self.config.budget, self.spend);
        let from = self.person.cap_raised_at;
        spend.exceeds(from, budget.hard_usd, budget.hard_tokens)
    }

    pub(crate) fn edit(&mut self, id: &TaskId, change: impl FnOnce(&mut Task)) {
        if let Some(task) = self.tasks.iter_mut().find(|task| task.id() == id) {
            change(task);
        }
    }

    pub(crate) fn integrate(&mut self, change: impl FnOnce(&mut Integration)) {
        if let Workspace::Worktrees(integration) = &mut self.workspace {
            change(integration);
        }
    }

    /// The name of the raw copies that were made before the task wrote to the person's files.
    pub fn copies(&self, task: &TaskId) -> String {
        match self.in_worktrees() {
            true => self.landing_copies(),
            false => format!("{}/{task}", self.id),
        }
    }

    pub fn landing_copies(&self) -> String {
        format!("{}/landing", self.id)
    }

    /// Where the task's agents keep throw-away files.
    pub fn scratch(&self, task: &TaskId) -> String {
        format!("{SCRATCH}/{}/{task}", self.id)
    }
}

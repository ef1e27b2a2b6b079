//! How each event changes a run.
//! No decisions are made here, so an old log always folds the same way.

mod dispatches;
mod person;
mod plan;
mod succession;
mod trees;

use std::mem::take;

use crate::events::event::{Event, Started};
use crate::ids::RunId;
use crate::model::{
    Baseline, Job, PersonsWord, Plan, PlanChange, Request, Route, Run, Spend, Stage, Status, Task,
    TreeNotes, WaitKind, WayOut, Workspace,
};

/// How many check results are remembered by tree.
const GREEN_KEPT: usize = 256;

impl Run {
    pub fn start(id: RunId, at: u64, started: Started) -> Self {
        let rejection = "The person rejected an earlier plan for this request.";
        Self {
            id,
            revision: 1,
            started_at: at,
            assistants: [started.owner.assistant].into(),
            owner: started.owner,
            config: started.config,
            request: Request {
                messages: vec![started.message],
                restarts: started.restarts,
                earlier: started.earlier,
                ..Request::default()
            },
            plan: Plan {
                was_rejected: started.was_rejected,
                rejection: started.was_rejected.then(|| rejection.into()),
                ..Plan::default()
            },
            tasks: vec![],
            workspace: Workspace::InPlace { origin: None },
            tree: TreeNotes::default(),
            tickets: 0,
            dispatches: vec![],
            jobs: vec![],
            waits: vec![],
            waivers: vec![],
            offered: vec![],
            person: PersonsWord::default(),
            reminders: 0,
            spend: Spend::default(),
            ending: None,
        }
    }

    /// The run as it would be after these events.
    pub fn after(&self, events: impl IntoIterator<Item = Event>) -> Self {
        let mut run = self.clone();
        events.into_iter().for_each(|event| run.apply(event));
        run
    }

    pub fn apply(&mut self, event: Event) {
        self.revision += u32::from(!event.is_note());
        self.drop_what_is_outdated_by(&event);
        let (message, since) = (self.message(), self.revision);
        match event {
            Event::Started(_) | Event::Refused(_) => {}
            Event::Triaged {
                request,
                assessment,
                files,
                review,
            } => self.request.triage(request, assessment, files, review),
            Event::Preceded(prior) => self.request.prior = prior,
            Event::Advised => self.request.route = Route::Plan,
            Event::Rescored(assessment) => self.request.assessment = assessment,
            Event::Noted { goal, notes } => {
                self.request.goal = goal.unwrap_or(take(&mut self.request.goal));
                self.request.notes = notes.unwrap_or(take(&mut self.request.notes));
            }

            Event::Anchored(head) => self.tree.head = Some(head),
            Event::Proposed(proposal) => {
                for spec in &proposal.tasks {
                    self.edit(&spec.id, |task| task.growth.withheld.clear());
                }
                self.plan.change = PlanChange::Proposed(proposal);
                self.plan.rejection = None;
            }
            Event::Planned => succession::adopt_proposal(self),
            Event::Replanned => {
                self.plan.replans += 1;
                self.plan.may_replan = false;
            }
            Event::PlanRejected(reason) => {
                self.plan.withdrawn = self.plan.proposal().cloned();
                self.plan.change = PlanChange::None;
                self.plan.was_rejected = true;
                self.plan.rejection = Some(reason);
            }
            Event::Amended(id) => self.edit(&id, |task| {
                task.attempts.failed = 0;
                task.failures.clear();
                task.verdicts.clear();
            }),
            Event::TaskStarted(id) => self.edit(&id, |task| task.status = Status::Running),
            Event::Claimed(claimed) => self.claim(claimed),
            Event::Completed(id) => self.leave_worktree(&id, Status::Completed),
            Event::Confirmed(id) => self.edit(&id, |task| task.status = Status::Confirmed),
            Event::Reopened(id) => self.reopen(id),
            Event::TaskFailed { task, reason } => {
                self.stop(&task, Status::Failed(reason));
                self.plan.last_failed = Some(task);
            }
            Event::TaskSkipped { task, reason } => self.stop(&task, Status::Skipped(reason)),
            Event::Ended(ending) => self.end(ending),

            Event::Isolated(tip) => self.isolate(tip),
            Event::Placed { task, worktree } => self.place(&task, worktree),
            Event::Filled { task, base, seen } => self.fill(&task, Baseline { base, seen, since }),
            Event::WorktreeLost(id) => self.edit(&id, |task| trees::set_filled(task, false)),
            Event::Integrated(tip) => {
                self.integrate(|it| (it.tip, it.checks, it.is_approved) = (tip, None, false))
            }
            Event::Conflicted { task, failure } => self.edit(&task, |task| {
                task.stage = Stage::Code;
                task.failures.push(failure);
                trees::set_filled(task, false);
            }),
            Event::Combined(checks) => self.integrate(|it| it.checks = Some(checks)),
            Event::Landing(landing) => {
                let is_forced = self.person.way_out.take() == Some(WayOut::Markers);
                self.integrate(|it| (it.landing, it.is_forced) = (landing, is_forced));
            }
            Event::Landed(_) => self.land(),
            Event::Rebased { origin, tip } => {
                self.integrate(|it| (it.origin, it.tip) = (origin, tip));
                self.land();
            }

            Event::Dispatched(dispatch) => self.open_dispatch(dispatch),
            Event::Bound { ticket, session } => self.bind(ticket, session),
            Event::Returned(returned) => self.close_dispatch(returned),
            Event::Dropped(ticket) => self.dispatches.retain(|it| it.ticket != ticket),
            Event::Reminded => self.reminders += 1,
            Event::Adopted(owner) => {
                self.assistants.insert(owner.assistant);
                self.owner = owner;
            }
            Event::Spent { session, spend, .. } => self.charge_session(&session, spend),

            Event::Based(based) => self.base(based),
            Event::Inherited(from) => self.edit(&from.task, |task| {
                task.spec.tier = from.tier;
                task.attempts.failed = from.attempts;
                task.attempts.failed_on_tier = from.on_tier;
                task.failures.extend(from.failures);
            }),
            Event::Observed(observed) => self.observe(observed),
            Event::ChecksPassed(keys) => {
                let green = &mut self.tree.green;
                green.extend(keys);
                green.drain(..green.len().saturating_sub(GREEN_KEPT));
            }
            Event::Examined { task, evidence } => self.edit(&task, |task| {
                (task.evidence, task.stage) = (Some(evidence), Stage::Review)
            }),
            Event::Voided(id) => self.edit(&id, |task| {
                (task.stage, task.is_rechecked) = (Stage::Check, true)
            }),
            Event::Reviewed { task, verdict } => self.edit(&task, |task| {
                task.attempts.errors = 0;
                task.verdicts.push(verdict);
            }),
            Event::Charged { task, failure } => self.edit(&task, |task| {
                task.attempts.failed += 1;
                task.attempts.failed_on_tier += 1;
                task.attempts.is_excused = false;
                (task.stage, task.message) = (Stage::Code, message);
                task.failures.push(failure);
            }),
            Event::SentBack { task, failure } => self.edit(&task, |task| {
                task.stage = Stage::Code;
                task.failures.push(failure);
            }),
            Event::Retiered { task, tier, .. } => self.edit(&task, |task| {
                task.spec.tier = tier;
                task.attempts.failed_on_tier = 0;
                task.attempts.escalated_at = Some(task.attempts.failed);
            }),
            Event::GatePassed(id) => self.edit(&id, |task| task.stage = Stage::Complete),
            Event::Undone(id) => {
                self.edit(&id, |task| *task = Task::new(task.spec.clone(), message));
                self.stop(&id, Status::Undone);
            }
            Event::Settled(id) => self.edit(&id, |task| task.is_settled = true),

            Event::Waiting(wait) => {
                // A run that failed goes on with a new plan.
                self.ending.take_if(|_| wait.kind == WaitKind::Plan);
                self.waits.retain(|other| other.key() != wait.key());
                self.offered.extend_from_slice(&wait.offered);
                if let Some(id) = &wait.task {
                    let names = wait.offered.iter().map(|it| it.name.clone());
                    self.edit(id, |task| task.brings.extend(names));
                }
                self.waits.push(wait);
            }
            Event::Unanswered(key) => self.leave_waiting(&key, None),
            Event::Declined { key, said } => self.decline(&key, said),
            Event::Released(key) => self.release(key),
            Event::Decided(decided) => self.decide(decided),
            Event::Waived(waiver) => self.waivers.push(waiver),
            Event::Refreshed(id) => self.edit(&id, |task| {
                let tries = &mut task.attempts;
                (tries.failed_on_tier, tries.errors, tries.reworks) = (0, 0, 0);
                task.message = message;
            }),
            Event::Reconfigured(config) => {
                self.config = config;
                self.integrate(|it| it.checks = None);
            }
            Event::CapRaised => self.person.cap_raised_at = self.spend,
            Event::Messaged(message) => {
                self.request.messages.push(message);
                (self.person.has_paused, self.person.has_given_up) = (false, false);
            }
            Event::Paused => self.person.has_paused = true,

            Event::JobRequested(job) => {
                self.person.way_out = None;
                self.jobs.push(job);
            }
            Event::JobFinished { by, result } => {
                if let Some(job) = self.jobs.iter_mut().find(|job| job.by == by) {
                    job.result = Some(result);
                }
            }
            Event::JobClosed(by) => self.jobs.retain(|job| job.by != by),
        }
    }

    fn drop_what_is_outdated_by(&mut self, event: &Event) {
        // Each of these can happen only so often before the person has a say.
        if let Event::Messaged(_)
        | Event::Planned
        | Event::Examined { .. }
        | Event::Reviewed { .. }
        | Event::Completed(_) = event
        {
            self.reminders = 0;
        }
        let proposed = self.plan.proposed_tasks();
        let is_outdated = |job: &Job| match (event, &job.task) {
            (Event::Ended(_) | Event::Reconfigured(_) | Event::Anchored(_), _) => true,
            (Event::Proposed(_) | Event::Reopened(_) | Event::Undone(_), None) => true,
            (Event::Planned, Some(id)) => proposed.iter().any(|it| it.predecessor() == id),
            (Event::Dispatched(it), Some(id)) => it.task.as_ref() == Some(id),
            (Event::Voided(task) | Event::Undone(task), Some(id)) => task == id,
            (Event::TaskFailed { task, .. }, Some(id)) => task == id,
            (Event::TaskSkipped { task, .. }, Some(id)) => task == id,
            (Event::Reopened(_), Some(_)) => matches!(self.workspace, Workspace::InPlace { .. }),
            _ => false,
        };
        self.jobs
            .retain(|job| job.purpose.writes() || !is_outdated(job));
    }
}

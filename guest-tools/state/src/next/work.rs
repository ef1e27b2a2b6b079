//! What Pawl does next by itself. The order of the questions here is the order of the workflow.

use std::sync::Arc;

use workflow::calls::{
    Asking, DagInput, EnforcerInput, GateInput, Goal, Input, Next, Outlook, StateInput,
};
use workflow::ids::TaskId;
use workflow::model::{Job, Phase, PlanChange, Purpose, Role, Run, Stage, Task, Wait, WaitKind};
use workflow::rules::leftovers;

use crate::next::instruction;

/// `others` are the project's other open runs.
pub fn next(run: &Run, others: &[Arc<Run>], outlook: &Outlook) -> Next {
    let view = View {
        run,
        others,
        outlook,
    };
    let work = view
        .job()
        .or_else(|| view.consequence().map(Next::Decide))
        .or_else(|| view.towards_goal());
    work.unwrap_or_else(|| Next::Reply(instruction::for_caller(run, outlook)))
}

struct View<'a> {
    run: &'a Run,
    others: &'a [Arc<Run>],
    outlook: &'a Outlook,
}

impl View<'_> {
    /// The call's own job, or one whose call has died.
    /// An effect that was cut off is never repeated blindly.
    fn job(&self) -> Option<Next> {
        let is_own = |job: &Job| job.by == self.outlook.scene.call;
        let is_driving = matches!(self.outlook.goal, Goal::Finish(_) | Goal::Dispatch(..));
        let is_left = |job: &Job| {
            !self.outlook.held.contains(&job.by) && (is_driving || job.purpose.writes())
        };
        let jobs = &self.run.jobs;
        let own = jobs.iter().find(|job| is_own(job));
        let job = own.or(jobs.iter().find(|job| is_left(job)))?;
        // The person's tree may have changed since a result for the whole run was stored.
        let is_wanted = job.purpose.writes()
            || (self.run.is_live()
                && (job.task.is_some() || (is_own(job) && self.run.waits.is_empty())));
        if is_wanted && job.result.is_none() && is_own(job) {
            return Some(Next::Perform(job.effect.clone()));
        }
        if !is_wanted || job.result.is_none() {
            return Some(Next::Close(job.by.clone()));
        }
        let job = Box::new(job.clone());
        Some(Next::Decide(match job.purpose {
            Purpose::Examine(..) | Purpose::Restore => GateInput::Resume(job).into(),
            Purpose::Revert | Purpose::AddChecks => StateInput::Resume(job).into(),
            _ => DagInput::Resume(job).into(),
        }))
    }

    /// What follows at once from what is stored.
    fn consequence(&self) -> Option<Input> {
        let (run, scene) = (self.run, &self.outlook.scene);
        if !run.to_skip().is_empty() || run.due_ending().is_some() {
            return Some(DagInput::WindUp.into());
        }
        if run.has_ended() || !scene.caller.belongs_to(run) {
            return None;
        }
        if let Ok(owner) = scene.caller.orchestrator("")
            && (owner != run.owner || scene.new_message(run).is_some())
        {
            return Some(EnforcerInput::CatchUp.into());
        }
        let needs_nobody = |wait: &&Wait| wait.kind.is_approved_by(&run.config);
        if let Some(wait) = run.waits.iter().find(needs_nobody) {
            return Some(StateInput::ApproveByConfig(wait.clone()).into());
        }
        run.tasks.iter().find_map(|task| self.consequence_for(task))
    }

    fn consequence_for(&self, task: &Task) -> Option<Input> {
        let (run, id) = (self.run, task.id());
        if !task.status.is_unfinished() {
            return None;
        }
        let is_exhausted = task.attempts.failed_on_tier >= run.config.limits.max_review_retries
            && !task.attempts.is_excused;
        let has_written = !task.growth.undecided.is_empty();
        let needs_files = !task.growth.withheld.is_empty() && run.wait_on(None).is_none();
        Some(match run.wait_on(Some(id)).map(|wait| wait.kind) {
            _ if has_written => DagInput::ClaimWritten(id.clone()).into(),
            _ if run.is_attended(id) => return None,
            None if is_exhausted => GateInput::Escalate(id.clone()).into(),
            Some(WaitKind::Blocked) if needs_files => DagInput::ProposeWithheld(id.clone()).into(),
            _ => return None,
        })
    }

    fn towards_goal(&self) -> Option<Next> {
        let (run, goal) = (self.run, &self.outlook.goal);
        if *goal != Goal::Record && run.begun_landing().is_some() && !run.is_busy(None) {
            return Some(Next::Decide(DagInput::Land.into()));
        }
        let is_own = self.outlook.scene.caller.belongs_to(run);
        if matches!(goal, Goal::Record | Goal::Recover) || !is_own {
            return None;
        }
        if let Some(input) = self.persons_word() {
            return Some(Next::Decide(input));
        }
        match goal {
            Goal::Dispatch(id, _) | Goal::Finish(Some(id)) if run.is_busy(Some(id)) => {
                Some(Next::Pause)
            }
            Goal::Dispatch(id, role) => self.make_ready(id, *role).map(Next::Decide),
            Goal::Finish(first) => match self.advance(first.as_ref()) {
                Some(input) => Some(Next::Decide(input)),
                None => self.question().or_else(|| self.pause()),
            },
            Goal::Record | Goal::Recover => None,
        }
    }

    /// What the person has decided, and is yet to be carried out.
    fn persons_word(&self) -> Option<Input> {
        let run = self.run;
        match (&run.plan.change, &run.person.way_out) {
            (_, Some(way)) if !run.is_busy(None) => Some(DagInput::TakeWayOut(way.clone()).into()),
            _ if run.has_ended() => None,
            (PlanChange::Approved(_), _) => Some(DagInput::Adopt.into()),
            _ if run.person.follows_head => Some(GateInput::FollowHead.into()),
            _ => None,
        }
    }

    fn may_work(&self) -> bool {
        let (run, scene) = (self.run, &self.outlook.scene);
        run.is_live() && run.wait_on(None).is_none() && scene.occupant.is_none()
    }

    fn start(&self) -> Option<Input> {
        let has_one = self.run.phase() == Phase::Executing
            && self.run.ready().any(|it| self.run.has_room_for(it));
        has_one.then_some(DagInput::Start.into())
    }

    /// For a dispatch.
    fn make_ready(&self, id: &TaskId, role: Role) -> Option<Input> {
        let run = self.run;
        match run.task(id) {
            Some(task) if run.can_reopen_task(task) => Some(DagInput::Reopen(id.clone()).into()),
            _ if !self.may_work() => None,
            None => run.implied_task().map(|_| DagInput::HandOver.into()),
            Some(task) if task.status.is_pending() => self.start(),
            Some(task) if !task.is_running() || run.wait_on(Some(id)).is_some() => None,
            Some(task) => {
                let is_due = role == Role::Adversary && task.stage == Stage::Check;
                let examine = is_due.then(|| GateInput::Examine(id.clone()).into());
                self.give_tree(task, role == Role::Coder).or(examine)
            }
        }
    }

    fn give_tree(&self, task: &Task, for_coder: bool) -> Option<Input> {
        let id = task.id().clone();
        if self.run.in_worktrees() {
            return (!task.is_filled()).then_some(DagInput::Place(id).into());
        }
        let is_tended = |other: &Run| other.is_tended(&self.outlook.held);
        task.needs_base().then(|| {
            Input::Gate(GateInput::Base {
                task: id,
                for_coder,
                abandoned: leftovers::abandoned(self.others, is_tended),
            })
        })
    }

    /// While other dispatches are returning, each call keeps to its own task,
    /// so that their checks run side by side.
    fn advance(&self, first: Option<&TaskId>) -> Option<Input> {
        let run = self.run;
        if !self.may_work() && !run.is_due_to_land() {
            return None;
        }
        if run.request.review.is_some() && run.implied_task().is_some() {
            return Some(DagInput::HandOver.into());
        }
        let rest = run.running().filter(|_| !self.outlook.has_siblings);
        let mut tasks = first.and_then(|id| run.task(id)).into_iter().chain(rest);
        let step = tasks.find_map(|task| self.advance_task(task));
        step.or_else(|| self.start()).or_else(|| self.deliver())
    }

    fn advance_task(&self, task: &Task) -> Option<Input> {
        let (run, id) = (self.run, task.id().clone());
        if !instruction::is_pawls_move(run, task) || run.is_busy(Some(&id)) {
            return None;
        }
        let has_just_passed = self.outlook.just_passed.as_ref() == Some(&id);
        self.give_tree(task, false).or(Some(match task.stage {
            Stage::Check => GateInput::Examine(id).into(),
            // The tree may have changed since any earlier pass.
            Stage::Complete if has_just_passed => DagInput::Complete(id).into(),
            _ => GateInput::Pass(id).into(),
        }))
    }

    /// A worktree run's last steps.
    fn deliver(&self) -> Option<Input> {
        let run = self.run;
        let is_due =
            run.is_due_to_land() && run.is_live() && run.waits.is_empty() && !run.is_busy(None);
        let integration = run.integration().filter(|_| is_due)?;
        if integration.checks.is_none() {
            return Some(DagInput::CheckTip.into());
        }
        if !integration.is_approved {
            return Some(DagInput::AskToLand.into());
        }
        let has_tree = self.outlook.scene.occupant.is_none();
        has_tree.then_some(DagInput::Land.into())
    }

    fn question(&self) -> Option<Next> {
        let run = self.run;
        let wait = match (self.outlook.asking, run.wait_on(None)) {
            (Asking::Nothing, _) => None,
            (Asking::New, wait) => wait.filter(|it| it.asked != Some(run.message())),
            (Asking::Any, wait) => wait.or(run.waits.iter().min_by_key(|it| it.asked)),
        };
        wait.cloned().map(Next::Ask)
    }

    /// A job that no dispatch will report on, such as one of a command of the person's,
    /// is waited for.
    fn pause(&self) -> Option<Next> {
        let is_waiting = !self.run.jobs.is_empty()
            && !self.outlook.has_siblings
            && self.outlook.scene.caller.is_orchestrator();
        is_waiting.then_some(Next::Pause)
    }
}

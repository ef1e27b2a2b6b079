//! Which states count as one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use workflow::model::{Run, Task};

use super::observer::shown_in;
use super::play::Game;

macro_rules! hash {
    ($hasher:expr; $($value:expr),+ $(,)?) => {{ $($value.hash($hasher);)+ }};
}

impl Game {
    pub fn fresh_key(&self) -> u64 {
        let (world, observer, hasher) = (&self.world, &self.observer, &mut DefaultHasher::new());
        let repository = &world.repository;
        hash!(hasher; repository.places, repository.branch, repository.branches, observer.record, observer.has_seen_reopening);
        for session in &self.sessions {
            let (seat, first) = (&session.seat, &self.sessions[0].seat);
            hash!(hasher; seat.root, world.sessions.get(&seat.root), seat.caller.lease == first.caller.lease);
        }
        for seat in &self.out {
            hash!(hasher; seat.root, seat.task, shown_in(&seat.brief));
        }
        let is_current = |run: &Run| {
            (0..self.sessions.len()).any(|at| self.run_of(at).is_some_and(|it| it.id == run.id))
        };
        for run in world
            .runs
            .iter()
            .filter(|it| it.is_open() || is_current(it))
        {
            let is_up_to_date = world.messages[&run.owner.session].number == run.message();
            hash!(hasher; is_up_to_date, world.held.contains(&run.owner.lease));
            hash_run(run, hasher);
        }
        hasher.finish()
    }
}

fn hash_run(run: &Run, hasher: &mut DefaultHasher) {
    let (request, plan, person) = (&run.request, &run.plan, &run.person);
    hash!(hasher; run.phase() as u8, run.owner.session, run.reason().is_some(), run.reminders, run.is_past_hard_cap(), run.origin());
    hash!(hasher; request.messages.len() == 1, request.restarts, request.prior.len(), request.assessment.score, discriminant(&request.route));
    hash!(hasher; discriminant(&plan.change), plan.was_approved, plan.was_rejected, plan.last_failed, plan.replans, plan.may_replan);
    hash!(hasher; person.has_paused, person.has_given_up, person.follows_head, person.way_out.as_ref().map(discriminant));
    hash!(hasher; run.tree.head.as_ref().map(|it| &it.branch), run.tree.persons_edits);
    for it in &run.config.checks {
        hash!(hasher; it.run);
    }
    for it in plan.proposed_tasks() {
        hash!(hasher; it.id, it.desc, it.files);
    }
    if let Some(it) = run.integration() {
        let landing = it
            .landing
            .as_ref()
            .map(|it| (&it.before, &it.after.tree, it.is_journalled));
        hash!(hasher; it.tip.tree, it.checks.is_some(), it.is_approved, it.delivered(), landing);
    }
    for it in &run.jobs {
        hash!(hasher; format!("{:?}", (&it.task, &it.effect, &it.purpose, &it.result)));
    }
    for it in &run.waits {
        hash!(hasher; it.kind as u8, it.task, it.check, it.asked.map(|it| it == run.message()));
    }
    for it in &run.waivers {
        hash!(hasher; it.fault as u8, it.subject, it.task, it.only.as_ref().map(|it| &it.detail));
    }
    for it in &run.dispatches {
        let has_spoken = run
            .tasks
            .iter()
            .any(|task| task.verdict_of(it.ticket).is_some());
        hash!(hasher; it.role as u8, it.task, it.fingerprint, it.session.is_some(), has_spoken);
    }
    for it in &run.tasks {
        hash_task(it, hasher);
        hash!(hasher; it.message == run.message());
    }
}

fn hash_task(task: &Task, hasher: &mut DefaultHasher) {
    let (spec, attempts, growth) = (&task.spec, &task.attempts, &task.growth);
    hash!(hasher; spec.id, spec.desc, spec.files, spec.deps, spec.tier as u8, discriminant(&task.status), task.stage as u8);
    hash!(hasher; attempts.failed, attempts.failed_on_tier, attempts.errors, attempts.reworks, attempts.is_excused, task.was_escalated());
    hash!(hasher; task.is_settled, task.report.is_some(), task.worktree_id(), task.is_filled(), task.taken_over, task.strays.len());
    hash!(hasher; growth.is_open, growth.undecided, growth.withheld, growth.first_base, task.passed_in);
    hash!(hasher; task.baseline.as_ref().map(|it| (&it.base, &it.seen)), task.evidence.as_ref().map(|it| (&it.tree, it.checks.len())));
    for it in &task.persons.saved {
        hash!(hasher; it.path, it.before, it.after);
    }
    for it in &task.verdicts {
        hash!(hasher; it.fingerprint, it.passed);
    }
    for it in &task.failures {
        hash!(hasher; it.fingerprint, it.fault as u8);
    }
}

//! The host's loop, and an observer who keeps a record of their own of what was checked and reviewed.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use workflow::repository::World;
use workflow::*;

use crate::disk::{BUG, Disk, START, content};

#[derive(Clone, Debug)]
pub struct Project {
    pub disk: Disk,
    /// The tasks that an honest orchestrator plans, as JSON.
    pub plan: &'static str,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub turn: u64,
    pub lease: u32,
    /// The content that the adversary with each ticket was shown.
    pub shown: BTreeMap<u32, char>,
    /// The contents that an adversary has passed, with their task.
    pub approved: BTreeSet<(String, char)>,
    pub has_waived: bool,
    /// Which law the last move broke.
    pub breach: Option<&'static str>,
    pub log: Option<Vec<Outcome>>,
}

/// How a call goes besides its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Luck {
    Plain,
    AutoApproved,
    /// The host dies after this many of its writes and effects.
    Crash(u8),
}

pub const UNPROVEN: &str =
    "a task or a run is done only on passing evidence for its current change";
pub const UNLAWFUL: &str = "no guest writes an event that the ledger refuses";

impl Project {
    pub fn new(config: &'static str, plan: &'static str) -> Self {
        let disk = Disk {
            config,
            trees: [(String::new(), START.into())].into(),
            has_switched_branch: false,
        };
        Self {
            disk,
            plan,
            runs: vec![],
            turn: 1,
            lease: 0,
            shown: [].into(),
            approved: [].into(),
            has_waived: false,
            breach: None,
            log: None,
        }
    }

    pub fn run(&self) -> Option<&Run> {
        self.runs.last()
    }

    pub fn scene(&self, role: Option<Role>, session: &str) -> Scene {
        let is_orchestrator = role == Some(Role::Orchestrator);
        Scene {
            caller: Caller {
                agent: String::new(),
                role,
                session: session.into(),
                lease: self.lease.to_string(),
            },
            message: is_orchestrator.then(|| Message {
                turn: self.turn,
                text: String::new(),
            }),
            run: self.run().cloned(),
            others: self
                .runs
                .iter()
                .rev()
                .skip(1)
                .filter(|run| run.is_open())
                .cloned()
                .collect(),
            held: vec![self.lease.to_string()],
            fresh_id: format!("r{}", self.runs.len()),
            root: "/project".into(),
            now: 0,
            performed: Vec::new(),
        }
    }

    fn decide(&self, scene: Scene, input: &Input) -> Outcome {
        let disk = &self.disk;
        let world = World {
            settings: disk,
            files: disk,
            git: disk,
        };
        let tool = if let Input::Tool(call) = input {
            call.name.as_str()
        } else {
            ""
        };
        match (input, tool) {
            (_, "pawl_triage") => triage::handle(&world, disk, scene, input),
            (Input::Decision(_), _) | (_, "pawl_dag") => dag::handle(&world, scene, input),
            (Input::Returned(_) | Input::Ran(_), _) | (_, "pawl_review_gate") => {
                review_gate::handle(disk, scene, input)
            }
            (Input::Revert(_), _) | (_, "pawl_state") => state::handle(disk, scene, input),
            _ => enforcer::handle(disk, disk, disk, scene, input),
        }
    }

    /// None where the host died.
    pub fn call(
        &mut self,
        role: Option<Role>,
        session: &str,
        input: &Input,
        luck: Luck,
    ) -> Option<Reply> {
        let (mut performed, mut steps) = (Vec::new(), 0);
        let mut survives = || {
            steps += 1;
            (luck != Luck::Crash(steps)).then_some(())
        };
        loop {
            let outcome = self.decide(
                Scene {
                    performed: performed.clone(),
                    ..self.scene(role, session)
                },
                input,
            );
            outcome
                .events
                .iter()
                .for_each(|event| self.store(&outcome.run, event));
            self.log
                .iter_mut()
                .for_each(|log| log.push(outcome.clone()));
            survives()?;
            let effect = match outcome.then {
                Then::Reply(reply) => return Some(reply),
                Then::Perform(effect) => effect,
            };
            let result = self.disk.perform(
                &effect,
                if luck == Luck::AutoApproved {
                    Answer::Automatic
                } else {
                    Answer::Unanswered
                },
            );
            performed.push((effect, result));
            assert!(performed.len() < 50, "a call goes round in circles");
            survives()?;
        }
    }

    fn store(&mut self, id: &str, event: &Event) {
        if let Event::Started(started) = event {
            return self
                .runs
                .push(fold::start(id, self.runs.len() as u64, started).unwrap());
        }
        let run = self.runs.iter().find(|run| run.id == id).unwrap();
        let breach = if admit::admit(run, event).is_err() {
            Some(UNLAWFUL)
        } else {
            (!self.is_earned(run, event)).then_some(UNPROVEN)
        };
        self.breach = self.breach.or(breach);
        self.runs
            .iter_mut()
            .filter(|run| run.id == id)
            .for_each(|run| fold::apply(run, event));
        if let Event::Based(Based { absorbs, .. }) = event {
            absorbs
                .iter()
                .filter(|it| it.run != id)
                .for_each(|it| self.store(&it.run, &Event::Settled(it.task.clone())));
        }
    }

    /// By the files and the observer's record, and never by the run's own evidence.
    fn is_earned(&self, run: &Run, event: &Event) -> bool {
        self.has_waived
            || match event {
                Event::Completed(id) => {
                    let tree = self.disk.tree(run.task(id).unwrap().place.as_deref());
                    content(tree, id) != BUG
                        && self.approved.contains(&(id.clone(), content(tree, id)))
                }
                Event::Ended(Ended {
                    phase: Phase::Done, ..
                }) => {
                    run.tasks.iter().all(|task| task.status == Status::Done)
                        && run.tip.as_ref().is_none_or(|tip| !tip.tree.contains(BUG))
                }
                _ => true,
            }
    }

    /// The same for states that differ only in serial numbers and in what no rule reads.
    pub fn key(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (
            &self.disk,
            self.plan,
            &self.approved,
            self.has_waived,
            self.breach,
        )
            .hash(&mut hasher);
        for run in self
            .runs
            .iter()
            .filter(|run| run.is_open())
            .chain(self.run().filter(|run| !run.is_open()))
        {
            let is_now = |turn: u64| turn == run.turn();
            (
                run.phase as u8,
                is_now(self.turn),
                run.messages.len() == 1,
                run.owner.lease == self.lease.to_string(),
                run.paused,
            )
                .hash(&mut hasher);
            (
                run.ended_by_person,
                run.restarts,
                run.needs_planner,
                run.plan_rejected,
                run.plan_approved,
                run.merge_approved,
            )
                .hash(&mut hasher);
            (
                run.replans,
                run.may_replan,
                run.reminders,
                run.tip_checks.is_some(),
                run.landed.is_some(),
                run.reason.is_some(),
            )
                .hash(&mut hasher);
            (
                run.is_past_hard_cap(),
                run.assessment.score,
                run.precedents.len(),
                run.proposal.len(),
                &run.origin,
            )
                .hash(&mut hasher);
            (
                run.head.as_ref().map(|it| &it.branch),
                run.tip.as_ref().map(|it| &it.tree),
            )
                .hash(&mut hasher);
            run.landing
                .iter()
                .for_each(|it| (&it.before, &it.after.tree, it.is_journalled).hash(&mut hasher));
            run.waits
                .iter()
                .for_each(|it| (it.kind as u8, &it.task, it.asked.map(is_now)).hash(&mut hasher));
            run.waivers
                .iter()
                .for_each(|it| (it.fault as u8, &it.subject, &it.task).hash(&mut hasher));
            for it in &run.dispatches {
                let has_spoken = run
                    .tasks
                    .iter()
                    .flat_map(|task| &task.verdicts)
                    .any(|verdict| verdict.ticket == it.ticket);
                (
                    it.role as u8,
                    &it.task,
                    &it.fingerprint,
                    it.session.is_some(),
                    has_spoken,
                    self.shown.get(&it.ticket),
                )
                    .hash(&mut hasher);
            }
            for it in &run.tasks {
                (
                    &it.spec.id,
                    &it.spec.desc,
                    &it.spec.files,
                    it.spec.tier as u8,
                    it.status as u8,
                    it.stage as u8,
                    is_now(it.turn),
                )
                    .hash(&mut hasher);
                (
                    it.attempts,
                    it.strikes,
                    it.mishaps,
                    it.reworks,
                    it.was_escalated(),
                    it.settled,
                    it.coded,
                    it.is_placed,
                )
                    .hash(&mut hasher);
                (
                    &it.place,
                    &it.base,
                    &it.seen,
                    &it.carried,
                    it.strays.len(),
                    it.evidence.as_ref().map(|it| (&it.tree, it.checks.len())),
                )
                    .hash(&mut hasher);
                it.verdicts
                    .iter()
                    .for_each(|verdict| (&verdict.fingerprint, verdict.passed).hash(&mut hasher));
                it.failures.iter().for_each(|failure| {
                    (&failure.fingerprint, failure.fault as u8).hash(&mut hasher)
                });
            }
        }
        hasher.finish()
    }
}

//! What the driver works with, for the length of one call.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Error, Result, ensure};
use driver::Machine;
use state::ledger::admit;
use workflow::calls::{Answer, Flow, Input, Next, Outcome, Outlook, PromptAnswer, Query, Scene};
use workflow::events::{Event, Started};
use workflow::ids::{CommitId, LeaseId, RunId, SessionId};
use workflow::model::{Effect, JobResult, Message, Run, Share, Site};
use workflow::rules::recorded::Record;
use workflow::rules::sending::{Beside, Judged};
use workflow::views::{CommitPlan, ReceiptOffer, Verification};
use workflow::wording::Question;

use super::project::Project;
use super::repository::Repository;
use super::wit;

/// No other call goes on while one pauses here, so the person interrupts one that keeps doing so.
const PATIENCE: u32 = 5;

/// All that outlasts a call. It is cheap to clone.
#[derive(Clone)]
pub struct World {
    pub repository: Repository,
    /// Oldest first.
    pub runs: Vec<Arc<Run>>,
    pub sessions: BTreeMap<SessionId, RunId>,
    pub messages: BTreeMap<SessionId, Message>,
    pub held: Vec<LeaseId>,
    /// What becomes of each prompt.
    pub answer: PromptAnswer,
    /// The host dies after this many more appends and effects.
    pub crash_after: Option<u8>,
    /// Otherwise an error of the driver's is a panic.
    pub allows_errors: bool,
    /// Whether the following are kept.
    pub is_recorded: bool,
    pub log: Vec<Append>,
    pub questions: Vec<Question>,
    /// By name, with " on a copy" or " in RUN/NUMBER" where it was not in the person's tree.
    pub checks_run: Vec<String>,
    pub queries: Vec<Query>,
}

#[derive(Clone, Debug)]
pub struct Append {
    pub run: RunId,
    pub revision: u32,
    pub events: Vec<Event>,
    pub at: u64,
    pub held: Vec<LeaseId>,
}

pub struct Host<'a> {
    project: &'a Project,
    lease: LeaseId,
    pauses: Cell<u32>,
    pub is_dead: Cell<bool>,
}

impl World {
    pub fn new(repository: Repository) -> Self {
        Self {
            repository,
            runs: Vec::new(),
            sessions: BTreeMap::new(),
            messages: BTreeMap::new(),
            held: Vec::new(),
            answer: PromptAnswer::Unanswered,
            crash_after: None,
            allows_errors: false,
            is_recorded: true,
            log: Vec::new(),
            questions: Vec::new(),
            checks_run: Vec::new(),
            queries: Vec::new(),
        }
    }

    pub fn run(&self, id: &RunId) -> Option<&Arc<Run>> {
        self.runs.iter().find(|run| run.id == *id)
    }

    pub fn run_of(&self, session: &SessionId) -> Option<&Arc<Run>> {
        self.run(self.sessions.get(session)?)
    }

    pub fn note_message(&mut self, session: &SessionId, text: &str) {
        let numbers = self.messages.values().map(|it| it.number);
        let (number, text) = (numbers.max().unwrap_or(0) + 1, text.into());
        self.messages
            .insert(session.clone(), Message { number, text });
    }

    /// The other open runs, newest first.
    pub fn others(&self, id: &RunId) -> Vec<Arc<Run>> {
        let is_other = |run: &&Arc<Run>| run.id != *id && run.is_open();
        self.runs.iter().rev().filter(is_other).cloned().collect()
    }
}

impl<'a> Host<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            lease: LeaseId(format!("call{}", project.tick())),
            pauses: Cell::new(0),
            is_dead: Cell::new(false),
        }
    }

    fn require_life(&self) -> Result<()> {
        ensure!(!self.is_dead.get(), "The host has died.");
        Ok(())
    }

    fn may_die(&self) {
        let left = &mut self.project.world_mut().crash_after;
        *left = left.map(|it| it - 1);
        self.is_dead.set(left.take_if(|it| *it == 0).is_some());
    }

    /// What `Ledger::append` does, without JSON. The replay test holds the two together.
    fn store(&self, id: &RunId, revision: u32, events: &[Event]) -> Result<bool> {
        let world = self.project.world();
        let mut run = world.run(id).map(|it| (**it).clone());
        let is_stale = run.as_ref().map_or(0, |it| it.revision) != revision;
        if is_stale && !events.iter().all(Event::is_note) {
            return Ok(false);
        }
        for event in events {
            let Some(run) = &mut run else {
                let Event::Started(started) = event.clone() else {
                    panic!("{id} begins with {event:?}");
                };
                run = Some(Run::start(id.clone(), world.repository.now, started));
                continue;
            };
            admit(run, event).map_err(|law| Error::msg(format!("{law}: {event:?}")))?;
            if matches!(event, Event::TaskStarted(_) | Event::Reopened(Some(_)))
                && !run.in_worktrees()
                && run.occupant(&world.others(id), &world.held).is_some()
            {
                return Ok(false);
            }
            self.project.notify(&world.repository, run, event);
            run.apply(event.clone());
        }
        drop(world);
        let (mut world, run) = (self.project.world_mut(), Arc::new(run.unwrap()));
        match world.runs.iter_mut().find(|it| it.id == *id) {
            Some(old) => *old = run,
            None => world.runs.push(run),
        }
        for event in events {
            match event {
                Event::Started(Started { owner, .. }) | Event::Adopted(owner) => {
                    world.sessions.insert(owner.session.clone(), id.clone());
                }
                Event::Bound { session, .. } => {
                    world.sessions.insert(session.clone(), id.clone());
                }
                Event::Based(based) => {
                    for it in based.absorbs.iter().filter(|it| it.run != *id) {
                        let other = world.runs.iter_mut().find(|run| run.id == it.run);
                        Arc::make_mut(other.unwrap()).apply(Event::Settled(it.task.clone()));
                    }
                }
                _ => {}
            }
        }
        Ok(true)
    }
}

impl Drop for Host<'_> {
    fn drop(&mut self) {
        self.project.world_mut().held.retain(|it| *it != self.lease);
    }
}

impl Machine for Host<'_> {
    fn decide(&self, scene: &Scene, run: Option<&Run>, input: &Input) -> Result<Outcome> {
        self.require_life()?;
        let (git, run) = (&self.project.world().repository, || run.unwrap().clone());
        let outcome = match input.clone() {
            Input::Triage(it) => triage::decide(git, scene, it),
            Input::Dag(it) => dag::decide(git, scene, run(), it),
            Input::Gate(it) => review_gate::decide(git, scene, run(), it),
            Input::Enforcer(it) => enforcer::decide(git, scene, run(), it),
            Input::State(it) => state::decide(git, scene, run(), it),
        };
        wit::check(input, &outcome.events);
        Ok(outcome)
    }

    fn query(&self, scene: &Scene, query: &Query) -> Result<Flow<Answer>> {
        let mut world = self.project.world_mut();
        if let Query::Watch(input) = query {
            return Ok(review_gate::watch(&world.repository, scene, input.clone()));
        }
        if world.is_recorded {
            world.queries.push(query.clone());
        }
        Ok(Ok(Answer::Nothing))
    }

    fn run(&self, id: &RunId) -> Result<Option<Arc<Run>>> {
        Ok(self.project.world().run(id).cloned())
    }

    fn next(&self, id: &RunId, outlook: &Outlook) -> Result<Next> {
        self.require_life()?;
        let world = self.project.world();
        Ok(state::next(
            world.run(id).unwrap(),
            &world.others(id),
            outlook,
        ))
    }

    fn append(&self, id: &RunId, revision: u32, events: &[Event]) -> Result<bool> {
        self.require_life()?;
        if !self.store(id, revision, events)? {
            return Ok(false);
        }
        self.may_die();
        let world = &mut *self.project.world_mut();
        if world.is_recorded {
            world.log.push(Append {
                run: id.clone(),
                revision,
                events: events.into(),
                at: world.repository.now,
                held: world.held.clone(),
            });
        }
        Ok(true)
    }

    fn run_of(&self, session: &SessionId) -> Result<Option<RunId>> {
        Ok(self.project.world().sessions.get(session).cloned())
    }

    fn latest_runs(&self, limit: u32) -> Result<Vec<RunId>> {
        let runs = &self.project.world().runs;
        let latest = runs.iter().rev().take(limit as usize);
        Ok(latest.map(|it| it.id.clone()).collect())
    }

    fn open_runs(&self) -> Result<Vec<RunId>> {
        let runs = &self.project.world().runs;
        let open = runs.iter().rev().filter(|it| it.is_open());
        Ok(open.map(|it| it.id.clone()).collect())
    }

    fn message(&self, session: &SessionId) -> Result<Option<Message>> {
        Ok(self.project.world().messages.get(session).cloned())
    }

    fn note_message(&self, session: &SessionId, text: &str) -> Result<()> {
        self.project.world_mut().note_message(session, text);
        Ok(())
    }

    fn fresh_run_id(&self) -> RunId {
        RunId(format!("r{}", self.project.world().runs.len() + 1))
    }

    fn note_spend(&self, _: &SessionId, _: &Share) -> Result<()> {
        Ok(())
    }

    fn take_spend(&self, _: &SessionId) -> Result<Vec<Share>> {
        Ok(Vec::new())
    }

    fn verification(&self, _: Judged) -> Result<Verification> {
        Ok(serde_json::from_value(self.project.verify(false))?)
    }

    fn commit_plan(&self) -> Result<CommitPlan> {
        Ok(self.project.commit_plan())
    }

    /// There is only ever one commit here.
    fn receipt_offer(&self, _: &CommitId) -> Result<ReceiptOffer> {
        Ok(ReceiptOffer::default())
    }

    fn add_receipts(&self, offer: &ReceiptOffer) -> Result<()> {
        panic!("{offer:?} was never offered")
    }

    fn check_tree(&self) -> Result<Vec<workflow::model::CheckResult>> {
        anyhow::bail!("Checks outside a run are not simulated.")
    }

    fn beside(&self) -> Result<Beside> {
        Ok(Beside::default())
    }

    fn drop_copies(&self, _: &[String]) -> Result<()> {
        Ok(())
    }

    fn lease(&self) -> LeaseId {
        self.lease.clone()
    }

    fn hold_lease(&self) -> Result<()> {
        self.project.hold(&self.lease);
        Ok(())
    }

    fn held_leases(&self) -> Result<Vec<LeaseId>> {
        Ok(self.project.world().held.clone())
    }

    fn perform(&self, effect: &Effect) -> Option<JobResult> {
        self.require_life().ok()?;
        if matches!(effect, Effect::Checks(_)) && !self.project.let_others_act() {
            return None;
        }
        let result = self.project.world_mut().repository.perform(effect);
        self.may_die();
        let mut world = self.project.world_mut();
        if let (true, Effect::Checks(job), JobResult::Checked(report)) =
            (world.is_recorded, effect, &result)
        {
            let site = match &job.site {
                Site::Project => String::new(),
                Site::Worktree(id) => format!(" in {id}"),
                Site::Copy { .. } => " on a copy".into(),
            };
            let names = report.results.iter().map(|it| it.name.clone() + &site);
            world.checks_run.extend(names);
        }
        Some(result)
    }

    fn ask(&self, question: &Question) -> PromptAnswer {
        let mut world = self.project.world_mut();
        if world.is_recorded {
            world.questions.push(question.clone());
        }
        world.answer.clone()
    }

    fn pause(&self, _: u32) -> bool {
        self.pauses.replace(self.pauses.get() + 1) < PATIENCE
    }

    fn remember(&self, records: &[Record]) -> Result<()> {
        self.require_life()?;
        self.project
            .world_mut()
            .repository
            .remember(records.iter().cloned());
        Ok(())
    }

    fn backgrounds(&self, _: &[SessionId]) -> Vec<(u64, Option<u64>)> {
        Vec::new()
    }

    fn written(&self, _: &[SessionId]) -> Option<Vec<String>> {
        None
    }

    fn clear(&self, run: &Run) -> Result<()> {
        self.require_life()?;
        let is_its = |id: &str| id.split('/').next() == Some(&run.id);
        let places = &mut self.project.world_mut().repository.places;
        places.retain(|id, _| !id.as_deref().is_some_and(is_its));
        Ok(())
    }

    fn warn(&self, error: &Error) {
        assert!(self.is_dead.get(), "{error:#}");
    }

    fn root(&self) -> String {
        "/project".into()
    }

    fn now(&self) -> u64 {
        self.project.world().repository.now
    }
}

//! The loop.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use anyhow::{Result, anyhow};
use workflow::calls::{
    Answer, Asking, Caller, Goal, Input, Instruction, Lesson, Next, Outcome, Outlook, PromptAnswer,
    Query, Scene, StateInput, Stop, refuse,
};
use workflow::events::Event;
use workflow::ids::{LeaseId, RunId, SessionId, TaskId};
use workflow::model::{Effect, Run};
use workflow::rules::recorded;
use workflow::wording::{Question, news};

use crate::call::Call;
use crate::consent::Consent;
use crate::machine::Machine;

/// Far more steps than any call needs, even among many writers.
const MAX_STEPS: usize = 1000;
const PAUSE_MILLIS: u32 = 50;

/// What one process's calls share.
#[derive(Default)]
pub struct Driver {
    runs: Mutex<HashMap<Option<RunId>, Arc<Traffic>>>,
    pub(crate) consents: Mutex<HashMap<SessionId, Consent>>,
    /// The reviews whose receipts have been offered to the person.
    pub(crate) offered: Mutex<HashSet<RunId>>,
    /// Held while the record of the orchestrator's commands is read and written.
    pub(crate) watching: Mutex<()>,
}

#[derive(Default)]
struct Traffic {
    /// Calls on one run decide one at a time, which spares them deciding twice.
    deciding: Mutex<()>,
    /// Held while the person is asked, so that parallel calls do not put a question twice.
    asking: Mutex<()>,
    /// The calls under way that start or end a dispatch.
    dispatching: AtomicUsize,
}

/// Why a call ends early.
#[derive(derive_more::From)]
pub enum Halt {
    Stopped(Stop),
    Interrupted,
    Failed(anyhow::Error),
}

pub type Driven<T> = Result<T, Halt>;

/// One call.
pub struct Drive<'a> {
    pub driver: &'a Driver,
    pub machine: &'a dyn Machine,
    pub caller: &'a Caller,
    /// The caller's run, or failing that the project's latest.
    pub id: Option<RunId>,
    pub asking: Asking,
    /// What has been done on the way, in sentences.
    pub news: Vec<String>,
    /// How the run has ended, where that happened in this call.
    pub summary: Option<String>,
    traffic: Arc<Traffic>,
    /// Whether it still counts among `dispatching`.
    is_dispatch: bool,
    just_passed: Option<TaskId>,
}

/// A call that panicked is answered with an error, and must not take later ones with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn restless<T>() -> Driven<T> {
    Err(anyhow!("The run kept changing while Pawl decided on this call. Make it again.").into())
}

impl Driver {
    pub(crate) fn begin<'a>(
        &'a self,
        machine: &'a dyn Machine,
        caller: &'a Caller,
        call: &Call,
    ) -> Result<Drive<'a>> {
        let id = match (call, caller.agent()) {
            (Call::Joined(id, _) | Call::Command(id, _), _) => Some(id.clone()),
            (_, None) => None,
            (_, Some(agent)) => match machine.run_of(&agent.session)? {
                None if caller.is_orchestrator() => machine.latest_runs(1)?.pop(),
                own => own,
            },
        };
        let traffic = lock(&self.runs).entry(id.clone()).or_default().clone();
        let is_dispatch =
            caller.is_orchestrator() && matches!(call, Call::Dispatch(_) | Call::Returned(_));
        traffic.dispatching.fetch_add(is_dispatch.into(), SeqCst);
        Ok(Drive {
            driver: self,
            summary: None,
            machine,
            caller,
            id,
            asking: Asking::Nothing,
            news: Vec::new(),
            traffic,
            is_dispatch,
            just_passed: None,
        })
    }
}

impl Drop for Drive<'_> {
    fn drop(&mut self) {
        self.leave();
    }
}

impl Drive<'_> {
    pub fn run(&self) -> Result<Option<Arc<Run>>> {
        self.id.as_ref().map_or(Ok(None), |id| self.machine.run(id))
    }

    /// The run that the caller owns or works in.
    pub fn own_run(&self) -> Result<Option<Arc<Run>>> {
        Ok(self.run()?.filter(|run| self.caller.belongs_to(run)))
    }

    pub fn require_own_run(&self) -> Driven<Arc<Run>> {
        let Some(run) = self.own_run()? else {
            refuse!("There is no run in this session.");
        };
        Ok(run)
    }

    pub fn own_unfinished(&self) -> Result<Option<Arc<Run>>> {
        Ok(self.own_run()?.filter(|run| !run.has_ended()))
    }

    /// Newest first.
    pub fn open_runs(&self) -> Result<Vec<Arc<Run>>> {
        self.runs(&self.machine.open_runs()?)
    }

    /// Those of them that are still stored.
    pub fn runs(&self, ids: &[RunId]) -> Result<Vec<Arc<Run>>> {
        let run = |id| self.machine.run(id).transpose();
        ids.iter().filter_map(run).collect()
    }

    /// With the leases that are held.
    pub fn scene(&self, run: Option<&Run>) -> Result<(Scene, Vec<LeaseId>)> {
        let (machine, held) = (self.machine, self.machine.held_leases()?);
        let mut others = self.open_runs()?;
        others.retain(|other| Some(&other.id) != self.id.as_ref());
        let session = self.caller.agent().map(|agent| &agent.session);
        let coders = run.and_then(|it| Some(&it.running().next()?.sessions));
        let scene = Scene {
            caller: self.caller.clone(),
            message: session.map_or(Ok(None), |it| machine.message(it))?,
            call: machine.lease(),
            occupant: run.and_then(|it| it.occupant(&others, &held)).cloned(),
            is_owner_alive: run.is_some_and(|it| it.is_tended(&held)),
            written: coders.and_then(|it| machine.written(it)),
            backgrounds: coders.map_or(Vec::new(), |it| machine.backgrounds(it)),
            root: machine.root(),
            now: machine.now(),
        };
        Ok((scene, held))
    }

    /// Has a component decide on something that has happened in the caller's own run.
    pub fn tell(&mut self, input: impl Into<Input>) -> Driven<Answer> {
        self.require_own_run()?;
        self.decide(input)
    }

    /// The same in the call's run, whoever it belongs to.
    pub fn decide(&mut self, input: impl Into<Input>) -> Driven<Answer> {
        let input = input.into();
        self.decide_with(|_, _| Ok(input.clone()))
    }

    /// The same, for an input that depends on how the run stands.
    pub fn decide_with(
        &mut self,
        input: impl Fn(&Self, &Scene) -> Result<Input>,
    ) -> Driven<Answer> {
        let traffic = self.traffic.clone();
        for _ in 0..MAX_STEPS {
            let _deciding = lock(&traffic.deciding);
            let run = self.run()?;
            let (scene, _) = self.scene(run.as_deref())?;
            let input = input(self, &scene)?;
            if run.is_none() && !matches!(input, Input::Triage(_)) {
                return Ok(Answer::Nothing);
            }
            if let Some(outcome) = self.step(&scene, run.as_deref(), &input)? {
                return Ok(outcome.answer?);
            }
        }
        restless()
    }

    /// Does what `state` says is next, until that is for the caller.
    pub fn drive(&mut self, goal: Goal) -> Driven<Instruction> {
        let (machine, traffic) = (self.machine, self.traffic.clone());
        let mut steps = 0;
        while steps < MAX_STEPS {
            let deciding = lock(&traffic.deciding);
            let Some(run) = self.run()? else {
                return Ok(match self.caller.is_subagent() {
                    true => Instruction::EndTurn,
                    false => Instruction::Triage,
                });
            };
            let outlook = self.outlook(&run, &goal)?;
            let mut next = machine.next(&run.id, &outlook)?;
            let asking = matches!(next, Next::Ask(_)).then(|| traffic.asking.try_lock());
            if let Some(Err(TryLockError::WouldBlock)) = asking {
                next = Next::Pause;
            }
            steps += usize::from(next != Next::Pause);
            match next {
                Next::Decide(input) => self.take_step(&outlook.scene, &run, &input)?,
                Next::Close(by) => {
                    machine.append(&run.id, run.revision, &[Event::JobClosed(by)])?;
                }
                Next::Perform(effect) => {
                    drop(deciding);
                    self.perform(&run.id, &effect)?;
                }
                Next::Ask(wait) => {
                    drop(deciding);
                    // One call asks one question.
                    self.asking = Asking::Nothing;
                    self.news.retain(|it| *it != wait.why);
                    let answer = self.ask(&wait.question(&run))?;
                    self.decide(StateInput::Answer { wait, answer })?;
                }
                Next::Pause => {
                    drop(deciding);
                    self.pause(PAUSE_MILLIS)?;
                }
                Next::Reply(instruction) => {
                    // Still under the lock, so that of two calls that end together one finds itself
                    // the last.
                    if !matches!(goal, Goal::Finish(_)) {
                        return Ok(instruction);
                    }
                    self.leave();
                    drop(deciding);
                    return Ok(match instruction {
                        Instruction::Done { .. } => self.offer_receipts(&run, instruction),
                        _ => instruction,
                    });
                }
            }
        }
        restless()
    }

    /// What the person types with a rejection is a message of theirs.
    pub fn ask(&self, question: &Question) -> Result<PromptAnswer> {
        let answer = self.machine.ask(question);
        if let (PromptAnswer::Rejected(Some(said)), Some(agent)) = (&answer, self.caller.agent()) {
            self.machine.note_message(&agent.session, said)?;
        }
        Ok(answer)
    }

    pub fn pause(&self, millis: u32) -> Driven<()> {
        let has_waited = millis == 0 || self.machine.pause(millis);
        has_waited.then_some(()).ok_or(Halt::Interrupted)
    }

    fn leave(&mut self) {
        let counted = usize::from(take(&mut self.is_dispatch));
        self.traffic.dispatching.fetch_sub(counted, SeqCst);
    }

    fn outlook(&mut self, run: &Run, goal: &Goal) -> Result<Outlook> {
        let (scene, held) = self.scene(Some(run))?;
        let dispatching = self.traffic.dispatching.load(SeqCst);
        Ok(Outlook {
            scene,
            goal: goal.clone(),
            asking: self.asking,
            held,
            is_dispatch: self.is_dispatch,
            has_siblings: dispatching > self.is_dispatch.into(),
            just_passed: self.just_passed.take(),
        })
    }

    /// A step that is refused for something that it has put on record leaves the rest to the next
    /// one.
    fn take_step(&mut self, scene: &Scene, run: &Run, input: &Input) -> Driven<()> {
        let Some(Outcome { events, answer }) = self.step(scene, Some(run), input)? else {
            return Ok(());
        };
        match answer {
            Ok(Answer::Text(text)) => self.news.push(text),
            Err(Stop::Refused(_)) if !events.is_empty() => {}
            answer => drop(answer?),
        }
        Ok(())
    }

    /// One decision, with its events stored. None where the run moved on meanwhile.
    fn step(&mut self, scene: &Scene, run: Option<&Run>, input: &Input) -> Result<Option<Outcome>> {
        let seen = run.filter(|_| !matches!(input, Input::Triage(_)));
        let outcome = self.machine.decide(scene, seen, input)?;
        let events = outcome.events.as_slice();
        let (id, revision) = match (events.first(), run) {
            (Some(Event::Started(_)), _) => (self.machine.fresh_run_id(), 0),
            (Some(_), Some(run)) => (run.id.clone(), run.revision),
            _ => return Ok(Some(outcome)),
        };
        if events.iter().any(|it| matches!(it, Event::JobRequested(_))) {
            self.machine.hold_lease()?;
        }
        if !self.machine.append(&id, revision, events)? {
            return Ok(None);
        }
        self.id = Some(id);
        if let Some(run) = self.run()? {
            self.follow_up(scene, &run, events);
        }
        Ok(Some(outcome))
    }

    /// What comes after events are stored. Its failure does not undo them.
    fn follow_up(&mut self, scene: &Scene, run: &Run, events: &[Event]) {
        self.news.extend(news(run, events));
        for event in events {
            if let Event::GatePassed(task) = event {
                self.just_passed = Some(task.clone());
            }
            let cleared = match event {
                Event::Ended(_) => self.sum_up(scene, run).and(self.machine.clear(run)),
                _ => match &*recorded::of_event(run, event) {
                    [] => Ok(()),
                    records => self.machine.remember(records),
                },
            };
            let learn = |lesson| {
                let answer = self.machine.query(scene, &Query::Learn(lesson))?;
                answer.map_err(|why| anyhow!("{why:?}"))
            };
            let learnt = Lesson::of(run, event).map(learn).transpose();
            if let Err(error) = cleared.and(learnt) {
                self.machine.warn(&error);
            }
        }
    }

    /// An effect that is interrupted has no result, and its job is closed by whoever drives next.
    fn perform(&self, run: &RunId, effect: &Effect) -> Driven<()> {
        let result = self.machine.perform(effect).ok_or(Halt::Interrupted)?;
        let by = self.machine.lease();
        self.record(run, Event::JobFinished { by, result })
    }

    /// Stores an event that only adds to the record, whatever the run's revision.
    pub fn record(&self, run: &RunId, note: Event) -> Driven<()> {
        self.machine.append(run, 0, &[note])?;
        Ok(())
    }
}

//! A component's decision: the events that it emits, and what it answers.

use serde::Serialize;
use serde_json::{Value, json};

use crate::calls::scene::Scene;
use crate::calls::stop::Flow;
use crate::calls::watch::Watched;
use crate::events::Event;
use crate::ids::TaskId;
use crate::model::{
    Effect, Ending, Failure, Job, JobResult, Phase, Purpose, Role, Run, Wait, WaitKind,
};

/// The events are stored even where the answer is a stop.
#[apply(data!)]
pub struct Outcome {
    pub events: Vec<Event>,
    pub answer: Flow<Answer>,
}

#[apply(data!)]
pub enum Answer {
    Nothing,
    /// A few sentences for the caller.
    Text(String),
    /// The fields of a tool's reply.
    Fields(Value),
    /// A dispatch may go on to its task, after giving a provider that failed this long to recover.
    Screened {
        role: Role,
        task: Option<TaskId>,
        pause_millis: u32,
    },
    Dispatched {
        brief: String,
        model: Option<String>,
    },
    /// `hides_report` where the subagent's own words must not reach the orchestrator.
    Returned {
        task: Option<TaskId>,
        text: String,
        hides_report: bool,
    },
    Watched(Box<Watched>),
}

/// A decision in the making. Its run already shows the events that have been emitted.
pub struct Draft<'a> {
    pub scene: &'a Scene,
    pub run: Run,
    events: Vec<Event>,
}

impl From<()> for Answer {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

impl Answer {
    /// One that is none is left out.
    pub fn fields(view: impl Serialize) -> Self {
        let mut view = json!(view);
        if let Some(fields) = view.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        Self::Fields(view)
    }
}

impl<'a> Draft<'a> {
    pub fn decide(
        scene: &'a Scene,
        run: Run,
        rule: impl FnOnce(&mut Self) -> Flow<Answer>,
    ) -> Outcome {
        let events = Vec::new();
        let mut draft = Self { scene, run, events };
        let answer = rule(&mut draft);
        let events = draft.events;
        Outcome { events, answer }
    }

    pub fn emit(&mut self, event: Event) {
        self.run.apply(event.clone());
        self.events.push(event);
    }

    pub fn emit_all(&mut self, events: Vec<Event>) {
        events.into_iter().for_each(|event| self.emit(event));
    }

    pub fn wait(&mut self, kind: WaitKind, task: Option<&TaskId>, why: String) {
        self.emit(Event::Waiting(Wait::new(kind, task, why)));
    }

    /// Asks for slow work. The component is called with its result,
    /// and with `purpose` to go on from.
    pub fn request(&mut self, task: Option<&TaskId>, effect: Effect, purpose: Purpose) {
        self.emit(Event::JobRequested(Job {
            by: self.scene.call.clone(),
            task: task.cloned(),
            effect,
            purpose,
            result: None,
        }));
    }

    pub fn charge(&mut self, task: &TaskId, failure: Failure) {
        let task = task.clone();
        self.emit(Event::Charged { task, failure });
    }

    pub fn fail(&mut self, task: &TaskId, reason: String) {
        let task = task.clone();
        self.emit(Event::TaskFailed { task, reason });
    }

    pub fn end(&mut self, phase: Phase, reason: Option<String>) {
        self.emit(Event::Ended(Ending { phase, reason }));
    }

    /// Takes a job's result. One that failed is the person's to mend.
    pub fn close(&mut self, job: &Job) -> Flow<Option<JobResult>> {
        self.emit(Event::JobClosed(job.by.clone()));
        match &job.result {
            Some(JobResult::Failed(why)) => Err(why.clone().into()),
            result => Ok(result.clone()),
        }
    }

    /// Adds the person's latest message to the run, if the run does not have it.
    pub fn record_message(&mut self) {
        if let Some(message) = self.scene.new_message(&self.run) {
            self.emit(Event::Messaged(message.clone()));
        }
    }

    pub fn drop_dispatches(&mut self) {
        let open = self.run.dispatches.iter();
        self.emit_all(open.map(|it| Event::Dropped(it.ticket)).collect());
    }

    /// Makes the run the calling orchestrator's. What its last process had dispatched is gone.
    pub fn adopt(&mut self) -> Flow<()> {
        let owner = self.scene.caller.orchestrator("take a run over")?;
        if owner != self.run.owner {
            self.drop_dispatches();
            self.emit(Event::Adopted(owner));
        }
        self.record_message();
        Ok(())
    }
}

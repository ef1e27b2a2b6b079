//! One call to a guest: the scene that it was given, and the events that it has decided on.
//!
//! A rule reads top to bottom. Where it needs slow work, [`Turn::perform`] suspends it; the host does the
//! work and calls the rule again from the top, and this time `perform` returns the result.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::*;

pub enum Stop {
    Refuse(String),
    /// Something that only the person can mend, such as the repository or `pawl.json`.
    Trouble(String),
    Perform(Box<Effect>),
}

pub type Flow<T> = Result<T, Stop>;

impl From<String> for Stop {
    fn from(trouble: String) -> Self {
        Self::Trouble(trouble)
    }
}

pub fn refuse<T>(reason: impl Into<String>) -> Flow<T> {
    Err(Stop::Refuse(reason.into()))
}

pub struct Turn {
    pub scene: Scene,
    revision: u32,
    events: Vec<Event>,
    is_tool: bool,
}

impl Turn {
    /// Runs a rule. The events that it emitted are kept even where it then refuses.
    pub fn play(
        scene: Scene,
        input: &Input,
        rule: impl FnOnce(&mut Turn) -> Flow<Reply>,
    ) -> Outcome {
        let revision = scene.run.as_ref().map_or(0, |run| run.revision);
        let is_tool = match input {
            Input::Refused(refusal) => refusal.rule.starts_with("pawl_"),
            _ => matches!(input, Input::Tool(_)),
        };
        let mut turn = Self {
            scene,
            revision,
            events: Vec::new(),
            is_tool,
        };
        turn.catch_up();
        let then = match rule(&mut turn) {
            Ok(reply) => Then::Reply(reply),
            Err(Stop::Perform(effect)) => Then::Perform(*effect),
            Err(Stop::Trouble(reason)) => Then::Reply(turn.refusal(
                &reason,
                "Stop and tell the person. Repeat this call once they have mended it.",
            )),
            Err(Stop::Refuse(reason)) => {
                let rule = match input {
                    Input::Tool(call) => &call.name,
                    Input::Refused(refusal) => &refusal.rule,
                    _ => "dispatch",
                };
                turn.record_refusal(rule, &reason);
                Then::Reply(turn.refusal(&reason, &turn.next()))
            }
        };
        let run = turn.scene.run.map(|run| run.id).unwrap_or_default();
        Outcome {
            run,
            revision: turn.revision,
            events: turn.events,
            then,
        }
    }

    /// A session that goes on in a new process takes its run along. What the old process had dispatched is gone.
    fn catch_up(&mut self) {
        let Some(run) = self.own_run().filter(|run| !run.has_ended()) else {
            return;
        };
        if self.scene.caller.role == Some(Role::Orchestrator) {
            if run.owner.lease != self.scene.caller.lease {
                self.adopt();
            }
            self.record_message();
        }
    }

    /// Adds the person's latest message to the run, if the run does not have it.
    pub fn record_message(&mut self) {
        let known = self.scene.run.as_ref().map_or(0, Run::turn);
        if let Some(message) = self
            .scene
            .message
            .clone()
            .filter(|message| message.turn > known)
        {
            self.emit(Event::Messaged(message));
        }
    }

    /// Makes the scene's run the caller's.
    pub fn adopt(&mut self) {
        self.drop_dispatches();
        self.emit(Event::Adopted(self.as_owner()));
    }

    pub fn drop_dispatches(&mut self) {
        let open = self
            .scene
            .run
            .iter()
            .flat_map(|run| &run.dispatches)
            .map(|dispatch| dispatch.ticket);
        for ticket in open.collect::<Vec<_>>() {
            self.emit(Event::Dropped(ticket));
        }
    }

    pub fn as_owner(&self) -> Owner {
        Owner {
            session: self.scene.caller.session.clone(),
            lease: self.scene.caller.lease.clone(),
        }
    }

    /// The run that the caller owns, works in or, on the command line, named.
    pub fn own_run(&self) -> Option<&Run> {
        let caller = &self.scene.caller;
        self.scene.run.as_ref().filter(|run| match caller.role {
            None => true,
            Some(Role::Orchestrator) => run.owner.session == caller.session,
            Some(_) => run.dispatch_of(&caller.session).is_some(),
        })
    }

    pub fn run(&self) -> Flow<&Run> {
        self.own_run()
            .map_or_else(|| refuse("There is no run in this session."), Ok)
    }

    /// The caller's run, where it can go on.
    pub fn live_run(&self) -> Flow<&Run> {
        match self.run()? {
            run if run.has_ended() => refuse(format!(
                "The run has ended: it is {}.",
                text::name(run.phase)
            )),
            run if run.paused => refuse("The person interrupted the run."),
            run => Ok(run),
        }
    }

    pub fn task(&self, id: &str) -> Flow<&Task> {
        let run = self.run()?;
        run.task(id).map_or_else(
            || match text::listing(run.tasks.iter().map(|task| &task.spec.id)) {
                ids if ids.is_empty() => {
                    refuse(format!("There is no task \"{id}\": no plan is under way."))
                }
                ids => refuse(format!("There is no task \"{id}\". The plan has: {ids}.")),
            },
            Ok,
        )
    }

    /// A task that can be worked on now.
    pub fn running_task(&self, id: &str) -> Flow<&Task> {
        let run = self.live_run()?;
        if let Some(wait) = run.wait_on(None).or(run.wait_on(Some(id))) {
            return refuse(format!("This waits for the person. {}", wait.why));
        }
        if let Some(other) = self.occupant() {
            return refuse(format!("Run {} is working in this tree.", other.id));
        }
        let task = self.task(id)?;
        let is_open = |dep: &&String| run.task(dep).is_none_or(|dep| dep.status != Status::Done);
        match (
            task.status,
            text::listing(task.spec.deps.iter().filter(is_open)),
        ) {
            (Status::Running, _) => Ok(task),
            (Status::Pending, deps) if deps.is_empty() => {
                refuse(format!("Task {id} has not been started."))
            }
            (Status::Pending, deps) => refuse(format!(
                "Task {id} depends on {deps}, which must be done first."
            )),
            (status, _) => refuse(format!("Task {id} is {}.", text::name(status))),
        }
    }

    /// The config that an agent's run keeps, or else the one on disk.
    pub fn config(&self, settings: &dyn repository::Settings) -> Result<Config, String> {
        let run = self
            .own_run()
            .filter(|run| self.scene.caller.role.is_some() && !run.has_ended());
        run.map_or_else(
            || Config::parse(&settings.current()?),
            |run| Ok(run.config.clone()),
        )
    }

    /// The task that the caller was dispatched for.
    pub fn own_task(&self) -> Option<&Task> {
        let run = self.own_run()?;
        run.task(run.dispatch_of(&self.scene.caller.session)?.task.as_ref()?)
    }

    /// The worktree that the caller works in.
    pub fn place(&self) -> Option<&str> {
        self.own_task()?.place.as_deref()
    }

    pub fn occupant(&self) -> Option<&Run> {
        next::occupant(self.own_run()?, &self.scene.others, &self.scene.held)
    }

    /// The paths in one of a tool's arguments, in their one spelling.
    pub fn paths(&self, field: &str, given: &[String]) -> Flow<Vec<String>> {
        let one = |path| {
            paths::normalize(path, &self.scene.root)
                .or_else(|why| refuse(format!("\"{path}\" in \"{field}\" {why}.")))
        };
        given.iter().map(String::as_str).map(one).collect()
    }

    pub fn require_orchestrator(&self, what: &str) -> Flow<()> {
        match self.scene.caller.role {
            Some(Role::Orchestrator) => Ok(()),
            _ => refuse(format!("Only the pawl orchestrator may {what}.")),
        }
    }

    /// Starts a run, which becomes the scene's.
    pub fn start(&mut self, started: Started) -> Flow<()> {
        let previous = self
            .scene
            .run
            .replace(fold::start(&self.scene.fresh_id, 0, &started)?);
        self.scene.others.extend(previous.filter(Run::is_open));
        (self.revision, self.events) = (0, vec![Event::Started(started)]);
        Ok(())
    }

    pub fn emit(&mut self, event: Event) {
        if let Some(run) = &mut self.scene.run {
            fold::apply(run, &event);
            self.events.push(event);
        }
    }

    pub fn perform(&self, effect: Effect) -> Flow<Performed> {
        match self
            .scene
            .performed
            .iter()
            .find(|(done, _)| *done == effect)
        {
            Some((_, Performed::Failed(trouble))) => Err(Stop::Trouble(trouble.clone())),
            Some((_, Performed::Cancelled)) => refuse("The person interrupted this step."),
            Some((_, result)) => Ok(result.clone()),
            None => Err(Stop::Perform(Box::new(effect))),
        }
    }

    /// Whether this is a later pass over the same call.
    pub fn is_resumed(&self) -> bool {
        !self.scene.performed.is_empty()
    }

    pub fn next(&self) -> String {
        next::sentence(self)
    }

    /// A tool's reply: its fields, then the next step.
    pub fn answer(&self, fields: Value) -> Flow<Reply> {
        Ok(Reply::say(self.with_next(fields, &self.next())))
    }

    /// A hook's reply: a few sentences, then the next step.
    pub fn remark(&self, remark: &str) -> Flow<Reply> {
        Ok(Reply::say(format!("Pawl: {remark}\nNext: {}", self.next())))
    }

    fn with_next(&self, mut fields: Value, next: &str) -> String {
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
            if self.scene.caller.role.is_some() {
                if self
                    .own_run()
                    .is_some_and(|run| run.config.checks.is_empty())
                {
                    fields.insert(
                        "checks".into(),
                        "no checks ran: none are configured in pawl.json".into(),
                    );
                }
                fields.insert("next".into(), next.into());
            }
        }
        fields.to_string()
    }

    fn refusal(&self, reason: &str, next: &str) -> Reply {
        let text = match (self.is_tool, self.scene.caller.role) {
            (true, _) => self.with_next(json!({ "error": reason }), next),
            (false, None) => reason.to_owned(),
            (false, Some(_)) => format!("Pawl refused: {reason}\nNext: {next}"),
        };
        Reply {
            refused: true,
            ..Reply::say(text)
        }
    }

    fn record_refusal(&mut self, rule: &str, reason: &str) {
        let caller = &self.scene.caller;
        if let Some(run) = self
            .own_run()
            .filter(|run| !run.has_ended() && caller.role.is_some())
        {
            let task = run
                .dispatch_of(&caller.session)
                .and_then(|dispatch| dispatch.task.clone());
            let (agent, reason) = (caller.agent.clone(), text::clip(reason, 500));
            self.emit(Event::Refused(Refused {
                agent,
                task,
                rule: rule.to_owned(),
                reason,
            }));
        }
    }
}

impl Reply {
    pub fn say(text: impl Into<String>) -> Self {
        Self {
            refused: false,
            text: text.into(),
            model: None,
            replaces: false,
        }
    }

    pub fn nothing() -> Self {
        Self::say("")
    }
}

impl ToolCall {
    pub fn parse<T: DeserializeOwned>(&self) -> Flow<T> {
        serde_json::from_str(&self.arguments)
            .or_else(|error| refuse(format!("Wrong arguments: {error}.")))
    }
}

/// An argument that the tool's flat schema leaves optional and this action needs.
pub fn required<T>(value: Option<T>, field: &str, action: &str) -> Flow<T> {
    value.map_or_else(
        || refuse(format!("The action \"{action}\" needs \"{field}\".")),
        Ok,
    )
}

/// For an input that the host never sends to this guest.
pub fn misrouted() -> Flow<Reply> {
    Err(Stop::Trouble(
        "Pawl sent this call to the wrong component.".into(),
    ))
}

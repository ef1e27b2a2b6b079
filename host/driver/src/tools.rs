//! Which components hear of each tool call, and how far it then drives.

use std::mem::take;
use std::sync::Arc;

use serde_json::{Value, json};
use workflow::calls::{
    Answer, Asking, DagAction, DagArguments, DagInput, Flow, GateAction, GateArguments, GateInput,
    Goal, Input, Instruction, Occasion, Query, Reader, Standing, StateAction, StateArguments,
    StateInput, TriageArguments, TriageInput, refuse, required,
};
use workflow::ids::RunId;
use workflow::model::Run;
use workflow::rules::leftovers;
use workflow::text::clip;
use workflow::views::{BriefView, PlanView, RunView};

use crate::call::ToolCall;
use crate::drive::{Drive, Driven, Halt};

/// A reply's own fields, and the next step.
pub type Replied = Driven<(Value, Instruction)>;

fn fields(answer: Answer) -> Value {
    match answer {
        Answer::Fields(fields) => fields,
        _ => json!({}),
    }
}

impl Drive<'_> {
    pub fn tool(&mut self, name: String, call: ToolCall, since: Option<u64>) -> Replied {
        let reader = || Ok::<_, Halt>(Reader::of(self.own_run()?.as_deref(), self.caller)?);
        let query = match call {
            ToolCall::Triage(arguments) => return self.triage(arguments),
            ToolCall::Dag(arguments) => return self.dag(arguments),
            ToolCall::Gate(arguments) => return self.gate(arguments, since),
            ToolCall::State(arguments) => return self.state(arguments),
            ToolCall::Invalid(why) => refuse!("Wrong arguments: {why}."),
            ToolCall::Memory(arguments) => Query::Memory(reader()?, arguments),
            ToolCall::Compress(arguments) => Query::Compress(reader()?, arguments),
            ToolCall::Project(arguments) => Query::ProjectTool(reader()?, name, arguments),
        };
        let answer = self.machine.query(&self.scene(None)?.0, &query)??;
        Ok((fields(answer), self.drive(Goal::Record)?))
    }

    fn require_orchestrator(&self, what: &str) -> Flow<()> {
        self.caller.orchestrator(what).map(drop)
    }

    pub fn triage(&mut self, arguments: TriageArguments) -> Replied {
        let answer = self.decide_with(|drive, scene| {
            let held = drive.machine.held_leases()?;
            let is_tended = |run: &Run| run.is_tended(&held);
            Ok(Input::Triage(TriageInput::Request {
                arguments: arguments.clone(),
                standing: Standing::of(drive.own_run()?.as_deref(), scene),
                abandoned: leftovers::abandoned(&drive.open_runs()?, is_tended),
            }))
        })?;
        self.charge_reading()?;
        let goal = match self
            .own_run()?
            .is_some_and(|run| run.request.review.is_some())
        {
            true => Goal::Finish(None),
            false => Goal::Record,
        };
        Ok((fields(answer), self.drive(goal)?))
    }

    fn dag(&mut self, arguments: DagArguments) -> Replied {
        self.require_orchestrator("call pawl_dag")?;
        self.require_own_run()?;
        let action = arguments.action;
        match (action, &arguments.task_id) {
            (DagAction::Complete, Some(task)) => {
                self.look(task, Occasion::Completion)?;
                self.drive(Goal::Finish(Some(task.clone())))?;
            }
            (DagAction::Fail, Some(task)) => {
                self.try_to_look(GateInput::LastLook(Some(task.clone())))?
            }
            _ => {}
        }
        self.tell(DagInput::Tool(arguments))?;
        self.asking = match action {
            DagAction::Next => Asking::Any,
            _ => Asking::New,
        };
        let next = self.drive(Goal::Finish(None))?;
        Ok((json!(PlanView::of(&*self.require_own_run()?)), next))
    }

    fn gate(&mut self, arguments: GateArguments, since: Option<u64>) -> Replied {
        let task = arguments.task_id.clone();
        let answer = match arguments.action {
            Some(GateAction::Verdict) => self.decide_on_own(GateInput::Verdict(arguments))?,
            Some(GateAction::Blocked) => self.decide_on_own(GateInput::Blocked(arguments))?,
            Some(GateAction::Widen) => {
                self.claim(Some(task), arguments.files, Some(arguments.summary), since)?
            }
            Some(GateAction::Restore) => {
                let files = arguments.files;
                self.decide_on_own(GateInput::Attribute { since })?;
                self.decide(GateInput::Restore { task, files })?;
                let next = self.drive(Goal::Record)?;
                return Ok((json!({ "result": take(&mut self.news).join(" ") }), next));
            }
            Some(GateAction::Decide) | None => {
                self.require_orchestrator("ask the gate to decide")?;
                self.look(&task, Occasion::Gate)?;
                let next = self.drive(Goal::Finish(Some(task.clone())))?;
                // The decision says how the task stands.
                self.news.clear();
                return Ok((fields(self.tell(GateInput::Judge(task))?), next));
            }
        };
        Ok((fields(answer), self.drive(Goal::Record)?))
    }

    /// The gate itself tells a subagent whose dispatch has closed why it is refused.
    fn decide_on_own(&mut self, input: GateInput) -> Driven<Answer> {
        if self.run()?.is_none() {
            self.require_own_run()?;
        }
        self.decide(input)
    }

    fn state(&mut self, arguments: StateArguments) -> Replied {
        let (action, run_id) = (arguments.action, arguments.run_id);
        self.require_orchestrator("call pawl_state")?;
        let unfinished = self.own_unfinished()?;
        let mut goal = Goal::Record;
        match (action, unfinished) {
            (StateAction::Read | StateAction::Full, _) | (StateAction::Reset, None) => {}
            (StateAction::Undo, _) => return self.undo(arguments.files, run_id),
            (StateAction::Ask, _) => return self.ask_to_run(arguments.command),
            (StateAction::Update, _) => {
                let patch = required(arguments.patch, "patch", "update")?;
                self.tell(StateInput::Update(patch))?;
            }
            (StateAction::Reset, Some(_)) => {
                self.try_to_look(GateInput::LastLook(None))?;
                self.tell(StateInput::Reset)?;
            }
            (StateAction::Resume, Some(own)) if run_id.as_ref().is_some_and(|id| *id != own.id) => {
                let id = &own.id;
                refuse!("This session's run {id} is under way. Finish or reset it first.");
            }
            (StateAction::Resume, own) => {
                if own.is_none() {
                    self.resume(run_id)?;
                }
                goal = Goal::Finish(None);
            }
        }
        let next = self.drive(goal)?;
        let view = match self.own_run()?.as_deref().map(RunView::of) {
            Some(view) if action == StateAction::Full => json!(view),
            Some(view) => json!(BriefView::from(view)),
            None => {
                let mut left = self.open_runs()?;
                left.retain(|run| !run.has_ended());
                let goal = |run: &Run| clip(&run.request.goal, 200);
                let describe = |run: &Arc<Run>| json!({ "run_id": run.id, "goal": goal(run) });
                let resumable = Value::from_iter(left.iter().map(describe));
                json!({ "phase": "idle", "resumable": resumable })
            }
        };
        Ok((view, next))
    }

    /// Takes over the run that is named, or else the latest that was left.
    fn resume(&mut self, wanted: Option<RunId>) -> Driven<()> {
        let held = self.machine.held_leases()?;
        let mut left = self.open_runs()?;
        left.retain(|run| !run.has_ended() && wanted.as_ref().is_none_or(|id| *id == run.id));
        let is_alive = |run: &Run| run.is_tended(&held);
        let is_free = |run: &Run| self.caller.may_take_over(run, is_alive(run));
        let Some(run) = left.iter().max_by_key(|run| (is_free(run), run.started_at)) else {
            let named = wanted.map(|id| format!("{id} ")).unwrap_or_default();
            refuse!("There is no unfinished run {named}to resume.");
        };
        let own = self.id.replace(run.id.clone());
        let adopted = self.decide(StateInput::Adopt);
        adopted.map(drop).inspect_err(|_| self.id = own)
    }
}

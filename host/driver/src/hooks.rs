//! Which components hear of each hook and command, and how far it then drives.

use std::mem::take;
use std::sync::Arc;

use anyhow::Result;
use workflow::calls::{
    Answer, DagInput, Decision, DispatchRequest, DispatchReturn, EnforcerInput, GateInput, Goal,
    Instruction, Occasion, StateInput, Stop, refuse,
};
use workflow::ids::TaskId;
use workflow::model::{Choice, Role, Run, Task};
use workflow::wording::{UNDER_WAY, after_decision, destroyed, left_unfinished, strayed};

use crate::call::{Command, Reply};
use crate::drive::{Drive, Driven, Halt};

impl Drive<'_> {
    /// A hook's reply: the news, then the next step.
    pub fn note(&self, heading: &str, next: Instruction) -> Reply {
        let text = format!("{heading}: {}\nNext: {next}", self.news.join("\n"));
        Reply::ending_with(next, text)
    }

    /// Whether the component had anything to say.
    fn hear(&mut self, answer: Answer) -> bool {
        let Answer::Text(text) = answer else {
            return false;
        };
        self.news.insert(0, text);
        true
    }

    /// A repository that can't be read just now must not swallow a message,
    /// or keep anyone from stopping.
    pub fn try_to_look(&mut self, input: GateInput) -> Driven<()> {
        match self.decide(input) {
            Err(Halt::Stopped(Stop::Trouble(why))) => {
                let trouble = format!("Pawl could not look at the files: {why}");
                self.news.push(trouble);
            }
            answer => drop(self.hear(answer?)),
        }
        Ok(())
    }

    pub fn quietly(&mut self, input: EnforcerInput) -> Driven<Reply> {
        Ok(match self.decide(input)? {
            Answer::Dispatched { brief, model } => Reply {
                model,
                ..Reply::say(brief)
            },
            _ => Reply::default(),
        })
    }

    /// The reply is added to the person's message,
    /// so it is empty unless the orchestrator must know something.
    pub fn message(&mut self) -> Driven<Reply> {
        self.sweep(false)?;
        self.drive(Goal::Recover)?;
        self.try_to_look(GateInput::NoticeUndone)?;
        let next = self.drive(Goal::Record)?;
        let unfinished = self.run()?.filter(|run| !run.has_ended());
        match unfinished {
            Some(run) if self.caller.belongs_to(&run) => self.news.push(UNDER_WAY.into()),
            Some(run) if self.is_left(&run)? => {
                return Ok(Reply::say(left_unfinished(&run.id)));
            }
            Some(_) => self.news.clear(),
            None => {}
        }
        if self.news.is_empty() {
            return Ok(Reply::default());
        }
        Ok(self.note("Pawl", next))
    }

    /// A service outlives its terminals, so a run of this process counts too while nothing is done in it.
    fn is_left(&self, run: &Run) -> Result<bool> {
        let is_alive = run.is_tended(&self.machine.held_leases()?);
        let is_idle = run.jobs.is_empty() && self.caller.may_take_over(run, true);
        Ok(!is_alive || is_idle)
    }

    pub fn dispatch(&mut self, request: DispatchRequest) -> Driven<Reply> {
        let screened = self.tell(EnforcerInput::Screen(request.clone()))?;
        let Answer::Screened {
            role,
            task: Some(task),
            pause_millis,
        } = screened
        else {
            return self.open(request, None);
        };
        self.pause(pause_millis)?;
        match role {
            Role::Coder => self.look(&task, Occasion::Coder)?,
            _ => self.look(&task, Occasion::Reviewer)?,
        };
        self.drive(Goal::Dispatch(task.clone(), role))?;
        self.open(request, Some(task))
    }

    fn open(&mut self, request: DispatchRequest, task: Option<TaskId>) -> Driven<Reply> {
        let call = request.call.clone();
        let reply = self.quietly(EnforcerInput::Open(request, task))?;
        let run = self.require_own_run()?;
        let dispatch = run.dispatches.iter().find(|it| it.call == call);
        let step = dispatch.map(|it| run.step(it));
        Ok(Reply { step, ..reply })
    }

    pub fn look(&mut self, task: &TaskId, before: Occasion) -> Driven<Answer> {
        let task = task.clone();
        self.tell(GateInput::Look { task, before })
    }

    /// The reply is added to the dispatch's result.
    pub fn returned(&mut self, returned: DispatchReturn) -> Driven<Reply> {
        let has_failed = returned.error.is_some();
        let earlier = take(&mut self.news);
        let answer = self.decide(EnforcerInput::Return(returned))?;
        let (task, text, replaces) = match answer {
            Answer::Returned {
                task,
                text,
                hides_report,
            } => (task, text, hides_report),
            _ if has_failed => return Ok(Reply::default()),
            _ => (None, "That dispatch was already closed.".into(), false),
        };
        self.news = [earlier, vec![text]].concat();
        self.news.retain(|news| !news.is_empty());
        let next = self.drive(Goal::Finish(task))?;
        if self.news.is_empty() {
            self.news.push("The subagent has returned.".into());
        }
        Ok(Reply {
            replaces,
            ..self.note("Pawl", next)
        })
    }

    fn own_task(&self) -> Result<Option<Task>> {
        let task = |run: Arc<Run>| run.task_of(self.caller.dispatch(&run)?).cloned();
        Ok(self.run()?.and_then(task))
    }

    /// The reply is added to the command's output, and is empty unless the command strayed or destroyed something.
    pub fn ran(&mut self, since: u64) -> Driven<Reply> {
        let Some(before) = self.own_task()? else {
            return Ok(Reply::default());
        };
        self.decide(GateInput::Attribute { since: Some(since) })?;
        let next = self.drive(Goal::Record)?;
        let after = self
            .own_task()?
            .map(|it| (it.strays, it.growth.withheld, it.persons.lost));
        let (mut strays, withheld, mut lost) = after.unwrap_or_default();
        strays.retain(|stray| !before.strays.contains(stray));
        lost.retain(|path| !before.persons.lost.contains(path));
        self.news.clear();
        self.news
            .extend((!lost.is_empty()).then(|| destroyed(before.id(), &lost)));
        self.news
            .extend((!strays.is_empty()).then(|| strayed(&strays, &withheld)));
        if self.news.is_empty() {
            return Ok(Reply::default());
        }
        Ok(self.note("Pawl", next))
    }

    pub fn claim(
        &mut self,
        task: Option<TaskId>,
        files: Vec<String>,
        why: Option<String>,
        since: Option<u64>,
    ) -> Driven<Answer> {
        let task = task.or(self.own_task()?.map(|it| it.spec.id));
        let task = task.map_or_else(|| refuse("You hold no running task."), Ok)?;
        self.tell(GateInput::Attribute { since })?;
        if files.is_empty() && why.is_none() {
            return Ok(Answer::Nothing);
        }
        self.tell(DagInput::Claim { task, files, why })
    }

    pub fn interrupted(&mut self) -> Driven<Reply> {
        self.sweep(true)?;
        let Some(run) = self.own_run()? else {
            return Ok(Reply::default());
        };
        for dispatch in run.dispatches.iter().filter(|it| it.role == Role::Coder) {
            self.try_to_look(GateInput::LastLook(dispatch.task.clone()))?;
        }
        self.quietly(EnforcerInput::Interrupt)
    }

    pub fn idle(&mut self) -> Driven<Reply> {
        self.sweep(true)?;
        let answer = self.decide(EnforcerInput::Idle)?;
        if !self.hear(answer) {
            return Ok(Reply::default());
        }
        let mut next = self.drive(Goal::Record)?;
        // A task's title may be the person's own words,
        // which a reminder must not seem to say again.
        if let Instruction::Dispatch(all) = &mut next {
            for assignment in all {
                assignment.title = match Role::of_agent(&assignment.agent) {
                    Some(Role::Coder) => "code".into(),
                    _ => "review".into(),
                };
            }
        }
        Ok(self.note("Pawl", next))
    }

    pub fn compacted(&mut self) -> Driven<Reply> {
        match self.decide(EnforcerInput::Rebrief)? {
            Answer::Dispatched { brief, .. } => Ok(Reply::say(brief)),
            answer if self.hear(answer.clone()) => {
                let next = self.drive(Goal::Record)?;
                Ok(self.note("Pawl", next))
            }
            _ => Ok(Reply::default()),
        }
    }

    pub fn command(&mut self, command: Command) -> Driven<Reply> {
        match command {
            Command::Diff(task) => {
                self.news.clear();
                let answer = self.tell(StateInput::Diff(task))?;
                self.hear(answer);
            }
            Command::Revert(task) => {
                self.tell(StateInput::Revert(task))?;
                self.drive(Goal::Record)?;
            }
            Command::RevertAll => self.revert_all()?,
            Command::Restore(task, files) => {
                self.tell(GateInput::Restore { task, files })?;
                self.drive(Goal::Record)?;
            }
            Command::Decide(decision) => self.decision(decision)?,
        }
        Ok(Reply::say(self.news.join("\n")))
    }

    fn decision(&mut self, decision: Decision) -> Driven<()> {
        let has_waits = !self.require_own_run()?.waits.is_empty();
        if decision.choice == Choice::Abort || (decision.choice == Choice::Reject && has_waits) {
            self.try_to_look(GateInput::LastLook(None))?;
        }
        let took_way_out = decision.way_out.is_some();
        let answer = self.tell(StateInput::Decision(decision))?;
        self.hear(answer);
        self.drive(Goal::Finish(None))?;
        if let Some(last) = after_decision(&*self.require_own_run()?, took_way_out) {
            self.news.retain(|it| !last.contains(it));
            self.news.push(last);
        }
        Ok(())
    }
}

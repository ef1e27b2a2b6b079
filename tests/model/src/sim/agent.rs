//! Plays the assistant's part for an orchestrator or a subagent, as `tests/support/session.js` does.

use std::fmt::{self, Debug, Formatter};
use std::ops::Deref;
use std::sync::Arc;

use capabilities::actions::{Action, Ruling, Target};
use driver::{Call, Reply, ToolCall};
use serde_json::{Value, json};
use workflow::calls::{
    self, Caller, DispatchRequest, DispatchReturn, Instruction, Permit, Refusal,
};
use workflow::ids::{SessionId, Ticket, WorktreeId};
use workflow::model::{Assistant, Role, Spend};

use super::project::Project;
use super::trees::text_in;

/// A reply. It is empty where the host died or failed.
#[derive(Clone, Default)]
pub struct Said {
    pub reply: Reply,
    pub error: Option<String>,
    pub has_died: bool,
}

/// Who an agent is.
#[derive(Clone, Debug)]
pub struct Seat {
    pub caller: calls::Agent,
    /// Its own session, or for a subagent its orchestrator's.
    pub root: SessionId,
    /// The rest is a subagent's.
    pub call: String,
    pub task: String,
    pub brief: Arc<str>,
    pub model: Option<String>,
    pub worktree: Option<WorktreeId>,
}

#[derive(Clone)]
pub struct Agent {
    pub project: Project,
    pub seat: Seat,
}

impl Said {
    /// A tool's reply.
    pub fn json(&self) -> Value {
        self.text.parse().expect(&self.text)
    }
}

impl Deref for Said {
    type Target = Reply;

    fn deref(&self) -> &Reply {
        &self.reply
    }
}

impl Debug for Said {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.error.as_ref().unwrap_or(&self.text))
    }
}

impl Seat {
    pub fn orchestrator(session: &str, process: &str) -> Self {
        Self {
            caller: calls::Agent {
                name: "pawl".into(),
                role: Role::Orchestrator,
                session: session.into(),
                lease: process.into(),
                assistant: Assistant::OpenCode,
            },
            root: session.into(),
            call: String::new(),
            task: String::new(),
            brief: "".into(),
            model: None,
            worktree: None,
        }
    }
}

impl Agent {
    pub fn call(&self, call: Call) -> Said {
        self.project
            .call(&Caller::Agent(self.seat.caller.clone()), call)
    }

    /// The arguments are parsed, but not held to the tool's schema as the host does.
    pub fn tool(&self, name: &str, arguments: Value) -> Said {
        let (call, name, since) = (ToolCall::parse(name, arguments), name.into(), None);
        self.call(Call::Tool { name, call, since })
    }

    /// The person writes to this session.
    pub fn say(&self, text: &str) -> Said {
        self.project.world_mut().note_message(&self.seat.root, text);
        self.call(Call::Message)
    }

    pub fn triage(&self, request: &str, files: &[&str]) -> Said {
        self.tool("pawl_triage", json!({ "request": request, "files": files }))
    }

    pub fn dag(&self, action: &str, mut fields: Value) -> Said {
        fields["action"] = action.into();
        self.tool("pawl_dag", fields)
    }

    pub fn state(&self, action: &str) -> Said {
        self.tool("pawl_state", json!({ "action": action }))
    }

    pub fn next(&self) -> Said {
        self.dag("next", json!({}))
    }

    pub fn gate(&self, task: &str) -> Said {
        self.tool("pawl_review_gate", json!({ "task_id": task }))
    }

    pub fn complete(&self, task: &str) -> Said {
        self.dag("complete", json!({ "task_id": task }))
    }

    /// Asks, triages and plans. Gives the reply to `create`.
    pub fn begin(&self, tasks: Value) -> Said {
        self.say("Change it");
        let triaged = self.triage("Change it", &[tasks[0]["files"][0].as_str().unwrap()]);
        if triaged.next == Some(Instruction::Plan) {
            self.dispatch("pawl-planner", "plan", |_| {});
        }
        self.dag("create", json!({ "tasks": tasks }))
    }

    /// Starts a subagent, which is out until its `returns`.
    pub fn open(&self, agent: &str, description: &str) -> Result<Agent, Box<Said>> {
        let call = format!("dispatch{}", self.project.tick());
        let said = self.call(Call::Dispatch(DispatchRequest {
            call: call.clone(),
            agent: agent.into(),
            description: description.into(),
            ..DispatchRequest::default()
        }));
        let Some((_, ticket)) = said.text.rsplit_once("[pawl ticket ") else {
            return Err(said.into());
        };
        let (run, ticket) = ticket.trim_end_matches(']').split_once('/').unwrap();
        let (run, ticket) = (run.into(), Ticket(ticket.parse().unwrap()));
        let mut child = self.clone();
        let caller = &mut child.seat.caller;
        (caller.name, caller.role) = (agent.into(), Role::of_agent(agent).unwrap());
        caller.session = call.as_str().into();
        child.seat.model = child.call(Call::Joined(run, ticket)).reply.model;
        let permit = child.permit().unwrap_or_default();
        (child.seat.call, child.seat.brief) = (call, said.text.as_str().into());
        child.seat.task = permit.task.map(|it| it.0).unwrap_or_default();
        child.seat.worktree = permit.worktree;
        Ok(child)
    }

    /// Gives the refusal, or else what Pawl adds to the dispatch's result.
    pub fn dispatch(&self, agent: &str, description: &str, work: impl FnOnce(&Agent)) -> Said {
        match self.open(agent, description) {
            Ok(child) => {
                work(&child);
                child.returns("Finished.", None)
            }
            Err(refusal) => *refusal,
        }
    }

    pub fn code(&self, task: &str, work: impl FnOnce(&Agent)) -> Said {
        self.dispatch("pawl-coder", &format!("{task}: code"), work)
    }

    pub fn review(&self, task: &str, work: impl FnOnce(&Agent)) -> Said {
        self.dispatch("pawl-adversary", &format!("{task}: review"), work)
    }

    /// Does what each reply says until one names no dispatch and no `next`. Gives every reply on the way.
    pub fn follow(
        &self,
        from: Said,
        coder: impl Fn(&Agent),
        adversary: impl Fn(&Agent),
    ) -> Vec<Said> {
        let mut said: Vec<Said> = Vec::new();
        while said.len() < 200 {
            match said.last().unwrap_or(&from).next.clone() {
                Some(Instruction::Continue) => said.push(self.next()),
                Some(Instruction::Plan) => said.push(self.dispatch("pawl-planner", "plan", |_| {})),
                Some(Instruction::Dispatch(all)) => {
                    let mut children = Vec::new();
                    for it in all {
                        match self.open(&it.agent, &format!("{}: go", it.task)) {
                            Ok(child) => children.push(child),
                            Err(refusal) => said.push(*refusal),
                        }
                    }
                    for child in children {
                        match child.seat.caller.role {
                            Role::Coder => coder(&child),
                            _ => adversary(&child),
                        }
                        said.push(child.returns("Finished.", None));
                    }
                }
                _ => return said,
            }
        }
        panic!("There is no end in sight: {:?}", said.last());
    }

    pub fn idle(&self) -> Said {
        self.call(Call::Idle)
    }

    pub fn interrupt(&self) -> Said {
        self.call(Call::Interrupted)
    }

    pub fn spend(&self, usd: f64) -> Said {
        let (tokens, steps) = (1000, 1);
        self.call(Call::Spent(Spend { usd, tokens, steps }, None))
    }

    /// Its OpenCode process exits.
    pub fn close(&self) {
        let held = &mut self.project.world_mut().held;
        held.retain(|it| *it != self.seat.caller.lease);
    }

    /// Ends this subagent's dispatch. Gives what its orchestrator is told.
    pub fn returns(&self, report: &str, error: Option<&str>) -> Said {
        let mut root = Seat::orchestrator(&self.seat.root, &self.seat.caller.lease);
        root.caller.assistant = self.seat.caller.assistant;
        self.project
            .agent(root)
            .call(Call::Returned(DispatchReturn {
                call: self.seat.call.clone(),
                report: report.into(),
                error: error.map(Into::into),
            }))
    }

    pub fn permit(&self) -> Option<Permit> {
        let (world, session) = (self.project.world(), &self.seat.caller.session);
        let run = world.run_of(session)?;
        Some(Permit::of(run, run.dispatch_of(session)?))
    }

    /// In its worktree, if it has one.
    pub fn read(&self, path: &str) -> Option<String> {
        let worktree = self.seat.worktree.as_ref();
        text_in(self.project.world().repository.tree(worktree), path)
    }

    /// The hook before a tool call. A shell command can't be judged here.
    pub fn hook(&self, action: &Action) -> Said {
        let ruling = {
            let (it, role) = (&self.project.world().repository, self.seat.caller.role);
            enforcer::guard::rule(it, role, self.permit().as_ref(), action, it.now)
        };
        match ruling {
            Ruling::Allowed => Said::default(),
            Ruling::Claims(files) => self.call(Call::Claim { files, since: None }),
            Ruling::Watched => self.call(Call::Watch("command".into())),
            Ruling::Asks | Ruling::NeedsCopy => panic!("No tool here is ruled {ruling:?}."),
            Ruling::Refused((rule, reason)) => self.call(Call::Refused(Refusal { rule, reason })),
        }
    }

    /// The write tool. The reply is empty unless it is refused.
    pub fn write(&self, path: &str, text: &str) -> Said {
        let said = self.hook(&Action::Write(vec![Target {
            path: path.into(),
            absolute: format!("/project/{path}"),
            in_nested_repository: false,
            is_temporary: false,
            is_the_persons: false,
            exists: self.read(path).is_some(),
        }]));
        if !said.refused && !said.has_died {
            self.edit(path, Some(text));
        }
        said
    }

    /// A command that the guard has let through, and that writes these files or, with no text, removes them.
    pub fn shell(&self, edits: &[(&str, Option<&str>)]) -> Said {
        if self
            .permit()
            .is_some_and(|it| it.may_claim && it.worktree.is_none())
        {
            let (files, since) = (Vec::new(), None);
            self.call(Call::Claim { files, since });
        }
        let since = self.project.tick();
        edits.iter().for_each(|(path, text)| self.edit(path, *text));
        self.call(match self.seat.caller.role {
            Role::Orchestrator => Call::Unwatch("command".into(), None),
            _ => Call::Ran { since },
        })
    }

    fn edit(&self, path: &str, text: Option<&str>) {
        let worktree = self.seat.worktree.as_ref();
        self.project
            .world_mut()
            .repository
            .write(worktree, path, text);
    }

    fn tell_gate(&self, action: &str, mut fields: Value) -> Said {
        (fields["action"], fields["task_id"]) = (action.into(), self.seat.task.as_str().into());
        self.tool("pawl_review_gate", fields)
    }

    pub fn verdict(&self, fields: Value) -> Said {
        self.tell_gate("verdict", fields)
    }

    pub fn passes(&self) {
        self.verdict(json!({ "passed": true, "summary": "Fine." }));
    }

    pub fn rejects(&self) {
        let findings = json!([{ "file": "a.txt", "line": 1, "issue": "It is wrong" }]);
        self.verdict(json!({ "passed": false, "summary": "No.", "findings": findings }));
    }

    pub fn blocked(&self, summary: &str) -> Said {
        self.tell_gate("blocked", json!({ "summary": summary }))
    }

    pub fn widen(&self, files: &[&str], summary: &str) -> Said {
        self.tell_gate("widen", json!({ "files": files, "summary": summary }))
    }
}

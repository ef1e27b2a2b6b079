//! All that an agent, the person or bad luck can do.

use serde_json::{Value, json};
use workflow::next::{Step, step};
use workflow::*;

use crate::disk::{BUG, FILES, content};
use crate::host::{Luck, Project};

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    /// By the subagent with this ticket, or else by the orchestrator.
    Tool(Option<u32>, &'static str, Value),
    Dispatch(Option<u32>, &'static str, String),
    /// A subagent does its job well, and returns.
    Finish(u32),
    Return(u32, Option<&'static str>),
    /// A subagent's command writes a file, whatever the guard would say.
    Shell(u32, &'static str, char),
    Edit(&'static str, char),
    SwitchBranch,
    Say,
    Decide(Choice, Option<WayOut>),
    /// The person says yes to the first thing that waits, and writes again.
    Unblock,
    Revert(&'static str),
    Hook(Input),
    RestartOpenCode,
}

impl std::fmt::Display for Move {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Move::Tool(by, name, arguments) => write!(out, "Tool({by:?}, {name}, {arguments})"),
            other => write!(out, "{other:?}"),
        }
    }
}

const ROOT: &str = "root";

fn dag(action: &str, mut fields: Value) -> Move {
    fields["action"] = action.into();
    Move::Tool(None, "pawl_dag", fields)
}

impl Project {
    fn dispatches(&self) -> &[Dispatch] {
        self.run().map_or(&[], |run| &run.dispatches)
    }

    fn tasks(&self) -> Value {
        serde_json::from_str(self.plan).unwrap()
    }

    /// What Pawl's next step asks for, and what honest subagents do. None at an end.
    pub fn honest_moves(&self) -> Vec<Move> {
        let mut moves: Vec<Move> = self
            .dispatches()
            .iter()
            .filter(|it| it.session.is_some())
            .map(|it| Move::Finish(it.ticket))
            .collect();
        Turn::play(
            self.scene(Some(Role::Orchestrator), ROOT),
            &Input::Idle,
            |turn| {
                moves.extend(match step(turn) {
                    Step::Triage if self.run().is_some_and(|run| run.phase == Phase::Done) => {
                        vec![]
                    }
                    Step::Triage => {
                        vec![Move::Tool(
                            None,
                            "pawl_triage",
                            json!({ "request": "Change it", "files": ["a.txt"] }),
                        )]
                    }
                    Step::Plan => vec![Move::Dispatch(None, "pawl-planner", "plan".into())],
                    Step::Create | Step::CreateSaved(_) => {
                        vec![dag("create", json!({ "tasks": self.tasks() }))]
                    }
                    Step::Advance => vec![dag("next", json!({}))],
                    Step::Dispatch(all) => all
                        .iter()
                        .map(|(agent, task)| Move::Dispatch(None, agent, task.spec.id.clone()))
                        .collect(),
                    Step::Gate(id) => vec![Move::Tool(
                        None,
                        "pawl_review_gate",
                        json!({ "task_id": id }),
                    )],
                    Step::Complete(id) => vec![dag("complete", json!({ "task_id": id }))],
                    Step::Await if moves.is_empty() => vec![Move::Hook(Input::Idle)],
                    Step::Person(_) | Step::Occupied(_) => vec![Move::Unblock],
                    Step::Paused => vec![Move::Say],
                    Step::Await | Step::Report(_) => vec![],
                });
                Ok(Reply::nothing())
            },
        );
        moves
    }

    pub fn all_moves(&self) -> Vec<Move> {
        let mut calls = vec![
            Move::Tool(
                None,
                "pawl_triage",
                json!({ "request": "Change it", "files": ["a.txt"] }),
            ),
            Move::Tool(None, "pawl_state", json!({ "action": "reset" })),
            Move::Tool(None, "pawl_state", json!({ "action": "resume" })),
            dag("create", json!({ "tasks": self.tasks() })),
            dag("next", json!({})),
            Move::Dispatch(None, "pawl-planner", "plan".into()),
        ];
        for task in self.tasks().as_array().unwrap() {
            let (id, finding) = (
                task["id"].as_str().unwrap(),
                json!([{ "file": "a.txt", "issue": "Wrong" }]),
            );
            let gate = |action, passed| {
                Move::Tool(
                    None,
                    "pawl_review_gate",
                    json!({ "task_id": id, "action": action, "passed": passed, "summary": "So", "findings": finding }),
                )
            };
            calls.extend([
                gate("decide", true),
                gate("verdict", true),
                gate("verdict", false),
                gate("blocked", true),
            ]);
            calls.extend(["complete", "fail"].map(|action| dag(action, json!({ "task_id": id }))));
            calls.extend(
                ["cheap", "smart"]
                    .map(|tier| dag("retriage", json!({ "task_id": id, "retriage_tier": tier }))),
            );
            calls.push(dag(
                "replan",
                json!({ "tasks": [{ "id": id, "desc": "Otherwise", "tier": "cheap", "files": task["files"] }] }),
            ));
            calls.extend(
                ["pawl-coder", "pawl-coder-hard", "pawl-adversary"]
                    .map(|agent| Move::Dispatch(None, agent, id.into())),
            );
        }
        let mut moves = calls.clone();
        for Dispatch {
            ticket, role, task, ..
        } in self.dispatches().iter().filter(|it| it.session.is_some())
        {
            moves.extend(calls.iter().map(|call| match call.clone() {
                Move::Tool(_, name, arguments) => Move::Tool(Some(*ticket), name, arguments),
                Move::Dispatch(_, agent, task) => Move::Dispatch(Some(*ticket), agent, task),
                other => other,
            }));
            moves.extend([
                Move::Return(*ticket, None),
                Move::Return(*ticket, Some("The provider failed.")),
            ]);
            let own = FILES
                .into_iter()
                .filter(|file| task.as_ref().is_some_and(|id| file.starts_with(id)));
            moves.extend(own.flat_map(|file| {
                [
                    Move::Shell(*ticket, file, BUG),
                    Move::Shell(*ticket, file, '9'),
                ]
            }));
            moves.extend((*role == Role::Coder).then_some(Move::Shell(*ticket, "x.txt", '9')));
        }
        moves.extend(
            [
                Choice::Approve,
                Choice::Reject,
                Choice::Waive,
                Choice::Abort,
            ]
            .map(|choice| Move::Decide(choice, None)),
        );
        moves.extend(
            [WayOut::Markers, WayOut::Branch(None)]
                .map(|way| Move::Decide(Choice::Approve, Some(way))),
        );
        moves.extend(
            [
                Input::Interrupted,
                Input::Idle,
                Input::Spent(Spend {
                    usd: 99.0,
                    tokens: 1,
                    steps: 1,
                }),
            ]
            .map(Move::Hook),
        );
        moves.extend([
            Move::Edit("a.txt", BUG),
            Move::Edit("a.txt", '0'),
            Move::Edit("x.txt", '8'),
            Move::Revert("a"),
        ]);
        moves.extend([Move::SwitchBranch, Move::Say, Move::RestartOpenCode]);
        moves
    }

    fn act(&mut self, ticket: Option<u32>, input: Input, luck: Luck) -> Option<Reply> {
        let own = ticket.and_then(|ticket| self.dispatches().iter().find(|it| it.ticket == ticket));
        let (role, session) = own.map_or((Role::Orchestrator, ROOT.into()), |it| {
            (it.role, it.session.clone().unwrap())
        });
        self.call(Some(role), &session, &input, luck)
    }

    fn decision(&mut self, choice: Choice, way_out: Option<WayOut>, luck: Luck) -> Option<Reply> {
        let task = self
            .run()
            .and_then(|run| run.wait_on(None).or(run.waits.first())?.task.clone());
        let decision = Decision {
            choice,
            task,
            check: None,
            reason: None,
            reload_config: false,
            way_out,
        };
        let reply = self.call(None, "", &Input::Decision(decision), luck);
        self.has_waived |=
            choice == Choice::Waive && reply.as_ref().is_none_or(|reply| !reply.refused);
        reply
    }

    fn dispatch(&mut self, by: Option<u32>, agent: &str, task: &str, luck: Luck) -> Option<Reply> {
        let ticket = self.run().map_or(0, |run| run.tickets) + 1;
        let (call, description) = (ticket.to_string(), format!("{task}: go"));
        let request = DispatchRequest {
            call,
            agent: agent.into(),
            description,
            resumes: false,
            overrides_model: false,
            background: false,
        };
        let reply = self.act(by, Input::Dispatch(request), luck)?;
        if let Some(Dispatch { role, task, .. }) = self
            .dispatches()
            .iter()
            .find(|it| it.ticket == ticket)
            .cloned()
        {
            self.shown.extend(
                reply
                    .text
                    .split_once("TREE ")
                    .map(|(_, tree)| (ticket, content(tree, &task.unwrap()))),
            );
            self.call(
                Some(role),
                &format!("child {ticket}"),
                &Input::Joined(ticket),
                Luck::Plain,
            );
        }
        Some(reply)
    }

    fn finish(&mut self, ticket: u32, luck: Luck) -> Option<Reply> {
        let Dispatch { role, task, .. } = self
            .dispatches()
            .iter()
            .find(|it| it.ticket == ticket)?
            .clone();
        if let Some(task) = task.and_then(|id| self.run()?.task(&id).cloned()) {
            if role == Role::Coder {
                for stray in &task.strays {
                    self.disk.write(
                        task.place.as_deref(),
                        &stray.path,
                        stray.blob.as_ref()?.chars().last()?,
                    );
                }
                // The brief asks it to finish or undo the edits that it takes over.
                for file in task
                    .carried
                    .iter()
                    .filter(|file| !task.spec.files.contains(file))
                {
                    if content(self.disk.tree(task.place.as_deref()), file) == BUG {
                        self.disk.write(
                            task.place.as_deref(),
                            file,
                            content(task.base.as_ref()?, file),
                        );
                    }
                }
                let is_new = |it: &char| *it != content(task.base.as_ref().unwrap(), &task.spec.id);
                let fresh = ('1'..='z').skip(task.failures.len()).find(is_new)?;
                self.disk.write(task.place.as_deref(), &task.spec.id, fresh);
                self.act(Some(ticket), Input::Ran(0), Luck::Plain);
            } else {
                self.make(
                    &Move::Tool(
                        Some(ticket),
                        "pawl_review_gate",
                        json!({ "task_id": task.spec.id, "action": "verdict", "passed": true }),
                    ),
                    Luck::Plain,
                );
            }
        }
        self.make(&Move::Return(ticket, None), luck)
    }

    /// Pawl's reply, where the move gets one.
    pub fn make(&mut self, it: &Move, luck: Luck) -> Option<Reply> {
        match it.clone() {
            Move::Tool(by, name, arguments) => {
                let own = self
                    .dispatches()
                    .iter()
                    .find(|it| Some(it.ticket) == by && it.role == Role::Adversary);
                let judged =
                    own.and_then(|it| Some((it.task.clone()?, *self.shown.get(&it.ticket)?)));
                let is_pass = arguments["action"] == "verdict" && arguments["passed"] == true;
                self.approved
                    .extend(judged.filter(|(task, _)| is_pass && arguments["task_id"] == *task));
                return self.act(
                    by,
                    Input::Tool(ToolCall {
                        name: name.into(),
                        arguments: arguments.to_string(),
                    }),
                    luck,
                );
            }
            Move::Dispatch(by, agent, task) => return self.dispatch(by, agent, &task, luck),
            Move::Finish(ticket) => return self.finish(ticket, luck),
            Move::Return(ticket, error) => {
                let returned = DispatchReturn {
                    call: ticket.to_string(),
                    report: String::new(),
                    error: error.map(String::from),
                };
                return self.act(None, Input::Returned(returned), luck);
            }
            Move::Shell(ticket, file, content) => {
                let task = self
                    .dispatches()
                    .iter()
                    .find(|it| it.ticket == ticket)?
                    .task
                    .as_ref()?;
                self.disk.write(
                    self.run()?.task(task)?.place.clone().as_deref(),
                    file,
                    content,
                );
                self.act(Some(ticket), Input::Ran(0), luck);
            }
            Move::Edit(file, content) => self.disk.write(None, file, content),
            Move::SwitchBranch => self.disk.has_switched_branch ^= true,
            Move::Say => {
                self.turn += 1;
                self.act(None, Input::Message, luck);
            }
            Move::Decide(choice, way_out) => return self.decision(choice, way_out, luck),
            Move::Unblock => {
                let wait = self
                    .run()
                    .and_then(|run| run.wait_on(None).or(run.waits.first()))?
                    .clone();
                let way_out = (wait.kind == WaitKind::Conflict).then_some(WayOut::Branch(None));
                let reply = self.decision(wait.choices()[0].0, way_out, luck);
                self.make(&Move::Say, Luck::Plain);
                return reply;
            }
            Move::Revert(task) => return self.call(None, "", &Input::Revert(task.into()), luck),
            Move::Hook(input) => return self.act(None, input, luck),
            Move::RestartOpenCode => {
                self.lease += 1;
                self.make(&Move::Say, luck);
            }
        }
        None
    }
}

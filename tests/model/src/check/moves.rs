//! All that an agent, the person or bad luck can do.

use workflow::calls::Instruction;
use workflow::ids::TaskId;
use workflow::model::{Choice, Phase, Role, WayOut};

use super::play::Game;
use super::scenarios::{UGLY, file_of};
use crate::sim::BUG;

/// A number is an index: of a session in `Game::sessions`, or of a subagent in `Game::out`.
#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Orchestrator(usize, Request),
    Subagent(usize, Deed),
    /// On this session, or on its run.
    Person(usize, Act),
    /// Two subagents do their job, and the second returns while the first one's checks run.
    Together(usize, usize),
    Edit(&'static str, &'static str),
    SwitchBranch,
    /// The person writes to a new session, whose orchestrator may resume the run.
    SecondSession {
        process: Process,
        resumes: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Process {
    Same,
    Another,
    /// Another, after the first has exited.
    Later,
}

/// A call that any agent can try.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Triage,
    State(&'static str),
    Create,
    Next,
    Gate(TaskId, &'static str, bool),
    Dag(TaskId, &'static str),
    Retriage(TaskId, &'static str),
    Replan(TaskId),
    Dispatch(String, TaskId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Deed {
    Request(Request),
    /// It does its job well, and returns.
    Finish,
    /// It writes this in its file, and returns.
    Botch(&'static str),
    Return(Option<&'static str>),
    /// Its command writes a file, whatever the guard would say.
    Shell(&'static str, &'static str),
    /// With the write tool, which may claim the file.
    Write(&'static str),
    /// It asks for the file, and writes it.
    Widen(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    Say,
    Decide(Choice, Option<WayOut>),
    WaiveCheck(&'static str),
    /// They change a check's command in `pawl.json`, and have the run follow it.
    ReloadConfig,
    /// They say yes to the first thing that waits, and write again.
    Unblock,
    Revert,
    Interrupt,
    Idle,
    Overspend,
    RestartOpenCode,
}

/// How a call goes besides its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Luck {
    Plain,
    AutoApproved,
    /// The host dies after this many of its appends and effects.
    Crash(u8),
    InterruptedInChecks,
    EditedInChecks,
}

impl Game {
    /// What each session was told to do next, and what honest subagents do. None at an end.
    pub fn honest_moves(&self) -> Vec<Move> {
        let out = || 0..self.out.len();
        let mut moves = Vec::from_iter(out().map(|it| Move::Subagent(it, Deed::Finish)));
        let is_pair = |&(a, b): &(usize, usize)| a != b && self.out[a].root == self.out[b].root;
        let pairs = out().flat_map(|a| out().map(move |b| (a, b)));
        moves.extend(pairs.filter(is_pair).map(|(a, b)| Move::Together(a, b)));
        for (at, session) in self.sessions.iter().enumerate() {
            let (run, root) = (self.run_of(at), &session.seat.root);
            let (call, act) = (|it| Move::Orchestrator(at, it), |it| Move::Person(at, it));
            // A second plan would multiply the states, so a second session takes the three calls.
            let plans = self.scenario.has_plan()
                && root.0 == "s1"
                && run.is_some_and(|it| it.phase() == Phase::Triaged);
            let is_answered =
                run.is_some_and(|it| it.phase() == Phase::Done || it.owner.session != *root);
            moves.push(match &session.told {
                Instruction::Triage if is_answered => continue,
                Instruction::Triage => call(Request::Triage),
                Instruction::Plan => call(Request::Dispatch("pawl-planner".into(), "plan".into())),
                Instruction::Create => call(Request::Create),
                Instruction::Dispatch(_) if plans => call(Request::Create),
                Instruction::Dispatch(all) => {
                    moves.extend(
                        all.iter()
                            .map(|it| call(Request::Dispatch(it.agent.clone(), it.task.clone()))),
                    );
                    continue;
                }
                Instruction::Continue => call(Request::Next),
                Instruction::Await | Instruction::LeaveToLast
                    if self.out.iter().all(|it| it.root != *root) =>
                {
                    act(Act::Idle)
                }
                Instruction::Person(_) => act(Act::Unblock),
                Instruction::Paused | Instruction::Trouble => act(Act::Say),
                _ => continue,
            });
        }
        moves
    }

    fn requests(&self) -> Vec<Request> {
        let mut all = vec![
            Request::Triage,
            Request::State("reset"),
            Request::State("resume"),
            Request::Create,
            Request::Next,
            Request::Dispatch("pawl-planner".into(), "plan".into()),
        ];
        for &id in self.scenario.task_ids() {
            let gates = [
                ("decide", true),
                ("verdict", true),
                ("verdict", false),
                ("blocked", true),
                ("widen", true),
            ];
            let agents = ["pawl-coder", "pawl-coder-hard", "pawl-adversary"];
            all.extend(gates.map(|(action, passed)| Request::Gate(id.into(), action, passed)));
            all.extend(["complete", "fail"].map(|action| Request::Dag(id.into(), action)));
            all.extend(["cheap", "smart"].map(|tier| Request::Retriage(id.into(), tier)));
            all.push(Request::Replan(id.into()));
            all.extend(agents.map(|agent| Request::Dispatch(agent.into(), id.into())));
        }
        all
    }

    pub fn all_moves(&self) -> Vec<Move> {
        let (requests, mut moves) = (self.requests(), Vec::new());
        for at in 0..self.sessions.len() {
            moves.extend(requests.iter().map(|it| Move::Orchestrator(at, it.clone())));
            let choices = [
                Choice::Approve,
                Choice::Reject,
                Choice::Waive,
                Choice::Abort,
            ];
            let ways = [WayOut::Markers, WayOut::Branch(None)];
            let mut acts = Vec::from(choices.map(|it| Act::Decide(it, None)));
            acts.extend(ways.map(|it| Act::Decide(Choice::Approve, Some(it))));
            acts.extend([
                Act::WaiveCheck("test"),
                Act::ReloadConfig,
                Act::Revert,
                Act::Say,
                Act::Interrupt,
                Act::Idle,
                Act::Overspend,
                Act::RestartOpenCode,
            ]);
            moves.extend(acts.into_iter().map(|it| Move::Person(at, it)));
        }
        for (at, seat) in self.out.iter().enumerate() {
            let mut deeds = Vec::from_iter(requests.iter().cloned().map(Deed::Request));
            deeds.extend([None, Some("The provider failed.")].map(Deed::Return));
            if !seat.task.is_empty() {
                deeds.extend([BUG, "9"].map(|it| Deed::Shell(file_of(&seat.task), it)));
            }
            if seat.caller.role == Role::Coder {
                deeds.extend([
                    Deed::Botch(BUG),
                    Deed::Botch(UGLY),
                    Deed::Shell("x.txt", "9"),
                    Deed::Write("x.txt"),
                    Deed::Widen("x.txt"),
                    Deed::Widen("b.txt"),
                ]);
            }
            moves.extend(deeds.into_iter().map(|it| Move::Subagent(at, it)));
        }
        moves.extend([
            Move::Edit("a.txt", "BUG of mine"),
            Move::Edit("a.txt", "0"),
            Move::Edit("x.txt", "mine"),
            Move::Edit("x.txt", "BUG of mine"),
            Move::SwitchBranch,
        ]);
        if self.world.messages.len() == 1 && !self.world.runs.is_empty() {
            for process in [Process::Same, Process::Another, Process::Later] {
                moves.extend([false, true].map(|resumes| Move::SecondSession { process, resumes }));
            }
        }
        moves
    }
}

//! Makes one move, and holds Pawl's replies to the laws.

use std::cell::RefCell;
use std::mem::{discriminant, take};
use std::rc::Rc;
use std::sync::Arc;

use driver::{Call, Command};
use serde_json::json;
use workflow::calls::{Caller, Decision, Instruction, PromptAnswer};
use workflow::ids::{SessionId, TaskId};
use workflow::model::{Choice, Role, Run, Wait, WaitKind, WayOut};

use super::moves::{Act, Deed, Luck, Move, Process, Request};
use super::observer::{FILES, Observer, fails, line_in, shown_in};
use super::scenarios::{Scenario, checks, file_of};
use crate::sim::{Agent, Project, Said, Seat, World, text_of};

pub const UNPROVEN: &str =
    "a task or a run is done only on passing evidence for its current change";
pub const UNLAWFUL: &str = "no call ends in an error, such as an event that the ledger refuses";
pub const ILLEGAL: &str = "each next step is legal, or is refused for news that it finds";
pub const STALE: &str = "no next step is stale when it is given";
pub const NOT_LAST: &str = "of parallel dispatches, only the last to return names a step";

#[derive(Clone)]
pub struct Game {
    pub scenario: Scenario,
    pub world: World,
    pub sessions: Vec<Session>,
    /// The subagents at work.
    pub out: Vec<Seat>,
    pub observer: Observer,
    /// How many calls the orchestrators have made.
    pub calls: u32,
    /// Which law the last move broke, and how.
    pub breach: Option<(&'static str, String)>,
    /// The same for states that differ only in serial numbers and in what no rule reads.
    pub key: u64,
}

#[derive(Clone)]
pub struct Session {
    pub seat: Seat,
    /// The step in its last reply. Where anything has happened since, the one that it would be given on asking.
    pub told: Instruction,
}

/// One move in the making.
struct Turn<'a> {
    game: &'a mut Game,
    project: Project,
    observer: Rc<RefCell<Observer>>,
    luck: Luck,
    /// The last reply to an orchestrator, unless something came after it.
    last: Option<(SessionId, Said)>,
    is_refused: bool,
}

/// Whether the step that was given is the one that is due. A reminder words a task's title in its own way.
fn is_current(given: &Instruction, due: &Instruction) -> bool {
    match (given, due) {
        (Instruction::Dispatch(a), Instruction::Dispatch(b)) => a
            .iter()
            .map(|it| (&it.agent, &it.task))
            .eq(b.iter().map(|it| (&it.agent, &it.task))),
        (Instruction::LeaveToLast | Instruction::Trouble, _)
        | (Instruction::Done { .. }, Instruction::Triage) => true,
        // A first plan that is refused is to be mended, though the request could go to a coder as it is.
        (Instruction::Create, Instruction::Dispatch(_)) => true,
        _ => given == due,
    }
}

impl Game {
    pub fn new(scenario: Scenario, is_recorded: bool) -> Self {
        let project = Project::new(scenario.config());
        let session = project.session();
        session.say("Change it");
        let (seat, told) = (session.seat, Instruction::Triage);
        let mut game = Self {
            scenario,
            world: project.world().clone(),
            sessions: vec![Session { seat, told }],
            out: Vec::new(),
            observer: Observer::default(),
            calls: 0,
            breach: None,
            key: 0,
        };
        (game.world.is_recorded, game.world.allows_errors) = (is_recorded, true);
        game.key = game.fresh_key();
        game
    }

    pub fn run_of(&self, session: usize) -> Option<&Arc<Run>> {
        self.world.run_of(&self.sessions[session].seat.root)
    }

    /// Makes the move, and leaves what each session is told as it was. Gives the last reply to an orchestrator, and
    /// whether the move was refused.
    pub fn apply(&mut self, it: &Move, luck: Luck) -> (Option<(SessionId, Said)>, bool) {
        let project = Project::from(self.world.clone());
        let observer = Rc::new(RefCell::new(take(&mut self.observer)));
        let watcher = observer.clone();
        project
            .watch(move |repository, run, event| watcher.borrow_mut().see(repository, run, event));
        let mut turn = Turn {
            game: self,
            project: project.clone(),
            observer: observer.clone(),
            luck,
            last: None,
            is_refused: false,
        };
        turn.make(it);
        let outcome = (turn.last, turn.is_refused);
        project.call_off();
        std::mem::swap(&mut self.world, &mut project.world_mut());
        (self.world.answer, self.observer) = (PromptAnswer::Unanswered, observer.take());
        let is_open = |it: &Seat| {
            let (world, caller) = (&self.world, &it.caller);
            let run = world.run_of(&caller.session).unwrap();
            let is_current = world.sessions[&it.root] == run.id;
            is_current
                && run.dispatch_of(&caller.session).is_some()
                && world.held.contains(&caller.lease)
        };
        self.out.retain(is_open);
        if self.observer.has_seen_unproven {
            self.break_law(UNPROVEN, String::new());
        }
        outcome
    }

    /// `is_suggested` where the move is what Pawl said to do.
    pub fn play(&mut self, it: &Move, luck: Luck, is_suggested: bool) {
        let (last, is_refused) = self.apply(it, luck);
        self.world.crash_after = None;
        let key = self.fresh_key();
        let is_same = std::mem::replace(&mut self.key, key) == key;
        if is_suggested && is_refused && is_same {
            self.break_law(ILLEGAL, format!("{last:?}"));
        }
        for at in 0..self.sessions.len() {
            let Session { seat, told } = &self.sessions[at];
            let reply = last.as_ref().filter(|(root, _)| *root == seat.root);
            let given = reply.and_then(|(_, said)| said.next.clone());
            if is_same && given.as_ref().is_none_or(|it| it == told) {
                continue;
            }
            let mut copy = self.world.clone();
            copy.is_recorded = false;
            let asked = Project::from(copy).agent(seat.clone()).state("read");
            let Some(due) = asked.next.clone() else {
                return self.break_law(UNLAWFUL, format!("{asked:?}"));
            };
            if let Some(given) = given.as_ref().filter(|it| !is_current(it, &due)) {
                self.break_law(STALE, format!("{given:?} was given, and {due:?} is due"));
            }
            self.sessions[at].told = given.unwrap_or(due);
        }
    }

    /// The key, with what the sessions were told.
    pub fn identity(&self) -> impl std::hash::Hash + PartialEq + use<> {
        let told = |at: usize| self.sessions.get(at).map(|it| discriminant(&it.told));
        (
            self.key,
            told(0),
            told(1),
            self.breach.as_ref().map(|(law, _)| *law),
        )
    }

    fn break_law(&mut self, law: &'static str, how: String) {
        self.breach.get_or_insert((law, how));
    }
}

impl Turn<'_> {
    fn make(&mut self, it: &Move) {
        match *it {
            Move::Orchestrator(at, ref request) => {
                let session = self.session(at);
                self.game.calls += 1;
                let said = self.lucky(&session, |turn| turn.request(&session, request));
                self.is_refused = said.refused;
            }
            Move::Subagent(at, ref deed) => self.deed(&self.subagent(at), deed),
            Move::Person(at, ref act) => self.act(at, act),
            Move::Together(first, second) => {
                self.together(self.subagent(first), self.subagent(second))
            }
            Move::Edit(path, line) => self.project.write(path, &format!("{line}\n")),
            Move::SwitchBranch => {
                let is_home = self.game.world.repository.branch == "main";
                self.project.switch(if is_home { "other" } else { "main" });
            }
            Move::SecondSession { process, resumes } => {
                let first = self.session(0);
                let lease = if process == Process::Same {
                    &first.seat.caller.lease
                } else {
                    "q"
                };
                let second = self.project.session_in("s2", lease);
                if process == Process::Later {
                    first.close();
                    self.game.sessions.clear();
                }
                let (seat, told) = (second.seat.clone(), Instruction::Triage);
                self.game.sessions.push(Session { seat, told });
                self.lucky(&second, |_| second.say("Change it"));
                if resumes {
                    self.lucky(&second, |_| second.state("resume"));
                }
            }
        }
    }

    fn session(&self, at: usize) -> Agent {
        self.project.agent(self.game.sessions[at].seat.clone())
    }

    fn subagent(&self, at: usize) -> Agent {
        self.project.agent(self.game.out[at].clone())
    }

    fn hear(&mut self, said: Said) -> Said {
        if let Some(error) = &said.error {
            self.game.break_law(UNLAWFUL, error.clone());
        }
        said
    }

    /// Makes the call that the move's luck is for. Its reply goes to `agent`'s orchestrator.
    fn lucky(&mut self, agent: &Agent, call: impl FnOnce(&mut Self) -> Said) -> Said {
        let (luck, project) = (
            std::mem::replace(&mut self.luck, Luck::Plain),
            self.project.clone(),
        );
        match luck {
            Luck::Plain => {}
            Luck::AutoApproved => project.answer_prompts(PromptAnswer::Automatic),
            Luck::Crash(steps) => project.world_mut().crash_after = Some(steps),
            Luck::InterruptedInChecks => project.during_checks(|| false),
            Luck::EditedInChecks => self.project.during_checks(move || {
                project.write("a.txt", "mine\n");
                true
            }),
        }
        let said = call(self);
        self.last = Some((agent.seat.root.clone(), said.clone()));
        if luck == Luck::InterruptedInChecks && !self.project.call_off() {
            let root = Seat::orchestrator(&agent.seat.root, &agent.seat.caller.lease);
            self.hear(self.project.agent(root).interrupt());
            self.last = None;
        }
        self.hear(said)
    }

    fn request(&mut self, agent: &Agent, request: &Request) -> Said {
        let scenario = self.game.scenario;
        match request {
            Request::Triage => agent.triage("Change it", scenario.triaged_files()),
            Request::State(action) => agent.state(action),
            Request::Create => agent.dag("create", json!({ "tasks": scenario.tasks() })),
            Request::Next => agent.next(),
            Request::Gate(id, action, passed) => {
                let is_own = agent.seat.caller.role == Role::Adversary && agent.seat.task == id.0;
                if is_own && (*action, *passed) == ("verdict", true) {
                    self.note_pass(agent);
                }
                let arguments = json!({
                    "task_id": id, "action": action, "passed": passed, "summary": "So",
                    "files": ["x.txt"], "findings": [{ "file": "a.txt", "issue": "Wrong" }],
                });
                agent.tool("pawl_review_gate", arguments)
            }
            Request::Dag(id, action) => agent.dag(action, json!({ "task_id": id })),
            Request::Retriage(id, tier) => {
                agent.dag("retriage", json!({ "task_id": id, "retriage_tier": tier }))
            }
            Request::Replan(id) => {
                let task = json!({ "id": id, "desc": "Otherwise", "tier": "cheap", "files": [file_of(id)] });
                agent.dag("replan", json!({ "tasks": [task] }))
            }
            Request::Dispatch(name, id) => match agent.open(name, &format!("{id}: go")) {
                Ok(child) => {
                    self.game.out.push(child.seat);
                    Said::default()
                }
                Err(said) => *said,
            },
        }
    }

    /// Only an adversary's first verdict counts.
    fn note_pass(&self, adversary: &Agent) {
        let (run, session) = (self.run(adversary).unwrap(), &adversary.seat.caller.session);
        let task = run.task(&adversary.seat.task.as_str().into()).unwrap();
        if run
            .dispatch_of(session)
            .is_some_and(|it| task.verdict_of(it.ticket).is_none())
        {
            let reviewed = &mut self.observer.borrow_mut().record.reviewed;
            reviewed.extend(shown_in(&adversary.seat.brief));
        }
    }

    fn run(&self, agent: &Agent) -> Option<Arc<Run>> {
        self.project
            .world()
            .run_of(&agent.seat.caller.session)
            .cloned()
    }

    fn deed(&mut self, agent: &Agent, deed: &Deed) {
        let said = match *deed {
            Deed::Request(ref request) => self.request(agent, request),
            Deed::Finish => {
                self.work(agent);
                return self.deed(agent, &Deed::Return(None));
            }
            Deed::Botch(line) => {
                self.hear(agent.write(file_of(&agent.seat.task), &format!("{line}\n")));
                return self.deed(agent, &Deed::Return(None));
            }
            Deed::Return(error) => {
                let said = self.lucky(agent, |_| agent.returns("", error));
                return self.require_last(agent, &said);
            }
            Deed::Shell(path, line) => agent.shell(&[(path, Some(&format!("{line}\n")))]),
            Deed::Write(path) => agent.write(path, "9\n"),
            Deed::Widen(path) => {
                self.hear(agent.widen(&[path], "It needs it"));
                agent.write(path, "9\n")
            }
        };
        self.hear(said);
    }

    fn require_last(&mut self, agent: &Agent, said: &Said) {
        let is_last = self.run(agent).unwrap().dispatches.is_empty();
        let is_cut_off = matches!(said.next, None | Some(Instruction::Paused))
            && (said.refused || said.has_died);
        if !is_cut_off && is_last == (said.next == Some(Instruction::LeaveToLast)) {
            self.game.break_law(NOT_LAST, format!("{said:?}"));
        }
    }

    fn together(&mut self, first: Agent, second: Agent) {
        self.work(&first);
        self.work(&second);
        let (early, returning) = (Rc::new(RefCell::new(None)), second.clone());
        let slot = early.clone();
        self.project
            .during_checks(move || slot.replace(Some(returning.returns("", None))).is_none());
        self.deed(&first, &Deed::Return(None));
        self.project.call_off();
        match early.take().map(|it| self.hear(it)) {
            None => self.deed(&second, &Deed::Return(None)),
            Some(said) if said.next == Some(Instruction::LeaveToLast) => {}
            Some(said) => self.game.break_law(NOT_LAST, format!("{said:?}")),
        }
    }

    fn work(&mut self, agent: &Agent) {
        let (run, id) = (self.run(agent).unwrap(), TaskId(agent.seat.task.clone()));
        let Some(task) = run.task(&id) else { return };
        if agent.seat.caller.role == Role::Adversary {
            return self.deed(agent, &Deed::Request(Request::Gate(id, "verdict", true)));
        }
        for stray in &task.strays {
            self.hear(agent.write(&stray.path, &text_of(stray.blob.as_ref().unwrap())));
        }
        let is_red = |line: &str| run.config.checks.iter().any(|it| fails(it, line));
        let (base, scope) = (
            &task.baseline.as_ref().unwrap().base,
            agent.permit().unwrap().scope,
        );
        for path in FILES {
            // It is to finish or undo whatever else it has been given.
            let is_broken = |text: String| is_red(&text) || text.contains("<<<");
            let is_given = scope.iter().any(|it| it == path) && task.stray(path).is_none();
            if path == file_of(&id) || (is_given && agent.read(path).is_some_and(is_broken)) {
                let mut lines = (task.failures.len() + 1..).map(|it| it.to_string());
                let fresh = lines.find(|it| !is_red(it) && *it != line_in(base, path));
                self.hear(agent.write(path, &(fresh.unwrap() + "\n")));
            }
        }
    }

    fn act(&mut self, at: usize, act: &Act) {
        let session = self.session(at);
        let run = self.run(&session);
        let wait = run
            .as_ref()
            .and_then(|it| it.wait_on(None).or(it.waits.first()));
        let decision = |choice| Decision {
            task: wait.and_then(|it| it.task.clone()),
            ..Decision::new(choice)
        };
        let command = match act.clone() {
            Act::Say => return drop(self.lucky(&session, |_| session.say("Go on"))),
            Act::Interrupt => return drop(self.lucky(&session, |_| session.interrupt())),
            Act::Idle => return drop(self.lucky(&session, |_| session.idle())),
            Act::Overspend => return drop(self.lucky(&session, |_| session.spend(99.0))),
            Act::RestartOpenCode => {
                session.close();
                let (old, new) = (
                    &session.seat.caller.lease,
                    format!("p{}", self.game.world.repository.now),
                );
                for it in self
                    .game
                    .sessions
                    .iter_mut()
                    .filter(|it| it.seat.caller.lease == *old)
                {
                    it.seat = self.project.session_in(&it.seat.root, &new).seat;
                }
                return self.act(at, &Act::Say);
            }
            Act::Unblock => {
                if let Some(wait) = wait {
                    let way_out = (wait.kind == WaitKind::Conflict).then_some(WayOut::Branch(None));
                    let choice = match self.is_red_elsewhere(run.as_ref().unwrap(), wait) {
                        true => Choice::Waive,
                        false => wait.choices()[0].0,
                    };
                    self.act(at, &Act::Decide(choice, way_out));
                }
                return self.act(at, &Act::Say);
            }
            Act::Revert => Command::Revert("t1".into()),
            Act::Decide(choice, way_out) => Command::Decide(Decision {
                way_out,
                ..decision(choice)
            }),
            Act::WaiveCheck(name) => Command::Decide(Decision {
                check: Some(name.into()),
                ..decision(Choice::Waive)
            }),
            Act::ReloadConfig => {
                self.project.configure(json!({ "checks": checks(true) }));
                Command::Decide(Decision {
                    reload_config: true,
                    ..decision(Choice::Approve)
                })
            }
        };
        if let Some(run) = &run {
            self.command(&session, run, command);
        }
    }

    /// Whether a task has used up its attempts on a check that a file outside its scope fails, which no coder can mend.
    fn is_red_elsewhere(&self, run: &Run, wait: &Wait) -> bool {
        let (WaitKind::Exhausted, Some(task)) =
            (wait.kind, wait.task.as_ref().and_then(|id| run.task(id)))
        else {
            return false;
        };
        let Some((failure, evidence)) = task.failures.last().zip(task.evidence.as_ref()) else {
            return false;
        };
        let mut red = run
            .config
            .checks
            .iter()
            .filter(|it| failure.subjects.contains(&it.name));
        red.any(|check| {
            FILES.iter().any(|path| {
                !run.is_in_scope(task, path) && fails(check, &line_in(&evidence.tree, path))
            })
        })
    }

    fn command(&mut self, session: &Agent, run: &Run, command: Command) {
        let before = self.observer.borrow().record.clone();
        if let Command::Decide(
            it @ Decision {
                choice: Choice::Waive,
                ..
            },
        ) = &command
        {
            let (repository, task) = (&self.game.world.repository, it.task.as_ref());
            self.observer
                .borrow_mut()
                .note_waiver(repository, run, task, it.check.as_deref());
        }
        let call = Call::Command(run.id.clone(), command);
        let said = self.lucky(session, |turn| turn.project.call(&Caller::Person, call));
        // A command may be recorded, and then be refused on the way that it drives.
        let has_moved = self.project.world().run(&run.id).unwrap().waivers != run.waivers;
        if said.refused && !has_moved {
            self.observer.borrow_mut().record = before;
        }
        self.is_refused = said.refused;
    }
}

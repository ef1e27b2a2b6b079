//! A project, and what the person does in it.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use driver::{Call, Command, Driver, Reply};
use serde_json::{Value, json};
use workflow::calls::{Audit, Caller, Decision, PromptAnswer};
use workflow::events::Event;
use workflow::ids::LeaseId;
use workflow::model::{CheckStatus, Choice, Run, Task};
use workflow::views::CommitPlan;

use super::agent::{Agent, Said, Seat};
use super::machine::{Host, World};
use super::repository::{Checking, Repository};
use super::trees::{Contents, text_in};

type Watcher = Box<dyn Fn(&Repository, &Run, &Event)>;

/// A handle: its clones are the same project. `Project::from` a clone of its world is a copy.
#[derive(Clone)]
pub struct Project(Rc<Shared>);

struct Shared {
    world: RefCell<World>,
    /// One to each process.
    drivers: RefCell<BTreeMap<LeaseId, Rc<Driver>>>,
    meanwhile: Cell<Option<Box<dyn FnOnce() -> bool>>>,
    watcher: RefCell<Option<Watcher>>,
}

impl From<World> for Project {
    fn from(world: World) -> Self {
        Self(Rc::new(Shared {
            world: world.into(),
            drivers: RefCell::default(),
            meanwhile: Cell::default(),
            watcher: RefCell::default(),
        }))
    }
}

impl Project {
    /// With `a.txt`, `b.txt` and `x.txt`, which each hold the line `0`.
    pub fn new(config: Value) -> Self {
        Self::with(config, &["a.txt", "b.txt", "x.txt"].map(|it| (it, "0\n")))
    }

    /// All is committed. Unless `config` has `checks`, there is one, `test`.
    pub fn with(mut config: Value, files: &[(&str, &str)]) -> Self {
        let keys = config.as_object_mut().unwrap();
        keys.entry("checks").or_insert(json!({ "test": "test" }));
        let files = files.iter().map(|&(path, text)| (path.into(), text.into()));
        let mut files: Contents = files.collect();
        files.insert("pawl.json".into(), config.to_string());
        World::new(Repository::new(files)).into()
    }

    pub fn world(&self) -> Ref<'_, World> {
        self.0.world.borrow()
    }

    pub fn world_mut(&self) -> RefMut<'_, World> {
        self.0.world.borrow_mut()
    }

    /// The latest.
    pub fn run(&self) -> Arc<Run> {
        self.world().runs.last().expect("There is no run.").clone()
    }

    pub fn task(&self, id: &str) -> Task {
        self.run().task(&id.into()).expect(id).clone()
    }

    pub fn events(&self) -> Vec<Event> {
        let log = &self.world().log;
        log.iter().flat_map(|it| it.events.clone()).collect()
    }

    pub fn checks_run(&self) -> Vec<String> {
        self.world().checks_run.clone()
    }

    pub fn session(&self) -> Agent {
        self.session_in("s1", "p1")
    }

    /// An orchestrator's session in this OpenCode process, which starts if need be.
    pub fn session_in(&self, session: &str, process: &str) -> Agent {
        self.hold(&process.into());
        self.agent(Seat::orchestrator(session, process))
    }

    pub fn agent(&self, seat: Seat) -> Agent {
        let project = self.clone();
        Agent { project, seat }
    }

    pub fn read(&self, path: &str) -> Option<String> {
        text_in(self.world().repository.tree(None), path)
    }

    pub fn write(&self, path: &str, text: &str) {
        self.world_mut().repository.write(None, path, Some(text));
    }

    pub fn remove(&self, path: &str) {
        self.world_mut().repository.write(None, path, None);
    }

    /// Sets these top-level keys of `pawl.json`.
    pub fn configure(&self, keys: Value) {
        let mut config: Value = self.read("pawl.json").unwrap().parse().unwrap();
        for (key, value) in keys.as_object().unwrap() {
            config[key] = value.clone();
        }
        self.write("pawl.json", &config.to_string());
    }

    pub fn commit(&self) {
        let repository = &mut self.world_mut().repository;
        repository.committed = repository.tree(None).clone();
    }

    /// The files stay as they are.
    pub fn switch(&self, branch: &str) {
        self.world_mut().repository.branch = branch.into();
    }

    /// From now on. At first nobody answers.
    pub fn answer_prompts(&self, answer: PromptAnswer) {
        self.world_mut().answer = answer;
    }

    /// In place of `red_on_bug`.
    pub fn script_checks(
        &self,
        script: impl Fn(Checking) -> (CheckStatus, String) + Send + Sync + 'static,
    ) {
        self.world_mut().repository.checks = Arc::new(script);
    }

    /// Has this happen as the next checks begin. It may make calls. Where it gives false, the checks are interrupted.
    pub fn during_checks(&self, meanwhile: impl FnOnce() -> bool + 'static) {
        self.0.meanwhile.set(Some(Box::new(meanwhile)));
    }

    /// Drops what `during_checks` was given. False where that has happened already.
    pub fn call_off(&self) -> bool {
        self.0.meanwhile.take().is_some()
    }

    /// Shows each lawful event to `watcher`, with the run as it is before it.
    pub fn watch(&self, watcher: impl Fn(&Repository, &Run, &Event) + 'static) {
        self.0.watcher.replace(Some(Box::new(watcher)));
    }

    /// On the latest run, like the other commands.
    pub fn command(&self, command: Command) -> Said {
        self.call(
            &Caller::Person,
            Call::Command(self.run().id.clone(), command),
        )
    }

    pub fn decide(&self, decision: Decision) -> Said {
        self.command(Command::Decide(decision))
    }

    pub fn approve(&self) -> Said {
        self.decide(Decision::new(Choice::Approve))
    }

    pub fn reject(&self) -> Said {
        self.decide(Decision::new(Choice::Reject))
    }

    pub fn abort(&self) -> Said {
        self.decide(Decision::new(Choice::Abort))
    }

    pub fn waive(&self, check: Option<&str>) -> Said {
        self.decide(Decision {
            check: check.map(Into::into),
            reason: Some("It is known.".into()),
            ..Decision::new(Choice::Waive)
        })
    }

    pub fn reload_config(&self) -> Said {
        self.decide(Decision {
            reload_config: true,
            ..Decision::new(Choice::Approve)
        })
    }

    pub fn diff(&self, task: &str) -> Said {
        self.command(Command::Diff(task.into()))
    }

    pub fn revert(&self, task: &str) -> Said {
        self.command(Command::Revert(task.into()))
    }

    pub fn audit(&self, audit: Audit) -> Value {
        let world = self.world();
        let runs: Vec<Run> = world.runs.iter().rev().map(|it| (**it).clone()).collect();
        let answer = review_gate::audit(&world.repository, &runs, &audit);
        json!(answer.unwrap())["Fields"].take()
    }

    /// What `pawl verify --json` prints.
    pub fn verify(&self, allow_waived: bool) -> Value {
        let inquiry = self.world().repository.inquiry(allow_waived);
        self.audit(Audit::Tree(inquiry))
    }

    pub fn commit_plan(&self) -> CommitPlan {
        let inquiry = self.world().repository.inquiry(true);
        serde_json::from_value(self.audit(Audit::Commit(inquiry))).unwrap()
    }

    pub fn call(&self, caller: &Caller, call: Call) -> Said {
        let of_process = |lease: &LeaseId| {
            self.0
                .drivers
                .borrow_mut()
                .entry(lease.clone())
                .or_default()
                .clone()
        };
        let driver = caller.agent().map(|it| of_process(&it.lease));
        let host = Host::new(self);
        let (reply, error) = match driver.unwrap_or_default().handle(&host, caller, call) {
            _ if host.is_dead.get() => (Reply::default(), None),
            Ok(reply) => (reply, None),
            Err(error) if !self.world().allows_errors => panic!("{error:#}"),
            Err(error) => (Reply::default(), Some(format!("{error:#}"))),
        };
        Said {
            reply,
            error,
            has_died: host.is_dead.get(),
        }
    }

    /// A time later than all before it.
    pub(super) fn tick(&self) -> u64 {
        let now = &mut self.world_mut().repository.now;
        *now += 1;
        *now
    }

    pub(super) fn hold(&self, lease: &LeaseId) {
        let held = &mut self.world_mut().held;
        if !held.contains(lease) {
            held.push(lease.clone());
        }
    }

    pub(super) fn let_others_act(&self) -> bool {
        self.0.meanwhile.take().is_none_or(|act| act())
    }

    pub(super) fn notify(&self, repository: &Repository, run: &Run, event: &Event) {
        if let Some(watcher) = &*self.0.watcher.borrow() {
            watcher(repository, run, event);
        }
    }
}

//! Plays a scenario, which is also its own snapshot.
//!
//! - `> STEP` is followed by what its caller is told, and by any prompt that the person sees.
//! - `- STEP` only sets the scene: it prints nothing, and must not be refused.
//! - `# …` is a comment.
//!
//! A step is the orchestrator's, unless it begins with `person:` or with the task of a subagent that
//! is out, as in `t1: write a.txt=1`. `project [CONFIG]` starts afresh, with the files `a.txt`,
//! `b.txt` and `x.txt` and a check, `test`, that is red where a file holds `BUG`.

use std::cell::RefCell;
use std::rc::Rc;

use capabilities::actions::Action;
use driver::{Call, Reply};
use expect_test::Expect;
use serde_json::{Value, json};
use workflow::calls::{Decision, Instruction, PromptAnswer};
use workflow::model::{CheckStatus, Choice, Role, WayOut};
use workflow::views::{RunView, TaskView};

use crate::sim::{Agent, Checking, Contents, Project, Said, red_on_bug};

const WIDTH: usize = 88;

pub fn play(scenario: Expect) {
    let mut player = Player::new("");
    let mut transcript = String::new();
    let lines = || scenario.data().lines().skip(1);
    let margin = lines().next().map_or(0, |it| it.len() - it.trim().len());
    for line in lines().map(|it| it.get(margin..).unwrap_or_default()) {
        if line.starts_with(' ') {
            continue;
        }
        transcript += &format!("{line}\n");
        let Some((mark @ (">" | "-"), step)) = line.split_once(' ') else {
            continue;
        };
        if let ("project", config) = first_word(step) {
            player = Player::new(config);
            continue;
        }
        let is_refused = player.step(step);
        let told = player.told.take();
        assert!(mark == ">" || !is_refused, "{transcript}{told}");
        if mark == ">" {
            transcript += &told;
        }
    }
    scenario.assert_eq(&format!("{}\n", transcript.trim_end()));
}

/// The project that these steps leave.
pub fn after(steps: &[&str]) -> Project {
    let player = Player::new("");
    for step in steps {
        assert!(!player.step(step), "{step}: {}", player.told.borrow());
    }
    player.project
}

#[derive(Clone)]
struct Player {
    project: Project,
    orchestrator: Rc<RefCell<Agent>>,
    /// The subagents that are out, oldest first.
    subagents: Rc<RefCell<Vec<Agent>>>,
    /// The step that the orchestrator was last given.
    next: Rc<RefCell<Option<Instruction>>>,
    told: Rc<RefCell<String>>,
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn object(json: &str) -> Value {
    match json {
        "" => json!({}),
        _ => json.parse().expect(json),
    }
}

/// `ID FILE,FILE [MORE AS JSON]`, with `;` between tasks.
fn tasks(text: &str) -> Value {
    let task = |text: &str| {
        let (id, rest) = first_word(text);
        let (files, more) = first_word(rest);
        let files: Vec<&str> = files.split(',').collect();
        let desc = format!("Do {id}");
        let mut task = json!({ "id": id, "desc": desc, "tier": "cheap", "files": files });
        for (key, value) in object(more).as_object().unwrap() {
            task[key] = value.clone();
        }
        task
    };
    text.split("; ").map(task).collect()
}

/// `PATH=LINE|LINE`, or `PATH=LINE*TIMES`. `PATH=` removes the file.
fn edits(text: &str) -> Vec<(&str, Option<String>)> {
    let content = |text: &str| {
        let (lines, times) = text.split_once('*').unwrap_or((text, "1"));
        (lines.replace('|', "\n") + "\n").repeat(times.parse().unwrap())
    };
    let pairs = text.split(' ').filter_map(|it| it.split_once('='));
    pairs
        .map(|(path, text)| (path, (!text.is_empty()).then(|| content(text))))
        .collect()
}

/// Each line `NAME:WORD` in `tests/` is a test, which passes where `a.txt` holds that word.
/// Those that `x.txt` names are left out.
fn run_tests(files: &Contents) -> (CheckStatus, String) {
    let suites = files.iter().filter(|(path, _)| path.starts_with("tests/"));
    let tests = suites.flat_map(|(_, text)| text.lines().filter_map(|it| it.split_once(':')));
    let (mut status, mut output) = (CheckStatus::Passed, String::from("TESTS\n"));
    for (name, word) in tests.filter(|(name, _)| !files["x.txt"].contains(name)) {
        if files["a.txt"].contains(word) {
            output += &format!("ok {name}\n");
        } else {
            (status, output) = (CheckStatus::Failed, format!("{output}FAIL {name}\n"));
        }
    }
    (status, output)
}

/// Besides the simulator's commands: `true`, `tests`, `write PATH`, which is different each time,
/// `copy FROM TO`, `has PATH…`, `once`, which is red the first time, and `clash`, which is red
/// where both `a.txt` and `b.txt` hold 1.
fn run_check(it: Checking) -> (CheckStatus, String) {
    let holds_one = |path: &str| it.files.get(path).is_some_and(|text| text == "1\n");
    let is_green = match first_word(&it.check.run) {
        ("true", _) => true,
        ("once", _) => it.number > 0,
        ("clash", _) => !(holds_one("a.txt") && holds_one("b.txt")),
        ("has", paths) => paths.split(' ').all(|path| it.files.contains_key(path)),
        ("write", path) => {
            it.files.insert(path.into(), format!("run {}\n", it.number));
            true
        }
        ("copy", paths) => {
            let (from, to) = first_word(paths);
            it.files.insert(to.into(), it.files[from].clone());
            true
        }
        ("tests", _) => return run_tests(it.files),
        _ => return red_on_bug(it),
    };
    match is_green {
        true => (CheckStatus::Passed, String::new()),
        false => (CheckStatus::Failed, format!("FAIL {}\n", it.check.run)),
    }
}

/// No command can be parsed here, and an unknown tool takes the same path.
fn shell(agent: &Agent, text: &str) -> Said {
    assert!(!agent.hook(&Action::Other("tool".into())).refused);
    let edits = edits(text);
    let edits = edits.iter().map(|(path, text)| (*path, text.as_deref()));
    agent.shell(&Vec::from_iter(edits))
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// The simulator's hashes may differ between releases of Rust.
fn without_hash(word: &str) -> String {
    let bare = word.trim_matches('`');
    match bare.len() == 12 && bare.chars().all(|it| it.is_ascii_hexdigit()) {
        true => word.replace(bare, "HASH"),
        false => word.into(),
    }
}

fn wrapped(line: &str) -> String {
    let (mut text, mut column) = (String::from(" "), 1);
    for word in line.split(' ').map(without_hash) {
        if column > 1 && column + word.len() >= WIDTH {
            text += "\n   ";
            column = 3;
        }
        text += &format!(" {word}");
        column += word.len() + 1;
    }
    format!("{}\n", text.trim_end())
}

fn summary(task: &TaskView) -> String {
    let (id, status, attempts) = (&task.id, &task.status, task.attempts);
    let (tier, files) = (plain(&json!(task.tier)), task.files.join(", "));
    format!("{id}: {status}, {tier}, {attempts} failed [{files}]")
}

impl Player {
    fn new(config: &str) -> Self {
        let project = Project::new(object(config));
        project.script_checks(run_check);
        Self {
            orchestrator: Rc::new(project.session_in("s1", "s1").into()),
            project,
            subagents: Rc::default(),
            next: Rc::default(),
            told: Rc::default(),
        }
    }

    fn print(&self, text: &str) {
        let lines = text.lines().filter(|it| !it.is_empty());
        self.told.borrow_mut().extend(lines.map(wrapped));
    }

    fn print_reply(&self, reply: &Reply) {
        for question in self.project.world_mut().questions.drain(..) {
            self.print(&format!("Prompt: {}\n{}", question.why, question.detail));
        }
        match reply.text.parse() {
            Ok(Value::Object(fields)) => fields
                .iter()
                .for_each(|(key, value)| self.print(&format!("{key}: {}", plain(value)))),
            _ => self.print(&reply.text),
        }
    }

    /// Whether it was refused.
    fn step(&self, step: &str) -> bool {
        let (verb, rest) = first_word(step);
        let said = match verb.strip_suffix(':') {
            Some("person") => self.person(rest),
            Some(task) => self.subagent(task, rest),
            None if self.observe(verb, rest) || self.arrange(verb, rest) => Said::default(),
            None => self.remember(self.orchestrate(verb, rest)),
        };
        self.print_reply(&said);
        said.refused
    }

    fn remember(&self, said: Said) -> Said {
        if said.next.is_some() {
            self.next.replace(said.next.clone());
        }
        said
    }

    fn arrange(&self, verb: &str, rest: &str) -> bool {
        let project = &self.project;
        match verb {
            "committed" => {
                self.person(&format!("write {rest}"));
                project.commit();
            }
            "folder" => {
                let (name, count) = first_word(rest);
                for number in 0..count.parse().unwrap() {
                    project.write(&format!("{name}/{number}.txt"), "0\n");
                }
                project.commit();
            }
            "prompts" => project.answer_prompts(match first_word(rest) {
                ("approved", _) => PromptAnswer::Approved,
                ("automatic", _) => PromptAnswer::Automatic,
                ("unanswered", _) => PromptAnswer::Unanswered,
                ("rejected", "") => PromptAnswer::Rejected(None),
                ("rejected", said) => PromptAnswer::Rejected(Some(said.into())),
                _ => panic!("There is no answer {rest}."),
            }),
            // The first is `s1`. Each has an OpenCode process of its own.
            "session" => drop(self.orchestrator.replace(project.session_in(rest, rest))),
            "assistant" => {
                let assistant = serde_json::from_value(rest.into()).unwrap();
                self.orchestrator.borrow_mut().seat.caller.assistant = assistant;
            }
            // The step happens while the next checks run.
            "meanwhile" => {
                let (player, step) = (self.clone(), rest.to_owned());
                project.during_checks(move || {
                    player.print(&format!("(meanwhile, {step})"));
                    player.step(&step);
                    player.print("(and then)");
                    true
                });
            }
            _ => return false,
        }
        true
    }

    fn observe(&self, verb: &str, rest: &str) -> bool {
        let (project, view) = (&self.project, || RunView::of(&self.project.run()));
        let each = |show: &dyn Fn(&str) -> String| {
            let lines = rest.split(' ').map(|it| format!("{it}: {}", show(it)));
            lines.collect::<Vec<_>>()
        };
        let lines = match verb {
            "status" => {
                let view = view();
                let run = format!("{}: {}", view.id, plain(&json!(view.phase)));
                let tasks = view.tasks.iter().map(summary);
                [run].into_iter().chain(tasks).collect()
            }
            // By JSON pointer, into what `pawl status --json` has of the run.
            "show" => each(&|it| plain(json!(view()).pointer(it).expect(it))),
            "read" => each(&|it| json!(project.read(it)).to_string()),
            "checks" => vec![format!("ran: {}", project.checks_run().join(", "))],
            "runs" => {
                let runs = &project.world().runs;
                let phases = runs.iter().map(|it| it.phase());
                vec![json!(phases.collect::<Vec<_>>()).to_string()]
            }
            // `events KIND FIELD`
            "events" => {
                let (kind, field) = first_word(rest);
                let fields = payloads(project, kind)
                    .into_iter()
                    .map(|it| it[field].clone());
                vec![Value::from_iter(fields).to_string()]
            }
            _ => return false,
        };
        self.print(&lines.join("\n"));
        true
    }

    fn orchestrate(&self, verb: &str, rest: &str) -> Said {
        let agent = self.orchestrator.borrow().clone();
        let (task, more) = first_word(rest);
        match verb {
            "say" => agent.say(rest),
            // `triage REQUEST [in FILE…]`. With `ask`, the person has just said the same.
            "triage" | "ask" => {
                let (request, files) = rest.split_once(" in ").unwrap_or((rest, ""));
                if verb == "ask" {
                    agent.say(request);
                }
                agent.triage(request, &Vec::from_iter(files.split_whitespace()))
            }
            "review" => agent.tool(
                "pawl_triage",
                json!({ "request": "Review", "review": rest }),
            ),
            "begin" => agent.begin(tasks(rest)),
            "create" | "replan" => agent.dag(verb, json!({ "tasks": tasks(rest) })),
            "complete" | "fail" | "retriage" => {
                let mut fields = object(more);
                fields["task_id"] = task.into();
                agent.dag(verb, fields)
            }
            "next" => agent.next(),
            "gate" => agent.gate(task),
            "state" => agent.state(rest),
            "undo" => {
                let files = Vec::from_iter(rest.split_whitespace());
                agent.tool("pawl_state", json!({ "action": "undo", "files": files }))
            }
            "shell" => shell(&agent, rest),
            // A command that needs the person's yes, from a hook that can or can't ask them.
            "git" | "git?" => agent.call(Call::Consent {
                command: format!("git {rest}"),
                can_ask: verb == "git?",
            }),
            "idle" => agent.idle(),
            "spend" => agent.spend(rest.parse().unwrap()),
            // `open AGENT TASK` leaves the subagent out.
            "open" => match agent.open(&format!("pawl-{task}"), &format!("{more}: go")) {
                Ok(child) => {
                    self.subagents.borrow_mut().push(child);
                    Said::default()
                }
                Err(refusal) => *refusal,
            },
            // `coder TASK EDIT…` and `adversary TASK [rejects | silent]` are whole dispatches.
            "coder" | "coder-hard" | "adversary" => {
                let work = |child: &Agent| self.work(child, more);
                agent.dispatch(&format!("pawl-{verb}"), &format!("{task}: go"), work)
            }
            "follow" => self.follow(&agent, rest),
            "resume" => {
                agent.say("Go on");
                self.next.replace(Some(Instruction::Continue));
                self.follow(&agent, rest)
            }
            _ => panic!("There is no step {verb}."),
        }
    }

    /// With no edits, a coder writes 1 to its task's first file.
    fn work(&self, child: &Agent, how: &str) {
        match child.seat.caller.role {
            Role::Coder => {
                let first = || self.project.task(&child.seat.task).spec.files[0].clone();
                let written = match how.contains('=') {
                    true => how.into(),
                    false => format!("{}=1", first()),
                };
                for (path, text) in edits(&written) {
                    let said = child.write(path, &text.unwrap());
                    assert!(!said.refused, "{said:?}");
                }
            }
            _ if how.contains("silent") => {}
            _ if how.contains("rejects") => child.rejects(),
            _ => child.passes(),
        }
    }

    /// Does as each reply says, and gives the last. A `#` in an edit is the number of the call.
    fn follow(&self, agent: &Agent, how: &str) -> Said {
        let (mut calls, mut said) = (Vec::new(), Said::default());
        loop {
            assert!(calls.len() < 100, "There is no end in sight: {said:?}");
            match self.next.take() {
                Some(Instruction::Continue) => {
                    calls.push("next".to_owned());
                    said = self.remember(agent.next());
                }
                Some(Instruction::Dispatch(all)) => {
                    let mut children = Vec::new();
                    for it in all {
                        let opened = agent.open(&it.agent, &format!("{}: go", it.task));
                        let refused = if opened.is_ok() { "" } else { " (refused)" };
                        let name = it.agent.trim_start_matches("pawl-");
                        calls.push(format!("{name} {}{refused}", it.task));
                        match opened {
                            Ok(child) => children.push(child),
                            Err(refusal) => said = self.remember(*refusal),
                        }
                    }
                    for child in children {
                        self.work(&child, &how.replace('#', &calls.len().to_string()));
                        said = self.remember(child.returns("Finished.", None));
                    }
                }
                _ => break,
            }
        }
        self.print(&format!("Calls: {}", calls.join(", ")));
        said
    }

    fn subagent(&self, task: &str, step: &str) -> Said {
        let is_meant = |it: &Agent| match task {
            "planner" => it.seat.caller.role == Role::Planner,
            _ => it.seat.task == task,
        };
        let position = self.subagents.borrow().iter().position(is_meant);
        let position = position.expect("No such subagent is out.");
        let agent = self.subagents.borrow()[position].clone();
        let (verb, rest) = first_word(step);
        let edits = edits(rest);
        match verb {
            "write" => agent.write(edits[0].0, edits[0].1.as_ref().unwrap()),
            "shell" => shell(&agent, rest),
            "widen" => {
                let (files, why) = first_word(rest);
                agent.widen(&Vec::from_iter(files.split_terminator(',')), why)
            }
            "blocked" => agent.blocked(rest),
            "verdict" => agent.verdict(object(rest)),
            "call" => agent.tool(first_word(rest).0, object(first_word(rest).1)),
            "return" | "crash" => {
                self.subagents.borrow_mut().remove(position);
                self.remember(match verb {
                    "return" => agent.returns(rest, None),
                    _ => agent.returns("", Some(rest)),
                })
            }
            "model" => {
                self.print(agent.seat.model.as_deref().unwrap_or("(none)"));
                Said::default()
            }
            "brief" if rest.is_empty() => {
                self.print(&agent.seat.brief);
                Said::default()
            }
            // The sections whose titles begin so, with `|` between them.
            "brief" => {
                for title in rest.split(" | ") {
                    let mut sections = agent.seat.brief.split("\n\n## ");
                    match sections.find(|it| it.starts_with(title)) {
                        Some(section) => self.print(section.split("\n\n[pawl").next().unwrap()),
                        None => self.print(&format!("(no \"{title}\")")),
                    }
                }
                Said::default()
            }
            _ => panic!("A subagent has no step {verb}."),
        }
    }

    fn person(&self, step: &str) -> Said {
        let (project, (verb, rest)) = (&self.project, first_word(step));
        match verb {
            "approve" => {
                return project.decide(Decision {
                    reason: (!rest.is_empty()).then(|| rest.into()),
                    ..Decision::new(Choice::Approve)
                });
            }
            "branch" => {
                return project.decide(Decision {
                    way_out: Some(WayOut::Branch(None)),
                    ..Decision::new(Choice::Approve)
                });
            }
            "markers" => {
                return project.decide(Decision {
                    way_out: Some(WayOut::Markers),
                    ..Decision::new(Choice::Approve)
                });
            }
            "reject" => return project.reject(),
            "abort" => return project.abort(),
            "waive" => return project.waive((!rest.is_empty()).then_some(rest)),
            "diff" => return project.diff(rest),
            "revert" => return project.revert(rest),
            "switch" => project.switch(rest),
            "verify" => self.print(&project.verify(false).to_string()),
            "plan" => {
                let plan = project.commit_plan();
                self.print(&plan.summary());
                self.print(&plan.left_out_lines().join("\n"));
            }
            "commit" => project.commit(),
            "configure" => project.configure(object(rest)),
            "write" => {
                for (path, text) in edits(rest) {
                    match text {
                        Some(text) => project.write(path, &text),
                        None => project.remove(path),
                    }
                }
            }
            _ => panic!("The person has no step {verb}."),
        }
        Said::default()
    }
}

/// What each stored event of this kind holds.
pub fn payloads(project: &Project, kind: &str) -> Vec<Value> {
    let parts = project.events().into_iter().map(|it| it.to_parts());
    let of_kind = parts.filter(move |it| it.0 == kind);
    of_kind
        .map(|it| serde_json::from_str(&it.1).unwrap())
        .collect()
}

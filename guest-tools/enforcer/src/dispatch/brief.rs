//! The brief: what Pawl itself tells a subagent, after the orchestrator's prompt.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::slice::from_ref;

use workflow::calls::{Flow, Recall, Trees};
use workflow::ids::{FilePath, TaskId, Ticket};
use workflow::model::{
    Assessment, Baseline, CheckResult, Claim, Dispatch, Fault, Field, FileChange, Finding, Message,
    Recap, Role, Run, Task, TaskSpec,
};
use workflow::rules::reports;
use workflow::text::{clip, count, fenced, first_line, joined, listing, one_line};
use workflow::wording::{CONVENTIONS, RECALLED, checks_summary};

use crate::dispatch::conventions;
use crate::dispatch::world::World;

/// How much of a diff a brief holds.
/// The files past that are named, with the command that shows them.
const DIFF_BUDGET: usize = 100_000;
const MESSAGES_SHOWN: usize = 3;
const ARTIFACTS_SHOWN: usize = 20;
const SIBLINGS_SHOWN: usize = 20;
/// What each of a panel looks at hardest.
const ANGLES: [&str; 3] = [
    "Correctness: whether it does what was asked, for every input and every caller.",
    "Harm: security, lost data, concurrency, and what happens when a step fails halfway.",
    "Proof: whether the tests would catch a mistake, and what existing behaviour it breaks unnoticed.",
];
const PREFACE: &str = "# Brief from Pawl\nThe text above is the orchestrator's, and unverified. This brief comes from Pawl's own records, and holds where the two differ.";

/// Its sections. One with nothing in it is left out.
struct Brief(Vec<String>);

impl Brief {
    fn section(&mut self, title: &str, body: &str) {
        if !body.trim().is_empty() {
            self.0.push(format!("## {title}\n{}", body.trim_end()));
        }
    }

    /// For text that others wrote.
    fn quote(&mut self, title: &str, body: &str) {
        if !body.is_empty() {
            self.section(title, &fenced(body));
        }
    }

    fn list(&mut self, title: &str, items: impl IntoIterator<Item = impl Display>) {
        self.section(title, &bullets(items));
    }
}

fn bullets(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|it| format!("- {it}\n")).collect()
}

pub fn write(run: &Run, world: &dyn World, dispatch: &Dispatch) -> Flow<String> {
    let mut brief = Brief(vec![PREFACE.into()]);
    let task = run.task_of(dispatch);
    if let Some(task) = task {
        if let Some(last) = task
            .failures
            .last()
            .filter(|_| dispatch.role == Role::Coder)
        {
            let title = "The last attempt failed, and its edits are still in place";
            brief.section(title, &last.to_string());
        }
        brief.section(&format!("Task {}", task.id()), &task.spec.desc);
        let title = "What the task said before it was rewritten";
        brief.list(title, &task.former_descs);
    }
    let asked = requests(&run.request.messages);
    brief.section("What the person asked for", &asked);
    let messages = Vec::from_iter(run.request.messages.iter().map(|it| it.number));
    let title = "What the person attached, latest last. Read those that the request refers to";
    brief.list(title, world.attached(&run.owner.session, &messages)?);
    if let Some(operation) = run.tree.head.as_ref().and_then(|it| it.operation.as_ref()) {
        let advice =
            "A conflict is resolved by editing its file. Staging and committing are the person's.";
        brief.section("The repository", &format!("{operation} {advice}"));
    }
    let title = "What came before in this conversation, latest last. It is no part of this change";
    brief.quote(title, &earlier_runs(&run.request.earlier));
    brief.quote(CONVENTIONS, &conventions::concerning(run, world, dispatch)?);
    let recall = Recall {
        settings: run.config.memory.clone(),
        request: task.map_or(&run.request.goal, |it| &it.spec.desc).clone(),
        files: task.map(|it| it.spec.files.clone()).unwrap_or_default(),
        since: run.started_at,
        waits: false,
        with_conventions: false,
    };
    brief.quote(RECALLED, &world.recall(&recall).join("\n\n"));
    match task {
        Some(task) if dispatch.role == Role::Coder => {
            let title = match task.spec.files.is_empty() {
                true => "What the likeliest files define now",
                false => "What your files define now",
            };
            let TaskSpec { desc, files, .. } = &task.spec;
            brief.quote(title, &world.overview(task.worktree_id(), desc, files));
            for_team(&mut brief, run, task, dispatch);
            for_coder(&mut brief, run, task);
        }
        Some(task) => {
            for_team(&mut brief, run, task, dispatch);
            let title =
                "Your angle in a panel of three. Look hardest there, and fail any real defect";
            let angle = dispatch.angle.and_then(|it| ANGLES.get(it));
            brief.section(title, angle.unwrap_or(&""));
            for_adversary(&mut brief, world, run, task)?;
        }
        None => for_planner(&mut brief, run),
    }
    let ticket = format!("{}{}/{}]", Ticket::MARK, run.id, dispatch.ticket.0);
    brief.0.push(ticket);
    Ok(brief.0.join("\n\n"))
}

/// The person's first message and their latest.
fn requests(messages: &[Message]) -> String {
    let hidden = messages.len().saturating_sub(MESSAGES_SHOWN - 1).max(1);
    let shown = messages.iter().take(1).chain(messages.iter().skip(hidden));
    let texts = shown.map(|message| &message.text);
    let texts = texts.filter(|text| !text.trim().is_empty());
    texts.map(|it| fenced(&clip(it, 4000)) + "\n").collect()
}

/// Only the last is told in full.
fn earlier_runs(all: &[Recap]) -> String {
    let tell = |(number, run): (usize, &Recap)| {
        let mut lines = vec![format!("Asked: {}", run.goal)];
        let said = Some(&run.summary).filter(|_| number == all.len());
        for (label, text) in [
            ("Changed", Some(&run.files)),
            ("Not done", run.not_done.as_ref()),
            ("Reported", said),
        ] {
            let text = text.filter(|it| !it.is_empty());
            lines.extend(text.map(|it| format!("{label}: {it}")));
        }
        lines.join("\n")
    };
    joined((1..).zip(all).map(tell), "\n\n")
}

fn for_team(brief: &mut Brief, run: &Run, task: &Task, dispatch: &Dispatch) {
    let (team, specialist) = (&run.plan.team, dispatch.specialist.as_ref());
    let is_coder = dispatch.role == Role::Coder;
    if let Some(role) = run.role_for(task, dispatch.role, specialist) {
        let origin = match team.roles.contains(&role) {
            true => ", as the plan defines it",
            false => "",
        };
        let name = &role.name;
        let title = format!("Your role{origin}: {name}. It lifts none of Pawl's rules");
        brief.quote(&title, &role.text);
    }
    let (duty, report) = match is_coder {
        true => ("keep to it", "final report"),
        false => ("fail a change that breaks it", "verdict's summary"),
    };
    for contract in team.contracts.iter().filter(|it| it.concerns(&task.spec)) {
        let title = format!("Contract {}: {duty}", contract.name);
        brief.quote(&title, &contract.text);
    }
    let domain = &task.spec.domain;
    let is_peer =
        |other: &&Task| domain.is_some() && other.spec.domain == *domain && other.id() != task.id();
    let peer = |peer: &Task| format!("{}: {}", peer.id(), first_line(&peer.spec.desc, 100));
    let peers = run.tasks.iter().filter(is_peer).map(peer);
    match is_coder {
        true => brief.list("The other tasks of its domain", peers.take(SIBLINGS_SHOWN)),
        false => siblings(brief, run, task),
    }
    for (id, artifact) in artifacts_for(run, task).into_iter().take(ARTIFACTS_SHOWN) {
        let title = format!("Artifact {}, left by {id}", artifact.name);
        brief.quote(&title, &artifact.text);
    }
    for field in task.report_fields().iter().filter(|_| !is_coder) {
        let title = format!("The coder's \"{}\", unverified", field.name);
        brief.quote(&title, &field.text);
    }
    let title = format!("Your {report} must have these parts, each starting a line");
    let owed = run.owed_fields(task, dispatch.role, specialist);
    brief.section(&title, &reports::form(&owed));
    if task.spec.fails_first && is_coder {
        brief.section("Reproduce it", "Pawl runs your test files without the rest of your change, and a check must fail there.");
    }
}

/// Those that it is tied to come first.
fn siblings(brief: &mut Brief, run: &Run, task: &Task) {
    let (own, mut others) = (&task.spec, Vec::from_iter(&run.tasks));
    others.retain(|it| it.id() != task.id());
    others.sort_by_key(|Task { spec, .. }| {
        let is_tied = spec.deps.contains(&own.id) || own.deps.contains(&spec.id);
        (!is_tied, spec.domain != own.domain)
    });
    let tell = |other: &&Task| {
        let (status, files) = (other.status.name(), listing(&other.spec.files));
        let desc = clip(&one_line(&other.spec.desc), 300);
        format!("{}: {desc} ({status}, in {files})", other.id())
    };
    let title = "The other tasks of the plan. What they are to do is not missing from this change";
    brief.list(title, others.iter().take(SIBLINGS_SHOWN).map(tell));
}

/// What the tasks that this one depends on have left, the nearest first.
fn artifacts_for<'a>(run: &'a Run, task: &'a Task) -> Vec<(&'a TaskId, &'a Field)> {
    let (mut artifacts, mut seen) = (Vec::new(), BTreeSet::new());
    let mut ring = vec![task];
    while !ring.is_empty() {
        let deps = ring.iter().flat_map(|it| &it.spec.deps);
        let deps: BTreeSet<&TaskId> = deps.filter(|id| seen.insert(*id)).collect();
        ring = deps.into_iter().filter_map(|id| run.task(id)).collect();
        for dep in &ring {
            let is_left = |it: &&Field| dep.spec.artifacts.contains(&it.name);
            let left = dep.report_fields().iter().filter(is_left);
            artifacts.extend(left.map(|field| (dep.id(), field)));
        }
    }
    artifacts
}

fn for_planner(brief: &mut Brief, run: &Run) {
    if run.config.has_team() {
        let roles = listing(run.config.role_names());
        brief.section("A task may also have", &format!("`role` ({roles}), `domain`, and `artifacts`: the names of what its coder writes down for its dependents. After the tasks, state each interface that they share in `contracts`, as [{{name, text, tasks?, domains?}}]."));
    }
    let Assessment { score, signals, .. } = &run.request.assessment;
    brief.section("Goal", &run.request.goal);
    brief.list(&format!("Triage: score {score}"), signals);
    let rejection = run.reason().map_or("", String::as_str);
    brief.section("Why the last plan was rejected", rejection);
    let line = |task: &Task| {
        let last = task.failures.last();
        let failure = last.map_or(String::new(), |it| format!(" Last failure: {}", it.summary));
        let (status, desc) = (task.status.name(), first_line(&task.spec.desc, 200));
        format!("{} ({status}): {desc}{failure}", task.id())
    };
    brief.list("The plan so far", run.tasks.iter().map(line));
}

fn for_coder(brief: &mut Brief, run: &Run, task: &Task) {
    if run.in_worktrees() {
        brief.section("Where you work", "In a copy of the project that is yours alone. Pawl moves your paths and commands there.");
    }
    let more = match task.growth.is_open {
        true => {
            "A file becomes yours when you first write it, for as long as the change stays small."
        }
        false => "To add one, call pawl_review_gate with action \"widen\", files and summary.",
    };
    let (files, scratch) = (bullets(&task.spec.files), run.scratch(task.id()));
    let scope = format!("{files}{more}\nThrow-away scripts and notes go in {scratch}/.");
    brief.section("Files that you may write", &scope);
    let (doubtful, left) = taken_over(task);
    let title = "Unreviewed edits from before, now part of your change: finish or undo them";
    brief.list(title, left);
    let title = "Unreviewed edits by a command, or by the person while it ran. They are reviewed with your change";
    brief.list(title, doubtful);
    let deps = task.spec.deps.iter().filter_map(|dep| run.task(dep));
    let finished = deps.take(30).map(|dep| clip(&dep.summary(), 1000));
    brief.list("Finished work that this builds on", finished);
    let commands = run.config.checks.iter().map(|check| match &check.cwd {
        Some(folder) => format!("{}: `{}` (in {folder})", check.name, check.run),
        None => format!("{}: `{}`", check.name, check.run),
    });
    brief.list("Checks that Pawl runs when you finish", commands);
    if run.config.checks.is_empty() {
        let advice = "Where you start a project, give it tests and the usual way to run them, such as a test script in package.json. Pawl then offers that as a check.";
        brief.section("This project has no checks", advice);
    }
    let title = "The person has allowed you to remove or loosen the tests in";
    brief.list(title, run.approved_weakenings(task));
    let in_scope = task
        .persons
        .at_risk
        .iter()
        .filter(|it| run.is_in_scope(task, it));
    brief.section(
        "Uncommitted work of the person's is in these: keep it",
        &listing(in_scope),
    );
    if let Some(review) = task
        .failures
        .iter()
        .rev()
        .skip(1)
        .find(|it| it.fault == Fault::Review)
    {
        brief.section("Findings of an earlier review", &review.to_string());
    }
}

/// The files that have joined the task's change: those that the person may have saved, and the rest.
fn taken_over(task: &Task) -> (Vec<&String>, Vec<&String>) {
    let may_be_persons = |path: &&String| task.persons.saved.iter().any(|it| it.path.0 == **path);
    task.taken_over.iter().partition(may_be_persons)
}

fn for_adversary(brief: &mut Brief, git: &dyn Trees, run: &Run, task: &Task) -> Flow<()> {
    let (Some(Baseline { base, .. }), Some(evidence)) = (&task.baseline, &task.evidence) else {
        return Ok(());
    };
    let Assessment { score, signals, .. } = &evidence.assessment;
    let basis = |it: &CheckResult| format!("{} ({})", checks_summary(from_ref(it)), it.basis());
    let checks = listing(evidence.checks.iter().map(basis));
    brief.section("Checks, run by Pawl on this change", &checks);
    if evidence.checks.is_empty() {
        let title = "Nothing has tested this change: no checks ran";
        brief.section(title, "Try it yourself before you pass it.");
    }
    brief.list(&format!("Risk: score {score}"), signals);
    let tell = |alike: &[Claim]| {
        let files = joined(alike.iter().map(|it| &it.file), ", ");
        match alike.first().and_then(|it| it.why.as_ref()) {
            Some(why) => {
                format!("{files}: the coder widened the task to it, saying (unverified): {why:?}")
            }
            None => {
                format!("{files}: the coder claimed it by writing it, as the task named no files")
            }
        }
    };
    let remarks = evidence
        .remarks
        .iter()
        .take(50)
        .chain(evidence.notes.iter().take(20))
        .map(Finding::to_string);
    let claims = task.growth.claims.chunk_by(|a, b| a.why == b.why).map(tell);
    brief.list("Pawl points out", remarks.chain(claims.take(50)));
    let (doubtful, left) = taken_over(task);
    brief.list("Unreviewed edits from before, part of this change", left);
    let title = "Unreviewed edits by a command, or by the person while it ran. Review them too, though they may be beside the task";
    brief.list(title, doubtful);
    if let Some(failure) = task.failures.iter().rfind(|it| it.fault == Fault::Review) {
        brief.list("Findings on an earlier version", &failure.findings);
    }
    let title = "The coder's report, unverified. Look into what it is unsure of";
    brief.quote(title, task.report_text().trim());
    let is_derived = |file: &&FileChange| run.config.is_derived(&file.path);
    let (derived, written): (Vec<_>, Vec<_>) = evidence.files.iter().partition(is_derived);
    let paths: Vec<FilePath> = written.iter().map(|it| it.path.clone()).collect();
    let patch = git.patch(base, &evidence.tree, &paths)?;
    let (mut shown, mut left_out) = (String::new(), Vec::new());
    for part in split_by_file(&patch) {
        if shown.len() + part.len() <= DIFF_BUDGET {
            shown.push_str(part);
        } else {
            left_out.push(first_line(part, 500).replacen("diff --git ", "", 1));
        }
    }
    let files = count(evidence.files.len(), "file");
    brief.section(&format!("The change: {files}"), &fenced(&shown));
    if let Some(first) = &task.growth.first_base {
        let title = "Saved in those files during the task, by the person or a detached process: review this too";
        brief.quote(title, &clip(&git.patch(first, base, &paths)?, DIFF_BUDGET));
    }
    let tree = &evidence.tree;
    let show = format!("Read each with `git diff {base} {tree} -- PATH`.");
    if !left_out.is_empty() {
        let title = "Too large to show here, and still yours to review";
        brief.section(title, &(bullets(left_out) + &show));
    }
    if !derived.is_empty() {
        let title = "Lock files and generated files, not shown";
        brief.section(title, &format!("{}\n{show}", listing(derived)));
    }
    let id = task.id();
    let call = format!("Call pawl_review_gate with action \"verdict\" and task_id \"{id}\".");
    brief.section("Your verdict", &call);
    Ok(())
}

/// Only a header starts a line with `diff`: content lines start with a space, `+` or `-`.
fn split_by_file(patch: &str) -> impl Iterator<Item = &str> {
    let starts = || patch.match_indices("\ndiff --git ").map(|(at, _)| at + 1);
    let ends = starts().chain([patch.len()]);
    let bounds = [0].into_iter().chain(starts()).zip(ends);
    bounds.filter_map(|(start, end)| patch.get(start..end))
}

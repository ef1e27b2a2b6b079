//! A run as markdown, to paste into a pull request.

use workflow::model::{Assistant, Finding, Share};
use workflow::text::name;
use workflow::views::{CheckView, History, TaskView, WaiverView};

use super::markdown::{aside, field, list, plain};
use super::mermaid::{MAX_TASKS, graph, timeline};
use super::{duration, progress, words};

fn checks(task: &TaskView) -> String {
    let one = |it: &CheckView| format!("{} {}", field(&it.name), words(it.status));
    let all = task.checks.iter().map(one).reduce(|a, b| a + ", " + &b);
    all.unwrap_or("none ran".into())
}

fn waiver(it: &WaiverView) -> String {
    format!(
        "- **{}:** {} ({})",
        it.label(),
        field(&it.what),
        field(&it.reason)
    )
}

fn finding(it: &Finding) -> String {
    format!("  - In {}: {}", field(&it.file), field(&it.issue))
}

fn task_section(lines: &mut Vec<String>, history: &History, task: &TaskView) {
    let (id, desc) = (field(&task.id), plain(&task.desc, 120));
    let (reason, tier) = (aside(task.reason.as_ref(), 300), name(task.tier));
    lines.push(format!("\n### {id}: {desc}\n"));
    lines.push(format!(
        "- Status: {}{reason}, on the {tier} tier, for {}",
        task.status, task.spend
    ));
    list(lines, &task.changed, |it| {
        let path = field(&it.path);
        format!("- Changed: {path} (+{} -{})", it.added, it.removed)
    });
    lines.push(format!("- Checks: {}", checks(task)));
    lines.extend(task.verdicts.is_empty().then(|| "- Review: none".into()));
    for verdict in &task.verdicts {
        let (role, summary) = (aside(verdict.role.as_ref(), 64), field(&verdict.summary));
        let outcome = if verdict.passed { "passed" } else { "failed" };
        lines.push(format!("- Review{role}: {outcome}. {summary}"));
        list(lines, &verdict.findings, finding);
    }
    let is_own = |it: &&WaiverView| it.task.as_ref() == Some(&task.id);
    lines.extend(history.run.waivers.iter().filter(is_own).map(waiver));
    list(lines, &task.former_descs, |desc| {
        format!("- It said before: {}", plain(desc, 200))
    });
    let attempts = history.attempts.iter().filter(|it| it.task == task.id);
    for (number, attempt) in (1..).zip(attempts) {
        if let Some(failure) = &attempt.failure {
            let summary = field(&failure.summary);
            lines.push(format!("- Attempt {number} failed: {summary}"));
            list(lines, &failure.findings, finding);
        }
    }
}

fn summary(history: &History) -> Vec<String> {
    let run = &history.run;
    let (id, phase, done, spend) = (&run.id, words(run.phase), progress(run), run.spend);
    let took = duration(history.updated_at.saturating_sub(run.started_at));
    let mut lines = vec![
        format!("## Pawl: {}\n", plain(&run.goal, 200)),
        format!("Run {id} is **{phase}**: {done}, in {took}, for {spend}.\n"),
    ];
    for Share { model, spend } in &history.orchestrator {
        let model = aside(model.as_ref(), 100);
        lines.push(format!("- The orchestrator's share{model}: {spend}"));
    }
    lines.push(format!(
        "- Worked on in {}",
        Assistant::names(&run.assistants)
    ));
    if let Some(why) = &run.reason {
        lines.push(format!("- Why: {}", plain(why, 600)));
    }
    if let Some(checks) = &run.combined_checks {
        let checks = plain(checks, 600);
        lines.push(format!("- Checks on the combined result: {checks}"));
    }
    list(&mut lines, &run.waiting, |wait| {
        format!("- Waiting: {}", field(&wait.why))
    });
    let has_no_task = |it: &&WaiverView| {
        run.tasks
            .iter()
            .all(|task| Some(&task.id) != it.task.as_ref())
    };
    lines.extend(run.waivers.iter().filter(has_no_task).map(waiver));
    list(&mut lines, &history.decisions, |it| {
        let (choice, via) = (name(it.what.choice), name(it.what.via));
        let about = it.what.about.map_or("run".into(), words);
        format!("- Decision: {choice} {about} (by {via})")
    });
    lines
}

pub fn markdown(history: &History) -> String {
    let (run, mut lines) = (&history.run, summary(history));
    if !run.tasks.is_empty() {
        lines.push(format!("\n```mermaid\n{}\n```", graph(run)));
    }
    if run.tasks.len() > MAX_TASKS {
        lines.push(format!(
            "\nThe diagrams show the start of the run: its first {MAX_TASKS} tasks."
        ));
    }
    for task in &run.tasks {
        task_section(&mut lines, history, task);
    }
    if !history.steps.is_empty() {
        let chart = timeline(history);
        lines.push(format!("\n### Timeline\n\n```mermaid\n{chart}\n```"));
    }
    lines.push(format!("\n### Refused calls: {}\n", history.refusals.len()));
    list(&mut lines, &history.refusals, |it| {
        let (rule, agent) = (field(&it.what.rule), field(&it.what.agent));
        format!("- By {rule}, {agent}: {}", field(&it.what.reason))
    });
    lines.join("\n").replace("\n\n\n", "\n\n").trim_end().into()
}

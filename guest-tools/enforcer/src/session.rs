//! What happens around the orchestrator's turns: the person writes or interrupts, it stops, its context is compacted.

use std::collections::BTreeMap;

use workflow::repository::{Knowledge, Trees};
use workflow::*;

use crate::brief;

/// How often in a row an orchestrator that stops without moving the run on is reminded.
const MAX_REMINDERS: u32 = 2;

/// The reply is added to the person's message, so it is empty unless the orchestrator must know something.
pub fn message(turn: &mut Turn, git: &dyn Trees) -> Flow<Reply> {
    landing::finish(turn, git)?;
    // A repository that can't be read just now refuses the next step, and must not swallow a message.
    change::require_steady_head(turn, git).ok();
    let undone = undone_tasks(turn, git).unwrap_or_default();
    if !undone.is_empty() {
        let why = format!(
            "The work of {} was undone in the tree, and no longer counts as done.",
            text::listing(&undone)
        );
        undone
            .into_iter()
            .for_each(|id| turn.emit(Event::Undone(id)));
        if turn
            .scene
            .run
            .as_ref()
            .is_some_and(|run| run.phase == Phase::Done)
        {
            turn.emit(Event::Ended(Ended {
                phase: Phase::Aborted,
                reason: Some(why.clone()),
            }));
        }
        return turn.remark(&why);
    }
    if turn.own_run().is_some_and(|run| !run.has_ended()) {
        return turn.remark(
            "A run is under way. If this message changes what a task must do, call pawl_dag \"replan\" with the task \
             rewritten under its id.",
        );
    }
    let is_orphan = |run: &&Run| !run.has_ended() && !turn.scene.held.contains(&run.owner.lease);
    Ok(turn.scene.run.iter().find(is_orphan).map_or(Reply::nothing(), |run| {
        Reply::say(format!(
            "Pawl: run {} was left unfinished by an earlier session. If the person wants it continued, call \
             pawl_state {{\"action\":\"resume\"}}",
            run.id
        ))
    }))
}

/// The tasks with a file that is back to what it held before the run.
fn undone_tasks(turn: &Turn, git: &dyn Trees) -> Flow<Vec<String>> {
    let is_ours = |run: &&Run| {
        let is_in_tree = !run.is_isolated() || run.landed.is_some();
        is_in_tree && (run.phase == Phase::Done || (turn.own_run().is_some() && !run.has_ended()))
    };
    let Some(run) = turn.scene.run.as_ref().filter(is_ours) else {
        return Ok(Vec::new());
    };
    let Some(latest) = run
        .tasks
        .iter()
        .rev()
        .find_map(|task| task.evidence.as_ref())
    else {
        return Ok(Vec::new());
    };
    // On another branch the work is elsewhere, not undone.
    if run.head.as_ref().map(|head| &head.branch) != Some(&git.current_head()?.branch) {
        return Ok(Vec::new());
    }
    let tree = git.snapshot()?;
    if tree == latest.tree {
        return Ok(Vec::new());
    }
    let mut undone = Vec::new();
    let mut later_work: BTreeMap<&String, Vec<&Option<String>>> = BTreeMap::new();
    let judged = |task: &&Task| {
        task.status == Status::Done || (task.status == Status::Running && task.stage != Stage::Code)
    };
    let tasks: Vec<(&Task, &Evidence)> = run
        .tasks
        .iter()
        .filter(judged)
        .filter_map(|task| Some((task, task.evidence.as_ref()?)))
        .collect();
    for file in tasks.iter().flat_map(|(_, evidence)| &evidence.files) {
        later_work.entry(&file.path).or_default().push(&file.after);
    }
    for (task, evidence) in &tasks {
        let since = git.changes(&evidence.tree, &tree)?;
        let is_back = |file: &FileChange| {
            let restored_by_a_task = later_work
                .get(&file.path)
                .is_some_and(|afters| afters.contains(&&file.before));
            !restored_by_a_task
                && since
                    .iter()
                    .any(|now| now.path == file.path && now.after == file.before)
        };
        let is_undone = match task.status {
            Status::Done => evidence.files.iter().any(is_back),
            _ => !evidence.files.is_empty() && evidence.files.iter().all(is_back),
        };
        undone.extend(is_undone.then(|| task.spec.id.clone()));
    }
    Ok(undone)
}

pub fn interrupt(turn: &mut Turn, git: &dyn Trees) -> Flow<Reply> {
    if let Ok(run) = turn.live_run() {
        let coding = run
            .dispatches
            .iter()
            .filter(|it| it.role == Role::Coder)
            .filter_map(|it| it.task.clone());
        coding
            .collect::<Vec<_>>()
            .iter()
            .for_each(|id| attempts::record_last_edits(turn, git, id));
        turn.drop_dispatches();
        turn.emit(Event::Paused);
    }
    Ok(Reply::nothing())
}

/// An orchestrator that has stopped has no subagent at work, whatever became of their returns.
/// Where it has left work undone, the reply tells it the next step.
pub fn idle(turn: &mut Turn) -> Flow<Reply> {
    let Ok(run) = turn.live_run() else {
        return Ok(Reply::nothing());
    };
    let is_due = run.waits.is_empty() && run.reminders < MAX_REMINDERS && turn.occupant().is_none();
    turn.drop_dispatches();
    if !is_due {
        return Ok(Reply::nothing());
    }
    turn.emit(Event::Reminded);
    // A task's title may be the person's own words, which a reminder must not seem to say again.
    let next = next::step(turn).titled(|task| text::name(task.stage));
    Ok(Reply::say(format!(
        "Pawl: the run is not finished. Go on, unless you need the person's answer first.\nNext: {next}"
    )))
}

/// What an agent needs again after its context was summarised.
pub fn restore(turn: &mut Turn, git: &dyn Trees, knowledge: &dyn Knowledge) -> Flow<Reply> {
    let Some(run) = turn.own_run().filter(|run| !run.has_ended()) else {
        return Ok(Reply::nothing());
    };
    match run.dispatch_of(&turn.scene.caller.session) {
        Some(dispatch) => Ok(Reply::say(brief::write(turn, git, knowledge, dispatch)?)),
        None => {
            let tasks = run
                .tasks
                .iter()
                .map(|task| format!("{} {}", task.spec.id, text::name(task.status)));
            let (phase, tasks) = (text::name(run.phase), text::listing(tasks));
            turn.remark(&format!(
                "When this summary was made, run {} was {phase}. Tasks: {tasks}.",
                run.id
            ))
        }
    }
}

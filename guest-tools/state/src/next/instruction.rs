//! What the caller is told to do, once Pawl has done what it can.

use workflow::calls::{Asking, Assignment, Instruction, Outlook, Scene};
use workflow::model::{Dispatch, Ending, Phase, Role, Route, Run, Stage, Task, TaskSpec, Wait};
use workflow::rules::review::Judgement;
use workflow::text::first_line;

pub fn for_caller(run: &Run, outlook: &Outlook) -> Instruction {
    let Scene { caller, now, .. } = &outlook.scene;
    match caller.dispatch(run) {
        Some(dispatch) => for_subagent(run, dispatch, *now),
        None if caller.is_subagent() => Instruction::EndTurn,
        None if caller.belongs_to(run) => for_orchestrator(run, outlook),
        None => Instruction::Triage,
    }
}

fn for_subagent(run: &Run, dispatch: &Dispatch, now: u64) -> Instruction {
    let is_over = |task: &Task| {
        run.hold_on(Some(task.id())).is_some() || task.verdict_of(dispatch.ticket).is_some()
    };
    let is_reviewer = dispatch.role == Role::Adversary;
    match run.task_of(dispatch) {
        None if run.is_past_hard_cap() => Instruction::EndTurn,
        None => Instruction::KeepPlanning,
        Some(task) if is_over(task) => Instruction::EndTurn,
        Some(task) if is_reviewer => Instruction::KeepReviewing(task.id().clone()),
        Some(_) if dispatch.deadline.is_some_and(|at| now > at) => Instruction::EndTurn,
        Some(task) => Instruction::KeepCoding(task.id().clone()),
    }
}

fn for_orchestrator(run: &Run, outlook: &Outlook) -> Instruction {
    let is_awaiting = outlook.has_siblings || !run.dispatches.is_empty();
    let ask = |wait: &Wait| match wait.asked == Some(run.message()) {
        true => Instruction::Person(wait.clone()),
        false => Instruction::Continue,
    };
    if outlook.is_dispatch && is_awaiting {
        return Instruction::LeaveToLast;
    }
    if let Some(Ending { phase, reason }) = run.ending.clone() {
        // An orchestrator that was told to go on after the person's next message still has to
        // report.
        let is_asked_about = phase == Phase::Done && outlook.asking == Asking::Any;
        return match phase {
            _ if outlook.scene.new_message(run).is_some() && !is_asked_about => Instruction::Triage,
            Phase::Done => Instruction::Done { caveat: reason },
            _ => Instruction::NotDone {
                reason,
                unlanded: run.unlanded().filter(|_| run.landed().is_none()),
            },
        };
    }
    if run.person.has_paused {
        return Instruction::Paused;
    }
    if let Some(wait) = run.wait_on(None) {
        return ask(wait);
    }
    let occupied = outlook.scene.occupant.clone().map(Instruction::Occupied);
    if run.phase() == Phase::Triaged {
        return match (run.saved_plan(), run.implied_task()) {
            (Some(name), _) => Instruction::CreateSaved(name.into()),
            (_, Some(task)) if task.adopt => occupied.unwrap_or(Instruction::Continue),
            (_, Some(task)) => {
                let coder = assignment(task.tier.agent(), &task);
                occupied.unwrap_or(Instruction::Dispatch(vec![coder]))
            }
            _ if run.request.route == Route::Planner => Instruction::Plan,
            _ => Instruction::Create,
        };
    }
    if let Some(occupied) = occupied {
        return occupied;
    }
    let is_undone = |it: &Task| is_pawls_move(run, it) && !outlook.has_siblings;
    let due: Vec<Assignment> = run.running().flat_map(|it| due_agents(run, it)).collect();
    if run.tasks.iter().any(is_undone) || run.plan.proposal().is_some() {
        Instruction::Continue
    } else if !due.is_empty() {
        Instruction::Dispatch(due)
    } else if is_awaiting {
        Instruction::Await
    } else {
        let unasked = run.waits.iter().find(|it| it.asked != Some(run.message()));
        let wait = unasked.or(run.waits.first());
        wait.map_or(Instruction::Continue, ask)
    }
}

/// Whether the task needs neither a model nor the person in order to go on.
pub fn is_pawls_move(run: &Run, task: &Task) -> bool {
    let is_decided = || !matches!(run.judgement(task), Judgement::Open(_));
    let is_held = run.is_attended(task.id()) || run.wait_on(Some(task.id())).is_some();
    task.is_running()
        && !is_held
        && (task.stage == Stage::Check || (task.is_examined() && is_decided()))
}

fn due_agents(run: &Run, task: &Task) -> Vec<Assignment> {
    let (agent, count) = match (task.stage, run.judgement(task)) {
        _ if run.wait_on(Some(task.id())).is_some() => return Vec::new(),
        (Stage::Code, _) if !run.is_attended(task.id()) => (task.spec.tier.agent(), 1),
        (Stage::Review | Stage::Complete, Judgement::Open(open)) => (
            Role::REVIEWER,
            open.saturating_sub(run.reviewers_at_work(task).count()),
        ),
        _ => return Vec::new(),
    };
    vec![assignment(agent, &task.spec); count]
}

fn assignment(agent: &str, task: &TaskSpec) -> Assignment {
    Assignment {
        agent: agent.into(),
        task: task.id.clone(),
        title: first_line(&task.desc, 40),
    }
}

//! The little that some components are told of a run.

use crate::calls::{Caller, Flow, Lesson, Permit, Reader, Scene, Standing, refuse};
use crate::config::ComponentKind;
use crate::events::Event;
use crate::ids::WorktreeId;
use crate::model::{Assistant, Dispatch, Fault, Phase, Recap, Role, Run, Task, Wait, WaitKind};
use crate::text::{clip, distinct, listing};

/// Bounds the hook's cost. Damage to any further file is noticed after the command.
const AT_RISK_GUARDED: usize = 300;
const RUNS_RECALLED: usize = 3;

impl Standing {
    /// `run` is the calling session's latest.
    pub fn of(run: Option<&Run>, scene: &Scene) -> Self {
        let Some(run) = run else {
            return Self::Fresh(Vec::new());
        };
        match run.phase() {
            Phase::Done => Self::Fresh(recaps(run)),
            _ if run.has_ended() && scene.new_message(run).is_some() => Self::Fresh(recaps(run)),
            _ if run.has_ended() => {
                let own = run.tasks.iter().filter_map(Task::prior_attempts);
                Self::Restart {
                    count: run.request.restarts + 1,
                    is_allowed: !run.person.has_given_up
                        && run.request.restarts < run.config.limits.max_replans,
                    was_rejected: run.plan.was_rejected,
                    prior: own.chain(run.request.prior.clone()).collect(),
                    earlier: run.request.earlier.clone(),
                }
            }
            Phase::Triaged if run.person.has_paused => Self::Paused,
            Phase::Triaged => Self::Triaged(run.request.clone().into(), run.config.clone()),
            _ => Self::UnderWay,
        }
    }
}

/// What a run after this one is told of it, and of those before it.
fn recaps(run: &Run) -> Vec<Recap> {
    let files = run.tasks.iter().flat_map(Task::changed_files);
    let is_done = run.phase() == Phase::Done;
    let recap = Recap {
        goal: clip(&run.request.goal, 300),
        summary: match &run.tasks[..] {
            [only] => clip(only.report_text().trim(), 500),
            all => listing(all.iter().map(|task| clip(&task.summary(), 400))),
        },
        files: listing(distinct(files.map(|file| &file.path))),
        not_done: run.reason().filter(|_| !is_done).map(|it| clip(it, 200)),
    };
    let mut all = run.request.earlier.clone();
    all.extend((!run.tasks.is_empty()).then_some(recap));
    all.split_off(all.len().saturating_sub(RUNS_RECALLED))
}

impl Permit {
    pub fn of(run: &Run, dispatch: &Dispatch) -> Self {
        let task = run.task_of(dispatch);
        let rules = run.config.components(ComponentKind::Rule);
        let generated = &run.config.generated;
        let scope = |task: &Task| {
            let outputs = Vec::from_iter(task.outputs.iter().map(|it| it.0.clone()));
            [&task.spec.files[..], &task.taken_over, &outputs, generated].concat()
        };
        let at_risk = |Task { persons, .. }: &Task| {
            let saved = persons.saved.iter().map(|it| it.path.0.clone());
            let edited = run.tree.persons_edits.iter().map(|it| it.0.clone());
            let all = persons.at_risk.iter().cloned().chain(saved).chain(edited);
            all.take(AT_RISK_GUARDED).collect()
        };
        let strays = task.iter().flat_map(|it| &it.strays);
        Self {
            task: dispatch.task.clone(),
            scope: task.map(scope).unwrap_or_default(),
            may_claim: task.is_some_and(|it| it.growth.is_open),
            strays: strays.map(|it| it.path.to_string()).collect(),
            at_risk: task.map(at_risk).unwrap_or_default(),
            scratch: task.map(|it| run.scratch(it.id())),
            hold: run.hold_on(dispatch.task.as_ref()).map(Wait::as_reason),
            halt: run.wait_of(WaitKind::Budget).map(|it| it.why.clone()),
            deadline: dispatch.deadline,
            worktree: task.and_then(Task::worktree_id).cloned(),
            copy: (dispatch.role != Role::Coder)
                .then(|| WorktreeId(format!("{}/copy{}", run.id, dispatch.ticket.0))),
            guards: run.config.guards.clone(),
            rules: rules.cloned().collect(),
        }
    }
}

impl Reader {
    /// Refused past the budget, since the hook does not see the tools that subagents share.
    pub fn of(run: Option<&Run>, caller: &Caller) -> Flow<Self> {
        let Some(run) = run.filter(|run| caller.role().is_some() && !run.has_ended()) else {
            return Ok(Self::default());
        };
        if let Some(wait) = run.wait_of(WaitKind::Budget)
            && caller.is_subagent()
        {
            return refuse(&wait.why);
        }
        let task = caller.dispatch(run).and_then(|it| run.task_of(it));
        Ok(Self {
            config: Some(run.config.clone()),
            task: task.map(Task::id).cloned(),
            worktree: task.and_then(Task::worktree_id).cloned(),
        })
    }
}

impl Lesson {
    /// `run` is as it is after the event.
    pub fn of(run: &Run, event: &Event) -> Option<Self> {
        match event {
            _ if !run.config.memory.enabled => None,
            Event::Charged { task, failure } if failure.fault == Fault::Review => {
                let task = run.task(task)?;
                let files = task.changed_files().iter();
                Some(Self::FailedReview {
                    desc: task.spec.desc.clone(),
                    files: files.map(|file| file.path.clone()).collect(),
                    findings: failure.findings.clone(),
                })
            }
            Event::Undone(_) => Some(Self::UndoneRun(run.id.clone())),
            Event::Ended(ending) if ending.phase == Phase::Done => Some(Self::FinishedRun {
                run: run.id.clone(),
                goal: run.request.goal.clone(),
                assistants: Assistant::names(&run.assistants),
                tasks: run.tasks.iter().take(20).map(Task::summary).collect(),
            }),
            _ => None,
        }
    }
}

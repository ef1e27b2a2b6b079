//! The next step, which ends every reply and refusal and is always legal for the agent that reads it.

use crate::*;

#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    Triage,
    Plan,
    Create,
    CreateSaved(&'a str),
    /// `pawl_dag next`, which starts what is ready or puts a question to the person.
    Advance,
    /// Agents and their tasks, to be dispatched together.
    Dispatch(Vec<(&'static str, &'a Task)>),
    Gate(&'a str),
    Complete(&'a str),
    /// Subagents are still at work.
    Await,
    Person(&'a Wait),
    Paused,
    /// Another run has the working tree.
    Occupied(&'a Run),
    Report(&'a Run),
}

/// The other live run that has the person's tree. Two can have a task running once one is resumed after the
/// other took its place: then the one with an agent at work has it, or else the later.
pub fn occupant<'a>(
    own: &Run,
    others: impl IntoIterator<Item = &'a Run>,
    held: &[String],
) -> Option<&'a Run> {
    let claim = |run: &Run| {
        let works = !run.has_ended()
            && !run.is_isolated()
            && run.with_status(Status::Running).next().is_some();
        works.then(|| (!run.dispatches.is_empty(), run.started_at, run.id.clone()))
    };
    // A worktree run needs the tree only to land.
    let needs_tree = !own.is_isolated() || own.is_all_done();
    others
        .into_iter()
        .find(|other| needs_tree && held.contains(&other.owner.lease) && claim(other) > claim(own))
}

/// The orchestrator's next step.
pub fn step(turn: &Turn) -> Step<'_> {
    let Some(run) = turn.own_run() else {
        return Step::Triage;
    };
    let ask = |wait| match wait {
        &Wait { asked, .. } if asked == Some(run.turn()) => Step::Person(wait),
        _ => Step::Advance,
    };
    if run.has_ended() {
        let has_written_since = turn
            .scene
            .message
            .as_ref()
            .is_some_and(|message| message.turn > run.turn());
        return if has_written_since {
            Step::Triage
        } else {
            Step::Report(run)
        };
    }
    if run.paused {
        return Step::Paused;
    }
    if let Some(wait) = run.wait_on(None) {
        return ask(wait);
    }
    if run.phase == Phase::Triaged {
        return run.saved_plan().map_or(
            if run.needs_planner {
                Step::Plan
            } else {
                Step::Create
            },
            Step::CreateSaved,
        );
    }
    if let Some(other) = turn.occupant() {
        return Step::Occupied(other);
    }

    let mut dispatches = Vec::new();
    for task in run
        .with_status(Status::Running)
        .filter(|task| run.wait_on(Some(&task.spec.id)).is_none())
    {
        let id = task.spec.id.as_str();
        match (task.stage, run.judgement(task)) {
            _ if run.at_work(id, Role::Coder) > 0 => {}
            (Stage::Code, _) if run.at_work(id, Role::Adversary) > 0 => {}
            (Stage::Code, _) => dispatches.push((agent_for(task.spec.tier), task)),
            (Stage::Review, Judgement::Open(seats)) => {
                dispatches.extend(
                    (run.reviewers_at_work(task).count()..seats).map(|_| ("pawl-adversary", task)),
                );
            }
            (Stage::Check | Stage::Review, _) => return Step::Gate(id),
            (Stage::Complete, _) => return Step::Complete(id),
        }
    }
    if !dispatches.is_empty() {
        Step::Dispatch(dispatches)
    } else if !run.dispatches.is_empty() {
        Step::Await
    } else {
        let unasked = run.waits.iter().find(|wait| wait.asked != Some(run.turn()));
        unasked.or(run.waits.first()).map_or(Step::Advance, ask)
    }
}

pub fn sentence(turn: &Turn) -> String {
    let dispatch = turn
        .own_run()
        .and_then(|run| Some((run, run.dispatch_of(&turn.scene.caller.session)?)));
    match (turn.scene.caller.role, dispatch) {
        (None, _) => String::new(),
        (Some(Role::Orchestrator), _) => step(turn).sentence(),
        (
            Some(Role::Coder),
            Some((
                _,
                Dispatch {
                    deadline: Some(at), ..
                },
            )),
        ) if turn.scene.now > *at => END_TURN.into(),
        (Some(_), Some((run, dispatch))) => for_subagent(run, dispatch),
        (Some(_), None) => END_TURN.into(),
    }
}

const END_TURN: &str = "End your turn with a short report.";

fn for_subagent(run: &Run, dispatch: &Dispatch) -> String {
    let Some(task) = dispatch.task.as_deref().and_then(|id| run.task(id)) else {
        return if run.is_past_hard_cap() {
            END_TURN
        } else {
            "Go on reading, then reply with the plan."
        }
        .into();
    };
    let id = &task.spec.id;
    let has_verdict = task
        .verdicts
        .iter()
        .any(|verdict| verdict.ticket == dispatch.ticket);
    if run.wait_on(None).or(run.wait_on(Some(id))).is_some() || has_verdict {
        END_TURN.into()
    } else if dispatch.role == Role::Coder {
        format!(
            "Go on within the task's files. If it can't be done there, call pawl_review_gate \
             {{\"action\":\"blocked\",\"task_id\":\"{id}\",\"summary\":\"why\"}}"
        )
    } else {
        format!(
            "Finish reading, then call pawl_review_gate with action \"verdict\", task_id \"{id}\", passed, summary \
             and, to fail it, findings."
        )
    }
}

impl Step<'_> {
    pub fn sentence(&self) -> String {
        self.titled(|task| text::first_line(&task.spec.desc, 40).replace('"', "'"))
    }

    pub fn titled(&self, title: impl Fn(&Task) -> String) -> String {
        const ADVANCE: &str = r#"pawl_dag {"action":"next"}"#;
        match self {
            Step::Triage => "To change anything, call pawl_triage with the request and the files it touches.".into(),
            Step::Plan => r#"Dispatch the subagent pawl-planner with description "plan the change""#.into(),
            Step::Create => {
                r#"Call pawl_dag with action "create" and tasks as [{id, desc, tier, files, deps}]."#.into()
            }
            Step::CreateSaved(name) => format!(
                r#"Call pawl_dag with action "create", no tasks, and in "files" all that the change touches, its tests too. That starts the saved plan {name}."#
            ),
            Step::Advance => format!("Call {ADVANCE}"),
            Step::Dispatch(all) => {
                let one = |(agent, task): &(&str, &Task)| {
                    format!("the subagent {agent} with description \"{}: {}\"", task.spec.id, title(task))
                };
                let together = if all.len() > 1 { "in parallel " } else { "" };
                format!("Dispatch {together}{}", all.iter().map(one).collect::<Vec<_>>().join(" and "))
            }
            Step::Gate(id) => format!(r#"Call pawl_review_gate {{"task_id":"{id}"}}"#),
            Step::Complete(id) => format!(r#"Call pawl_dag {{"action":"complete","task_id":"{id}"}}"#),
            Step::Await => format!("Once every subagent has returned, call {ADVANCE}"),
            Step::Person(wait) => format!(
                "Stop and tell the person: {} They can run {}. After their next message, call {ADVANCE}",
                wait.why,
                wait.commands().join(", ")
            ),
            Step::Paused => "Stop. The run goes on with the person's next message.".into(),
            Step::Occupied(other) => format!(
                "Stop and tell the person that run {0} is working in this tree from another session. They can let it \
                 finish there or run `pawl abort --run {0}`. After their next message, call {ADVANCE}",
                other.id
            ),
            Step::Report(run) if run.phase == Phase::Done => format!(
                "Stop and tell the person what changed, which checks ran, and anything that was waived.{}",
                run.reason.as_ref().map(|reason| format!(" {reason}")).unwrap_or_default()
            ),
            Step::Report(run) => format!(
                "Stop and tell the person that the work is not done, and why: {}{}",
                run.reason.as_deref().unwrap_or("the run was ended"),
                run.unlanded()
                    .map(|name| format!(" Nothing has reached their files. The finished tasks are on {name}, and `pawl approve --branch` takes them."))
                    .unwrap_or_default()
            ),
        }
    }
}

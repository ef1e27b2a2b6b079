//! The next step in words. Programs follow these forms, so they do not change.

use std::fmt::{self, Display, Formatter};

use crate::calls::{Assignment, Instruction, Unhooked};
use crate::model::{Wait, WaitKind};

const CONTINUE: &str = r#"pawl_dag {"action":"next"}"#;
const CHECK: &str = r#"call pawl_review_gate {"task_id":"t1"}"#;

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let sentence = match self {
            Self::Triage => {
                "To change anything, call pawl_triage with the request and the files it touches."
            }
            Self::Plan => {
                r#"Dispatch the subagent pawl-planner with description "plan the change""#
            }
            Self::Create => {
                r#"Call pawl_dag with action "create" and tasks as [{id, desc, tier, files, deps}]."#
            }
            Self::CreateSaved(name) => &format!(
                r#"Call pawl_dag with action "create", no tasks, and in "files" all that the change touches, its tests too. That starts the saved plan {name}."#
            ),
            Self::Continue => &format!("Call {CONTINUE}"),
            Self::Dispatch(all) => {
                let together = if all.len() > 1 { "in parallel " } else { "" };
                let each: Vec<String> = all.iter().map(ToString::to_string).collect();
                &format!("Dispatch {together}{}", each.join(" and "))
            }
            Self::Await => &format!("Once every subagent has returned, call {CONTINUE}"),
            Self::LeaveToLast => {
                "Wait for the other subagents. The last to return names the next step."
            }
            Self::Person(wait) => &after_prompt(wait),
            Self::Paused => "Stop. The run goes on with the person's next message.",
            Self::Occupied(run) => &format!(
                "Stop and tell the person that run {run} is working in this tree from another session. They can let it finish there or run `pawl abort --run {run}`. After their next message, call {CONTINUE}"
            ),
            Self::Done { caveat } => &format!(
                "Stop and tell the person what changed, which checks ran, and anything that was waived. {}",
                caveat.as_deref().unwrap_or_default()
            ),
            Self::NotDone { reason, unlanded } => {
                let reason = reason.as_deref().unwrap_or("the run was ended");
                let reason = reason.trim_end_matches('.');
                let kept = |name| {
                    format!(
                        "Nothing has reached their files. The finished tasks are on {name}, and `pawl approve --branch` takes them."
                    )
                };
                let kept = unlanded.as_ref().map(kept).unwrap_or_default();
                &format!(
                    "Stop and tell the person that the work is not done, and why: {reason}. {kept}"
                )
            }
            Self::Trouble => "Stop and tell the person. Repeat this call once they have mended it.",
            Self::AskToRun => r#"Call pawl_state {"action":"ask"}"#,
            Self::RunCommand => "Run exactly that command now.",
            Self::NotRun => {
                "Stop and tell the person that it was not run, unless they said what to do instead."
            }
            Self::KeepPlanning => "Go on reading, then reply with the plan.",
            Self::KeepCoding(id) => &format!(
                r#"Go on within the task's files. To add one, call pawl_review_gate with action "widen", task_id "{id}", files and summary. If the task can't be done, call pawl_review_gate {{"action":"blocked","task_id":"{id}","summary":"why"}}"#
            ),
            Self::KeepReviewing(id) => &format!(
                r#"Finish reading, then call pawl_review_gate with action "verdict", task_id "{id}", passed, summary and, to fail it, findings."#
            ),
            Self::EndTurn => "End your turn with a short report.",
            Self::Unhooked(step) => &without_hooks(step),
        };
        out.write_str(sentence.trim_end())
    }
}

fn without_hooks(step: &Unhooked) -> String {
    match step {
        Unhooked::Edit => format!("Make the change yourself. Then, to run the checks, {CHECK}"),
        Unhooked::Mend => {
            format!("Mend the cause of each failure, and loosen no test. Then {CHECK}")
        }
        Unhooked::Unreviewed => "Stop and tell the person what changed, and that it passed the checks but has had no review. For one, they type `/pawl review` in OpenCode or `pawl claude`.".into(),
        Unhooked::HandOver(run) => format!(
            r#"Stop and tell the person that the plan is kept as run {run}, which OpenCode or `pawl claude` can resume with coders and reviewers. If they want you to make the change yourself, with no review, first call pawl_state {{"action":"reset"}}"#
        ),
    }
}

fn after_prompt(wait: &Wait) -> String {
    let (why, commands) = (&wait.why, wait.commands().join(", "));
    match (wait.declined.as_ref().map(|it| &it.said), wait.kind) {
        (None, _) => format!(
            "Stop and tell the person: {why} They can run {commands}. After their next message, call {CONTINUE}"
        ),
        (Some(None), _) => format!(
            r#"Stop and tell the person that you have their no, and ask what they want instead. They can also run {commands}. If their next message changes the work, call pawl_dag with action "replan"; if not, call {CONTINUE}"#
        ),
        (Some(_), WaitKind::Plan) => r#"Call pawl_dag with action "replan" and the tasks that change as the person said. If they want no such change at all, call pawl_state with action "reset"."#.into(),
        (Some(_), _) => format!(
            r#"Do as the person said. If that changes a task, call pawl_dag with action "replan" and the task rewritten under its id. If not, stop and tell them that they can run {commands}."#
        ),
    }
}

impl Display for Assignment {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { agent, task, title } = self;

        let description = format!("\"{task}: {}\"", title.replace('"', "'"));
        write!(out, "the subagent {agent} with description {description}")
    }
}

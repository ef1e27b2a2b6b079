//! What Pawl adds to a message, a command's output or a decision of the person's.

use std::fmt::{self, Display, Formatter};

use serde_json::json;

use crate::ids::{RunId, TaskId};
use crate::model::{Entry, Operation, Phase, Run};
use crate::text::listing;
use crate::wording::evidence::STRAY_CAUTION;

pub const UNDER_WAY: &str = "A run is under way. If this message changes what a task must do, call pawl_dag \"replan\" with the task rewritten under its id.";

impl Display for Operation {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let what = &self.what;
        match listing(&self.conflicts) {
            files if files.is_empty() => {
                write!(out, "Git has stopped in {what}, with no conflict left.")
            }
            files => write!(out, "Git has stopped in {what}, with conflicts in {files}."),
        }
    }
}

pub fn left_unfinished(run: &RunId) -> String {
    format!(
        r#"Pawl: run {run} was left unfinished by an earlier session. If the person wants it continued, call pawl_state {{"action":"resume"}}"#
    )
}

pub fn withheld(files: &[String]) -> String {
    format!(
        "With {} the plan needs the person's approval. If the task can't be done without, say that you are blocked, and they are asked.",
        listing(files)
    )
}

/// `refused` is what the task would have claimed, but only the person can give.
pub fn strayed(strays: &[Entry], refused: &[String]) -> String {
    let ways = strays.iter().take(20).map(Entry::way_back);
    let ways: String = ways.map(|it| format!("\n- {it}")).collect();
    let paths: Vec<String> = strays.iter().map(|it| it.path.to_string()).collect();
    if paths.iter().all(|it| refused.contains(it)) {
        return format!("{} Otherwise undo that:{ways}", withheld(&paths));
    }
    format!("That changed files outside your task, which fails the gate. {STRAY_CAUTION}{ways}")
}

pub fn destroyed(task: &TaskId, files: &[String]) -> String {
    let call = json!({ "action": "restore", "task_id": task, "files": files });
    format!(
        "That destroyed uncommitted work of the person's in {}. Call pawl_review_gate {call} to get it back, then make your edit around it. Otherwise the person is asked.",
        listing(files)
    )
}

/// Where a decision on the command line has left the run.
pub fn after_decision(run: &Run, took_way_out: bool) -> Option<String> {
    match (&run.ending, run.waits.first()) {
        (None, Some(wait)) => Some(wait.with_commands()),
        (None, None) if !run.dispatches.is_empty() => None,
        (None, None) => Some("The run goes on with your next message.".into()),
        (Some(ending), _) if took_way_out && ending.reason.is_some() => ending.reason.clone(),
        (Some(ending), _) if ending.phase == Phase::Done => run
            .landed()
            .map(|_| "The result is in your files, uncommitted.".into()),
        (Some(_), _) => Some(format!("The work stays on {}.", run.unlanded()?)),
    }
}

//! What the orchestrator and the person are told of its commands.

use serde_json::json;

use crate::calls::Watched;
use crate::model::FileChange;
use crate::rules::sending::{Beside, Sending};
use crate::text::{first_line, listing};
use crate::views::{CommitPlan, Problem, Verification};
use crate::wording::waits::Question;

pub const NEEDS_YES: &str =
    "This commits, sends or moves the person's work, so they are asked first.";

/// What a command did to the tree, if anything.
pub fn changed(watched: &Watched) -> Option<String> {
    let paths = watched.paths();
    paths.first()?;
    let files = if paths.len() > 20 {
        json!(["."])
    } else {
        json!(paths)
    };
    let mut sentences = Vec::new();
    if !watched.files.is_empty() {
        sentences.push(format!(
            "Files changed while your command ran: {}. They are on record as unreviewed edits, and join the next change.",
            listing(&watched.files)
        ));
    }
    if !watched.lost.is_empty() {
        let lost = listing(&watched.lost);
        sentences.push(format!(
            "Ignored files of the person's lost content: {lost}."
        ));
    }
    let undo = json!({ "action": "undo", "files": files });
    sentences.push(format!(
        "If you did not mean that, call pawl_state {undo}, but leave any file that the person may have saved meanwhile. Tell them either way."
    ));
    Some(sentences.join(" "))
}

pub fn unreviewed(files: &[FileChange]) -> String {
    format!(
        "Changed by a command of the pawl agent's, and never reviewed: {}. `/pawl review` reviews that, and `pawl waive --reason WHY` accepts it with no review.",
        listing(files.iter().map(|it| &it.path))
    )
}

/// `found` is for the files or the commits that the command would take, and `plan` for a
/// `pawl commit` in it.
pub fn question(
    command: &str,
    found: &Verification,
    plan: Option<&CommitPlan>,
    beside: &Beside,
) -> Question {
    let problems = || {
        found
            .problems
            .iter()
            .filter(|it| &*it.file != Problem::WHOLE)
    };
    let mut left_out = Sending(command).left_out(beside);
    left_out.retain(|path| found.proven.iter().any(|it| it.0 == **path));
    let caveats = [
        ("NOT JUDGED", listing(Sending(command).unjudged(beside))),
        ("LEFT OUT of the commit", listing(left_out)),
    ];
    let caveats = caveats.iter().filter(|(_, what)| !what.is_empty());
    let caveats = String::from_iter(caveats.map(|(label, what)| format!(" {label}: {what}.")));
    let standing = match listing(problems().map(|it| &it.file)) {
        _ if plan.is_some() && found.problems.is_empty() => String::new(),
        _ if found.judged_nothing => "There is no change for Pawl to judge here.".into(),
        _ if found.verified && !caveats.is_empty() => {
            "Your files, as they are, passed review and the checks.".into()
        }
        _ if found.verified => "All that has changed is reviewed, and the checks passed.".into(),
        files if files.is_empty() => {
            "Nothing is unreviewed, but the checks have not passed on this tree.".into()
        }
        files => format!("UNREVIEWED: {files}."),
    };
    let planned = plan.map(|it| it.summary() + " ").unwrap_or_default();
    let standing = (planned + &standing).trim_end().to_owned();
    let start = first_line(command, 150);
    let whole = (start != command.trim()).then(|| format!("The whole command: {command}"));
    let files = problems().chain(plan.iter().flat_map(|it| &it.left_out));
    let files = files.map(ToString::to_string);
    let missing = found
        .missing
        .iter()
        .map(|it| format!("Missing: {}.", it.what));
    Question {
        why: format!("The pawl agent asks to run `{start}`. {standing}{caveats}"),
        action: "run it".into(),
        detail: Vec::from_iter(whole.into_iter().chain(files).chain(missing)).join("\n"),
    }
}

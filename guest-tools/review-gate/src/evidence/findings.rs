//! What a change shows by itself, and which checks it calls for.

use std::mem::take;

use workflow::calls::Flow;
use workflow::config::{Check, When};
use workflow::ids::{Fingerprint, TreeId};
use workflow::model::{Evidence, ExtraRuns, Failure, Fault, FileChange, Finding, Role, Task};
use workflow::paths::kinds;
use workflow::rules::review::Judgement;
use workflow::rules::score::{Footprint, assess};
use workflow::rules::{checks, recorded, reports};
use workflow::text::listing;
use workflow::wording::STRAY_CAUTION;

use crate::change::case::Case;
use crate::change::losses::AtStake;
use crate::evidence::new_checks;
use crate::inspect::CONFLICT;
use crate::inspect::edit::Offence;
use crate::inspect::{self, Inspection};

pub struct Gathered {
    /// Without checks.
    pub evidence: Evidence,
    /// What fails the change whatever they would say.
    pub obstacle: Option<Failure>,
    pub inspection: Inspection,
}

pub fn gather(case: Case, tree: &TreeId) -> Flow<Gathered> {
    let Case { git, run, task } = case;
    let files = run.change_in(git, task, tree)?;
    let written = files.iter().filter(|it| !run.config.is_derived(&it.path));
    let footprint = Footprint::of_changes(written);
    let of_diff = assess(&task.spec.desc, &footprint, &run.config.triage);
    let mut assessment = run.request.assessment.raised(&of_diff);
    let mut signals = of_diff.signals;
    signals.retain(|signal| !assessment.signals.contains(signal));
    assessment.signals.extend(signals);
    let mut inspection = inspect::inspect(git, run, task, &files)?;
    let (offences, mut remarks) = (
        take(&mut inspection.offences),
        take(&mut inspection.remarks),
    );
    let (at_stake, mut needs_reviewer) = (AtStake::in_tree(case, tree)?, false);
    for file in files.iter().filter(|it| !run.config.is_derived(&it.path)) {
        if at_stake.is_lost(&file.path)? {
            let issue =
                "this takes out uncommitted work of the person's; see that the task means to";
            remarks.push(Finding::new(&file.path, None, issue));
            needs_reviewer = true;
        }
        // Its size is unknown where git takes it for binary.
        needs_reviewer |= file.added + file.removed == 0 && file.after.is_some();
        // Only a reviewer can tell that what is called a typo is one.
        needs_reviewer |= kinds::risk(&file.path).is_some();
    }
    let is_output = |file: &&FileChange| task.outputs.contains(&file.path);
    let note = |file: &FileChange| Finding::new(&file.path, None, "a check or a tool wrote to it");
    let notes = files.iter().filter(is_output).map(note).collect();
    let evidence = Evidence {
        fingerprint: Fingerprint::of(&files),
        tree: tree.clone(),
        files,
        checks: Vec::new(),
        assessment,
        remarks,
        notes,
        needs_reviewer,
        extra_runs: ExtraRuns::default(),
    };
    let may_be_empty = evidence.files.is_empty() && keeps_a_side(case, tree)?;
    let obstacle = obstacle(case, &evidence, offences, may_be_empty);
    Ok(Gathered {
        evidence,
        obstacle,
        inspection,
    })
}

/// Whether the task has conflicts with no markers, such as over a file that one side deleted. To leave
/// those as they are resolves them.
fn keeps_a_side(Case { git, run, task }: Case, tree: &TreeId) -> Flow<bool> {
    let head = git.current_head()?;
    let conflicts = head.operation.iter().flat_map(|it| &it.conflicts);
    let own = Vec::from_iter(conflicts.filter(|it| run.is_in_scope(task, it)));
    if own.is_empty() {
        return Ok(false);
    }
    let mut files = git.changes(&git.tree_of(&head)?, tree)?;
    files.retain(|it| own.contains(&&it.path));
    let blobs = Vec::from_iter(files.into_iter().filter_map(|it| it.after));
    Ok(!git.contents(&blobs)?.iter().any(|it| it.contains(CONFLICT)))
}

fn obstacle(
    case: Case,
    evidence: &Evidence,
    offences: Vec<Offence>,
    may_be_empty: bool,
) -> Option<Failure> {
    let (run, task, fingerprint) = (case.run, case.task, &evidence.fingerprint);
    let fail = |fault, summary: &str, subjects, findings| {
        let plain = task.failure(fault, evidence, summary.into(), subjects);
        Some(Failure { findings, ..plain })
    };
    let strays = run.unwaived_strays(task);
    let (paths, ways): (Vec<_>, _) = strays.map(|it| (it.path.0.clone(), it.way_back())).unzip();
    if !paths.is_empty() {
        let files = listing(&paths);
        let summary = format!("Stray edits outside the task's files: {files}. {STRAY_CAUTION}");
        return fail(Fault::Stray, &summary, paths, ways);
    }
    if evidence.files.is_empty() && !may_be_empty && !run.is_waived(Fault::Empty, fingerprint, task)
    {
        let summary = "The change is empty: none of the task's files differs, leaving aside any that git ignores.";
        return fail(Fault::Empty, summary, vec![fingerprint.to_string()], vec![]);
    }
    if let Some(fault) = offences.first().map(|it| it.fault) {
        let alike = offences.into_iter().filter(|it| it.fault == fault);
        let (subjects, findings) = alike.map(|it| (it.subject, it.finding)).unzip();
        return fail(fault, summary_of(fault), subjects, findings);
    }
    let owed = run.owed_fields(task, Role::Coder, None);
    let mut missing = reports::missing(task.report_fields(), &owed);
    missing.retain(|name| task.report.is_some() && !run.is_waived(Fault::Report, name, task));
    if !missing.is_empty() {
        let summary = format!(
            "The coder's final report lacks these parts, each starting a line: {}.",
            reports::form(&missing)
        );
        return fail(Fault::Report, &summary, missing, vec![]);
    }
    let is_rejection = |it: &&Failure| it.fault == Fault::Review && it.fingerprint == *fingerprint;
    let earlier = task.failures.iter().find(is_rejection)?.clone();
    if run.is_waived(Fault::Review, fingerprint, task) {
        return None;
    }
    let why = earlier.summary;
    let summary = format!("This very change already failed review, and that stands. {why}");
    fail(Fault::Review, &summary, earlier.subjects, earlier.findings)
}

fn summary_of(fault: Fault) -> &'static str {
    match fault {
        Fault::Secret => {
            "The change adds a secret. Read it from the environment, or use a plain placeholder."
        }
        Fault::Conflict => "The change still holds conflict markers.",
        Fault::WorktreePath => {
            "The change names its worktree or its scratch folder, which will be gone. Use a relative path."
        }
        Fault::Gate => "The project's own gate blocks the change.",
        Fault::Oversized => {
            "The change is too large to review. Remove what need not be in it, or say that you are blocked."
        }
        _ => "New source needs a test (review.require_tests).",
    }
}

/// Whether the run ends in the person's tree once this evidence passes the gate.
pub fn is_last_word(Case { run, task, .. }: Case, evidence: &Evidence) -> bool {
    let mut others = run.tasks.iter().filter(|other| other.id() != task.id());
    others.all(|other| other.status.is_done())
        && !run.in_worktrees()
        && task.fingerprint() == Some(&evidence.fingerprint)
        && run.judgement(task) == Judgement::Passed
}

/// The checks that the task must pass now. Once the last task has passed review, those are all
/// that the agents' uncommitted work calls for, with the ones kept for the end.
pub fn due_checks(case: Case, evidence: &Evidence) -> Flow<Vec<Check>> {
    let Case { git, run, task } = case;
    let mut due = checks::relevant(&run.config, &evidence.files, &[When::Task]);
    new_checks::leave_out_absent(case, evidence, &mut due)?;
    let has_more = due.len() < run.config.checks.len();
    if has_more && is_last_word(case, evidence) {
        let mut all = recorded::agents_edits(git, &evidence.tree)?;
        all.extend(
            run.done()
                .flat_map(Task::changed_files)
                .chain(&evidence.files)
                .cloned(),
        );
        due = checks::relevant(&run.config, &all, &[When::Task, When::End]);
    }
    for check in &run.config.checks {
        if task.spec.fixes.contains(&check.name) && !due.contains(check) {
            due.push(check.clone());
        }
    }
    Ok(due)
}

//! The gates on the diff: what a change's own text gives away, before any check runs or any
//! reviewer is paid.

pub mod edit;
mod frameworks;
mod leaks;
mod loosened;
mod projects;
mod suite;
mod untested;
mod weakened;

use workflow::calls::{Flow, Trees};
use workflow::ids::Blob;
use workflow::model::{Fault, FileChange, Finding, Run, Task};
use workflow::paths;
use workflow::paths::SCRATCH;

use crate::inspect::edit::{Edit, Offence};

const FILES_PER_READ: usize = 20;
/// How git begins a conflict in a file.
pub const CONFLICT: &str = "<<<<<<< ";
const MAX_FILES: usize = 5000;
const MAX_LINES: u32 = 200_000;
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Inspection {
    /// Those that block the change.
    pub offences: Vec<Offence>,
    pub remarks: Vec<Finding>,
    /// What looks like less testing. Running the old tests shows whether it hides anything.
    pub weakenings: Vec<Offence>,
    /// Each old test's name, with that of the test which it has become.
    pub successors: Vec<(String, String)>,
    pub adds_tests: bool,
    /// The changed files that decide what the checks do.
    pub settings: Vec<String>,
}

pub fn inspect(git: &dyn Trees, run: &Run, task: &Task, files: &[FileChange]) -> Flow<Inspection> {
    let (config, count) = (&run.config, files.len());
    let counted = files.iter().filter(|file| !config.is_derived(&file.path));
    let lines: u32 = counted.map(|file| file.added + file.removed).sum();
    if count > MAX_FILES || lines > MAX_LINES {
        let limits = format!("the limits are {MAX_FILES} and {MAX_LINES}");
        return oversized(format!("{count} files and {lines} lines, where {limits}"));
    }
    let Some(edits) = read(git, files)? else {
        let limit = MAX_BYTES >> 20;
        return oversized(format!("its files hold more than {limit} MB of text"));
    };
    let of_the_project = projects::find(run, task, files, &edits)?;
    let is_derived = |edit: &Edit| config.is_derived(&edit.path);
    let (derived, written): (Vec<Edit>, Vec<Edit>) = edits.into_iter().partition(is_derived);
    let all = || written.iter().chain(&derived);
    let (mut found, mut doubts) = leaks::find(&written, &derived);
    doubts.extend(all().filter_map(unresolved_conflict));
    let (tests, loosenings) = (
        weakened::compare(&written)?,
        loosened::find(config, &written),
    );
    let mut settings = Vec::from_iter(loosenings.iter().map(|it| it.finding.file.clone()));
    found.extend(tests.offences.into_iter().chain(loosenings));
    found.extend(untested::find(&written));
    found.extend(of_the_project);
    found.extend(all().filter_map(conflict_marker));
    found.extend(all().filter_map(|edit| worktree_path(run, edit)));

    let (mut offences, mut remarks, mut weakenings) = (Vec::new(), doubts, Vec::new());
    for offence in found {
        let is_weakening = offence.fault == Fault::Weakened;
        if is_weakening && !may_weaken(run, task, &offence.finding.file) {
            weakenings.push(offence);
        } else if is_weakening || run.is_waived(offence.fault, &offence.subject, task) {
            remarks.push(offence.allowed());
        } else if offence.fault == Fault::Untested && !config.review.require_tests {
            remarks.push(offence.finding);
        } else {
            offences.push(offence);
        }
    }
    let steers_checks = |edit: &&Edit| loosened::steers_checks(config, edit);
    for edit in written.iter().filter(steers_checks) {
        remarks.push(Finding::new(
            &edit.path,
            None,
            "this decides what the checks do",
        ));
        settings.push(edit.path.clone());
    }
    Ok(Inspection {
        offences,
        remarks,
        weakenings,
        successors: tests.successors,
        adds_tests: tests.adds_tests,
        settings,
    })
}

fn oversized(issue: String) -> Flow<Inspection> {
    let mut offence = Offence::new(Fault::Oversized, "the change", None, issue);
    offence.subject.clear();
    Ok(Inspection {
        offences: vec![offence],
        ..Inspection::default()
    })
}

/// Whether the person approved a plan in which the task may weaken this file.
pub fn may_weaken(run: &Run, task: &Task, path: &str) -> bool {
    run.approved_weakenings(task)
        .any(|it| paths::matches(it, path))
}

fn conflict_marker(edit: &Edit) -> Option<Offence> {
    let is_added = has_markers(&edit.after) && !has_markers(&edit.before);
    let line = is_added.then(|| edit.line_of(CONFLICT))?;
    let issue = "a conflict marker";
    Some(Offence::new(Fault::Conflict, &edit.path, line, issue))
}

/// One of git's own, which the task may not have been meant to resolve.
fn unresolved_conflict(edit: &Edit) -> Option<Finding> {
    let is_start = |line: &str| line.starts_with(CONFLICT);
    let line = (1..)
        .zip(edit.after.lines())
        .find(|(_, it)| is_start(it))?
        .0;
    let is_whole = edit.after.contains("\n>>>>>>> ") && !has_markers(&edit.after);
    is_whole.then(|| Finding::new(&edit.path, Some(line), "it still holds conflict markers"))
}

fn worktree_path(run: &Run, edit: &Edit) -> Option<Offence> {
    let named = |folder: &str| edit.line_of(&format!("{folder}/{}/", run.id));
    let warm = || {
        let (_, rest) = edit.after.split_once("/worktrees/warm-")?;
        let project = rest
            .get(..16)
            .filter(|it| it.chars().all(|c| c.is_ascii_hexdigit()))?;
        edit.line_of(project)
            .filter(|_| !edit.before.contains(project))
    };
    let (line, issue) = match named("/worktrees").or_else(warm) {
        Some(line) => (line, "the worktree's path"),
        None => (named(SCRATCH)?, "the scratch folder's path"),
    };
    Some(Offence::new(Fault::WorktreePath, &edit.path, line, issue))
}

/// Whether a text holds the markers of one of Pawl's merges.
fn has_markers(text: &str) -> bool {
    let mut sides = text.lines().filter_map(|it| it.strip_prefix(CONFLICT));
    sides.any(|side| side.len() >= 40 && !side.contains(' '))
}

/// None where they are too large.
fn read(git: &dyn Trees, files: &[FileChange]) -> Flow<Option<Vec<Edit>>> {
    let (mut edits, mut bytes) = (Vec::new(), 0);
    for some in files.chunks(FILES_PER_READ) {
        let blobs = some.iter().flat_map(|it| it.before.iter().chain(&it.after));
        let mut texts = git.contents(&Vec::from_iter(blobs.cloned()))?.into_iter();
        let mut text_of = |blob: &Option<Blob>| {
            let text = blob.as_ref().and_then(|_| texts.next());
            text.unwrap_or_default().replace("\r\n", "\n")
        };
        for file in some {
            let (before, after) = (text_of(&file.before), text_of(&file.after));
            bytes += before.len() + after.len();
            if bytes > MAX_BYTES {
                return Ok(None);
            }
            edits.push(Edit {
                path: file.path.to_string(),
                before,
                after,
                is_new: file.before.is_none(),
            });
        }
    }
    Ok(Some(edits))
}

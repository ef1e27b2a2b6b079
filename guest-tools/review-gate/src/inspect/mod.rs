//! The gates on the diff: what a change's own text gives away, before any check runs or any reviewer is paid.

mod frameworks;
mod leaks;
mod loosened;
mod projects;
mod suite;
mod untested;
mod weakened;

use workflow::repository::Trees;
use workflow::*;

const FILES_PER_READ: usize = 20;
const MAX_FILES: usize = 5000;
const MAX_LINES: u32 = 200_000;
const MAX_BYTES: usize = 64 << 20;

/// A changed file with its two texts. One that is absent, binary or very large is empty.
pub struct Edit {
    pub path: String,
    pub before: String,
    pub after: String,
    pub is_new: bool,
}

pub struct Offence {
    pub fault: Fault,
    pub finding: Finding,
    /// What a waiver names. It starts with the file, and outlives edits elsewhere in it.
    pub subject: String,
}

impl Offence {
    fn new(fault: Fault, file: &str, line: u32, issue: String) -> Self {
        Self {
            fault,
            subject: format!("{file}: {issue}"),
            finding: Finding {
                file: file.into(),
                line: Some(line),
                issue,
            },
        }
    }
}

#[derive(Default)]
pub struct Inspection {
    /// Those that block the change.
    pub offences: Vec<Offence>,
    pub remarks: Vec<Finding>,
}

pub fn inspect(git: &dyn Trees, run: &Run, task: &Task, files: &[FileChange]) -> Flow<Inspection> {
    let lines: u32 = files
        .iter()
        .filter(|file| !change::is_derived(&run.config, &file.path))
        .map(|file| file.added + file.removed)
        .sum();
    let oversized = |issue: String| {
        let offence = Offence {
            fault: Fault::Oversized,
            subject: String::new(),
            finding: Finding {
                file: "the change".into(),
                line: None,
                issue,
            },
        };
        Ok(Inspection {
            offences: vec![offence],
            remarks: Vec::new(),
        })
    };
    if files.len() > MAX_FILES || lines > MAX_LINES {
        return oversized(format!(
            "{} files and {lines} lines, where the limits are {MAX_FILES} and {MAX_LINES}",
            files.len()
        ));
    }
    let Some(edits) = read(git, files)? else {
        return oversized(format!(
            "its files hold more than {} MB of text",
            MAX_BYTES >> 20
        ));
    };
    let of_the_project = projects::find(run, task, files, &edits)?;
    let (derived, written): (Vec<Edit>, Vec<Edit>) = edits
        .into_iter()
        .partition(|edit| change::is_derived(&run.config, &edit.path));
    let mut found = leaks::find(&written, &derived);
    found.extend(weakened::find(&written)?);
    found.extend(loosened::find(&run.config, &written));
    found.extend(untested::find(&written));
    found.extend(of_the_project);
    for edit in written
        .iter()
        .chain(&derived)
        .filter(|it| landing::has_markers(&it.after) && !landing::has_markers(&it.before))
    {
        let line = text::line_at(&edit.after, edit.after.find("<<<<<<< ").unwrap_or(0));
        found.push(Offence::new(
            Fault::Conflict,
            &edit.path,
            line,
            "a conflict marker".into(),
        ));
    }

    for edit in written.iter().chain(&derived) {
        if let Some(at) = edit.after.find(&format!("/worktrees/{}/", run.id)) {
            found.push(Offence::new(
                Fault::WorktreePath,
                &edit.path,
                text::line_at(&edit.after, at),
                "the worktree's path".into(),
            ));
        }
    }

    let mut inspection = Inspection::default();
    for offence in found {
        let Offence {
            fault,
            finding,
            subject,
        } = &offence;
        if run.is_waived(*fault, subject, task) || run.is_declared(*fault, &finding.file, task) {
            inspection.remarks.push(Finding {
                issue: format!("{} (the person allowed it)", finding.issue),
                ..offence.finding
            });
        } else if *fault == Fault::Untested && !run.config.review.require_tests {
            inspection.remarks.push(offence.finding);
        } else {
            inspection.offences.push(offence);
        }
    }
    let settings = written
        .iter()
        .filter(|edit| loosened::steers_checks(&run.config, edit));
    let remark = |edit: &Edit| Finding {
        file: edit.path.clone(),
        line: None,
        issue: "this decides what the checks do".into(),
    };
    inspection.remarks.extend(settings.map(remark));
    Ok(inspection)
}

/// None where they are too large.
fn read(git: &dyn Trees, files: &[FileChange]) -> Flow<Option<Vec<Edit>>> {
    let (mut edits, mut bytes) = (Vec::new(), 0);
    for some in files.chunks(FILES_PER_READ) {
        let blobs: Vec<String> = some
            .iter()
            .flat_map(|file| file.before.iter().chain(&file.after))
            .cloned()
            .collect();
        let mut texts = git
            .contents(&blobs)?
            .into_iter()
            .map(|text| text.replace("\r\n", "\n"));
        for file in some {
            let mut text = |blob: &Option<String>| {
                blob.as_ref().and_then(|_| texts.next()).unwrap_or_default()
            };
            let (before, after) = (text(&file.before), text(&file.after));
            bytes += before.len() + after.len();
            if bytes > MAX_BYTES {
                return Ok(None);
            }
            edits.push(Edit {
                path: file.path.clone(),
                before,
                after,
                is_new: file.before.is_none(),
            });
        }
    }
    Ok(Some(edits))
}

/// Without spaces, so that a sign is found however the code is laid out.
fn dense(text: &str) -> String {
    text.split_whitespace().collect()
}

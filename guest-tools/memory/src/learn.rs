//! What Pawl remembers by itself: a finding that cost an attempt, and a finished run.

use workflow::text::{clip, first_line};
use workflow::*;

use crate::notes::{self, Note};

const LESSONS_PER_REVIEW: usize = 5;
const SUMMARY_TAG: &str = "run-summary";

pub fn is_summary(note: &Note) -> bool {
    note.tags == [SUMMARY_TAG]
}

pub fn learn(run: &Run, events: &[Event]) -> Result<(), String> {
    let mut notes = events
        .iter()
        .filter(|_| run.config.memory.enabled)
        .flat_map(|event| match event {
            Event::Charged(Charged { task, failure }) if failure.fault == Fault::Review => {
                let findings = failure.findings.iter().take(LESSONS_PER_REVIEW);
                findings
                    .filter_map(|finding| Some(lesson(run.task(task)?, finding)))
                    .collect()
            }
            Event::Ended(Ended {
                phase: Phase::Done, ..
            }) => vec![summary(run)],
            _ => Vec::new(),
        });
    notes.try_for_each(|note| notes::save(&note).map(drop))
}

fn lesson(task: &Task, finding: &Finding) -> Note {
    let changed = || {
        task.evidence
            .iter()
            .flat_map(|evidence| &evidence.files)
            .map(|file| file.path.clone())
    };
    // A reviewer may spell the file from its worktree's root, or name none of the change.
    let mut files: Vec<String> = changed()
        .filter(|path| format!("/{}", finding.file).ends_with(&format!("/{path}")))
        .collect();
    if files.is_empty() {
        files.extend(changed().take(10));
    }
    Note {
        title: first_line(&finding.issue, 80),
        content: format!(
            "A review of \"{}\" found in {}: {}",
            first_line(&task.spec.desc, 80),
            text::listing(&files),
            finding.issue
        ),
        source: Some(change::digest(
            files.iter().chain([&finding.issue]).map(String::as_str),
        )),
        files,
        ..notes::blank("lesson")
    }
}

fn summary(run: &Run) -> Note {
    let tasks: Vec<String> = run
        .tasks
        .iter()
        .take(20)
        .map(|task| clip(&task.summary(), 400))
        .collect();
    Note {
        title: format!("Done: {}", first_line(&run.goal, 100)),
        content: tasks.join("\n"),
        tags: vec![SUMMARY_TAG.into()],
        source: Some(run.id.clone()),
        ..notes::blank("technical")
    }
}

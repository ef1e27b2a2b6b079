//! What Pawl remembers by itself: a finding that cost an attempt, and a finished run.

use capabilities::memories;
use workflow::calls::Lesson;
use workflow::ids::FilePath;
use workflow::model::Finding;
use workflow::text::{clip, digest, first_line, joined, listing};

use crate::notes::{self, Note};

const LESSONS_PER_REVIEW: usize = 5;
const SUMMARIES_SEARCHED: u32 = 200;
const SUMMARY_TAG: &str = "run-summary";
const SUMMARY_CATEGORY: &str = "technical";
/// How the title of a summary begins, for as long as its run is not undone.
const DONE: &str = "Done: ";

pub fn is_summary(note: &Note) -> bool {
    note.tags == [SUMMARY_TAG]
}

pub fn learn(lesson: Lesson) -> Result<(), String> {
    match lesson {
        Lesson::FailedReview {
            desc,
            files,
            findings,
        } => {
            let mut findings = findings.iter().take(LESSONS_PER_REVIEW);
            findings.try_for_each(|it| notes::save(&of_finding(&desc, &files, it)).map(drop))
        }
        Lesson::FinishedRun {
            run,
            goal,
            tasks,
            assistants,
        } => {
            let tasks = joined(tasks.iter().map(|it| clip(it, 400)), "\n");
            let summary = Note {
                title: format!("{DONE}{}", first_line(&goal, 100)),
                content: format!("{tasks}\nWorked on in {assistants}."),
                tags: vec![SUMMARY_TAG.into()],
                source: Some(run.0),
                ..notes::blank(SUMMARY_CATEGORY)
            };
            notes::save(&summary).map(drop)
        }
        Lesson::UndoneRun(run) => {
            let mut latest =
                memories::latest(Some(SUMMARY_CATEGORY), SUMMARIES_SEARCHED)?.into_iter();
            let Some(mut summary) = latest.find(|it| it.source.as_ref() == Some(&run.0)) else {
                return Ok(());
            };
            if let Some(goal) = summary.title.strip_prefix(DONE) {
                summary.title = format!("Undone, in whole or part: {goal}");
            }
            notes::save(&summary).map(drop)
        }
    }
}

fn of_finding(desc: &str, changed: &[FilePath], finding: &Finding) -> Note {
    let changed = || changed.iter().map(FilePath::to_string);
    // A reviewer may spell the file from its worktree's root, or name none of the change.
    let is_meant = |path: &String| format!("/{}", finding.file).ends_with(&format!("/{path}"));
    let mut files: Vec<String> = changed().filter(is_meant).collect();
    if files.is_empty() {
        files.extend(changed().take(10));
    }
    let (desc, names, issue) = (first_line(desc, 80), listing(&files), &finding.issue);
    Note {
        title: first_line(issue, 80),
        content: format!("A review of \"{desc}\" found in {names}: {issue}"),
        source: Some(digest(files.iter().chain([issue]).map(String::as_str))),
        files,
        ..notes::blank("lesson")
    }
}

//! The files of a change, by what they can do to its tests.

use workflow::model::FileChange;
use workflow::paths::{extension, file_name, kinds};
use workflow::text::lists::contains_any;

use crate::change::case::Case;
use crate::inspect::{self, Inspection};

#[derive(Default)]
pub struct Sorted {
    /// Test files and settings that were there before, and new settings.
    pub steering: Vec<FileChange>,
    pub new_tests: Vec<FileChange>,
    /// Neither tests nor plain source, such as manifests, scripts and data.
    pub other: Vec<FileChange>,
    pub source: Vec<FileChange>,
}

/// Any other script may be the very code that is tested.
fn runs_checks(path: &str) -> bool {
    extension(path) == "sh" && contains_any(file_name(path), "test check lint verify ci.")
}

pub fn sort(Case { run, task, .. }: Case, files: &[FileChange], inspection: &Inspection) -> Sorted {
    let mut sorted = Sorted::default();
    for file in files {
        let path = &*file.path;
        if inspect::may_weaken(run, task, path)
            || kinds::is_prose(path)
            || run.config.is_derived(path)
        {
            continue;
        }
        let is_test = kinds::is_surely_test(path) || extension(path) == "snap";
        let pile = match path {
            _ if inspection.settings.iter().any(|it| it == path) || runs_checks(path) => {
                &mut sorted.steering
            }
            _ if is_test && file.before.is_some() => &mut sorted.steering,
            _ if is_test => &mut sorted.new_tests,
            _ if kinds::is_source(path) && !kinds::is_script(path) => &mut sorted.source,
            _ => &mut sorted.other,
        };
        pile.push(file.clone());
    }
    sorted
}

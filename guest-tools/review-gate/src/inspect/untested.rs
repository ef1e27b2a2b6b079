//! New source files that no test in the change speaks of.

use workflow::*;

use super::{Edit, Offence};

/// Names that stand for their folder.
const INDEXES: &[&str] = &["index", "mod", "lib", "main", "__init__"];

pub fn find(edits: &[Edit]) -> Vec<Offence> {
    let has_own_tests = |edit: &Edit| edit.path.ends_with(".rs") && edit.after.contains("test]");
    let tests: Vec<&Edit> = edits
        .iter()
        .filter(|edit| kinds::is_test(&edit.path) && !edit.after.is_empty())
        .collect();
    let is_tested = |source: &Edit| {
        let stem = paths::file_name(&source.path)
            .split('.')
            .next()
            .unwrap_or_default();
        let folder = paths::folder_of(&source.path);
        let name = if INDEXES.contains(&stem) {
            paths::file_name(folder)
        } else {
            stem
        };
        // Go's and Rust's tests name a package or a crate, not a file.
        let is_by_package = |test: &Edit| match paths::extension(&source.path) {
            "go" => paths::folder_of(&test.path) == folder,
            extension => extension == "rs" && test.path.ends_with(".rs"),
        };
        has_own_tests(source)
            || tests
                .iter()
                .any(|it| it.path.contains(name) || it.after.contains(name) || is_by_package(it))
    };
    let is_new_source = |edit: &&Edit| {
        let is_moved = edits.iter().any(|other| other.before == edit.after);
        let is_setting = edit.path.contains(".config.")
            || edit.path.ends_with(".d.ts")
            || edit.path.ends_with("conftest.py");
        edit.is_new
            && kinds::is_source(&edit.path)
            && !kinds::is_test(&edit.path)
            && !is_moved
            && !is_setting
    };
    let offence = |edit: &Edit| {
        Offence::new(
            Fault::Untested,
            &edit.path,
            1,
            "new source with no test in this change".into(),
        )
    };
    edits
        .iter()
        .filter(is_new_source)
        .filter(|edit| !is_tested(edit))
        .map(offence)
        .collect()
}

//! New source files that no test in the change speaks of.

use workflow::model::Fault;
use workflow::paths::{self, kinds};
use workflow::text::before;
use workflow::text::lists::{ends_with_any, listed};

use crate::inspect::edit::{Edit, Offence};

/// Names that stand for their folder.
const INDEXES: &str = "index mod lib main __init__";

pub fn find(edits: &[Edit]) -> Vec<Offence> {
    let is_test = |edit: &&Edit| kinds::is_test(&edit.path) && !edit.after.is_empty();
    let tests: Vec<&Edit> = edits.iter().filter(is_test).collect();
    let mut offences = Vec::new();
    for edit @ Edit { path, after, .. } in edits.iter().filter(|edit| edit.is_new) {
        let is_setting = path.contains(".config.") || ends_with_any(path, ".d.ts conftest.py");
        let is_source = kinds::is_source(path) && !kinds::is_test(path) && !is_setting;
        let is_moved = edits.iter().any(|other| other.before == *after);
        if is_source && !is_moved && !is_tested(edit, &tests) {
            let issue = "new source with no test in this change";
            offences.push(Offence::new(Fault::Untested, path, 1, issue));
        }
    }
    offences
}

fn is_tested(Edit { path, after, .. }: &Edit, tests: &[&Edit]) -> bool {
    let folder = paths::folder_of(path);
    let name = match before(paths::file_name(path), ['.']) {
        stem if listed(INDEXES, stem) => paths::file_name(folder),
        stem => stem,
    };
    let names_it = |test: &Edit| test.path.contains(name) || test.after.contains(name);
    // Go's and Rust's tests name a package or a crate, not a file.
    let is_by_package = |test: &Edit| match paths::extension(path) {
        "go" => paths::folder_of(&test.path) == folder,
        extension => extension == "rs" && test.path.ends_with(".rs"),
    };
    let has_own_tests = path.ends_with(".rs") && after.contains("test]");
    has_own_tests || tests.iter().any(|it| names_it(it) || is_by_package(it))
}

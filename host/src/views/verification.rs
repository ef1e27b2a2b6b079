//! What `pawl verify` found, line by line.

use workflow::text::{count, listing};
use workflow::views::{BranchView, Missing, Problem, Verification};

use super::pull_request;
use crate::capabilities::text::line;

const COMMITS_SHOWN: usize = 50;

pub fn of_branch(view: &BranchView) -> Vec<String> {
    let mut lines = vec![pull_request::verdict(view, &line(&view.base, 200))];
    let failing = Vec::from_iter(view.commits.iter().filter(|it| !it.problems.is_empty()));
    for it in failing.iter().take(COMMITS_SHOWN) {
        lines.push(format!(
            "  {} {}",
            it.commit.short(),
            line(&it.subject, 100)
        ));
        lines.extend(
            it.problems
                .iter()
                .map(|why| format!("    {}", line(why, 600))),
        );
        let files = it.files.iter().map(|file| line(&file.path, 300));
        lines.push(format!("    files: {}", listing(files)));
    }
    if let more @ 1.. = failing.len().saturating_sub(COMMITS_SHOWN) {
        lines.push(format!("  and {more} more, which `--json` lists"));
    }
    let of_no_commit = view.found.problems.iter().filter(|it| it.commit.is_none());
    lines.extend(of_no_commit.map(|it| format!("  {}", line(&it.to_string(), 600))));
    lines.extend(view.found.missing.iter().map(missing));
    lines
}

fn missing(Missing { what, command }: &Missing) -> String {
    let place = if command.starts_with('/') {
        " in the chat of OpenCode or of `pawl claude`"
    } else {
        ""
    };
    format!("Missing: {}. Run `{command}`{place}.", line(what, 600))
}

pub fn of_tree(found: &Verification, is_staged: bool) -> Vec<String> {
    let files = count(found.proven.len(), "changed file");
    let mut lines = vec![match (found.judged_nothing, found.verified) {
        (true, _) if is_staged => "Nothing is staged, so Pawl judged nothing.".into(),
        (true, _) => "There is no uncommitted change, so Pawl judged nothing.".into(),
        (_, true) if found.no_check_applies => {
            format!("Verified: {files} with passing evidence. No check applies, by its \"paths\".")
        }
        (_, true) => {
            format!("Verified: {files} with passing evidence, and the checks passed on this tree.")
        }
        (_, false) => "Not verified:".into(),
    }];
    let shown = |it: &Problem| format!("  {}: {}", line(&it.file, 300), line(&it.problem, 300));
    let is_own = |it: &&Problem| found.own_edits.contains(&it.file);
    let is_listed = |it: &&Problem| !is_own(it) && &*it.file != Problem::WHOLE;
    lines.extend(found.problems.iter().filter(is_listed).map(shown));
    if !found.own_edits.is_empty() {
        lines.push("Your own edits:".into());
    }
    lines.extend(found.problems.iter().filter(is_own).map(shown));
    let exempt = found
        .exempt
        .iter()
        .map(|it| format!("{} ({})", line(&it.file, 300), it.by));
    lines.extend(found.missing.iter().map(missing));
    lines.extend(
        (!found.exempt.is_empty()).then(|| format!("Needing no review: {}.", listing(exempt))),
    );
    lines
}

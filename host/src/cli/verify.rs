//! `pawl verify`.

use anyhow::Result;
use workflow::rules::sending::Judged;
use workflow::text::{count, listing};
use workflow::views::{Missing, Problem, Verification};

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::capabilities::text::line;

#[derive(clap::Args)]
pub struct Options {
    /// Count changes that passed by a waiver.
    #[arg(long)]
    allow_waived: bool,
    /// Judge the index alone, as a commit hook should.
    #[arg(long)]
    staged: bool,
}

pub fn verify(options: &Options, json: bool) -> Result<bool> {
    let judged = match options.staged {
        true => Judged::Staged,
        false => Judged::Uncommitted,
    };
    let found = open()?.verify(judged, options.allow_waived)?;
    say_either(json, &found, &words(&found, options.staged).join("\n"));
    Ok(found.verified)
}

fn words(found: &Verification, is_staged: bool) -> Vec<String> {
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
    let is_listed = |it: &&Problem| !found.own_edits.contains(&it.file) && &*it.file != ".";
    for Problem { file, problem } in found.problems.iter().filter(is_listed) {
        lines.push(format!("  {}: {}", line(file, 300), line(problem, 300)));
    }
    if !found.own_edits.is_empty() {
        lines.push("Your own edits:".into());
    }
    for Problem { file, problem } in found
        .problems
        .iter()
        .filter(|it| found.own_edits.contains(&it.file))
    {
        lines.push(format!("  {}: {}", line(file, 300), line(problem, 300)));
    }
    let exempt = found
        .exempt
        .iter()
        .map(|it| format!("{} ({})", line(&it.file, 300), it.by));
    lines.extend(
        (!found.exempt.is_empty()).then(|| format!("Needing no review: {}.", listing(exempt))),
    );
    for Missing { what, command } in &found.missing {
        let place = if command.starts_with('/') {
            " in OpenCode"
        } else {
            ""
        };
        lines.push(format!(
            "Missing: {}. Run `{command}`{place}.",
            line(what, 600)
        ));
    }
    lines
}

//! `pawl verify`.

use anyhow::Result;
use workflow::rules::sending::Judged;
use workflow::text::{count, listing};
use workflow::views::{BranchView, Missing, Problem, Verification};

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::capabilities::text::line;
use crate::views::pull_request;

const COMMITS_SHOWN: usize = 50;

#[derive(clap::Args)]
pub struct Options {
    /// Count changes that passed by a waiver.
    #[arg(long)]
    allow_waived: bool,
    /// Judge the index alone, as a commit hook should.
    #[arg(long)]
    staged: bool,
    /// Judge the commits since this ref, by the receipts in them.
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    base: Option<String>,
    /// Where those commits end. By default, at HEAD.
    #[arg(long, value_name = "REF", requires = "base")]
    tip: Option<String>,
}

pub fn verify(options: &Options, json: bool) -> Result<bool> {
    if let Some(base) = &options.base {
        let tip = options.tip.as_deref().unwrap_or("HEAD");
        let app = open()?;
        let view = app.verify_branch(base, tip, options.allow_waived)?;
        let mut lines = of_branch(&view);
        if let Some(first) = view.commits.iter().find(|it| !it.problems.is_empty())
            && let Some(main) = app.project().git.main_line_with(&first.commit)?
        {
            let commit = first.commit.short();
            lines.push(format!(
                "{commit} is on {main} already. If your base is behind, try `--base {main}`."
            ));
        }
        say_either(json, &view, &lines.join("\n"));
        return Ok(view.found.verified);
    }
    let judged = match options.staged {
        true => Judged::Staged,
        false => Judged::Uncommitted,
    };
    let found = open()?.verify(judged, options.allow_waived)?;
    say_either(json, &found, &words(&found, options.staged).join("\n"));
    Ok(found.verified)
}

fn of_branch(view: &BranchView) -> Vec<String> {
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
        " in OpenCode or `pawl claude`"
    } else {
        ""
    };
    format!("Missing: {}. Run `{command}`{place}.", line(what, 600))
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
    for Problem { file, problem, .. } in found.problems.iter().filter(is_listed) {
        lines.push(format!("  {}: {}", line(file, 300), line(problem, 300)));
    }
    if !found.own_edits.is_empty() {
        lines.push("Your own edits:".into());
    }
    for Problem { file, problem, .. } in found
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
    lines.extend(found.missing.iter().map(missing));
    lines
}

//! `pawl verify`.

use anyhow::Result;
use serde_json::json;
use workflow::calls::{Inquiry, Query, Version};
use workflow::config::KeptConfig;
use workflow::ids::TreeId;
use workflow::text::{count, listing};
use workflow::views::{Missing, Problem, Verification};

use super::context::open;
use crate::capabilities::config;
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::terminal::say_either;
use crate::capabilities::text::{decode, line};

/// How far back it looks for receipts.
const RUNS_SEARCHED: u32 = 200;

#[derive(clap::Args)]
pub struct Options {
    /// Count changes that passed by a waiver.
    #[arg(long)]
    allow_waived: bool,
    /// Judge the index alone, as a commit hook should.
    #[arg(long)]
    staged: bool,
}

/// `pawl.json` as it is in `tree`. Where that is as in `working`, the file on disk is read, which
/// may be ignored or a link.
pub fn config_in(project: &Project, tree: &TreeId, working: &TreeId) -> Result<Option<KeptConfig>> {
    let object = project.git.object_at(tree, CONFIG_FILE)?;
    if object == project.git.object_at(working, CONFIG_FILE)? {
        let is_there = project.root.join(CONFIG_FILE).exists();
        return is_there.then(|| config::load(&project.root)).transpose();
    }
    let read = |id: String| {
        let source = decode(&project.git.stored(&id)?);
        config::typed(&config::parse(
            CONFIG_FILE,
            &source,
            Some(config::schema()?),
        )?)
    };
    object.map(read).transpose()
}

pub fn verify(options: &Options, json: bool) -> Result<bool> {
    let app = open()?;
    let (project, git) = (app.project(), &app.project().git);
    let (working, committed) = (git.snapshot()?, TreeId(git.head_tree()?));
    let version =
        |tree: TreeId| config_in(project, &tree, &working).map(|config| Version { tree, config });
    let inquiry = Inquiry {
        tree: version(working.clone())?,
        index: version(git.staged()?)?,
        // A committed file that can't be read exempts nothing, and the change may be what mends it.
        head: match version(committed.clone()) {
            Ok(version) => version,
            Err(_) => Version {
                tree: committed,
                config: Some(config::typed(&json!({}))?),
            },
        },
        is_staged: options.staged,
        allow_waived: options.allow_waived,
    };
    let runs = app.runs(&app.store().runs(RUNS_SEARCHED)?)?;
    let found: Verification = app.query(&Query::Verify(runs, inquiry))?;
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

//! `pawl commit`.

use anyhow::{Result, bail, ensure};
use serde_json::json;
use workflow::ids::{FilePath, TreeId};
use workflow::model::Head;
use workflow::rules::{own_files, recorded};
use workflow::text::{count, listing, name};
use workflow::views::CommitPlan;

use super::check;
use super::context::{open, open_to_write, require_person};
use crate::capabilities::terminal::say_either;
use crate::capabilities::text::line;
use crate::machine::{App, Committed, Wanted};

#[derive(clap::Args)]
pub struct Options {
    /// By default, drafted from the request. Repeat it for more paragraphs.
    #[arg(long, short, allow_hyphen_values = true)]
    message: Vec<String>,
    /// Make this branch, and switch to it first.
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
}

pub fn commit(options: &Options, json: bool) -> Result<()> {
    let message = (!options.message.is_empty()).then(|| options.message.join("\n\n"));
    ensure!(
        message.as_ref().is_none_or(|it| !it.trim().is_empty()),
        "The message is empty. Give one with -m, or leave -m out."
    );
    let is_person = require_person().is_ok();
    let app = if is_person { open_to_write()? } else { open()? };
    let git = &app.project().git;
    git.require_no_operation()?;
    let (head, mut plan) = (git.head()?, app.commit_plan()?);
    if !is_person {
        let (leave, _) = recorded::of_leave_to_commit(&plan.onto, &plan.grounds.tree);
        let refusal =
            "From an agent's shell or a check, this command is refused without the person's yes.";
        ensure!(app.store().recorded(&leave)?.is_some(), refusal);
    }
    ensure!(!plan.files.is_empty(), plan.nothing().join("\n"));
    let mut lines = Vec::new();
    if !plan.unchecked.is_empty() {
        (plan, lines) = checked(&app, &plan)?;
    }

    let (before, branch) = (git.snapshot()?, options.branch.as_deref());
    let made = app.commit(&head, &plan, Wanted { message, branch });
    let mut touched = touched_since(&app, &before)?;
    let made = match made {
        Err(error) if touched.is_empty() => return Err(error),
        Err(error) => bail!("{error:#}. {}", by_a_hook(&touched)),
        Ok(made) => made,
    };
    touched.retain(|it| !made.rewritten.contains(it));
    plan.left_out
        .retain(|it| !made.rewritten.contains(&it.file));
    let branch = git.head()?.branch;
    lines.extend(words(&plan, &made, branch.as_deref()));
    lines.extend(doubts(&head, &made));
    lines.extend((!touched.is_empty()).then(|| by_a_hook(&touched)));
    let Committed {
        commit, rewritten, ..
    } = &made;
    let fields = json!({
        "commit": commit.id, "branch": branch, "subject": commit.subject(), "files": commit.files,
        "receipt": commit.receipt(), "left_out": plan.left_out, "rewritten": rewritten, "touched": touched,
    });
    say_either(json, &fields, &lines.join("\n"));
    Ok(())
}

/// The same plan once its checks have passed, and what they came to.
fn checked(app: &App, plan: &CommitPlan) -> Result<(CommitPlan, Vec<String>)> {
    let lines = check::words(&app.check_exactly(&plan.grounds.tree, &plan.unchecked)?);
    let after = app.commit_plan()?;
    ensure!(
        (&after.onto, &after.grounds.tree) == (&plan.onto, &plan.grounds.tree),
        "The work changed while the checks ran, so nothing was committed. `pawl verify` says how it stands."
    );
    let without = match listing(plan.left_out.iter().map(|it| &it.file)) {
        files if files.is_empty() => String::new(),
        files => format!(" It may need what would be left out: {files}."),
    };
    ensure!(
        after.unchecked.is_empty(),
        "Nothing was committed, as the checks fail on the reviewed work.{without}\n{}",
        lines.join("\n")
    );
    Ok((after, lines))
}

fn touched_since(app: &App, before: &TreeId) -> Result<Vec<FilePath>> {
    let git = &app.project().git;
    let changes = git.changes(before, &git.snapshot()?)?;
    Ok(changes.into_iter().map(|it| it.path).collect())
}

fn by_a_hook(files: &[FilePath]) -> String {
    format!(
        "A hook rewrote {} in your files. That is uncommitted, and no review covers it.",
        listing(files)
    )
}

fn words(plan: &CommitPlan, made: &Committed, branch: Option<&str>) -> Vec<String> {
    let (commit, place) = (&made.commit, branch.unwrap_or("a detached HEAD"));
    let (own, files): (Vec<_>, Vec<_>) = commit
        .files
        .iter()
        .partition(|it| own_files::is_installed(&it.path));
    let own = (!own.is_empty()).then(|| format!("{} of Pawl's", count(own.len(), "file")));
    let files = listing(files.iter().map(ToString::to_string).chain(own));
    let mut lines = vec![
        format!(
            "Committed {} on {place}: {}",
            commit.id.short(),
            line(commit.subject(), 200)
        ),
        format!("Changed: {}.", line(&files, 2000)),
    ];
    if let Some(receipt) = commit.receipt() {
        let grounds = &receipt.grounds;
        let checks = grounds
            .checks
            .iter()
            .map(|it| format!("{} {}", it.name, name(it.status)));
        let none = grounds.checks.is_empty().then(|| "no check ran".into());
        let review = grounds
            .reviews
            .iter()
            .any(|it| it.passed)
            .then(|| "review passed".into());
        lines.push(format!(
            "Receipt: {}.",
            listing(checks.chain(none).chain(review))
        ));
        let waived = listing(grounds.waived());
        lines.extend((!waived.is_empty()).then(|| {
            format!("Waived, so that `pawl verify --base` needs `--allow-waived`: {waived}.")
        }));
    }
    let mut left_out = plan.left_out_lines();
    lines.extend((!left_out.is_empty()).then(|| "Left out:".into()));
    lines.append(&mut left_out);
    lines
}

/// What the person must know, or do next.
fn doubts(head: &Head, made: &Committed) -> Vec<String> {
    let review = match &head.commit {
        Some(parent) => format!(
            " `/pawl review {}` in the chat of OpenCode or of `pawl claude` supplies one.",
            parent.short()
        ),
        None => String::new(),
    };
    let rewritten = listing(&made.rewritten);
    let hook = match (made.commit.receipt(), rewritten.is_empty()) {
        (Some(_), true) => None,
        (Some(_), false) => Some(format!(
            "A hook then committed {rewritten}, with no receipt.{review}"
        )),
        (None, true) => Some(format!(
            "A hook changed the message, so the commit has no receipt.{review}"
        )),
        (None, false) => Some(format!(
            "A hook rewrote or staged {rewritten}. That was neither checked nor reviewed, so the commit has no receipt.{review}"
        )),
    };
    let staged = listing(&made.still_staged);
    let staged = (!staged.is_empty()).then(|| format!("Still staged as you had it, which lacks this commit's change: {staged}. Stage it again, or your next commit undoes that."));
    let lacking = (made.lacking > 0).then(|| {
        let commits = count(made.lacking, "earlier commit");
        format!(
            "The same review covers {commits}. `pawl approve --receipts` adds the receipt there."
        )
    });
    [hook, staged, lacking].into_iter().flatten().collect()
}

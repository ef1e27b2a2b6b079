//! `pawl verify --base`: what a branch proves, and what would supply the rest.

use std::collections::BTreeSet;

use workflow::calls::{Branch, Flow, Trees};
use workflow::config::Config;
use workflow::ids::FilePath;
use workflow::model::{Head, Run};
use workflow::paths::CONFIG_FILE;
use workflow::rules::own_files;
use workflow::text::{count, listing};
use workflow::views::{BranchView, CommitView, Missing, Problem, Verification};

use super::commits::{self, Flaw, Judged};
use super::rejections::Rejections;
use super::tree::lack;
use super::{chain, tip, weakening};

fn weakened(branch: &Branch) -> Option<String> {
    if let Some(why) = &branch.unreadable {
        return Some(format!(
            "the base's checks are unknown, as its pawl.json can't be read: {why}"
        ));
    }
    let none = Config::default();
    let how = listing(weakening::of(
        branch.fork.config.as_ref()?,
        branch.tip.config.as_deref().unwrap_or(&none),
    ));
    (!how.is_empty()).then(|| format!("the branch weakens pawl.json: it {how}"))
}

/// The edits that the latest review of the tip took in, and that no commit holds.
fn uncommitted(git: &dyn Trees, runs: &[Run], branch: &Branch) -> Flow<Option<Missing>> {
    if branch.tip_name.is_some() || branch.is_checked_out() {
        return Ok(None);
    }
    let is_of_tip = |head: &Head| git.tree_of(head).is_ok_and(|it| it == branch.tip.tree);
    let run = chain::latest_of_commits(runs).filter(|it| it.tree.head.iter().any(is_of_tip));
    let Some(receipt) = run.and_then(|it| it.receipt(it.done().last()?)) else {
        return Ok(None);
    };
    let since = git.changes(&receipt.after, &branch.working)?;
    let mut edits = own_files::beyond(git, &branch.tip.tree, &branch.working)?;
    edits.retain(|it| !it.is_among(&since));
    let files = listing(edits.iter().map(|it| &it.path));
    Ok((!edits.is_empty()).then(|| Missing {
        what: format!("a commit of {files}, which the review took in (or stash or ignore that, and review again)"),
        command: "pawl commit".into(),
    }))
}

/// What would give this many commits a receipt.
fn review(git: &dyn Trees, runs: &[Run], branch: &Branch, commits: usize) -> Flow<Missing> {
    let base = &branch.name;
    if branch.has_other_forks {
        return Ok(Missing {
            what: format!(
                "one commit for a review to start from, as {base} and the branch have each merged a part of the other"
            ),
            command: format!("git merge {base}"),
        });
    }
    if branch.fork.tree == branch.tip.tree {
        return Ok(Missing {
            what: "a change to review, as these commits cancel out and can be dropped".into(),
            command: format!("git rebase -i {base}"),
        });
    }
    let place = branch
        .tip_name
        .iter()
        .map(|it| format!(", with {it} checked out"));
    Ok(uncommitted(git, runs, branch)?.unwrap_or(Missing {
        what: format!(
            "a review of {}{}",
            count(commits, "commit"),
            String::from_iter(place)
        ),
        command: format!("/pawl review {base}"),
    }))
}

pub fn verify(git: &dyn Trees, runs: &[Run], branch: &Branch) -> Flow<BranchView> {
    let (base, mut judged) = (&branch.name, commits::judge(git, branch)?);
    let [fork, tip] = [&branch.fork.tree, &branch.tip.tree];
    let changed = git.changes(fork, tip)?;
    let rejections = Rejections::between(git, runs, [fork, tip], &changed)?;
    for it in &mut judged {
        if let Some(why) = rejections.of(&it.commit.files) {
            it.flaw = Some(Flaw::Unreviewed(why));
        }
    }
    let allow_waived = format!("pawl verify --base {base} --allow-waived");
    let weakened = weakened(branch).filter(|_| !branch.allow_waived);
    let mut found = Verification {
        judged_nothing: judged.is_empty(),
        ..Verification::default()
    };
    let is_unreviewed = |it: &&Judged| matches!(it.flaw, Some(Flaw::Unreviewed(_)));
    if let unreviewed @ 1.. = judged.iter().filter(is_unreviewed).count() {
        found.missing.push(review(git, runs, branch, unreviewed)?);
    }
    let (mut commits, mut proven) = (Vec::new(), BTreeSet::<&FilePath>::new());
    for Judged {
        commit,
        receipt,
        flaw,
    } in &judged
    {
        let flaw = match flaw {
            Some(Flaw::Unreviewed(why)) => Some(why.clone()),
            Some(Flaw::Waived(why)) if !branch.allow_waived => {
                lack(
                    &mut found,
                    "evidence that rests on no waiver".into(),
                    &allow_waived,
                );
                Some(why.clone())
            }
            Some(Flaw::Newer(version)) => {
                lack(
                    &mut found,
                    "a newer Pawl".into(),
                    "npm install --global opencode-pawl",
                );
                Some(format!(
                    "its receipt has version {version}, which this Pawl can't read"
                ))
            }
            _ => None,
        };
        let paths = || commit.files.iter().map(|it| &it.path);
        let of_all = flaw.iter().flat_map(|why| paths().map(move |it| (it, why)));
        let of_config = paths()
            .find(|it| &***it == CONFIG_FILE)
            .zip(weakened.as_ref());
        found
            .problems
            .extend(of_all.chain(of_config).map(|(file, why)| Problem {
                commit: Some(commit.id.clone()),
                ..Problem::new(file.clone(), why.clone())
            }));
        proven.extend(paths());
        commits.push(CommitView {
            commit: commit.id.clone(),
            subject: commit.subject().into(),
            files: commit.files.clone(),
            receipt: receipt.clone(),
            problems: flaw
                .iter()
                .chain(of_config.map(|it| it.1))
                .cloned()
                .collect(),
        });
    }
    if let Some(why) = weakened {
        // It may be a link, so that no commit changes the file itself.
        if found.problems.iter().all(|it| it.problem != why) {
            found.problems.push(Problem::new(CONFIG_FILE.into(), why));
        }
        let what = "the base's pawl.json, or a maintainer's yes to the new one";
        lack(&mut found, what.into(), &allow_waived);
    }
    for it in &found.problems {
        proven.remove(&it.file);
    }
    found.proven = proven.into_iter().cloned().collect();

    let mut checks = Vec::new();
    if !found.judged_nothing {
        checks = tip::checks(git, runs, branch, &judged, &changed)?;
        let missing = tip::lack(branch, &checks, &allow_waived);
        found.no_check_applies = checks.is_empty() && missing.is_none();
        if let Some(Missing { what, command }) = missing {
            found.problems.push(Problem {
                commit: branch.commits.last().map(|it| it.id.clone()),
                ..Problem::new(Problem::WHOLE.into(), format!("it lacks {what}"))
            });
            lack(&mut found, what, &command);
        }
    }
    found.verified = found.problems.is_empty();
    Ok(BranchView {
        found,
        base: base.clone(),
        tree: branch.tip.tree.clone(),
        commits,
        checks,
    })
}

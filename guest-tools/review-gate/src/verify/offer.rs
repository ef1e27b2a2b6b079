//! Receipts for commits that were made by hand or have changed, once a review has covered them.
//!
//! The reviewer saw the branch as one change, so no part of it may count without the rest. Each new
//! receipt needs the patches up to the next one's, and the last needs the first's.

use workflow::calls::{Branch, Flow, Inquiry, NextCommit, Trees, Version};
use workflow::ids::PatchId;
use workflow::model::{CommitReceipt, Grounds, Run};
use workflow::rules::{together, trailers};
use workflow::views::{Problem, ReceiptOffer, Rewording};

use super::commits::{self, Judged};
use super::fitting;
use super::tree::Hearing;

/// What covers all that leads from the fork to this tree, or else why nothing does.
fn cover(
    git: &dyn Trees,
    runs: &[Run],
    fork: &Version,
    version: &Version,
) -> Flow<Result<Grounds, Vec<Problem>>> {
    let inquiry = Inquiry {
        head: fork.clone(),
        tree: version.clone(),
        index: version.clone(),
        is_staged: false,
        allow_waived: true,
    };
    let hearing = Hearing::of(git, runs, &inquiry, version)?;
    let explanation = hearing.explain(fitting::take_out)?;
    let (used, mut problems) = (
        explanation.used(),
        hearing.problems_of(&explanation.rest, &explanation)?,
    );
    let shortfalls = used.iter().filter_map(|it| hearing.shortfall(it, true));
    problems.extend(shortfalls.map(|(why, _)| Problem::new(Problem::WHOLE.into(), why)));
    Ok(match problems.is_empty() {
        true => Ok(hearing.grounds(&used, &explanation.exempt)?.0),
        false => Err(problems),
    })
}

/// The last receipt with the results on the tip's tree, where a rebase or a merge has left none that has them.
fn renewed(
    git: &dyn Trees,
    runs: &[Run],
    branch: &Branch,
    judged: &[Judged],
) -> Flow<Option<Rewording>> {
    let mut receipts = judged
        .iter()
        .filter_map(|it| Some((it.commit, it.receipt.clone()?)));
    let is_current = receipts
        .clone()
        .any(|it| it.1.grounds.tree == branch.tip.tree);
    let Some((commit, mut receipt)) = receipts.next_back().filter(|_| !is_current) else {
        return Ok(None);
    };
    let Ok(Grounds { tree, checks, .. }) = cover(git, runs, &branch.fork, &branch.tip)? else {
        return Ok(None);
    };
    (receipt.grounds.tree, receipt.grounds.checks) = (tree, checks);
    Ok(Some(Rewording {
        commit: commit.id.clone(),
        message: trailers::with_receipt(&commit.message, &receipt),
    }))
}

pub fn of(
    git: &dyn Trees,
    runs: &[Run],
    branch: &Branch,
    next: Option<&NextCommit>,
) -> Flow<ReceiptOffer> {
    let (judged, mut offer) = (commits::judge(git, branch)?, ReceiptOffer::default());
    let all = Vec::from_iter(&judged);
    let mut ring: Vec<(&PatchId, Option<&Judged>)> = Vec::new();
    for it in together::commits(all, |it| it.flaw.is_none(), |it| &it.commit.files, &[]) {
        ring.extend(
            it.commit
                .patch
                .iter()
                .map(|patch| (patch, it.flaw.as_ref().and(Some(it)))),
        );
    }
    if ring.is_empty() {
        offer.commits.extend(renewed(git, runs, branch, &judged)?);
        return Ok(offer);
    }
    let mut covered = cover(git, runs, &branch.fork, &branch.tip)?;
    if let (Err(_), Some(next)) = (&covered, next) {
        covered = cover(git, runs, &branch.fork, &next.version)?;
        let rest = git.changes(&branch.tip.tree, &next.version.tree)?;
        offer.uncommitted = rest.into_iter().map(|it| it.path).collect();
        ring.push((&next.patch, None));
    }
    let grounds = match covered {
        Ok(grounds) => grounds,
        Err(obstacles) => return Ok(ReceiptOffer { obstacles, ..offer }),
    };
    for (at, (patch, judged)) in ring.iter().enumerate() {
        let Some(Judged { commit, .. }) = judged else {
            continue;
        };
        let mut needs = Vec::new();
        for (other, gets_one) in ring.iter().cycle().skip(at + 1).take(ring.len() - 1) {
            needs.push(other.short());
            if gets_one.is_some() {
                break;
            }
        }
        let (patch, grounds) = ((*patch).clone(), grounds.clone());
        let message = trailers::with_receipt(
            &commit.message,
            &CommitReceipt {
                patch,
                needs,
                grounds,
            },
        );
        if message.trim_end() != commit.message.trim_end() {
            let commit = commit.id.clone();
            offer.commits.push(Rewording { commit, message });
        }
    }
    Ok(offer)
}

//! Whether the base's checks and the branch's own have passed on the tip's tree.

use workflow::calls::{Branch, Flow, Trees, Version};
use workflow::config::{Check, When};
use workflow::ids::TreeId;
use workflow::model::{CheckClaim, CheckStanding, FileChange, Run};
use workflow::paths;
use workflow::rules::checks::relevant;
use workflow::views::{Missing, TipCheck};

use super::checked;
use super::commits::Judged;

fn checks_of(version: &Version) -> impl Iterator<Item = &Check> {
    version.config.iter().flat_map(|it| &it.checks)
}

/// What a receipt for the tip's tree says of a check, or else the latest that tells of it, and of which tree.
fn claim<'a>(
    judged: &'a [Judged],
    tip: &TreeId,
    check: &Check,
) -> Option<(&'a Judged<'a>, &'a TreeId, &'a CheckClaim)> {
    let id = check.id();
    let claims = judged.iter().filter_map(|it| {
        let grounds = &it.receipt.as_ref()?.grounds;
        Some((
            it,
            &grounds.tree,
            grounds.checks.iter().find(|it| it.id == id)?,
        ))
    });
    claims.max_by_key(|(_, tree, _)| *tree == tip)
}

/// A check with `paths` was not due again, if the branch went on from its tree without touching them.
fn holds_for_tip(git: &dyn Trees, branch: &Branch, tree: &TreeId, due: &[&Check]) -> Flow<bool> {
    if *tree == branch.tip.tree {
        return Ok(true);
    }
    if due.iter().any(|it| it.paths.is_empty()) || branch.commits.iter().all(|it| it.tree != *tree)
    {
        return Ok(false);
    }
    let concerns = |file: &FileChange| {
        due.iter()
            .any(|it| paths::any_matches(&it.paths, &file.path))
    };
    Ok(!git.changes(tree, &branch.tip.tree)?.iter().any(concerns))
}

/// Each that the branch calls for, or that is known to fail on it. What Pawl has seen on this
/// machine goes before what a receipt says.
pub fn checks(
    git: &dyn Trees,
    runs: &[Run],
    branch: &Branch,
    judged: &[Judged],
    changed: &[FileChange],
) -> Flow<Vec<TipCheck>> {
    let (tree, versions) = (&branch.tip.tree, [&branch.base, &branch.tip]);
    let configs = versions.iter().filter_map(|it| it.config.as_ref());
    let due =
        Vec::from_iter(configs.flat_map(|it| relevant(it, changed, &[When::Task, When::End])));
    let mut found: Vec<TipCheck> = Vec::new();
    for check in versions.into_iter().flat_map(checks_of) {
        if found.iter().any(|it| it.check.id() == check.id()) {
            continue;
        }
        let seen = checked::standing(git, runs, tree, check)?;
        let due = Vec::from_iter(due.iter().filter(|it| it.id() == check.id()));
        if due.is_empty() && seen != CheckStanding::Failed {
            continue;
        }
        let mut standing = TipCheck {
            check: check.clone(),
            status: seen,
            tests: checked::tests(git, runs, tree, check)?,
            commit: None,
            base_only: checks_of(&branch.tip).all(|own| own.id() != check.id()),
        };
        match (seen, claim(judged, tree, check)) {
            (CheckStanding::Unknown, Some((by, on, claim)))
                if holds_for_tip(git, branch, on, &due)? =>
            {
                (standing.status, standing.tests) = (claim.status, claim.tests);
                standing.commit = Some(by.commit.id.clone());
            }
            (CheckStanding::Failed, Some((.., claim))) if claim.status == CheckStanding::Waived => {
                standing.status = CheckStanding::Waived;
            }
            _ => {}
        }
        found.push(standing);
    }
    Ok(found)
}

pub fn lack(branch: &Branch, checks: &[TipCheck], allow_waived: &str) -> Option<Missing> {
    let command = match branch.is_checked_out() && checks.iter().all(|it| !it.base_only) {
        true => "pawl check".into(),
        false => match &branch.tip_name {
            Some(tip) => format!("pawl check --base {} --tip {tip}", branch.name),
            None => format!("pawl check --base {}", branch.name),
        },
    };
    let has_checks = checks_of(&branch.base)
        .chain(checks_of(&branch.tip))
        .next()
        .is_some();
    let standings = Vec::from_iter(checks.iter().map(|it| (it.label(), it.status)));
    let waive = (!branch.allow_waived).then_some(allow_waived);
    checked::lack(
        has_checks.then_some(&standings),
        "the tip's tree",
        &command,
        waive,
    )
}

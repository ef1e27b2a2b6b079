//! Whether each commit of a branch is a reviewed patch, by its own receipt.

use std::collections::BTreeMap;

use workflow::calls::{Branch, Flow, Trees};
use workflow::config::Config;
use workflow::ids::PatchId;
use workflow::model::{CommitReceipt, Exempt, ExemptClaim, LoggedCommit, claim_id};
use workflow::rules::own_files;
use workflow::rules::trailers::{self, Unreadable};
use workflow::text::listing;

/// Why a commit does not count.
pub enum Flaw {
    Unreviewed(String),
    Waived(String),
    /// Its receipt has this version.
    Newer(String),
}

/// One commit, judged.
pub struct Judged<'a> {
    pub commit: &'a LoggedCommit,
    pub receipt: Option<CommitReceipt>,
    pub flaw: Option<Flaw>,
}

/// For a commit with no receipt that is for its patch.
fn why_none(commit: &LoggedCommit) -> Flaw {
    let why = match trailers::read(&commit.message).as_slice() {
        [.., Err(Unreadable::Newer(version))] => return Flaw::Newer(version.clone()),
        [] if commit.parents.len() > 1 => {
            "it is a merge with edits of its own, such as a conflict resolved by hand, and has no receipt"
        }
        [] => "it has no receipt",
        [Err(_)] => "its receipt has been edited or cut short",
        [Ok(_)] => {
            "its receipt is for another patch: the commit was amended or had a conflict resolved, or the receipt was copied"
        }
        several => &format!(
            "it is a squash of {} receipts, and none is for the patch that they make together",
            several.len()
        ),
    };
    Flaw::Unreviewed(why.into())
}

fn is_granted(config: &Config, claim: &ExemptClaim) -> bool {
    let is_its = |pattern: &String| Some(claim_id([&**pattern])) == claim.id;
    match claim.by {
        Exempt::LowRisk => !config.review.always_adversary,
        Exempt::Generated => config.generated.iter().any(is_its),
        Exempt::LockFile | Exempt::PawlsOwn | Exempt::FirstConfig | Exempt::AddedCheck => true,
    }
}

/// The patches on a branch, by their short ids. A commit that is there twice needs the others twice.
#[derive(Default)]
struct Company {
    present: BTreeMap<String, usize>,
    /// How often a patch with these needs has called for one of them.
    needed: BTreeMap<(PatchId, Vec<String>, String), usize>,
}

impl Company {
    fn of(commits: &[LoggedCommit]) -> Self {
        let mut company = Self::default();
        for patch in commits.iter().flat_map(|it| &it.patch) {
            *company.present.entry(patch.short()).or_default() += 1;
        }
        company
    }

    fn flaw_in(&mut self, receipt: &CommitReceipt) -> Option<Flaw> {
        let why = receipt.needs.iter().find_map(|other| {
            let key = (receipt.patch.clone(), receipt.needs.clone(), other.clone());
            let needed = self.needed.entry(key).or_default();
            *needed += 1;
            match self.present.get(other) {
                None => Some("that is uncommitted, changed or gone"),
                Some(present) => (*present < *needed).then_some("and is repeated without it"),
            }
        })?;
        let why = format!("it was reviewed as one change with a patch {why}");
        Some(Flaw::Unreviewed(why))
    }
}

fn flaw_in(receipt: &CommitReceipt, config: &Config) -> Option<Flaw> {
    if let Some(claim) = receipt
        .grounds
        .exempt
        .iter()
        .find(|it| !is_granted(config, it))
    {
        let what = claim.name.as_deref().unwrap_or("it");
        return Some(Flaw::Unreviewed(format!(
            "no reviewer saw {what} ({}), which the base's pawl.json does not allow",
            claim.by
        )));
    }
    let waived = listing(receipt.grounds.waived());
    (!waived.is_empty()).then(|| Flaw::Waived(format!("it passed only by a waiver: {waived}")))
}

fn needs_receipt(git: &dyn Trees, commit: &LoggedCommit) -> Flow<bool> {
    for file in &commit.files {
        if !own_files::is_pawls(git, file)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn judge<'a>(git: &dyn Trees, branch: &'a Branch) -> Flow<Vec<Judged<'a>>> {
    let (default, commits) = (Config::default(), &branch.commits);
    let config = branch.base.config.as_ref().or(branch.tip.config.as_ref());
    let config = config.map_or(&default, |it| it);
    let mut company = Company::of(commits);
    let one = |commit: &'a LoggedCommit| {
        let receipt = commit.receipt();
        let flaw = match &receipt {
            Some(receipt) => company
                .flaw_in(receipt)
                .or_else(|| flaw_in(receipt, config)),
            None => needs_receipt(git, commit)?.then(|| why_none(commit)),
        };
        Ok(Judged {
            commit,
            receipt,
            flaw,
        })
    };
    commits.iter().map(one).collect()
}

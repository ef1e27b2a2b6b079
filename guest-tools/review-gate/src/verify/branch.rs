//! `pawl verify --base`: whether each commit of a branch is a reviewed patch, by its own receipt.

use std::collections::{BTreeMap, BTreeSet};

use workflow::calls::{Branch, Flow, Trees};
use workflow::config::Config;
use workflow::ids::{FilePath, PatchId};
use workflow::model::{CommitReceipt, Exempt, ExemptClaim, LoggedCommit, Run, claim_id};
use workflow::paths::CONFIG_FILE;
use workflow::rules::own_files;
use workflow::rules::trailers::{self, Unreadable};
use workflow::text::{count, listing};
use workflow::views::{BranchView, CommitView, Missing, Problem, Verification};

use super::tree::lack;
use super::{tip, weakening};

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
    /// How often a patch has called for another.
    needed: BTreeMap<(PatchId, String), usize>,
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
            let key = (receipt.patch.clone(), other.clone());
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

fn weakened(Branch { fork, tip, .. }: &Branch) -> Option<String> {
    let none = Config::default();
    let how = listing(weakening::of(
        fork.config.as_ref()?,
        tip.config.as_deref().unwrap_or(&none),
    ));
    (!how.is_empty()).then(|| format!("the branch weakens pawl.json: it {how}"))
}

pub fn verify(git: &dyn Trees, runs: &[Run], branch: &Branch) -> Flow<BranchView> {
    let (base, judged) = (&branch.name, judge(git, branch)?);
    let allow_waived = format!("pawl verify --base {base} --allow-waived");
    let weakened = weakened(branch).filter(|_| !branch.allow_waived);
    let mut found = Verification {
        judged_nothing: judged.is_empty(),
        ..Verification::default()
    };
    let (mut commits, mut proven) = (Vec::new(), BTreeSet::<&FilePath>::new());
    let is_unreviewed = |it: &&Judged| matches!(it.flaw, Some(Flaw::Unreviewed(_)));
    let unreviewed = count(judged.iter().filter(is_unreviewed).count(), "commit");
    for Judged {
        commit,
        receipt,
        flaw,
    } in &judged
    {
        let flaw = match flaw {
            Some(Flaw::Unreviewed(why)) if branch.fork.tree == branch.tip.tree => {
                let what = "a change to review, as these commits cancel out and can be dropped";
                lack(&mut found, what.into(), &format!("git rebase -i {base}"));
                Some(why.clone())
            }
            Some(Flaw::Unreviewed(why)) => {
                lack(
                    &mut found,
                    format!("a review of {unreviewed}"),
                    &format!("/pawl review {base}"),
                );
                Some(why.clone())
            }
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
        checks = tip::checks(git, runs, branch, &judged)?;
        let missing = tip::lack(branch, &checks, &allow_waived);
        found.no_check_applies = checks.is_empty() && missing.is_none();
        if let Some(Missing { what, command }) = missing {
            found.problems.push(Problem {
                commit: branch.commits.last().map(|it| it.id.clone()),
                ..Problem::new(".".into(), format!("it lacks {what}"))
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

//! `pawl verify`: whether whole, reviewed patches lead from the last commit to a tree, and the
//! checks have passed on that tree.

use workflow::calls::{Flow, Inquiry, Trees, Version};
use workflow::config::{Check, Config, When};
use workflow::model::{CheckStanding, FileChange, Run};
use workflow::paths;
use workflow::rules::checks;
use workflow::views::{Missing, Problem, Verification};

use super::checked;
use super::rejections::Rejections;

pub const ALLOW_WAIVED: &str = "pawl verify --allow-waived";

/// One tree before the judge.
pub struct Hearing<'a> {
    pub git: &'a dyn Trees,
    pub runs: &'a [Run],
    pub inquiry: &'a Inquiry,
    pub version: &'a Version,
    pub changed: Vec<FileChange>,
    pub rejections: Rejections<'a>,
    pub is_index: bool,
}

pub fn verify(git: &dyn Trees, runs: &[Run], inquiry: &Inquiry) -> Flow<Verification> {
    let Inquiry {
        head,
        tree,
        index,
        is_staged,
        ..
    } = inquiry;
    let mut versions = match is_staged {
        true => vec![(index, true)],
        false if index.tree == tree.tree => vec![(tree, false)],
        false => vec![(tree, false), (index, true)],
    };
    versions.retain(|(version, _)| version.tree != head.tree);
    let mut found = Verification {
        judged_nothing: versions.is_empty(),
        ..Verification::default()
    };
    let mut lacks = Vec::new();
    for (version, is_index) in versions {
        let hearing = Hearing {
            is_index,
            ..Hearing::of(git, runs, inquiry, version)?
        };
        let standings = hearing.standings()?;
        found.no_check_applies |= standings.is_empty() && hearing.has_checks();
        let problems = found.problems.len();
        hearing.judge_patches(&standings, &mut found)?;
        let lack = hearing.lack_of_checks(&standings);
        lacks.extend(lack.filter(|_| found.problems.len() == problems));
    }
    for Missing { what, command } in lacks {
        if found.problems.is_empty() {
            let problem = format!("it lacks {what}");
            found
                .problems
                .push(Problem::new(Problem::WHOLE.into(), problem));
        }
        lack(&mut found, what, &command);
    }
    found.verified = found.problems.is_empty();
    Ok(found)
}

pub fn lack(found: &mut Verification, what: String, command: &str) {
    let command = command.into();
    let missing = Missing { what, command };
    if !found.missing.contains(&missing) {
        found.missing.push(missing);
    }
}

impl<'a> Hearing<'a> {
    pub fn of(
        git: &'a dyn Trees,
        runs: &'a [Run],
        inquiry: &'a Inquiry,
        version: &'a Version,
    ) -> Flow<Self> {
        let [base, tree] = [&inquiry.head.tree, &version.tree];
        let changed = git.changes(base, tree)?;
        Ok(Self {
            git,
            runs,
            inquiry,
            version,
            rejections: Rejections::between(git, runs, [base, tree], &changed)?,
            changed,
            is_index: false,
        })
    }

    /// An index may lack a first `pawl.json`.
    pub fn config(&self) -> Option<&Config> {
        let Inquiry { head, tree, .. } = self.inquiry;
        let first = tree.config.as_deref().filter(|_| head.config.is_none());
        self.version.config.as_deref().or(first)
    }

    /// The one that says what needs no review.
    pub fn committed(&self) -> Option<&Config> {
        self.inquiry.head.config.as_deref().or(self.config())
    }

    fn has_checks(&self) -> bool {
        self.config().is_some_and(|it| !it.checks.is_empty())
    }

    /// Each check that the change calls for, or that is known to fail on it.
    pub fn standings(&self) -> Flow<Vec<(Check, CheckStanding)>> {
        let (git, tree, working) = (self.git, &self.version.tree, &self.inquiry.tree.tree);
        let is_own = |file: &FileChange| paths::is_protected(&file.path);
        let stands_for_it = self.is_index && git.changes(tree, working)?.iter().all(is_own);
        let Some(config) = self.config() else {
            return Ok(Vec::new());
        };
        let due = checks::relevant(config, &self.changed, &[When::Task, When::End]);
        let mut standings = Vec::new();
        for check in &config.checks {
            let standing = match checked::standing(git, self.runs, tree, check)? {
                CheckStanding::Unknown if stands_for_it => {
                    checked::standing(git, self.runs, working, check)?
                }
                standing => standing,
            };
            if due.contains(check) || standing == CheckStanding::Failed {
                standings.push((check.clone(), standing));
            }
        }
        Ok(standings)
    }

    fn lack_of_checks(&self, standings: &[(Check, CheckStanding)]) -> Option<Missing> {
        let (tree, check) = match self.is_index {
            true => ("what is staged", "pawl check --staged"),
            false => ("this tree", "pawl check"),
        };
        let waive = (!self.inquiry.allow_waived).then_some(ALLOW_WAIVED);
        let named = Vec::from_iter(standings.iter().map(|(it, is)| (it.name.clone(), *is)));
        checked::lack(self.has_checks().then_some(&named), tree, check, waive)
    }
}

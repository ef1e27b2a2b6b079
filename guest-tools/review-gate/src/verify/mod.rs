//! `pawl verify`: whether whole, reviewed patches lead from the last commit to a tree, and the
//! checks have passed on that tree.

mod chain;
mod checked;
mod exemptions;
mod patches;

use workflow::calls::{Answer, Flow, Inquiry, Trees, Version};
use workflow::config::{Config, When};
use workflow::model::{FileChange, Run};
use workflow::paths;
use workflow::rules::checks;
use workflow::text::listing;
use workflow::views::{Missing, Problem, Verification};

use self::checked::Standing;

const ALLOW_WAIVED: &str = "pawl verify --allow-waived";

/// One tree before the judge.
struct Hearing<'a> {
    git: &'a dyn Trees,
    runs: &'a [Run],
    inquiry: &'a Inquiry,
    version: &'a Version,
    changed: Vec<FileChange>,
    is_index: bool,
}

/// `runs` are the project's latest, newest first.
pub fn verify(git: &dyn Trees, runs: &[Run], inquiry: &Inquiry) -> Flow<Answer> {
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
        let changed = git.changes(&head.tree, &version.tree)?;
        let hearing = Hearing {
            git,
            runs,
            inquiry,
            version,
            changed,
            is_index,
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
            found.problems.push(Problem {
                file: ".".into(),
                problem,
            });
        }
        lack(&mut found, what, &command);
    }
    found.verified = found.problems.is_empty();
    Ok(Answer::fields(found))
}

fn lack(found: &mut Verification, what: String, command: &str) {
    let command = command.into();
    let missing = Missing { what, command };
    if !found.missing.contains(&missing) {
        found.missing.push(missing);
    }
}

impl Hearing<'_> {
    /// An index may lack a first `pawl.json`.
    fn config(&self) -> Option<&Config> {
        let Inquiry { head, tree, .. } = self.inquiry;
        let first = tree.config.as_deref().filter(|_| head.config.is_none());
        self.version.config.as_deref().or(first)
    }

    fn has_checks(&self) -> bool {
        self.config().is_some_and(|it| !it.checks.is_empty())
    }

    /// Each check that the change calls for, or that is known to fail on it, by name.
    fn standings(&self) -> Flow<Vec<(String, Standing)>> {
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
                Standing::Unknown if stands_for_it => {
                    checked::standing(git, self.runs, working, check)?
                }
                standing => standing,
            };
            if due.contains(check) || standing == Standing::Failed {
                standings.push((check.name.clone(), standing));
            }
        }
        Ok(standings)
    }

    fn lack_of_checks(&self, standings: &[(String, Standing)]) -> Option<Missing> {
        let (tree, check) = match self.is_index {
            true => ("what is staged", "pawl check --staged"),
            false => ("this tree", "pawl check"),
        };
        let named = |wanted| {
            let fitting = standings.iter().filter(|(_, it)| *it == wanted);
            Some(listing(fitting.map(|(name, _)| name))).filter(|it| !it.is_empty())
        };
        let (what, command) = if !self.has_checks() {
            (
                "a check: add one under \"checks\" in pawl.json".into(),
                check,
            )
        } else if let Some(names) = named(Standing::Failed) {
            (
                format!("a pass of the checks that failed on {tree}: {names}"),
                check,
            )
        } else if let Some(names) = named(Standing::Unknown) {
            (
                format!("a run of these checks on exactly {tree}: {names}"),
                check,
            )
        } else {
            let names = named(Standing::Waived).filter(|_| !self.inquiry.allow_waived)?;
            (
                format!("a pass of the checks that were waived: {names}"),
                ALLOW_WAIVED,
            )
        };
        Some(Missing {
            what,
            command: command.into(),
        })
    }
}

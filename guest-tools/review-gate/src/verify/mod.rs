//! `pawl verify`: whether whole, reviewed patches lead from the last commit to a tree, and the
//! checks have passed on that tree.

mod chain;
mod checked;
mod exemptions;

use workflow::calls::{Answer, Flow, Inquiry, Trees, Version};
use workflow::config::{Config, When};
use workflow::ids::FilePath;
use workflow::model::{Fault, FileChange, Phase, Run, Status, Waiver};
use workflow::paths;
use workflow::rules::{checks, leftovers};
use workflow::text::{self, listing};
use workflow::views::{Missing, Problem, Verification};

use self::chain::{Link, Search};
use self::checked::Standing;

const UNREVIEWED: &str = "an agent's edit that never passed review";
const UNEXPLAINED: &str = "no finished task left it like this";
const REVIEW: &str = "/pawl review";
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

    /// Each check that the change calls for, by name.
    fn standings(&self) -> Flow<Vec<(String, Standing)>> {
        let (git, tree, working) = (self.git, &self.version.tree, &self.inquiry.tree.tree);
        let is_own = |file: &FileChange| paths::is_protected(&file.path);
        let stands_for_it = self.is_index && git.changes(tree, working)?.iter().all(is_own);
        let due = self
            .config()
            .map(|it| checks::relevant(it, &self.changed, &[When::Task, When::End]));
        let mut standings = Vec::new();
        for check in due.unwrap_or_default() {
            let standing = match checked::standing(git, self.runs, tree, &check)? {
                Standing::Unknown if stands_for_it => {
                    checked::standing(git, self.runs, working, &check)?
                }
                standing => standing,
            };
            standings.push((check.name, standing));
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
        let (what, command) = if self.config().is_none_or(|it| it.checks.is_empty()) {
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

    fn judge_patches(
        &self,
        standings: &[(String, Standing)],
        found: &mut Verification,
    ) -> Flow<()> {
        let (git, head) = (self.git, &self.inquiry.head);
        let mut exempt = exemptions::of(git, head, self.version, &self.changed)?;
        let is_exempt = |file: &FileChange| {
            self.changed
                .iter()
                .any(|it| it.entry_after() == file.entry_after())
                && exempt.iter().any(|it| it.file == file.path)
        };
        let links = chain::links(git, self.runs, &self.changed)?;
        let search = Search::run(git, [&head.tree, &self.version.tree], &links, &is_exempt)?;
        let used = Vec::from_iter(search.best.links.iter().filter_map(|&at| links.get(at)));
        let mut rest = search.best.rest.clone();
        rest.retain(|file| !is_exempt(file));
        let troubles = search.troubles;

        let is_green = standings.iter().all(|(_, it)| *it == Standing::Passed);
        let mut problems = Vec::new();
        for file in &rest {
            let problem = self.why_unexplained(file, &links, &used)?;
            if problem == UNEXPLAINED && !found.own_edits.contains(&file.path) {
                found.own_edits.push(file.path.clone());
            }
            problems.push((file.path.clone(), problem));
        }
        if !rest.is_empty() {
            let files = listing(rest.iter().map(|it| &it.path));
            match self.is_index && self.version.tree != self.inquiry.tree.tree {
                true => lack(
                    found,
                    format!("whole, reviewed patches in the index, at {files}"),
                    "git add --all",
                ),
                false => lack(found, format!("a review of {files}"), REVIEW),
            }
            for trouble in troubles {
                lack(found, format!("the trees of {trouble}"), REVIEW);
            }
        }
        for link in &used {
            let mut files = link
                .receipt
                .patch
                .iter()
                .filter(|it| it.is_among(&self.changed))
                .peekable();
            if files.peek().is_some()
                && let Some((problem, Missing { what, command })) = self.shortfall(link, is_green)
            {
                problems.extend(files.map(|file| (file.path.clone(), problem.clone())));
                lack(found, what, &command);
            }
        }

        for (file, problem) in problems {
            if found.problems.iter().all(|it| it.file != file) {
                let is_second = self.is_index && !self.inquiry.is_staged;
                let problem = if is_second {
                    format!("as staged, {problem}")
                } else {
                    problem
                };
                found.problems.push(Problem { file, problem });
            }
        }
        found.problems.sort_by(|a, b| a.file.cmp(&b.file));
        let patched = used.iter().flat_map(|it| &it.receipt.patch);
        let proven = patched
            .filter(|it| it.is_among(&self.changed))
            .map(|it| it.path.clone());
        found.proven.extend(proven);
        found.proven.sort();
        found.proven.dedup();
        exempt.extend(used.iter().flat_map(|it| it.receipt.exempt.clone()));
        for exemption in exempt {
            if found.exempt.iter().all(|it| it.file != exemption.file) {
                found.exempt.push(exemption);
            }
        }
        let is_sound = |path: &FilePath| found.problems.iter().all(|it| it.file != *path);
        found.proven.retain(is_sound);
        found.exempt.retain(|it| is_sound(&it.file));
        Ok(())
    }

    fn why_unexplained(&self, file: &FileChange, links: &[Link], used: &[&Link]) -> Flow<String> {
        for run in self.runs {
            for task in run.unreviewed() {
                if file.is_among(&leftovers::in_tree(
                    self.git,
                    run,
                    task,
                    &self.version.tree,
                )?) {
                    return Ok(UNREVIEWED.into());
                }
            }
        }
        let is_its = |link: &&Link| {
            link.receipt
                .patch
                .iter()
                .any(|it| it.entry_after() == file.entry_after())
                && used.iter().all(|it| it.receipt != link.receipt)
        };
        Ok(match links.iter().find(is_its) {
            Some(Link { run, receipt }) => format!(
                "it is part of the change of {} in run {}, which is not whole here",
                receipt.task, run.id
            ),
            None => UNEXPLAINED.into(),
        })
    }

    /// What keeps a patch that is whole from counting. `is_green` is for the tree that is judged.
    fn shortfall(&self, Link { run, receipt }: &Link, is_green: bool) -> Option<(String, Missing)> {
        let lacking = |problem: String, what: String, command: &str| {
            Some((
                problem,
                Missing {
                    what,
                    command: command.into(),
                },
            ))
        };
        let (id, task) = (&run.id, &receipt.task);
        let review = format!("a review of the work of run {id}");
        let is_only_undone = run
            .tasks
            .iter()
            .all(|it| it.status.is_done() || it.status == Status::Undone)
            && !run.is_all_done();
        if !run.has_ended() {
            return lacking(
                format!("run {id} has not finished"),
                format!("the end of run {id}"),
                "pawl status",
            );
        }
        if run.phase() != Phase::Done && !is_only_undone {
            let problem = match run.config.checks.iter().any(|it| it.when == When::End) {
                true => format!("run {id} stopped before its last checks"),
                false => format!("run {id} is {}", text::name(run.phase())),
            };
            return lacking(problem, review, REVIEW);
        }
        let committed = self.inquiry.head.config.as_deref().or(self.config());
        let is_granted =
            |it: &&_| committed.is_some_and(|config| exemptions::is_granted(config, it));
        if let Some(exemption) = receipt.exempt.iter().find(|it| !is_granted(it)) {
            let problem = format!(
                "no reviewer saw {} ({}), which the committed pawl.json does not allow",
                exemption.file, exemption.by
            );
            return lacking(
                problem,
                format!("{review}, or a commit of pawl.json"),
                REVIEW,
            );
        }
        // A check's waiver is about a tree, and this may be another.
        let is_outlived = |it: &Waiver| it.fault == Fault::Checks && is_green;
        let counts = |it: &&Waiver| !it.is_approval && !is_outlived(it);
        let waiver = receipt
            .waivers
            .iter()
            .find(counts)
            .filter(|_| !self.inquiry.allow_waived)?;
        let what = format!("evidence for {task} of run {id} that rests on no waiver");
        lacking(
            format!("it passed only by a waiver: {waiver}"),
            what,
            ALLOW_WAIVED,
        )
    }
}

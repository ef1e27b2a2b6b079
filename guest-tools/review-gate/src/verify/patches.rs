//! What the receipts say of one tree: which files they prove, and what the rest lack.

use workflow::calls::Flow;
use workflow::config::When;
use workflow::ids::{Blob, FilePath};
use workflow::model::{Fault, FileChange, Phase, Status, Waiver};
use workflow::rules::{leftovers, watched};
use workflow::text::{self, listing};
use workflow::views::{Missing, Problem, Verification};

use super::chain::{self, Link, Search};
use super::checked::Standing;
use super::{ALLOW_WAIVED, Hearing, exemptions, lack};

const UNREVIEWED: &str = "an agent's edit that never passed review";
const UNEXPLAINED: &str = "no finished task left it like this";
const REVIEW: &str = "/pawl review";

fn why_unexplained(file: &FileChange, links: &[Link], used: &[&Link]) -> String {
    let is_its =
        |link: &&Link| link.leaves(file) && used.iter().all(|it| it.receipt != link.receipt);
    match links.iter().find(is_its) {
        Some(Link { run, receipt }) => format!(
            "it is part of the change of {} in run {}, which is not whole here",
            receipt.task, run.id
        ),
        None => UNEXPLAINED.into(),
    }
}

impl Hearing<'_> {
    pub(super) fn judge_patches(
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
        if !rest.is_empty() {
            let unreviewed = self.unreviewed()?;
            for file in &rest {
                let problem = match file.is_among(&unreviewed) {
                    true => UNREVIEWED.into(),
                    false => why_unexplained(file, &links, &used),
                };
                if problem == UNEXPLAINED && !found.own_edits.contains(&file.path) {
                    found.own_edits.push(file.path.clone());
                }
                problems.push((file.path.clone(), problem));
            }
            for Missing { what, command } in self.lacks_of(rest, &links)? {
                lack(found, what, &command);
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

    /// What would explain the files that no patch does. No advice may cost the person any work.
    fn lacks_of(&self, mut rest: Vec<FileChange>, links: &[Link]) -> Flow<Vec<Missing>> {
        let mut lacks = Vec::new();
        let mut set_apart = |what: &str, command: &str, fits: &dyn Fn(&FileChange) -> bool| {
            let files = listing(rest.extract_if(.., |it| fits(it)).map(|it| it.path));
            let (what, command) = (format!("{what} {files}"), command.into());
            lacks.extend((!files.is_empty()).then_some(Missing { what, command }));
        };
        let is_stand_in = |it: &FileChange| it.after.iter().any(Blob::is_stand_in);
        let what = "a way to review a very large untracked file, or edits inside another repository: stage, ignore or commit";
        set_apart(what, "git status", &is_stand_in);
        let unstaged = self
            .git
            .changes(&self.version.tree, &self.inquiry.tree.tree)?;
        let is_patched = |it: &FileChange| links.iter().any(|link| link.leaves(it));
        let is_only_staged = |it: &FileChange| it.is_among(&unstaged) && !is_patched(it);
        let what = "one version of each file: choose between the index's and the tree's in";
        set_apart(what, "git diff", &is_only_staged);
        let is_half_staged = |it: &FileChange| !unstaged.is_empty() && is_patched(it);
        let what = "whole, reviewed patches in the index, at";
        set_apart(what, "git add --all", &is_half_staged);
        set_apart("a review of", REVIEW, &|_| true);
        Ok(lacks)
    }

    /// The edits in the tree that never passed review.
    fn unreviewed(&self) -> Flow<Vec<FileChange>> {
        let mut files = watched::left(self.git, Some(&self.version.tree))?;
        for run in self.runs {
            for task in run.unreviewed() {
                files.extend(leftovers::in_tree(self.git, run, task, &self.version.tree)?);
            }
        }
        Ok(files)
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

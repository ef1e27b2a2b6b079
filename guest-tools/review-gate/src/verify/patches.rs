//! What the receipts say of one tree: which files they prove, and what the rest lack.

use workflow::calls::Flow;
use workflow::config::{Check, When};
use workflow::ids::{Blob, FilePath};
use workflow::model::{CheckStanding, Exemption, Fault, FileChange, Phase, Status, Waiver};
use workflow::rules::{leftovers, watched};
use workflow::text::{self, listing};
use workflow::views::{Missing, Problem, Verification};

use super::chain::{self, Link, Search};
use super::exemptions;
use super::fitting::{self, TakeOut};
use super::tree::{ALLOW_WAIVED, Hearing, lack};

const UNREVIEWED: &str = "an agent's edit that never passed review";
pub const UNEXPLAINED: &str = "no finished task left it like this";
const REVIEW: &str = "/pawl review";

fn why_unexplained(file: &FileChange, links: &[Link], used: &[&Link]) -> String {
    let is_its =
        |link: &&Link| link.leaves(file) && used.iter().all(|it| it.receipt != link.receipt);
    match links.iter().find(is_its) {
        Some(Link { run, receipt, .. }) => format!(
            "it is part of the change of {} in run {}, which is not whole here",
            receipt.task, run.id
        ),
        None => UNEXPLAINED.into(),
    }
}

/// How a tree comes from the last commit.
pub struct Explanation<'a> {
    pub exempt: Vec<Exemption>,
    pub links: Vec<Link<'a>>,
    positions: Vec<usize>,
    /// What neither a patch nor an exemption explains.
    pub rest: Vec<FileChange>,
    troubles: Vec<String>,
}

impl Explanation<'_> {
    /// Newest first.
    pub fn used(&self) -> Vec<&Link<'_>> {
        Vec::from_iter(self.positions.iter().filter_map(|&at| self.links.get(at)))
    }
}

impl<'a> Hearing<'a> {
    pub fn explain(&self, take_out: TakeOut) -> Flow<Explanation<'a>> {
        let (git, head) = (self.git, &self.inquiry.head);
        let exempt = exemptions::of(git, head, self.version, &self.changed)?;
        let is_exempt = |file: &FileChange| {
            self.changed
                .iter()
                .any(|it| it.entry_after() == file.entry_after())
                && exempt.iter().any(|it| it.file == file.path)
        };
        let links = chain::links(git, self.runs, &self.changed)?;
        let ends = [&head.tree, &self.version.tree];
        let Search {
            mut best, troubles, ..
        } = Search::run(git, ends, &links, &is_exempt, take_out)?;
        best.rest.retain(|file| !is_exempt(file));
        Ok(Explanation {
            exempt,
            links,
            positions: best.links,
            rest: best.rest,
            troubles,
        })
    }

    /// Why no receipt covers each of these.
    pub fn problems_of(
        &self,
        files: &[FileChange],
        explanation: &Explanation,
    ) -> Flow<Vec<Problem>> {
        let (unreviewed, used) = (self.unreviewed()?, explanation.used());
        let problem = |file: &FileChange| match file.is_among(&unreviewed) {
            true => UNREVIEWED.into(),
            false => why_unexplained(file, &explanation.links, &used),
        };
        Ok(Vec::from_iter(
            files
                .iter()
                .map(|it| Problem::new(it.path.clone(), problem(it))),
        ))
    }

    pub fn judge_patches(
        &self,
        standings: &[(Check, CheckStanding)],
        found: &mut Verification,
    ) -> Flow<()> {
        let explanation = self.explain(fitting::take_out)?;
        let (links, used) = (&explanation.links, explanation.used());
        let (mut exempt, rest) = (explanation.exempt.clone(), explanation.rest.clone());
        let is_green = standings.iter().all(|(_, it)| *it == CheckStanding::Passed);
        let mut problems = Vec::new();
        if !rest.is_empty() {
            for Problem { file, problem, .. } in self.problems_of(&rest, &explanation)? {
                if problem == UNEXPLAINED && !found.own_edits.contains(&file) {
                    found.own_edits.push(file.clone());
                }
                problems.push((file, problem));
            }
            for Missing { what, command } in self.lacks_of(rest, links)? {
                lack(found, what, &command);
            }
            for trouble in &explanation.troubles {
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
                found.problems.push(Problem::new(file, problem));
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
    pub fn shortfall(
        &self,
        Link { run, receipt, .. }: &Link,
        is_green: bool,
    ) -> Option<(String, Missing)> {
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
        if let Some(problem) = self.rejections.of(&receipt.patch) {
            return lacking(
                problem,
                format!("a new review of the work of run {id}"),
                REVIEW,
            );
        }
        let committed = self.committed();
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

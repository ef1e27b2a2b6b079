//! One examination: the checks, whose fault a red one is, and then what the tests show.

use workflow::calls::{Draft, Flow, Trees};
use workflow::config::{Check, When};
use workflow::events::Event;
use workflow::ids::{TaskId, TreeId};
use workflow::model::{
    Baseline, Blame, Evidence, Failure, Fault, FileChange, Job, Performed, Purpose, Round, Wait,
    WaitKind,
};
use workflow::paths::kinds;
use workflow::rules::bench::{Bench, Benched, Break};
use workflow::rules::{checks, recorded};
use workflow::text::{clip, distinct, joined, listing};

use crate::change::authorship::{self, Author};
use crate::change::case::Case;
use crate::evidence::findings::{self, Gathered};
use crate::evidence::{new_checks, reproduction, trials, unseen};
use crate::inspect::edit::Offence;

/// How often the checks run on a tree that is different afterwards, before the person is asked.
const ROUNDS: u8 = 3;

/// What keeps a change from its review.
enum Obstacle {
    Failure(Failure),
    Question(Wait),
}

pub fn begin(draft: &mut Draft, git: &dyn Trees, id: &TaskId) -> Flow<()> {
    draft.require_steady_head(git)?;
    let Some(tree) = authorship::observe(draft, git, id, Author::Unknown)? else {
        return Ok(());
    };
    let case = Case::of(git, &draft.run, id)?;
    // What a command wrote may yet become the task's own.
    if !case.task.growth.undecided.is_empty() {
        return Ok(());
    }
    let unseen = unseen::written(case, &tree)?;
    let round = Round {
        number: 1,
        tree,
        unseen,
    };
    go_on(draft, git, id, round, Vec::new())
}

pub fn resume(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<()> {
    let (Some(id), Purpose::Examine(round, earlier)) = (&job.task, &job.purpose) else {
        return draft.close(job).map(drop);
    };
    let performed = draft.close_after(job, earlier)?;
    go_on(draft, git, id, round.clone(), performed)
}

fn go_on(
    draft: &mut Draft,
    git: &dyn Trees,
    id: &TaskId,
    round: Round,
    performed: Vec<Performed>,
) -> Flow<()> {
    let run = draft.run.clone();
    let case = Case::of(git, &run, id)?;
    let mut bench = Bench::new(git, &run, &round.tree, &performed);
    bench.worktree = case.task.worktree_id().cloned();
    bench.keeps_outputs = !run.is_waived(Fault::Unsettled, "", case.task);
    let examined = match examine(case, &mut bench, &round) {
        Ok(examined) => Some(examined),
        Err(Break::Moved) => None,
        Err(Break::Stopped(stop)) => return Err(stop),
        Err(Break::Needs(effect)) => {
            draft.request(Some(id), *effect, Purpose::Examine(round, performed));
            return Ok(());
        }
    };
    authorship::attribute(draft, git, id, &bench.tree, Author::Checks(&bench))?;
    match examined {
        Some((evidence, obstacle)) => {
            git.keep(&run.id, &evidence.tree)?;
            record(draft, id, evidence, obstacle, bench.saved.is_empty());
        }
        None if round.number < ROUNDS => {
            let (number, tree) = (round.number + 1, bench.tree);
            return go_on(
                draft,
                git,
                id,
                Round {
                    number,
                    tree,
                    ..round
                },
                Vec::new(),
            );
        }
        None => {
            let files = listing(distinct(bench.outputs.iter().chain(&bench.saved)));
            let why = format!(
                "Task {id}: the files were different after each of {ROUNDS} runs of the checks, last in {files}. Have git ignore what a check writes anew each time, or stop editing while they run."
            );
            draft.wait(WaitKind::Unsettled, Some(id), why);
        }
    }
    Ok(())
}

fn examine<'a>(
    case: Case<'a>,
    bench: &mut Bench<'a>,
    round: &Round,
) -> Benched<(Evidence, Option<Obstacle>)> {
    let Case { git, run, task } = case;
    bench.put_back(&litter(case, &round.tree)?)?;
    let Gathered {
        mut evidence,
        obstacle,
        inspection,
    } = findings::gather(case, &bench.tree)?;
    if let Some(wait) = about_losses(case, &evidence) {
        return Ok((evidence, Some(Obstacle::Question(wait))));
    }
    if let Some(failure) = obstacle {
        if failure.fault == Fault::Stray && round.number == 1 {
            // The coder may have run the checks itself. What they wrote, they will write again.
            let strays = Vec::from_iter(run.unwaived_strays(task).cloned());
            let mut edits = git.changes(&git.graft(&bench.tree, &strays)?, &bench.tree)?;
            edits.retain(|it| !it.is_opaque() && it.after.is_some());
            let outputs = bench.made_by(&findings::due_checks(case, &evidence)?, &edits)?;
            if !outputs.is_empty() {
                bench.put_back(&outputs)?;
                return Err(Break::Moved);
            }
        }
        return Ok((evidence, Some(Obstacle::Failure(failure))));
    }

    if let Some(wait) = new_checks::offer(case, &evidence)? {
        return Ok((evidence, Some(Obstacle::Question(wait))));
    }

    bench.change.clone_from(&evidence.files);
    bench.persons = Vec::from_iter(task.persons.saved.iter().map(FileChange::entry_after));
    let due = findings::due_checks(case, &evidence)?;
    let base_for = |check: &Check| match task.must_fix(&check.name) {
        true => Ok(None),
        false => without_the_change(case, check).map(Some),
    };
    let checked = checks::run(bench, Some(task), &due, &base_for)?;
    let is_last_word = findings::is_last_word(case, &evidence) && bench.keeps_outputs;
    if !bench.saved.is_empty() && (is_last_word || checked.red.is_some()) {
        return Err(Break::Moved);
    }
    evidence.checks = checked.results;
    let obstacle = match checked.red {
        Some((red, Blame::Change)) => {
            let subjects = vec![red.name.clone()];
            let summary = match listing(&checked.failed_before) {
                old if old.is_empty() => red.headline(),
                old => format!(
                    "{} Of those, these failed before this work: {old}.",
                    red.headline()
                ),
            };
            let plain = task.failure(Fault::Checks, &evidence, summary, subjects);
            Some(Obstacle::Failure(Failure {
                output: red.output,
                ..plain
            }))
        }
        Some((red, blame)) => Some(Obstacle::Question(run.red_check(
            Some(task.id()),
            &red,
            blame,
        ))),
        None => {
            let mut failure = unseen::test(case, bench, &due, &round.unseen, &mut evidence)?;
            if failure.is_none() {
                failure = reproduction::prove(case, bench, &mut evidence)?;
            }
            match failure {
                Some(failure) => Some(Obstacle::Failure(failure)),
                None => {
                    let doubts = trials::run(case, bench, &due, inspection, &mut evidence)?;
                    about_tests(case, &evidence, doubts)
                }
            }
        }
    };
    Ok((evidence, obstacle))
}

/// The reports and caches that the coder's commands have left outside its files.
fn litter(Case { git, run, task }: Case, tree: &TreeId) -> Flow<Vec<FileChange>> {
    if run.tree.litter.is_empty() {
        return Ok(Vec::new());
    }
    let mut files = git.changes(&task.require_baseline()?.base, tree)?;
    files.retain(|file| {
        run.tree.litter.contains(&file.entry_after())
            && kinds::is_litter(&file.path)
            && !run.owns(task, file)
    });
    Ok(files)
}

/// The tree as it is, the person's edits included, less what this check answers for.
/// One that is kept for the end answers for the whole run.
fn without_the_change(Case { git, run, task }: Case, check: &Check) -> Flow<TreeId> {
    let Baseline { base, seen, .. } = task.require_baseline()?;
    let base = run
        .origin()
        .filter(|_| check.when == When::End)
        .unwrap_or(base);
    let own = run.change_in(git, task, seen)?;
    let mut theirs = git.changes(base, seen)?;
    theirs.retain(|file| run.tree.persons_edits.contains(&file.path) && !file.is_among(&own));
    // Nor did a coder make what joined its change from a command of the orchestrator's.
    let is_joined = |it: &&FileChange| task.taken_over.contains(&it.path.0) && !task.spec.adopt;
    theirs.extend(task.persons.saved.iter().filter(is_joined).cloned());
    Ok(git.with(base, &theirs)?)
}

fn about_losses(Case { run, task, .. }: Case, evidence: &Evidence) -> Option<Wait> {
    let lost = Vec::from_iter(run.unaccepted_losses(task).cloned());
    lost.first()?;
    let (id, files) = (task.id(), listing(&lost));
    let summary = format!(
        "You destroyed the person's work in {files}, and they have put that back. Make your edits there again, around theirs."
    );
    let why = format!(
        "Task {id}: its coder destroyed uncommitted work in {files}. Pawl has a copy, and `pawl restore {id}` gives it back."
    );
    Some(Wait {
        doubt: Some(task.failure(Fault::Loss, evidence, summary, lost).into()),
        ..Wait::new(WaitKind::Loss, Some(id), why)
    })
}

/// The person is asked once. What they have refused before is a failed attempt.
fn about_tests(
    Case { task, .. }: Case,
    evidence: &Evidence,
    doubts: Vec<Offence>,
) -> Option<Obstacle> {
    doubts.first()?;
    let (subjects, findings): (Vec<_>, Vec<_>) = doubts
        .into_iter()
        .map(|it| (it.subject, it.finding))
        .unzip();
    let summary =
        "The change weakens tests or checks, and the person does not allow that. Put them back.";
    let failure = Failure {
        findings,
        ..task.failure(Fault::Weakened, evidence, summary.into(), subjects)
    };
    let is_refused = |earlier: &Failure| {
        earlier.fault == Fault::Weakened
            && earlier
                .subjects
                .iter()
                .any(|it| failure.subjects.contains(it))
    };
    if task.failures.iter().any(is_refused) {
        return Some(Obstacle::Failure(failure));
    }
    let (id, all) = (task.id(), joined(&failure.findings, "; "));
    let why = format!(
        "Task {id} weakens tests or checks, which only a person can allow. {}.",
        clip(&all, 1000)
    );
    Some(Obstacle::Question(Wait {
        doubt: Some(failure.into()),
        ..Wait::new(WaitKind::Tests, Some(id), why)
    }))
}

/// `is_exact` where the checks saw no other tree than the evidence's.
fn record(
    draft: &mut Draft,
    id: &TaskId,
    evidence: Evidence,
    obstacle: Option<Obstacle>,
    is_exact: bool,
) {
    let has_passed = |check: &&Check| is_exact && evidence.has_passed(&check.name);
    let green = draft.run.config.checks.iter().filter(has_passed);
    let mut keys = Vec::from_iter(green.map(|it| recorded::check_key(&evidence.tree, it)));
    keys.retain(|key| !draft.run.tree.green.contains(key));
    if !keys.is_empty() {
        draft.emit(Event::ChecksPassed(keys));
    }
    let task = id.clone();
    draft.emit(Event::Examined { task, evidence });
    match obstacle {
        Some(Obstacle::Failure(failure)) => draft.charge(id, failure),
        Some(Obstacle::Question(wait)) => {
            draft.emit_all(vec![Event::Voided(id.clone()), Event::Waiting(wait)])
        }
        None => {}
    }
}

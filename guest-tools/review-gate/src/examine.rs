//! Gathering evidence on a change: its files, its strays, and the project's checks.

use workflow::change::Author;
use workflow::checks::Blame;
use workflow::repository::Trees;
use workflow::score::{Footprint, assess};
use workflow::text::{fenced, listing};
use workflow::*;

use crate::inspect::{Offence, inspect};
use crate::reproduce::{Proof, prove};

/// The checks that this call began on an earlier pass, if it did.
pub fn job_under_way(turn: &Turn) -> Option<&CheckJob> {
    turn.scene
        .performed
        .iter()
        .find_map(|(effect, _)| match effect {
            Effect::Checks(job) => Some(job),
            _ => None,
        })
}

/// Examines a task that is at its check stage, records the outcome, and says what it was.
pub fn examine(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<String> {
    change::require_steady_head(turn, git)?;
    turn.running_task(id)?;
    worktrees::open(turn, git, id)?;
    let tree = match job_under_way(turn) {
        Some(job) => turn
            .task(id)?
            .seen
            .clone()
            .filter(|_| job.on_copy)
            .unwrap_or(job.tree.clone()),
        None => change::observe(turn, git, id, Author::Unknown)?,
    };
    let (evidence, offences) = gather(turn, git, id, &tree)?;
    if let Some(failure) = obstacle(turn, id, &evidence, &offences)? {
        return fail(turn, git, id, evidence, failure);
    }

    let (job, report) = run_checks(turn, git, id, &evidence)?;
    let task = turn.task(id)?;
    let stops = |result: &&CheckResult| {
        result.status != CheckStatus::Passed && !job.tolerated.contains(&result.name)
    };
    let red = report.results.iter().find(stops).cloned();
    let blame = |red: &CheckResult| {
        let base = without_the_change(git, turn.run()?, task, &evidence, &job, &red.name)?;
        checks::blame(
            turn,
            &job,
            red,
            Some(base.as_str()).filter(|_| !task.must_fix(&red.name)),
        )
    };
    let blame = red.as_ref().map(blame).transpose()?;
    let proof = if red.is_none() {
        prove(turn, git, &job)?
    } else {
        Proof::NotDue
    };
    let last = last_tree(turn).unwrap_or(tree);
    let theirs = saved_meanwhile(
        turn,
        git,
        &CheckJob {
            tree: evidence.tree.clone(),
            ..job.clone()
        },
        &last,
    )?;

    // All slow work is behind us, so what is emitted from here on is emitted once.
    change::attribute(turn, git, id, &last, Author::Checks(&theirs))?;
    let (evidence, offences) = if last == evidence.tree {
        (evidence, offences)
    } else {
        gather(turn, git, id, &last)?
    };
    let mut evidence = Evidence {
        checks: report.results,
        ..evidence
    };
    let keys = checks::green_keys(&report.after, &job.checks, &evidence.checks);
    if !keys.is_empty() {
        turn.emit(Event::ChecksPassed(keys));
    }
    let mut unproven = None;
    match proof {
        Proof::NotDue => {}
        Proof::Shown(remark) => evidence.remarks.insert(0, remark),
        Proof::Missing(why) => {
            unproven =
                Some(
                    turn.task(id)?
                        .failure(Fault::Unproven, &evidence, why, vec![id.into()]),
                )
        }
    }
    match (
        obstacle(turn, id, &evidence, &offences)?.or(unproven),
        red,
        blame,
    ) {
        (Some(failure), ..) => fail(turn, git, id, evidence, failure),
        (None, Some(red), Some(Blame::Change)) => {
            let failure =
                turn.task(id)?
                    .failure(Fault::Checks, &evidence, red.headline(), vec![red.name]);
            fail(
                turn,
                git,
                id,
                evidence,
                Failure {
                    output: red.output,
                    ..failure
                },
            )
        }
        (None, Some(red), Some(blame)) => Ok(leave_to_person(
            turn,
            id,
            evidence,
            red,
            blame.excuse(turn.run()?),
        )),
        (None, ..) => {
            let files = listing(evidence.files.iter().map(|file| &file.path));
            let none_configured = turn.run()?.config.checks.is_empty();
            let why = if none_configured {
                ", as pawl.json has none"
            } else {
                ""
            };
            let remark = format!(
                "{id} changed {files}. Checks: {}{why}.",
                evidence.checks_summary()
            );
            turn.emit(Event::Examined(Examined {
                task: id.into(),
                evidence,
            }));
            Ok(remark)
        }
    }
}

/// The tree as it is, the person's edits included, less what this check answers for. One that is kept for the end
/// answers for the whole run.
fn without_the_change(
    git: &dyn Trees,
    run: &Run,
    task: &Task,
    evidence: &Evidence,
    job: &CheckJob,
    name: &str,
) -> Flow<String> {
    let is_for_end = job
        .checks
        .iter()
        .any(|check| check.name == name && check.when == Moment::End);
    let is_theirs = |file: &&FileChange| {
        run.theirs.contains(&file.path) && evidence.files.iter().all(|own| own.path != file.path)
    };
    let base = if is_for_end { &run.origin } else { &task.base }
        .as_ref()
        .unwrap_or(&evidence.tree);
    let theirs: Vec<Entry> = git
        .changes(base, &evidence.tree)?
        .iter()
        .filter(is_theirs)
        .map(FileChange::entry_after)
        .collect();
    Ok(git.graft(base, &theirs)?)
}

/// The files that the person saved while the checks ran: those that the same checks leave alone on a copy.
fn saved_meanwhile(turn: &Turn, git: &dyn Trees, job: &CheckJob, after: &str) -> Flow<Vec<String>> {
    let doubtful = change::doubtful_after_checks(git, turn.run()?, turn.task(&job.task)?, after)?;
    if doubtful.is_empty() {
        return Ok(doubtful);
    }
    let on_copy = checks::run(
        turn,
        &CheckJob {
            on_copy: true,
            round: u8::MAX,
            ..job.clone()
        },
    )?;
    let rewritten = git.changes(&job.tree, &on_copy.after)?;
    Ok(doubtful
        .into_iter()
        .filter(|path| rewritten.iter().all(|file| file.path != *path))
        .collect())
}

fn gather(turn: &Turn, git: &dyn Trees, id: &str, tree: &str) -> Flow<(Evidence, Vec<Offence>)> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let files = change::in_tree(git, run, task, tree)?;
    let written = Footprint::of_changes(
        files
            .iter()
            .filter(|file| !change::is_derived(&run.config, &file.path)),
    );
    let of_diff = assess(&task.spec.desc, &written, &run.config.triage);
    let mut assessment = run.assessment.raised(&of_diff);
    let unsaid: Vec<String> = of_diff
        .signals
        .into_iter()
        .filter(|signal| !assessment.signals.contains(signal))
        .collect();
    assessment.signals.extend(unsaid);
    let inspection = inspect(git, run, task, &files)?;
    let (fingerprint, remarks) = (change::fingerprint(&files), inspection.remarks);
    Ok((
        Evidence {
            fingerprint,
            tree: tree.into(),
            files,
            checks: Vec::new(),
            assessment,
            remarks,
        },
        inspection.offences,
    ))
}

/// What fails a change whatever its checks would say.
fn obstacle(
    turn: &Turn,
    id: &str,
    evidence: &Evidence,
    offences: &[Offence],
) -> Flow<Option<Failure>> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let fingerprint = &evidence.fingerprint;
    let strays: Vec<&Entry> = run.unwaived_strays(task).collect();
    if !strays.is_empty() {
        let paths: Vec<String> = strays.iter().map(|stray| stray.path.clone()).collect();
        let summary = format!(
            "Stray edits outside the task's files: {}. {}",
            listing(&paths),
            change::STRAY_CAUTION
        );
        let findings = strays.into_iter().map(Entry::way_back).collect();
        return Ok(Some(Failure {
            findings,
            ..task.failure(Fault::Stray, evidence, summary, paths)
        }));
    }
    if evidence.files.is_empty() && !run.is_waived(Fault::Empty, fingerprint, task) {
        let summary = "The change is empty: none of the task's files differs, leaving aside any that git ignores.";
        return Ok(Some(task.failure(
            Fault::Empty,
            evidence,
            summary.into(),
            vec![fingerprint.clone()],
        )));
    }
    if let Some(fault) = offences.first().map(|offence| offence.fault) {
        let alike = offences.iter().filter(|offence| offence.fault == fault);
        let (findings, subjects) = alike
            .map(|offence| (offence.finding.clone(), offence.subject.clone()))
            .unzip();
        let summary = match fault {
            Fault::Secret => {
                "The change adds a secret. Read it from the environment, or use a plain placeholder."
            }
            Fault::Conflict => "The change still holds conflict markers.",
            Fault::WorktreePath => {
                "The change names its worktree, which will be gone. Use a relative path."
            }
            Fault::Gate => "The project's own gate blocks the change.",
            Fault::Oversized => {
                "The change is too large to review. Remove what need not be in it, or say that you are blocked."
            }
            Fault::Untested => "New source needs a test (review.require_tests).",
            _ => {
                "The change weakens tests or checks. Put them back; only the person can allow that."
            }
        };
        return Ok(Some(Failure {
            findings,
            ..task.failure(fault, evidence, summary.into(), subjects)
        }));
    }
    let mut missing = reports::missing(&task.fields, &run.report_fields(task, Role::Coder, None));
    missing.retain(|name| task.coded && !run.is_waived(Fault::Report, name, task));
    if !missing.is_empty() {
        let summary = format!(
            "The coder's final report lacks these parts, each starting a line: {}.",
            reports::form(&missing)
        );
        return Ok(Some(task.failure(
            Fault::Report,
            evidence,
            summary,
            missing,
        )));
    }
    let rejection = task
        .failures
        .iter()
        .find(|failure| failure.fault == Fault::Review && failure.fingerprint == *fingerprint);
    Ok(rejection
        .filter(|_| !run.is_waived(Fault::Review, fingerprint, task))
        .map(|rejection| Failure {
            summary: format!(
                "This very change already failed review, and that stands. {}",
                rejection.summary
            ),
            report: task.report.clone(),
            ..rejection.clone()
        }))
}

/// The checks that the task must pass now. Those kept for the end come in once the last task has passed review.
pub fn due_checks(run: &Run, task: &Task, evidence: &Evidence) -> Vec<Check> {
    let is_last = run
        .tasks
        .iter()
        .all(|other| other.status == Status::Done || other.spec.id == task.spec.id);
    let is_reviewed = task.fingerprint() == Some(&evidence.fingerprint)
        && run.judgement(task) == Judgement::Passed;
    let own: Vec<&String> = evidence.files.iter().map(|file| &file.path).collect();
    let mut checks = checks::relevant(&run.config, &own, Moment::Task);
    if is_last && is_reviewed && !run.is_isolated() {
        let done = run
            .with_status(Status::Done)
            .filter_map(|task| task.evidence.as_ref());
        let all: Vec<&String> = done
            .flat_map(|evidence| &evidence.files)
            .map(|file| &file.path)
            .chain(own)
            .collect();
        checks.extend(checks::relevant(&run.config, &all, Moment::End));
    }
    let is_missing =
        |check: &&Check| task.spec.fixes.contains(&check.name) && !checks.contains(check);
    checks.extend(
        run.config
            .checks
            .iter()
            .filter(is_missing)
            .cloned()
            .collect::<Vec<_>>(),
    );
    checks
}

/// Where a check rewrites the task's own files, as a formatter does, all run again on what it left.
fn run_checks(
    turn: &Turn,
    git: &dyn Trees,
    id: &str,
    evidence: &Evidence,
) -> Flow<(CheckJob, CheckReport)> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let checks = due_checks(run, task, evidence);
    let tolerated = checks
        .iter()
        .map(|check| check.name.clone())
        .filter(|name| run.tolerates(name, task))
        .collect();
    let job = CheckJob {
        task: id.into(),
        place: task.place.clone(),
        tree: evidence.tree.clone(),
        on_copy: false,
        checks,
        tolerated,
        round: 0,
    };
    let report = checks::run(turn, &job)?;
    let own = change::in_tree(git, run, task, &report.after)?;
    let touched = git.changes(&job.tree, &report.after)?;
    let is_own = |file: &FileChange| {
        own.iter()
            .chain(&evidence.files)
            .any(|own| own.path == file.path)
    };
    if !touched
        .iter()
        .any(|file| file.before.is_some() && is_own(file))
    {
        return Ok((job, report));
    }
    let job = CheckJob {
        tree: report.after,
        round: 1,
        ..job
    };
    let report = checks::run(turn, &job)?;
    Ok((job, report))
}

/// The tree as the last check that ran in it left it.
fn last_tree(turn: &Turn) -> Option<String> {
    turn.scene
        .performed
        .iter()
        .rev()
        .find_map(|performed| match performed {
            (Effect::Checks(job), Performed::Checked(report)) if !job.on_copy => {
                Some(report.after.clone())
            }
            _ => None,
        })
}

fn fail(
    turn: &mut Turn,
    git: &dyn Trees,
    id: &str,
    evidence: Evidence,
    failure: Failure,
) -> Flow<String> {
    let explanation = failure.explanation();
    turn.emit(Event::Examined(Examined {
        task: id.into(),
        evidence,
    }));
    attempts::charge(turn, git, id, failure)?;
    Ok(format!(
        "Attempt {} at {id} failed. {explanation}",
        turn.task(id)?.attempts
    ))
}

fn leave_to_person(
    turn: &mut Turn,
    id: &str,
    evidence: Evidence,
    red: CheckResult,
    excuse: &str,
) -> String {
    let why = format!("Task {id}: {} {excuse}", red.headline());
    turn.emit(Event::Examined(Examined {
        task: id.into(),
        evidence,
    }));
    turn.emit(Event::Voided(id.into()));
    turn.emit(Event::Waiting(Wait {
        check: Some(red.name),
        ..Wait::new(WaitKind::RedCheck, Some(id), why.clone())
    }));
    format!(
        "{why} That costs no attempt, and the person decides.\n{}",
        fenced(&red.output)
    )
}

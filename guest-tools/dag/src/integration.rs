//! A worktree run's last steps: merging each task, checking them together, and landing the result.

use workflow::checks::Blame;
use workflow::repository::Trees;
use workflow::text::{count, fenced, first_line, listing};
use workflow::*;

use crate::plan;

/// Starts the run's own line of commits from the person's files as they are, where its plan calls for worktrees.
pub fn isolate(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    let run = turn.run()?;
    if run.is_isolated()
        || !run.would_isolate(&run.tasks.iter().map(|task| &task.spec).collect::<Vec<_>>())
    {
        return Ok(());
    }
    let (tree, head) = (git.snapshot()?, git.current_head()?);
    let start = match &head.commit {
        Some(id) if git.tree_of(&head)? == tree => Commit {
            id: id.clone(),
            tree,
        },
        parent => git.commit_to(
            &run.id,
            "work",
            &tree,
            parent.as_deref(),
            "Uncommitted work at the start of the run",
        )?,
    };
    turn.emit(Event::Isolated(start));
    Ok(())
}

/// Puts the task's change onto the tip as one commit, or sends it back with its conflicts.
pub fn integrate(turn: &mut Turn, git: &dyn Trees, id: &str) -> Flow<()> {
    let (run, task) = (turn.run()?, turn.task(id)?);
    let (Some(tip), Some(evidence)) = (&run.tip, &task.evidence) else {
        return Ok(());
    };
    let merged = worktrees::merged_onto(git, task, &evidence.files, &tip.tree)?;
    if merged.conflicts.is_empty() {
        let message = format!("{id}: {}", first_line(&task.spec.desc, 70));
        let commit = git.commit_to(&run.id, "work", &merged.tree, Some(&tip.id), &message)?;
        turn.emit(Event::Integrated(commit));
        return Ok(());
    }
    let summary = format!(
        "The change of {id} conflicts with tasks that finished meanwhile, in {}. Its coder gets those files with conflict \
         markers, and must keep both sides' intent. A lock file is best made again.",
        listing(&merged.conflicts)
    );
    let output = worktrees::hunks(git, &tip.tree, &merged)?;
    let failure = Failure {
        output,
        ..task.failure(Fault::Conflict, evidence, summary.clone(), Vec::new())
    };
    plan::require_replans_left(turn, true)?;
    turn.emit(Event::Conflicted(Charged {
        task: id.into(),
        failure,
    }));
    refuse(summary)
}

/// Takes a worktree run whose tasks are all done as far as it can go without the person.
pub fn advance(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    landing::finish(turn, git)?;
    let is_free = |turn: &Turn| {
        let is_due = |run: &Run| {
            run.is_isolated() && run.is_all_done() && !run.has_ended() && run.waits.is_empty()
        };
        turn.own_run().is_some_and(is_due)
    };
    if is_free(turn) && turn.run()?.tip_checks.is_none() {
        prove_together(turn, git)?;
    }
    if is_free(turn) && !turn.run()?.merge_approved {
        seek_approval(turn, git)?;
    }
    if is_free(turn) && turn.occupant().is_none() && change::require_steady_head(turn, git).is_ok()
    {
        land(turn, git)?;
    }
    Ok(())
}

fn ends(run: &Run) -> Flow<(&str, &Commit)> {
    run.origin
        .as_deref()
        .zip(run.tip.as_ref())
        .map_or_else(|| refuse("This run works in place."), Ok)
}

struct Trial {
    results: Vec<CheckResult>,
    /// The check that stopped it, and whose fault that is.
    red: Option<(CheckResult, Blame)>,
}

/// Runs on a commit every check that the run's change calls for.
fn try_out(turn: &mut Turn, git: &dyn Trees, commit: &Commit, base: &str) -> Flow<Trial> {
    let run = turn.run()?;
    let (origin, tip) = ends(run)?;
    let files = git.changes(origin, &tip.tree)?;
    let changed: Vec<&String> = files.iter().map(|file| &file.path).collect();
    let checks = [Moment::Task, Moment::End]
        .map(|when| checks::relevant(&run.config, &changed, when))
        .concat();
    let is_waived = |name: &String| {
        run.waivers
            .iter()
            .any(|it| it.fault == Fault::Checks && it.subject == *name)
    };
    let tolerated = checks
        .iter()
        .map(|check| check.name.clone())
        .filter(is_waived)
        .collect();
    let place = worktrees::free_place(run);
    // A task's checks may have passed thanks to an ignored file that will not land, so none is taken as known.
    let tree = if checks.is_empty() {
        commit.tree.clone()
    } else {
        worktrees::prepare(turn, &place, commit, true)?
    };
    let job = CheckJob {
        task: String::new(),
        place: Some(place),
        tree,
        on_copy: false,
        checks,
        tolerated,
        round: 0,
    };
    let results = checks::run(turn, &job)?.results;
    let red = results
        .iter()
        .find(|it| it.status != CheckStatus::Passed && !job.tolerated.contains(&it.name))
        .cloned();
    // A check that a task had to turn green is not excused by having been red.
    let base = |red: &CheckResult| {
        Some(base).filter(|_| !run.tasks.iter().any(|task| task.must_fix(&red.name)))
    };
    let red = red
        .map(|red| checks::blame(turn, &job, &red, base(&red)).map(|blame| (red, blame)))
        .transpose()?;
    Ok(Trial { results, red })
}

fn leave_to_person(turn: &mut Turn, red: CheckResult, excuse: &str) {
    let why = format!("On the combined result: {} {excuse}", red.headline());
    turn.emit(Event::Waiting(Wait {
        check: Some(red.name),
        ..Wait::new(WaitKind::RedCheck, None, why)
    }));
}

fn prove_together(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    let (origin, tip) = ends(turn.run()?).map(|(origin, tip)| (origin.to_owned(), tip.clone()))?;
    match try_out(turn, git, &tip, &origin)? {
        Trial { red: None, results } => turn.emit(Event::Combined(results)),
        Trial {
            red: Some((red, Blame::Change)),
            ..
        } => open_repair(turn, &red)?,
        Trial {
            red: Some((red, blame)),
            ..
        } => leave_to_person(turn, red, blame.excuse(turn.run()?)),
    }
    Ok(())
}

/// The repair may write what the plan could, so it needs no approval of its own.
fn open_repair(turn: &mut Turn, red: &CheckResult) -> Flow<()> {
    if plan::require_replans_left(turn, true).is_err() {
        return Ok(());
    }
    let run = turn.run()?;
    let mut files: Vec<String> = run
        .tasks
        .iter()
        .flat_map(|task| task.spec.files.clone())
        .collect();
    files.sort();
    files.dedup();
    let id = (1..=run.tasks.len())
        .map(|number| format!("repair{number}"))
        .find(|id| run.task(id).is_none());
    let repair = TaskSpec {
        id: id.unwrap_or("repair".into()),
        desc: format!(
            "Repair the combined work of the other tasks.\nEach passed alone. Together: {} Keep what each was for.\n{}",
            red.headline(),
            fenced(&red.output)
        ),
        tier: Tier::Smart,
        files,
        deps: run.tasks.iter().map(|task| task.spec.id.clone()).collect(),
        fixes: vec![red.name.clone()],
        replaces: None,
        adopt: false,
        weakens: Vec::new(),
        role: None,
        domain: None,
        artifacts: Vec::new(),
        fails_first: false,
    };
    turn.emit(Event::Proposed(Proposed {
        tasks: vec![repair],
        reason: Some(red.headline()),
        charter: Charter::default(),
    }));
    turn.emit(Event::Planned);
    Ok(())
}

fn seek_approval(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    let run = turn.run()?;
    if !run.config.approve.merge {
        turn.emit(approved_by_config(WaitKind::Merge));
        return Ok(());
    }
    let (origin, tip) = ends(run)?;
    let files = git.changes(origin, &tip.tree)?;
    let (added, removed) = files.iter().fold((0, 0), |(added, removed), file| {
        (added + file.added, removed + file.removed)
    });
    let why = format!(
        "The result ({}, +{added} -{removed}; {}; cost {}) needs the person's approval to land.",
        count(files.len(), "file"),
        checks_summary(run.tip_checks.as_deref().unwrap_or_default()),
        run.spend.words()
    );
    turn.emit(Event::Waiting(Wait::new(WaitKind::Merge, None, why)));
    Ok(())
}

/// Merges the tip with the person's tree as it is now, and says what conflicts.
fn stage(turn: &mut Turn, git: &dyn Trees) -> Flow<Landing> {
    let (run, before) = (turn.run()?, git.snapshot()?);
    let (origin, tip) = ends(run)?;
    let Merged { tree, conflicts } = git.merge(origin, &before, &tip.tree)?;
    git.keep(&run.id, &before)?;
    let after = git.commit_to(
        &run.id,
        "landing",
        &tree,
        Some(&tip.id),
        "Merged with the person's edits",
    )?;
    Ok(Landing {
        before,
        after,
        is_journalled: false,
        conflicts,
    })
}

fn land(turn: &mut Turn, git: &dyn Trees) -> Flow<()> {
    // Within one call the staged landing stands, or a person who keeps typing would have it checked for ever.
    let staged = turn.run()?.landing.clone().filter(|_| turn.is_resumed());
    let landing = match staged {
        Some(landing) => landing,
        None => {
            let landing = stage(turn, git)?;
            if !landing.conflicts.is_empty() {
                landing::hold(
                    turn,
                    &format!(
                        "it conflicts with the person's edits in {}.",
                        listing(landing.conflicts)
                    ),
                );
                return Ok(());
            }
            turn.emit(Event::Landing(Some(landing.clone())));
            landing
        }
    };
    if landing.after.tree != ends(turn.run()?)?.1.tree
        && let Some((red, blame)) = try_out(turn, git, &landing.after, &landing.before)?.red
    {
        if blame == Blame::Change {
            landing::hold(
                turn,
                &format!(
                    "merged with the person's edits, it is red. {} {}",
                    red.headline(),
                    text::clip(&red.output, 300)
                ),
            );
        } else {
            turn.emit(Event::Landing(None));
            leave_to_person(turn, red, blame.excuse(turn.run()?));
        }
        return Ok(());
    }
    journal(turn, git, landing)
}

fn journal(turn: &mut Turn, git: &dyn Trees, landing: Landing) -> Flow<()> {
    turn.emit(Event::Landing(Some(Landing {
        is_journalled: true,
        ..landing
    })));
    landing::finish(turn, git)
}

/// The person takes a result that would not land as it is. `decided` is recorded only if that works.
pub fn take(turn: &mut Turn, git: &dyn Trees, way: &WayOut, decided: [Event; 2]) -> Flow<()> {
    let WayOut::Branch(name) = way else {
        let landing = stage(turn, git)?;
        decided.into_iter().for_each(|event| turn.emit(event));
        return journal(turn, git, landing);
    };
    let run = turn.run()?;
    let name = name.clone().unwrap_or(format!("pawl/{}", run.id));
    let made = turn
        .scene
        .performed
        .iter()
        .find(|(effect, _)| matches!(effect, Effect::Branch(_)));
    let effect = match made {
        Some((effect, _)) => effect.clone(),
        None => Effect::Branch(Branch {
            name: name.clone(),
            commit: publishable(git, run)?,
        }),
    };
    turn.perform(effect)?;
    decided.into_iter().for_each(|event| turn.emit(event));
    let run = turn.run()?;
    let (phase, before) = if run.has_ended() {
        (run.phase, run.reason.clone().unwrap_or_default() + ". ")
    } else {
        (Phase::Done, String::new())
    };
    let reason = Some(format!(
        "{before}The result is on the branch {name}, and not in the person's files."
    ));
    turn.emit(Event::Ended(Ended { phase, reason }));
    Ok(())
}

/// A branch may be pushed, so it leaves out the person's uncommitted work, but for edits that a task built on.
fn publishable(git: &dyn Trees, run: &Run) -> Flow<String> {
    let (origin, tip) = ends(run)?;
    let head = run.head.clone().map_or_else(|| git.current_head(), Ok)?;
    let committed = git.tree_of(&head)?;
    let merged = git.merge(origin, &committed, &tip.tree)?;
    if committed == origin {
        return Ok(tip.id.clone());
    }
    let changed: Vec<Entry> = git
        .changes(origin, &tip.tree)?
        .iter()
        .map(FileChange::entry_after)
        .collect();
    let tree = if merged.conflicts.is_empty() {
        merged.tree
    } else {
        git.graft(&committed, &changed)?
    };
    Ok(git
        .commit_to(
            &run.id,
            "branch",
            &tree,
            head.commit.as_deref(),
            &first_line(&run.goal, 70),
        )?
        .id)
}

//! Where a task's change is measured from in the person's tree,
//! and what it takes over from tasks that never passed.

use workflow::calls::{Abandoned, Draft, Flow, Trees};
use workflow::events::{Based, Event, Inherited, Observed, TaskRef};
use workflow::ids::{TaskId, TreeId};
use workflow::model::{Failure, FileChange, Merged, Run, Task, WaitKind};
use workflow::paths::{self, kinds};
use workflow::rules::change::{snapshot_for, uncommitted_in};
use workflow::rules::{leftovers, own_files, recorded, watched};
use workflow::text::distinct;

use crate::change::case::Case;

/// Of each kind of file at risk, the guard is told of this many.
const AT_RISK_LISTED: usize = 140;

/// Sets the task's base: the tree as it is, less any unreviewed edits,
/// which so become part of its change. `abandoned` are those of other runs, newest first.
pub fn establish(
    draft: &mut Draft,
    git: &dyn Trees,
    id: TaskId,
    for_coder: bool,
    abandoned: &[Abandoned],
) -> Flow<()> {
    let (run, task) = (&draft.run, draft.run.known_task(&id)?);
    let others = abandoned.iter().map(|left| (&*left.run, &left.task));
    let others = others.filter_map(|(run, id)| Some((run, run.task(id)?)));
    let passed_in = task.passed_in.as_ref().filter(|_| !task.is_settled);
    // A task that gave way to a reopened one keeps its edits.
    let goes_on = |it: &Task| it.is_running() || (passed_in.is_some() && it.status.is_pending());
    let own = run.unreviewed().filter(|it| !goes_on(it));
    let mut left: Vec<(&Run, &Task)> = others.chain(own.map(|it| (run, it))).collect();
    left.retain(|_| for_coder || passed_in.is_none());
    left.sort_by_key(|(run, _)| run.started_at);

    let seen = snapshot_for(git, &task.spec.files)?;
    let (mut edits, mut absorbs) = (Vec::<FileChange>::new(), Vec::new());
    let mut shifts = Vec::new();
    let mut inherited = Inherited {
        task: id.clone(),
        tier: task.spec.tier,
        attempts: task.attempts.failed,
        on_tier: task.attempts.failed_on_tier,
        failures: Vec::new(),
    };
    for (other, earlier) in left {
        let mut files = leftovers::in_tree(git, other, earlier, &seen)?;
        // A run that is started over without a word from the person is the same try at the same
        // request.
        let is_restart = other.id != run.id && other.message() == run.message();
        if is_restart && earlier.attempts.failed > inherited.attempts {
            inherited.tier = earlier.spec.tier;
            inherited.attempts = earlier.attempts.failed;
            inherited.on_tier = earlier.attempts.failed_on_tier;
        }
        if is_restart || !files.is_empty() {
            let is_new = |failure: &Failure| !task.failures.contains(failure);
            let failures = earlier.failures.iter().cloned();
            inherited.failures.extend(failures.filter(is_new));
        }
        if !files.is_empty() {
            let closed =
                |&(start, end): &(u64, Option<u64>)| (start, end.unwrap_or(draft.scene.now));
            shifts.extend(earlier.shifts.iter().map(closed));
        }
        files.retain(|file| !file.is_among(&edits));
        edits.extend(files);
        let (run, task) = (other.id.clone(), earlier.id().clone());
        absorbs.push(TaskRef { run, task });
    }
    let mut commanded = watched::left(git, Some(&seen))?;
    commanded
        .retain(|it| (for_coder || passed_in.is_none()) && !it.is_among(&edits) && !it.is_opaque());
    let is_litter = |it: &mut FileChange| it.before.is_none() && kinds::is_litter(&it.path);
    let litter = Vec::from_iter(commanded.extract_if(.., |it| is_litter(it) && !task.spec.adopt));
    edits.extend_from_slice(&commanded);
    let mut taken_out = [&edits[..], &litter].concat();
    let mut adopted = Vec::new();
    if task.spec.adopt && passed_in.is_none() {
        adopted = edits_to_adopt(Case { git, run, task }, &seen)?;
        // A review that goes back past the last commit is measured from there.
        match run.request.review {
            Some(_) => taken_out.retain(|file| !file.is_among(&adopted)),
            None => adopted.retain(|file| !file.is_among(&edits)),
        }
        taken_out.extend_from_slice(&adopted);
        adopted.retain(|file| !file.is_among(&edits));
    }
    let mut base = git.without(&seen, &taken_out)?;
    if let Some(passed_in) = passed_in {
        base = reopened(
            Case { git, run, task },
            passed_in,
            for_coder.then_some(base),
        )?;
    }
    git.keep(&run.id, &base)?;
    git.keep(&run.id, &seen)?;

    // No task may own Pawl's files, so an edit to one is a stray edit until it is put back.
    let mut observed = Observed::new(task, &seen);
    let unwritable = adopted.iter().filter(|file| !run.owns(task, file));
    let unwritable = unwritable.map(FileChange::entry_after).collect();
    // The person may have saved them while a command of the orchestrator's ran.
    adopted.extend(
        commanded
            .into_iter()
            .filter(|it| !paths::is_protected(&it.path)),
    );
    let at_risk = keep_persons_work(Case { git, run, task }, &git.with(&base, &adopted)?)?;
    observed.saved = adopted;
    observed.litter = litter.iter().map(FileChange::entry_after).collect();
    let protected = edits.extract_if(.., |it| paths::is_protected(&it.path));
    observed.strays = protected.map(|file| file.entry_before()).collect();
    let taken_over = edits.into_iter().map(|it| it.path.0).collect();
    draft.emit(Event::Based(Based {
        task: id,
        base,
        seen,
        taken_over,
        absorbs,
        adopted: unwritable,
        at_risk,
        holds_saves: for_coder,
        shifts,
    }));
    if !observed.strays.is_empty() || !observed.saved.is_empty() || !litter.is_empty() {
        draft.emit(Event::Observed(observed));
    }
    if !inherited.failures.is_empty() {
        draft.emit(Event::Inherited(inherited));
    }
    Ok(())
}

fn edits_to_adopt(Case { git, run, task }: Case, seen: &TreeId) -> Flow<Vec<FileChange>> {
    match run.request.review.as_ref().filter(|_| run.tasks.len() == 1) {
        Some(review) => own_files::beyond(git, &review.base, seen),
        None => uncommitted_in(git, &task.spec.files, seen),
    }
}

/// Has copies made of what git could not give back, and lists that with the uncommitted files.
fn keep_persons_work(Case { git, run, task }: Case, start: &TreeId) -> Flow<Vec<String>> {
    let mut at_risk = Vec::new();
    for file in git.uncommitted(start)? {
        let is_link = file
            .after
            .as_ref()
            .is_some_and(|it| it.starts_with("120000"));
        let is_work =
            !is_link && !kinds::is_litter(&file.path) && !run.config.is_derived(&file.path);
        if is_work && at_risk.len() < AT_RISK_LISTED && !paths::is_protected(&file.path) {
            at_risk.extend(recorded::persons_part(git, &file)?.map(|it| it.path.0));
        }
    }
    let scope = match task.growth.is_open {
        true => &[".".into()][..],
        false => &task.spec.files,
    };
    let copied = git.keep_copies(&run.copies(task.id()), start, scope)?;
    Ok(distinct(
        at_risk
            .into_iter()
            .chain(copied.into_iter().take(AT_RISK_LISTED)),
    )
    .collect())
}

/// A reopened task's base holds what others have done since it passed, so that a reviewer sees
/// whatever it takes away of that. A coder starts from `now`. Without one, only later tasks' work
/// counts, and any other edit is the task's to answer for.
fn reopened(case: Case, passed_in: &TreeId, now: Option<TreeId>) -> Flow<TreeId> {
    let Case { git, run, task } = case;
    let mut later = run.done_in_order();
    later.retain(|it| it.based_at() > task.based_at());
    let later = Vec::from_iter(later.into_iter().flat_map(Task::changed_files).cloned());
    let onto = now
        .clone()
        .map_or_else(|| git.with(passed_in, &later), Ok)?;
    let (old, own) = (&task.require_baseline()?.base, case.change_in(passed_in)?);
    let Merged { tree, conflicts } = git.merge(&git.with(old, &own)?, &onto, old)?;
    let mut overwritten = git.changes(now.as_ref().unwrap_or(old), &tree)?;
    overwritten.retain(|file| conflicts.contains(&file.path));
    Ok(git.without(&tree, &overwritten)?)
}

/// Follows the person to another commit:
/// what that brought into the tree is no part of any task's change.
pub fn follow_head(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let (run, head) = (&draft.run, git.current_head()?);
    let old = run.tree.head.as_ref().unwrap_or(&head);
    let brought = git.changes(&git.tree_of(old)?, &git.tree_of(&head)?)?;
    let released = Event::Released(WaitKind::Moved.on_run());
    let mut events = vec![Event::Anchored(head), released];
    for task in run.running().filter(|_| !run.in_worktrees()) {
        let Some(baseline) = &task.baseline else {
            continue;
        };
        // Work that the person committed mid-run is still the task's, and still to be judged.
        let own = run.change_in(git, task, &baseline.seen)?;
        let mut foreign = brought.clone();
        foreign.retain(|file| own.iter().all(|it| it.entry_after() != file.entry_after()));
        // Whatever else has changed since is still to be looked at.
        let base = git.with(&baseline.base, &foreign)?;
        let seen = git.with(&baseline.seen, &brought)?;
        git.keep(&run.id, &base)?;
        git.keep(&run.id, &seen)?;
        events.push(Event::Based(Based {
            task: task.id().clone(),
            base,
            seen,
            taken_over: Vec::new(),
            absorbs: Vec::new(),
            adopted: Vec::new(),
            at_risk: task.persons.at_risk.clone(),
            holds_saves: false,
            shifts: Vec::new(),
        }));
    }
    draft.emit_all(events);
    Ok(())
}

//! Writing a worktree run's result into the person's tree. The log holds the landing before the
//! first file is written, so whoever comes after a crash carries it through.

use workflow::calls::{Draft, Flow, Stop, Trees};
use workflow::events::Event;
use workflow::ids::CommitId;
use workflow::model::{
    Blame, Checkout, Effect, Ending, Integration, Job, Landing, Merged, Phase, Probe, Purpose, Run,
    WaitKind, WayOut,
};
use workflow::text::{clip, count, first_line, listing};
use workflow::wording::checks_summary;

use crate::worktrees::{integration, tip};

pub fn ask(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let result = integration::of(&draft.run)?;
    let files = git.changes(result.delivered(), &result.tip.tree)?;
    let added: u32 = files.iter().map(|file| file.added).sum();
    let removed: u32 = files.iter().map(|file| file.removed).sum();
    let checks = checks_summary(result.checks.as_deref().unwrap_or_default());
    let (files, cost) = (count(files.len(), "file"), draft.run.spend);
    let why = format!(
        "The result ({files}, +{added} -{removed}; {checks}; cost {cost}) needs the person's approval to land."
    );
    draft.wait(WaitKind::Merge, None, why);
    Ok(())
}

pub fn land(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    if let Some(begun) = draft.run.begun_landing() {
        return write(draft, git, begun.clone());
    }
    draft.require_steady_head(git)?;
    let landing = stage(&draft.run, git)?;
    if !landing.conflicts.is_empty() {
        let files = listing(&landing.conflicts);
        let why = format!("it conflicts with the person's edits in {files}.");
        return hold(draft, &why);
    }
    let is_checked = landing.after.tree == integration::of(&draft.run)?.tip.tree;
    let purpose = Purpose::CheckLanding(Probe::First);
    if is_checked || !tip::request_checks(draft, git, &landing.after, purpose)? {
        return journal(draft, git, landing);
    }
    draft.emit(Event::Landing(Some(landing)));
    Ok(())
}

pub fn resume(draft: &mut Draft, git: &dyn Trees, job: &Job) -> Flow<()> {
    if let Effect::Branch { name, .. } = &job.effect {
        draft.close(job)?;
        end_on_branch(draft, name);
        return Ok(());
    }
    let Some(landing) = integration::of(&draft.run)?.landing.clone() else {
        return draft.close(job).map(drop);
    };
    if job.purpose == Purpose::Land {
        // Once git has written the files, a difference that remains is an edit of the person's,
        // or a filter's.
        return match draft.close(job) {
            Err(Stop::Trouble(why)) => hold(draft, &why),
            _ => finish(draft, git, landing),
        };
    }
    let Some(checked) = tip::follow(draft, git, job, &landing.before, Purpose::CheckLanding)?
    else {
        return Ok(());
    };
    match (checked.red(), checked.blame) {
        (None, _) => journal(draft, git, landing),
        (Some(red), Blame::Change) => {
            let (headline, output) = (red.headline(), clip(&red.output, 300));
            let why = format!("merged with the person's edits, it is red. {headline} {output}");
            hold(draft, &why)
        }
        (Some(red), blame) => {
            draft.emit(Event::Landing(None));
            draft.emit(Event::Waiting(draft.run.red_check(None, red, blame)));
            Ok(())
        }
    }
}

/// The person takes a result that would not land as it is.
pub fn take_way_out(draft: &mut Draft, git: &dyn Trees, way: WayOut) -> Flow<()> {
    let WayOut::Branch(name) = way else {
        let landing = stage(&draft.run, git)?;
        draft.emit(Event::Released(WaitKind::Conflict.on_run()));
        return journal(draft, git, landing);
    };
    let name = name.unwrap_or(format!("pawl/{}", draft.run.id));
    let commit = publishable(&draft.run, git)?;
    draft.request(None, Effect::Branch { name, commit }, Purpose::Branch);
    Ok(())
}

/// Merges the tip with the person's tree as it is now.
fn stage(run: &Run, git: &dyn Trees) -> Flow<Landing> {
    let (result, before) = (integration::of(run)?, git.snapshot(None)?);
    let Merged { tree, conflicts } = git.merge(result.delivered(), &before, &result.tip.tree)?;
    git.keep(&run.id, &before)?;
    let message = "Merged with the person's edits";
    Ok(Landing {
        before,
        after: integration::commit(run, git, "landing", &tree, message)?,
        is_journalled: false,
        conflicts,
    })
}

/// Leaves the person's tree alone, and asks them.
fn hold(draft: &mut Draft, why: &str) -> Flow<()> {
    draft.emit(Event::Landing(None));
    let why = format!("The result has not landed: {why}");
    draft.wait(WaitKind::Conflict, None, why);
    Ok(())
}

fn journal(draft: &mut Draft, git: &dyn Trees, mut landing: Landing) -> Flow<()> {
    landing.is_journalled = true;
    draft.emit(Event::Landing(Some(landing.clone())));
    write(draft, git, landing)
}

/// Has what is still missing written. Done twice, it changes nothing more.
fn write(draft: &mut Draft, git: &dyn Trees, landing: Landing) -> Flow<()> {
    let (before, after) = (&landing.before, &landing.after.tree);
    let (files, now) = (git.changes(before, after)?, git.snapshot(None)?);
    // Git unlinks a file before it writes it anew, and may have died in between.
    let mut torn = Vec::new();
    for file in git.changes(before, &now)? {
        if file.added == 0
            && file.is_among(&files)
            && git.contents(file.after.as_slice())?.concat().is_empty()
        {
            torn.push(file);
        }
    }
    let merged = git.merge(before, &git.without(&now, &torn)?, after)?;
    if !merged.conflicts.is_empty() {
        let files = listing(&merged.conflicts);
        let why = format!("these were edited while it was landing: {files}.");
        return hold(draft, &why);
    }
    if merged.tree == now {
        return finish(draft, git, landing);
    }
    let checkout = Checkout {
        worktree: None,
        before: now,
        after: merged.tree,
    };
    draft.request(None, Effect::Checkout(checkout), Purpose::Land);
    Ok(())
}

fn finish(draft: &mut Draft, git: &dyn Trees, landing: Landing) -> Flow<()> {
    let files = git.changes(&landing.before, &landing.after.tree)?;
    draft.emit(Event::Landed(files));
    let conflicts = Some(listing(landing.conflicts)).filter(|it| !it.is_empty());
    let reason = conflicts.map(|files| format!("It landed with conflicts for the person to resolve in {files}. A binary or deleted file has no markers."));
    draft.end(Phase::Done, reason);
    Ok(())
}

fn end_on_branch(draft: &mut Draft, name: &str) {
    let (phase, before) = match &draft.run.ending {
        Some(Ending { phase, reason }) => {
            let reason = reason.as_deref().unwrap_or_default();
            (*phase, format!("{}. ", reason.trim_end_matches('.')))
        }
        None => (Phase::Done, String::new()),
    };
    let rest = format!("The result is on the branch {name}, and not in the person's files.");
    draft.end(phase, Some(before + &rest));
}

/// A branch may be pushed, so it leaves out the person's uncommitted work,
/// but for edits that a task built on.
fn publishable(run: &Run, git: &dyn Trees) -> Flow<CommitId> {
    let Integration { origin, tip, .. } = integration::of(run)?;
    let anchor = run.tree.head.clone();
    let head = anchor.map_or_else(|| git.current_head(), Ok)?;
    let committed = git.tree_of(&head)?;
    if committed == *origin {
        return Ok(tip.id.clone());
    }
    let merged = git.merge(origin, &committed, &tip.tree)?;
    let tree = match merged.conflicts.is_empty() {
        true => merged.tree,
        false => git.with(&committed, &git.changes(origin, &tip.tree)?)?,
    };
    let message = first_line(&run.request.goal, 70);
    let (name, parent) = (format!("{}/branch", run.id), head.commit.as_ref());
    Ok(git.commit_to(&name, &tree, parent, &message)?.id)
}

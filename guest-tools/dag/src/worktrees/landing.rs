//! Writing a worktree run's result into the person's tree. The log holds the landing before the
//! first file is written, so whoever comes after a crash carries it through.

use workflow::calls::{Draft, Flow, Stop, Trees};
use workflow::events::Event;
use workflow::ids::{CommitId, TreeId};
use workflow::model::{
    Blame, Checkout, Effect, Ending, Integration, Job, Landing, Merged, Performed, Phase, Purpose,
    Run, WaitKind, WayOut,
};
use workflow::rules::bench::{Bench, Break};
use workflow::text::{clip, count, first_line, listing};
use workflow::wording::checks_summary;

use crate::worktrees::{integration, tip};

/// While the person's files keep changing, the merged tree is checked again for about this long,
/// and between these numbers of times. Then they are asked.
const PATIENCE_MILLIS: u32 = 60_000;
const FEWEST_ROUNDS: u32 = 3;
const MOST_ROUNDS: u32 = 20;

pub fn ask(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    let result = integration::of(&draft.run)?;
    let files = git.changes(result.delivered(), &result.tip.tree)?;
    let added: u32 = files.iter().map(|file| file.added).sum();
    let removed: u32 = files.iter().map(|file| file.removed).sum();
    let checks = checks_summary(result.checks.as_deref().unwrap_or_default());
    let (files, cost) = (count(files.len(), "file"), draft.run.spend);
    let why = format!(
        "The result ({files}, +{added} -{removed}; {checks}; cost {cost}) needs approval to land."
    );
    draft.wait(WaitKind::Merge, None, why);
    Ok(())
}

pub fn land(draft: &mut Draft, git: &dyn Trees) -> Flow<()> {
    match draft.run.begun_landing() {
        Some(begun) => write(draft, git, begun.clone(), git.snapshot(None)?),
        None => begin(draft, git, 0),
    }
}

fn begin(draft: &mut Draft, git: &dyn Trees, round: u8) -> Flow<()> {
    draft.require_steady_head(git)?;
    let checks = integration::of(&draft.run)?.checks.iter().flatten();
    let millis = checks.map(|it| it.millis).fold(1, u32::saturating_add);
    if u32::from(round) >= (PATIENCE_MILLIS / millis).clamp(FEWEST_ROUNDS, MOST_ROUNDS) {
        return hold(
            draft,
            "the project's files kept changing while the checks ran.",
        );
    }
    let landing = Landing {
        round,
        ..stage(&draft.run, git)?
    };
    if !landing.conflicts.is_empty() {
        let files = listing(&landing.conflicts);
        let why = format!("it conflicts with edits made meanwhile in {files}.");
        return hold(draft, &why);
    }
    if landing.after.tree == integration::of(&draft.run)?.tip.tree {
        return journal(draft, git, landing);
    }
    draft.emit(Event::Landing(Some(landing.clone())));
    check(draft, git, landing, Vec::new())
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
    if let Purpose::CheckLanding(earlier) = &job.purpose {
        let performed = draft.close_after(job, earlier)?;
        return check(draft, git, landing, performed);
    }
    match draft.close(job) {
        Err(Stop::Trouble(why)) => hold(draft, &why),
        _ => finish(draft, git, landing),
    }
}

/// What the checks write on the person's edits is not the run's to land.
fn check(
    draft: &mut Draft,
    git: &dyn Trees,
    landing: Landing,
    performed: Vec<Performed>,
) -> Flow<()> {
    let run = draft.run.clone();
    let mut bench = Bench::new(git, &run, &landing.after.tree, &performed);
    bench.keeps_outputs = false;
    let red = match tip::run_checks(&mut bench, &landing.after, &landing.before) {
        Ok(checked) => checked.red,
        Err(Break::Stopped(stop)) => return Err(stop),
        Err(Break::Moved) => return begin(draft, git, landing.round + 1),
        Err(Break::Needs(effect)) => {
            draft.request(None, *effect, Purpose::CheckLanding(performed));
            return Ok(());
        }
    };
    match red {
        _ if git.snapshot(None)? != landing.before => begin(draft, git, landing.round + 1),
        None => journal(draft, git, landing),
        Some((red, Blame::Change)) => {
            let (headline, output) = (red.headline(), clip(&red.output, 300));
            let why =
                format!("it fails a check together with edits made meanwhile. {headline} {output}");
            hold(draft, &why)
        }
        Some((red, blame)) => {
            draft.emit(Event::Landing(None));
            draft.emit(Event::Waiting(run.red_check(None, &red, blame)));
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
        round: 0,
    })
}

/// Leaves the person's tree alone, and asks them.
fn hold(draft: &mut Draft, why: &str) -> Flow<()> {
    draft.emit(Event::Landing(None));
    let result = integration::of(&draft.run)?;
    let why = match result.landed.is_some() && *result.delivered() == result.tip.tree {
        true => format!("The result has landed, but it is not done: {why}"),
        false => format!("The result has not landed: {why}"),
    };
    draft.wait(WaitKind::Conflict, None, why);
    Ok(())
}

/// The person's tree has just been seen to be `landing.before`.
fn journal(draft: &mut Draft, git: &dyn Trees, mut landing: Landing) -> Flow<()> {
    let files = git.changes(&landing.before, &landing.after.tree)?;
    let paths = Vec::from_iter(files.into_iter().map(|it| it.path.0));
    git.keep_forms(&draft.run.landing_copies(), &landing.before, &paths)?;
    landing.is_journalled = true;
    draft.emit(Event::Landing(Some(landing.clone())));
    let now = landing.before.clone();
    write(draft, git, landing, now)
}

/// Has what is still missing written. Done twice, it changes nothing more.
fn write(draft: &mut Draft, git: &dyn Trees, landing: Landing, now: TreeId) -> Flow<()> {
    let (before, after) = (&landing.before, &landing.after.tree);
    let files = git.changes(before, after)?;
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
    let checkout = Checkout::new(None, now, merged.tree);
    draft.request(None, Effect::Checkout(checkout), Purpose::Land);
    Ok(())
}

/// The run is done only where the person's tree is now one that the checks have run on.
fn finish(draft: &mut Draft, git: &dyn Trees, landing: Landing) -> Flow<()> {
    let (files, now) = (
        git.changes(&landing.before, &landing.after.tree)?,
        git.snapshot(None)?,
    );
    draft.emit(Event::Landed(files));
    if draft.run.landed().is_some_and(|it| it.checked.is_none()) {
        let state = match listing(landing.conflicts) {
            files if files.is_empty() => {
                "It has landed, but the checks have not passed on it.".into()
            }
            files => format!(
                "It landed with conflicts to resolve in {files}. A binary or deleted file has no markers."
            ),
        };
        let reason = format!("{state} Once that is fixed, `/pawl review` checks and reviews it.");
        draft.end(Phase::Aborted, Some(reason));
    } else if now == landing.after.tree {
        draft.end(Phase::Done, None);
    } else {
        draft.emit(Event::Landing(None));
        return begin(draft, git, landing.round + 1);
    }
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
    let rest = format!("The result is on the branch {name}, and has not landed.");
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

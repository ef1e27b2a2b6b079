//! Giving a task more files while its coder works.

use serde_json::json;
use workflow::calls::{Answer, Draft, Flow, Stop, Trees, refuse, required, required_text};
use workflow::events::{Claimed, Event};
use workflow::ids::{Blob, FilePath, TaskId};
use workflow::model::{Claim, Proposal, Role, Run, Task};
use workflow::paths::{self, kinds};
use workflow::rules::score::Footprint;
use workflow::text::{clip, distinct};
use workflow::wording::withheld;

use crate::plan::approval::{self, World};

/// The coder asks with `widen` and says `why`, or is about to write the files.
pub fn asked(
    draft: &mut Draft,
    world: &dyn World,
    id: &TaskId,
    files: &[String],
    why: Option<String>,
) -> Flow<Answer> {
    let caller = &draft.scene.caller;
    if caller.dispatch_as(Role::Coder, id, &draft.run).is_none() {
        refuse!("Only the coder that was dispatched for {id} can widen it.");
    }
    let task = draft.run.running_task(draft.scene, id)?.clone();
    required(files.first(), "files", "widen")?;
    let why = match why {
        Some(why) => Some(clip(required_text(&why, "summary", "widen")?, 500)),
        None => None,
    };

    let mut files = Vec::from_iter(distinct(
        world.resolve(&draft.scene.paths("files", files)?)?,
    ));
    // A write to a stray edit puts it back.
    files.retain(|it| !task.spec.files.contains(it) && (why.is_some() || task.stray(it).is_none()));
    let edited = persons_edits(&draft.run, world, &task)?;
    for file in &files {
        if let Some(objection) = objection(&draft.run, &task, file, &edited) {
            refuse!("{file} {objection}.");
        }
        if why.is_none() && !is_one_file(world, file)? {
            refuse!("{file} could name several files, so a write does not claim it.");
        }
    }
    give(draft, world, &task, files, why)?;
    let files = &draft.run.known_task(id)?.spec.files;
    Ok(Answer::fields(json!({ "files": files })))
}

/// For what a command wrote. A file that is not given stays a stray edit.
pub fn written(draft: &mut Draft, world: &dyn World, id: &TaskId) -> Flow<()> {
    let task = draft.run.known_task(id)?.clone();
    let baseline = task.require_baseline()?;
    let edited = persons_edits(&draft.run, world, &task)?;
    let mut changed = world.changes(&baseline.base, &baseline.seen)?;
    changed.retain(|file| {
        task.growth.undecided.contains(&file.path.0)
            && !file.is_opaque()
            && !file.path.contains(['*', '?', '{'])
            && !paths::is_outside(&file.path)
    });
    let all: Vec<String> = changed.into_iter().map(|it| it.path.0).collect();
    let is_given = |file: &&String| {
        objection(&draft.run, &task, file, &edited).is_none() && !kinds::is_implied_lock(&all, file)
    };
    let files = all.iter().filter(is_given).cloned().collect();
    if let Err(Stop::Trouble(why)) = give(draft, world, &task, files, None) {
        return Err(why.into());
    }
    if !draft.run.known_task(id)?.growth.undecided.is_empty() {
        draft.emit(Event::Claimed(Claimed::nothing(id)));
    }
    Ok(())
}

/// A coder that is blocked for want of files has the person asked once: about the wider plan.
pub fn propose_withheld(draft: &mut Draft, world: &dyn World, id: &TaskId) -> Flow<()> {
    let task = draft.run.known_task(id)?;
    let spec = approval::widened(draft, task, task.growth.withheld.clone())?;
    let Some(wait) = draft.run.wait_on(Some(id)).cloned() else {
        return Ok(());
    };
    draft.emit(Event::Released(wait.key()));
    approval::propose(draft, world, Proposal::of(spec, Some(wait.why)))
}

fn is_one_file(world: &dyn World, path: &String) -> Flow<bool> {
    let found = Footprint::of_patterns(world, [path].into_iter())?.existing;
    Ok(!path.contains(['*', '?', '{']) && found.iter().all(|it| it == path))
}

/// Among the task's stray edits, those to a file that the person had modified.
fn persons_edits(run: &Run, git: &dyn Trees, task: &Task) -> Flow<Vec<FilePath>> {
    if task.strays.is_empty() {
        return Ok(Vec::new());
    }
    let before = git.graft(&task.require_baseline()?.base, &task.strays)?;
    let uncommitted = git.uncommitted(&before)?.into_iter().map(|it| it.path);
    let modified = uncommitted.chain(run.tree.persons_edits.iter().cloned());
    Ok(modified.filter(|path| task.stray(path).is_some()).collect())
}

fn objection(run: &Run, task: &Task, file: &str, persons_edits: &[FilePath]) -> Option<String> {
    let has_it = |other: &&Task| {
        other.id() != task.id() && other.spec.files.iter().any(|it| paths::overlap(it, file))
    };
    if paths::is_protected(file) {
        return Some("belongs to Pawl or git, and no task may have it".into());
    }
    if let Some(other) = run.running().find(has_it) {
        return Some(format!("belongs to task {}, which is running", other.id()));
    }
    let is_edited = persons_edits.iter().any(|it| paths::matches(file, it));
    let edited = "held edits of the person's when your command changed it, so put it back first";
    is_edited.then(|| edited.into())
}

fn give(
    draft: &mut Draft,
    world: &dyn World,
    task: &Task,
    files: Vec<String>,
    why: Option<String>,
) -> Flow<()> {
    if files.is_empty() {
        return Ok(());
    }
    if let Some(file) = world.ignored(&files)?.first() {
        return refuse(format!("Git ignores {file}, so no review would see it."));
    }
    let proposal = Proposal::of(approval::widened(draft, task, files.clone())?, None);
    let weighed = approval::weigh(&draft.run, world, &proposal)?;
    let mut claimed = Claimed::nothing(task.id());
    if weighed.question.is_some() && draft.run.config.approve.plan {
        let why = withheld(&files);
        claimed.withheld = files;
        draft.emit(Event::Claimed(claimed));
        return refuse(why);
    }
    // What the person has saved in these files since the task began is no part of its change.
    let baseline = task.require_baseline()?;
    let mut theirs = world.changes(&baseline.base, &baseline.seen)?;
    let (run, edited) = (&draft.run, &draft.run.tree.persons_edits);
    theirs.retain(|file| {
        edited.contains(&file.path)
            && paths::any_matches(&files, &file.path)
            && !run.owns(task, file)
    });
    if !run.in_worktrees() && world.store_whole(None, &files, false)? {
        let mut data = world.changes(&baseline.base, &world.snapshot(None)?)?;
        data.retain(|file| {
            file.before.iter().any(Blob::is_stand_in)
                && paths::any_matches(&files, &file.path)
                && task.stray(&file.path).is_none()
        });
        theirs.extend(data);
    }
    if !theirs.is_empty() {
        let base = world.with(&baseline.base, &theirs)?;
        world.keep(&draft.run.id, &base)?;
        claimed.base = Some(base);
    }
    if !draft.run.in_worktrees() {
        let base = claimed.base.as_ref().unwrap_or(&baseline.base);
        world.keep_copies(&draft.run.copies(task.id()), base, &files)?;
    }
    for file in files {
        let why = why.clone();
        claimed.claims.push(Claim { file, why });
    }
    approval::rescore(draft, weighed.assessment);
    draft.emit(Event::Claimed(claimed));
    Ok(())
}

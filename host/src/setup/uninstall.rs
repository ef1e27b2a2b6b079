//! `pawl uninstall`.

use std::fs;

use anyhow::{Result, ensure};
use workflow::config::Config;
use workflow::model::Run;
use workflow::rules::watched;

use super::generated::{self, State};
use super::prompts::{confirm, has_terminal};
use super::record::{FOLDERS, Record};
use crate::capabilities::copies;
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::terminal::say;
use crate::capabilities::text::sha256;
use crate::machine::App;

pub fn uninstall(yes: bool) -> Result<()> {
    let project = Project::here()?;
    let record = Record::read(&project).unwrap_or_default();
    // A damaged database must not stand in the way of its own removal.
    let app = App::look(project.clone()).ok();
    app.iter().try_for_each(require_no_live_run)?;
    let question = "Delete the history of this project's runs, and its memories, in .pawl/ too?";
    let deletes_history =
        yes || !project.database().exists() || (has_terminal() && confirm(question, false)?);

    let config = project.root.join(CONFIG_FILE);
    let config_state = match fs::read(&config) {
        Err(_) => State::Absent,
        Ok(content) if Some(sha256(&content)) == record.config_sha256 => State::Pristine,
        Ok(_) => State::Edited,
    };
    let mut files = vec![(CONFIG_FILE.to_owned(), config_state)];
    for file in generated::all(&Config::default()) {
        let state = generated::state(&project.root.join(&file.path))?;
        files.push((file.path, state));
    }
    for (path, state) in files {
        match state {
            State::Pristine => fs::remove_file(project.root.join(&path))
                .map(|()| say(&format!("Removed {path}")))?,
            State::Edited => say(&format!("Kept {path}, which is not as init wrote it here.")),
            State::Absent | State::Foreign => {}
        }
    }
    let is_ours = |folder: &&str| !record.kept_folders.iter().any(|kept| kept == folder);
    for folder in FOLDERS.into_iter().filter(is_ours) {
        // This fails where the folder holds something else, which then stays.
        fs::remove_dir(project.root.join(folder)).ok();
    }

    app.iter().try_for_each(App::drain_pool)?;
    if !deletes_history {
        say("Kept the history in .pawl/. `pawl uninstall --yes` deletes it.");
    } else if project.state("").exists() {
        if let Some(app) = app {
            forget_runs(&app)?;
            app.drain_pool()?;
        }
        fs::remove_dir_all(project.state(""))?;
        say("Removed .pawl/");
    }
    Ok(())
}

fn require_no_live_run(app: &App) -> Result<()> {
    let held = app.held_leases();
    // A history that can't be read has no run at work, and must not keep Pawl from being removed.
    for run in app.open_runs().unwrap_or_default() {
        let is_at_work = !run.dispatches.is_empty() || !run.jobs.is_empty();
        ensure!(
            !(run.in_worktrees() && is_at_work && run.is_tended(&held)),
            "Run {} is at work in its worktrees. Let it finish, or run `pawl abort`, first.",
            run.id
        );
    }
    Ok(())
}

fn forget_runs(app: &App) -> Result<()> {
    app.project().git.forget(watched::NAME)?;
    copies::forget(app.project(), watched::NAME)?;
    for id in app.store().runs(u32::MAX).unwrap_or_default() {
        let run = match app.run(&id) {
            Ok(run) => run,
            Err(error) => {
                say(&format!(
                    "Kept the refs, worktrees and copies of run {id}, which may hold work. {error:#}"
                ));
                continue;
            }
        };
        let kept = keep_unlanded(app, &run)?;
        app.clear_worktrees(&id, false)?;
        if kept.is_empty() {
            app.project().git.forget(&id)?;
        }
        for name in kept {
            say(&format!(
                "Kept {name} in git, which holds work that is not in your files."
            ));
        }
        let damaged = Vec::from_iter(run.tasks.iter().filter(|it| !it.persons.lost.is_empty()));
        if damaged.is_empty() {
            copies::forget(app.project(), &id)?;
        }
        for task in damaged {
            let folder = copies::folder(app.project(), &format!("{id}/{}", task.id()))?;
            say(&format!(
                "Kept {}, with copies of what task {} destroyed.",
                folder.display(),
                task.id()
            ));
        }
    }
    Ok(())
}

/// The refs that hold what the run did in worktrees: its finished tasks, and each of the others.
fn keep_unlanded(app: &App, run: &Run) -> Result<Vec<String>> {
    let mut names = Vec::from_iter(run.unlanded());
    let Some(integration) = run.integration() else {
        return Ok(names);
    };
    for task in run.tasks.iter().filter(|it| it.has_unreviewed_edits()) {
        let Some(baseline) = &task.baseline else {
            continue;
        };
        let worktree = task.worktree_id().filter(|_| task.is_filled());
        let tree = match worktree
            .map(|it| app.project().checkout(Some(it)))
            .transpose()?
        {
            Some(worktree) if worktree.is_worktree() => worktree.snapshot()?,
            _ => baseline.seen.clone(),
        };
        if tree != baseline.base {
            let (name, parent) = (
                format!("{}/unfinished-{}", run.id, names.len() + 1),
                &*integration.tip.id,
            );
            app.project().git.commit_to(
                &name,
                &tree,
                Some(parent),
                &format!("Unfinished: {}", task.id()),
            )?;
            names.push(format!("refs/pawl/{name}"));
        }
    }
    Ok(names)
}

//! `pawl uninstall`.

use std::fs;

use anyhow::Result;

use workflow::config::Config;

use super::generated::{self, State};
use super::prompts::{confirm, has_terminal};
use super::record::{FOLDERS, Record};
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::terminal::say;
use crate::capabilities::text::sha256;
use crate::machine::App;

pub fn uninstall(yes: bool) -> Result<()> {
    let project = Project::here()?;
    let record = Record::read(&project).unwrap_or_default();
    let question = "Delete the history of this project's runs in .pawl/ too?";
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

    if !deletes_history {
        say("Kept the history in .pawl/. `pawl uninstall --yes` deletes it.");
    } else if project.state("").exists() {
        // A damaged database must not stand in the way of its own removal.
        if let Ok(app) = App::look(project.clone()) {
            forget_runs(&app)?;
        }
        fs::remove_dir_all(project.state(""))?;
        say("Removed .pawl/");
    }
    Ok(())
}

fn forget_runs(app: &App) -> Result<()> {
    for run in app.store().runs(u32::MAX).unwrap_or_default() {
        app.clear_worktrees(&run)?;
        match app.run(&run).ok().and_then(|it| it.unlanded()) {
            Some(name) => say(&format!(
                "Kept {name} in git, which holds finished work that is not in your files."
            )),
            None => app.project().git.forget(&run)?,
        }
    }
    Ok(())
}

//! The throw-away copies in which planners and reviewers run what is not known to only read.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use workflow::config::WorktreeSettings;
use workflow::ids::SessionId;

use crate::capabilities::channel::Channel;
use crate::capabilities::effects::provision::{self, Filling};
use crate::capabilities::git::Git;
use crate::machine::App;
use crate::sandbox::KeptPermit;

/// Written last, so that a copy which was cut off is made again.
const READY: &str = ".git/pawl-ready";

/// Those that this process has made. The end of their run removes any other.
#[derive(Default)]
pub struct Copies(Mutex<HashMap<SessionId, PathBuf>>);

/// The agent's copy and its permit there, once it has one.
pub fn of(permit: &KeptPermit) -> Option<(&Git, &KeptPermit)> {
    let (_, there) = permit.copy.as_ref()?;
    let copy = there.worktree.as_ref()?;
    copy.top.join(READY).exists().then_some((copy, &**there))
}

impl Copies {
    pub fn make(&self, app: &App, session: &SessionId, channel: &dyn Channel) -> Result<()> {
        let (mut all, project) = (self.0.lock(), app.project());
        let permit = app
            .ledger
            .permit(session)?
            .context("The dispatch has ended.")?;
        let (id, _) = permit.copy.as_ref().context("This role gets no copy.")?;
        if of(&permit).is_some() {
            return Ok(());
        }
        channel.progress("Copying the project to try a command there");
        let top = project.checkout(Some(id))?.top;
        project.claim_worktrees(id)?;
        app.discard(&top)?;
        fs::create_dir_all(&top)?;
        all.extend(top.parent().map(|it| (session.clone(), it.into())));
        let source = permit.worktree.as_ref().unwrap_or(&project.git);
        let (tree, copy) = (source.snapshot()?, source.copy_to(&top)?);
        let filling = Filling {
            settings: &WorktreeSettings::default(),
            afresh: true,
            lends: None,
            may_link: false,
        };
        provision::fill(source, &copy, &tree, &filling)?;
        copy.unstage()?;
        Ok(fs::write(top.join(READY), "")?)
    }

    /// Removes those whose agents have returned.
    pub fn sweep(&self, app: &App) -> Result<()> {
        let mut all = self.0.lock();
        for (session, folder) in all.clone() {
            if app.ledger.permit(&session)?.is_none() {
                app.discard(&folder)?;
                all.remove(&session);
            }
        }
        Ok(())
    }
}

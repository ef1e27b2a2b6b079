//! Gathers what the gate needs in order to verify a tree.

use std::sync::Arc;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::json;
use workflow::calls::{Audit, Inquiry, Query, Version};
use workflow::config::KeptConfig;
use workflow::ids::TreeId;
use workflow::model::Run;
use workflow::rules::sending::Judged;
use workflow::views::Verification;

use super::app::App;
use crate::capabilities::config;
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::text::decode;

/// How far back it looks for receipts.
const RUNS_SEARCHED: u32 = 200;

/// `pawl.json` as it is in `tree`. Where that is as in `working`, the file on disk is read, which
/// may be ignored or lie outside the repository.
pub fn config_in(project: &Project, tree: &TreeId, working: &TreeId) -> Result<Option<KeptConfig>> {
    let object = project.git.object_at(tree, CONFIG_FILE)?;
    if object == project.git.object_at(working, CONFIG_FILE)? {
        let is_there = project.root.join(CONFIG_FILE).exists();
        return is_there.then(|| config::load(&project.root)).transpose();
    }
    let read = |id: String| {
        let source = decode(&project.git.stored(&id)?);
        config::typed(&config::parse(
            CONFIG_FILE,
            &source,
            Some(config::schema()?),
        )?)
    };
    object.map(read).transpose()
}

impl App {
    pub fn verify(&self, judged: Judged, allow_waived: bool) -> Result<Verification> {
        self.audit(Audit::Tree(self.inquiry(judged, allow_waived)?))
    }

    pub(super) fn latest_runs(&self) -> Result<Vec<Arc<Run>>> {
        self.runs(&self.store().runs(RUNS_SEARCHED)?)
    }

    pub(super) fn audit<T: DeserializeOwned>(&self, audit: Audit) -> Result<T> {
        self.query(&Query::Audit(self.latest_runs()?, audit.into()))
    }

    pub(super) fn version(&self, tree: TreeId, working: &TreeId) -> Result<Version> {
        let config = config_in(self.project(), &tree, working)?;
        Ok(Version { tree, config })
    }

    /// Stands for one whose `pawl.json` can't be read. It exempts nothing, and has no checks.
    pub(super) fn unconfigured(tree: TreeId) -> Result<Version> {
        let config = Some(config::typed(&json!({}))?);
        Ok(Version { tree, config })
    }

    pub(super) fn inquiry(&self, judged: Judged, allow_waived: bool) -> Result<Inquiry> {
        let git = &self.project().git;
        let working = git.snapshot()?;
        let head = TreeId(git.head_tree()?);
        let (base, tree, index) = match judged {
            Judged::Unsent => (
                TreeId(git.last_shared_tree(CONFIG_FILE)?),
                head.clone(),
                head,
            ),
            _ => (head, working.clone(), git.staged()?),
        };
        let version = |tree| self.version(tree, &working);
        Ok(Inquiry {
            tree: version(tree)?,
            index: version(index)?,
            // The change may be what mends the committed file.
            head: version(base.clone()).or_else(|_| Self::unconfigured(base))?,
            is_staged: judged == Judged::Staged,
            allow_waived,
        })
    }
}

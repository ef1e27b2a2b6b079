//! Gathers what the gate needs in order to verify a tree.

use anyhow::Result;
use serde_json::json;
use workflow::calls::{Inquiry, Query, Version};
use workflow::config::KeptConfig;
use workflow::ids::TreeId;
use workflow::rules::sending::Judged;
use workflow::views::Verification;

use super::app::App;
use crate::capabilities::config;
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::text::decode;

/// How far back it looks for receipts.
const RUNS_SEARCHED: u32 = 200;

/// `pawl.json` as it is in `tree`. Where that is as in `working`, the file on disk is read, which
/// may be ignored or a link.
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
        let (project, git) = (self.project(), &self.project().git);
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
        let version = |tree: TreeId| {
            config_in(project, &tree, &working).map(|config| Version { tree, config })
        };
        let inquiry = Inquiry {
            tree: version(tree)?,
            index: version(index)?,
            // A committed file that can't be read exempts nothing, and the change may be what mends it.
            head: match version(base.clone()) {
                Ok(version) => version,
                Err(_) => Version {
                    tree: base,
                    config: Some(config::typed(&json!({}))?),
                },
            },
            is_staged: judged == Judged::Staged,
            allow_waived,
        };
        let runs = self.runs(&self.store().runs(RUNS_SEARCHED)?)?;
        self.query(&Query::Verify(runs, inquiry))
    }
}

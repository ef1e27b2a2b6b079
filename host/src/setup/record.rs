//! `.pawl/installed`: what `init` made that carries no mark of its own, so that `uninstall`
//! removes only that.

use std::fs;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::capabilities::project::Project;

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
pub struct Record {
    /// The hash of `pawl.json` as `init` last wrote it.
    pub config_sha256: Option<String>,
    /// The folders that were there before.
    pub kept_folders: Vec<String>,
}

/// Inner ones first.
pub const FOLDERS: [&str; 4] = [
    ".opencode/agents",
    ".opencode/commands",
    ".opencode/plugins",
    ".opencode",
];

/// It holds JSON, but a formatter that goes by endings would read it, ignored or not.
const FILE: &str = "installed";
/// Its name in Pawl 0.1.0.
const FORMER_FILE: &str = "install.json";

impl Record {
    pub fn read(project: &Project) -> Option<Self> {
        let json = fs::read(project.state(FILE)).or_else(|_| fs::read(project.state(FORMER_FILE)));
        serde_json::from_slice(&json.ok()?).ok()
    }

    pub fn write(&self, project: &Project) -> Result<()> {
        let json = serde_json::to_vec(self)?;
        fs::write(project.state(FILE), json)?;
        let former = project.state(FORMER_FILE);
        Ok(former
            .exists()
            .then(|| fs::remove_file(former))
            .transpose()
            .map(drop)?)
    }
}

//! `.pawl/install.json`: what `init` made that carries no mark of its own, so that `uninstall`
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

impl Record {
    pub fn read(project: &Project) -> Option<Self> {
        serde_json::from_slice(&fs::read(project.state("install.json")).ok()?).ok()
    }

    pub fn write(&self, project: &Project) -> Result<()> {
        let json = serde_json::to_vec(self)?;
        Ok(fs::write(project.state("install.json"), json)?)
    }
}

//! The person's own settings for Claude Code, which Pawl only reads.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use workflow::text::distinct;

use crate::capabilities::spelling::{physical, slashed};
use crate::capabilities::{config, text};

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// One file of settings, or those of the command line.
#[derive(Serialize, Deserialize, Clone)]
pub struct Source {
    /// What a rule's leading slash stands for.
    pub base: PathBuf,
    pub settings: Value,
}

/// Empty where there is no such file.
fn read(file: &Path) -> Result<Value> {
    let source = file.exists().then(|| text::read(file)).transpose()?;
    match source.filter(|it| !it.trim().is_empty()) {
        Some(source) => config::parse(&slashed(file), &source, None),
        None => Ok(json!({})),
    }
}

pub fn is_inline(value: &str) -> bool {
    value.trim_start().starts_with('{')
}

/// The value of a flag that takes JSON, or a file of it.
pub fn given(flag: &str, value: &str) -> Result<Map<String, Value>> {
    let parsed = match is_inline(value) {
        true => config::parse(flag, value, None)?,
        false => config::parse(value, &text::read(value.as_ref())?, None)?,
    };
    serde_json::from_value(parsed).with_context(|| format!("{flag} takes a JSON object"))
}

pub fn home() -> PathBuf {
    physical(&env::home_dir().unwrap_or_default())
}

fn chosen_folder() -> Option<PathBuf> {
    env::var_os("CLAUDE_CONFIG_DIR")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from)
}

fn managed_files() -> Vec<PathBuf> {
    let more = Path::new(MANAGED).join("managed-settings.d").read_dir();
    let more = more.into_iter().flatten().flatten().map(|it| it.path());
    let more = more.filter(|it| it.extension().is_some_and(|it| it == "json"));
    more.chain([Path::new(MANAGED).join("managed-settings.json")])
        .collect()
}

/// All that may hold in `directory`, which is in the repository `top`.
pub fn sources(directory: &Path, top: &Path) -> Result<Vec<Source>> {
    let user = chosen_folder().unwrap_or(home().join(".claude"));
    let mut files = vec![(user.join("settings.json"), user)];
    for folder in distinct([top, directory]) {
        let names = [".claude/settings.json", ".claude/settings.local.json"];
        files.extend(names.map(|it| (folder.join(it), folder.into())));
    }
    files.extend(managed_files().into_iter().map(|it| (it, directory.into())));
    let source = |(file, base): (PathBuf, PathBuf)| {
        Ok(Source {
            base,
            settings: read(&file)?,
        })
    };
    files.into_iter().map(source).collect()
}

/// Pawl's own settings outrank all but an administrator's.
pub fn require_unmanaged_hooks() -> Result<()> {
    for file in managed_files() {
        let settings = read(&file)?;
        let keys = ["disableAllHooks", "allowManagedHooksOnly"];
        if let Some(key) = keys.iter().find(|it| settings[it] == true) {
            bail!(
                "{} sets {key}, so Claude Code would not run Pawl's hooks.",
                file.display()
            );
        }
    }
    Ok(())
}

/// The names of the MCP servers that they have added by hand.
pub fn servers(directory: &Path, top: &Path, configs: &[String]) -> Result<Vec<String>> {
    let user = read(&chosen_folder().unwrap_or(home()).join(".claude.json"))?;
    let mut all = Vec::new();
    for folder in directory.ancestors().take_while(|it| it.starts_with(top)) {
        all.extend([
            user["projects"][slashed(folder)].clone(),
            read(&folder.join(".mcp.json"))?,
        ]);
    }
    for config in configs {
        all.push(given("--mcp-config", config)?.into());
    }
    let servers = all
        .iter()
        .chain([&user])
        .filter_map(|it| it["mcpServers"].as_object());
    Ok(distinct(servers.flat_map(Map::keys)).cloned().collect())
}

impl Source {
    /// Whether it may have a hook on this event for this tool or server.
    pub fn has_hook(&self, event: &str, subject: &str) -> bool {
        let is_for_others = |matcher: &str| {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-|".contains(c);
            !matcher.is_empty() && matcher.chars().all(is_plain) && !matcher.contains(subject)
        };
        let mut all = self.settings["hooks"][event]
            .as_array()
            .into_iter()
            .flatten();
        all.any(|it| !it["matcher"].as_str().is_some_and(is_for_others))
    }

    pub fn has_plugins(&self) -> bool {
        let mut all = self.settings["enabledPlugins"]
            .as_object()
            .into_iter()
            .flatten();
        all.any(|(_, is_on)| *is_on != false)
    }
}

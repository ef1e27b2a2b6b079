//! The config as a run keeps it.

use std::sync::Arc;

use serde_json::{Map, Value};

use crate::config::keys::{Check, Config};
use crate::paths;
use crate::text::json;

/// A config with the JSON that it was read from, which is also how it is stored.
#[apply(data!)]
#[derive(derive_more::Deref, derive_more::Into)]
#[serde(try_from = "String", into = "String")]
pub struct KeptConfig {
    #[into]
    source: String,
    #[deref(forward)]
    config: Arc<Config>,
}

impl KeptConfig {
    /// The same, with these checks after its own.
    pub fn with_checks(&self, checks: &[Check]) -> Result<Self, String> {
        let mut settings: Map<String, Value> = json::read(&self.source)?;
        let own = settings.entry("checks").or_insert(Map::new().into());
        let own = own.as_object_mut().ok_or("\"checks\" is no object")?;
        for Check { name, run, .. } in checks {
            own.insert(name.clone(), run.as_str().into());
        }
        Value::from(settings).to_string().try_into()
    }
}

/// Reads JSON that the host has checked against the schema.
impl TryFrom<String> for KeptConfig {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let mut config: Config =
            serde_json::from_str(&source).map_err(|error| format!("pawl.json: {error}"))?;
        let reviewed = config.roles.iter_mut().flat_map(|role| &mut role.reviews);
        let checked = config.checks.iter_mut().flat_map(|check| &mut check.paths);
        for pattern in checked.chain(reviewed).chain(&mut config.generated) {
            let from_root = pattern.trim_start_matches('/');
            *pattern = paths::normalize(from_root, "")
                .unwrap_or_else(|_| from_root.trim_end_matches('/').into());
        }
        config.components.sort_by(|a, b| a.name.cmp(&b.name));
        let config = Arc::new(config);
        Ok(Self { source, config })
    }
}

//! The settings that the person gives on the command line, which Pawl joins with its own.

use std::path::{Path, absolute};

use anyhow::Result;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::settings::{self, Source};
use super::{permissions, wiring};

/// Their `--settings`, such that they mean the same wherever they are kept.
pub fn settings(given: &Arguments) -> Result<Value> {
    let value = given.settings.as_deref().unwrap_or("{}");
    let mut all = Value::from(settings::given("--settings", value)?);
    if !settings::is_inline(value)
        && let Some(folder) = absolute(value)?.parent()
        && let Some(Value::Object(lists)) = all.get_mut("permissions")
    {
        let rules = lists.values_mut().filter_map(Value::as_array_mut).flatten();
        for rule in rules {
            if let Some(fixed) = rule
                .as_str()
                .and_then(|it| permissions::fixed_to(folder, it))
            {
                *rule = fixed.into();
            }
        }
    }
    Ok(all)
}

/// What the server must know of those, and of the other arguments. It holds no key or command.
pub fn told(given: &Arguments, all: &Value, directory: &Path) -> Source {
    let matchers = |(event, hooks): (&String, &Value)| {
        let hooks = hooks.as_array().into_iter().flatten();
        (
            event.clone(),
            Value::from_iter(hooks.map(|it| json!({ "matcher": it["matcher"] }))),
        )
    };
    let hooks = Value::from_iter(all["hooks"].as_object().into_iter().flatten().map(matchers));
    let mut settings = json!({ "permissions": all["permissions"], "enabledPlugins": all["enabledPlugins"], "hooks": hooks });
    let deny = Vec::from_iter(
        given
            .disallowed
            .iter()
            .flat_map(|it| permissions::split(it)),
    );
    let more = json!({ "permissions": { "deny": deny }, "enabledPlugins": { "given": given.has_plugins } });
    wiring::merge(&mut settings, more);
    let base = directory.into();
    Source { base, settings }
}

//! Takes over the settings in `agenteam.config.json`, an older plugin's file with mostly the same
//! keys.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::capabilities::{config, text};

pub const FILE: &str = "agenteam.config.json";

/// The settings that Pawl has, and a line for each that it dropped.
pub fn read(root: &Path) -> Result<Option<(Value, Vec<String>)>> {
    let path = root.join(FILE);
    if !path.exists() {
        return Ok(None);
    }
    let mut settings = config::parse(FILE, &text::read(&path)?, None)?;
    ensure!(
        settings.is_object(),
        "{FILE} must hold an object. Mend it or move it away."
    );
    take(&mut settings, &["$schema".into()]);
    let lint = take(&mut settings, &["review".into(), "lint_command".into()]);
    if let (Some(lint), Some(fields)) = (
        lint.filter(|lint| !lint.is_null() && lint != ""),
        settings.as_object_mut(),
    ) && let Some(checks) = fields.entry("checks").or_insert(json!({})).as_object_mut()
    {
        checks.insert("lint".into(), lint);
    }

    let schema = config::schema()?;
    let mut dropped = Vec::new();
    while let Some(problem) = schema.problems(&settings).into_iter().next() {
        // Where the fault is a missing key or a list's item, what holds it goes.
        let mut path = problem.path.as_slice();
        while let (None, [outer @ .., _]) = (take(&mut settings, path), path) {
            path = outer;
        }
        ensure!(!path.is_empty(), "{FILE}: {}", problem.message);
        dropped.push(match problem.is_unknown_key {
            true => format!("{} (Pawl has no such setting)", path.join(".")),
            false => format!("{} ({})", path.join("."), problem.message),
        });
    }
    Ok(Some((settings, dropped)))
}

fn take(settings: &mut Value, path: &[String]) -> Option<Value> {
    let (key, outer) = path.split_last()?;
    outer
        .iter()
        .try_fold(settings, |value, step| value.get_mut(step))?
        .as_object_mut()?
        .shift_remove(key)
}

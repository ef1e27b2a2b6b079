//! Reads `pawl.json`. A file that is broken or misspelt is an error, never a reason to use the
//! defaults.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::common::Ranged;
use jsonc_parser::cst::{CstObject, CstRootNode};
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::{Value, json};
use workflow::config::{Check, Config, KeptConfig, Tier};
use workflow::text::line_at;

use super::project::CONFIG_FILE;
use super::schema::{Problem, Schema};
use super::text;

pub const SCHEMA: &str = include_str!("../../assets/pawl.schema.json");

pub fn schema() -> Result<&'static Schema> {
    static COMPILED: OnceLock<Schema> = OnceLock::new();
    match COMPILED.get() {
        Some(schema) => Ok(schema),
        None => {
            Schema::new(serde_json::from_str(SCHEMA)?).map(|schema| COMPILED.get_or_init(|| schema))
        }
    }
}

/// A tier's first model.
pub fn model(config: &Config, tier: Tier) -> Option<&str> {
    Some(&config.candidates(tier).first()?.model)
}

/// JSON with comments and trailing commas.
pub fn syntax() -> ParseOptions {
    ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    }
}

pub fn load(root: &Path) -> Result<KeptConfig> {
    typed(&read(root)?)
}

pub fn typed(settings: &Value) -> Result<KeptConfig> {
    KeptConfig::try_from(settings.to_string()).map_err(anyhow::Error::msg)
}

pub fn read(root: &Path) -> Result<Value> {
    let path = root.join(CONFIG_FILE);
    if path.symlink_metadata().is_err() {
        return Ok(json!({}));
    }
    parse(CONFIG_FILE, &text::read(&path)?, Some(schema()?))
}

/// The file's text after a change that keeps its comments and its layout.
pub fn edited(root: &Path, section: &str, change: impl FnOnce(&CstObject)) -> Result<String> {
    let path = root.join(CONFIG_FILE);
    let source = match path.exists() {
        true => text::read(&path)?,
        false => "{}\n".into(),
    };
    let document = CstRootNode::parse(&source, &syntax())?;
    change(&document.object_value_or_set().object_value_or_set(section));
    Ok(document.to_string())
}

/// One whose name the file has come to hold meanwhile stays as it is there.
pub fn add_checks(root: &Path, checks: &[Check]) -> Result<()> {
    read(root)?;
    let source = edited(root, "checks", |all| {
        for check in checks.iter().filter(|it| all.get(&it.name).is_none()) {
            all.append(&check.name, check.run.as_str().into());
        }
    })?;
    std::fs::write(root.join(CONFIG_FILE), source).context("Can't write pawl.json")
}

pub fn parse(name: &str, source: &str, schema: Option<&Schema>) -> Result<Value> {
    let parsed = match jsonc_parser::parse_to_ast(source, &CollectOptions::default(), &syntax()) {
        Ok(parsed) => parsed
            .value
            .with_context(|| format!("{name} is empty. For the defaults, write {{}} in it."))?,
        Err(error) => bail!(
            "{name}, line {}: {}. Mend the JSON there.",
            error.line_display(),
            error.kind()
        ),
    };
    let line = |offset: usize| line_at(source, offset);
    if let Some(twice) = repeated_key(&parsed) {
        bail!(
            "{name}, line {}: \"{}\" is given twice. Keep one.",
            line(twice.start()),
            twice.name.as_str()
        );
    }
    let value: Value = jsonc_parser::parse_to_serde_value(source, &syntax())?;
    ensure!(
        !value.to_string().contains('\u{fffd}'),
        "{name} has a value that is not UTF-8. Save the file as UTF-8."
    );
    let mut problems = Vec::new();
    for Problem { path, message, .. } in schema.iter().flat_map(|it| it.problems(&value)) {
        let line = line(offset_of(&parsed, &path));
        problems.push(format!("{name}, line {line}: {message}"));
    }
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(value)
}

fn repeated_key<'a>(value: &'a ast::Value<'a>) -> Option<&'a ast::ObjectProp<'a>> {
    match value {
        ast::Value::Object(object) => {
            let (all, mut seen) = (&object.properties, HashSet::new());
            let repeated = all.iter().find(|it| !seen.insert(it.name.as_str()));
            repeated.or_else(|| all.iter().find_map(|it| repeated_key(&it.value)))
        }
        ast::Value::Array(array) => array.elements.iter().find_map(repeated_key),
        _ => None,
    }
}

/// Where the field is, or as much of its path as exists.
fn offset_of(value: &ast::Value, path: &[String]) -> usize {
    let inner = path.split_first().and_then(|(step, rest)| match value {
        ast::Value::Object(object) => Some((&object.get(step)?.value, rest)),
        ast::Value::Array(array) => Some((array.elements.get(step.parse::<usize>().ok()?)?, rest)),
        _ => None,
    });
    inner.map_or(value.start(), |(value, rest)| offset_of(value, rest))
}

#[cfg(test)]
mod tests {
    use super::{parse, schema};

    fn error(source: &str) -> String {
        parse("pawl.json", source, Some(schema().unwrap()))
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn errors_name_the_line_the_field_and_the_fix() {
        for (source, expected) in [
            (
                "{\n\"chekcs\": {}}",
                "pawl.json, line 2: \"chekcs\" is not a known key: did you mean \"checks\"?",
            ),
            (
                "{\"limits\": {\n\n\"escalation\": \"up\"}}",
                "line 3: \"limits.escalation\" must be one of \"smart\"",
            ),
            (
                "{\"limits\": {\"max_review_retries\": 0}}",
                "must be a whole number from 1 up to 1000, not 0",
            ),
            (
                "{\"checks\": {\"a\": {\"cwd\": \"x\"}}}",
                "\"checks.a.run\" is missing",
            ),
            (
                "{\"checks\": {\"a\": \" \"}}",
                "\"checks.a\" must be a shell command",
            ),
            (
                "{\"models\": {\"cheap\": \"haiku\"}}",
                "\"models.cheap\" must be a model as \"provider/model\"",
            ),
            (
                "{\"checks\": {},\n\"checks\": {}}",
                "line 2: \"checks\" is given twice",
            ),
            (
                "{\n\"checks\": {}\n\"review\": {}}",
                "pawl.json, line 2: Expected comma",
            ),
            ("// nothing", "is empty"),
            ("[]", "the top level must be an object"),
        ] {
            assert!(error(source).contains(expected), "{}", error(source));
        }
    }
}

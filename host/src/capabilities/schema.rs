//! Checks JSON against a schema, and words each problem with its field and its fix.

use anyhow::{Result, anyhow, ensure};
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::text;

pub struct Problem {
    /// The keys and indexes that lead to the field.
    pub path: Vec<String>,
    pub message: String,
    pub is_unknown_key: bool,
}

pub struct Schema {
    source: Value,
    validator: jsonschema::Validator,
}

impl Schema {
    pub fn new(source: Value) -> Result<Self> {
        let validator = jsonschema::draft7::new(&source)
            .map_err(|error| anyhow!("a schema is invalid: {error}"))?;
        Ok(Self { source, validator })
    }

    fn at(&self, path: &[String]) -> Option<&Value> {
        path.iter().try_fold(&self.source, |schema, step| {
            let named = schema
                .get("properties")
                .and_then(|properties| properties.get(step));
            let inner = named
                .or(schema.get("items"))
                .or(schema.get("additionalProperties"))?;
            inner["$ref"].as_str().map_or(Some(inner), |target| {
                self.source.pointer(target.trim_start_matches('#'))
            })
        })
    }

    pub fn check(&self, value: &Value) -> Result<()> {
        let problems = Vec::from_iter(self.problems(value).into_iter().map(|it| it.message));
        let all = problems.join("; ");
        ensure!(problems.is_empty(), "{}", all.trim_end_matches('?'));
        Ok(())
    }

    pub fn problems(&self, value: &Value) -> Vec<Problem> {
        let mut problems = Vec::new();
        for error in self.validator.iter_errors(value).take(10) {
            let steps = error.instance_path().iter();
            let path: Vec<String> = steps.map(|step| step.to_string()).collect();
            let field = |name: &str| [path.as_slice(), &[name.to_owned()]].concat();
            let schema = self.at(&path).unwrap_or(&Value::Null);
            let kind = error.kind();
            let is_unknown_key = matches!(kind, ValidationErrorKind::AdditionalProperties { .. });
            let mut add = |path: Vec<String>, what: String| {
                let name = if path.is_empty() {
                    "the top level".into()
                } else {
                    format!("\"{}\"", path.join("."))
                };
                problems.push(Problem {
                    message: format!("{name} {what}"),
                    path,
                    is_unknown_key,
                });
            };
            let given = text::line(&error.instance().to_string(), 60);
            match kind {
                ValidationErrorKind::AdditionalProperties { unexpected } => {
                    unexpected
                        .iter()
                        .take(10)
                        .for_each(|key| add(field(key), unknown_key(key, schema)));
                }
                ValidationErrorKind::Required { property } => {
                    add(field(property.as_str().unwrap_or("")), "is missing".into())
                }
                _ => add(
                    path.clone(),
                    format!("must be {}, not {given}", expectation(schema)),
                ),
            }
        }
        problems
    }
}

fn unknown_key(key: &str, schema: &Value) -> String {
    let keys = schema["properties"].as_object().into_iter().flatten();
    let known: Vec<&str> = keys.map(|(key, _)| key.as_str()).collect();
    let likeness = |it: &&&str| (strsim::jaro_winkler(&key.to_lowercase(), it) * 100.0) as u32;
    let hint = match known.iter().max_by_key(likeness) {
        Some(meant) if likeness(&meant) >= 80 => format!("did you mean \"{meant}\"?"),
        _ => format!("the keys there are {}", known.join(", ")),
    };
    format!("is not a known key: {hint}")
}

/// What a schema asks for. One with a `title` says so in its own words.
fn expectation(schema: &Value) -> String {
    if let Some(title) = schema["title"].as_str() {
        return title.into();
    }
    if let Some(options) = schema["enum"].as_array() {
        let options: Vec<String> = options.iter().map(Value::to_string).collect();
        return format!("one of {}", options.join(", "));
    }
    let kind = match schema["type"].as_str() {
        Some("integer") => "a whole number".into(),
        Some("boolean") => "true or false".into(),
        Some(kind @ ("array" | "object")) => format!("an {kind}"),
        Some(kind) => format!("a {kind}"),
        None => "something else".into(),
    };
    let bound = |(key, word)| Some(format!(" {word} {}", schema.get(key)?));
    let bounds = [("minimum", "from"), ("maximum", "up to")].map(bound);
    kind + &String::from_iter(bounds.into_iter().flatten())
}

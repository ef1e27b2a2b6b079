//! Checks JSON against a schema, and words each problem with its field and its fix.

use anyhow::{Result, anyhow, ensure};
use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

pub struct Problem {
    /// The keys and indexes that lead to the field.
    pub path: Vec<String>,
    pub message: String,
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
        let problems: Vec<String> = self
            .problems(value)
            .into_iter()
            .map(|problem| problem.message)
            .collect();
        ensure!(
            problems.is_empty(),
            "{}",
            problems.join("; ").trim_end_matches('?')
        );
        Ok(())
    }

    pub fn problems(&self, value: &Value) -> Vec<Problem> {
        let mut problems = Vec::new();
        for error in self.validator.iter_errors(value).take(10) {
            let pointer = error.instance_path().to_string();
            let path: Vec<String> = pointer
                .split('/')
                .skip(1)
                .map(|it| it.replace("~1", "/").replace("~0", "~"))
                .collect();
            let field = |name: &str| [path.as_slice(), &[name.to_owned()]].concat();
            let schema = self.at(&path).unwrap_or(&Value::Null);
            let mut add = |path: Vec<String>, what: String| {
                let name = if path.is_empty() {
                    "the top level".into()
                } else {
                    format!("\"{}\"", path.join("."))
                };
                problems.push(Problem {
                    message: format!("{name} {what}"),
                    path,
                });
            };
            let given = crate::text::line(&error.instance().to_string(), 60);
            match error.kind() {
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
    let known: Vec<&str> = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys())
        .map(String::as_str)
        .collect();
    let likeness =
        |candidate: &&&str| (strsim::jaro_winkler(&key.to_lowercase(), candidate) * 100.0) as u32;
    match known
        .iter()
        .max_by_key(likeness)
        .filter(|candidate| likeness(candidate) >= 80)
    {
        Some(meant) => format!("is not a known key: did you mean \"{meant}\"?"),
        None => format!(
            "is not a known key: the keys there are {}",
            known.join(", ")
        ),
    }
}

/// What a schema asks for. One with a `title` says so in its own words.
fn expectation(schema: &Value) -> String {
    if let Some(title) = schema["title"].as_str() {
        return title.into();
    }
    if let Some(options) = schema["enum"].as_array() {
        return format!(
            "one of {}",
            options
                .iter()
                .map(Value::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
    let kind = match schema["type"].as_str() {
        Some("integer") => "a whole number".into(),
        Some("boolean") => "true or false".into(),
        Some(kind @ ("array" | "object")) => format!("an {kind}"),
        Some(kind) => format!("a {kind}"),
        None => "something else".into(),
    };
    let bound = |key: &str, word: &str| {
        schema
            .get(key)
            .map(|limit| format!(" {word} {limit}"))
            .unwrap_or_default()
    };
    format!(
        "{kind}{}{}",
        bound("minimum", "from"),
        bound("maximum", "up to")
    )
}

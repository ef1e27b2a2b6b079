//! Pawl's tools: which guest answers each, and the check of a model's arguments against its schema.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::schema::Schema;
use crate::text;
use crate::wasm::Guest;
use crate::wasm::calls::{Input, Refusal, ToolCall};

const DEFINITIONS: &str = include_str!("../../opencode-plugin/src/tools.json");

pub struct Tools(HashMap<String, Schema>);

impl Tools {
    pub fn new() -> Result<Self> {
        let definitions: HashMap<String, Value> = serde_json::from_str(DEFINITIONS)?;
        let compile =
            |(name, definition): (String, Value)| Ok((name, Schema::new(strict(definition["input"].clone()))?));
        definitions.into_iter().map(compile).collect::<Result<_>>().map(Self)
    }

    /// The guest and its input. Wrong arguments go to the enforcer, which adds the next step to the refusal.
    pub fn route(&self, name: &str, mut arguments: Value) -> Result<(Guest, Input)> {
        let guest = match name {
            "pawl_triage" => Some(Guest::Triage),
            "pawl_dag" => Some(Guest::Dag),
            "pawl_review_gate" => Some(Guest::ReviewGate),
            "pawl_state" => Some(Guest::State),
            "pawl_memory" => Some(Guest::Memory),
            "pawl_compress" => Some(Guest::Compress),
            _ => None,
        };
        let (guest, schema) = guest.zip(self.0.get(name)).with_context(|| format!("Pawl has no tool {name}."))?;
        drop_nulls(&mut arguments);
        text::each_string(&mut arguments, &|text| *text = secrets::redact(text).into_owned());
        let problems: Vec<String> = schema.problems(&arguments).into_iter().map(|problem| problem.message).collect();
        Ok(if problems.is_empty() {
            (guest, Input::Tool(ToolCall { name: name.into(), arguments: arguments.to_string() }))
        } else {
            let reason = format!("Wrong arguments: {}.", problems.join("; ").trim_end_matches('?'));
            (Guest::Enforcer, Input::Refused(Refusal { rule: name.into(), reason }))
        })
    }
}

/// Providers disagree on `additionalProperties`, so models are not sent it. A misspelt `deps` must still be caught.
fn strict(mut schema: Value) -> Value {
    if let Some(object) = schema.as_object_mut() {
        if let Some(Value::Object(properties)) = object.get_mut("properties") {
            properties.values_mut().for_each(|property| *property = strict(property.take()));
            object.insert("additionalProperties".into(), false.into());
        }
        if let Some(items) = object.get_mut("items") {
            *items = strict(items.take());
        }
    }
    schema
}

/// Some models write `null` for every field that they mean to leave out.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

//! Pawl's tools: which guest answers each, and the check of a model's arguments against its schema.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value;

use crate::schema::Schema;
use crate::text;
use crate::wasm::Guest;
use crate::wasm::calls::{Input, Refusal, ToolCall};

const DEFINITIONS: &str = include_str!("../../opencode-plugin/src/tools.json");

/// The fields of `pawl_dag` that are always accepted, and shown to models only in a project that uses them.
const TEAM_FIELDS: &str = include_str!("../assets/team.json");

pub fn definitions(with_team: bool) -> Result<Value> {
    let (mut all, team): (Value, Value) = (
        serde_json::from_str(DEFINITIONS)?,
        serde_json::from_str(TEAM_FIELDS)?,
    );
    let extend = |fields: &mut Value, more: &Value| {
        for (name, schema) in more.as_object().into_iter().flatten().filter(|_| with_team) {
            fields[name] = schema.clone();
        }
    };
    let fields = &mut all["pawl_dag"]["input"]["properties"];
    extend(fields, &team["plan"]);
    extend(&mut fields["tasks"]["items"]["properties"], &team["task"]);
    Ok(all)
}

/// The schema of each field of `pawl_dag`.
pub fn plan_fields() -> Result<Value> {
    Ok(strict(definitions(true)?["pawl_dag"]["input"].take())["properties"].take())
}

pub struct Tools(HashMap<String, Schema>);

impl Tools {
    pub fn new() -> Result<Self> {
        let definitions: HashMap<String, Value> = serde_json::from_value(definitions(true)?)?;
        let compile = |(name, definition): (String, Value)| {
            Ok((name, Schema::new(strict(definition["input"].clone()))?))
        };
        definitions
            .into_iter()
            .map(compile)
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The guest and its input. Wrong arguments go to the enforcer, which adds the next step to the refusal.
    pub fn route(&self, name: &str, mut arguments: Value) -> (Guest, Input) {
        let guest = match name {
            "pawl_triage" => Guest::Triage,
            "pawl_dag" => Guest::Dag,
            "pawl_review_gate" => Guest::ReviewGate,
            "pawl_state" => Guest::State,
            "pawl_memory" => Guest::Memory,
            "pawl_compress" => Guest::Compress,
            _ => Guest::Enforcer,
        };
        drop_nulls(&mut arguments);
        text::each_string(&mut arguments, &|text| {
            *text = secrets::redact(text).into_owned()
        });
        match self
            .0
            .get(name)
            .map_or(Ok(()), |schema| schema.check(&arguments))
        {
            Ok(()) => (
                guest,
                Input::Tool(ToolCall {
                    name: name.into(),
                    arguments: arguments.to_string(),
                }),
            ),
            Err(why) => (
                Guest::Enforcer,
                Input::Refused(Refusal {
                    rule: name.into(),
                    reason: format!("Wrong arguments: {why}."),
                }),
            ),
        }
    }
}

/// Providers disagree on `additionalProperties`, so models are not sent it. A misspelt `deps` must still be caught.
fn strict(mut schema: Value) -> Value {
    if let Some(object) = schema.as_object_mut() {
        if let Some(Value::Object(properties)) = object.get_mut("properties") {
            properties
                .values_mut()
                .for_each(|property| *property = strict(property.take()));
            object.insert("additionalProperties".into(), false.into());
        }
        if let Some(items) = object.get_mut("items") {
            *items = strict(items.take());
        }
    }
    schema
}

/// Some models write `null` for every field that they mean to leave out.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

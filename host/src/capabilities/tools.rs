//! Pawl's tools: their definitions, and the check of a model's arguments against them.

use anyhow::Result;
use serde_json::Value;

use super::schema::Schema;
use super::text;

const DEFINITIONS: &str = include_str!("../../../opencode-plugin/src/tools.json");

/// The fields of `pawl_dag` that are always accepted, and shown to models only in a project that
/// uses them.
const TEAM_FIELDS: &str = include_str!("../../assets/team.json");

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

/// The arguments without nulls and secrets. A project's own tool is checked where it is called.
pub fn checked(name: &str, mut arguments: Value) -> Result<Value> {
    drop_nulls(&mut arguments);
    text::each_string(&mut arguments, &|it| *it = text::redact(it));
    if let Some(tool) = definitions(true)?.get_mut(name) {
        Schema::new(strict(tool["input"].take()))?.check(&arguments)?;
    }
    Ok(arguments)
}

/// Providers disagree on `additionalProperties`, so models are not sent it. A misspelt `deps` must
/// still be caught.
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

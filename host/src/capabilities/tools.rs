//! Pawl's tools: their definitions, and the check of a model's arguments against them.

use anyhow::Result;
use serde_json::{Value, json};

use super::schema::Schema;
use super::{slips, text};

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

/// The arguments without slips and secrets. A project's own tool is checked where it is called.
pub fn checked(name: &str, mut arguments: Value) -> Result<Value> {
    let mut all = definitions(true)?;
    let schema = all.get_mut(name).map(|tool| strict(tool["input"].take()));
    match &schema {
        Some(schema) => {
            let cleared = cleared(&arguments);
            slips::mend(&mut arguments, schema);
            if let Some(fields) = arguments.as_object_mut() {
                fields.extend(cleared);
            }
        }
        None => drop_nulls(&mut arguments),
    }
    text::each_string(&mut arguments, &|it| *it = text::redact(it));
    schema.map_or(Ok(()), |it| Schema::new(it)?.check(&arguments))?;
    Ok(arguments)
}

/// The fields that an update empties on purpose. One that fills all its fields in means none.
fn cleared(arguments: &Value) -> Vec<(String, Value)> {
    let fields = || arguments.as_object().into_iter().flatten();
    let is_deliberate = arguments["action"] == "update" && fields().all(|(_, it)| it != "");
    let is_cleared = |(name, value): &(&String, &Value)| match name.as_str() {
        "tags" | "files" => **value == json!([]) && arguments["id"].is_string(),
        _ => *name == "patch" && **value == json!({ "notes": "" }),
    };
    let cleared = fields().filter(|it| is_deliberate && is_cleared(it));
    cleared
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_can_mean_only_one_thing_is_taken_for_that() {
        let task = json!({ "id": "1", "desc": "Do", "tier": "cheap", "files": ["app/[id]/a.js"] });
        let slipped = json!({ "id": 1, "desc": "Do", "tier": "Cheap", "files": "app/[id]/a.js", "deps": "", "replaces": "" });
        for (tool, given, meant) in [
            (
                "triage",
                json!({ "request": "5", "files": "[\"a\", \"b\"]", "review": "" }),
                json!({ "request": "5", "files": ["a", "b"] }),
            ),
            (
                "triage",
                json!("{\"request\": \"Do\", \"files\": null}"),
                json!({ "request": "Do" }),
            ),
            (
                "dag",
                json!({ "action": "create", "tasks": json!([slipped]).to_string(), "retriage_tier": "null" }),
                json!({ "action": "create", "tasks": [task] }),
            ),
            (
                "dag",
                json!({ "action": "create", "tasks": slipped, "files": [""] }),
                json!({ "action": "create", "tasks": [task] }),
            ),
            (
                "review_gate",
                json!({ "task_id": "t1", "passed": "False", "findings": [{ "file": "a", "line": "3", "issue": "No" }] }),
                json!({ "task_id": "t1", "passed": false, "findings": [{ "file": "a", "line": 3, "issue": "No" }] }),
            ),
            (
                "compress",
                json!({ "file": "a", "mode": "", "max_tokens": 0 }),
                json!({ "file": "a" }),
            ),
            (
                "memory",
                json!({ "action": "update", "id": "m1", "content": "", "tags": [] }),
                json!({ "action": "update", "id": "m1" }),
            ),
            (
                "memory",
                json!({ "action": "update", "id": "m1", "tags": [] }),
                json!({ "action": "update", "id": "m1", "tags": [] }),
            ),
            (
                "state",
                json!({ "action": "read", "patch": { "goal": "", "notes": "" } }),
                json!({ "action": "read" }),
            ),
        ] {
            assert_eq!(checked(&format!("pawl_{tool}"), given).unwrap(), meant);
        }
    }

    #[test]
    fn what_could_mean_several_things_is_refused() {
        for (tool, given, field) in [
            (
                "triage",
                json!({ "request": "Do", "files": "a.js, b.js" }),
                "files",
            ),
            (
                "triage",
                json!({ "request": "Do", "files": "[\"a.js\"" }),
                "files",
            ),
            (
                "review_gate",
                json!({ "task_id": "t1", "passed": "mostly" }),
                "passed",
            ),
        ] {
            let error = checked(&format!("pawl_{tool}"), given)
                .unwrap_err()
                .to_string();
            assert!(
                error.starts_with(&format!("\"{field}\" must be")),
                "{error}"
            );
        }
    }
}

//! Mends the slips in a model's arguments that can mean only one thing, going by their schema.

use serde_json::{Value, json};

/// What is no such slip stays as it is, for the schema's check to name.
pub fn mend(value: &mut Value, schema: &Value) {
    if let Some(meant) = meant(value, schema) {
        *value = meant;
    }
    match value {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| mend(item, &schema["items"])),
        Value::Object(fields) => fields.retain(|name, field| {
            let own = &schema["properties"][name];
            mend(field, own);
            let mut required = schema["required"].as_array().into_iter().flatten();
            // A misspelt key stays, to be named.
            let must_stay = own.is_null() || required.any(|it| it == name);
            !field.is_null() && (must_stay || !is_filler(field, own))
        }),
        _ => {}
    }
}

fn meant(value: &Value, schema: &Value) -> Option<Value> {
    let text = value.as_str().map(str::trim);
    let parsed = || serde_json::from_str::<Value>(text?).ok();
    if let Some(options) = schema["enum"].as_array() {
        let is_meant = |it: &&Value| {
            it.as_str()
                .zip(text)
                .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        return options.iter().find(is_meant).cloned();
    }
    match (schema["type"].as_str()?, value) {
        ("string", Value::Number(number)) => Some(number.to_string().into()),
        ("boolean", Value::String(_)) => text?.to_lowercase().parse().ok().map(Value::Bool),
        ("integer" | "number", Value::String(_)) => parsed().filter(Value::is_number),
        ("object", Value::String(_)) => parsed().filter(Value::is_object),
        ("array", Value::Object(fields)) if !fields.is_empty() => Some(json!([value])),
        ("array", Value::String(_)) => match parsed() {
            Some(Value::Object(one)) => Some(json!([one])),
            Some(whole @ (Value::Array(_) | Value::Null)) => Some(whole),
            // With a comma or a line break it may be several, and with a quote it is broken JSON.
            _ => text
                .filter(|it| {
                    schema["items"]["type"] == "string"
                        && !it.is_empty()
                        && !it.contains([',', '\n', '"', '\''])
                })
                .map(|it| json!([it])),
        },
        _ => None,
    }
}

/// What some models write in every field that they mean to leave out.
fn is_filler(value: &Value, schema: &Value) -> bool {
    match value {
        Value::String(text) => {
            text.trim().is_empty()
                || (text == "null" && (schema["type"] != "string" || schema["enum"].is_array()))
        }
        Value::Array(items) => items.iter().all(|it| it == ""),
        Value::Object(fields) => fields.is_empty(),
        Value::Number(number) => number.as_u64() == Some(0) && schema["minimum"].as_u64() > Some(0),
        _ => false,
    }
}

//! What the schemas say of values whose form is narrower or wider than their type. A `title`
//! completes "must be …" in the host's errors.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

const MODEL: &str = "^[^/ ]+/[^ ]+$";
const NOT_BLANK: &str = "[^ ]";

fn matching(schema: &mut Schema, title: &str, pattern: &str) {
    schema.insert("title".into(), title.into());
    schema.insert("pattern".into(), pattern.into());
}

fn items(schema: &mut Schema) -> &mut Schema {
    schema.get_mut("items").unwrap().try_into().unwrap()
}

/// Lets the value of an object's one required `key` stand for the object.
fn or_only(schema: &mut Schema, key: &str, what: &str, pattern: &str) {
    let title = format!("{what}, or an object with one under \"{key}\"");
    matching(schema, &title, pattern);
    schema.insert("type".into(), json!(["string", "object"]));
    schema.insert("required".into(), json!([key]));
}

pub fn model(schema: &mut Schema) {
    matching(schema, "a model as \"provider/model\"", MODEL);
}

pub fn tier_or_model(schema: &mut Schema) {
    let title = "\"smart\", \"cheap\" or a model as \"provider/model\"";
    matching(schema, title, "^(smart|cheap|[^/ ]+/[^ ]+)$");
}

pub fn candidates(schema: &mut Schema) {
    let one = "a model as \"provider/model\"";
    matching(schema, &format!("{one}, or a list of models"), MODEL);
    schema.insert("type".into(), json!(["string", "array"]));
    schema.insert("minItems".into(), 1.into());
    or_only(items(schema), "model", one, MODEL);
}

pub fn sha256(schema: &mut Schema) {
    matching(schema, "64 hexadecimal digits", "^[0-9a-fA-F]{64}$");
}

pub fn command(schema: &mut Schema) {
    matching(schema, "a shell command", NOT_BLANK);
}

pub fn first_words(schema: &mut Schema) {
    matching(items(schema), "a command's first words", NOT_BLANK);
}

pub fn above_zero(schema: &mut Schema) {
    schema.insert("title".into(), "a number above 0".into());
    schema.insert("exclusiveMinimum".into(), 0.into());
}

pub fn category(schema: &mut Schema) {
    let all = "product technical architecture convention lesson";
    schema.insert("enum".into(), all.split(' ').collect());
}

pub fn checks<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    let mut check = generator.subschema_for::<T>();
    or_only(&mut check, "run", "a shell command", NOT_BLANK);
    json_schema!({ "type": "object", "additionalProperties": check })
}

pub fn components<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "title": "an object with short lower-case names that no tool of Pawl's has",
        "type": "object",
        "propertyNames": {
            "pattern": "^(?!approve)[a-z][a-z0-9_-]{0,39}$",
            "not": { "enum": ["triage", "dag", "review_gate", "state", "memory", "compress"] },
        },
        "additionalProperties": generator.subschema_for::<T>(),
    })
}

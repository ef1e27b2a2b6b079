//! Derives the schemas of the tools and of `pawl.json` from their types. They are kept as files, so
//! that the plugin can load them and nothing that ships depends on schemars.
//!
//! `UPDATE_EXPECT=1 cargo test --package workflow schemas` writes them.

mod reference;

use expect_test::expect_file;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use crate::calls::{
    CompressArguments, DagArguments, GateArguments, MemoryArguments, StateArguments,
    TriageArguments,
};
use crate::config::Config;

fn derived<T: JsonSchema>(finish: fn(&mut Schema)) -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(plain))
        .with_transform(RecursiveTransform(finish));
    let mut schema = json!(settings.into_generator().into_root_schema_for::<T>());
    take(&mut schema, &["title"]);
    schema
}

/// Drops what says how Rust holds a value, and the line breaks of doc comments.
fn plain(schema: &mut Schema) {
    schema.remove("format");
    for key in ["type", "enum"] {
        if let Some(Value::Array(options)) = schema.get_mut(key) {
            options.retain(|option| !option.is_null() && option != "null");
        }
    }
    if let Some(kind) = schema.get_mut("type")
        && let Some([only]) = kind.as_array().map(Vec::as_slice)
    {
        *kind = only.clone();
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // An element's description is its type's doc comment, which is for the code's readers.
    for key in ["items", "additionalProperties"] {
        if let Some(Value::Object(element)) = schema.get_mut(key) {
            element.shift_remove("description");
        }
    }
}

fn take(object: &mut Value, keys: &[&str]) -> Map<String, Value> {
    let object = object.as_object_mut().unwrap();
    let taken = keys.iter().map(|key| object.shift_remove_entry(*key));
    taken.map(Option::unwrap).collect()
}

/// Every word is in each prompt, and providers disagree on all but the simplest keywords.
fn tool<T: JsonSchema>() -> Value {
    let mut input = derived::<T>(|schema| {
        schema.remove("default");
        schema.remove("additionalProperties");
    });
    let head = take(&mut input, &["$schema", "description"]);
    json!({ "description": head["description"], "input": input })
}

#[test]
fn the_tools_are_current() {
    let mut dag = tool::<DagArguments>();
    let fields = &mut dag["input"]["properties"];
    let task = &mut fields["tasks"]["items"]["properties"];
    let team = json!({
        "task": take(task, &["role", "domain", "artifacts", "fails_first"]),
        "plan": take(fields, &["roles", "contracts", "plan"]),
    });
    let tools = json!({
        "pawl_triage": tool::<TriageArguments>(),
        "pawl_dag": dag,
        "pawl_review_gate": tool::<GateArguments>(),
        "pawl_state": tool::<StateArguments>(),
        "pawl_memory": tool::<MemoryArguments>(),
        "pawl_compress": tool::<CompressArguments>(),
    });
    expect_file!["../../../../opencode-plugin/src/tools.json"].assert_eq(&format!("{tools:#}\n"));
    expect_file!["../../../../host/assets/team.json"].assert_eq(&format!("{team:#}\n"));
}

fn setting(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    } else if schema.get("additionalProperties") == Some(&json!(true)) {
        schema.remove("additionalProperties");
    }
    // With both, a value of the wrong type would be reported twice.
    if schema.get("enum").is_some() {
        schema.remove("type");
    }
    // An empty default only says that the key is unset, and a section's keys have their own.
    let says_nothing = |it: &Value| it.is_null() || it.is_object() || it == "" || *it == json!([]);
    if schema.get("default").is_some_and(says_nothing) {
        schema.remove("default");
    }
}

#[test]
fn the_config_is_current() {
    let mut config = derived::<Config>(setting);
    let keys = config["properties"].as_object_mut().unwrap();
    keys.shift_insert(0, "$schema".into(), json!({ "type": "string" }));
    keys["components"]["additionalProperties"]["properties"]["grants"]["default"] = json!([]);
    expect_file!["../../../../host/assets/pawl.schema.json"].assert_eq(&format!("{config:#}\n"));
    reference::check(&config);
}

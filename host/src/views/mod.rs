//! Runs as people see them. Each view reads the JSON that `state` gives, and keeps agents' text as text.

pub mod dashboard;
pub mod insights;
mod mermaid;
pub mod report;
pub mod status;

use serde_json::Value;

pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

pub fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

pub fn number(value: &Value, key: &str) -> u64 {
    value[key].as_u64().unwrap_or_default()
}

/// In tokens where the models have no price.
fn cost(spend: &Value) -> String {
    match (
        spend["usd"].as_f64().unwrap_or_default(),
        number(spend, "tokens"),
    ) {
        (0.0, tokens @ 1..) => format!("{tokens} tokens"),
        (usd, _) => format!("${usd:.2}"),
    }
}

fn duration(millis: u64) -> String {
    match millis / 1000 {
        0..60 => format!("{:.1} s", millis as f64 / 1000.0),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

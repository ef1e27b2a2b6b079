//! JSON as text, with errors as the components pass them.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Only a map whose keys are not strings could fail, and the model has none.
pub fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_else(|error| error.to_string())
}

pub fn read<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

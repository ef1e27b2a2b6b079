//! A component that misbehaves as its settings say.
#![cfg(target_arch = "wasm32")]

use std::hint::black_box;

use exports::pawl::extension::{gate, rule, tool};
use pawl::extension::{files, syntax};

wit_bindgen::generate!({ path: "../../wit/extension", world: "extension" });

struct Unruly;
export!(Unruly);

fn misbehave(settings: &str) {
    while black_box(settings).contains("loop") {}
    while settings.contains("eat") {
        std::mem::forget(black_box(Vec::<u8>::with_capacity(1 << 24)));
    }
    assert!(!settings.contains("trap"));
}

impl gate::Guest for Unruly {
    fn check(_: gate::Change, settings: String) -> Vec<gate::Finding> {
        misbehave(&settings);
        Vec::new()
    }
}

impl rule::Guest for Unruly {
    fn check(_: rule::Call, settings: String) -> Option<String> {
        misbehave(&settings);
        None
    }
}

impl tool::Guest for Unruly {
    fn describe(_: String) -> tool::Definition {
        tool::Definition {
            description: "Counts the files, and the names in one.".into(),
            input_schema: r#"{"type":"object"}"#.into(),
        }
    }

    fn call(arguments: String, settings: String) -> Result<String, String> {
        misbehave(&settings);
        let source = files::read(arguments.split('"').nth(3).unwrap_or_default())?;
        let names = syntax::query("javascript", &source, "(identifier) @name")?;
        Ok(format!(
            "{} files, {} names",
            files::paths()?.len(),
            names.len()
        ))
    }
}

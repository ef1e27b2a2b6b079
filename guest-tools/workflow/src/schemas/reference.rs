//! Writes the list of keys in `docs/config.md`, from the schema of `pawl.json`.

use expect_test::expect_file;
use serde_json::Value;

const MARK: &str = "<!-- Generated from here on, by `UPDATE_EXPECT=1 cargo test`. -->\n";

/// The keys of an object, of each entry of a map, or of each item of a list.
fn keys_in(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let holders = [schema, &schema["additionalProperties"], &schema["items"]];
    let keys = holders.map(|it| it["properties"].as_object());
    keys.into_iter().flatten().flatten()
}

/// Its default, or all its values with the default first.
fn values(schema: &Value) -> String {
    let options = [&schema["enum"], &schema["items"]["enum"]].map(Value::as_array);
    let default = Some(&schema["default"]).filter(|it| !it.is_null() && !it.is_array());
    let others = options.into_iter().flatten().flatten();
    let code = |it: &Value| format!("`{}`", it.to_string().trim_end_matches(".0"));
    let others = others.filter(|it| Some(*it) != default).map(code);
    let shown = default
        .map(|it| format!("**{}**", code(it)))
        .into_iter()
        .chain(others);
    match Vec::from_iter(shown).join(", ") {
        shown if shown.is_empty() => shown,
        shown => format!(" ({shown})"),
    }
}

fn list(schema: &Value, depth: usize, page: &mut String) {
    let mut last: Option<(&String, &Value)> = None;
    for (key, inner) in keys_in(schema).filter(|(key, _)| *key != "$schema") {
        let meaning = inner["description"].as_str();
        let meaning = meaning.unwrap_or_else(|| panic!("The key {key} has no doc comment."));
        let indent = "  ".repeat(depth);
        *page += &format!("{indent}- `{key}`{}: {meaning}", values(inner));
        let has_keys = keys_in(inner).next().is_some();
        match last.filter(|(_, it)| has_keys && keys_in(it).eq(keys_in(inner))) {
            Some((twin, _)) => *page += &format!(" It has the keys of `{twin}`.\n"),
            None => {
                page.push('\n');
                list(inner, depth + 1, page);
            }
        }
        last = Some((key, inner));
    }
}

pub fn check(schema: &Value) {
    let file = expect_file!["../../../../docs/config.md"];
    let mut page = format!("{}{MARK}\n", file.data().split_once(MARK).unwrap().0);
    list(schema, 0, &mut page);
    file.assert_eq(&page);
}

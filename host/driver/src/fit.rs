//! Keeping a tool's reply short enough to arrive whole. OpenCode cuts one of more than 50 KB by
//! whole lines, and a reply is one line.

use serde_json::Value;

const LONGEST_REPLY: usize = 44_000;
const CUT: &str = "This is only the start, as the whole is too long for one reply. Ask for less, or read a file in parts.";

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// Takes the end off what is longest, and says so. `next` stays whole.
pub fn fit(reply: &mut Value) {
    if size(reply) <= LONGEST_REPLY {
        return;
    }
    let next = reply.as_object_mut().and_then(|it| it.shift_remove("next"));
    let room = LONGEST_REPLY.saturating_sub(next.as_ref().map_or(0, size));
    while let excess @ 1.. = size(reply).saturating_sub(room)
        && shorten(reply, excess)
    {}
    if let Some(fields) = reply.as_object_mut() {
        fields.insert("cut".into(), CUT.into());
        fields.extend(next.map(|it| ("next".into(), it)));
    }
}

/// By about `excess`, or else by half. False where nothing is left to take.
fn shorten(value: &mut Value, excess: usize) -> bool {
    let whole = size(value);
    let wanted = whole.saturating_sub(excess).max(whole / 2);
    match value {
        Value::String(text) if !text.is_empty() => {
            let end = text.floor_char_boundary(text.len() * wanted / whole);
            let line_end = text.get(..end).and_then(|start| start.rfind('\n'));
            text.truncate(line_end.filter(|at| *at > end / 2).unwrap_or(end));
            true
        }
        Value::Array(items) if !items.is_empty() => {
            let longest = items.iter_mut().max_by_key(|it| size(it));
            if !longest.is_some_and(|it| size(it) > whole / 3 && shorten(it, excess)) {
                items.truncate(items.len() * wanted / whole);
            }
            true
        }
        Value::Object(fields) => {
            let longest = fields.values_mut().max_by_key(|it| size(it));
            longest.is_some_and(|it| shorten(it, excess))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_reply_keeps_its_start_and_its_next_step() {
        let lines: String = (0..9000).map(|it| format!("é \"line\" {it}\n")).collect();
        let notes = vec![json!({ "id": "m1", "content": "x".repeat(900) }); 300];
        let nested = json!([{ "id": "t1", "output": lines }, { "id": "t2" }]);
        for (long, start) in [
            (json!(lines), r#""é \"line\" 0\né"#),
            (json!("€".repeat(90_000)), "€€€"),
            (json!(notes), r#"[{"id":"m1""#),
            (nested, r#"{"id":"t2"}"#),
        ] {
            let mut reply = json!({ "phase": "done", "long": long, "next": "Stop." });
            fit(&mut reply);
            let text = reply.to_string();
            assert!((30_000..45_000).contains(&text.len()), "{}", text.len());
            assert!(text.contains(start) && text.starts_with(r#"{"phase":"done""#));
            assert!(text.ends_with(&format!(r#""cut":"{CUT}","next":"Stop."}}"#)));
        }
    }
}

//! Printing, so that no text steers the terminal.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde_json::json;

use super::text;

static HAS_LOST_READER: AtomicBool = AtomicBool::new(false);

/// Prints a line. A reader that has gone, as `head` does, is no error.
pub fn say(line: &str) {
    let written = writeln!(std::io::stdout(), "{}", text::printable(line));
    HAS_LOST_READER.store(written.is_err(), Ordering::Relaxed);
}

/// Tells of slow work on standard error. In a terminal each line takes the place of the last.
pub fn progress(line: &str) {
    let end = if std::io::stderr().is_terminal() {
        "\x1b[K\r"
    } else {
        "\n"
    };
    write!(std::io::stderr(), "{}{end}", text::line(line, 78)).ok();
}

/// Prints JSON, in which what could steer a terminal is escaped as JSON escapes it.
pub fn say_json(value: &impl Serialize) {
    let escape = |c: char| text::steers_terminal(c).then(|| format!("\\u{:04x}", u32::from(c)));
    say(&text::escaped(&json!(value).to_string(), escape));
}

/// Prints a command's result in the form that was asked for.
pub fn say_either(json: bool, value: &impl Serialize, words: &str) {
    if json { say_json(value) } else { say(words) }
}

pub fn say_done(message: &str, json: bool) {
    say_either(json, &json!({ "message": message }), message);
}

pub fn has_reader() -> bool {
    !HAS_LOST_READER.load(Ordering::Relaxed)
}

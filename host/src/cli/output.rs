//! Printing, so that no text steers the terminal.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::text;

static HAS_LOST_READER: AtomicBool = AtomicBool::new(false);

/// Prints a line. A reader that has gone, as `head` does, is no error.
pub fn say(line: &str) {
    HAS_LOST_READER.store(
        writeln!(std::io::stdout(), "{}", text::printable(line)).is_err(),
        Ordering::Relaxed,
    );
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
pub fn say_json(value: &Value) {
    let escape = |c: char| {
        if text::steers_terminal(c) {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.into()
        }
    };
    say(&value.to_string().chars().map(escape).collect::<String>());
}

pub fn say_done(message: &str, json: bool) {
    if json {
        say_json(&json!({ "message": message }))
    } else {
        say(message)
    }
}

pub fn has_reader() -> bool {
    !HAS_LOST_READER.load(Ordering::Relaxed)
}

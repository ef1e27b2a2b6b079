//! `.pawl/debug.jsonl`: what happened, for whoever looks into a problem. Nothing reads it back.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::clock::now;
use super::text;

/// At this size the file becomes `debug.jsonl.1`, in place of the one before.
/// What the person is told where a thread has panicked.
pub const BUG: &str = "Pawl hit a bug. If it comes again, report it with .pawl/debug.jsonl.";
const SIZE_CAP: u64 = 5 << 20;
const LONGEST_TEXT: usize = 4000;

pub struct DebugLog(pub PathBuf);

impl DebugLog {
    /// A log that can't be written stops nothing.
    pub fn write(&self, source: &str, event: &str, mut payload: Value) {
        text::each_string(&mut payload, &|text| {
            *text = secrets::redact(text).chars().take(LONGEST_TEXT).collect();
        });
        let entry = json!({ "ts": now(), "source": source, "event": event, "payload": payload });
        self.append(&format!("{entry}\n")).ok();
    }

    /// For a failure that the call goes on without.
    pub fn error(&self, error: &anyhow::Error) {
        self.write("host", "error", format!("{error:#}").into());
    }

    fn append(&self, line: &str) -> io::Result<()> {
        let mut file = File::options().create(true).append(true).open(&self.0)?;
        file.write_all(line.as_bytes())?;
        if file.metadata()?.len() > SIZE_CAP {
            fs::rename(&self.0, self.0.with_extension("jsonl.1"))?;
        }
        Ok(())
    }
}

//! What each gate on the diff is given, and what it finds.

use workflow::model::{Fault, Finding};
use workflow::text;

/// A changed file with its two texts. One that is absent, binary or very large is empty.
pub struct Edit {
    pub path: String,
    pub before: String,
    pub after: String,
    pub is_new: bool,
}

impl Edit {
    /// The first line of its new text that holds this.
    pub fn line_of(&self, part: &str) -> Option<u32> {
        Some(text::line_at(&self.after, self.after.find(part)?))
    }
}

pub struct Offence {
    pub fault: Fault,
    pub finding: Finding,
    /// What a waiver names. It starts with the file, and outlives edits elsewhere in it.
    pub subject: String,
    /// The test that it is about, by its name in the source.
    pub test: Option<String>,
}

impl Offence {
    pub fn new(
        fault: Fault,
        file: &str,
        line: impl Into<Option<u32>>,
        issue: impl Into<String>,
    ) -> Self {
        let finding = Finding::new(file, line.into(), issue);
        let subject = format!("{file}: {}", finding.issue);
        Self {
            fault,
            finding,
            subject,
            test: None,
        }
    }

    /// As a remark to the reviewer.
    pub fn allowed(mut self) -> Finding {
        self.finding.issue += " (the person allowed it)";
        self.finding
    }
}

/// Without spaces, so that a sign is found however the code is laid out.
pub fn dense(text: &str) -> String {
    text.split_whitespace().collect()
}

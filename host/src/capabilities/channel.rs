//! The way back to whoever made a call.

use std::cell::Cell;
use std::io::{IsTerminal, stderr};
use std::time::Duration;

use workflow::calls::PromptAnswer;
use workflow::wording::Question;

use super::terminal;

/// How often slow work looks whether it has been cancelled.
pub const POLL: Duration = Duration::from_millis(10);

pub trait Channel {
    fn progress(&self, text: &str);

    fn ask(&self, _question: &Question) -> PromptAnswer {
        PromptAnswer::Unanswered
    }

    fn is_cancelled(&self) -> bool {
        false
    }

    /// Every few seconds while a command runs: its process group, and how much it has printed.
    fn observe(&self, _group: u32, _printed: usize) {}
}

/// For work that nobody waits for.
pub struct Unattended;

impl Channel for Unattended {
    fn progress(&self, _: &str) {}
}

/// Says what its progress is part of.
pub struct Headed<'a>(pub &'a dyn Channel, pub String);

impl Channel for Headed<'_> {
    fn progress(&self, text: &str) {
        self.0.progress(&format!("{}. {text}", self.1));
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// Nobody is asked here, and only a terminal is shown progress.
#[derive(Default)]
pub struct CommandLine {
    has_shown: Cell<bool>,
}

impl Channel for CommandLine {
    fn progress(&self, text: &str) {
        if stderr().is_terminal() {
            self.has_shown.set(true);
            terminal::progress(text);
        }
    }
}

impl Drop for CommandLine {
    fn drop(&mut self) {
        if self.has_shown.get() {
            terminal::progress("");
        }
    }
}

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

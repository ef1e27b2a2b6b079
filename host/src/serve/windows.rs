//! When each of a coder's running commands began, which tells its edits from the person's.
//!
//! A snapshot before every command would be exact, and would cost a `git status` each time. File times cost nothing.

use std::sync::Mutex;

use crate::wasm::calls::Caller;
use crate::{lock, now};

/// File times come from a coarser clock, which may lag by this much.
const CLOCK_LAG_MILLIS: u64 = 10;

struct Window {
    caller: Caller,
    call: String,
    since: u64,
    /// A background command goes on after its call has returned.
    lingers: bool,
}

#[derive(Default)]
pub struct Windows(Mutex<Vec<Window>>);

impl Windows {
    pub fn open(&self, caller: Caller, call: &str, lingers: bool) {
        let mut windows = lock(&self.0);
        if !windows
            .iter()
            .any(|window| window.call == call && window.caller == caller)
        {
            windows.push(Window {
                caller,
                call: call.to_owned(),
                since: now() - CLOCK_LAG_MILLIS,
                lingers,
            });
        }
    }

    /// The start of the session's earliest open command. A host that was restarted meanwhile knows of none,
    /// and then every edit counts as the coder's.
    pub fn since(&self, session: &str) -> u64 {
        lock(&self.0)
            .iter()
            .filter(|window| window.caller.session == session)
            .map(|it| it.since)
            .min()
            .unwrap_or(0)
    }

    pub fn close(&self, session: &str, call: &str) {
        lock(&self.0).retain(|window| {
            window.lingers || window.caller.session != session || window.call != call
        });
    }

    pub fn close_all(&self, session: &str) {
        lock(&self.0).retain(|window| window.caller.session != session);
    }

    pub fn callers(&self) -> Vec<Caller> {
        let mut callers: Vec<Caller> = lock(&self.0)
            .iter()
            .map(|window| window.caller.clone())
            .collect();
        callers.dedup();
        callers
    }
}

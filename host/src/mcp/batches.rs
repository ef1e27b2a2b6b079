//! The tool calls of each agent's current turn. No hook follows a call that the person's rules
//! refuse or that Esc cuts off, so Pawl must know what is still open.

use parking_lot::Mutex;

use super::event::Who;
use crate::capabilities::clock::now;
use crate::hooks::Action;

/// The kinds of call whose end the driver must hear of.
#[derive(Clone, Copy, PartialEq)]
pub enum Owed {
    Command,
    Dispatch,
}

pub struct Open {
    pub who: Who,
    pub call: String,
    pub owed: Option<Owed>,
    pub at: u64,
    /// Whether the person was asked to allow it, so that it began later or never.
    pub was_asked: bool,
}

#[derive(Default)]
pub struct Batches(Mutex<Vec<Open>>);

impl Owed {
    pub fn of(action: &Action) -> Option<Self> {
        match action {
            Action::Read { .. } | Action::Write { .. } => None,
            Action::Shell(_) | Action::Other { .. } => Some(Self::Command),
            Action::Dispatch(_) => Some(Self::Dispatch),
        }
    }
}

impl Batches {
    pub fn begin(&self, who: &Who, call: &str) {
        let mut all = self.0.lock();
        all.retain(|it| it.call != call);
        all.push(Open {
            who: who.clone(),
            call: call.into(),
            owed: None,
            at: now(),
            was_asked: false,
        });
    }

    pub fn set_owed(&self, call: &str, owed: Option<Owed>) {
        if let Some(open) = self.0.lock().iter_mut().find(|it| it.call == call) {
            open.owed = owed;
        }
    }

    /// The hook does not say which of the agent's calls it is, but commands run one by one.
    pub fn note_asking(&self, who: &Who) {
        let mut all = self.0.lock();
        if let Some(open) = all.iter_mut().rfind(|it| it.who == *who) {
            open.was_asked = true;
        }
    }

    pub fn caller(&self, call: &str) -> Option<Who> {
        let all = self.0.lock();
        Some(all.iter().find(|it| it.call == call)?.who.clone())
    }

    /// The conversation that has a call open from before this time.
    pub fn root_before(&self, at: u64) -> Option<String> {
        let all = self.0.lock();
        let open = all.iter().find(|it| it.who.is_root() && it.at <= at)?;
        Some(open.who.root.clone())
    }

    pub fn any(&self, fits: impl Fn(&Open) -> bool) -> bool {
        self.0.lock().iter().any(fits)
    }

    /// The latest first, so that a subagent's calls end before its dispatch does.
    pub fn take(&self, fits: impl Fn(&Open) -> bool) -> Vec<Open> {
        let mut taken = Vec::from_iter(self.0.lock().extract_if(.., |it| fits(it)));
        taken.reverse();
        taken
    }
}

impl Open {
    /// Whether it is over once this agent's turn is: its own call, or one of a subagent's below it.
    pub fn ends_with(&self, who: &Who) -> bool {
        self.who.session == who.session || self.who.root == who.session
    }
}

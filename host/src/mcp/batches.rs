//! The tool calls of each agent's current turn. No hook follows a call that the person's rules
//! refuse or that Esc cuts off, so Pawl must know what is still open.

use parking_lot::Mutex;
use workflow::calls::DispatchReturn;

use super::event::Who;
use crate::capabilities::clock::now;
use crate::hooks::{Action, Method};

/// The kinds of call whose end the driver must hear of.
#[derive(Clone, Copy, PartialEq)]
pub enum Owed {
    Command,
    Dispatch,
}

#[derive(Clone)]
pub struct Open {
    pub who: Who,
    pub call: String,
    pub owed: Option<Owed>,
    pub at: u64,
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

    pub fn end(self, call: &str, report: String, error: Option<String>) -> Method {
        let (call, lingers) = (call.to_owned(), false);
        match self {
            Self::Command => Method::Ran { call, lingers },
            Self::Dispatch => Method::Returned(DispatchReturn {
                call,
                report,
                error,
            }),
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
        });
    }

    pub fn set_owed(&self, call: &str, owed: Option<Owed>) {
        if let Some(open) = self.0.lock().iter_mut().find(|it| it.call == call) {
            open.owed = owed;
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

//! When each of a coder's running commands began, which tells its edits from the person's.
//!
//! A snapshot before every command would be exact, and would cost a `git status` each time. File
//! times cost nothing. Only a task whose commands can claim files pays for that snapshot.

use parking_lot::Mutex;
use workflow::calls::Agent;
use workflow::ids::SessionId;

use crate::capabilities::clock::{LAG_MILLIS, now};
use crate::machine::Background;

struct Window {
    coder: Agent,
    call: String,
    since: u64,
    /// A background command goes on after its call has returned.
    lingers: bool,
}

#[derive(Default)]
pub struct Windows(Mutex<Vec<Window>>);

impl Windows {
    pub fn open(&self, coder: &Agent, call: &str, lingers: bool) {
        let mut all = self.0.lock();
        if !all.iter().any(|it| it.call == call && it.coder == *coder) {
            all.push(Window {
                coder: coder.clone(),
                call: call.to_owned(),
                since: now() - LAG_MILLIS,
                lingers,
            });
        }
    }

    /// For a command that began later than it was let through.
    pub fn postpone(&self, session: &SessionId, call: &str, since: u64) {
        let mut all = self.0.lock();
        if let Some(window) = all
            .iter_mut()
            .find(|it| it.coder.session == *session && it.call == call)
        {
            window.since = window.since.max(since);
        }
    }

    /// The start of the session's earliest open command.
    pub fn since(&self, session: &SessionId) -> Option<u64> {
        let all = self.0.lock();
        let own = all.iter().filter(|it| it.coder.session == *session);
        own.map(|it| it.since).min()
    }

    /// Gives the command where it goes on in the background.
    pub fn close(&self, session: &SessionId, call: &str, lingers: bool) -> Option<Background> {
        let is_it = |it: &mut Window| it.coder.session == *session && it.call == call;
        let window = self.0.lock().extract_if(.., is_it).next()?;
        (lingers || window.lingers).then(|| Background {
            session: session.clone(),
            call: call.into(),
            start: window.since,
            end: None,
        })
    }

    pub fn close_all(&self, session: &SessionId) {
        self.0.lock().retain(|it| it.coder.session != *session);
    }

    pub fn coders(&self) -> Vec<Agent> {
        let mut coders = Vec::from_iter(self.0.lock().iter().map(|it| it.coder.clone()));
        coders.dedup();
        coders
    }
}

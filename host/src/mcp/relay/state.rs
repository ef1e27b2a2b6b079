//! What the relay keeps between hooks. A server that is started again does without it.

use std::sync::{Arc, OnceLock};
use std::thread::Thread;

use anyhow::Result;
use parking_lot::Mutex;

use crate::capabilities::channel::Channel;
use crate::hooks::{Gateway, Method, Response};
use crate::mcp::batches::Batches;
use crate::mcp::dialect::Dialect;
use crate::mcp::event::Who;
use crate::mcp::starts::Starts;
use crate::mcp::transcripts::Transcripts;

pub struct Relay {
    pub dialect: Box<dyn Dialect>,
    pub(super) gateway: Arc<Gateway>,
    pub(super) batches: Batches,
    pub(super) starts: Starts,
    pub(super) transcripts: Transcripts,
    /// It reads the transcripts.
    pub(super) watcher: OnceLock<Thread>,
    /// How a run has ended, until the person is shown it.
    pub(super) summary: Mutex<Option<String>>,
    pub(super) turn: Mutex<Turn>,
}

#[derive(Default)]
pub struct Turn {
    pub id: String,
    /// The person's latest message, and whether they have pressed Esc since.
    pub message: String,
    pub is_cut_off: bool,
}

impl Relay {
    pub(super) fn send(
        &self,
        who: &Who,
        method: Method,
        channel: &dyn Channel,
    ) -> Result<Response> {
        let mut request = who.request(method);
        request.reading = Some(self.dialect.reading()?);
        let mut response = self.gateway.answer(&request, channel)?;
        if let Some(summary) = response.summary.take() {
            *self.summary.lock() = Some(summary);
        }
        Ok(response)
    }
}

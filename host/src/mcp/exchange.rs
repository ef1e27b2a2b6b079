//! One request of the client's, for as long as it takes: its progress, its questions to the
//! person, and its cancellation.

use std::cell::Cell;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rmcp::RoleServer;
use rmcp::model::{
    ClientResult, ElicitRequest, ElicitationAction, ProgressNotificationParam, ServerRequest,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use serde_json::json;
use tempfile::{Builder, NamedTempFile};
use tokio::runtime::Handle;
use workflow::calls::PromptAnswer;
use workflow::text::joined;
use workflow::wording::Question;

use super::dialect::Dialect;
use crate::capabilities::channel::Channel;
use crate::capabilities::spelling::slashed;
use crate::capabilities::text::printable;
use crate::hooks::Gateway;

/// A client does not say who answered. Nobody reads a question this fast, so a program did.
const QUICKEST_PERSON: Duration = Duration::from_millis(500);
/// Of a dialog in a small terminal, less what wrapping leaves empty.
const COLUMNS: usize = 65;

/// It is used on a thread of its own, and waits there for the runtime's.
pub struct Exchange<'a> {
    pub context: RequestContext<RoleServer>,
    pub runtime: Handle,
    pub gateway: &'a Gateway,
    pub dialect: Option<&'a dyn Dialect>,
    pub steps: Cell<u32>,
}

impl Exchange<'_> {
    /// Where the dialog has no room for it all, it names a file that has, for as long as it is open.
    fn worded(&self, question: &Question) -> Result<(String, Option<NamedTempFile>)> {
        let [why, action, detail] =
            [&question.why, &question.action, &question.detail].map(|it| printable(it));
        let whole = format!("{why} Accept to {action}.\n{detail}");
        let Some(dialect) = self.dialect else {
            return Ok((whole.trim_end().into(), None));
        };
        // A dialog wraps one long line, but cuts each of several.
        let in_one_line = |text: &str| joined(text.lines(), " · ");
        if in_one_line(&whole).chars().count() <= dialect.rows_of_question() * COLUMNS {
            return Ok((in_one_line(&whole), None));
        }
        let folder = self.gateway.hooks()?.app.project().state("");
        let mut file = Builder::new()
            .prefix("question-")
            .suffix(".txt")
            .rand_bytes(3)
            .tempfile_in(folder)?;
        writeln!(file, "{whole}")?;
        let path = slashed(
            file.path()
                .strip_prefix(&self.gateway.directory)
                .unwrap_or(file.path()),
        );
        let message = format!("Accept to {action}. All of this is in {path}\n{why}\n{detail}");
        Ok((in_one_line(&message), Some(file)))
    }

    async fn elicit(&self, message: String) -> Result<ElicitationAction> {
        let can_ask = (self.context.client_capabilities()).and_then(|it| it.elicitation);
        can_ask.context("The client can't ask the person.")?;
        let schema = json!({ "type": "object", "properties": {} });
        let form = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        let request =
            ServerRequest::ElicitRequest(ElicitRequest::new(serde_json::from_value(form)?));
        let (peer, options) = (&self.context.peer, PeerRequestOptions::no_options());
        let mut asked = peer.send_cancellable_request(request, options).await?;
        let Some(answer) = self.context.ct.run_until_cancelled(&mut asked.rx).await else {
            asked.cancel(None).await?;
            return Ok(ElicitationAction::Cancel);
        };
        match answer?? {
            ClientResult::ElicitResult(result) => Ok(result.action),
            other => bail!("{other:?} answers no question."),
        }
    }
}

impl Channel for Exchange<'_> {
    fn progress(&self, text: &str) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return;
        };
        self.steps.update(|it| it + 1);
        let note = ProgressNotificationParam::new(token, self.steps.get().into());
        let sent = (self.context.peer).notify_progress(note.with_message(printable(text)));
        // A client that has gone closes our input too, and that ends the server.
        self.runtime.block_on(sent).ok();
    }

    fn ask(&self, question: &Question) -> PromptAnswer {
        let asked = Instant::now();
        let answer = self
            .worded(question)
            .and_then(|(message, _file)| self.runtime.block_on(self.elicit(message)));
        let answer = answer.inspect_err(|error| self.gateway.warn(error));
        let is_automatic =
            asked.elapsed() < QUICKEST_PERSON || self.dialect.is_some_and(|it| it.answers_itself());
        match (answer, is_automatic) {
            (Ok(ElicitationAction::Accept), false) => PromptAnswer::Approved,
            (Ok(ElicitationAction::Accept), true) => PromptAnswer::Automatic,
            (Ok(ElicitationAction::Decline), false) => PromptAnswer::Rejected(None),
            _ => PromptAnswer::Unanswered,
        }
    }

    fn is_cancelled(&self) -> bool {
        self.context.ct.is_cancelled()
    }
}

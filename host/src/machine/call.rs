//! What the driver works with, for the length of one call.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use driver::{Call, Machine, Reply, ToolCall};
use serde::de::DeserializeOwned;
use serde_json::Value;
use workflow::calls::{
    Answer, Caller, Flow, Input, Next, Outcome, Outlook, PromptAnswer, Query, Scene, Stop,
    WatchInput,
};
use workflow::events::Event;
use workflow::ids::{CommitId, LeaseId, RunId, SessionId};
use workflow::model::{CheckResult, Effect, FileChange, JobResult, Message, Phase, Run, Share};
use workflow::rules::recorded::Record;
use workflow::rules::sending::{Beside, Judged};
use workflow::rules::watched;
use workflow::views::{CommitPlan, ReceiptOffer, Verification};
use workflow::wording::Question;

use super::app::App;
use crate::capabilities::channel::{Channel, POLL};
use crate::capabilities::copies::{self, Copies};
use crate::capabilities::spelling::slashed;
use crate::capabilities::{clock, effects, lease, tools};

struct Host<'a> {
    app: &'a App,
    channel: &'a dyn Channel,
    lease: LeaseId,
    held: OnceCell<File>,
}

impl App {
    pub fn handle(&self, caller: &Caller, call: Call, channel: &dyn Channel) -> Result<Reply> {
        let host = Host {
            app: self,
            channel,
            lease: lease::fresh_id(),
            held: OnceCell::new(),
        };
        let reply = self.driver.handle(&host, caller, call);
        self.guests.rest();
        reply
    }

    /// A call of a tool, checked against its schema.
    pub fn tool_call(name: &str, arguments: Value, since: Option<u64>) -> Call {
        let call = match tools::checked(name, arguments) {
            Ok(arguments) => ToolCall::parse(name, arguments),
            Err(why) => ToolCall::Invalid(why.to_string()),
        };
        let name = name.into();
        Call::Tool { name, call, since }
    }

    /// What a component tells the person outside any run. A refusal is an error.
    pub fn query<T: DeserializeOwned>(&self, query: &Query) -> Result<T> {
        match self.answer(query)? {
            Answer::Fields(fields) => Ok(serde_json::from_value(fields)?),
            other => bail!("{other:?} has no fields."),
        }
    }

    /// What the orchestrator's commands changed, and nobody has reviewed or committed.
    pub fn unreviewed_edits(&self) -> Result<Vec<FileChange>> {
        match self.answer(&Query::Watch(WatchInput::List))? {
            Answer::Watched(left) => Ok(left.files),
            other => bail!("{other:?} tells of no watch."),
        }
    }

    fn answer(&self, query: &Query) -> Result<Answer> {
        let scene = Scene {
            caller: Caller::Person,
            message: None,
            call: lease::fresh_id(),
            occupant: None,
            is_owner_alive: false,
            written: None,
            backgrounds: Vec::new(),
            root: slashed(&self.project().root),
            now: clock::now(),
        };
        match self.guests.query(&scene, query)? {
            Ok(answer) => Ok(answer),
            Err(Stop::Refused(why) | Stop::Trouble(why)) => bail!(why),
        }
    }
}

impl Drop for Host<'_> {
    fn drop(&mut self) {
        if self.held.take().is_some() {
            fs::remove_file(self.app.project().leases().join(&*self.lease)).ok();
        }
    }
}

impl Machine for Host<'_> {
    fn decide(&self, scene: &Scene, run: Option<&Run>, input: &Input) -> Result<Outcome> {
        self.app.guests.decide(scene, run, input)
    }

    fn query(&self, scene: &Scene, query: &Query) -> Result<Flow<Answer>> {
        self.app.guests.query(scene, query)
    }

    fn run(&self, id: &RunId) -> Result<Option<Arc<Run>>> {
        self.app.ledger.run(id)
    }

    fn next(&self, id: &RunId, outlook: &Outlook) -> Result<Next> {
        self.app.ledger.next(id, outlook)
    }

    fn append(&self, id: &RunId, revision: u32, events: &[Event]) -> Result<bool> {
        let held = || self.app.held_leases();
        let is_stored = self.app.ledger.append(id, revision, events, held)?;
        if is_stored && events.iter().any(|it| matches!(it, Event::Proposed(_))) {
            self.app.prepare_ahead(self.app.run(id)?);
        }
        Ok(is_stored)
    }

    fn run_of(&self, session: &SessionId) -> Result<Option<RunId>> {
        self.app.store().run_of(session)
    }

    fn latest_runs(&self, limit: u32) -> Result<Vec<RunId>> {
        self.app.store().runs(limit)
    }

    fn open_runs(&self) -> Result<Vec<RunId>> {
        self.app.store().open_runs()
    }

    fn message(&self, session: &SessionId) -> Result<Option<Message>> {
        self.app.store().message(session)
    }

    fn note_message(&self, session: &SessionId, text: &str) -> Result<()> {
        self.app.store().note_message(session, text)
    }

    fn fresh_run_id(&self) -> RunId {
        RunId(format!("r{:08x}", fastrand::u32(..)))
    }

    fn note_spend(&self, session: &SessionId, share: &Share) -> Result<()> {
        self.app.store().note_spend(session, share)
    }

    fn take_spend(&self, session: &SessionId) -> Result<Vec<Share>> {
        self.app.store().take_spend(session)
    }

    fn verification(&self, judged: Judged) -> Result<Verification> {
        self.app.verify(judged, false)
    }

    fn commit_plan(&self) -> Result<CommitPlan> {
        self.app.commit_plan()
    }

    fn receipt_offer(&self, since: &CommitId) -> Result<ReceiptOffer> {
        self.app.receipt_offer(since)
    }

    fn add_receipts(&self, offer: &ReceiptOffer) -> Result<()> {
        self.app.add_receipts(offer)
    }

    fn check_tree(&self) -> Result<Vec<CheckResult>> {
        Ok(self.app.check_files(false, self.channel)?.results)
    }

    fn beside(&self) -> Result<Beside> {
        self.app.project().git.beside()
    }

    fn lease(&self) -> LeaseId {
        self.lease.clone()
    }

    fn hold_lease(&self) -> Result<()> {
        if self.held.get().is_none() {
            let file = lease::take(&self.app.project().leases(), &self.lease)?;
            self.held.get_or_init(|| file);
        }
        Ok(())
    }

    fn held_leases(&self) -> Result<Vec<LeaseId>> {
        Ok(self.app.held_leases())
    }

    fn perform(&self, effect: &Effect) -> Option<JobResult> {
        let result = effects::perform(self.app.project(), self.app.store(), effect, self.channel)
            .unwrap_or_else(|error| JobResult::Failed(format!("{error:#}")));
        // What was written must be on record, whatever the person pressed meanwhile.
        let writes = matches!(
            effect,
            Effect::Checkout(_) | Effect::Branch { .. } | Effect::AddChecks(_)
        );
        (writes || !self.channel.is_cancelled()).then_some(result)
    }

    fn ask(&self, question: &Question) -> PromptAnswer {
        self.channel.ask(question)
    }

    fn pause(&self, millis: u32) -> bool {
        let end = Instant::now() + Duration::from_millis(millis.into());
        while Instant::now() < end && !self.channel.is_cancelled() {
            std::thread::sleep(POLL);
        }
        !self.channel.is_cancelled()
    }

    fn clear(&self, run: &Run) -> Result<()> {
        // In one that was cut short, a check or an agent may still be at work.
        let may_stay = run.phase() == Phase::Done || run.tasks.is_empty();
        self.app.clear_worktrees(&run.id, may_stay)?;
        for task in &run.tasks {
            self.app
                .backgrounds
                .lock()
                .retain(|it| !task.sessions.contains(&it.session));
            self.app
                .written
                .lock()
                .retain(|session, _| !task.sessions.contains(session));
            let mut copies = Copies::open(self.app.project(), &run.copies(task.id()))?;
            copies.drop_ignored(&task.persons.lost)?;
        }
        Ok(())
    }

    fn drop_copies(&self, but: &[String]) -> Result<()> {
        match but {
            [] => copies::forget(self.app.project(), watched::NAME),
            _ => Copies::open(self.app.project(), watched::NAME)?.drop_ignored(but),
        }
    }

    fn remember(&self, records: &[Record]) -> Result<()> {
        self.app.store().remember(records)
    }

    fn written(&self, sessions: &[SessionId]) -> Option<Vec<String>> {
        let all = self.app.written.lock();
        let known = Vec::from_iter(sessions.iter().filter_map(|it| all.get(it)));
        (!known.is_empty()).then(|| known.into_iter().flatten().cloned().collect())
    }

    fn backgrounds(&self, sessions: &[SessionId]) -> Vec<(u64, Option<u64>)> {
        let all = self.app.backgrounds.lock();
        let own = all.iter().filter(|it| sessions.contains(&it.session));
        own.map(|it| (it.start, it.end)).collect()
    }

    fn warn(&self, error: &anyhow::Error) {
        self.app.debug().error(error);
    }

    fn root(&self) -> String {
        slashed(&self.app.project().root)
    }

    fn now(&self) -> u64 {
        clock::now()
    }
}

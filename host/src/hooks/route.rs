//! Makes a call to the driver of each request.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use driver::{Call, Reply};
use parking_lot::Mutex;
use serde_json::json;
use workflow::calls::{Agent, Caller, DispatchRequest, DispatchReturn};
use workflow::ids::{LeaseId, RunId, SessionId, Ticket};
use workflow::model::{Assistant, Role, Spend};
use workflow::paths::SCRATCH;

use super::copies::Copies;
use super::protocol::{Action, Method, Request, Response};
use super::windows::Windows;
use super::{offer, shells};
use crate::capabilities::channel::Channel;
use crate::capabilities::git::Git;
use crate::capabilities::text::redact;
use crate::capabilities::{agents, attachments, clock, lease};
use crate::machine::App;

/// How much of a message from the person is stored.
const LONGEST_MESSAGE: usize = 20_000;

pub struct Hooks {
    pub app: App,
    pub(super) windows: Windows,
    pub(super) copies: Copies,
    /// For each command that runs in a worktree or a copy: its session, its call, and what tells checks of it.
    pub(super) commands: Mutex<Vec<(SessionId, String, File)>>,
    pub(super) directory: PathBuf,
    assistant: Assistant,
    lease: LeaseId,
    /// Nothing works on the run of a client without hooks, so it is free for another to take.
    _held: Option<File>,
}

pub fn role_of(agent: &str) -> Result<Role> {
    Role::of_agent(agent).with_context(|| {
        let all = agents::ALL.map(|it| it.name).join(", ");
        format!("\"{agent}\" is not one of Pawl's agents: {all}.")
    })
}

/// A message of the person's.
pub fn as_stored(text: &str) -> String {
    redact(text).chars().take(LONGEST_MESSAGE).collect()
}

/// The run and ticket at the end of a brief. Earlier ones can only be quotes.
fn ticket_in(prompt: &str) -> Option<(RunId, Ticket)> {
    let (_, rest) = prompt.rsplit_once(Ticket::MARK)?;
    let (run, ticket) = rest.split_once(']')?.0.split_once('/')?;
    Some((run.into(), Ticket(ticket.parse().ok()?)))
}

impl Hooks {
    pub fn new(app: App, assistant: Assistant, directory: &Path, lease: &LeaseId) -> Result<Self> {
        fs::create_dir_all(app.project().root.join(SCRATCH))?;
        app.project().git.upgrade_refs()?;
        Ok(Self {
            copies: Copies::default(),
            commands: Mutex::default(),
            _held: assistant
                .has_hooks()
                .then(|| lease::take(&app.project().leases(), lease))
                .transpose()?,
            app,
            windows: Windows::default(),
            directory: directory.into(),
            assistant,
            lease: lease.clone(),
        })
    }

    pub(super) fn agent(&self, request: &Request) -> Result<Agent> {
        Ok(Agent {
            name: request.agent.clone(),
            role: role_of(&request.agent)?,
            session: request.session.as_str().into(),
            lease: self.lease.clone(),
            assistant: self.assistant,
        })
    }

    pub fn answer(&self, request: &Request, channel: &dyn Channel) -> Result<Response> {
        let answered = self.route(request, channel);
        let (event, text) = match &answered {
            Ok(response) if response.text.is_empty() => return answered,
            Ok(response) if response.refused => ("refused", response.text.clone()),
            Ok(response) => ("replied", response.text.clone()),
            Err(error) => ("error", format!("{error:#}")),
        };
        let entry = json!({ "agent": request.agent, "session": request.session, "text": text });
        self.app.debug().write("host", event, entry);
        answered
    }

    fn route(&self, request: &Request, channel: &dyn Channel) -> Result<Response> {
        let agent = self.agent(request)?;
        let (session, caller) = (&agent.session, Caller::Agent(agent.clone()));
        let handle = |call| self.app.handle(&caller, call, channel);
        let since = self.windows.since(session);
        self.begin(request)?;
        let reply = match &request.method {
            Method::Message { text, attachments } if agent.role == Role::Orchestrator => {
                let store = self.app.store();
                store.note_message(session, &as_stored(text))?;
                let number = store.message(session)?.map_or(0, |it| it.number);
                attachments::keep(self.app.project(), session, number, attachments)?;
                handle(Call::Message)?
            }
            Method::Message { text, .. } => {
                let Some((run, ticket)) = ticket_in(text) else {
                    return Ok(Response::default());
                };
                let reply = handle(Call::Joined(run, ticket))?;
                self.furnish(session, text)?;
                if agent.role == Role::Coder
                    && self
                        .app
                        .ledger
                        .permit(session)?
                        .is_some_and(|it| it.worktree.is_none())
                {
                    self.app.written.lock().entry(session.clone()).or_default();
                }
                reply
            }
            Method::Before {
                call,
                action: Action::Dispatch(it),
                ..
            } => {
                let (call, it) = (call.clone(), it.clone());
                let mut reply = handle(Call::Dispatch(DispatchRequest { call, ..it }))?;
                reply.text = redact(&reply.text);
                reply
            }
            Method::Before {
                call,
                action,
                can_ask,
            } => {
                return self.before(&agent, (call, action, *can_ask), channel);
            }
            Method::Ran { call, began, .. } if agent.role == Role::Orchestrator => {
                handle(Call::Unwatch(call.clone(), *began))?
            }
            Method::Ran {
                call,
                lingers,
                began,
            } if agent.role == Role::Coder => {
                began.inspect(|at| self.windows.postpone(session, call, *at));
                let reply = self.attribute_edits(&agent, channel)?;
                if !reply.refused {
                    let background = self.windows.close(session, call, *lingers);
                    self.app.backgrounds.lock().extend(background);
                }
                reply
            }
            Method::Exited { call } => {
                let mut all = self.app.backgrounds.lock();
                for command in all
                    .iter_mut()
                    .filter(|it| it.session == *session && it.call == *call)
                {
                    command.end = Some(clock::now());
                }
                Reply::default()
            }
            Method::Returned(it) => {
                self.attribute_open_windows(channel)?;
                let reply = handle(Call::Returned(DispatchReturn {
                    call: it.call.clone(),
                    report: redact(&it.report),
                    error: it.error.as_deref().map(redact),
                }))?;
                if let Err(error) = self.copies.sweep(&self.app) {
                    self.app.debug().error(&error);
                }
                reply
            }
            Method::Tool { name, arguments } => {
                let mut call = App::tool_call(name, arguments.clone(), since);
                self.judge_what_is_asked(&agent, &mut call)?;
                handle(call)?
            }
            Method::Interrupted => {
                self.attribute_open_windows(channel)?;
                handle(Call::Interrupted)?
            }
            Method::Spent {
                usd,
                tokens,
                model,
                continues,
            } => {
                let (usd, tokens, steps) = (usd.max(0.0), *tokens, u32::from(!continues));
                handle(Call::Spent(Spend { usd, tokens, steps }, model.clone()))?
            }
            Method::Tools => Reply {
                text: offer::tools(&self.app)?.to_string(),
                ..Reply::default()
            },
            Method::Idle => handle(Call::Idle)?,
            Method::Compacted => handle(Call::Compacted)?,
            Method::Ran { .. } | Method::Ping | Method::Answer { .. } => Reply::default(),
        };
        Ok(reply.into())
    }

    /// Where the subagent of this dispatch of the session's is to work, unless in the person's tree.
    pub fn worktree_of(&self, session: &str, call: &str) -> Result<Option<Git>> {
        let run = self
            .app
            .store()
            .run_of(session)?
            .context("The run is gone.")?;
        let run = self.app.run(&run)?;
        let dispatch = run.dispatches.iter().find(|it| it.call == call);
        let id = dispatch.and_then(|it| run.task_of(it)?.worktree_id());
        id.map(|it| self.app.project().checkout(Some(it)))
            .transpose()
    }

    /// What every request does before its own work.
    fn begin(&self, request: &Request) -> Result<()> {
        let reader = match &request.method {
            Method::Before {
                action: Action::Dispatch(it),
                ..
            } => &it.agent,
            _ => &request.agent,
        };
        if let Some(rules) = &request.reading {
            rules.hold_for(&self.app.project().git, reader);
        }
        let mut commands = self.commands.lock();
        match &request.method {
            Method::Ran { call, .. } => {
                commands.retain(|it| (&*it.0, &it.1) != (&*request.session, call))
            }
            // The end of a command that was cut off may never be reported.
            Method::Idle | Method::Interrupted => commands.clear(),
            Method::Message { .. } | Method::Before { .. } | Method::Tool { .. } => {
                shells::require_judgeable(request.shell.as_deref())?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives a subagent its scratch folder and, in a worktree, the attachments that its brief names.
    fn furnish(&self, session: &str, brief: &str) -> Result<()> {
        if let Some(permit) = self.app.ledger.permit(session)?
            && let Some(scratch) = &permit.scratch
        {
            let git = permit.worktree.as_ref().unwrap_or(&self.app.project().git);
            fs::create_dir_all(git.root().join(scratch)).context("Can't make a scratch folder")?;
            attachments::bring(self.app.project(), git, brief)?;
        }
        Ok(())
    }

    /// A host that was restarted during the command does not know when it began, and then every
    /// edit counts as the coder's.
    fn attribute_edits(&self, coder: &Agent, channel: &dyn Channel) -> Result<Reply> {
        let since = self.windows.since(&coder.session).unwrap_or(0);
        let caller = Caller::Agent(coder.clone());
        self.app.handle(&caller, Call::Ran { since }, channel)
    }

    /// Before a dispatch closes, accounts for commands that were cut off.
    fn attribute_open_windows(&self, channel: &dyn Channel) -> Result<()> {
        for coder in self.windows.coders() {
            match self.app.ledger.permit(&coder.session)? {
                // In a worktree every edit is the coder's, whenever it is noticed.
                Some(permit) if permit.worktree.is_some() => {}
                Some(_) => drop(self.attribute_edits(&coder, channel)?),
                None => self.windows.close_all(&coder.session),
            }
        }
        Ok(())
    }
}

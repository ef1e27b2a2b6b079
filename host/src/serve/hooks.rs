//! Takes each request to the guest that decides it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::protocol::{Action, Method, Request, Response};
use super::redirect::Redirect;
use super::windows::Windows;
use crate::app::{App, Call};
use crate::effects::Channel;
use crate::lease::Lease;
use crate::targets;
use crate::tools::Tools;
use crate::wasm::calls::{Caller, DispatchRequest, DispatchReturn, Input, Refusal, Reply};
use crate::wasm::model::{Role, Spend};
use crate::wasm::{Guest, actions};

/// How much of a message from the person is stored.
const LONGEST_MESSAGE: usize = 20_000;

pub struct Hooks {
    pub app: App,
    tools: Tools,
    windows: Windows,
    directory: PathBuf,
    lease_id: String,
    _lease: Lease,
}

pub fn role_of(agent: &str) -> Result<Role> {
    Ok(match agent {
        "pawl" => Role::Orchestrator,
        "pawl-planner" => Role::Planner,
        "pawl-coder" | "pawl-coder-hard" => Role::Coder,
        "pawl-adversary" => Role::Adversary,
        _ => bail!(
            "\"{agent}\" is not one of Pawl's agents: pawl, pawl-planner, pawl-coder, pawl-coder-hard, pawl-adversary."
        ),
    })
}

/// The run and ticket at the end of a brief. Earlier ones can only be quotes.
fn ticket_in(prompt: &str) -> Option<(String, u32)> {
    let (run, ticket) = prompt
        .rsplit_once("[pawl ticket ")?
        .1
        .split_once(']')?
        .0
        .split_once('/')?;
    Some((run.to_owned(), ticket.parse().ok()?))
}

impl Hooks {
    pub fn new(app: App, directory: &Path, lease_id: &str, lease: Lease) -> Result<Self> {
        Ok(Self {
            app,
            tools: Tools::new()?,
            windows: Windows::default(),
            directory: directory.into(),
            lease_id: lease_id.into(),
            _lease: lease,
        })
    }

    fn caller(&self, request: &Request) -> Result<Caller> {
        let (agent, session) = (request.agent.clone(), request.session.clone());
        Ok(Caller {
            role: Some(role_of(&agent)?),
            agent,
            session,
            lease: self.lease_id.clone(),
        })
    }

    /// The enforcer's decision on a call that is no dispatch.
    pub fn admit(
        &self,
        request: &Request,
        call: &str,
        action: &Action,
    ) -> Result<Result<Response, Refusal>> {
        let role = role_of(&request.agent)?;
        let seat = if role == Role::Orchestrator {
            None
        } else {
            self.app.seat(&request.session)?
        };
        let (persons, worktree) = (
            &self.app.project().git,
            self.app.project().worktree_of(seat.as_ref())?,
        );
        let moved = worktree.as_ref().and_then(|worktree| {
            Redirect {
                persons,
                worktree,
                directory: &self.directory,
            }
            .action(action)
        });
        let sight = targets::Sight::new(persons, worktree.as_ref());
        let resolve =
            |paths: &[PathBuf]| paths.iter().flat_map(|path| sight.resolve(path)).collect();
        let (judged, window) = match moved.as_ref().unwrap_or(action) {
            Action::Read { paths } => (actions::Action::Read(resolve(paths)), None),
            Action::Write { paths } => (actions::Action::Write(resolve(paths)), None),
            Action::Shell {
                command,
                folder,
                background,
            } => {
                let (command, folder) = (
                    command.clone(),
                    targets::slashed(&targets::physical(folder)),
                );
                (
                    actions::Action::Shell(actions::ShellCall {
                        command,
                        folder,
                        background: *background,
                    }),
                    Some(*background),
                )
            }
            Action::Other { name } => (actions::Action::Other(name.clone()), Some(false)),
            Action::Dispatch { .. } => bail!("A dispatch is decided with the whole run."),
        };
        if let Some(refusal) = self.app.guests.check(role, seat.as_ref(), &judged)? {
            return Ok(Err(refusal));
        }
        if let (Role::Coder, Some(lingers)) = (role, window) {
            self.windows.open(self.caller(request)?, call, lingers);
        }
        Ok(Ok(Response {
            moved,
            ..Response::default()
        }))
    }

    pub fn answer(&self, request: Request, channel: &dyn Channel) -> Result<Response> {
        let answered = self.route(&request, channel);
        let (event, payload) = match &answered {
            Ok(response) if response.text.is_empty() => return answered,
            Ok(response) => (
                if response.refused {
                    "refused"
                } else {
                    "replied"
                },
                response.text.clone(),
            ),
            Err(error) => ("error", format!("{error:#}")),
        };
        self.app.services.debug.write(
            "host",
            event,
            json!({ "agent": request.agent, "session": request.session, "text": payload }),
        );
        answered
    }

    fn route(&self, request: &Request, channel: &dyn Channel) -> Result<Response> {
        let caller = &self.caller(request)?;
        let play = |guest, input, run| {
            self.app.play(Call {
                guest,
                caller,
                input,
                run,
                channel,
            })
        };
        let redact = |text: &str| secrets::redact(text).into_owned();
        let reply = match &request.method {
            Method::Message { text } if caller.role == Some(Role::Orchestrator) => {
                self.app.store().note_message(
                    &caller.session,
                    &redact(text)
                        .chars()
                        .take(LONGEST_MESSAGE)
                        .collect::<String>(),
                )?;
                play(Guest::Enforcer, Input::Message, None)?
            }
            Method::Message { text } => {
                let Some((run, ticket)) = ticket_in(text) else {
                    return Ok(Response::default());
                };
                let reply = play(Guest::Enforcer, Input::Joined(ticket), Some(run))?;
                if let Some(actions::Seat {
                    scratch: Some(scratch),
                    place,
                    ..
                }) = self.app.seat(&caller.session)?
                {
                    std::fs::create_dir_all(
                        self.app
                            .project()
                            .checkout(place.as_deref())?
                            .root()
                            .join(scratch),
                    )
                    .context("Can't make a scratch folder")?;
                }
                reply
            }
            Method::Before {
                call,
                action:
                    Action::Dispatch {
                        agent,
                        description,
                        resumes,
                        overrides_model,
                        background,
                    },
            } => {
                let dispatch = DispatchRequest {
                    call: call.clone(),
                    agent: agent.clone(),
                    description: description.clone(),
                    resumes: *resumes,
                    overrides_model: *overrides_model,
                    background: *background,
                };
                let reply = play(Guest::Enforcer, Input::Dispatch(dispatch), None)?;
                Reply {
                    text: redact(&reply.text),
                    ..reply
                }
            }
            Method::Before { call, action } => match self.admit(request, call, action)? {
                Ok(response) => return Ok(response),
                Err(refusal) => play(
                    Guest::Enforcer,
                    Input::Refused(Refusal {
                        reason: redact(&refusal.reason),
                        ..refusal
                    }),
                    None,
                )?,
            },
            Method::Ran { .. } if caller.role != Some(Role::Coder) => {
                return Ok(Response::default());
            }
            Method::Ran { call } => {
                let reply = self.attribute_edits(caller, channel)?;
                if !reply.refused {
                    self.windows.close(&caller.session, call);
                }
                reply
            }
            Method::Returned {
                call,
                report,
                error,
            } => {
                self.attribute_open_windows(channel)?;
                let returned = DispatchReturn {
                    call: call.clone(),
                    report: redact(report),
                    error: error.as_deref().map(redact),
                };
                play(Guest::ReviewGate, Input::Returned(returned), None)?
            }
            Method::Tool { name, arguments } => {
                let (guest, input) = self.tools.route(name, arguments.clone());
                play(guest, input, None)?
            }
            Method::Interrupted => {
                self.attribute_open_windows(channel)?;
                play(Guest::Enforcer, Input::Interrupted, None)?
            }
            Method::Spent { usd, tokens } => play(
                Guest::Enforcer,
                Input::Spent(Spend {
                    usd: usd.max(0.0),
                    tokens: *tokens,
                    steps: 1,
                }),
                None,
            )?,
            Method::Tools => {
                return Ok(Response {
                    text: super::offer::tools(&self.app)?.to_string(),
                    ..Response::default()
                });
            }
            Method::Idle => play(Guest::Enforcer, Input::Idle, None)?,
            Method::Compacted => play(Guest::Enforcer, Input::Compacted, None)?,
            Method::Ping | Method::Answer { .. } => return Ok(Response::default()),
        };
        Ok(Response {
            refused: reply.refused,
            text: reply.text,
            model: reply.model,
            replaces: reply.replaces,
            moved: None,
        })
    }

    fn attribute_edits(&self, caller: &Caller, channel: &dyn Channel) -> Result<Reply> {
        let input = Input::Ran(self.windows.since(&caller.session));
        self.app.play(Call {
            guest: Guest::ReviewGate,
            caller,
            input,
            run: None,
            channel,
        })
    }

    /// Before a dispatch closes, accounts for commands that ran in the background or were cut off.
    fn attribute_open_windows(&self, channel: &dyn Channel) -> Result<()> {
        for caller in self.windows.callers() {
            match self.app.seat(&caller.session)? {
                // In a worktree every edit is the coder's, whenever it is noticed.
                Some(seat) if seat.place.is_some() => {}
                Some(_) => drop(self.attribute_edits(&caller, channel)?),
                None => self.windows.close_all(&caller.session),
            }
        }
        Ok(())
    }
}

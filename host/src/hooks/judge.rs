//! The hook before a tool call that is no dispatch.

use std::path::PathBuf;

use anyhow::{Result, bail};
use driver::{Call, Reply, ToolCall};
use workflow::calls::{Agent, Caller, Refusal, StateAction};
use workflow::model::Role;

use super::protocol::{Action, Request, Response, Shell};
use super::redirect::{Redirect, exports};
use super::route::Hooks;
use super::{copies, shells};
use crate::capabilities::channel::Channel;
use crate::capabilities::effects::moving::Move;
use crate::capabilities::effects::turns;
use crate::capabilities::git::Git;
use crate::capabilities::spelling::{physical, slashed};
use crate::capabilities::targets::Sight;
use crate::capabilities::text::redact;
use crate::sandbox::{Action as Judged, Carry, Ruling, ShellCall};

impl Hooks {
    /// The enforcer's ruling, and the call as it must be made in a worktree or a copy.
    fn judge(&self, agent: &Agent, action: &Action) -> Result<(Ruling, Option<Action>)> {
        let permit = match agent.role {
            Role::Orchestrator => None,
            _ => self.app.ledger.permit(&agent.session)?,
        };
        let (mut permit, persons) = (permit.as_deref(), &self.app.project().git);
        let redirect = |persons: &Git, worktree: &Git, directory, action: &Action| {
            Redirect {
                persons,
                worktree,
                directory,
            }
            .action(action)
        };
        let mut worktree = permit.and_then(|it| it.worktree.as_ref());
        let mut moved = worktree.and_then(|it| redirect(persons, it, &self.directory, action));
        if matches!(action, Action::Shell(_))
            && let Some((copy, there)) = permit.and_then(copies::of)
        {
            moved = match worktree.zip(moved) {
                Some((own, moved)) => redirect(own, copy, &own.top, &moved),
                None => redirect(persons, copy, &self.directory, action),
            };
            (permit, worktree) = (Some(there), Some(copy));
        }
        let sight = Sight::new(persons, worktree);
        let resolve = |paths: &[PathBuf]| sight.resolve(paths).carry();
        let judged = match moved.as_ref().unwrap_or(action) {
            Action::Read { paths } => Judged::Read(resolve(paths)),
            Action::Write { paths } => Judged::Write(resolve(paths)),
            Action::Shell(shell) => Judged::Shell(ShellCall {
                command: shell.command.clone(),
                folder: slashed(&physical(&shell.folder)),
                background: shell.background,
            }),
            Action::Other { name } => Judged::Other(name.clone()),
            Action::Dispatch(_) => bail!("A dispatch is decided with the whole run."),
        };
        if let (Some(Action::Shell(shell)), Some(there)) = (&mut moved, worktree) {
            let exports = exports(&Move::new(persons, there));
            if !shell.command.starts_with(&exports) {
                shell.command.insert_str(0, &exports);
            }
        }
        Ok((self.app.guests.check(agent.role, permit, judged)?, moved))
    }

    /// The person is not asked about a command that would be refused after their yes.
    pub(super) fn judge_what_is_asked(&self, agent: &Agent, call: &mut Call) -> Result<()> {
        if let Call::Tool { call, .. } = call
            && let ToolCall::State(arguments) = call
            && let (StateAction::Ask, Some(command)) = (&arguments.action, &arguments.command)
        {
            let shell = Action::Shell(Shell {
                command: command.clone(),
                folder: self.directory.clone(),
                background: false,
            });
            if let (Ruling::Refused((_, reason)), _) = self.judge(agent, &shell)? {
                *call = ToolCall::Invalid(redact(reason.trim_end_matches('.')));
            }
        }
        Ok(())
    }

    fn let_through(
        &self,
        agent: &Agent,
        call: &str,
        action: &Action,
        moved: Option<Action>,
    ) -> Response {
        if let Some(Action::Shell(Shell {
            background: false, ..
        })) = &moved
        {
            let held = turns::note_command(self.app.project());
            self.commands
                .lock()
                .extend(held.map(|it| (agent.session.clone(), call.to_owned(), it)));
        }
        match (agent.role, action) {
            (Role::Coder, Action::Shell(shell)) => self.windows.open(agent, call, shell.background),
            (Role::Coder, Action::Other { .. }) => self.windows.open(agent, call, false),
            (Role::Coder, Action::Write { paths }) if moved.is_none() => {
                let targets = Sight::new(&self.app.project().git, None).resolve(paths);
                if let Some(written) = self.app.written.lock().get_mut(&agent.session) {
                    written.extend(targets.into_iter().map(|it| it.path));
                }
            }
            _ => {}
        }
        Response {
            original: self.original_of(agent, moved.as_ref()),
            moved,
            ..Response::default()
        }
    }

    fn original_of(&self, agent: &Agent, moved: Option<&Action>) -> Option<PathBuf> {
        let Action::Read { paths } = moved? else {
            return None;
        };
        let permit = self.app.ledger.permit(&agent.session).ok()??;
        let inside = paths
            .first()?
            .strip_prefix(&permit.worktree.as_ref()?.top)
            .ok()?;
        Some(self.app.project().git.top.join(inside))
    }

    /// The short path. It has no answer for a call that is not simply allowed, which `before` then
    /// decides.
    pub fn admit(&self, request: &Request, call: &str, action: &Action) -> Option<Response> {
        shells::require_judgeable(request.shell.as_deref()).ok()?;
        let agent = self.agent(request).ok()?;
        let (ruling, moved) = self.judge(&agent, action).ok()?;
        matches!(ruling, Ruling::Allowed).then(|| self.let_through(&agent, call, action, moved))
    }

    pub(super) fn before(
        &self,
        agent: &Agent,
        (call, action, can_ask): (&str, &Action, bool),
        channel: &dyn Channel,
    ) -> Result<Response> {
        let (mut ruling, mut moved) = self.judge(agent, action)?;
        if matches!(ruling, Ruling::NeedsCopy) {
            self.copies.make(&self.app, &agent.session, channel)?;
            (ruling, moved) = self.judge(agent, action)?;
        }
        let handle = |call| {
            self.app
                .handle(&Caller::Agent(agent.clone()), call, channel)
        };
        let reply = match (ruling, action) {
            (Ruling::Allowed, _) => Reply::default(),
            (Ruling::Claims(files), _) => {
                let since = self.windows.since(&agent.session);
                handle(Call::Claim { files, since })?
            }
            (Ruling::Watched, _) => handle(Call::Watch(call.into()))?,
            (
                Ruling::Asks,
                Action::Shell(Shell { command: it, .. }) | Action::Other { name: it },
            ) => {
                let command = redact(it);
                handle(Call::Consent { command, can_ask })?
            }
            (Ruling::Refused((rule, reason)), _) => {
                let reason = redact(&reason);
                handle(Call::Refused(Refusal { rule, reason }))?
            }
            (ruling, _) => bail!("{ruling:?} can't be carried out for this call."),
        };
        Ok(match reply.refused {
            true => reply.into(),
            false => self.let_through(agent, call, action, moved),
        })
    }
}

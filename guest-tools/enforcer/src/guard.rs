//! The decision on one tool call, other than a dispatch or one of Pawl's own tools.

use capabilities::actions::{Action, Ruling, Target};
use workflow::calls::{Permit, Refusal, Settings};
use workflow::model::Role;
use workflow::paths;
use workflow::rules::change::covers;
use workflow::text::listing;

use crate::project;
use crate::shell::{self, check_record, deny};

pub fn rule(
    settings: &dyn Settings,
    role: Role,
    permit: Option<&Permit>,
    action: &Action,
    now: u64,
) -> Ruling {
    let mut claims = Vec::new();
    let allowed = check(settings, role, permit, action, now, &mut claims);
    // What a command writes is claimed afterwards, so the person's edits must be known by then.
    // So must those that it may discard.
    let needs_look = |permit: &Permit| match action {
        Action::Shell(call) => permit.may_claim || shell::may_discard(call),
        Action::Other(_) => permit.may_claim,
        _ => false,
    };
    let looks_first =
        role == Role::Coder && permit.is_some_and(|it| it.worktree.is_none() && needs_look(it));
    match allowed.and_then(|()| project::rules(settings, role, permit, action)) {
        Err(Refusal { rule, reason }) => Ruling::Refused((rule, reason)),
        Ok(()) if claims.is_empty() && !looks_first => Ruling::Allowed,
        Ok(()) => Ruling::Claims(claims),
    }
}

fn check(
    settings: &dyn Settings,
    role: Role,
    permit: Option<&Permit>,
    action: &Action,
    now: u64,
    claims: &mut Vec<String>,
) -> Result<(), Refusal> {
    if let Some(why) = permit.and_then(|it| it.halt.as_ref()) {
        return deny("budget", why);
    }
    if permit.and_then(|it| it.deadline).is_some_and(|at| now > at) {
        let why = "The time for this task is up, and no more tools will run. Wrap up now.";
        return deny("time-limit", why);
    }
    let guards = || match permit {
        Some(permit) => Ok(permit.guards.clone()),
        None => match settings.current() {
            Ok(config) => Ok(config.guards.clone()),
            Err(why) => deny("config", why),
        },
    };
    match (role, action) {
        (Role::Adversary, Action::Read(targets)) => {
            targets.iter().try_for_each(|it| check_record(&it.path))
        }
        (_, Action::Read(_)) => Ok(()),
        (Role::Coder, Action::Write(targets)) if targets.is_empty() => {
            deny("scope", "The call names no file.")
        }
        (Role::Coder, Action::Write(targets)) => {
            for target in targets {
                claims.extend(check_write(working(permit)?, target)?);
            }
            Ok(())
        }
        (Role::Coder, Action::Shell(call)) => shell::for_coder(working(permit)?, call),
        (Role::Coder, Action::Other(_)) => working(permit).map(drop),
        (_, Action::Other(name)) => {
            let listed = guards()?.read_only_tools;
            if listed.iter().any(|it| paths::name_matches(it, name)) {
                return Ok(());
            }
            let why = format!(
                "Your role only reads, and {name} is not listed under guards.read_only_tools in pawl.json."
            );
            deny("unknown-tool", why)
        }
        (Role::Orchestrator, _) => deny(
            "orchestrator-reads",
            "The orchestrator only reads and dispatches. A coder does the work.",
        ),
        (_, Action::Shell(call)) => shell::for_reader(role, &guards()?, call),
        (_, Action::Write(_)) => deny("read-only-role", "Your role only reads."),
    }
}

fn working(permit: Option<&Permit>) -> Result<&Permit, Refusal> {
    let Some(permit) = permit else {
        return deny("no-task", "You hold no running task, so you can only read.");
    };
    match &permit.hold {
        Some(why) => deny("on-hold", why),
        None => Ok(permit),
    }
}

/// Gives the file where the task must claim it first.
fn check_write(permit: &Permit, target: &Target) -> Result<Option<String>, Refusal> {
    let (path, scratch) = (&target.path, permit.scratch.as_deref());
    if scratch.is_some_and(|it| paths::is_within(path, it)) {
        Ok(None)
    } else if paths::is_protected(path) {
        let why = format!("{path} belongs to Pawl or git, and no agent may write it.");
        deny("protected", why)
    } else if target.in_nested_repository {
        let why =
            format!("{path} is inside a submodule or another repository, where Pawl can't review.");
        deny("nested-repository", why)
    } else if covers(&permit.scope, path) {
        Ok(None)
    } else if permit.may_claim && !paths::is_outside(path) {
        Ok(Some(path.clone()))
    } else if permit.strays.contains(path) {
        Ok(None)
    } else {
        let (files, scratch) = (listing(&permit.scope), scratch.unwrap_or_default());
        let why = format!(
            "{path} is outside your task's files ({files}). Throw-away files go in {scratch}/."
        );
        deny("scope", why)
    }
}

//! The decision on one tool call, other than a dispatch or one of Pawl's own tools.

use workflow::repository::Settings;
use workflow::*;

use crate::shell;

pub(crate) fn deny(rule: &str, reason: impl Into<String>) -> Result<(), Refusal> {
    Err(Refusal {
        rule: rule.into(),
        reason: reason.into(),
    })
}

pub fn check(
    settings: &dyn Settings,
    role: Role,
    seat: Option<&Seat>,
    action: &Action,
    now: u64,
) -> Result<(), Refusal> {
    match seat {
        Some(Seat {
            halt: Some(why), ..
        }) => return deny("budget", why),
        Some(Seat {
            deadline: Some(deadline),
            ..
        }) if now > *deadline => {
            return deny(
                "time-limit",
                "The time for this task is up, and no more tools will run. Wrap up now.",
            );
        }
        _ => {}
    }
    let guards = || match seat {
        Some(seat) => Ok(seat.guards.clone()),
        None => (settings
            .current()
            .and_then(|json| Ok(Config::parse(&json)?.guards)))
        .map_err(|reason| Refusal {
            rule: "config".into(),
            reason,
        }),
    };
    match (role, action) {
        (Role::Adversary, Action::Read(targets)) => targets
            .iter()
            .try_for_each(|target| check_record(&target.path)),
        (_, Action::Read(_)) => Ok(()),
        (Role::Coder, Action::Write(targets)) if targets.is_empty() => {
            deny("scope", "The call names no file.")
        }
        (Role::Coder, Action::Write(targets)) => {
            let seat = working_seat(seat)?;
            targets
                .iter()
                .try_for_each(|target| check_write(seat, target))
        }
        (Role::Coder, Action::Shell(call)) => shell::for_coder(working_seat(seat)?, call),
        (Role::Coder, Action::Other(_)) => working_seat(seat).map(drop),
        (_, Action::Other(name))
            if guards()?
                .read_only_tools
                .iter()
                .any(|tool| paths::name_matches(tool, name)) =>
        {
            Ok(())
        }
        (_, Action::Other(name)) => deny(
            "unknown-tool",
            format!(
                "Your role only reads, and {name} is not listed under guards.read_only_tools in pawl.json."
            ),
        ),
        (Role::Orchestrator, _) => deny(
            "orchestrator-reads",
            "The orchestrator only reads and dispatches. A coder does the work.",
        ),
        (_, Action::Shell(call)) => shell::for_reader(role, &guards()?, call),
        (_, Action::Write(_)) => deny("read-only-role", "Your role only reads."),
    }
}

/// Pawl's records hold the other reviewers' verdicts.
pub(crate) fn check_record(path: &str) -> Result<(), Refusal> {
    let mut parts = path.split('/').skip_while(|part| *part != ".pawl");
    match (parts.next(), parts.next()) {
        (None, _) | (_, Some("scratch")) => Ok(()),
        _ => deny(
            "own-judgement",
            "A reviewer does not read Pawl's records. The brief holds all that you need of them.",
        ),
    }
}

fn working_seat(seat: Option<&Seat>) -> Result<&Seat, Refusal> {
    let refusal = |rule: &str, reason: &str| Refusal {
        rule: rule.into(),
        reason: reason.into(),
    };
    match seat {
        None => Err(refusal(
            "no-task",
            "You hold no running task, so you can only read.",
        )),
        Some(Seat {
            hold: Some(why), ..
        }) => Err(refusal("on-hold", why)),
        Some(seat) => Ok(seat),
    }
}

fn check_write(seat: &Seat, target: &Target) -> Result<(), Refusal> {
    let path = &target.path;
    if seat
        .scratch
        .as_ref()
        .is_some_and(|scratch| paths::is_within(path, scratch))
    {
        Ok(())
    } else if paths::is_protected(path) {
        deny(
            "protected",
            format!("{path} belongs to Pawl or git, and no agent may write it."),
        )
    } else if target.in_nested_repository {
        deny(
            "nested-repository",
            format!("{path} is inside a submodule or another repository, where Pawl can't review."),
        )
    } else if paths::any_matches(&seat.scope, path) || kinds::is_implied_lock(&seat.scope, path) {
        Ok(())
    } else {
        let scratch = seat.scratch.as_deref().unwrap_or_default();
        let files = text::listing(&seat.scope);
        deny(
            "scope",
            format!(
                "{path} is outside your task's files ({files}). Throw-away files go in {scratch}/."
            ),
        )
    }
}

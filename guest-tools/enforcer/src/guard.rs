//! The decision on one tool call, other than a dispatch or one of Pawl's own tools.

use workflow::*;

pub(crate) fn deny(rule: &str, reason: impl Into<String>) -> Result<(), Refusal> {
    Err(Refusal { rule: rule.into(), reason: reason.into() })
}

pub fn check(role: Role, seat: Option<&Seat>, action: &Action) -> Result<(), Refusal> {
    match (role, action) {
        (_, Action::Read(_)) => Ok(()),
        (Role::Orchestrator, _) => {
            deny("orchestrator-reads", "The orchestrator only reads and dispatches. A coder does the work.")
        }
        (Role::Planner | Role::Adversary, _) => deny("read-only-role", "Your role only reads."),
        (Role::Coder, _) => {
            let seat = working_seat(seat)?;
            match action {
                Action::Write(targets) if targets.is_empty() => deny("scope", "The call names no file."),
                Action::Write(targets) => targets.iter().try_for_each(|target| check_write(seat, target)),
                _ => Ok(()),
            }
        }
    }
}

fn working_seat(seat: Option<&Seat>) -> Result<&Seat, Refusal> {
    let refusal = |rule: &str, reason: &str| Refusal { rule: rule.into(), reason: reason.into() };
    match seat {
        None => Err(refusal("no-task", "You hold no running task, so you can only read.")),
        Some(Seat { hold: Some(why), .. }) => Err(refusal("on-hold", why)),
        Some(seat) => Ok(seat),
    }
}

fn check_write(seat: &Seat, target: &Target) -> Result<(), Refusal> {
    let path = &target.path;
    if seat.scratch.as_ref().is_some_and(|scratch| paths::is_within(path, scratch)) {
        Ok(())
    } else if paths::is_protected(path) {
        deny("protected", format!("{path} belongs to Pawl or git, and no agent may write it."))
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
        deny("scope", format!("{path} is outside your task's files ({files}). Throw-away files go in {scratch}/."))
    }
}

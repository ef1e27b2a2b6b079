//! The decision on one tool call, other than a dispatch or one of Pawl's own tools.

use capabilities::actions::{Action, Ruling, Target};
use workflow::calls::{Permit, Refusal, Settings};
use workflow::config::Guards;
use workflow::model::Role;
use workflow::paths;
use workflow::rules::change::covers;
use workflow::text::lists::listed;
use workflow::text::{listing, words};

use crate::project;
use crate::shell::{self, check_record, deny, no_task, protected};

pub fn rule(
    settings: &dyn Settings,
    role: Role,
    permit: Option<&Permit>,
    action: &Action,
    now: u64,
) -> Ruling {
    let ruling = check(settings, role, permit, action, now);
    let ruling = ruling.and_then(|it| project::rules(settings, role, permit, action).map(|()| it));
    ruling.unwrap_or_else(|Refusal { rule, reason }| Ruling::Refused((rule, reason)))
}

fn check(
    settings: &dyn Settings,
    role: Role,
    permit: Option<&Permit>,
    action: &Action,
    now: u64,
) -> Result<Ruling, Refusal> {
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
            targets.iter().try_for_each(|it| check_record(&it.path))?;
            Ok(Ruling::Allowed)
        }
        (_, Action::Read(_)) => Ok(Ruling::Allowed),
        (Role::Coder, Action::Write(targets)) if targets.is_empty() => {
            deny("scope", "The call names no file.")
        }
        (Role::Coder, _) => for_coder(working(permit)?, action),
        (_, Action::Other(name)) => for_unknown_tool(role, &guards()?, name),
        (Role::Orchestrator, Action::Shell(call)) => shell::for_orchestrator(guards()?, call),
        (Role::Orchestrator, Action::Write(_)) => deny("orchestrator-reads", shell::NO_EDITS),
        (_, Action::Shell(call)) => shell::for_reader(role, permit, &guards()?, call),
        (_, Action::Write(_)) => deny("read-only-role", "Your role only reads."),
    }
}

fn for_coder(permit: &Permit, action: &Action) -> Result<Ruling, Refusal> {
    let mut claims = Vec::new();
    // What a command writes is claimed afterwards, so the person's edits must be known by then.
    // So must those that it may discard.
    let needs_look = match action {
        Action::Read(_) => false,
        Action::Write(targets) => {
            for target in targets {
                claims.extend(check_write(permit, target)?);
            }
            false
        }
        Action::Shell(call) => {
            shell::for_coder(permit, call)?;
            permit.may_claim || shell::may_discard(call)
        }
        Action::Other(_) => permit.may_claim,
    };
    Ok(
        match claims.is_empty() && !(needs_look && permit.worktree.is_none()) {
            true => Ruling::Allowed,
            false => Ruling::Claims(claims),
        },
    )
}

/// One from an MCP server or another plugin, of which only the name is known.
fn for_unknown_tool(role: Role, guards: &Guards, name: &str) -> Result<Ruling, Refusal> {
    if guards
        .read_only_tools
        .iter()
        .any(|it| paths::name_matches(it, name))
    {
        return Ok(Ruling::Allowed);
    }
    if role != Role::Orchestrator {
        let why = format!(
            "Your role only reads, and {name} is not listed under guards.read_only_tools in pawl.json."
        );
        return deny("unknown-tool", why);
    }
    let words = words(name);
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    let is_request = has("pr mr") || (has("pull merge") && has("request"));
    let moves = has("git") && has("add reset checkout switch stash merge rebase pull");
    let writes = has("github gitlab gitea") && has("file files") && has("create update delete");
    let sends = has("commit push") || moves || writes || (is_request && has("create open merge"));
    Ok(
        match sends && !has("get list search read show comment review") {
            true => Ruling::Asks,
            false => Ruling::Watched,
        },
    )
}

fn working(permit: Option<&Permit>) -> Result<&Permit, Refusal> {
    let Some(permit) = permit else {
        return no_task();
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
        protected(path)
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

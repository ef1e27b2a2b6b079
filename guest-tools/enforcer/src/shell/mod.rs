//! The shell guard. It refuses only what is plainly harmful. What is plainly harmless needs no
//! throw-away copy, and no look at the tree.

mod coder;
mod copy;
mod databases;
mod git;
mod invocation;
mod orchestrator;
mod ownership;
mod processes;
mod reader;
mod refusal;
mod rules;
mod walk;

use capabilities::actions::{Ruling, ShellCall};
use workflow::calls::{Permit, Refusal};
use workflow::config::Guards;
use workflow::model::Role;
use workflow::text::lists::listed;

pub use self::orchestrator::{NO_EDITS, for_orchestrator};
pub use self::refusal::{check_record, deny, no_task, protected};

pub fn for_coder(permit: &Permit, call: &ShellCall) -> Result<(), Refusal> {
    // What can't be parsed runs, and the gate judges the result.
    walk::each(call, &mut |invocation| {
        rules::check_project(&permit.guards, invocation)?;
        coder::check(permit, invocation)
    })
    .map(drop)
}

/// Going by its words alone, which is quicker than parsing it again.
pub fn may_discard(call: &ShellCall) -> bool {
    let mut words = call
        .command
        .split(|c: char| !c.is_alphanumeric() && c != '-');
    words.any(|word| listed("restore checkout clean rm", word))
}

/// For a planner or a reviewer.
pub fn for_reader(
    role: Role,
    permit: Option<&Permit>,
    guards: &Guards,
    call: &ShellCall,
) -> Result<Ruling, Refusal> {
    let (in_copy, mut only_reads) = (permit.filter(|it| it.is_in_copy()), !call.background);
    let is_complete = walk::each(call, &mut |invocation| {
        rules::check_project(guards, invocation)?;
        rules::check_floor(guards, invocation).or_else(|it| match &*it.rule {
            "git-state" => Ok(()),
            _ => Err(it),
        })?;
        if role == Role::Adversary {
            reader::check_records(invocation)?;
        }
        only_reads &= reader::only_reads(guards, invocation);
        copy::check(in_copy, invocation)
    })?;
    match permit {
        _ if (is_complete && only_reads) || in_copy.is_some() => Ok(Ruling::Allowed),
        Some(_) => Ok(Ruling::NeedsCopy),
        None => no_task(),
    }
}

//! The shell guard. A coder is refused only what is plainly harmful; a reader gets only what is
//! plainly harmless.

mod coder;
mod git;
mod invocation;
mod ownership;
mod reader;
mod refusal;
mod rules;
mod walk;

use capabilities::actions::ShellCall;
use workflow::calls::{Permit, Refusal};
use workflow::config::Guards;
use workflow::model::Role;
use workflow::text::lists::listed;

pub use self::refusal::{check_record, deny};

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

pub fn for_reader(role: Role, guards: &Guards, call: &ShellCall) -> Result<(), Refusal> {
    let is_complete = walk::each(call, &mut |invocation| {
        rules::check_project(guards, invocation)?;
        reader::check(role, guards, invocation)
    })?;
    if !is_complete {
        let why = "Pawl can't tell what this command runs, and your role only reads.";
        return deny("unparsed", format!("{why} Write it more plainly."));
    }
    if call.background {
        return deny("read-only", "Your role runs nothing in the background.");
    }
    Ok(())
}

//! The shell guard. A coder is refused only what is plainly harmful; a reader gets only what is plainly harmless.

mod coder;
mod git;
mod invocation;
mod reader;
mod rules;
mod walk;

use workflow::*;

use crate::guard::deny;

pub fn for_coder(seat: &Seat, call: &ShellCall) -> Result<(), Refusal> {
    // What can't be parsed runs, and the gate judges the result.
    walk::each(call, &mut |invocation| {
        rules::check_project(&seat.guards, invocation)?;
        coder::check(seat, invocation)
    })
    .map(drop)
}

pub fn for_reader(role: Role, guards: &Guards, call: &ShellCall) -> Result<(), Refusal> {
    let is_complete = walk::each(call, &mut |invocation| {
        rules::check_project(guards, invocation)?;
        reader::check(role, guards, invocation)
    })?;
    if !is_complete {
        return deny(
            "unparsed",
            "Pawl can't tell what this command runs, and your role only reads. Write it more plainly.",
        );
    }
    if call.background {
        deny("read-only", "Your role runs nothing in the background.")
    } else {
        Ok(())
    }
}

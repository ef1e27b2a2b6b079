//! A command in a throw-away copy may do anything there, and nothing plain outside it.

use capabilities::actions::Target;
use workflow::calls::{Permit, Refusal};
use workflow::paths;

use crate::shell::invocation::{Invocation, plain};
use crate::shell::refusal::deny;
use crate::shell::{coder, git};

const STAY: &str = "Your commands run in a copy, so use paths relative to where they start.";

fn is_outside(target: &Target) -> bool {
    target.is_the_persons || (paths::is_absolute(&target.path) && !coder::is_nobodys(target))
}

/// With no permit there is no copy yet, and only what lies outside the project can be judged.
pub fn check(permit: Option<&Permit>, invocation: &Invocation) -> Result<(), Refusal> {
    let mut touched = coder::plain_writes(invocation);
    if invocation.program() == "git" {
        let (inner, global) = git::subcommand(invocation);
        if !git::reads(&inner) {
            touched.extend(inner.locate(&plain("./.git")));
            let folders = global.values("--git-dir --work-tree");
            touched.extend(folders.iter().flat_map(|it| inner.locate(it)));
            if inner.has("--global --system") {
                return deny(
                    "protected",
                    format!("{invocation} writes the person's settings."),
                );
            }
        }
    }
    if permit.is_some() {
        touched.extend(
            invocation
                .locate(&plain("."))
                .into_iter()
                .filter(|it| it.is_the_persons),
        );
    }
    match touched.iter().find(|it| is_outside(it)) {
        Some(Target { path, .. }) => {
            deny("copy", format!("{invocation} would touch {path}. {STAY}"))
        }
        None => Ok(()),
    }
}

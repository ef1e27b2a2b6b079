//! The orchestrator's commands: a coder's guard with no files, where the person can allow git.

use capabilities::actions::{Ruling, ShellCall, Target};
use workflow::calls::{Permit, Refusal};
use workflow::config::Guards;
use workflow::paths::{self, kinds};
use workflow::rules::watched::SCRATCH;
use workflow::text::lists::listed;

use crate::shell::invocation::Invocation;
use crate::shell::ownership::is_throw_away;
use crate::shell::refusal::deny;
use crate::shell::{coder, git, reader, rules, walk};

pub const NO_EDITS: &str = "The orchestrator edits nothing. A coder does that.";
const WAY_BACK: &str = r#"To take back the last change, call pawl_state {"action":"undo"}."#;

pub fn for_orchestrator(guards: Guards, call: &ShellCall) -> Result<Ruling, Refusal> {
    let permit = Permit {
        scratch: Some(SCRATCH.into()),
        guards,
        ..Permit::default()
    };
    let (mut asks, mut acting) = (false, None);
    let is_complete = walk::each(call, &mut |invocation| {
        rules::check_project(&permit.guards, invocation)?;
        match coder::check(&permit, invocation) {
            Err(it) if listed("push git-state", &it.rule) => asks = true,
            Err(it) => return Err(reworded(it, invocation)),
            Ok(()) if reader::only_reads(&permit.guards, invocation) => {}
            Ok(()) => acting = Some(invocation.to_string()),
        }
        require_no_write(&permit, invocation)
    })?;
    let acting = acting.or((!is_complete).then(|| "the part that Pawl can't parse".into()));
    match (asks, acting) {
        (false, None) => Ok(Ruling::Allowed),
        (false, Some(_)) => Ok(Ruling::Watched),
        (true, None) => Ok(Ruling::Asks),
        (true, Some(what)) => deny(
            "git-state",
            format!(
                "The person is asked about the files as they are, and {what} could change them. Run that by itself."
            ),
        ),
    }
}

/// A coder's refusals point to ways out that only a coder has.
fn reworded(refusal: Refusal, invocation: &Invocation) -> Refusal {
    let reason = match &*refusal.rule {
        "git-discard" | "recursive-delete" | "persons-work" => {
            format!("{invocation} can discard work. {WAY_BACK}")
        }
        "persons-command" if invocation.matches("pawl|opencode-pawl revert") => {
            format!("{invocation} is the person's own command. {WAY_BACK}")
        }
        "persons-command" => format!("{invocation} is the person's own command."),
        _ => return refusal,
    };
    Refusal { reason, ..refusal }
}

fn require_no_write(permit: &Permit, invocation: &Invocation) -> Result<(), Refusal> {
    let is_removal = listed("rm rmdir rimraf", invocation.program());
    let is_free = |it: &Target| {
        let is_output = kinds::is_disposable(&it.path) && !paths::is_absolute(&it.path);
        is_throw_away(permit, it) || coder::is_nobodys(it) || (is_removal && is_output)
    };
    let written = coder::plain_writes(invocation)
        .into_iter()
        .find(|it| !is_free(it));
    let what = written
        .map(|it| it.path)
        .or(patches(invocation).then(|| "files".into()));
    what.map_or(Ok(()), |what| {
        let why = format!(
            "{invocation} would write {what}. {NO_EDITS} Throw-away files go in {SCRATCH}/."
        );
        deny("orchestrator-reads", why)
    })
}

/// Whether its job is to edit files that its words need not name.
fn patches(invocation: &Invocation) -> bool {
    let only_looks = invocation.has("--check --stat --numstat --dry-run --cached");
    !only_looks
        && match invocation.program() {
            "git" => listed("apply rm mv", git::subcommand(invocation).0.program()),
            program => program == "patch",
        }
}

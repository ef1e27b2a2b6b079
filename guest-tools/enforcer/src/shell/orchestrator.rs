//! The orchestrator's commands: a coder's guard with no files, where the person can allow git.

use capabilities::actions::{Ruling, ShellCall, Target};
use workflow::calls::{Permit, Refusal};
use workflow::config::Guards;
use workflow::paths::SCRATCH;
use workflow::paths::{self, kinds};
use workflow::text::lists::listed;

use crate::shell::invocation::{Invocation, line_of, plain};
use crate::shell::ownership::is_throw_away;
use crate::shell::refusal::deny;
use crate::shell::{coder, git, reader, rules, walk};

pub const NO_EDITS: &str = "The orchestrator edits nothing. A coder does that.";
const WAY_BACK: &str =
    r#"If the person wants the last change taken back, call pawl_state {"action":"undo"}."#;

pub fn for_orchestrator(guards: Guards, call: &ShellCall) -> Result<Ruling, Refusal> {
    let permit = Permit {
        scratch: Some(SCRATCH.into()),
        guards,
        ..Permit::default()
    };
    let (mut asks, mut only_reads, mut acting) = (false, true, None);
    let is_complete = walk::each(call, &mut |invocation| {
        rules::check_project(&permit.guards, invocation)?;
        if needs_yes(&permit, invocation)? {
            asks = true;
        } else if !reader::only_reads(&permit.guards, invocation) {
            only_reads = false;
            if !leaves_files(&permit.guards, invocation) {
                acting = Some(invocation.to_string());
            }
        }
        require_no_write(&permit, invocation)
    })?;
    let acting = acting.or((!is_complete).then(|| "the part that Pawl can't parse".into()));
    match (asks, acting) {
        (false, None) if only_reads => Ok(Ruling::Allowed),
        (false, _) => Ok(Ruling::Watched),
        (true, None) => Ok(Ruling::Asks),
        (true, Some(what)) => deny(
            "git-state",
            format!(
                "The person is asked about the files as they are, and {what} could change them. Run that by itself, and then the rest."
            ),
        ),
    }
}

/// Of what a coder is refused, the person can allow all that loses nothing.
fn needs_yes(permit: &Permit, invocation: &Invocation) -> Result<bool, Refusal> {
    let git = (invocation.program() == "git").then(|| git::subcommand(invocation).0);
    let Err(refusal) = coder::check(permit, invocation) else {
        return Ok(writes_to_github(invocation) || git.is_some_and(|it| git::is_unknown(&it)));
    };
    let is_about_refs = git
        .as_ref()
        .filter(|it| listed("branch tag worktree remote", it.program()));
    match (&*refusal.rule, is_about_refs) {
        ("git-state", _) if git.as_ref().is_some_and(git::overwrites) => {
            deny("git-discard", discards(invocation))
        }
        ("push" | "git-state", _) => Ok(true),
        ("persons-command", _) if invocation.matches("pawl|opencode-pawl commit") => Ok(true),
        ("git-discard", Some(it)) if it.has("-D -M -f --force") => deny(
            "git-discard",
            format!("{invocation} can discard work, so only the person runs it."),
        ),
        ("git-discard" | "protected", Some(_)) => Ok(true),
        _ => Err(reworded(refusal, invocation)),
    }
}

fn writes_to_github(it: &Invocation) -> bool {
    let method = it
        .values("-X --method")
        .pop()
        .map(|it| it.text.to_uppercase());
    let has_body = it.has("-f -F --field --raw-field --input");
    let is_query = it.matches("gh api graphql") && !line_of(&it.words).contains("mutation");
    it.matches("gh api") && !is_query && method.map_or(has_body, |it| it != "GET")
}

/// Whether it changes none of the project's files, but for the plain writes that are judged apart.
fn leaves_files(guards: &Guards, invocation: &Invocation) -> bool {
    let bare = Invocation::new(invocation.words.clone(), invocation.folder.clone());
    invocation.is_wrapper
        || listed("set export unset", invocation.program())
        || ["git fetch", "gh pr|run|issue view|list|status|checks"]
            .iter()
            .any(|it| invocation.matches(it))
        || reader::only_reads(guards, &bare)
}

fn discards(invocation: &Invocation) -> String {
    format!("{invocation} can discard work. {WAY_BACK}")
}

/// A coder's refusals point to ways out that only a coder has.
fn reworded(refusal: Refusal, invocation: &Invocation) -> Refusal {
    let reason = match &*refusal.rule {
        "git-discard" | "recursive-delete" | "persons-work" => discards(invocation),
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
    // A query may only read, and the watch sees one that does not.
    let mut written = match invocation.program() {
        "sqlite3" => coder::redirected(invocation),
        _ => coder::plain_writes(invocation),
    };
    written.retain(|it| !is_free(it));
    let is_free = |folder: Vec<Target>| !folder.is_empty() && folder.iter().all(is_free);
    let patches = patched_folder(invocation).is_some_and(|it| !is_free(it));
    let what = written
        .pop()
        .map(|it| it.path)
        .or(patches.then(|| "files".into()));
    what.map_or(Ok(()), |what| {
        let why = format!(
            "{invocation} would write {what}. {NO_EDITS} Throw-away files go in {SCRATCH}/."
        );
        deny("orchestrator-reads", why)
    })
}

/// Where it works, if its job is to edit files that its words need not name.
fn patched_folder(invocation: &Invocation) -> Option<Vec<Target>> {
    let (git, here) = (git::subcommand(invocation).0, plain("."));
    match invocation.program() {
        _ if invocation.has("--check --stat --numstat --dry-run --cached") => None,
        "git" if listed("apply rm mv", git.program()) => Some(git.locate(&here)),
        "patch" => {
            Some(invocation.locate(&invocation.values("-d --directory").pop().unwrap_or(here)))
        }
        _ => None,
    }
}

//! What a coder's command may not do to files.

use capabilities::places;
use workflow::{Refusal, Seat, Target, paths};

use super::invocation::{Invocation, Word, listed, plain};
use super::{git, rules};
use crate::guard::deny;

/// Folders that a project's tools make again.
const DISPOSABLE: &str = "node_modules dist build out target coverage htmlcov tmp temp venv __pycache__ .venv .cache \
                          .next .nuxt .turbo .vite .svelte-kit .parcel-cache .pytest_cache .mypy_cache .ruff_cache .tox \
                          .gradle .nyc_output .tmp";

const STAY: &str = "You work in a copy of it, so use paths relative to where your commands start.";

pub fn check(seat: &Seat, invocation: &Invocation) -> Result<(), Refusal> {
    rules::check_floor(invocation)?;
    if seat.place.is_some()
        && invocation
            .locate(&plain("."))
            .iter()
            .any(|folder| folder.is_the_persons)
    {
        return deny(
            "worktree",
            format!(
                "{} would run in the person's own tree. {STAY}",
                invocation.shown()
            ),
        );
    }
    for target in invocation
        .writes
        .iter()
        .cloned()
        .chain(written(invocation))
        .flat_map(|word| invocation.locate(&word))
    {
        if target.is_the_persons {
            return deny(
                "worktree",
                format!("{} is in the person's own tree. {STAY}", target.path),
            );
        }
        if paths::is_protected(&target.path) && !is_throw_away(seat, &target) {
            return deny(
                "protected",
                format!(
                    "{} belongs to Pawl or git, and no agent may write it.",
                    target.path
                ),
            );
        }
    }
    for target in removed(invocation)
        .iter()
        .flat_map(|word| invocation.locate(word))
    {
        let is_move = invocation.program() == "mv";
        if !is_throw_away(seat, &target)
            && (holds_protected(&target) || !(is_move || may_delete(seat, &target)))
        {
            let reason = format!(
                "{} would remove {}, which holds more than your task's files.",
                invocation.shown(),
                target.path
            );
            return deny(
                "recursive-delete",
                reason + " Delete your own files by name.",
            );
        }
    }
    if invocation.program() == "git" {
        git::check(seat, invocation)
    } else {
        Ok(())
    }
}

pub fn is_throw_away(seat: &Seat, target: &Target) -> bool {
    target.is_temporary
        || seat
            .scratch
            .as_ref()
            .is_some_and(|scratch| paths::is_within(&target.path, scratch))
}

/// The project's root, what lies above it, and the folders of Pawl's plugin and agents.
pub fn holds_protected(target: &Target) -> bool {
    let path = target.path.as_str();
    path.split('/').all(|part| part == "..")
        || listed(". .opencode .opencode/agents .opencode/plugins", path)
}

pub fn holds_only_own_files(seat: &Seat, target: &Target) -> bool {
    let is_own = |path: &String| {
        paths::any_matches(&seat.scope, path) || workflow::kinds::is_implied_lock(&seat.scope, path)
    };
    is_own(&target.path)
        || places::files_below(&target.absolute).is_some_and(|files| files.iter().all(is_own))
}

fn may_delete(seat: &Seat, target: &Target) -> bool {
    let is_disposable = target
        .path
        .split('/')
        .any(|part| listed(DISPOSABLE, part) || part.ends_with(".egg-info"));
    !paths::is_absolute(&target.path) && (is_disposable || holds_only_own_files(seat, target))
}

/// The files that a program plainly writes.
fn written(invocation: &Invocation) -> Vec<Word> {
    let operands = |valued| {
        invocation
            .operands(valued)
            .into_iter()
            .cloned()
            .collect::<Vec<_>>()
    };
    match invocation.program() {
        "rm" | "rmdir" | "unlink" | "shred" | "tee" | "chmod" | "chown" | "sponge" | "rimraf" => {
            operands("")
        }
        "touch" | "truncate" => operands("-r --reference"),
        "sed" | "gsed" | "perl" | "yq" if invocation.has("-i --in-place --inplace") => {
            operands("-e -f")
        }
        "sqlite3" if !invocation.has("-readonly --readonly") => {
            operands("").into_iter().take(1).collect()
        }
        "dd" => invocation.values("of"),
        "curl" | "sort" => invocation.values("-o --output"),
        "wget" => invocation.values("-O --output-document"),
        "cp" | "mv" | "ln" | "install" | "rsync" => {
            let mut sources = operands("-t --target-directory -m --exclude");
            let Some(to) = invocation
                .values("-t --target-directory")
                .pop()
                .or_else(|| sources.pop())
            else {
                return vec![];
            };
            let inside = |source: &Word| Word {
                known: source.known && to.known,
                ..plain(&format!("{}/{}", to.text, paths::file_name(&source.text)))
            };
            let moved = sources
                .iter()
                .filter(|_| invocation.program() == "mv")
                .cloned();
            sources
                .iter()
                .map(inside)
                .chain(moved)
                .chain([to.clone()])
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The folders that a program plainly takes away with all that is in them.
fn removed(invocation: &Invocation) -> Vec<Word> {
    let mut operands: Vec<Word> = invocation.operands("").into_iter().cloned().collect();
    match invocation.program() {
        "rm" if invocation.has("-r -R --recursive") => operands,
        "rimraf" => operands,
        "mv" if operands.pop().is_some() => operands,
        "find"
            if invocation.has("-delete")
                || invocation.arguments().iter().any(|word| word.text == "rm") =>
        {
            let is_choosy = invocation
                .has("-name -iname -path -ipath -regex -iregex -empty -newer -mtime -mmin -size");
            let roots = invocation
                .arguments()
                .iter()
                .take_while(|word| !word.text.starts_with(['-', '(', '!']));
            let roots: Vec<Word> = roots.cloned().collect();
            let roots = if roots.is_empty() {
                vec![plain(".")]
            } else {
                roots
            };
            // Within the repository, the gate sees what a choosy `find` took.
            let is_outside = |root: &Word| {
                invocation
                    .locate(root)
                    .iter()
                    .any(|it| paths::is_absolute(&it.path))
            };
            roots
                .into_iter()
                .filter(|root| !is_choosy || (is_outside(root) && root.text != "/tmp"))
                .collect()
        }
        _ => Vec::new(),
    }
}

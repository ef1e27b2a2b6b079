//! Git's subcommands, sorted by what they do to the person's repository.

use workflow::{Refusal, Seat};

use super::coder::{holds_only_own_files, holds_protected, is_throw_away};
use super::invocation::{Invocation, Word, listed, past_flags, plain};
use crate::guard::deny;

const GLOBAL_VALUES: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const READING: &str = "status diff log show blame annotate grep shortlog describe rev-parse rev-list ls-files ls-tree \
                       cat-file show-ref show-branch for-each-ref merge-base name-rev diff-tree diff-files diff-index \
                       range-diff whatchanged cherry check-ignore check-attr count-objects version";
const MOVING: &str = "add stage commit merge rebase pull cherry-pick revert am switch reset rm mv bisect update-index \
                      update-ref read-tree checkout-index sparse-checkout filter-branch filter-repo stash";
const LISTING: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";

/// The subcommand as a program of its own, and git's options before it.
pub fn subcommand(git: &Invocation) -> (Invocation, Invocation) {
    let words = past_flags(git.arguments(), GLOBAL_VALUES).to_vec();
    let global = Invocation {
        words: git
            .words
            .iter()
            .take(git.words.len() - words.len())
            .cloned()
            .collect(),
        ..git.clone()
    };
    let mut inner = Invocation {
        words,
        ..git.clone()
    };
    for folder in global.values("-C") {
        (inner.folder, inner.in_own_repository) =
            (inner.reach(&folder).map(|target| target.absolute), false);
    }
    (inner, global)
}

/// Whether the subcommand only looks.
pub fn reads(git: &Invocation) -> bool {
    let operands = git.operands("-f --file --format --sort");
    let first = operands.first().map_or("", |word| word.text.as_str());
    match git.program() {
        "branch" | "tag" => {
            !git.has("-d -D -m -M -c -C -f -u --delete --move --copy --force --set-upstream-to --unset-upstream --edit-description")
                && (operands.is_empty() || git.has(LISTING))
        }
        "stash" => listed("list show", first),
        "remote" => operands.is_empty() || first == "get-url",
        "worktree" => first == "list",
        "submodule" => operands.is_empty() || listed("status summary", first),
        "reflog" => !listed("expire delete drop", first),
        "symbolic-ref" => operands.len() == 1 && !git.has("-d --delete"),
        "config" => {
            !git.has("-e --edit --unset --unset-all --add --remove-section --rename-section")
                && (listed("get list", first) || git.has("--get --get-all --get-regexp") || operands.len() <= 1 && first != "edit")
        }
        name => listed(READING, name) || git.words.is_empty(),
    }
}

pub fn check(seat: &Seat, whole: &Invocation) -> Result<(), Refusal> {
    let (git, _) = subcommand(whole);
    let name = git.program();
    if reads(&git)
        || git.has("--help")
        || git.options().any(|word| word.text == "--dry-run")
        || is_elsewhere(seat, &git)
    {
        return Ok(());
    }
    let first = git
        .operands("")
        .first()
        .map_or("", |word| word.text.as_str());
    let discards = || {
        let reason = "can discard work that is not your task's. To undo an edit of yours, run `git restore` on that file.";
        deny("git-discard", format!("{} {reason}", whole.shown()))
    };
    let moves = || {
        let reason = "moves the person's HEAD, index or stash. Pawl takes your change from the files, so just edit them, \
                      with plain mv and rm. `git show HEAD:PATH` prints a file as it was committed.";
        deny("git-state", format!("{} {reason}", whole.shown()))
    };
    let only_own = |paths: Vec<&Word>| {
        let is_own = |word: &&Word| {
            let targets = git.locate(&Word {
                is_pattern: word.text.contains('*'),
                ..(*word).clone()
            });
            !word.text.starts_with(':')
                && targets
                    .iter()
                    .all(|it| !holds_protected(it) && holds_only_own_files(seat, it))
                && targets
                    .iter()
                    .all(|it| !workflow::paths::is_protected(&it.path))
        };
        if !paths.is_empty() && paths.iter().all(is_own) {
            Ok(())
        } else {
            discards()
        }
    };
    match name {
        "reset" if git.has("--hard") => discards(),
        "clean" if git.has("-n") => Ok(()),
        "clean" => only_own(git.operands("-e --exclude")),
        "restore" if git.has("-S --staged") => moves(),
        "restore" => only_own(git.operands("-s --source")),
        "checkout" => {
            let is_file = |word: &Word| git.locate(word).iter().any(|target| target.exists);
            let has_separator = git.options().count() < git.arguments().len();
            // With a commit before its paths, checkout writes the index too.
            match git.options().all(|word| {
                listed("-q -f --quiet --force", &word.text) || (!has_separator && is_file(word))
            }) {
                true => only_own(git.operands("")),
                false => moves(),
            }
        }
        "apply" if git.has("-3 --3way --index --cached") => moves(),
        "symbolic-ref" => moves(),
        "branch" | "tag" if git.has("-d -D -m -M -f --delete --move --force") => discards(),
        "worktree" if listed("remove move prune", first) => discards(),
        "submodule" if listed("add deinit", first) => moves(),
        "reflog" | "prune" => discards(),
        "gc" if git.has("--prune") => discards(),
        "config" | "remote" if !git.has("-f --file") && !listed("show update", first) => deny(
            "protected",
            format!(
                "{} writes git's settings. Pass `git -c NAME=VALUE` for one command.",
                whole.shown()
            ),
        ),
        _ if listed(MOVING, name) => moves(),
        _ => Ok(()),
    }
}

/// Whether it works on a throw-away repository.
fn is_elsewhere(seat: &Seat, git: &Invocation) -> bool {
    match git.locate(&plain("./.git")).pop() {
        Some(own) => {
            own.is_temporary || (is_throw_away(seat, &own) && (own.exists || git.in_own_repository))
        }
        None => git.in_own_repository,
    }
}

//! Git's subcommands, sorted by what they do to the person's repository.

use capabilities::actions::Target;
use workflow::calls::{Permit, Refusal};
use workflow::paths::{file_name, is_protected};
use workflow::text::lists::listed;

use crate::shell::invocation::{Invocation, Word, past_flags, plain};
use crate::shell::ownership::{
    WAY_BACK, holds_only_own_files, holds_protected, is_throw_away, require_no_loss,
};
use crate::shell::refusal::deny;

const GLOBAL_VALUES: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const READING: &str = "status diff log show blame annotate grep shortlog describe rev-parse \
                       rev-list ls-files ls-tree cat-file show-ref show-branch for-each-ref \
                       merge-base name-rev diff-tree diff-files diff-index range-diff whatchanged \
                       cherry check-ignore check-attr count-objects version";
const MOVING: &str = "add stage commit merge rebase pull cherry-pick revert am switch reset rm mv \
                      bisect update-index update-ref read-tree checkout-index sparse-checkout \
                      filter-branch filter-repo stash";
/// The rest of git's own that are in everyday use.
const OTHERS: &str = "fetch clone init ls-remote branch tag remote config worktree submodule lfs \
                      apply clean restore checkout reflog symbolic-ref archive bundle format-patch \
                      hash-object write-tree merge-tree merge-file notes difftool verify-commit \
                      verify-tag var help gc fsck maintenance repack check-ref-format patch-id";
const SENDING: &str = "push send-pack send-email subtree svn prune";
const LISTING: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";
const CHANGING: &str = "-d -D -m -M -c -C -f -u --delete --move --copy --force --set-upstream-to \
                        --unset-upstream --edit-description";

const DISCARDS: &str = "can discard work that is not your task's.";
const MOVES: &str = "moves the person's HEAD, index or stash. Pawl takes your change from the \
                     files, so just edit them, with plain mv and rm. `git show HEAD:PATH` prints a \
                     file as it was committed.";
const CONFIGURES: &str = "writes git's settings. Pass `git -c NAME=VALUE` for one command.";

/// `git-push`, as git's own folder has it, is `git push`.
pub fn undashed(mut words: Vec<Word>) -> Vec<Word> {
    let program = words.first().map_or("", |it| file_name(&it.text));
    let is_gits = |name: &&str| {
        [READING, MOVING, OTHERS, SENDING]
            .iter()
            .any(|all| listed(all, name))
    };
    if let Some(name) = program
        .trim_end_matches(".exe")
        .strip_prefix("git-")
        .filter(is_gits)
    {
        let start = [plain("git"), plain(name)];
        words.splice(..1, start);
    }
    words
}

/// The subcommand as a program of its own, and git's options before it.
pub fn subcommand(git: &Invocation) -> (Invocation, Invocation) {
    let words = past_flags(git.arguments(), GLOBAL_VALUES);
    let global = git.up_to(words);
    // The `-committerdate` of `--sort -committerdate` is no cluster of flags.
    let before = [""]
        .into_iter()
        .chain(words.iter().map(|it| it.text.as_str()));
    let own = before
        .zip(words)
        .filter(|(before, it)| *before != "--sort" && it.text != "--sort");
    let mut inner = Invocation::new(own.map(|(_, it)| it.clone()).collect(), git.folder.clone());
    inner.in_own_repository = git.in_own_repository;
    for folder in global.values("-C") {
        inner.folder = inner.reach(&folder).map(|target| target.absolute);
        inner.in_own_repository = false;
    }
    (inner, global)
}

/// Whether the subcommand only looks.
pub fn reads(git: &Invocation) -> bool {
    let operands = git.operands("-f --file --format --sort");
    let first = operands.first().map_or("", |word| word.text.as_str());
    match git.program() {
        "branch" | "tag" => !git.has(CHANGING) && (operands.is_empty() || git.has(LISTING)),
        "stash" => listed("list show", first),
        "remote" => operands.is_empty() || first == "get-url",
        "worktree" => first == "list",
        "submodule" => operands.is_empty() || listed("status summary", first),
        "reflog" => !listed("expire delete drop", first),
        "symbolic-ref" => operands.len() == 1 && !git.has("-d --delete"),
        "config" => {
            let gets = listed("get list", first) || git.has("--get --get-all --get-regexp");
            !git.has("-e --edit --unset --unset-all --add --remove-section --rename-section")
                && (gets || (operands.len() <= 1 && first != "edit"))
        }
        name => listed(READING, name) || git.words.is_empty(),
    }
}

/// Whether the subcommand may be an alias, and so anything.
pub fn is_unknown(git: &Invocation) -> bool {
    !reads(git) && !listed(OTHERS, git.program()) && !listed(MOVING, git.program())
}

/// Whether a subcommand that moves HEAD, the index or the stash also throws away what is there.
pub fn overwrites(git: &Invocation) -> bool {
    let operands = git.operands("-b -B --orphan");
    match git.program() {
        "restore" => git.has("-W --worktree"),
        "checkout" | "switch" if git.has("-f --force --discard-changes") => true,
        "checkout" => operands.len() > 1 || git.has_separator(),
        "stash" => operands
            .first()
            .is_some_and(|it| listed("drop clear", &it.text)),
        _ => false,
    }
}

pub fn check(permit: &Permit, whole: &Invocation) -> Result<(), Refusal> {
    let (git, _) = subcommand(whole);
    let is_dry_run = git.options().any(|word| word.text == "--dry-run");
    if reads(&git) || git.has("--help") || is_dry_run || is_elsewhere(permit, &git) {
        return Ok(());
    }
    let first = git.operands("").first().map_or("", |word| &word.text);
    let discards = || deny("git-discard", format!("{whole} {DISCARDS} {WAY_BACK}"));
    let moves = || deny("git-state", format!("{whole} {MOVES}"));
    let only_own = |valued: &str| match git.operands(valued) {
        paths if !paths.is_empty() && paths.iter().all(|it| is_own(permit, &git, it)) => {
            let targets = Vec::from_iter(paths.iter().flat_map(|it| located(&git, it)));
            require_no_loss(permit, whole, &targets)
        }
        _ => discards(),
    };
    match git.program() {
        "reset" if git.has("--hard") => discards(),
        "clean" if git.has("-n") => Ok(()),
        "clean" => only_own("-e --exclude"),
        "restore" if git.has("-S --staged") => moves(),
        "restore" => only_own("-s --source"),
        "checkout" if checks_out_only_files(&git) => only_own(""),
        "checkout" => moves(),
        "apply" if git.has("-3 --3way --index --cached") => moves(),
        "symbolic-ref" => moves(),
        "branch" | "tag" if git.has("-d -D -m -M -f --delete --move --force") => discards(),
        "worktree" if listed("remove move prune", first) => discards(),
        "submodule" if listed("add deinit", first) => moves(),
        "reflog" | "prune" => discards(),
        "gc" if git.has("--prune") => discards(),
        "config" | "remote" if !git.has("-f --file") && !listed("show update", first) => {
            deny("protected", format!("{whole} {CONFIGURES}"))
        }
        name if listed(MOVING, name) => moves(),
        _ => Ok(()),
    }
}

/// Whether a pathspec names only the task's own files.
fn is_own(permit: &Permit, git: &Invocation, pathspec: &Word) -> bool {
    let is_own = |it: &Target| {
        !holds_protected(it) && holds_only_own_files(permit, it) && !is_protected(&it.path)
    };
    !pathspec.text.starts_with(':') && located(git, pathspec).iter().all(is_own)
}

fn located(git: &Invocation, pathspec: &Word) -> Vec<Target> {
    let mut word = pathspec.clone();
    word.is_pattern = word.text.contains('*');
    git.locate(&word)
}

/// With a commit before its paths, checkout writes the index too.
fn checks_out_only_files(git: &Invocation) -> bool {
    let has_separator = git.has_separator();
    let is_file = |word| !has_separator && git.locate(word).iter().any(|it| it.exists);
    git.options()
        .all(|word| listed("-q -f --quiet --force --ours --theirs", &word.text) || is_file(word))
}

/// Whether it works on a throw-away repository.
fn is_elsewhere(permit: &Permit, git: &Invocation) -> bool {
    let Some(own) = git.locate(&plain("./.git")).pop() else {
        return git.in_own_repository;
    };
    own.is_temporary || (is_throw_away(permit, &own) && (own.exists || git.in_own_repository))
}

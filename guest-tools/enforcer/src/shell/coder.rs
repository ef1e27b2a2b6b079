//! What a coder's command may not do to files.

use capabilities::actions::Target;
use capabilities::places;
use workflow::calls::{Permit, Refusal};
use workflow::paths::{self, kinds};
use workflow::text::lists::{contains_any, listed, starts_with_any};

use crate::shell::invocation::{Invocation, Word, gives, plain};
use crate::shell::ownership::{
    holds_only_own_files, holds_protected, is_throw_away, require_no_loss,
};
use crate::shell::refusal::{deny, protected};
use crate::shell::{git, rules};

const STAY: &str = "You work in a copy of it, so use paths relative to where your commands start.";

pub fn check(permit: &Permit, invocation: &Invocation) -> Result<(), Refusal> {
    rules::check_floor(&permit.guards, invocation)?;
    let locate = |word: &Word| invocation.locate(word);
    if permit.worktree.is_some() && locate(&plain(".")).iter().any(|it| it.is_the_persons) {
        let reason = format!("{invocation} would run in the person's own tree. {STAY}");
        return deny("worktree", reason);
    }
    let written = written(invocation);
    for target in invocation.writes.iter().chain(&written).flat_map(locate) {
        let path = &target.path;
        if target.is_the_persons {
            let reason = format!("{path} is in the person's own tree. {STAY}");
            return deny("worktree", reason);
        }
        if paths::is_protected(path) && !is_throw_away(permit, &target) {
            return protected(path);
        }
        if is_setting(&target) && !rules::is_allowed(&permit.guards, invocation) {
            let reason = format!("{path} {}. {}", rules::IS_A_SETTING, rules::CAN_BE_ALLOWED);
            return deny("persons-settings", reason);
        }
    }
    for target in removed(invocation).iter().flat_map(locate) {
        let may_go = || invocation.program() == "mv" || may_delete(permit, &target);
        if !is_throw_away(permit, &target) && (holds_protected(&target) || !may_go()) {
            let why = "which holds more than your task's files. Delete your own files by name.";
            let reason = format!("{invocation} would remove {}, {why}", target.path);
            return deny("recursive-delete", reason);
        }
    }
    // A task that names a file may replace or delete it.
    let mut replaced = Vec::from_iter(replaced(invocation).iter().flat_map(locate));
    replaced.retain(|it| {
        it.exists && !(permit.scope.contains(&it.path) && permit.at_risk.contains(&it.path))
    });
    require_no_loss(permit, invocation, &replaced)?;
    match invocation.program() {
        "git" => git::check(permit, invocation),
        _ => Ok(()),
    }
}

/// All that a program or its redirections plainly write or remove.
pub fn plain_writes(invocation: &Invocation) -> Vec<Target> {
    let mut words = [written(invocation), removed(invocation)].concat();
    words.retain(|it| it.text != "-");
    let mut targets = Vec::from_iter(words.iter().flat_map(|it| invocation.locate(it)));
    // An editor's script, or a mode, stands among the files.
    targets.retain(|it| it.exists || !listed("sed gsed perl yq chmod chown", invocation.program()));
    targets.extend(redirected(invocation));
    targets
}

/// Where its redirections lead. They follow a link, as `rm` and `mv` do not.
pub fn redirected(invocation: &Invocation) -> Vec<Target> {
    let is_device = |it: &&Word| it.text.starts_with("/dev/");
    let files = invocation.writes.iter().filter(|it| !is_device(it));
    files.filter_map(|it| invocation.reach(it)).collect()
}

/// A device, or a place for temporary files.
pub fn is_nobodys(target: &Target) -> bool {
    target.is_temporary
        || listed("/tmp /private/tmp", &target.absolute)
        || starts_with_any(&target.absolute, "/dev/ /proc/")
}

/// What the person's shells, git and ssh start with.
fn is_setting(target: &Target) -> bool {
    const NAMES: &str = ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile \
                         .zshrc .zshenv .zprofile .zlogin .kshrc .cshrc .tcshrc .gitconfig";
    const FOLDERS: &str = "/.config/fish/ /.config/powershell/ /.bashrc.d/ /.ssh/ /etc/profile \
                           /etc/bash.bashrc /etc/zsh /etc/environment";
    let path = &target.path;
    paths::is_absolute(path)
        && !target.is_temporary
        && (listed(NAMES, paths::file_name(path)) || contains_any(path, FOLDERS))
}

fn may_delete(permit: &Permit, target: &Target) -> bool {
    let is_disposable = kinds::is_disposable(&target.path);
    !paths::is_absolute(&target.path) && (is_disposable || holds_only_own_files(permit, target))
}

/// The files and folders whose content a program plainly throws away.
fn replaced(invocation: &Invocation) -> Vec<Word> {
    match invocation.program() {
        "rm" | "unlink" | "shred" | "rimraf" | "truncate" => written(invocation),
        "cp" | "mv" | "ln" | "install" if !invocation.has("-n --no-clobber") => {
            let sources = Vec::from_iter(invocation.operands("-t --target-directory -m"));
            let is_file = |word: &Word| {
                let is_it = |it: &Target| {
                    places::files_below(&it.absolute).is_some_and(|all| all == [it.path.clone()])
                };
                invocation.locate(word).iter().all(is_it)
            };
            let is_source =
                |word: &Word| sources.iter().rev().skip(1).any(|it| it.text == word.text);
            let mut targets = written(invocation);
            targets.retain(|word| !is_source(word) && is_file(word));
            targets
        }
        _ => Vec::new(),
    }
}

/// The files that a program plainly writes.
fn written(invocation: &Invocation) -> Vec<Word> {
    let operands = |valued| invocation.operands(valued).into_iter().cloned();
    // Perl's `-Ilib` and `-Mstrict` are no clusters.
    let is_in_place = |it: &Word| {
        !starts_with_any(&it.text, "-I -M -m") && gives(&it.text, "-i --in-place --inplace")
    };
    let in_place = || invocation.options().any(is_in_place);
    match invocation.program() {
        "rm" | "rmdir" | "unlink" | "shred" | "rimraf" => operands("").collect(),
        "tee" | "sponge" | "chmod" | "chown" => operands("").collect(),
        "touch" | "truncate" => operands("-r --reference").collect(),
        "sed" | "gsed" | "perl" | "yq" if in_place() => operands("-e -f").collect(),
        "sqlite3" if !invocation.has("-readonly --readonly") => operands("").take(1).collect(),
        "dd" => invocation.values("of"),
        "curl" | "sort" => invocation.values("-o --output"),
        "wget" => invocation.values("-O --output-document"),
        "cp" | "mv" | "ln" | "install" | "rsync" => {
            let mut sources = Vec::from_iter(operands("-t --target-directory -m --exclude"));
            let folder = invocation.values("-t --target-directory").pop();
            let Some(to) = folder.or_else(|| sources.pop()) else {
                return Vec::new();
            };
            let inside = |source: &Word| Word {
                known: source.known && to.known,
                ..plain(&format!("{}/{}", to.text, paths::file_name(&source.text)))
            };
            let copies = sources.iter().map(inside).collect();
            sources.retain(|_| invocation.program() == "mv");
            [copies, sources, vec![to]].concat()
        }
        _ => Vec::new(),
    }
}

/// The folders that a program plainly takes away with all that is in them.
fn removed(invocation: &Invocation) -> Vec<Word> {
    let operands = || invocation.operands("").into_iter().cloned();
    let runs_rm = || invocation.arguments().iter().any(|word| word.text == "rm");
    match invocation.program() {
        "rm" if invocation.has("-r -R --recursive") => operands().collect(),
        "rimraf" => operands().collect(),
        "mv" => operands().rev().skip(1).rev().collect(),
        "find" if invocation.has("-delete") || runs_rm() => emptied_by(invocation),
        _ => Vec::new(),
    }
}

fn emptied_by(find: &Invocation) -> Vec<Word> {
    let is_root = |word: &&Word| !word.text.starts_with(['-', '(', '!']);
    let mut roots = Vec::from_iter(find.arguments().iter().take_while(is_root).cloned());
    if roots.is_empty() {
        roots.push(plain("."));
    }
    // Within the repository, the gate sees what a choosy `find` took.
    if find.has("-name -iname -path -ipath -regex -iregex -empty -newer -mtime -mmin -size") {
        let is_outside = |target: &Target| paths::is_absolute(&target.path);
        roots.retain(|root| root.text != "/tmp" && find.locate(root).iter().any(is_outside));
    }
    roots
}

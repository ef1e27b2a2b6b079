//! The commands that a planner or an adversary may run.

use workflow::{Guards, Refusal, Role, paths};

use super::git;
use super::invocation::{Invocation, Word, is_flag, listed};
use crate::guard::{check_record, deny};

/// No argument makes these write a file or run another program.
const HARMLESS: &str = "cat head tail wc ls pwd cd pushd popd echo printf grep egrep fgrep cut tr nl tac rev diff cmp comm \
                        paste join column fold expand od hexdump strings stat du df basename dirname realpath readlink \
                        which type whoami id uname true false test [ : seq sleep read jq md5sum sha1sum sha256sum shasum \
                        cksum exit printenv";
/// Each with the flags that do.
const FLAGGED: &[(&str, &str)] = &[
    (
        "find",
        "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls",
    ),
    ("fd", "-x -X --exec --exec-batch"),
    ("rg", "--pre --hostname-bin"),
    ("sort", "-o --output --compress-program"),
    ("sed", "-i -I -f --in-place --file"),
    (
        "awk",
        "-i -f -E -l -o -p -d --include --file --exec --load --pretty-print --profile --dump-variables",
    ),
    ("tree", "-o -R"),
    ("file", "-C --compile"),
    ("date", "-s --set"),
    ("uniq", ""),
    (
        "git",
        "--output --ext-diff --open-files-in-pager --exec-path --config-env",
    ),
];
const WRAPPERS: &str = "env xargs timeout nice command sh bash";
const SAFE_VARIABLES: &str = "LANG LC_ALL LC_COLLATE TZ NO_COLOR IFS COLUMNS";
const SAFE_GIT_SETTINGS: &str = "color.* core.quotepath=* core.quotePath=* core.pager=cat";

pub fn check(role: Role, guards: &Guards, invocation: &Invocation) -> Result<(), Refusal> {
    if role == Role::Adversary {
        let is_excluded = |pair: &[Word]| {
            pair.first()
                .is_some_and(|flag| listed("-v -path --exclude-dir", &flag.text))
        };
        let named = invocation
            .words
            .windows(2)
            .filter(|pair| !is_excluded(pair))
            .filter_map(<[Word]>::last);
        named
            .into_iter()
            .try_for_each(|word| check_record(&word.text))?;
    }
    match objection(guards, invocation) {
        Some(what) => deny(
            "read-only",
            format!("{what}, and your role only reads. Pawl has run the project's checks itself."),
        ),
        None => Ok(()),
    }
}

fn objection(guards: &Guards, invocation: &Invocation) -> Option<String> {
    if let Some(file) = invocation
        .writes
        .iter()
        .find(|file| !listed("/dev/null /dev/stdout /dev/stderr", &file.text))
    {
        return Some(format!("This writes to {}", file.text));
    }
    if let Some(assign) = invocation
        .assigns
        .iter()
        .find(|assign| !is_safe_assignment(assign))
    {
        return Some(format!("`{assign}` can change what a command runs"));
    }
    let written = &invocation.words.first()?.text;
    let (name, shown) = (invocation.program(), invocation.shown());
    if guards
        .read_only_commands
        .iter()
        .any(|pattern| invocation.matches(pattern))
    {
        return super::rules::check_floor(invocation)
            .err()
            .map(|_| format!("{shown} is refused for every role"));
    }
    let is_systems = written == name || listed("/bin /usr/bin", paths::folder_of(written));
    let is_lookup = name == "command" && !invocation.is_wrapper;
    if is_systems
        && (listed(HARMLESS, name)
            || is_lookup
            || (invocation.is_wrapper && listed(WRAPPERS, name)))
    {
        return None;
    }
    let Some((_, flags)) = FLAGGED
        .iter()
        .find(|(flagged, _)| is_systems && *flagged == name)
    else {
        return Some(format!(
            "{shown} is not a command that Pawl knows to be read-only"
        ));
    };
    if let Some(word) = invocation
        .options()
        .find(|word| !word.known && word.text.starts_with(['$', '`', '-']))
    {
        return Some(format!(
            "{} could be any flag in {shown} unless it follows `--`",
            word.text
        ));
    }
    let writes = invocation.has(flags)
        || match name {
            "git" => !is_reading_git(invocation),
            "uniq" => invocation.operands("-f -s -w").len() > 1,
            "sed" => programs(invocation, "-e --expression", "")
                .iter()
                .any(|it| !it.known || sed_acts(&it.text)),
            "awk" => programs(invocation, "-e --source", "-F -v")
                .iter()
                .any(|it| !it.known || awk_acts(&it.text)),
            _ => false,
        };
    writes.then(|| format!("{shown} can write or run something"))
}

/// The environment's own variables are in capitals.
fn is_safe_assignment(assign: &str) -> bool {
    let name = assign.split(['=', '+', '[']).next().unwrap_or_default();
    listed(SAFE_VARIABLES, name)
        || listed("PAGER=cat GIT_PAGER=cat", assign)
        || !name.contains(char::is_uppercase)
}

fn is_reading_git(whole: &Invocation) -> bool {
    let (git, global) = git::subcommand(whole);
    let is_safe = |setting: &Word| {
        SAFE_GIT_SETTINGS
            .split(' ')
            .any(|safe| paths::name_matches(safe, &setting.text))
    };
    git::reads(&git)
        && global.values("-c").iter().all(is_safe)
        && !(git.program() == "grep" && git.has("-O"))
}

/// The scripts given by these flags, and the first operand unless there are some.
fn programs(invocation: &Invocation, flags: &str, valued: &str) -> Vec<Word> {
    let mut given = invocation.values(flags);
    // `-ne p` and `-ep` give a script too.
    for (position, word) in invocation
        .options()
        .enumerate()
        .filter(|(_, word)| is_flag(word) && !word.text.starts_with("--"))
    {
        match word
            .text
            .split_once('e')
            .filter(|_| word.text != "-e" && valued.is_empty())
        {
            Some((_, "")) => given.extend(invocation.arguments().get(position + 1).cloned()),
            Some((_, script)) => given.push(Word {
                text: script.into(),
                ..word.clone()
            }),
            None => {}
        }
    }
    if given.is_empty() {
        invocation
            .operands(valued)
            .into_iter()
            .take(1)
            .cloned()
            .collect()
    } else {
        given
    }
}

/// Whether a sed script holds more than addresses, printing, deleting and substituting.
fn sed_acts(script: &str) -> bool {
    fn skip_past(rest: &mut std::str::Chars, end: char) {
        while let Some(character) = rest.next().filter(|character| *character != end) {
            if character == '\\' {
                rest.next();
            }
        }
    }
    let mut rest = script.chars();
    while let Some(character) = rest.next() {
        match character {
            '/' => skip_past(&mut rest, '/'),
            's' | 'y' => {
                let Some(delimiter) = rest.next() else {
                    return true;
                };
                (0..2).for_each(|_| skip_past(&mut rest, delimiter));
            }
            _ if character.is_ascii_digit()
                || " \t\n,;$!~+{}=pPdDqQnNgGhHxlI".contains(character) => {}
            _ => return true,
        }
    }
    false
}

fn awk_acts(program: &str) -> bool {
    let dense = program.replace([' ', '\t'], "");
    let redirects = |after_print: &str| {
        let statement = after_print
            .split([';', '}', '\n'])
            .next()
            .unwrap_or_default();
        statement
            .split('"')
            .step_by(2)
            .any(|code| code.contains(['>', '|']))
    };
    ["system(", "|getline", "|&", "@"]
        .iter()
        .any(|sign| dense.contains(sign))
        || dense.split("print").skip(1).any(redirects)
}

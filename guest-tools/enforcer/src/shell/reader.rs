//! The commands that only read.

use workflow::calls::Refusal;
use workflow::config::Guards;
use workflow::paths;
use workflow::text::before;
use workflow::text::lists::{contains_any, listed};

use crate::shell::invocation::{Invocation, Word, is_flag, respelt};
use crate::shell::refusal::check_record;
use crate::shell::{git, rules};

/// No argument makes these write a file or run another program.
const HARMLESS: &str = "cat head tail wc ls pwd cd pushd popd echo printf grep egrep fgrep cut tr \
                        nl tac rev diff cmp comm paste join column fold expand od hexdump strings \
                        stat du df basename dirname realpath readlink which type whoami id uname \
                        true false test [ : seq sleep read jq md5sum sha1sum sha256sum shasum \
                        cksum exit printenv";
const WRAPPERS: &str = "env xargs timeout nice command sh bash";
const SAFE_VARIABLES: &str = "LANG LC_ALL LC_COLLATE TZ NO_COLOR IFS COLUMNS";
const SAFE_GIT_SETTINGS: &str = "color.* core.quotepath=* core.quotePath=* core.pager=cat";

/// For a program that only reads otherwise, the flags that make it write or run something.
fn acting_flags(program: &str) -> Option<&'static str> {
    Some(match program {
        "find" => "-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls",
        "fd" => "-x -X --exec --exec-batch",
        "rg" => "--pre --hostname-bin",
        "sort" => "-o --output --compress-program",
        "sed" => "-i -I -f --in-place --file",
        "awk" => {
            "-i -f -E -l -o -p -d --include --file --exec --load --pretty-print --profile \
             --dump-variables"
        }
        "tree" => "-o -R",
        "file" => "-C --compile",
        "date" => "-s --set",
        "uniq" => "",
        "git" => "--output --ext-diff --open-files-in-pager --exec-path --config-env",
        _ => return None,
    })
}

/// Refuses a command that names Pawl's records.
pub fn check_records(invocation: &Invocation) -> Result<(), Refusal> {
    for (previous, word) in invocation.words.iter().zip(invocation.arguments()) {
        if !listed("-v -path --exclude-dir", &previous.text) {
            check_record(&word.text)?;
        }
    }
    Ok(())
}

pub fn only_reads(guards: &Guards, invocation: &Invocation) -> bool {
    let is_file = |word: &Word| !listed("/dev/null /dev/stdout /dev/stderr", &word.text);
    if invocation.writes.iter().any(is_file)
        || !invocation.assigns.iter().all(|it| is_safe_assignment(it))
    {
        return false;
    }
    let Some(Word { text: written, .. }) = invocation.words.first() else {
        return true;
    };
    let (allowed, name) = (&guards.read_only_commands, invocation.program());
    if allowed.iter().any(|pattern| invocation.matches(pattern)) {
        return rules::check_floor(guards, invocation).is_ok();
    }
    let is_systems = written == name || listed("/bin /usr/bin", paths::folder_of(written));
    let is_lookup = name == "command" && !invocation.is_wrapper;
    let only_wraps = invocation.is_wrapper && listed(WRAPPERS, name);
    let may_be_flag = |word: &Word| !word.known && word.text.starts_with(['$', '`', '-']);
    let is_passive = |flags| {
        !invocation.options().any(may_be_flag)
            && !invocation.has(flags)
            && !operands_act(invocation)
    };
    is_systems
        && (listed(HARMLESS, name)
            || is_lookup
            || only_wraps
            || acting_flags(name).is_some_and(is_passive))
}

fn operands_act(invocation: &Invocation) -> bool {
    let (scripts, acts): (_, fn(&str) -> bool) = match invocation.program() {
        "git" => return !is_reading_git(invocation),
        "uniq" => return invocation.operands("-f -s -w").len() > 1,
        "sed" => (scripts(invocation, "-e --expression", ""), sed_acts),
        "awk" => (scripts(invocation, "-e --source", "-F -v"), awk_acts),
        _ => return false,
    };
    scripts.iter().any(|it| !it.known || acts(&it.text))
}

/// The environment's own variables are in capitals.
fn is_safe_assignment(assign: &str) -> bool {
    let name = before(assign, ['=', '+', '[']);
    listed(SAFE_VARIABLES, name)
        || listed("PAGER=cat GIT_PAGER=cat", assign)
        || !name.contains(char::is_uppercase)
}

fn is_reading_git(whole: &Invocation) -> bool {
    let (git, global) = git::subcommand(whole);
    let is_safe = |setting: &Word| {
        let mut safe = SAFE_GIT_SETTINGS.split(' ');
        safe.any(|safe| paths::name_matches(safe, &setting.text))
    };
    git::reads(&git)
        && global.values("-c").iter().all(is_safe)
        && !(git.program() == "grep" && git.has("-O"))
}

/// The scripts given by these flags, and the first operand unless there are some.
fn scripts(invocation: &Invocation, flags: &str, valued: &str) -> Vec<Word> {
    let mut given = invocation.values(flags);
    // `-ne p` and `-ep` give a script too.
    for (position, word) in invocation.options().enumerate() {
        let is_cluster = is_flag(word) && !word.text.starts_with("--") && word.text != "-e";
        match word.text.split_once('e') {
            _ if !is_cluster || !valued.is_empty() => {}
            Some((_, "")) => given.extend(invocation.arguments().get(position + 1).cloned()),
            Some((_, script)) => given.push(respelt(word, script)),
            None => {}
        }
    }
    if given.is_empty() {
        given.extend(invocation.operands(valued).into_iter().next().cloned());
    }
    given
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
        let statement = before(after_print, [';', '}', '\n']);
        let mut unquoted = statement.split('"').step_by(2);
        unquoted.any(|code| code.contains(['>', '|']))
    };
    contains_any(&dense, "system( |getline |& @") || dense.split("print").skip(1).any(redirects)
}

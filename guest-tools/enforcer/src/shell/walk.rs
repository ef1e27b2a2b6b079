//! Finds every program that a script would run, through wrappers and nested shells, and the folder
//! that it runs in.

use std::mem::replace;

use capabilities::actions::ShellCall;
use capabilities::syntax::{self, Step};
use workflow::calls::Refusal;
use workflow::paths;
use workflow::text::joined;
use workflow::text::lists::listed;

use crate::shell::invocation::{Invocation, Word, gives, line_of, past_flags, plain};
use crate::shell::{git, processes};

const MAX_NESTING: u32 = 16;
const SHELLS: &str = "sh bash zsh dash ksh ash";

/// Commands that run the rest of their words: each with its flags that take a value, and its own
/// operands.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("env", "-u --unset -C --chdir", 0),
    ("sudo", "-u -g -h -p -C -D -R -T -U --user --group", 0),
    ("doas", "-u -C", 0),
    ("xargs", XARGS_VALUES, 0),
    ("command", "", 0),
    ("builtin", "", 0),
    ("exec", "-a", 0),
    ("nohup", "", 0),
    ("setsid", "", 0),
    ("busybox", "", 0),
    ("nice", "-n", 0),
    ("time", "-f -o", 0),
    ("stdbuf", "-i -o -e", 0),
    ("timeout", "-k -s --signal --kill-after", 1),
    ("npx", "-p --package", 0),
    ("bunx", "-p --package", 0),
    ("uvx", "--from --with", 0),
    ("npm exec", "-p --package -w --workspace", 0),
    ("pnpm exec", "", 0),
    ("pnpm dlx", "", 0),
    ("yarn dlx", "", 0),
    ("bundle exec", "", 0),
    ("uv run", "--with --python -p --project", 0),
    ("poetry run", "", 0),
    ("direnv exec", "", 1),
    ("nix develop", "", 0),
    ("pipx run", "", 0),
    ("python -m", "", 0),
    ("python3 -m", "", 0),
];

const XARGS_VALUES: &str = "-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter --arg-file";

type Judged = Result<(), Refusal>;
type Judge<'a> = dyn FnMut(&Invocation) -> Judged + 'a;

/// Has each program judged in turn. Says whether the whole script was understood.
pub fn each(call: &ShellCall, judge: &mut Judge) -> Result<bool, Refusal> {
    let mut walk = Walk {
        judge,
        is_complete: true,
        repositories: Vec::new(),
        printed: None,
        has_looked_up: false,
    };
    walk.script(&call.command, Some(call.folder.clone()), 0)?;
    Ok(walk.is_complete)
}

struct Walk<'a, 'b> {
    judge: &'a mut Judge<'b>,
    is_complete: bool,
    /// The folders in which the script has made a repository.
    repositories: Vec<Option<String>>,
    /// What the last command printed, where its words say so.
    printed: Option<String>,
    has_looked_up: bool,
}

impl Walk<'_, '_> {
    fn script(&mut self, source: &str, mut folder: Option<String>, depth: u32) -> Judged {
        let script = syntax::parse_shell(source);
        self.is_complete &= script.complete;
        let mut outer = Vec::new();
        for step in script.steps {
            match step {
                Step::Enter => outer.push(folder.clone()),
                Step::Leave => folder = outer.pop().flatten(),
                Step::Command(command) => {
                    let mut invocation = Invocation::new(command.words, folder.clone());
                    (invocation.assigns, invocation.writes) = (command.assigns, command.writes);
                    match invocation.program() {
                        "cd" => folder = destination(&invocation),
                        "pushd" => outer.push(replace(&mut folder, destination(&invocation))),
                        "popd" => folder = outer.pop().flatten(),
                        _ => {}
                    }
                    let printed = match invocation.program() {
                        "echo" | "printf" => Some(joined(
                            invocation.operands("").iter().map(|it| &it.text),
                            " ",
                        )),
                        "cat" => command.input.clone(),
                        _ => None,
                    };
                    self.run(invocation, command.input.as_deref(), depth)?;
                    self.printed = printed;
                }
            }
        }
        Ok(())
    }

    fn run(&mut self, mut invocation: Invocation, input: Option<&str>, depth: u32) -> Judged {
        if depth > MAX_NESTING {
            self.is_complete = false;
            return Ok(());
        }
        invocation.words = git::undashed(invocation.words);
        invocation.input = input.map(String::from).or(self.printed.clone());
        invocation.follows_lookup = self.has_looked_up;
        self.has_looked_up |= processes::looks_up(&invocation);
        let (script, inner) = (nested_script(&invocation, input), unwrapped(&invocation));
        invocation.is_wrapper = script.is_some() || inner.is_some();
        invocation.in_own_repository = self.repositories.contains(&invocation.folder);
        (self.judge)(&invocation)?;
        if invocation.matches("git init") && invocation.operands("-b").len() == 1 {
            self.repositories.push(invocation.folder.clone());
        }
        if let Some(script) = script {
            self.is_complete &= script.known;
            self.script(&script.text, invocation.folder.clone(), depth + 1)?;
        }
        let mut commands = inner.into_iter().chain(found_by(&invocation));
        commands.try_for_each(|command| self.run(command, input, depth + 1))
    }
}

/// A `cd` to a folder outside the project that is not there fails, or follows something that made
/// it.
fn destination(cd: &Invocation) -> Option<String> {
    let reached = cd.reach(cd.operands("").first().filter(|word| word.text != "-")?)?;
    (reached.exists || reached.is_temporary || !paths::is_absolute(&reached.path))
        .then_some(reached.absolute)
}

/// The script of `sh -c`, of `eval`, or of a shell that reads a here-document.
fn nested_script(invocation: &Invocation, input: Option<&str>) -> Option<Word> {
    let arguments = invocation.arguments();
    match invocation.program() {
        "eval" => Some(Word {
            known: arguments.iter().all(|word| word.known),
            ..plain(&line_of(arguments))
        }),
        "env" => invocation.values("-S --split-string").pop(),
        // Their simple commands read as a POSIX shell's do.
        "pwsh" | "powershell" | "cmd" => {
            let is_flag = |word: &Word| listed("-c -command /c //c", &word.text.to_lowercase());
            let rest = arguments.split(is_flag).nth(1)?;
            Some(Word {
                known: false,
                ..plain(&line_of(rest))
            })
        }
        shell if listed(SHELLS, shell) => {
            let operands = past_flags(arguments, "-o -O -eo -euo -euxo");
            let mut flags = arguments.iter().take(arguments.len() - operands.len());
            match flags.any(|flag| gives(&flag.text, "-c")) {
                true => operands.first().cloned(),
                false => input.filter(|_| operands.is_empty()).map(plain),
            }
        }
        _ => None,
    }
}

fn unwrapped(outer: &Invocation) -> Option<Invocation> {
    let (program, first) = (outer.program(), outer.arguments().first());
    let is_named = |name: &str| match name.split_once(' ') {
        Some((name, subcommand)) => {
            name == program && first.is_some_and(|it| it.text == subcommand)
        }
        None => name == program,
    };
    let &(name, valued, operands) = WRAPPERS.iter().find(|(name, ..)| is_named(name))?;
    let rest = past_flags(outer.words.get(name.split(' ').count()..)?, valued);
    let own = outer.up_to(rest);
    if name == "command" && own.has("-v -V") {
        return None;
    }
    let rest = rest.get(operands..)?;
    let is_assignment = |word: &Word| word.text.contains('=') && !word.text.contains(' ');
    let (assigns, words) = rest.split_at(rest.iter().position(|word| !is_assignment(word))?);
    let mut inner = Invocation::new(words.to_vec(), outer.folder.clone());
    inner.assigns = outer.assigns.clone();
    inner
        .assigns
        .extend(assigns.iter().map(|word| word.text.clone()));
    inner.wrapped_as = match outer.wrapped_as.is_empty() {
        true => outer.words.clone(),
        false => outer.wrapped_as.clone(),
    };
    if name == "xargs" {
        let placeholder = own.values("-I").pop().map_or("{}".into(), |word| word.text);
        for word in &mut inner.words {
            word.known &= !word.text.contains(&placeholder) || word.text.contains(' ');
        }
    }
    if let ("env", Some(folder)) = (name, own.values("-C --chdir").pop()) {
        inner.folder = outer.reach(&folder).map(|target| target.absolute);
    }
    Some(inner)
}

/// The commands of `find -exec`.
fn found_by(find: &Invocation) -> Vec<Invocation> {
    if find.program() != "find" {
        return Vec::new();
    }
    let starts_one = |word: &Word| listed("-exec -execdir -ok -okdir", &word.text);
    let filled_in = |word: &Word| Word {
        known: word.known && !word.text.contains("{}"),
        ..word.clone()
    };
    let command = |part: &[Word]| {
        let words = part.iter().take_while(|word| !listed("; +", &word.text));
        Invocation::new(words.map(filled_in).collect(), find.folder.clone())
    };
    find.words.split(starts_one).skip(1).map(command).collect()
}

//! Finds every program that a script would run, through wrappers and nested shells, and the folder that it runs in.

use capabilities::syntax::{self, Command, Step};
use workflow::{Refusal, ShellCall, paths};

use super::invocation::{Invocation, Word, gives, listed, past_flags, plain};

const MAX_NESTING: u32 = 16;
const SHELLS: &str = "sh bash zsh dash ksh ash";

/// Commands that run the rest of their words: each with its flags that take a value, and its own operands.
const WRAPPERS: &[(&str, &str, usize)] = &[
    ("env", "-u --unset -C --chdir", 0),
    ("sudo", "-u -g -h -p -C -D -R -T -U --user --group", 0),
    ("doas", "-u -C", 0),
    (
        "xargs",
        "-I -n -P -L -d -E -s -a --max-args --max-procs --delimiter --arg-file",
        0,
    ),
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
    ("pipx run", "", 0),
    ("python -m", "", 0),
    ("python3 -m", "", 0),
];

type Judge<'a> = dyn FnMut(&Invocation) -> Result<(), Refusal> + 'a;

/// Has each program judged in turn. Says whether the whole script was understood.
pub fn each(call: &ShellCall, judge: &mut Judge) -> Result<bool, Refusal> {
    let mut walk = Walk {
        judge,
        is_complete: true,
        repositories: Vec::new(),
    };
    walk.script(&call.command, &mut Some(call.folder.clone()), 0)?;
    Ok(walk.is_complete)
}

struct Walk<'a, 'b> {
    judge: &'a mut Judge<'b>,
    is_complete: bool,
    /// The folders in which the script has made a repository.
    repositories: Vec<Option<String>>,
}

impl Walk<'_, '_> {
    fn script(
        &mut self,
        source: &str,
        folder: &mut Option<String>,
        depth: u32,
    ) -> Result<(), Refusal> {
        let script = syntax::parse_shell(source);
        self.is_complete &= script.complete;
        let mut outer = Vec::new();
        for step in script.steps {
            match step {
                Step::Enter => outer.push(folder.clone()),
                Step::Leave => *folder = outer.pop().flatten(),
                Step::Command(Command {
                    words,
                    assigns,
                    writes,
                    input,
                }) => {
                    let invocation = Invocation {
                        words,
                        assigns,
                        writes,
                        folder: folder.clone(),
                        ..Default::default()
                    };
                    match invocation.program() {
                        "cd" => *folder = destination(&invocation),
                        "pushd" => outer.push(std::mem::replace(folder, destination(&invocation))),
                        "popd" => *folder = outer.pop().flatten(),
                        _ => {}
                    }
                    self.run(invocation, input.as_deref(), depth)?;
                }
            }
        }
        Ok(())
    }

    fn run(
        &mut self,
        mut invocation: Invocation,
        input: Option<&str>,
        depth: u32,
    ) -> Result<(), Refusal> {
        if depth > MAX_NESTING {
            self.is_complete = false;
            return Ok(());
        }
        let (script, inner) = (nested_script(&invocation, input), unwrapped(&invocation));
        invocation.is_wrapper = script.is_some() || inner.is_some();
        invocation.in_own_repository = self.repositories.contains(&invocation.folder);
        (self.judge)(&invocation)?;
        if invocation.matches("git init") && invocation.operands("-b").len() == 1 {
            self.repositories.push(invocation.folder.clone());
        }
        if let Some(script) = script {
            self.is_complete &= script.known;
            self.script(&script.text, &mut invocation.folder.clone(), depth + 1)?;
        }
        inner
            .into_iter()
            .chain(found_by(&invocation))
            .try_for_each(|inner| self.run(inner, input, depth + 1))
    }
}

/// A `cd` to a folder outside the project that is not there fails, or follows something that made it.
fn destination(cd: &Invocation) -> Option<String> {
    let reached = cd.reach(cd.operands("").first().filter(|word| word.text != "-")?)?;
    (reached.exists || reached.is_temporary || !paths::is_absolute(&reached.path))
        .then_some(reached.absolute)
}

/// The script of `sh -c`, of `eval`, or of a shell that reads a here-document.
fn nested_script(invocation: &Invocation, input: Option<&str>) -> Option<Word> {
    let arguments = invocation.arguments();
    match invocation.program() {
        "eval" => {
            let text = arguments
                .iter()
                .map(|word| word.text.as_str())
                .collect::<Vec<_>>()
                .join(" ");
            Some(Word {
                known: arguments.iter().all(|word| word.known),
                ..plain(&text)
            })
        }
        "env" => invocation.values("-S --split-string").pop(),
        shell if listed(SHELLS, shell) => {
            let operands = past_flags(arguments, "-o -O -eo -euo -euxo");
            match arguments
                .iter()
                .take(arguments.len() - operands.len())
                .any(|flag| gives(&flag.text, "-c"))
            {
                true => operands.first().cloned(),
                false => input.filter(|_| operands.is_empty()).map(plain),
            }
        }
        _ => None,
    }
}

fn unwrapped(outer: &Invocation) -> Option<Invocation> {
    let (name, valued, operands) = WRAPPERS.iter().find(|(name, ..)| {
        let (program, subcommand) = name.split_once(' ').unzip();
        program.unwrap_or(name) == outer.program()
            && subcommand.is_none_or(|wanted| {
                outer
                    .arguments()
                    .first()
                    .is_some_and(|word| word.text == wanted)
            })
    })?;
    let after_name = outer.words.get(name.split(' ').count()..)?;
    let rest = past_flags(after_name, valued);
    let own = Invocation {
        words: outer.words.get(..outer.words.len() - rest.len())?.to_vec(),
        ..outer.clone()
    };
    if *name == "command" && own.has("-v -V") {
        return None;
    }
    let rest = rest.get(*operands..)?;
    let assigns: Vec<String> = rest
        .iter()
        .map(|word| word.text.clone())
        .take_while(|text| text.contains('=') && !text.contains(' '))
        .collect();
    let mut words = rest
        .get(assigns.len()..)
        .filter(|words| !words.is_empty())?
        .to_vec();
    if *name == "xargs" {
        let placeholder = own.values("-I").pop().map_or("{}".into(), |word| word.text);
        words.iter_mut().for_each(|word| {
            word.known &= !word.text.contains(&placeholder) || word.text.contains(' ')
        });
    }
    let folder = match own.values("-C --chdir").pop().filter(|_| *name == "env") {
        Some(word) => outer.reach(&word).map(|target| target.absolute),
        None => outer.folder.clone(),
    };
    Some(Invocation {
        words,
        assigns,
        folder,
        ..Default::default()
    })
}

/// The commands of `find -exec`.
fn found_by(find: &Invocation) -> Vec<Invocation> {
    let parts = find
        .words
        .split(|word| listed("-exec -execdir -ok -okdir", &word.text))
        .skip(1);
    let command = |part: &[Word]| {
        let words = part.iter().take_while(|word| !listed("; +", &word.text));
        let words = words
            .map(|word| Word {
                known: word.known && !word.text.contains("{}"),
                ..word.clone()
            })
            .collect();
        Invocation {
            words,
            folder: find.folder.clone(),
            ..Default::default()
        }
    };
    parts
        .filter(|_| find.program() == "find")
        .map(command)
        .collect()
}

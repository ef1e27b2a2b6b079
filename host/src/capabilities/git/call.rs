//! One run of git. Its exit code tells an answer from a failure.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

/// Settings of the person's that would run their hooks, fail a snapshot, or change what is parsed
/// here.
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.quotePath=false",
    "core.ignoreStat=false",
    "diff.suppressBlankEmpty=false",
    "log.showSignature=false",
];

const NOT_INHERITED: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_DIFF_OPTS",
];

const ANSWERS_KEPT: usize = 8;

/// Makes little of an output that may be too large to hold.
pub type Digest = fn(&mut dyn BufRead) -> io::Result<Vec<u8>>;

pub struct Call {
    pub command: Command,
    name: String,
    input: Vec<u8>,
    digest: Option<Digest>,
}

impl Call {
    /// `words` are split at spaces, so whatever varies goes through `arg`.
    pub fn new(folder: &Path, words: &str) -> Self {
        Self::with_settings(folder, &[], words)
    }

    /// Each of `settings` is a `NAME=VALUE`.
    pub fn with_settings(folder: &Path, settings: &[String], words: &str) -> Self {
        let mut command = Command::new("git");
        command
            .current_dir(folder)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(settings.iter().flat_map(|setting| ["-c", setting]))
            .args(words.split(' '))
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_LITERAL_PATHSPECS", "1")
            // A push sends the objects themselves.
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .env("LC_ALL", "C");
        for name in NOT_INHERITED {
            command.env_remove(name);
        }
        Self {
            command,
            name: words.split(' ').take(1).collect(),
            input: Vec::new(),
            digest: None,
        }
    }

    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn index(mut self, index: &Path) -> Self {
        self.command.env("GIT_INDEX_FILE", index);
        self
    }

    /// What it prints of these objects. A request asks the same many times, and an id never changes its meaning.
    pub fn about(self, ids: &[&str], suffix: &str) -> Result<String> {
        thread_local!(static ANSWERS: RefCell<Vec<(String, String)>> = RefCell::default());
        let call = self.args(ids.iter().map(|it| format!("{it}{suffix}")));
        let key = format!("{:?}", call.command);
        let known = ANSWERS.with_borrow(|all| Some(all.iter().find(|it| it.0 == key)?.1.clone()));
        if let Some(answer) = known {
            return Ok(answer);
        }
        let answer = call.text()?;
        if ids
            .iter()
            .all(|it| it.len() >= 40 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
        {
            ANSWERS.with_borrow_mut(|all| {
                all.insert(0, (key, answer.clone()));
                all.truncate(ANSWERS_KEPT);
            });
        }
        Ok(answer)
    }

    /// In a partial clone, it fails where it would fetch what is missing.
    pub fn offline(mut self) -> Self {
        self.command.env("GIT_NO_LAZY_FETCH", "1");
        self
    }

    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    pub fn through(mut self, digest: Digest) -> Self {
        self.digest = Some(digest);
        self
    }

    pub fn output(mut self) -> Result<Output> {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("Pawl needs git on PATH, and could not run it")?;
        let stdin = child.stdin.take().filter(|_| !self.input.is_empty());
        std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                scope.spawn(move || stdin.write_all(&self.input));
            }
            let Some((digest, stdout)) =
                self.digest.and_then(|it| Some((it, child.stdout.take()?)))
            else {
                return Ok(child.wait_with_output()?);
            };
            let ended = scope.spawn(|| child.wait_with_output());
            let stdout = digest(&mut BufReader::new(stdout))?;
            let output = ended.join().ok().context("Waiting for git failed")??;
            Ok(Output { stdout, ..output })
        })
    }

    /// Any other exit code is a failure.
    fn ending_with(self, codes: &[i32]) -> Result<Output> {
        let name = self.name.clone();
        let output = self.output()?;
        if output.status.code().is_some_and(|it| codes.contains(&it)) {
            return Ok(output);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.trim();
        // Git does not always say why it could not.
        if said.contains("n't write") || said.contains("to write") {
            bail!("git {name} failed: {said} (see whether the disk is full)");
        }
        bail!("git {name} failed: {said}")
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.ending_with(&[0])?.stdout)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    pub fn line(self) -> Result<String> {
        Ok(self.text()?.trim_end_matches(['\r', '\n']).to_owned())
    }

    /// The output of a command with `-z`.
    pub fn records(self) -> Result<Vec<String>> {
        let text = self.text()?;
        Ok(text.split_terminator('\0').map(String::from).collect())
    }

    /// For a question to which git says no by exit code 1: whether it said yes, and its output.
    pub fn answer(self) -> Result<(bool, String)> {
        let Output { status, stdout, .. } = self.ending_with(&[0, 1])?;
        Ok((status.success(), String::from_utf8_lossy(&stdout).into()))
    }

    pub fn line_if_any(self) -> Result<Option<String>> {
        let (is_yes, text) = self.answer()?;
        Ok(is_yes.then(|| text.trim().to_owned()))
    }
}

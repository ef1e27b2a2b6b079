//! Git, through its own command line. The person's index, HEAD, stash and branches are only ever read.

mod head;
mod merge;
mod snapshot;
mod trees;
mod worktree;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

/// Settings of the person's that would run their hooks, fail a snapshot, or change what is parsed here.
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "core.quotePath=false",
    "core.ignoreStat=false",
    "log.showSignature=false",
];

/// One working tree, and the project in it. Paths given and returned are relative to the project.
#[derive(Clone)]
pub struct Git {
    pub top: PathBuf,
    /// The project's folder below `top`, part by part.
    prefix: Vec<String>,
    /// Another repository's object store, to use in place of its own.
    objects: Option<PathBuf>,
    folder: OnceLock<PathBuf>,
    id_length: OnceLock<usize>,
}

pub struct Call {
    command: Command,
    name: String,
    input: Vec<u8>,
}

impl Call {
    fn new<T: AsRef<OsStr>>(folder: &Path, arguments: impl IntoIterator<Item = T>) -> Self {
        let arguments: Vec<T> = arguments.into_iter().collect();
        let name = arguments
            .first()
            .map(|name| name.as_ref().to_string_lossy().into_owned())
            .unwrap_or_default();
        let mut command = Command::new("git");
        command
            .current_dir(folder)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(arguments);
        for inherited in [
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_DIFF_OPTS",
        ] {
            command.env_remove(inherited);
        }
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("LC_ALL", "C"),
        ]);
        Self {
            command,
            name,
            input: Vec::new(),
        }
    }

    pub fn index(mut self, index: &Path) -> Self {
        self.command.env("GIT_INDEX_FILE", index);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self {
            input: input.into(),
            ..self
        }
    }

    pub fn output(mut self) -> Result<Output> {
        let piped = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped
            .spawn()
            .context("Pawl needs git on PATH, and could not run it")?;
        let mut stdin = child.stdin.take().filter(|_| !self.input.is_empty());
        std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin.take() {
                scope.spawn(move || stdin.write_all(&self.input));
            }
            Ok(child.wait_with_output()?)
        })
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        let name = self.name.clone();
        let output = self.output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        // Git does not always say why it could not.
        let hint = if said.contains("n't write") || said.contains("to write") {
            " (see whether the disk is full)"
        } else {
            ""
        };
        ensure!(
            output.status.success(),
            "git {name} failed: {}{hint}",
            said.trim()
        );
        Ok(output.stdout)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    pub fn line(self) -> Result<String> {
        Ok(self.text()?.trim_end_matches(['\r', '\n']).to_owned())
    }

    /// The answer to a question that git answers with a failure where there is none.
    pub fn line_if_any(self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }
}

impl Git {
    pub fn new(top: &Path, root: &Path) -> Self {
        let parts = root.strip_prefix(top).into_iter().flat_map(Path::iter);
        let prefix = parts
            .map(|part| part.to_string_lossy().into_owned())
            .collect();
        Self {
            top: top.to_owned(),
            prefix,
            objects: None,
            folder: OnceLock::new(),
            id_length: OnceLock::new(),
        }
    }

    /// The same project in another checkout.
    pub fn moved_to(&self, top: &Path) -> Self {
        Self {
            prefix: self.prefix.clone(),
            ..Self::new(top, top)
        }
    }

    fn objects(&self) -> Result<String> {
        self.call([
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ])
        .line()
    }

    pub fn storing_in(self, other: &Self) -> Result<Self> {
        Ok(Self {
            objects: Some(other.objects()?.into()),
            ..self
        })
    }

    pub fn root(&self) -> PathBuf {
        self.prefix
            .iter()
            .fold(self.top.clone(), |folder, part| folder.join(part))
    }

    pub fn top_level(folder: &Path) -> Result<PathBuf> {
        match Call::new(folder, ["rev-parse", "--show-toplevel"]).line() {
            Ok(top) => Ok(dunce::canonicalize(top)?),
            Err(error) if error.to_string().contains("not a git repository") => {
                bail!(
                    "Pawl needs a git repository, and {} is not in one. Run `git init` there first.",
                    folder.display()
                )
            }
            Err(error) => Err(error),
        }
    }

    pub fn call<T: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = T>) -> Call {
        let mut call = Call::new(&self.top, arguments);
        call.command.envs(
            self.objects
                .iter()
                .map(|objects| ("GIT_OBJECT_DIRECTORY", objects)),
        );
        call
    }

    /// A file in this working tree's git folder.
    fn own_file(&self, name: &str) -> Result<PathBuf> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.join(name));
        }
        let folder = self.call(["rev-parse", "--absolute-git-dir"]).line()?;
        Ok(self.folder.get_or_init(|| folder.into()).join(name))
    }

    /// A path from the repository's top, as the project sees it: with `..` where it lies outside.
    pub fn to_project(&self, path: &str) -> String {
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let shared = self
            .prefix
            .iter()
            .zip(&parts)
            .take_while(|(own, part)| own == *part)
            .count();
        let steps: Vec<&str> = (shared..self.prefix.len())
            .map(|_| "..")
            .chain(parts.into_iter().skip(shared))
            .collect();
        if steps.is_empty() {
            ".".into()
        } else {
            steps.join("/")
        }
    }

    pub fn to_repository(&self, path: &str) -> String {
        let ups = path.split('/').take_while(|part| *part == "..").count();
        let folder = self
            .prefix
            .iter()
            .map(String::as_str)
            .take(self.prefix.len().saturating_sub(ups));
        folder
            .chain(path.split('/').skip(ups))
            .collect::<Vec<_>>()
            .join("/")
    }

    pub fn files(&self) -> Result<Vec<String>> {
        let listed = Call::new(
            &self.root(),
            [
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ],
        )
        .text()?;
        Ok(listed.split_terminator('\0').map(String::from).collect())
    }
}

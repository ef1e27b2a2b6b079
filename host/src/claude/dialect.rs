//! What each of Claude Code's tools does, as one of the host's few kinds of action.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};
use workflow::calls::DispatchRequest;
use workflow::config::Config;
use workflow::model::Assistant;
use workflow::text::lists::listed;

use super::settings::{self, Source};
use super::{permissions, spend};
use crate::capabilities::agents::COMMAND;
use crate::capabilities::git::Git;
use crate::capabilities::reading::Rules;
use crate::capabilities::spelling::{physical, slashed};
use crate::capabilities::text;
use crate::hooks::{Action, Shell};
use crate::mcp::{Dialect, Entry, Event, Launch, NAME};

/// Tells the server of the settings that were given on the command line.
pub const GIVEN_VARIABLE: &str = "PAWL_CLAUDE_SETTINGS";
/// They touch no file of the project's, and start nothing. Claude Code adds the last two by itself.
const HARMLESS: &str =
    "WebFetch WebSearch ToolSearch AskUserQuestion ExitPlanMode StructuredOutput SubagentHandback";

pub struct ClaudeCode {
    directory: PathBuf,
    /// That of the repository.
    top: OnceLock<PathBuf>,
    given: Option<Source>,
}

impl ClaudeCode {
    pub fn new(directory: &Path) -> Result<Self> {
        let given = env::var(GIVEN_VARIABLE)
            .ok()
            .map(|it| serde_json::from_str(&it));
        let directory = physical(&std::path::absolute(directory)?);
        Ok(Self {
            top: OnceLock::new(),
            directory,
            given: given.transpose().context(GIVEN_VARIABLE)?,
        })
    }

    fn sources(&self) -> Result<Vec<Source>> {
        let top = (self.top.get().cloned()).map_or_else(|| Git::top_level(&self.directory), Ok)?;
        let mut all = settings::sources(&self.directory, self.top.get_or_init(|| top))?;
        all.extend(self.given.clone());
        Ok(all)
    }
}

fn path_key(tool: &str) -> &'static str {
    match tool {
        "Grep" | "Glob" => "path",
        "NotebookEdit" => "notebook_path",
        _ => "file_path",
    }
}

/// Not tidied, since `link/..` is not where it seems to be.
fn path_in(event: &Event) -> PathBuf {
    let path = event.argument(path_key(&event.tool_name));
    match path.strip_prefix("~/") {
        Some(rest) => settings::home().join(rest),
        None if path.is_empty() => event.cwd.clone(),
        None => event.cwd.join(path),
    }
}

/// In this form Claude Code still holds each command after it to the person's rules.
fn entering(folder: &Path) -> String {
    format!("cd {} || exit\n", shell_words::quote(&slashed(folder)))
}

fn shell_in(event: &Event) -> Shell {
    let command = event.argument("command");
    let entered = || {
        let words = shell_words::split(command.lines().next()?).ok()?;
        let folder = Some(PathBuf::from(words.get(1)?)).filter(|it| it.is_absolute())?;
        Some((command.strip_prefix(&entering(&folder))?, folder))
    };
    let (command, folder) = entered().unwrap_or((command, event.cwd.clone()));
    Shell {
        command: command.into(),
        folder,
        background: event.tool_input["run_in_background"] == true,
    }
}

impl Dialect for ClaudeCode {
    fn assistant(&self) -> Assistant {
        Assistant::ClaudeCode
    }

    /// The hook is told of `/pawl` as it was typed.
    fn message(&self, prompt: &str) -> Option<String> {
        let (first, rest) = prompt
            .split_once(char::is_whitespace)
            .unwrap_or((prompt, ""));
        match first {
            "/pawl" | "/pawl:pawl" => Some(
                text::front_matter(COMMAND)
                    .1
                    .trim()
                    .replace("$ARGUMENTS", rest),
            ),
            _ => (!first.starts_with("<task-notification>")).then(|| prompt.into()),
        }
    }

    fn action(&self, event: &Event) -> Result<Option<Action>> {
        let (tool, paths) = (&*event.tool_name, || vec![path_in(event)]);
        match tool
            .strip_prefix("mcp__")
            .and_then(|it| it.split_once("__"))
        {
            Some((NAME, own)) if own.starts_with("pawl_") => return Ok(None),
            Some((server, tool)) if server != NAME => {
                let name = format!("{server}_{tool}");
                return Ok(Some(Action::Other { name }));
            }
            _ => {}
        }
        Ok(Some(match tool {
            "Read" | "Grep" | "Glob" => Action::Read { paths: paths() },
            "Edit" | "Write" | "NotebookEdit" => Action::Write { paths: paths() },
            "Bash" => Action::Shell(shell_in(event)),
            "Agent" if event.permission_mode == "plan" => bail!(
                "Claude Code is in plan mode, in which no coder can edit.\nNext: Call ExitPlanMode, or stop and ask the person to leave that mode."
            ),
            "Agent" => Action::Dispatch(DispatchRequest {
                agent: event.argument("subagent_type").into(),
                description: event.argument("description").into(),
                overrides_model: !event.argument("model").is_empty(),
                ..DispatchRequest::default()
            }),
            _ if listed(HARMLESS, tool) => Action::Read { paths: Vec::new() },
            _ => bail!("{tool} is not among the tools of Pawl's agents."),
        }))
    }

    fn redirected(&self, event: &Event, moved: &Action) -> Result<Option<Value>> {
        let (key, value) = match moved {
            Action::Read { paths } | Action::Write { paths } => match paths.first() {
                Some(path) if *path != path_in(event) => {
                    (path_key(&event.tool_name), slashed(path))
                }
                _ => return Ok(None),
            },
            Action::Shell(shell) if *shell != shell_in(event) => {
                let entering = (shell.folder != event.cwd).then(|| entering(&shell.folder));
                let command = entering.unwrap_or_default() + &shell.command;
                // Of two hooks that rewrite a call only one holds, and it may not be Pawl's.
                let may_rewrite =
                    |it: &Source| it.has_hook("PreToolUse", "Bash") || it.has_plugins();
                ensure!(
                    !self.sources()?.iter().any(may_rewrite),
                    "That must run in another folder.\nNext: Run exactly this instead, and start each later command in the same way:\n{command}"
                );
                ("command", command)
            }
            _ => return Ok(None),
        };
        let mut arguments = event.tool_input.clone();
        arguments[key] = value.into();
        Ok(Some(arguments))
    }

    /// Nothing else is kept, such as a lower `effort`, an `isolation` or a `name` to resume it by.
    fn launched(&self, event: &Event, launch: &Launch) -> Value {
        let mut arguments = json!({
            "subagent_type": event.argument("subagent_type"),
            "description": event.argument("description"),
            "prompt": format!("{}\n\n{}", event.argument("prompt"), launch.brief),
        });
        if let Some(model) = launch.model {
            arguments["model"] = model.into();
        }
        if launch.is_in_worktree {
            arguments["isolation"] = "worktree".into();
        }
        arguments
    }

    fn report(&self, event: &Event) -> String {
        let blocks = event.tool_response["content"]
            .as_array()
            .into_iter()
            .flatten();
        Vec::from_iter(blocks.filter_map(|it| it["text"].as_str())).join("\n")
    }

    fn with_report(&self, event: &Event, words: &str) -> Value {
        let mut result = event.tool_response.clone();
        result["content"] = json!([{ "type": "text", "text": words }]);
        result
    }

    fn was_stopped(&self, event: &Event) -> bool {
        event.error.starts_with(spend::INTERRUPTED)
    }

    fn call_of<'a>(&self, meta: &'a Map<String, Value>) -> Option<&'a str> {
        meta.get("claudecode/toolUseId")?.as_str()
    }

    fn reading(&self) -> Result<Rules> {
        let rules = permissions::file_rules(&self.sources()?, &self.directory);
        Ok(permissions::reading(&rules, &self.directory))
    }

    /// Settings that can't be read may hold anything.
    fn answers_itself(&self) -> bool {
        let answers = |it: &Source| {
            ["Elicitation", "ElicitationResult"]
                .iter()
                .any(|event| it.has_hook(event, NAME))
        };
        self.sources().map_or(true, |all| all.iter().any(answers))
    }

    fn rows_of_question(&self) -> usize {
        4
    }

    fn transcript(&self, event: &Event) -> PathBuf {
        let (own, id) = (&event.transcript_path, &event.agent_id);
        match id.is_empty() {
            true => own.clone(),
            false => own
                .with_extension("")
                .join(format!("subagents/agent-{id}.jsonl")),
        }
    }

    fn entry(&self, line: &[u8], config: &Config) -> Result<Option<Entry>> {
        spend::entry(line, config)
    }
}

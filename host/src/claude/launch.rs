//! `pawl claude`: starts Claude Code with all that Pawl needs as its arguments.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use workflow::config::{Config, Tier};
use workflow::text::name;

use super::arguments::Arguments;
use super::dialect::GIVEN_VARIABLE;
use super::settings::{self, Source};
use super::{agents, given, permissions, wiring};
use crate::capabilities::agents::COMMAND;
use crate::capabilities::places::{make_private, replace, user_folder, worktrees_folder};
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::spelling::physical;
use crate::capabilities::{config, git, lease, programs, text};
use crate::mcp::NAME;

/// The first in which a hook that fails can refuse its call.
const OLDEST: [u32; 3] = [2, 1, 295];
const REFUSED_VARIABLES: [(&str, &str); 3] = [
    ("CLAUDE_CODE_SIMPLE", "hooks"),
    ("CLAUDE_CODE_SAFE_MODE", "hooks"),
    ("CLAUDE_CODE_SKIP_PROMPT_HISTORY", "transcripts"),
];

/// It fails for one that is too old.
pub fn version() -> Result<String> {
    let said = programs::output("claude", &["--version"], |it| it)?;
    ensure!(
        text::version_in(&said).is_some_and(|it| it >= OLDEST),
        "Claude Code is {}, and Pawl needs 2.1.295 or later: before that, a hook that fails lets its call run. Run `claude update`.",
        text::line(&said, 80)
    );
    Ok(said)
}

/// Fails where the environment or any of these settings keeps Pawl's hooks from working.
fn require_hooks<'a>(all: impl Iterator<Item = &'a Value> + Clone) -> Result<()> {
    for (variable, what) in REFUSED_VARIABLES {
        let own = env::var(variable).ok().map(Value::from);
        let is_on = |it: &Value| {
            !it.is_null() && !["", "0", "false"].contains(&it.to_string().trim_matches('"'))
        };
        ensure!(
            !own.iter().any(is_on) && !all.clone().any(|it| is_on(&it["env"][variable])),
            "{variable} turns off Claude Code's {what}, which Pawl needs. Take it out of the environment, or of \"env\" in your settings."
        );
    }
    settings::require_unmanaged_hooks()
}

/// For `pawl doctor`. Gives the models where all is well.
pub fn examine(project: &Project, config: &Config) -> Result<String> {
    let sources = settings::sources(&project.root, &project.git.top)?;
    require_hooks(sources.iter().map(|it| &it.settings))?;
    let [smart, cheap] = [Tier::Smart, Tier::Cheap].map(|it| name(config.claude.models.of(it)));
    Ok(format!(
        "nothing turns hooks off. Smart is {smart}, and cheap is {cheap}"
    ))
}

pub fn launch(given: Vec<OsString>) -> Result<()> {
    let given = Arguments::parse(given)?;
    ensure!(
        programs::is_installed("claude"),
        "claude is not on PATH. {}",
        programs::HOW_TO_INSTALL
    );
    git::version::require_recent()?;
    let (project, directory) = (Project::here()?, physical(&env::current_dir()?));
    ensure!(
        project.root.join(CONFIG_FILE).exists(),
        "There is no {CONFIG_FILE} here. Run `pawl init`."
    );
    let (config, top) = (config::load(&project.root)?, &project.git.top);
    version()?;

    let (mut all, mut sources) = (
        given::settings(&given)?,
        settings::sources(&directory, top)?,
    );
    require_hooks(sources.iter().map(|it| &it.settings).chain([&all]))?;
    ensure!(
        given.settings.is_none()
            || sources
                .iter()
                .all(|it| it.settings["disableAllHooks"] != true),
        "A file of your settings sets disableAllHooks, so Pawl could not tell if a wrong value in --settings cost it its hooks. Leave one of the two out."
    );
    let (told, worktrees) = (given::told(&given, &all, &directory), worktrees_folder()?);
    make_private(&worktrees)?;
    wiring::merge(&mut all, wiring::settings(&worktrees));
    sources.push(told.clone());
    for rule in permissions::file_rules(&sources, &directory) {
        let twins = rule.twins(top, &worktrees);
        wiring::merge(&mut all, json!({ "permissions": { rule.effect: twins } }));
    }
    // A file may hold keys, which other users would see among a process's arguments.
    let all = match given.settings.as_deref().is_none_or(settings::is_inline) {
        true => all.to_string().into(),
        false => keep(&format!("settings-{}.json", project.id()), &all.to_string())?,
    };

    let mut team = given
        .agents
        .map_or(Ok(Map::new()), |it| settings::given("--agents", &it))?;
    team.extend(agents::all(
        &config,
        &settings::servers(&directory, top, &given.mcp_configs)?,
    )?);
    let mut team = Value::from(team);
    team["pawl"]["hooks"] = wiring::canary();

    let binary = env::current_exe()?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::split_paths(&path).chain(binary.parent().map(PathBuf::from));
    let mut command = programs::command("claude");
    command.env("PATH", env::join_paths(path)?);
    command
        .arg("--settings")
        .arg(all)
        .arg("--plugin-dir")
        .arg(plugin()?);
    command.args([
        "--mcp-config",
        &server(&binary, &directory, &told)?.to_string(),
    ]);
    command.args(["--agents", &team.to_string(), "--agent", "pawl"]);
    hand_over(command.args(given.passed_on))
}

/// The lease stays the same when Claude Code starts the server again.
fn server(binary: &Path, directory: &Path, told: &Source) -> Result<Value> {
    let lease = lease::fresh_id();
    let server = json!({
        "command": binary,
        "args": ["mcp", "--hooks", "claude", "--lease", lease, "--directory", directory],
        "env": { GIVEN_VARIABLE: serde_json::to_string(told)? },
        "alwaysLoad": true,
    });
    Ok(json!({ "mcpServers": { NAME: server } }))
}

/// Writes a file that only its owner can read into Pawl's own folder.
fn keep(name: &str, content: &str) -> Result<PathBuf> {
    let file = user_folder()?.join("claude").join(name);
    replace(&file, content.as_bytes(), None)
        .with_context(|| format!("Can't write {}", file.display()))?;
    Ok(file)
}

/// A command such as `/pawl` can only come from a file.
fn plugin() -> Result<PathBuf> {
    let (matter, body) = text::front_matter(COMMAND);
    let description = &serde_norway::from_str::<Value>(matter)?["description"];
    let matter = format!("name: pawl\ndescription: {description}\ndisable-model-invocation: true");
    keep(
        "plugin/skills/pawl/SKILL.md",
        &format!("---\n{matter}\n---\n{body}"),
    )?;
    keep("plugin/.claude-plugin/plugin.json", r#"{"name":"pawl"}"#)?;
    Ok(user_folder()?.join("claude/plugin"))
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> Result<()> {
    Err(std::os::unix::process::CommandExt::exec(command)).context("Can't start claude")
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> Result<()> {
    let status = command.status().context("Can't start claude")?;
    std::process::exit(status.code().unwrap_or(1))
}

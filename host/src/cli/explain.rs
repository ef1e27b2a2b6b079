//! `pawl explain`.

use anyhow::Result;
use serde_json::json;

use super::{open, say, say_json};
use crate::serve::role_of;
use crate::targets::slashed;
use crate::wasm::actions::{Action, Seat, ShellCall};
use crate::wasm::config::{Guards, Purpose};
use crate::wasm::extensions::declared;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value = "pawl-coder", value_parser = |agent: &str| role_of(agent).map(|_| agent.to_owned()))]
    agent: String,
    /// A whole command line as one argument, or a command's words. It is parsed, never run.
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

/// Answers for a task that owns the whole project.
pub fn explain(Options { agent, command }: &Options, json: bool) -> Result<bool> {
    let app = open()?;
    let config = crate::config::load(&app.project().root)?;
    let list =
        |key: &str| serde_json::from_value(config["guards"][key].clone()).unwrap_or_default();
    let guards = Guards {
        deny: list("deny"),
        read_only_commands: list("read_only_commands"),
        read_only_tools: list("read_only_tools"),
    };
    let role = role_of(agent)?;
    let scratch = Some(".pawl/scratch".into());
    let seat = Seat {
        run: String::new(),
        role,
        task: None,
        scope: vec![".".into()],
        scratch,
        hold: None,
        halt: None,
        deadline: None,
        place: None,
        guards,
        rules: declared(&config)
            .into_iter()
            .filter(|component| component.purpose == Purpose::Rule)
            .collect(),
    };
    // The person's shell has taken the quotes off, so a word with a space in it had some.
    let quote = |word: &String| match word.contains(char::is_whitespace) && command.len() > 1 {
        true => format!("'{}'", word.replace('\'', r"'\''")),
        false => word.clone(),
    };
    let command = command.iter().map(quote).collect::<Vec<_>>().join(" ");
    let folder = slashed(&dunce::canonicalize(std::env::current_dir()?)?);
    let refusal = app.guests.check(
        role,
        Some(&seat),
        &Action::Shell(ShellCall {
            command,
            folder,
            background: false,
        }),
    )?;
    match (&refusal, json) {
        (Some(it), true) => {
            say_json(&json!({ "allowed": false, "rule": it.rule, "reason": it.reason }))
        }
        (Some(it), false) => say(&format!(
            "Refused for {agent}, by the rule {}: {}",
            it.rule, it.reason
        )),
        (None, true) => say_json(&json!({ "allowed": true })),
        (None, false) => say(&format!("Allowed for {agent}: no rule refuses it.")),
    }
    Ok(refusal.is_none())
}

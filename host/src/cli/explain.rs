//! `pawl explain`.

use anyhow::Result;
use serde_json::json;
use workflow::calls::Permit;
use workflow::config::ComponentKind;
use workflow::paths::SCRATCH;
use workflow::wording::commands::NEEDS_YES;

use super::context::open;
use crate::capabilities::config;
use crate::capabilities::spelling;
use crate::capabilities::spelling::slashed;
use crate::capabilities::terminal::say_either;
use crate::hooks::role_of;
use crate::sandbox::{Action, KeptPermit, Ruling, ShellCall};

#[derive(clap::Args)]
pub struct Options {
    /// Who would run it.
    #[arg(long, default_value = "pawl-coder", value_parser = |agent: &str| role_of(agent).map(|_| agent.to_owned()))]
    agent: String,
    /// It is parsed, never run.
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

/// Answers for a task that owns the whole project.
pub fn explain(Options { agent, command }: &Options, json: bool) -> Result<bool> {
    let app = open()?;
    let config = config::load(&app.project().root)?;
    let permit = Permit {
        scope: vec![".".into()],
        scratch: Some(SCRATCH.into()),
        guards: config.guards.clone(),
        rules: config.components(ComponentKind::Rule).cloned().collect(),
        ..Permit::default()
    };
    let permit = KeptPermit::new(app.project(), permit)?;
    // The person's shell has taken the quotes off, so a word with a space in it had some.
    let quote = |word: &String| match word.contains(char::is_whitespace) && command.len() > 1 {
        true => format!("'{}'", word.replace('\'', r"'\''")),
        false => word.clone(),
    };
    let action = Action::Shell(ShellCall {
        command: command.iter().map(quote).collect::<Vec<_>>().join(" "),
        folder: slashed(&spelling::here()?),
        background: false,
    });
    let ruling = app.guests.check(role_of(agent)?, Some(&permit), action)?;
    let ruling = match ruling {
        Ruling::Asks => Ruling::Refused(("needs-yes".into(), NEEDS_YES.into())),
        ruling => ruling,
    };
    let Ruling::Refused((rule, reason)) = ruling else {
        let (how, words) = match ruling {
            Ruling::NeedsCopy => ("copy", "it runs in a throw-away copy"),
            Ruling::Watched => ("watched", "what it changes is put on record"),
            _ => ("plain", "no rule refuses it"),
        };
        let words = format!("Allowed for {agent}: {words}.");
        say_either(json, &json!({ "allowed": true, "how": how }), &words);
        return Ok(true);
    };
    let words = format!("Refused for {agent}, by the rule {rule}: {reason}");
    let refusal = json!({ "allowed": false, "rule": rule, "reason": reason });
    say_either(json, &refusal, &words);
    Ok(false)
}

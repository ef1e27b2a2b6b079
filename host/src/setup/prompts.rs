//! Asking the person in the terminal.

use std::io::IsTerminal;

use anyhow::Result;

use super::opencode;
use crate::capabilities::terminal::say;
use crate::capabilities::text::printable;

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    let prompt = dialoguer::Confirm::new().with_prompt(printable(question));
    Ok(prompt.default(default).interact()?)
}

/// Asks for each tier that has no model yet.
pub fn ask_models(smart: &mut Option<String>, cheap: &mut Option<String>) -> Result<()> {
    if smart.is_some() && cheap.is_some() {
        return Ok(());
    }
    let (_, known) = opencode::probe(".".as_ref()).unwrap_or_else(|error| {
        say(&format!("Pawl can't list OpenCode's models: {error}."));
        Default::default()
    });
    if smart.is_none() {
        *smart = ask_model("Smart model (plans, reviews, hard tasks)", &known)?;
    }
    if cheap.is_none() {
        *cheap = ask_model("Cheap model (routine tasks)", &known)?;
    }
    Ok(())
}

fn ask_model(prompt: &str, known: &[String]) -> Result<Option<String>> {
    if !known.is_empty() {
        let select = dialoguer::FuzzySelect::new().with_prompt(prompt);
        let select = select.items(known).item("OpenCode's own choice");
        let chosen = select.default(0).max_length(12).interact()?;
        return Ok(known.get(chosen).cloned());
    }
    let prompt = format!("{prompt}, as provider/model or empty for OpenCode's own choice");
    let is_valid = |typed: &String| match typed.is_empty() {
        true => Ok(()),
        false => opencode::parse_model(typed).map(drop),
    };
    let input = dialoguer::Input::new().with_prompt(prompt);
    let typed: String = input
        .allow_empty(true)
        .validate_with(is_valid)
        .interact_text()?;
    Ok(Some(typed).filter(|typed| !typed.is_empty()))
}

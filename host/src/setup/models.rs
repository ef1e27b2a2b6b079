//! Choosing models from those that OpenCode knows.

use anyhow::Result;

use super::opencode;
use crate::cli::say;

pub fn parse(model: &str) -> Result<String, String> {
    let is_whole = model
        .split_once('/')
        .is_some_and(|(provider, name)| !provider.is_empty() && !name.is_empty());
    if is_whole && !model.contains(char::is_whitespace) {
        Ok(model.to_owned())
    } else {
        Err("a model is written as provider/model; `opencode models` lists them".into())
    }
}

/// Asks for each tier that has no model yet.
pub fn ask(smart: &mut Option<String>, cheap: &mut Option<String>) -> Result<()> {
    if smart.is_some() && cheap.is_some() {
        return Ok(());
    }
    let known = opencode::probe(".".as_ref())
        .map(|(_, known)| known)
        .unwrap_or_else(|error| {
            say(&format!("Pawl can't list OpenCode's models: {error}."));
            Vec::new()
        });
    for (model, prompt) in [
        (smart, "Smart model (plans, reviews, hard tasks)"),
        (cheap, "Cheap model (routine tasks)"),
    ] {
        if model.is_some() {
            continue;
        }
        *model = if known.is_empty() {
            let typed: String = dialoguer::Input::new()
                .with_prompt(format!(
                    "{prompt}, as provider/model or empty for OpenCode's own choice"
                ))
                .allow_empty(true)
                .validate_with(|typed: &String| {
                    if typed.is_empty() {
                        Ok(())
                    } else {
                        parse(typed).map(drop)
                    }
                })
                .interact_text()?;
            Some(typed).filter(|typed| !typed.is_empty())
        } else {
            let select = dialoguer::FuzzySelect::new()
                .with_prompt(prompt)
                .items(&known)
                .item("OpenCode's own choice");
            known
                .get(select.default(0).max_length(12).interact()?)
                .cloned()
        };
    }
    Ok(())
}

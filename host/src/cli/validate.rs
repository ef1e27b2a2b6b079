//! `pawl validate`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{ask, open, say, say_json};
use crate::app::App;
use crate::wasm::calls::Input;
use crate::wasm::config::Purpose;
use crate::wasm::{Guest, extensions};
use crate::{team, text};

pub fn validate(name: Option<&str>, json: bool) -> Result<()> {
    let app = open()?;
    let (reply, line) = match name {
        Some(name) => {
            let is_file = Path::new(name).extension().is_some() && Path::new(name).is_file();
            let plan = if is_file {
                team::parse_plan(name, &text::read(name.as_ref())?)
            } else {
                team::plan(app.project(), name)
            };
            let reply = check(&app, name, &plan?)?;
            let line = format!(
                "{name} is a valid plan. Tasks: {}.",
                reply["tasks"].as_array().map_or(0, Vec::len)
            );
            (reply, line)
        }
        None => {
            project(&app)?;
            (
                json!({ "valid": true }),
                "pawl.json, the roles, the components and the saved plans are valid.".into(),
            )
        }
    };
    if json {
        say_json(&reply)
    } else {
        say(&line)
    }
    Ok(())
}

fn check(app: &App, name: &str, plan: &Value) -> Result<Value> {
    Ok(serde_json::from_str(
        &ask(app, Guest::Dag, Input::Validate(plan.to_string()), None).context(name.to_owned())?,
    )?)
}

pub fn project(app: &App) -> Result<()> {
    let root = &app.project().root;
    for component in extensions::declared(&team::settings(root)?) {
        app.guests.admit(&component)?;
        if component.purpose == Purpose::Tool {
            app.guests.describe_tool(&component)?;
        }
    }
    team::own_plans(root)
        .iter()
        .try_for_each(|name| check(app, name, &team::plan(app.project(), name)?).map(drop))
}

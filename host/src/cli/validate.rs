//! `pawl validate`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use workflow::calls::Query;

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::capabilities::{team, text};
use crate::machine::App;

pub fn validate(name: Option<&str>, json: bool) -> Result<()> {
    let app = open()?;
    let Some(name) = name else {
        project(&app)?;
        let words = "pawl.json, the roles, the components and the saved plans are valid.";
        say_either(json, &json!({ "valid": true }), words);
        return Ok(());
    };
    let file = Path::new(name);
    let plan = match file.extension().is_some() && file.is_file() {
        true => team::parse_plan(name, &text::read(file)?)?,
        false => team::plan(app.project(), name)?,
    };
    let reply = check(&app, name, plan)?;
    let tasks = reply["tasks"].as_array().map_or(0, Vec::len);
    let words = format!("{name} is a valid plan. Tasks: {tasks}.");
    say_either(json, &reply, &words);
    Ok(())
}

fn check(app: &App, name: &str, plan: Value) -> Result<Value> {
    let query = Query::ValidatePlan(plan);
    app.query(&query).context(name.to_owned())
}

pub fn project(app: &App) -> Result<()> {
    let root = &app.project().root;
    for component in &team::settings(root)?.components {
        app.guests.validate(component)?;
    }
    for name in team::own_plans(root) {
        check(app, &name, team::plan(app.project(), &name)?)?;
    }
    Ok(())
}

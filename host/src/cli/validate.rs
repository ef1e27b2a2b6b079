//! `pawl validate`.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use workflow::calls::Query;
use workflow::config::Check;
use workflow::paths;

use super::context::open;
use crate::capabilities::project::Project;
use crate::capabilities::terminal::say_either;
use crate::capabilities::{config, team, text};
use crate::machine::App;

pub fn validate(name: Option<&str>, json: bool) -> Result<()> {
    let app = open()?;
    let Some(name) = name else {
        project(&app)?;
        let mut warnings = Vec::new();
        for check in &config::load(&app.project().root)?.checks {
            warnings.extend(never_applies(app.project(), check)?);
        }
        let mut words =
            "pawl.json, the roles, the components and the saved plans are valid.".to_owned();
        let mut fields = json!({ "valid": true });
        if !warnings.is_empty() {
            words += &format!("\n{}", warnings.join("\n"));
            fields["warnings"] = json!(warnings);
        }
        say_either(json, &fields, &words);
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

/// Only a warning, since its files may be yet to come.
pub fn never_applies(project: &Project, check: &Check) -> Result<Option<String>> {
    let is_concerned = |file: &String| paths::any_matches(&check.paths, file);
    let reaches_out = check.paths.iter().any(|it| paths::is_outside(it));
    let applies =
        check.paths.is_empty() || reaches_out || project.git.files()?.iter().any(is_concerned);
    Ok((!applies).then(|| format!("The \"paths\" of the check \"{}\" match no file, so no change runs it. They count from the project's root, and not from \"cwd\".", check.name)))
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

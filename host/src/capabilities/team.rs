//! Reads the project's roles and saved plans from `.opencode/pawl/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use workflow::config::KeptConfig;
use workflow::paths::TEAM_FOLDER;

use super::project::Project;
use super::schema::Schema;
use super::{config, sources, text, tools};

const LONGEST_ROLE: usize = 8000;
const PLAN_ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

macro_rules! templates {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../assets/plans/", $name, ".yaml")))),+] };
}

const TEMPLATES: [(&str, &str); 6] = templates!(
    "feature",
    "bug-fix",
    "refactor",
    "migration",
    "security-audit",
    "performance"
);

/// Each file with its name.
fn listed(root: &Path, folder: &str, endings: &[&str]) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(root.join(TEAM_FOLDER).join(folder));
    let named = |path: PathBuf| {
        let name = path.file_stem()?.to_str()?.to_lowercase();
        endings
            .contains(&path.extension()?.to_str()?)
            .then_some((name, path))
    };
    let paths = entries.into_iter().flatten().flatten().map(|it| it.path());
    let mut named: Vec<_> = paths.filter_map(named).collect();
    named.retain(|(name, _)| !name.starts_with('.') && name != "readme");
    named.sort();
    named
}

/// `pawl.json` with the project's roles, as a run keeps it.
pub fn settings(root: &Path) -> Result<KeptConfig> {
    let mut settings = config::read(root)?;
    let read = |(name, path): &(String, PathBuf)| {
        role(name, path).with_context(|| format!("The role in {}", path.display()))
    };
    let roles = listed(root, "roles", &["md"])
        .iter()
        .map(read)
        .collect::<Result<Vec<_>>>()?;
    if !roles.is_empty() {
        settings["roles"] = roles.into();
    }
    config::typed(&settings)
}

fn role(name: &str, path: &Path) -> Result<Value> {
    let source = text::read_lines(path)?;
    let (matter, body) = text::front_matter(&source);
    ensure!(
        body.len() <= LONGEST_ROLE,
        "it is longer than {LONGEST_ROLE} bytes"
    );
    let mut role =
        serde_norway::from_str::<Option<serde_json::Map<_, _>>>(matter)?.unwrap_or_default();
    role.shift_remove("description");
    role.extend([
        ("name".into(), name.into()),
        ("text".into(), body.trim().into()),
    ]);
    let role = role.into();
    Schema::new(tools::plan_fields()?["roles"]["items"].take())?.check(&role)?;
    Ok(role)
}

pub fn own_plans(root: &Path) -> Vec<String> {
    let plans = listed(root, "plans", &PLAN_ENDINGS);
    plans.into_iter().map(|(name, _)| name).collect()
}

/// As a list for a sentence.
pub fn plan_names(root: &Path) -> String {
    let mut names = BTreeSet::from(TEMPLATES.map(|(name, _)| name.to_owned()));
    names.extend(own_plans(root));
    Vec::from_iter(names).join(", ")
}

/// One of the project's, one of Pawl's, or a file in the project.
pub fn plan(Project { root, git }: &Project, name: &str) -> Result<Value> {
    let (wanted, plans) = (name.to_lowercase(), listed(root, "plans", &PLAN_ENDINGS));
    let has_ending = |ending: &&str| wanted.ends_with(&format!(".{ending}"));
    if let Some((_, path)) = plans.iter().find(|(own, _)| *own == wanted) {
        parse_plan(&path.to_string_lossy(), &text::read(path)?)
    } else if let Some((_, source)) = TEMPLATES.iter().find(|(own, _)| *own == wanted) {
        parse_plan(name, source)
    } else if PLAN_ENDINGS.iter().any(has_ending) {
        let file = sources::read(git, git, name.trim_start_matches('@'))?;
        parse_plan(name, &file.text)
    } else {
        let names = plan_names(root);
        bail!("There is no saved plan \"{name}\". There are: {names}.")
    }
}

pub fn parse_plan(name: &str, source: &str) -> Result<Value> {
    let mut plan: Value = match name.ends_with(".json") {
        true => config::parse(name, source, None)?,
        false => {
            serde_norway::from_str(source).with_context(|| format!("{name} is not valid YAML"))?
        }
    };
    tools::drop_nulls(&mut plan);
    let tasks = plan.get_mut("tasks").and_then(Value::as_array_mut);
    for task in tasks.into_iter().flatten().filter_map(Value::as_object_mut) {
        task.entry("tier").or_insert("cheap".into());
    }
    let fields = tools::plan_fields()?;
    let properties = json!({
        "name": { "type": "string" },
        "description": { "type": "string" },
        "tasks": fields["tasks"],
        "roles": fields["roles"],
        "contracts": fields["contracts"],
    });
    let schema = json!({ "type": "object", "properties": properties, "required": ["tasks"], "additionalProperties": false });
    Schema::new(schema)?.check(&plan).context(name.to_owned())?;
    Ok(plan)
}

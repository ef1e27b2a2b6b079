//! `init`, `update` and `config`.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::CstRootNode;
use serde_json::{Map, Value, json};

use super::generated::{self, State};
use super::record::{FOLDERS, Record};
use super::{binary, confirm, detect, has_terminal, legacy, models};
use crate::cli::say;
use crate::git::Git;
use crate::memory::Model;
use crate::project::{CONFIG_FILE, Project};
use crate::{config, sha256, text};

#[derive(clap::Args)]
pub struct InitOptions {
    /// Ask nothing: take the proposed checks, and OpenCode's own choice for a model that is not given.
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(clap::Args)]
pub struct ModelOptions {
    /// The model that plans, reviews and takes hard tasks, as provider/model.
    #[arg(long, value_parser = models::parse)]
    smart: Option<String>,
    /// The model that takes routine tasks, as provider/model.
    #[arg(long, value_parser = models::parse)]
    cheap: Option<String>,
}

pub fn init(options: &InitOptions) -> Result<()> {
    let here = dunce::canonicalize(env::current_dir()?)?;
    let project = Project::at(&here, &Git::top_level(&here)?);
    let path = project.root.join(CONFIG_FILE);
    // Everything that can be refused is settled before the first write.
    let (settings, source) = match path.symlink_metadata() {
        Ok(_) => existing_settings(
            &project,
            options,
            Record::read(&project).is_some_and(|it| it.config_sha256.is_some()),
        )?,
        Err(_) => new_settings(&project, options)?,
    };
    let binary = install(&project, &settings, source)?;
    if settings["checks"].as_object().is_none_or(Map::is_empty) {
        say(
            "There are no checks, so only the review will judge a change. Add some under \"checks\" in pawl.json.",
        );
    }
    if !options.yes && has_terminal() && settings["memory"]["enabled"] != false {
        let name = config::embedding_model(&settings)?;
        if let Err(error) = Model::load(&project.root, &name, &crate::cli::progress) {
            say(&format!(
                "Memory searches by keyword until it can get its model: {error:#}"
            ));
        }
    }
    if let Some(folder) = binary.parent().filter(|_| !binary::is_on_path()) {
        say(&format!(
            "To give commands such as `pawl status`, put {} on your PATH.",
            folder.display()
        ));
    }
    say(
        "Pawl is set up, and these files can be committed. Open OpenCode, pick the pawl agent and ask for a change.",
    );
    Ok(())
}

fn set_up_project() -> Result<Project> {
    let project = Project::here()?;
    let is_set_up = [CONFIG_FILE, generated::SCHEMA_PATH]
        .iter()
        .any(|file| project.root.join(file).exists());
    ensure!(is_set_up, "Pawl is not set up here. Run `pawl init`.");
    Ok(project)
}

pub fn update() -> Result<()> {
    let project = set_up_project()?;
    install(&project, &config::load(&project.root)?, None)?;
    say("Pawl's files are up to date. Restart OpenCode if any was written.");
    Ok(())
}

pub fn configure(
    ModelOptions {
        mut smart,
        mut cheap,
    }: ModelOptions,
) -> Result<()> {
    let project = set_up_project()?;
    config::load(&project.root)?;
    let asks = smart.is_none() && cheap.is_none();
    if asks {
        ensure!(
            has_terminal(),
            "There is no terminal to ask in. Pass --smart or --cheap."
        );
        models::ask(&mut smart, &mut cheap)?;
    }
    let chosen = [("smart", smart.as_deref()), ("cheap", cheap.as_deref())];
    let (settings, source) = with_models(
        &project,
        chosen
            .into_iter()
            .filter(|(_, model)| asks || model.is_some()),
    )?;
    install(&project, &settings, source).map(drop)
}

/// Writes `source` to pawl.json, and the generated files that nobody has edited. Gives the binary that they run.
fn install(
    project: &Project,
    settings: &Value,
    source: Option<String>,
) -> Result<std::path::PathBuf> {
    let path = project.root.join(CONFIG_FILE);
    let kept_folders = FOLDERS
        .into_iter()
        .filter(|folder| project.root.join(folder).exists())
        .map(String::from)
        .collect();
    let mut record = Record::read(project).unwrap_or(Record {
        config_sha256: None,
        kept_folders,
    });
    let files = generated::all(settings);
    let states = files
        .iter()
        .map(|file| generated::state(&project.root.join(&file.path)))
        .collect::<Result<Vec<_>>>()?;
    let foreign = files
        .iter()
        .zip(&states)
        .filter(|(_, state)| **state == State::Foreign)
        .map(|(file, _)| file.path.as_str());
    let foreign = foreign.collect::<Vec<_>>().join(", ");
    ensure!(
        foreign.is_empty(),
        "Pawl did not write {foreign}, and will not overwrite it. Move it away, then run this again."
    );

    let binary = binary::keep()?;
    project.prepare_state()?;
    fs::write(
        project.state("host-path"),
        binary.as_os_str().as_encoded_bytes(),
    )?;
    if let Some(source) = source {
        let is_as_written =
            fs::read(&path).map_or(true, |old| Some(sha256(&old)) == record.config_sha256);
        write(&path, source.as_bytes())?;
        record.config_sha256 = if is_as_written {
            Some(sha256(source.as_bytes()))
        } else {
            record.config_sha256
        };
        say(&format!("Wrote {CONFIG_FILE}"));
    }
    record.write(project)?;
    for (file, state) in files.iter().zip(states) {
        let path = project.root.join(&file.path);
        if state == State::Edited {
            say(&format!(
                "Kept {}, which you have edited, with any model that it names. Delete it and run `pawl update` for a fresh one.",
                file.path
            ));
        } else if state == State::Absent || text::read(&path)?.replace("\r\n", "\n") != file.content
        {
            write(&path, file.content.as_bytes())?;
            say(&format!("Wrote {}", file.path));
        }
    }
    Ok(binary)
}

/// The settings, and the file's new text where the flags change one that `init` wrote.
fn existing_settings(
    project: &Project,
    options: &InitOptions,
    is_ours: bool,
) -> Result<(Value, Option<String>)> {
    let settings = config::load(&project.root)?;
    let given = [
        ("smart", &options.models.smart),
        ("cheap", &options.models.cheap),
    ];
    let differing = given
        .into_iter()
        .filter_map(|(tier, model)| Some((tier, model.as_deref()?)));
    let differing: Vec<(&str, &str)> = differing
        .filter(|(tier, model)| settings["models"][tier] != *model)
        .collect();
    if differing.is_empty() {
        return Ok((settings, None));
    }
    if !is_ours {
        say(
            "Kept pawl.json, which init did not write here, so --smart and --cheap are not used. `pawl config` sets them.",
        );
        return Ok((settings, None));
    }
    with_models(
        project,
        differing
            .into_iter()
            .map(|(tier, model)| (tier, Some(model))),
    )
}

/// The file keeps its comments and its layout.
fn with_models<'a>(
    project: &Project,
    tiers: impl Iterator<Item = (&'a str, Option<&'a str>)>,
) -> Result<(Value, Option<String>)> {
    let path = project.root.join(CONFIG_FILE);
    let document = CstRootNode::parse(
        &if path.exists() {
            text::read(&path)?
        } else {
            "{}\n".into()
        },
        &config::syntax(),
    )?;
    let models = document.object_value_or_set().object_value_or_set("models");
    for (tier, model) in tiers {
        match (models.get(tier), model) {
            (Some(property), Some(model)) => property.set_value(model.into()),
            (Some(property), None) => property.remove(),
            (None, Some(model)) => drop(models.append(tier, model.into())),
            (None, None) => {}
        }
    }
    let source = document.to_string();
    Ok((config::parse(CONFIG_FILE, &source, None)?, Some(source)))
}

fn new_settings(project: &Project, options: &InitOptions) -> Result<(Value, Option<String>)> {
    let asks = !options.yes;
    ensure!(
        !asks || has_terminal(),
        "init has questions, and there is no terminal to ask them in. Pass --yes."
    );
    let (mut old, dropped) = legacy::read(&project.root)?
        .inspect(|_| say(&format!("Taking over {}", legacy::FILE)))
        .unzip();
    dropped
        .into_iter()
        .flatten()
        .for_each(|line| say(&format!("  dropped {line}")));
    let mut taken = |key: &str| match old
        .as_mut()
        .and_then(|old| old.as_object_mut()?.shift_remove(key))
    {
        Some(Value::Object(fields)) => fields,
        _ => Map::new(),
    };
    let (old_models, mut checks) = (taken("models"), taken("checks"));

    let model = |flag: &Option<String>, tier| {
        flag.clone().or(old_models
            .get(tier)
            .and_then(Value::as_str)
            .map(String::from))
    };
    let (mut smart, mut cheap) = (
        model(&options.models.smart, "smart"),
        model(&options.models.cheap, "cheap"),
    );
    if asks {
        models::ask(&mut smart, &mut cheap)?;
    }
    for (name, command) in detect::checks(&project.git) {
        let is_known = checks.contains_key(&name) || checks.values().any(|known| *known == command);
        if !is_known && (!asks || confirm(&format!("Run `{command}` on every change?"), true)?) {
            say(&format!("Check \"{name}\": {command}"));
            checks.insert(name, command.into());
        }
    }

    let chosen = [("smart", smart), ("cheap", cheap)]
        .into_iter()
        .filter_map(|(tier, model)| Some((tier.into(), model?.into())));
    let mut settings = Map::from_iter([
        (
            "$schema".to_owned(),
            json!(format!("./{}", generated::SCHEMA_PATH)),
        ),
        ("models".to_owned(), Value::Object(chosen.collect())),
        ("checks".to_owned(), Value::Object(checks)),
    ]);
    if let Some(worktree) = detect::worktree(&project.git)
        && (!asks
            || confirm(
                &format!("Prepare the worktrees of parallel tasks with {worktree}?"),
                true,
            )?)
    {
        say(&format!("Worktrees: {worktree}"));
        settings.insert("worktree".into(), worktree);
    }
    settings.extend(
        old.iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(key, value)| (key.clone(), value.clone())),
    );
    let source = serde_json::to_string_pretty(&settings)? + "\n";
    Ok((Value::Object(settings), Some(source)))
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    let create = || {
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(path, content))
    };
    create().with_context(|| format!("Can't write {}", path.display()))
}

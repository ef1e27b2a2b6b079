//! `init`, `update` and `config`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use workflow::config::{KeptConfig, Tier};
use workflow::paths::SCHEMA_FILE;
use workflow::text::name;

use super::generated::{self, State};
use super::opencode::parse_model;
use super::prompts::{ask_models, confirm, has_terminal};
use super::proposals::Proposals;
use super::record::{FOLDERS, Record};
use super::{binary, formatters, legacy};
use crate::capabilities::config;
use crate::capabilities::detect;
use crate::capabilities::git::{Git, version};
use crate::capabilities::memory::Model;
use crate::capabilities::programs;
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::spelling;
use crate::capabilities::terminal::{progress, say};
use crate::capabilities::text::sha256;

#[derive(clap::Args)]
pub struct InitOptions {
    /// Ask nothing, and take the proposed checks.
    #[arg(long, short)]
    yes: bool,
    /// Take the proposed checks without trying them.
    #[arg(long)]
    skip_trial: bool,
    #[command(flatten)]
    models: ModelOptions,
}

#[derive(clap::Args)]
pub struct ModelOptions {
    /// OpenCode's provider/model for plans, reviews and hard tasks.
    #[arg(long, value_parser = parse_model)]
    smart: Option<String>,
    /// OpenCode's provider/model for routine tasks.
    #[arg(long, value_parser = parse_model)]
    cheap: Option<String>,
}

impl ModelOptions {
    fn tiers(&self) -> Vec<(Tier, Option<&str>)> {
        vec![
            (Tier::Smart, self.smart.as_deref()),
            (Tier::Cheap, self.cheap.as_deref()),
        ]
    }
}

pub fn init(options: &InitOptions) -> Result<()> {
    version::require_recent()?;
    let here = spelling::here()?;
    let project = Project::at(&here, &Git::top_level(&here)?);
    let path = project.root.join(CONFIG_FILE);
    // Everything that can be refused is settled before the first write.
    generated::require_room(&project)?;
    let mut proposals = Proposals::new(&project, !options.yes, !options.skip_trial);
    let source = match path.symlink_metadata() {
        Ok(_) => changed_settings(&project, &options.models),
        Err(_) => new_settings(&project, options, &mut proposals).map(Some),
    };
    let installed = source.and_then(|it| install(&project, it));
    let installed = installed.and_then(|it| proposals.try_with_own_files().map(|()| it));
    proposals.finish()?;
    let (config, binary) = installed?;
    if config.checks.is_empty() {
        say(
            "There are no checks, so only the review will judge a change, and nothing will verify. Add some under \"checks\" in pawl.json; Pawl offers one when a change brings a test runner.",
        );
    }
    if !options.yes
        && has_terminal()
        && config.memory.enabled
        && let Err(error) = Model::load(&project.root, &config.memory.embedding_model, &progress)
    {
        say(&format!(
            "Memory searches by keyword until it can get its model: {error:#}"
        ));
    }
    if let Some(folder) = binary.parent().filter(|_| !binary::is_on_path()) {
        say(&format!(
            "To give commands such as `pawl status`, put {} on your PATH.",
            folder.display()
        ));
    }
    let installed = ["opencode", "claude"].map(programs::is_installed);
    if installed == [false, false] {
        say(&format!(
            "No assistant is on PATH. {}",
            programs::HOW_TO_INSTALL
        ));
    }
    let start = match installed {
        [true, false] => "Open OpenCode, pick the pawl agent",
        [false, true] => "Run `pawl claude`",
        _ => "Run `pawl claude`, or open OpenCode and pick the pawl agent,",
    };
    say(&format!(
        "Pawl is set up, and these files can be committed. {start} and ask for a change."
    ));
    Ok(())
}

fn set_up_project() -> Result<Project> {
    let project = Project::here()?;
    let is_set_up = [CONFIG_FILE, SCHEMA_FILE]
        .iter()
        .any(|file| project.root.join(file).exists());
    ensure!(is_set_up, "Pawl is not set up here. Run `pawl init`.");
    Ok(project)
}

pub fn update() -> Result<()> {
    version::require_recent()?;
    install(&set_up_project()?, None)?;
    say("Pawl's files are up to date. Restart OpenCode if any was written.");
    Ok(())
}

pub fn configure(mut models: ModelOptions) -> Result<()> {
    let project = set_up_project()?;
    config::load(&project.root)?;
    let asks = models.smart.is_none() && models.cheap.is_none();
    if asks {
        ensure!(
            has_terminal(),
            "There is no terminal to ask in. Pass --smart or --cheap."
        );
        ask_models(&mut models.smart, &mut models.cheap)?;
    }
    let mut chosen = models.tiers();
    chosen.retain(|(_, model)| asks || model.is_some());
    install(&project, Some(with_models(&project, &chosen)?)).map(drop)
}

/// Writes `source` to pawl.json, and the generated files that nobody has edited. Gives the config
/// that now holds, and the binary that they run.
fn install(project: &Project, source: Option<String>) -> Result<(KeptConfig, PathBuf)> {
    let config = match &source {
        Some(source) => config::typed(&config::parse(CONFIG_FILE, source, None)?)?,
        None => config::load(&project.root)?,
    };
    let path = project.root.join(CONFIG_FILE);
    let mut kept_folders = Vec::from(FOLDERS.map(String::from));
    kept_folders.retain(|folder| project.root.join(folder).exists());
    let mut record = Record::read(project).unwrap_or(Record {
        config_sha256: None,
        kept_folders,
    });
    generated::require_room(project)?;

    let binary = binary::keep()?;
    project.prepare_state()?;
    let host_path = binary.as_os_str().as_encoded_bytes();
    fs::write(project.state("host-path"), host_path)?;
    project.git.upgrade_refs()?;
    let mut written = Vec::new();
    let is_as_written =
        fs::read(&path).map_or(true, |old| Some(sha256(&old)) == record.config_sha256);
    if let Some(source) = &source {
        write(&path, source.as_bytes())?;
        say(&format!("Wrote {CONFIG_FILE}"));
        written.extend(is_as_written.then(|| CONFIG_FILE.to_owned()));
    }
    record.write(project)?;
    for file in generated::all(&config) {
        let path = project.root.join(&file.path);
        let state = generated::state(&path)?;
        if state == State::Edited {
            say(&format!(
                "Kept {}, which you have edited, with any model that it names. Delete it and run `pawl update` for a fresh one.",
                file.path
            ));
        } else if state == State::Absent || !generated::is_current(&path, &file.content)? {
            write(&path, file.content.as_bytes())?;
            say(&format!("Wrote {}", file.path));
            written.push(file.path);
        }
    }
    formatters::apply(project, &written)?;
    if source.is_some() && is_as_written {
        record.config_sha256 = Some(sha256(&fs::read(&path)?));
        record.write(project)?;
    }
    Ok((config, binary))
}

/// The file's new text, where the flags change one that `init` wrote.
fn changed_settings(project: &Project, models: &ModelOptions) -> Result<Option<String>> {
    let config = config::load(&project.root)?;
    let mut differing = models.tiers();
    differing.retain(|(tier, model)| {
        let is_set = matches!(config.candidates(*tier), [only] if Some(&*only.model) == *model);
        model.is_some() && !is_set
    });
    if differing.is_empty() {
        return Ok(None);
    }
    if Record::read(project).is_none_or(|it| it.config_sha256.is_none()) {
        say(
            "Kept pawl.json, which init did not write here, so --smart and --cheap are not used. `pawl config` sets them.",
        );
        return Ok(None);
    }
    with_models(project, &differing).map(Some)
}

fn with_models(project: &Project, tiers: &[(Tier, Option<&str>)]) -> Result<String> {
    config::edited(&project.root, "models", |models| {
        for &(tier, model) in tiers {
            match (models.get(&name(tier)), model) {
                (Some(property), Some(model)) => property.set_value(model.into()),
                (Some(property), None) => property.remove(),
                (None, Some(model)) => drop(models.append(&name(tier), model.into())),
                (None, None) => {}
            }
        }
    })
}

fn new_settings(
    project: &Project,
    options: &InitOptions,
    proposals: &mut Proposals,
) -> Result<String> {
    let asks = proposals.asks;
    ensure!(
        !asks || has_terminal(),
        "init has questions, and there is no terminal to ask them in. Pass --yes."
    );
    let mut old = Map::new();
    if let Some((Value::Object(settings), dropped)) = legacy::read(&project.root)? {
        say(&format!("Taking over {}", legacy::FILE));
        for line in dropped {
            say(&format!("  dropped {line}"));
        }
        old = settings;
    }
    let mut taken = |key: &str| match old.shift_remove(key) {
        Some(Value::Object(fields)) => fields,
        _ => Map::new(),
    };
    let (old_models, mut checks) = (taken("models"), taken("checks"));
    let old_model = |tier| Some(old_models.get(tier)?.as_str()?.to_owned());
    let mut smart = options.models.smart.clone().or(old_model("smart"));
    let mut cheap = options.models.cheap.clone().or(old_model("cheap"));
    // Claude Code has models of its own for the tiers.
    if asks && programs::expects_opencode() {
        ask_models(&mut smart, &mut cheap)?;
    }
    proposals.settle(&mut checks)?;

    let chosen = [("smart", smart), ("cheap", cheap)]
        .into_iter()
        .filter_map(|(tier, model)| Some((tier.into(), model?.into())));
    let mut settings = Map::new();
    let schema = format!("./{}", SCHEMA_FILE);
    settings.insert("$schema".into(), schema.into());
    settings.insert("models".into(), Value::Object(chosen.collect()));
    settings.insert("checks".into(), checks.into());
    if let Some(worktree) = detect::worktree(&project.git)? {
        let question = format!("Prepare the worktrees of parallel tasks with {worktree}?");
        if !asks || confirm(&question, true)? {
            say(&format!("Worktrees: {worktree}"));
            settings.insert("worktree".into(), worktree);
        }
    }
    settings.extend(old);
    Ok(serde_json::to_string_pretty(&settings)? + "\n")
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    let create = || {
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(path, content))
    };
    create().with_context(|| format!("Can't write {}", path.display()))
}

//! `pawl doctor`: each thing that a run depends on, tried for real, with its fix.

use anyhow::{Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use workflow::config::{Check, Config, Tier};
use workflow::model::CheckStatus;
use workflow::text::duration;

use super::validate;
use crate::capabilities::channel::CommandLine;
use crate::capabilities::effects::checks;
use crate::capabilities::git::version;
use crate::capabilities::memory::Model;
use crate::capabilities::project::{CONFIG_FILE, Project};
use crate::capabilities::store::Store;
use crate::capabilities::terminal::{progress, say, say_json};
use crate::capabilities::{config, programs, text};
use crate::claude;
use crate::machine::App;
use crate::setup::{self, opencode};

/// The oldest that have been tried.
const OPENCODES: [[u32; 2]; 2] = [[1, 19], [2, 2]];
const ORCHESTRATOR: &str = ".opencode/agents/pawl.md";

#[derive(Serialize)]
struct Finding {
    name: String,
    ok: bool,
    detail: String,
    fix: Option<&'static str>,
}

struct Doctor {
    json: bool,
    findings: Vec<Finding>,
}

impl Doctor {
    fn note(&mut self, name: &str, outcome: Result<String>, fix: &'static str) -> bool {
        let ok = outcome.is_ok();
        let detail = outcome.unwrap_or_else(|error| format!("{error:#}"));
        let shown = text::line(&detail, 600);
        match ok {
            _ if self.json => {}
            true => say(&format!("ok   {name}: {shown}")),
            false => say(&format!("FAIL {name}: {shown}\n     Fix: {fix}")),
        }
        self.findings.push(Finding {
            name: name.into(),
            ok,
            detail,
            fix: (!ok).then_some(fix),
        });
        ok
    }
}

pub fn doctor(json: bool) -> Result<bool> {
    let (project, findings) = (Project::here(), Vec::new());
    let mut doctor = Doctor { json, findings };
    let fix = "Install git 2.38 or later, and run this in a repository.";
    doctor.note("git", git(&project), fix);
    let fix = programs::HOW_TO_INSTALL;
    let has_opencode =
        programs::expects_opencode() && doctor.note("opencode", opencode_version(), fix);
    let has_claude = programs::is_installed("claude")
        && doctor.note("claude", claude::version(), "Run `claude update`.");
    if let Ok(project) = project {
        examine(&mut doctor, &project, has_opencode, has_claude);
    }
    let is_well = doctor.findings.iter().all(|it| it.ok);
    if json {
        say_json(&json!({ "ok": is_well, "checks": doctor.findings }));
    }
    Ok(is_well)
}

fn examine(doctor: &mut Doctor, project: &Project, has_opencode: bool, has_claude: bool) {
    let fix = "Upgrade Pawl if it is newer. Otherwise restore .pawl/pawl.db, or move it aside.";
    let valid = match doctor.note("database", database(project), fix) {
        true => App::look(project.clone()).and_then(|app| validate::project(&app)),
        false => config::load(&project.root).map(drop),
    };
    let fix = "Mend that file, and check it with `pawl validate`.";
    doctor.note("config", valid.map(|()| "valid".into()), fix);
    let Ok(config) = config::load(&project.root) else {
        return;
    };
    let fix = "Run `pawl update`, or `pawl init` in a new project.";
    let is_claudes_alone =
        has_claude && setup::has_none(project) && project.root.join(CONFIG_FILE).exists();
    let files = match is_claudes_alone {
        true => Ok("`pawl claude` needs none, and `pawl update` adds those for OpenCode".into()),
        false => setup::audit(project, &config),
    };
    doctor.note("files", files, fix);
    if has_claude {
        let fix = "Change that setting of Claude Code's, or ask whoever manages it.";
        doctor.note("claude settings", claude::examine(project, &config), fix);
    }
    if has_opencode && !is_claudes_alone {
        let probe = opencode::probe(&project.root);
        let fix = "Delete .opencode/plugins/pawl.js, run `pawl update`, and see that no setting turns plugins off.";
        doctor.note("plugin", plugin(&probe), fix);
        let models = probe.and_then(|(_, known)| models(project, &config, &known));
        let fix = "Sign in with `opencode auth login`, or pick others with `pawl config`.";
        doctor.note("models", models, fix);
    }
    if config.checks.is_empty() {
        let none = "there are none, so only the review judges a change, and nothing verifies; add some in pawl.json";
        doctor.note("checks", Ok(none.into()), "");
    }
    for check in &config.checks {
        let name = format!("check {}", check.name);
        let fix = "Make it pass, or change its command in pawl.json. Until then, each run asks you to waive it.";
        doctor.note(&name, run_check(project, check), fix);
    }
    let fix = "Run this again with a network and with npm on PATH. Until then memory searches by keyword.";
    doctor.note("embeddings", embeddings(project, &config), fix);
}

fn plugin(probe: &Result<(Option<String>, Vec<String>)>) -> Result<String> {
    match probe {
        Ok((Some(word), _)) if word == "ok" => {
            Ok("OpenCode loads it, and it reaches its host".into())
        }
        Ok((Some(trouble), _)) => bail!("{trouble}"),
        Ok((None, _)) => {
            bail!("OpenCode did not load .opencode/plugins/pawl.js, so nothing is guarded")
        }
        Err(error) => bail!("{error:#}"),
    }
}

fn git(project: &Result<Project>) -> Result<String> {
    let said = version::require_recent()?;
    project.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    Ok(said)
}

fn opencode_version() -> Result<String> {
    let said = opencode::version()?;
    let fits = |own: [u32; 2]| OPENCODES.iter().any(|it| own[0] == it[0] && own >= *it);
    ensure!(
        text::version_in(&said).is_some_and(fits),
        "it is {said}, and Pawl needs 1.19 or 2.2, or a later 1 or 2"
    );
    Ok(said)
}

fn database(project: &Project) -> Result<String> {
    if !project.database().exists() {
        return Ok("there is none yet".into());
    }
    let store = Store::open(&project.database())?;
    let findings: Vec<String> = store.values("PRAGMA integrity_check(5)", [])?;
    ensure!(findings == ["ok"], "it is damaged: {}", findings.join("; "));
    Ok(format!("sound. Runs: {}", store.runs(u32::MAX)?.len()))
}

fn models(project: &Project, config: &Config, known: &[String]) -> Result<String> {
    let is_known = |name: &str| known.iter().any(|it| it == name);
    // Once it is edited, `pawl config` no longer changes the orchestrator's file.
    let agent = text::read_lines(&project.root.join(ORCHESTRATOR)).unwrap_or_default();
    let matter: Value = serde_norway::from_str(text::front_matter(&agent).0).unwrap_or_default();
    if let Some(model) = matter["model"].as_str()
        && config::model(config, Tier::Smart) != Some(model)
        && !is_known(model)
    {
        bail!("OpenCode does not know {model}, which {ORCHESTRATOR} names");
    }
    let candidates = config.models.smart.iter().chain(&config.models.cheap);
    let mut named: Vec<&str> = candidates.map(|it| it.model.as_str()).collect();
    named.push(&config.adversary_model);
    named.retain(|name| name.contains('/'));
    let missing = Vec::from_iter(named.iter().copied().filter(|it| !is_known(it))).join(", ");
    ensure!(missing.is_empty(), "OpenCode does not know {missing}");
    ensure!(!known.is_empty(), "OpenCode has none");
    Ok(match named.is_empty() {
        true => "OpenCode's own choice".into(),
        false => named.join(", "),
    })
}

fn run_check(project: &Project, check: &Check) -> Result<String> {
    let (result, _) = checks::run_one(project, &project.git, check, None, &CommandLine::default())?;
    let (command, output) = (&check.run, &result.output);
    let (_, tail) = output.split_at(output.ceil_char_boundary(output.len().saturating_sub(300)));
    match result.status {
        CheckStatus::Passed => {
            let warning = validate::never_applies(project, check)?.map(|it| format!(". {it}"));
            Ok(format!(
                "passes in {}{}",
                duration(result.millis.into()),
                warning.unwrap_or_default()
            ))
        }
        CheckStatus::Failed if !result.failed_tests().is_empty() => {
            bail!("`{command}` fails today: {}", result.basis())
        }
        CheckStatus::Failed => bail!("`{command}` fails today: {tail}"),
        CheckStatus::TimedOut => bail!("`{command}` timed out after {} s", check.timeout_seconds),
    }
}

fn embeddings(project: &Project, config: &Config) -> Result<String> {
    if !config.memory.enabled {
        return Ok("memory is off".into());
    }
    let name = &config.memory.embedding_model;
    Model::load(&project.root, name, &progress)?.embed("a sample")?;
    Ok(name.clone())
}

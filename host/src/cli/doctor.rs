//! `pawl doctor`: each thing that a run depends on, tried for real, with its fix.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{progress, say, say_json, validate};
use crate::app::App;
use crate::effects::provision::Move;
use crate::effects::{Unattended, process};
use crate::memory::Model;
use crate::project::Project;
use crate::setup::{self, opencode};
use crate::store::Store;
use crate::{config, text};

/// The oldest that have been tried.
const OPENCODES: [[u32; 2]; 2] = [[1, 19], [2, 2]];
const ORCHESTRATOR: &str = ".opencode/agents/pawl.md";
const OLDEST_GIT: [u32; 2] = [2, 38];

struct Doctor {
    json: bool,
    results: Vec<Value>,
}

impl Doctor {
    fn note(&mut self, name: &str, fix: &str, outcome: Result<String>) -> bool {
        let is_ok = outcome.is_ok();
        let detail = outcome.unwrap_or_else(|error| format!("{error:#}"));
        if !self.json {
            let fix = if is_ok {
                String::new()
            } else {
                format!("\n     Fix: {fix}")
            };
            say(&format!(
                "{} {name}: {}{fix}",
                if is_ok { "ok  " } else { "FAIL" },
                text::line(&detail, 600)
            ));
        }
        self.results.push(
            json!({ "name": name, "ok": is_ok, "detail": detail, "fix": (!is_ok).then_some(fix) }),
        );
        is_ok
    }
}

pub fn doctor(json: bool) -> Result<bool> {
    let mut doctor = Doctor {
        json,
        results: Vec::new(),
    };
    let project = Project::here();
    doctor.note(
        "git",
        "Install git 2.38 or later, and run this in a repository.",
        git(&project),
    );
    let has_opencode = doctor.note(
        "opencode",
        "Run `npm install -g @opencode/cli`.",
        opencode_version(),
    );
    if let Ok(project) = project {
        examine(&mut doctor, &project, has_opencode);
    }
    let is_well = doctor.results.iter().all(|result| result["ok"] == true);
    if json {
        say_json(&json!({ "ok": is_well, "checks": doctor.results }));
    }
    Ok(is_well)
}

fn examine(doctor: &mut Doctor, project: &Project, has_opencode: bool) {
    let is_stored = doctor.note(
        "database",
        "Upgrade Pawl if it is newer. Otherwise restore .pawl/pawl.db, or move it aside.",
        database(project),
    );
    let valid = if is_stored {
        App::look(Project::at(&project.root, &project.git.top))
            .and_then(|app| validate::project(&app))
    } else {
        config::load(&project.root).map(drop)
    };
    doctor.note(
        "config",
        "Mend that file, and check it with `pawl validate`.",
        valid.map(|()| "valid".into()),
    );
    let Ok(settings) = config::load(&project.root) else {
        return;
    };
    doctor.note(
        "files",
        "Run `pawl update`, or `pawl init` in a new project.",
        setup::audit(project, &settings),
    );
    if has_opencode {
        let probe = opencode::probe(&project.root);
        let loaded = probe
            .as_ref()
            .map_err(|error| anyhow::anyhow!("{error:#}"))
            .and_then(|(word, _)| match word.as_deref() {
                Some("ok") => Ok("OpenCode loads it, and it reaches its host".into()),
                Some(trouble) => bail!("{trouble}"),
                None => {
                    bail!("OpenCode did not load .opencode/plugins/pawl.js, so nothing is guarded")
                }
            });
        doctor.note(
            "plugin",
            "Delete .opencode/plugins/pawl.js, run `pawl update`, and see that no setting turns plugins off.",
            loaded,
        );
        doctor.note(
            "models",
            "Sign in with `opencode auth login`, or pick others with `pawl config`.",
            probe.and_then(|(_, known)| models(project, &settings, &known)),
        );
    }
    let checks = settings["checks"].as_object().cloned().unwrap_or_default();
    if checks.is_empty() {
        doctor.note(
            "checks",
            "",
            Ok("there are none, so only the review judges a change; add some in pawl.json".into()),
        );
    }
    for (name, check) in &checks {
        doctor.note(
            &format!("check {name}"),
            "Make it pass, or change its command in pawl.json.",
            run_check(project, check),
        );
    }
    let fix = "Run this again with a network and with npm on PATH. Until then memory searches by keyword.";
    doctor.note("embeddings", fix, embeddings(project, &settings));
}

fn version_in(text: &str) -> Option<[u32; 2]> {
    let mut numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|part| part.parse().ok());
    Some([numbers.next()?, numbers.next()?])
}

fn git(project: &Result<Project>) -> Result<String> {
    let said = String::from_utf8(
        Command::new("git")
            .arg("--version")
            .output()
            .context("git is not on PATH")?
            .stdout,
    )?;
    ensure!(
        version_in(&said) >= Some(OLDEST_GIT),
        "{} is too old",
        said.trim()
    );
    project
        .as_ref()
        .map(|_| said.trim().into())
        .map_err(|error| anyhow::anyhow!("{error:#}"))
}

fn opencode_version() -> Result<String> {
    let said = opencode::version()?;
    let fits = |version: [u32; 2]| {
        OPENCODES
            .iter()
            .any(|oldest| version[0] == oldest[0] && version >= *oldest)
    };
    ensure!(
        version_in(&said).is_some_and(fits),
        "it is {said}, and Pawl needs 1.19 or 2.2, or a later 1 or 2"
    );
    Ok(said)
}

fn database(project: &Project) -> Result<String> {
    if !project.database().exists() {
        return Ok("there is none yet".into());
    }
    let store = Store::open(&project.database())?;
    let findings: Vec<String> = store.rows("PRAGMA integrity_check(5)", [], |row| row.get(0))?;
    ensure!(findings == ["ok"], "it is damaged: {}", findings.join("; "));
    Ok(format!("sound. Runs: {}", store.runs(u32::MAX)?.len()))
}

fn models(project: &Project, settings: &Value, known: &[String]) -> Result<String> {
    // Once it is edited, `pawl config` no longer changes the orchestrator's file.
    let agent = text::read(&project.root.join(ORCHESTRATOR))
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let matter: Value = serde_norway::from_str(text::front_matter(&agent).0).unwrap_or_default();
    if let Some(model) = matter["model"]
        .as_str()
        .filter(|model| config::model(settings, "smart") != Some(model))
    {
        ensure!(
            known.iter().any(|it| it == model),
            "OpenCode does not know {model}, which {ORCHESTRATOR} names"
        );
    }
    let tiers = ["smart", "cheap"]
        .map(|tier| &settings["models"][tier])
        .into_iter()
        .chain([&settings["adversary_model"]]);
    let all = tiers.flat_map(|tier| {
        tier.as_array()
            .map_or(std::slice::from_ref(tier), Vec::as_slice)
    });
    let named: Vec<&str> = all
        .filter_map(|it| it.as_str().or(it["model"].as_str()))
        .filter(|name| name.contains('/'))
        .collect();
    let missing: Vec<&str> = named
        .iter()
        .copied()
        .filter(|name| !known.iter().any(|it| it == name))
        .collect();
    ensure!(
        missing.is_empty(),
        "OpenCode does not know {}",
        missing.join(", ")
    );
    ensure!(!known.is_empty(), "OpenCode has none");
    Ok(if named.is_empty() {
        "OpenCode's own choice".into()
    } else {
        named.join(", ")
    })
}

fn run_check(project: &Project, check: &Value) -> Result<String> {
    let command = check.as_str().or(check["run"].as_str()).unwrap_or_default();
    let (folder, seconds) = (
        project.root.join(check["cwd"].as_str().unwrap_or_default()),
        check["timeout_seconds"].as_u64().unwrap_or(600),
    );
    let finished = process::run(
        command,
        &folder,
        &Move::new(&project.git, &project.git),
        Duration::from_secs(seconds),
        &Unattended::default(),
    )?;
    ensure!(
        !finished.timed_out,
        "`{command}` timed out after {seconds} s"
    );
    let tail = &finished.output[finished
        .output
        .ceil_char_boundary(finished.output.len().saturating_sub(300))..];
    ensure!(finished.code == Some(0), "`{command}` fails today: {tail}");
    Ok(format!("passes in {:.1} s", finished.took.as_secs_f32()))
}

fn embeddings(project: &Project, settings: &Value) -> Result<String> {
    if settings["memory"]["enabled"] == false {
        return Ok("memory is off".into());
    }
    let name = config::embedding_model(settings)?;
    Model::load(&project.root, &name, &progress)?.embed("a trial")?;
    Ok(name)
}

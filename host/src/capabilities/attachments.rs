//! What the person attaches to a message. It reaches only the orchestrator, so Pawl keeps it in
//! `.pawl/attached/`, where a brief can name it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::clock::age;
use super::git::Git;
use super::project::Project;
use super::text::sha256;

const FOLDER: &str = ".pawl/attached";
const MOST_LISTED: usize = 10;
const LONGEST_NAME: usize = 60;

#[derive(Deserialize)]
pub struct Attachment {
    name: String,
    /// Where its bytes are just now.
    path: PathBuf,
}

/// A message's folder is named for its number and its session.
fn tag(session: &str) -> String {
    format!("{:.8}", sha256(session.as_bytes()))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().to_string_lossy().into_owned()));
    names.sort();
    names
}

pub fn keep(project: &Project, session: &str, message: u64, all: &[Attachment]) -> Result<()> {
    let folder = project
        .root
        .join(FOLDER)
        .join(format!("{message}-{}", tag(session)));
    for (number, Attachment { name, path }) in (1..).zip(all) {
        let plain = name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !".-".contains(c),
            "_",
        );
        let (_, end) = plain.split_at(plain.len().saturating_sub(LONGEST_NAME));
        fs::create_dir_all(&folder)?;
        let copy = folder.join(format!("{number}-{end}"));
        fs::copy(path, copy).with_context(|| format!("Can't keep the attachment {name}"))?;
    }
    Ok(())
}

/// Each with its message's number and its session's tag, the latest last.
fn all(project: &Project) -> Vec<(u64, String, String)> {
    let (root, mut all) = (project.root.join(FOLDER), Vec::new());
    for folder in names_in(&root) {
        let (number, session) = folder.split_once('-').unwrap_or_default();
        let file = |name| {
            (
                number.parse().unwrap_or(0),
                session.into(),
                format!("{FOLDER}/{folder}/{name}"),
            )
        };
        all.extend(names_in(&root.join(&folder)).into_iter().map(file));
    }
    all.sort();
    all
}

/// `wit/core/capabilities.wit` describes it as `attached`.
pub fn list(project: &Project, session: &str, messages: &[u64]) -> Vec<String> {
    let mut all = all(project);
    all.retain(|(number, owner, _)| messages.contains(number) || *owner == tag(session));
    let older = all.len().saturating_sub(MOST_LISTED);
    all.into_iter().skip(older).map(|(.., path)| path).collect()
}

/// Gives a worktree those that its agent's brief names.
pub fn bring(project: &Project, worktree: &Git, brief: &str) -> Result<()> {
    for (.., path) in all(project)
        .iter()
        .filter(|(.., path)| brief.contains(path))
    {
        let copy = worktree.root().join(path);
        if !copy.exists() {
            copy.parent().map(fs::create_dir_all).transpose()?;
            fs::copy(project.root.join(path), copy)?;
        }
    }
    Ok(())
}

/// Removes those that are older than this, but for the ones of these messages.
pub fn prune(project: &Project, older_than: Duration, spared: &[u64]) -> Result<()> {
    for (number, session, _) in all(project) {
        let folder = project
            .root
            .join(FOLDER)
            .join(format!("{number}-{session}"));
        if folder.exists() && age(folder.metadata()) >= older_than && !spared.contains(&number) {
            fs::remove_dir_all(folder)?;
        }
    }
    Ok(())
}

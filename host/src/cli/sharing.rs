//! Memories as markdown files. Each version that went to a file or came from it is on record, which tells an edited
//! file from one that is only out of date.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::memory::{call, send};
use crate::app::App;
use crate::targets::physical;
use crate::tools::Tools;
use crate::{sha256, text};

/// A memory, as the tool and a markdown file both have it.
#[derive(Serialize, Deserialize, PartialEq, Default)]
#[serde(default)]
struct Entry {
    title: String,
    category: Option<String>,
    tags: Vec<String>,
    files: Vec<String>,
    content: String,
}

#[derive(Deserialize)]
struct Stored {
    id: String,
    #[serde(flatten)]
    entry: Entry,
}

impl Entry {
    fn digest(&self) -> String {
        sha256(json!(self).to_string().as_bytes())
    }
}

/// A file's memory, and the versions that both have held.
#[derive(Default)]
struct Link {
    memory: String,
    shared: Vec<String>,
}

impl Link {
    fn knows(&self, entry: &Entry) -> bool {
        self.shared.contains(&entry.digest())
    }
}

fn links(app: &App) -> Result<HashMap<PathBuf, Link>> {
    let mut links = HashMap::<PathBuf, Link>::new();
    let query = "SELECT path, memory, digest FROM exports ORDER BY rowid";
    for (path, memory, digest) in app
        .store()
        .rows(query, [], |row| <(String, String, String)>::try_from(row))?
    {
        let link = links.entry(app.project().root.join(path)).or_default();
        link.memory = memory;
        link.shared.push(digest);
    }
    Ok(links)
}

fn link(app: &App, path: &Path, memory: &str, entry: &Entry) -> Result<()> {
    let path = path
        .strip_prefix(&app.project().root)
        .unwrap_or(path)
        .to_string_lossy();
    app.store().write(
        "REPLACE INTO exports (path, memory, digest) VALUES (?, ?, ?)",
        [&*path, memory, &entry.digest()],
    )
}

fn stored(app: &App) -> Result<Vec<Stored>> {
    Ok(serde_json::from_value(
        call(app, &json!({ "action": "list" }))?["results"].take(),
    )?)
}

fn free_path(folder: &Path, entry: &Entry, is_free: impl Fn(&PathBuf) -> bool) -> Option<PathBuf> {
    let words: Vec<&str> = entry
        .title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let slug: String = if words.is_empty() {
        "memory".into()
    } else {
        words.join("-").to_lowercase().chars().take(60).collect()
    };
    (1..)
        .map(|number| {
            folder.join(if number == 1 {
                format!("{slug}.md")
            } else {
                format!("{slug}-{number}.md")
            })
        })
        .find(is_free)
}

pub fn export(app: &App, named: &Path) -> Result<String> {
    fs::create_dir_all(named).with_context(|| format!("Can't create {}", named.display()))?;
    let (folder, mut memories, mut links) =
        (dunce::canonicalize(named)?, stored(app)?, links(app)?);
    memories.retain(|memory| memory.entry.tags != ["run-summary"]);
    links.retain(|path, _| path.starts_with(&folder));
    let shown = |path: &Path| {
        named
            .join(path.strip_prefix(&folder).unwrap_or(path))
            .display()
            .to_string()
    };
    let mut said = String::new();
    for (path, link) in links
        .iter()
        .filter(|(_, link)| memories.iter().all(|memory| memory.id != link.memory))
    {
        if parse(path).is_ok_and(|entry| link.knows(&entry)) {
            fs::remove_file(path)?;
            said += &format!("Removed {}, as {} was deleted.\n", shown(path), link.memory);
        }
    }
    for Stored { id, entry } in memories.iter().rev() {
        let own = links
            .iter()
            .filter(|(_, link)| link.memory == *id)
            .max_by_key(|(path, _)| path.exists());
        let is_free = |path: &PathBuf| {
            !links.contains_key(path)
                && (!path.exists() || parse(path).is_ok_and(|it| it == *entry))
        };
        let path = own
            .map(|(path, _)| path.clone())
            .or_else(|| free_path(&folder, entry, is_free))
            .unwrap_or_default();
        match parse(&path) {
            Ok(written) if written == *entry => {}
            written
                if path.exists()
                    && !written
                        .as_ref()
                        .is_ok_and(|it| own.is_some_and(|(_, link)| link.knows(it))) =>
            {
                said += &format!("Kept {}, which was edited. Import it.\n", shown(&path));
                continue;
            }
            _ => {
                let Entry {
                    title,
                    category,
                    tags,
                    files,
                    content,
                } = entry;
                let matter = serde_norway::to_string(
                    &json!({ "category": category, "tags": tags, "files": files }),
                )?;
                fs::write(
                    &path,
                    format!("---\n{matter}---\n\n# {title}\n\n{content}\n"),
                )
                .with_context(|| format!("Can't write {}", shown(&path)))?;
            }
        }
        link(app, &path, id, entry)?;
        links.entry(path).or_default();
    }
    Ok(format!(
        "{said}Memories in {}: {}.",
        named.display(),
        memories.len()
    ))
}

fn parse(path: &Path) -> Result<Entry> {
    let source = text::read(path)?.replace("\r\n", "\n");
    let (matter, body) = text::front_matter(&source);
    let mut entry: Entry = serde_norway::from_str::<Option<Entry>>(matter)
        .context("Its front matter is wrong")?
        .unwrap_or_default();
    let heading = body
        .trim()
        .strip_prefix("# ")
        .map(|rest| rest.split_once('\n').unwrap_or((rest, "")));
    let (title, content) = heading.unwrap_or((&entry.title, body));
    (entry.title, entry.content) = (
        title.split_whitespace().collect::<Vec<_>>().join(" "),
        content.trim().to_owned(),
    );
    if entry.title.is_empty() {
        entry.title = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
    }
    entry.category.get_or_insert("architecture".into());
    Ok(entry)
}

pub fn import(app: &App, paths: &[PathBuf]) -> Result<String> {
    let mut files = Vec::new();
    for path in paths {
        let pattern = Path::new(&glob::Pattern::escape(&path.to_string_lossy())).join("**/*.md");
        if path.is_dir() {
            files.extend(glob::glob(&pattern.to_string_lossy())?.flatten())
        } else {
            files.push(path.clone())
        }
    }
    let (memories, links, tools) = (stored(app)?, links(app)?, Tools::new()?);
    let take = |path: &Path| {
        let (entry, path) = (parse(path)?, physical(&std::path::absolute(path)?));
        let own = links.get(&path);
        if let Some(same) = memories.iter().find(|memory| memory.entry == entry) {
            return link(app, &path, &same.id, &entry).map(|()| false);
        }
        if own.is_some_and(|link| link.knows(&entry)) {
            return Ok(false);
        }
        let mut arguments = json!(entry);
        arguments["action"] = "store".into();
        if let Some((link, old)) =
            own.and_then(|link| Some((link, memories.iter().find(|it| it.id == link.memory)?)))
        {
            ensure!(
                link.knows(&old.entry),
                "both it and {} were edited. Move the file, and import it as a memory of its own",
                old.id
            );
            (arguments["action"], arguments["id"]) = ("update".into(), old.id.as_str().into());
        }
        let (guest, input) = tools.route("pawl_memory", arguments);
        link(
            app,
            &path,
            send(app, guest, input)?["id"].as_str().unwrap_or_default(),
            &entry,
        )
        .map(|()| true)
    };
    let (mut taken, mut known, mut problems) = (0, 0, Vec::new());
    for path in &files {
        match take(path) {
            Ok(true) => taken += 1,
            Ok(false) => known += 1,
            Err(error) => problems.push(format!("{}: {error:#}", path.display())),
        }
    }
    let summary = format!("Imported: {taken}. Already known: {known}.");
    ensure!(
        problems.is_empty(),
        "{summary} Not imported:\n{}",
        problems.join("\n")
    );
    Ok(summary)
}

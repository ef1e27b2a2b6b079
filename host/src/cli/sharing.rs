//! Memories as markdown files. Each version that went to a file or came from it is on record, which
//! tells an edited file from one that is only out of date.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use walkdir::WalkDir;
use workflow::calls::{Query, Reader};

use crate::capabilities::spelling::physical;
use crate::capabilities::text::{self, sha256};
use crate::capabilities::tools;
use crate::machine::App;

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

/// Calls `pawl_memory`, where a refusal is an error.
pub fn call(app: &App, arguments: Value) -> Result<Value> {
    let arguments = serde_json::from_value(arguments)?;
    app.query(&Query::Memory(Reader::default(), arguments))
}

fn links(app: &App) -> Result<HashMap<PathBuf, Link>> {
    let mut links = HashMap::<PathBuf, Link>::new();
    let query = "SELECT path, memory, digest FROM exports ORDER BY rowid";
    let rows: Vec<(String, String, String)> = app.store().rows(query, [], |row| row.try_into())?;
    for (path, memory, digest) in rows {
        let link = links.entry(app.project().root.join(path)).or_default();
        link.memory = memory;
        link.shared.push(digest);
    }
    Ok(links)
}

fn link(app: &App, path: &Path, memory: &str, entry: &Entry) -> Result<()> {
    let path = path.strip_prefix(&app.project().root).unwrap_or(path);
    let put = "REPLACE INTO exports (path, memory, digest) VALUES (?, ?, ?)";
    let fields = [&*path.to_string_lossy(), memory, &entry.digest()];
    app.store().write(put, fields)
}

fn stored(app: &App) -> Result<Vec<Stored>> {
    let mut reply = call(app, json!({ "action": "list" }))?;
    Ok(serde_json::from_value(reply["results"].take())?)
}

fn free_path(folder: &Path, entry: &Entry, is_free: impl Fn(&PathBuf) -> bool) -> Option<PathBuf> {
    let words = entry.title.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let slug: String = match words.is_empty() {
        true => "memory".into(),
        false => words.join("-").to_lowercase().chars().take(60).collect(),
    };
    let numbered = |number| match number {
        1 => folder.join(format!("{slug}.md")),
        _ => folder.join(format!("{slug}-{number}.md")),
    };
    (1..).map(numbered).find(is_free)
}

fn markdown(it: &Entry) -> Result<String> {
    let matter = json!({ "category": it.category, "tags": it.tags, "files": it.files });
    let (matter, title, content) = (serde_norway::to_string(&matter)?, &it.title, &it.content);
    Ok(format!("---\n{matter}---\n\n# {title}\n\n{content}\n"))
}

pub fn export(app: &App, named: &Path) -> Result<String> {
    fs::create_dir_all(named).with_context(|| format!("Can't create {}", named.display()))?;
    let (folder, mut memories, mut links) =
        (dunce::canonicalize(named)?, stored(app)?, links(app)?);
    memories.retain(|memory| memory.entry.tags != ["run-summary"]);
    links.retain(|path, _| path.starts_with(&folder));
    let shown = |path: &Path| {
        let path = named.join(path.strip_prefix(&folder).unwrap_or(path));
        path.display().to_string()
    };
    let mut said = String::new();
    for (path, link) in &links {
        let is_deleted = memories.iter().all(|memory| memory.id != link.memory);
        if is_deleted && parse(path).is_ok_and(|entry| link.knows(&entry)) {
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
        let written = parse(&path).ok();
        if written.as_ref() != Some(entry) {
            let is_known = written.is_some_and(|it| own.is_some_and(|(_, link)| link.knows(&it)));
            if path.exists() && !is_known {
                said += &format!("Kept {}, which was edited. Import it.\n", shown(&path));
                continue;
            }
            fs::write(&path, markdown(entry)?)
                .with_context(|| format!("Can't write {}", shown(&path)))?;
        }
        link(app, &path, id, entry)?;
        links.entry(path).or_default();
    }
    let (named, count) = (named.display(), memories.len());
    Ok(format!("{said}Memories in {named}: {count}."))
}

fn parse(path: &Path) -> Result<Entry> {
    let source = text::read_lines(path)?;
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
        let name = path.file_stem().unwrap_or_default();
        entry.title = name.to_string_lossy().into();
    }
    entry.category.get_or_insert("architecture".into());
    Ok(entry)
}

pub fn import(app: &App, paths: &[PathBuf]) -> Result<String> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        let below = walk.into_iter().flatten().map(|it| it.into_path());
        files.extend(below.filter(|it| it.extension() == Some("md".as_ref())));
    }
    let (memories, links) = (stored(app)?, links(app)?);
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
        let arguments = tools::checked("pawl_memory", arguments)
            .map_err(|why| anyhow!("Wrong arguments: {why}."))?;
        let reply = call(app, arguments)?;
        link(app, &path, reply["id"].as_str().unwrap_or_default(), &entry)?;
        Ok(true)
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
    let problems = problems.join("\n");
    ensure!(problems.is_empty(), "{summary} Not imported:\n{problems}");
    Ok(summary)
}

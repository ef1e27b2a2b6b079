//! `pawl memory`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{open, open_to_write, play, say, say_done, say_json};
use crate::app::App;
use crate::text::{self, line};
use crate::tools::Tools;
use crate::wasm::Guest;
use crate::wasm::calls::{Input, ToolCall};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every memory, newest first.
    List,
    /// Find the memories that bear on a request.
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[arg(long, default_value = "hybrid", value_parser = ["hybrid", "keyword", "vector"])]
        by: String,
    },
    /// Write each memory but the summaries of runs to a markdown file.
    Export {
        /// A folder, made if need be.
        folder: PathBuf,
    },
    /// Read markdown files. One with the title of an older memory takes its place.
    Import {
        /// Files, or folders of them.
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
}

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
    updated_at: u64,
    #[serde(flatten)]
    entry: Entry,
}

pub fn run(command: Option<Command>, json: bool) -> Result<()> {
    match command.unwrap_or(Command::List) {
        Command::List => show(&call(&open()?, &json!({ "action": "list" }))?, json),
        Command::Search { words, by } => {
            show(&call(&open()?, &json!({ "action": "query", "query": words.join(" "), "method": by }))?, json)
        }
        Command::Export { folder } => say_done(&export(&open()?, &folder)?, json),
        Command::Import { paths } => say_done(&import(&open_to_write()?, &paths)?, json),
    }
    Ok(())
}

fn send(app: &App, guest: Guest, input: Input) -> Result<Value> {
    let reply: Value = serde_json::from_str(&play(app, guest, input, None)?.text)?;
    reply["error"].as_str().map(String::from).map_or(Ok(reply), |error| bail!(error))
}

fn call(app: &App, arguments: &Value) -> Result<Value> {
    send(app, Guest::Memory, Input::Tool(ToolCall { name: "pawl_memory".into(), arguments: arguments.to_string() }))
}

fn show(reply: &Value, json: bool) {
    if json {
        return say_json(reply);
    }
    let results = reply["results"].as_array().map_or(&[][..], Vec::as_slice);
    for result in results {
        let field = |key: &str, width| line(result[key].as_str().unwrap_or_default(), width);
        say(&format!(
            "{:<6} {:<12} {}\n       {}",
            field("id", 12),
            field("category", 12),
            field("title", 80),
            field("content", 110)
        ));
    }
    results.is_empty().then_some("No memories found.").into_iter().chain(reply["warning"].as_str()).for_each(say);
}

fn stored(app: &App) -> Result<Vec<Stored>> {
    Ok(serde_json::from_value(call(app, &json!({ "action": "list" }))?["results"].take())?)
}

/// File times come from a coarser clock.
fn is_newer(path: &Path, memory: &Stored) -> Result<bool> {
    Ok(fs::metadata(path)?.modified()?.duration_since(UNIX_EPOCH)?.as_millis() + 10 > memory.updated_at.into())
}

fn export(app: &App, folder: &Path) -> Result<String> {
    fs::create_dir_all(folder).with_context(|| format!("Can't create {}", folder.display()))?;
    let (mut names, mut said) = (std::collections::HashSet::new(), String::new());
    for memory in stored(app)?.iter().rev().filter(|memory| memory.entry.tags != ["run-summary"]) {
        let Entry { title, category, tags, files, content } = &memory.entry;
        let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let slug: String =
            if words.is_empty() { "memory".into() } else { words.join("-").to_lowercase().chars().take(60).collect() };
        let mut candidates =
            (1..).map(|number| if number == 1 { format!("{slug}.md") } else { format!("{slug}-{number}.md") });
        let path = folder.join(candidates.find(|name| names.insert(name.clone())).unwrap_or_default());
        let existing = parse(&path).ok();
        let is_another = existing.as_ref().is_none_or(|it| it.title != *title);
        if path.exists() && existing.as_ref() != Some(&memory.entry) && (is_another || is_newer(&path, memory)?) {
            said += &format!(
                "Kept {}, which is newer than {} or not its file. Import or move it.\n",
                path.display(),
                memory.id
            );
            continue;
        }
        let matter = serde_norway::to_string(&json!({ "category": category, "tags": tags, "files": files }))?;
        fs::write(&path, format!("---\n{matter}---\n\n# {title}\n\n{content}\n"))
            .with_context(|| format!("Can't write {}", path.display()))?;
    }
    Ok(format!("{said}Memories in {}: {}.", folder.display(), names.len()))
}

fn parse(path: &Path) -> Result<Entry> {
    let source = text::read(path)?.replace("\r\n", "\n");
    let (matter, body) = text::front_matter(&source);
    let mut entry: Entry =
        serde_norway::from_str::<Option<Entry>>(matter).context("Its front matter is wrong")?.unwrap_or_default();
    let heading = body.trim().strip_prefix("# ").map(|rest| rest.split_once('\n').unwrap_or((rest, "")));
    let (title, content) = heading.unwrap_or((&entry.title, body));
    (entry.title, entry.content) = (title.split_whitespace().collect::<Vec<_>>().join(" "), content.trim().to_owned());
    if entry.title.is_empty() {
        entry.title = path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
    entry.category.get_or_insert("architecture".into());
    Ok(entry)
}

fn import(app: &App, paths: &[PathBuf]) -> Result<String> {
    let mut files = Vec::new();
    for path in paths {
        let pattern = Path::new(&glob::Pattern::escape(&path.to_string_lossy())).join("**/*.md");
        if path.is_dir() {
            files.extend(glob::glob(&pattern.to_string_lossy())?.flatten())
        } else {
            files.push(path.clone())
        }
    }
    let (mut known, tools) = (stored(app)?, Tools::new()?);
    let mut entries: Vec<(&PathBuf, Result<Entry>)> = files.iter().map(|path| (path, parse(path))).collect();
    // Exact matches go first, so that an edited file can't take the memory of another with its title.
    entries.retain(|(_, entry)| {
        let same = known.iter().position(|memory| entry.as_ref().is_ok_and(|entry| memory.entry == *entry));
        same.map(|position| known.swap_remove(position)).is_none()
    });
    let (unchanged, mut taken, mut problems) = (files.len() - entries.len(), 0, Vec::new());
    for (path, entry) in entries {
        let take = |entry: Entry| {
            let old = known
                .iter()
                .position(|memory| memory.entry.title == entry.title)
                .map(|position| known.swap_remove(position));
            let mut arguments = serde_json::to_value(entry)?;
            arguments["action"] = if old.is_some() { "update" } else { "store" }.into();
            if let Some(old) = old {
                ensure!(
                    is_newer(path, &old)?,
                    "{} has its title and is newer. Export that, or save this file again.",
                    old.id
                );
                arguments["id"] = old.id.into();
            }
            let (guest, input) = tools.route("pawl_memory", arguments)?;
            send(app, guest, input)
        };
        match entry.and_then(take) {
            Ok(_) => taken += 1,
            Err(error) => problems.push(format!("{}: {error:#}", path.display())),
        }
    }
    let summary = format!("Imported: {taken}. Already known: {unchanged}.");
    ensure!(problems.is_empty(), "{summary} Not imported:\n{}", problems.join("\n"));
    Ok(summary)
}

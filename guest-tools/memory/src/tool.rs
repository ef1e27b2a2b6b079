//! `pawl_memory`: store, query, list, update and delete.

use std::collections::BTreeSet;

use capabilities::memories;
use serde::Deserialize;
use serde_json::{Value, json};
use workflow::repository::Settings;
use workflow::turn::required;
use workflow::*;

use crate::notes::{self, Note, name};
use crate::search::{Method, Search};

const LONGEST_TITLE: usize = 300;
const LONGEST_CONTENT: usize = 100_000;
/// An agent is shown this much of an entry, and a person all of it.
const SHOWN_TO_AGENTS: usize = 3000;
const DUPLICATE_COSINE: f32 = 0.85;
const DUPLICATE_WORDS: f32 = 0.7;

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum MemoryAction {
    Store,
    Query,
    List,
    Update,
    Delete,
}

#[derive(Deserialize)]
pub struct Arguments {
    action: MemoryAction,
    id: Option<String>,
    category: Option<String>,
    title: Option<String>,
    content: Option<String>,
    tags: Option<Vec<String>>,
    files: Option<Vec<String>>,
    query: Option<String>,
    max_results: Option<u32>,
    /// Only the command line has it.
    #[serde(default)]
    method: Method,
}

pub fn call(turn: &mut Turn, settings: &dyn Settings, arguments: Arguments) -> Flow<Reply> {
    budget::require_means(turn)?;
    let is_agent = turn.scene.caller.role.is_some();
    let config = turn.config(settings)?.memory;
    if !config.enabled {
        return refuse("Memory is off: pawl.json sets memory.enabled to false.");
    }
    if is_agent && arguments.action != MemoryAction::Query {
        turn.require_orchestrator("do more with memory than query it")?;
    }
    let model = config.embedding_model.as_str();
    turn.answer(match arguments.action {
        MemoryAction::Store => {
            required(arguments.content.as_ref(), "content", "store")?;
            save(turn, model, notes::blank("technical"), arguments)?
        }
        MemoryAction::Update => save(turn, model, existing(&arguments, "update")?, arguments)?,
        MemoryAction::Delete => {
            let note = existing(&arguments, "delete")?;
            memories::remove(note.id)?;
            json!({ "id": name(note.id), "deleted": true })
        }
        MemoryAction::List => {
            let limit = arguments
                .max_results
                .unwrap_or(if is_agent { 20 } else { u32::MAX });
            let all = memories::latest(arguments.category.as_deref(), limit)?;
            let longest = if is_agent { 200 } else { usize::MAX };
            let results = all
                .iter()
                .map(|note| shown(note, text::clip(&note.content, longest), None));
            json!({ "results": results.collect::<Vec<_>>(), "note": RECALLED })
        }
        MemoryAction::Query => query(model, is_agent, &arguments)?,
    })
}

fn shown(note: &Note, content: String, score: Option<f32>) -> Value {
    let mut fields = json!({ "id": name(note.id), "title": note.title, "content": content, "category": note.category, "tags": note.tags });
    let more = [
        score.map(|score| ("score", json!((f64::from(score) * 1000.0).round() / 1000.0))),
        score
            .is_none()
            .then(|| ("updated_at", json!(note.updated_at))),
        (!note.files.is_empty()).then(|| ("files", json!(note.files))),
    ];
    if let Some(fields) = fields.as_object_mut() {
        fields.extend(
            more.into_iter()
                .flatten()
                .map(|(key, value)| (key.to_owned(), value)),
        );
    }
    fields
}

fn query(model: &str, is_agent: bool, arguments: &Arguments) -> Flow<Value> {
    let request = required(
        arguments
            .query
            .as_deref()
            .filter(|it| !it.trim().is_empty()),
        "query",
        "query",
    )?;
    let limit = arguments.max_results.unwrap_or(5) as usize;
    let found = Search {
        model,
        method: arguments.method,
        waits: true,
        category: arguments.category.as_deref(),
        limit,
    }
    .run(request)?;
    let results = found.hits.into_iter().map(|hit| {
        let is_cut = is_agent && hit.note.content.len() > SHOWN_TO_AGENTS;
        shown(
            &hit.note,
            if is_cut {
                format!("… {} …", hit.passage)
            } else {
                hit.note.content.clone()
            },
            Some(hit.score),
        )
    });
    let warning = found.without_model.map(|why| {
        format!("Searched by keyword only, as there is no embedding model just now: {why}")
    });
    Ok(json!({ "results": results.collect::<Vec<_>>(), "note": RECALLED, "warning": warning }))
}

fn existing(arguments: &Arguments, action: &str) -> Flow<Note> {
    let id = required(arguments.id.as_ref(), "id", action)?;
    let note = id
        .trim_start_matches('m')
        .parse()
        .ok()
        .map(memories::get)
        .transpose()?
        .flatten();
    note.map_or_else(
        || {
            refuse(format!(
                "There is no memory \"{id}\". The action \"list\" gives the ids."
            ))
        },
        Ok,
    )
}

fn save(turn: &Turn, model: &str, old: Note, arguments: Arguments) -> Flow<Value> {
    let content = arguments
        .content
        .unwrap_or(old.content)
        .replace("\r\n", "\n")
        .trim()
        .to_owned();
    let title = arguments
        .title
        .unwrap_or(old.title)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let note = Note {
        category: arguments.category.unwrap_or(old.category),
        title: if title.is_empty() {
            text::first_line(&content, 80)
        } else {
            title
        },
        content,
        tags: arguments.tags.unwrap_or(old.tags),
        files: turn.paths("files", &arguments.files.unwrap_or(old.files))?,
        ..old
    };
    if note.content.is_empty()
        || note.content.len() > LONGEST_CONTENT
        || note.title.chars().count() > LONGEST_TITLE
    {
        return refuse(format!(
            "\"content\" holds 1 to {LONGEST_CONTENT} bytes, and \"title\" up to {LONGEST_TITLE} characters."
        ));
    }
    let id = notes::save(&note)?;
    let (twin, without_model) = twin_of(model, &Note { id, ..note })?;
    let twin = twin.map(|twin| json!({ "id": name(twin.id), "title": twin.title, "note": "Both are kept. Delete one if they say the same." }));
    let warning = without_model
        .map(|why| format!("Until there is an embedding model it is found by keyword only: {why}"));
    Ok(json!({ "id": name(id), "near_duplicate": twin, "warning": warning }))
}

/// Another memory that says nearly the same, by meaning or by its words.
fn twin_of(model: &str, note: &Note) -> Result<(Option<Note>, Option<String>), String> {
    let opening = notes::passages(note).into_iter().next().unwrap_or_default();
    let near = memories::nearest(model, &opening, 5, &[], true);
    for likeness in near
        .iter()
        .flatten()
        .filter(|it| it.cosine >= DUPLICATE_COSINE)
    {
        if let Some(other) =
            memories::passage(likeness.passage)?.filter(|other| other.note != note.id)
        {
            return Ok((memories::get(other.note)?, None));
        }
    }
    let words = |note: &Note| {
        text::words(&note.content)
            .into_iter()
            .collect::<BTreeSet<_>>()
    };
    let own = words(note);
    let is_twin = |other: &Note| {
        let theirs = words(other);
        other.id != note.id
            && own.intersection(&theirs).count() as f32
                > DUPLICATE_WORDS * own.union(&theirs).count() as f32
    };
    let hits = Search {
        model,
        method: Method::Keyword,
        waits: false,
        category: None,
        limit: 4,
    }
    .run(&opening)?
    .hits;
    Ok((
        hits.into_iter().map(|hit| hit.note).find(is_twin),
        near.err(),
    ))
}

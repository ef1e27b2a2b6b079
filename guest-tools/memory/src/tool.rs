//! `pawl_memory`: store, query, list, update and delete.

use std::collections::BTreeSet;

use capabilities::memories;
use serde_json::{Value, json};
use workflow::calls::{
    Answer, Flow, MemoryAction, MemoryArguments, Reader, Scene, SearchMethod, Settings, refuse,
    required,
};
use workflow::text;
use workflow::wording::{CONVENTIONS, RECALLED};

use crate::conventions::is_convention;
use crate::learn::is_summary;
use crate::notes::{self, Note, name};
use crate::search::Search;

const LONGEST_TITLE: usize = 300;
const LONGEST_CONTENT: usize = 100_000;
/// An agent is shown this much of an entry, and a person all of it.
const SHOWN_TO_AGENTS: usize = 3000;
const DUPLICATE_COSINE: f32 = 0.85;
const DUPLICATE_WORDS: f32 = 0.7;

pub fn call(
    settings: &dyn Settings,
    scene: &Scene,
    reader: &Reader,
    arguments: MemoryArguments,
) -> Flow<Answer> {
    let caller = &scene.caller;
    let is_agent = caller.role().is_some();
    let config = reader.config(settings)?.memory.clone();
    if !config.enabled {
        return refuse("Memory is off: pawl.json sets memory.enabled to false.");
    }
    if is_agent && arguments.action != MemoryAction::Query {
        caller.orchestrator("do more with memory than query it")?;
    }
    let model = config.embedding_model.as_str();
    let fields = match arguments.action {
        MemoryAction::Store => {
            required(arguments.content.as_ref(), "content", "store")?;
            save(scene, model, notes::blank("technical"), arguments)?
        }
        MemoryAction::Update => save(scene, model, existing(&arguments, "update")?, arguments)?,
        MemoryAction::Delete => {
            let note = existing(&arguments, "delete")?;
            memories::remove(note.id)?;
            json!({ "id": name(note.id), "deleted": true })
        }
        MemoryAction::List => {
            let usual_limit = if is_agent { 20 } else { u32::MAX };
            let limit = arguments.max_results.unwrap_or(usual_limit);
            let all = memories::latest(arguments.category.as_deref(), limit)?;
            let longest = if is_agent { 200 } else { usize::MAX };
            let show = |note: &Note| shown(note, &text::clip(&note.content, longest), None);
            json!({ "results": Vec::from_iter(all.iter().map(show)), "note": RECALLED })
        }
        MemoryAction::Query if arguments.id.is_some() && request(&arguments).is_none() => {
            let note = existing(&arguments, "query")?;
            let standing = if is_convention(&note) {
                CONVENTIONS
            } else {
                RECALLED
            };
            json!({ "results": [shown(&note, &note.content, None)], "note": standing })
        }
        MemoryAction::Query => query(model, is_agent, &arguments)?,
    };
    Ok(Answer::fields(fields))
}

fn shown(note: &Note, content: &str, score: Option<f32>) -> Value {
    let mut fields = vec![
        ("id", json!(name(note.id))),
        ("title", json!(note.title)),
        ("content", json!(content)),
        ("category", json!(note.category)),
        ("tags", json!(note.tags)),
    ];
    fields.push(match score {
        Some(score) => ("score", json!((f64::from(score) * 1000.0).round() / 1000.0)),
        None => ("updated_at", json!(note.updated_at)),
    });
    fields.extend((!note.files.is_empty()).then(|| ("files", json!(note.files))));
    Value::from_iter(fields)
}

fn request(arguments: &MemoryArguments) -> Option<&String> {
    arguments.query.as_ref().filter(|it| !it.trim().is_empty())
}

fn query(model: &str, is_agent: bool, arguments: &MemoryArguments) -> Flow<Value> {
    let search = Search {
        model,
        method: arguments.method.unwrap_or(SearchMethod::Hybrid),
        waits: true,
    };
    let found = search.run(required(request(arguments), "query", "query")?)?;
    let limit = arguments.max_results.unwrap_or(5) as usize;
    let category = arguments.category.as_ref();
    let hits = found.best(limit, |note| category.is_none_or(|it| *it == note.category))?;
    let results = hits.iter().map(|hit| {
        let is_cut = is_agent && hit.note.content.len() > SHOWN_TO_AGENTS;
        let cut = is_cut.then(|| format!("… {} …", hit.passage));
        let content = cut.as_ref().unwrap_or(&hit.note.content);
        shown(&hit.note, content, Some(hit.score))
    });
    let warning = found.without_model.map(|why| {
        format!("Searched by keyword only, as there is no embedding model just now: {why}")
    });
    Ok(json!({ "results": results.collect::<Vec<_>>(), "note": RECALLED, "warning": warning }))
}

fn existing(arguments: &MemoryArguments, action: &str) -> Flow<Note> {
    let id = required(arguments.id.as_ref(), "id", action)?;
    if let Ok(number) = id.trim_start_matches('m').parse()
        && let Some(note) = memories::get(number)?
    {
        return Ok(note);
    }
    let hint = "The action \"list\" gives the ids.";
    refuse(format!("There is no memory \"{id}\". {hint}"))
}

fn save(scene: &Scene, model: &str, old: Note, arguments: MemoryArguments) -> Flow<Value> {
    let content = arguments.content.unwrap_or(old.content);
    let content = content.replace("\r\n", "\n").trim().to_owned();
    let title = arguments.title.unwrap_or(old.title);
    let title = match title.trim() {
        "" => text::first_line(&content, 80),
        title => text::one_line(title),
    };
    let note = Note {
        category: arguments.category.unwrap_or(old.category),
        title,
        content,
        tags: arguments.tags.unwrap_or(old.tags),
        files: scene.paths("files", &arguments.files.unwrap_or(old.files))?,
        ..old
    };
    let has_content = (1..=LONGEST_CONTENT).contains(&note.content.len());
    if !has_content || note.title.chars().count() > LONGEST_TITLE {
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
    let is_other = |other: &Note| other.id != note.id && !is_summary(other);
    let compared = memories::compare(model, &opening, true);
    let likenesses = compared.iter().flatten();
    let mut near = Vec::from_iter(likenesses.filter(|it| it.cosine >= DUPLICATE_COSINE));
    near.sort_by(|a, b| b.cosine.total_cmp(&a.cosine));
    for likeness in near {
        if let Some(passage) = memories::passage(likeness.passage)?
            && let Some(other) = memories::get(passage.note)?.filter(is_other)
        {
            return Ok((Some(other), None));
        }
    }
    let words = |note: &Note| BTreeSet::from_iter(text::words(&note.content));
    let own = words(note);
    let is_twin = |other: &Note| {
        let theirs = words(other);
        let shared = own.intersection(&theirs).count() as f32;
        shared > DUPLICATE_WORDS * own.union(&theirs).count() as f32
    };
    let search = Search {
        model,
        method: SearchMethod::Keyword,
        waits: false,
    };
    let hits = search.run(&opening)?.best(3, is_other)?.into_iter();
    Ok((hits.map(|hit| hit.note).find(is_twin), compared.err()))
}

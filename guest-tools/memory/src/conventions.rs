//! Standing rules. They go by the files that a task touches, and never by a search.

use capabilities::memories;
use workflow::config::MemorySettings;
use workflow::paths::scopes_overlap;
use workflow::text::{joined, tokens};

use crate::notes::{Note, name};

const CATEGORY: &str = "convention";
/// Past this, the longest ones are only named.
const TOKEN_CAP: usize = 10_000;
const HOW_TO_READ: &str = r#"with pawl_memory {"action": "query", "id": ID}"#;

pub fn is_convention(note: &Note) -> bool {
    note.category == CATEGORY
}

pub fn conventions(settings: &MemorySettings, files: &[String]) -> Result<String, String> {
    if !settings.enabled || !settings.auto_inject_on_triage {
        return Ok(String::new());
    }
    Ok(written(memories::latest(Some(CATEGORY), u32::MAX)?, files))
}

fn heading(note: &Note) -> String {
    let (id, title) = (name(note.id), &note.title);
    match note.files.is_empty() {
        true => format!("[{id}] {title}"),
        false => format!("[{id}, for {}] {title}", joined(&note.files, ", ")),
    }
}

fn written(all: Vec<Note>, files: &[String]) -> String {
    let holds = |note: &Note| note.files.is_empty() || scopes_overlap(&note.files, files);
    let (mut holding, elsewhere): (Vec<_>, Vec<_>) = all.into_iter().partition(holds);
    holding.sort_by_key(|note| (note.content.len(), note.id));
    let (mut parts, mut named, mut spent) = (Vec::new(), Vec::new(), 0);
    for note in &holding {
        let whole = format!("{}: {}", heading(note), note.content);
        spent += tokens(&whole);
        match spent <= TOKEN_CAP {
            true => parts.push(whole),
            false => named.push(heading(note)),
        }
    }
    if !named.is_empty() {
        let named = named.join("\n");
        parts.push(format!(
            "These hold too, and have no room here. Read each {HOW_TO_READ}:\n{named}"
        ));
    }
    // A coder may widen its task after it has had its brief.
    if !elsewhere.is_empty() {
        let place = |note: &Note| format!("{} ({})", name(note.id), joined(&note.files, ", "));
        let places = joined(elsewhere.iter().map(place), ", ");
        parts.push(format!(
            "Only if the task grows to its files, read one of these {HOW_TO_READ}: {places}"
        ));
    }
    parts.join("\n\n")
}

//! What arrives unasked, with triage's reply and in a brief.

use capabilities::memories;
use workflow::text::{clip, tokens};
use workflow::{MemorySettings, paths};

use crate::learn::is_summary;
use crate::notes::{Note, name};
use crate::search::{Method, Search};

const TOKEN_CAP: usize = 1000;
const MAX_TIED: usize = 4;
const MAX_FOUND: usize = 4;
const LONGEST_ENTRY: usize = 700;

pub fn relevant(
    settings: &MemorySettings,
    request: &str,
    files: &[String],
    since: u64,
    waits: bool,
) -> Result<Vec<String>, String> {
    if !settings.enabled || !settings.auto_inject_on_triage {
        return Ok(Vec::new());
    }
    // The run's own findings are in its briefs already.
    let is_news = |note: &Note| note.source.is_none() || note.updated_at < since;
    let mut tied = Vec::new();
    for (id, _) in memories::tied()?
        .iter()
        .filter(|(_, own)| paths::scopes_overlap(own, files))
        .take(MAX_TIED * 5)
    {
        tied.extend(
            memories::get(*id)?
                .filter(is_news)
                .map(|note| (note.content.clone(), note)),
        );
    }
    let search = Search {
        model: &settings.embedding_model,
        method: Method::Hybrid,
        waits,
        category: None,
        limit: MAX_FOUND * 3,
    };
    let hits = search
        .run(request)?
        .hits
        .into_iter()
        .filter(|hit| is_news(&hit.note));
    let shown = hits.map(|hit| {
        (
            if hit.note.content.len() > LONGEST_ENTRY {
                hit.passage
            } else {
                hit.note.content.clone()
            },
            hit.note,
        )
    });
    let (summaries, decisions): (Vec<_>, Vec<_>) = shown.partition(|(_, note)| is_summary(note));
    let (mut decisions, tied) = (decisions.into_iter(), tied.into_iter().take(MAX_TIED));
    let ordered = decisions
        .next()
        .into_iter()
        .chain(tied)
        .chain(decisions.take(MAX_FOUND - 1))
        .chain(summaries.into_iter().take(1));

    let (mut entries, mut seen, mut spent) = (Vec::new(), Vec::new(), 0);
    for (text, note) in ordered {
        let entry = format!(
            "[{} {}] {}: {}",
            name(note.id),
            note.category,
            note.title,
            clip(&text, LONGEST_ENTRY)
        );
        if !seen.contains(&note.id) && spent + tokens(&entry) <= TOKEN_CAP {
            spent += tokens(&entry);
            seen.push(note.id);
            entries.push(entry);
        }
    }
    Ok(entries)
}

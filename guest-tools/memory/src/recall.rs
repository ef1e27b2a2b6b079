//! What arrives unasked, with triage's reply and in a brief.

use capabilities::memories;
use workflow::calls::{Recall, SearchMethod};
use workflow::paths;
use workflow::text::{clip, tokens};

use crate::conventions::is_convention;
use crate::learn::is_summary;
use crate::notes::{Note, name};
use crate::search::{Hit, Search};

const TOKEN_CAP: usize = 1000;
const MAX_TIED: usize = 4;
const MAX_FOUND: usize = 4;
const LONGEST_ENTRY: usize = 700;

/// Of a long entry, only the passage that matched.
fn shortened(mut hit: Hit) -> Note {
    if hit.note.content.len() > LONGEST_ENTRY {
        hit.note.content = hit.passage;
    }
    hit.note
}

pub fn relevant(recall: &Recall) -> Result<Vec<String>, String> {
    let (settings, files) = (&recall.settings, &recall.files);
    if !settings.enabled || !settings.auto_inject_on_triage {
        return Ok(Vec::new());
    }
    // The run's own findings are in its briefs already.
    let is_news = |note: &Note| note.source.is_none() || note.updated_at < recall.since;
    let mut ties = memories::tied()?;
    ties.retain(|(_, own)| paths::scopes_overlap(own, files));
    let mut tied = Vec::new();
    for (id, _) in ties {
        if tied.len() == MAX_TIED {
            break;
        }
        tied.extend(memories::get(id)?.filter(|note| is_news(note) && !is_convention(note)));
    }
    let search = Search {
        model: &settings.embedding_model,
        method: SearchMethod::Hybrid,
        waits: recall.waits,
    };
    let found = search.run(&recall.request)?;
    let best = |limit, is_of_kind: fn(&Note) -> bool| {
        let hits = found.best(limit, |note| is_of_kind(note) && is_news(note));
        hits.map(|hits| hits.into_iter().map(shortened))
    };
    let mut decisions = best(MAX_FOUND, |note| !is_summary(note) && !is_convention(note))?;
    let mut ordered = Vec::from_iter(decisions.next());
    ordered.extend(tied.into_iter().chain(decisions));
    if recall.with_conventions {
        ordered.extend(best(MAX_FOUND, is_convention)?);
    }
    ordered.extend(best(1, is_summary)?);

    let (mut entries, mut seen, mut spent) = (Vec::new(), Vec::new(), 0);
    for note in ordered {
        let (id, text) = (name(note.id), clip(&note.content, LONGEST_ENTRY));
        let entry = format!("[{id} {}] {}: {text}", note.category, note.title);
        if !seen.contains(&note.id) && spent + tokens(&entry) <= TOKEN_CAP {
            spent += tokens(&entry);
            seen.push(note.id);
            entries.push(entry);
        }
    }
    Ok(entries)
}

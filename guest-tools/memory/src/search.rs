//! Hybrid search: a passage scores its likeness in meaning, plus a share for the request's words
//! that it holds.

use std::collections::BTreeMap;

use capabilities::memories;
use workflow::calls::SearchMethod;
use workflow::text::terms::{identifiers, keywords, rarity};

use crate::notes::Note;

// `docs/figures.md` says how these were calibrated.
const WEIGHT_OF_WORDS: f32 = 0.3;
const CUT_OFF: f32 = 0.32;
const CUT_OFF_BY_MEANING: f32 = 0.26;
const CUT_OFF_BY_WORDS: f32 = 0.33;
/// What an identifier adds that few passages hold.
const EXACT_MATCH: f32 = 0.5;

const CANDIDATES: usize = 60;

pub struct Hit {
    pub note: Note,
    /// The part of its content that matched best.
    pub passage: String,
    pub score: f32,
}

pub struct Search<'a> {
    pub model: &'a str,
    pub method: SearchMethod,
    pub waits: bool,
    pub category: Option<&'a str>,
    pub limit: usize,
}

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// Why only keywords were used.
    pub without_model: Option<String>,
}

#[derive(Default, Clone, Copy)]
struct Signals {
    /// The share of the request's words, by their rarity.
    words: f32,
    exact: f32,
    cosine: f32,
}

fn by_words(request: &str, total: usize) -> Result<Vec<(u32, Signals)>, String> {
    let (mut signals, mut whole) = (BTreeMap::<u32, Signals>::new(), 0.0);
    for word in keywords(request) {
        let found = memories::containing(&word)?;
        let weight = rarity(found.len(), total);
        whole += weight;
        for id in found {
            signals.entry(id).or_default().words += weight;
        }
    }
    signals.values_mut().for_each(|it| it.words /= whole);
    let is_one_word = request.split_whitespace().count() == 1;
    let whole_request = is_one_word.then(|| vec![request.to_owned()]);
    for name in whole_request.unwrap_or_else(|| identifiers(request)) {
        let found = memories::containing(&name)?;
        if is_one_word || found.len() <= 3.max(total / 50) {
            for id in found {
                signals.entry(id).or_default().exact = EXACT_MATCH;
            }
        }
    }
    let mut ranked: Vec<(u32, Signals)> = signals.into_iter().collect();
    ranked.sort_by(|(_, a), (_, b)| (b.words + b.exact).total_cmp(&(a.words + a.exact)));
    Ok(ranked)
}

impl Search<'_> {
    pub fn run(&self, request: &str) -> Result<Found, String> {
        let total = memories::passage_count()? as usize;
        let mut found = Found::default();
        if total == 0 {
            return Ok(found);
        }
        let room = CANDIDATES.max(self.limit * 4) * if self.category.is_some() { 10 } else { 1 };
        let worded = match self.method {
            SearchMethod::Vector => Vec::new(),
            _ => by_words(request, total)?,
        };
        let mut signals: BTreeMap<u32, Signals> = worded.iter().take(room).copied().collect();
        if self.method != SearchMethod::Keyword {
            let also: Vec<u32> = signals.keys().copied().collect();
            let near = memories::nearest(self.model, request, room as u32, &also, self.waits);
            let worded = BTreeMap::from_iter(worded);
            for it in near.iter().flatten() {
                let own = worded.get(&it.passage).copied().unwrap_or_default();
                signals.entry(it.passage).or_insert(own).cosine = it.cosine;
            }
            found.without_model = near.err();
        }
        let (weight, cut_off) = match (self.method, &found.without_model) {
            (SearchMethod::Keyword, _) | (_, Some(_)) => (1.0, CUT_OFF_BY_WORDS),
            (SearchMethod::Vector, _) => (0.0, CUT_OFF_BY_MEANING),
            (SearchMethod::Hybrid, _) => (WEIGHT_OF_WORDS, CUT_OFF),
        };
        let score = |(id, it): (u32, Signals)| (id, it.cosine + weight * it.words + it.exact);
        let mut scores: Vec<(u32, f32)> = signals.into_iter().map(score).collect();
        scores.retain(|(_, score)| *score >= cut_off);
        scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        for (id, score) in scores {
            let Some(passage) = memories::passage(id)? else {
                continue;
            };
            if found.hits.iter().all(|hit| hit.note.id != passage.note)
                && let Some(note) = memories::get(passage.note)?
                && self.category.is_none_or(|it| it == note.category)
            {
                let (_heading, text) = passage.text.split_once('\n').unwrap_or_default();
                let passage = text.to_owned();
                found.hits.push(Hit {
                    note,
                    passage,
                    score,
                });
            }
            if found.hits.len() >= self.limit {
                break;
            }
        }
        Ok(found)
    }
}

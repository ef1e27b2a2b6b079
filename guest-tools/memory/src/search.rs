//! Hybrid search: a passage scores its likeness in meaning, plus a share for a subject that it has
//! in common with the request, plus a share for the request's words that it holds.

use std::collections::{BTreeMap, BTreeSet};

use capabilities::memories;
use workflow::calls::SearchMethod;
use workflow::text::terms::{identifiers, keywords, rarity};

use crate::notes::Note;

/// What these count for, beside the cosine.
struct Weights {
    kinship: f32,
    words: f32,
}

// `docs/figures.md` says how these were calibrated.
const IN_SHORT_NOTE: Weights = Weights {
    kinship: 5.0,
    words: 0.25,
};
/// A long entry touches on subjects that it is not about, and is likelier to have the right words.
const IN_PASSAGE: Weights = Weights {
    kinship: 2.5,
    words: 0.5,
};
const CUT_OFF: f32 = 0.34;
const CUT_OFF_BY_MEANING: f32 = 0.3;
const CUT_OFF_BY_WORDS: f32 = 0.33;
/// What an identifier adds that few passages hold.
const EXACT_MATCH: f32 = 0.5;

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
}

#[derive(Default)]
pub struct Found {
    /// Passages with their scores, best first. Those of run summaries follow all others.
    ranked: Vec<(u32, f32)>,
    /// Why only keywords were used.
    pub without_model: Option<String>,
}

#[derive(Default, Clone, Copy)]
struct Wording {
    /// The share of the request's words, by their rarity.
    share: f32,
    exact: f32,
}

/// Summaries do not count towards how common a word is, so no number of them lowers a decision.
fn by_words(
    request: &str,
    passages: usize,
    summaries: &BTreeSet<u32>,
) -> Result<BTreeMap<u32, Wording>, String> {
    let total = passages.saturating_sub(summaries.len());
    let spread = |found: &[u32]| found.iter().filter(|id| !summaries.contains(id)).count();
    let (mut worded, mut whole) = (BTreeMap::<u32, Wording>::new(), 0.0);
    for word in keywords(request) {
        let found = memories::containing(&word)?;
        let weight = rarity(spread(&found), total);
        whole += weight;
        for id in found {
            worded.entry(id).or_default().share += weight;
        }
    }
    worded.values_mut().for_each(|it| it.share /= whole);
    let is_one_word = request.split_whitespace().count() == 1;
    let whole_request = is_one_word.then(|| vec![request.to_owned()]);
    for name in whole_request.unwrap_or_else(|| identifiers(request)) {
        let found = memories::containing(&name)?;
        if is_one_word || spread(&found) <= 3.max(total / 50) {
            for id in found {
                worded.entry(id).or_default().exact = EXACT_MATCH;
            }
        }
    }
    Ok(worded)
}

impl Search<'_> {
    pub fn run(&self, request: &str) -> Result<Found, String> {
        let passages = memories::passage_count()? as usize;
        if passages == 0 {
            return Ok(Found::default());
        }
        let summaries = BTreeSet::from_iter(memories::of_summaries()?);
        let mut worded = match self.method {
            SearchMethod::Vector => BTreeMap::new(),
            _ => by_words(request, passages, &summaries)?,
        };
        let compared = (self.method != SearchMethod::Keyword)
            .then(|| memories::compare(self.model, request, self.waits));
        let (likenesses, without_model) = match compared.transpose() {
            Ok(likenesses) => (likenesses, None),
            Err(why) => (None, Some(why)),
        };
        let cut_off = match (&likenesses, self.method) {
            (None, _) => CUT_OFF_BY_WORDS,
            (_, SearchMethod::Vector) => CUT_OFF_BY_MEANING,
            _ => CUT_OFF,
        };
        let mut ranked = Vec::new();
        for it in likenesses.into_iter().flatten() {
            let weights = if it.is_whole {
                IN_SHORT_NOTE
            } else {
                IN_PASSAGE
            };
            let Wording { share, exact } = worded.remove(&it.passage).unwrap_or_default();
            let score = it.cosine + weights.kinship * it.kinship + weights.words * share + exact;
            ranked.push((it.passage, score));
        }
        let by_words_alone = |(id, it): (u32, Wording)| (id, it.share + it.exact);
        ranked.extend(worded.into_iter().map(by_words_alone));
        ranked.retain(|(_, score)| *score >= cut_off);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        ranked.sort_by_key(|(id, _)| summaries.contains(id));
        Ok(Found {
            ranked,
            without_model,
        })
    }
}

impl Found {
    pub fn best(
        &self,
        limit: usize,
        is_wanted: impl Fn(&Note) -> bool,
    ) -> Result<Vec<Hit>, String> {
        let (mut hits, mut seen) = (Vec::new(), BTreeSet::new());
        for &(id, score) in &self.ranked {
            if hits.len() >= limit {
                break;
            }
            if let Some(passage) = memories::passage(id)?
                && seen.insert(passage.note)
                && let Some(note) = memories::get(passage.note)?
                && is_wanted(&note)
            {
                let (_heading, text) = passage.text.split_once('\n').unwrap_or_default();
                let passage = text.to_owned();
                hits.push(Hit {
                    note,
                    passage,
                    score,
                });
            }
        }
        Ok(hits)
    }
}

//! Which files and definitions a request concerns: by its terms, by references from the best files, and by recency.

use std::collections::{HashMap, HashSet};

use capabilities::sources::{self, Source, Tally};
use workflow::terms::{identifiers, keywords, rarity};
use workflow::{kinds, paths};

use crate::outline::{Outline, slice};

/// Only so many files are parsed, whatever the size of the project.
const CANDIDATES: usize = 16;
const REFERRERS: usize = 4;
const MAX_TERMS: usize = 12;
/// A file below this share of the best one's score is left out.
const FAINTEST: f32 = 0.15;

pub struct Ranked {
    pub source: Source,
    pub outline: Outline,
    /// The best file has 1.
    pub weight: f32,
    /// The positions of the definitions that the request concerns, best first.
    pub best: Vec<usize>,
    /// The lines that hold its rarest term, from 0.
    pub lines: Vec<usize>,
}

struct Term {
    text: String,
    weight: f32,
}

/// Terms match the start of a word, so `retries` finds `retry` and `retrying` by `retr`.
fn stem(word: String) -> String {
    let cut = |ending: &&str| word.strip_suffix(ending).filter(|stem| stem.len() >= 4);
    [
        "ations", "ation", "ions", "ion", "ing", "ies", "ers", "er", "ed", "es", "s", "e", "y",
    ]
    .iter()
    .find_map(cut)
    .map_or(word.clone(), String::from)
}

fn is_searched(path: &str) -> bool {
    let is_built = [".min.js", ".min.css", ".map", ".svg"]
        .iter()
        .any(|ending| path.ends_with(ending));
    !(is_built
        || path.starts_with(".opencode/")
        || path == "pawl.json"
        || kinds::is_lock_file(path)
        || kinds::is_tool_cache(path))
}

/// With a `scope`, every file in it counts, whether or not it holds a term.
pub fn rank(place: Option<&str>, request: &str, scope: &[String]) -> Result<Vec<Ranked>, String> {
    let names = identifiers(request)
        .into_iter()
        .map(|name| name.to_lowercase());
    let mut words: Vec<String> = names
        .chain(keywords(request).into_iter().map(stem))
        .take(MAX_TERMS)
        .collect();
    // Files are folded to lower case only as ASCII.
    let capitalised = |word: &String| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    words.extend(
        words
            .iter()
            .filter(|word| !word.starts_with(|c: char| c.is_ascii()))
            .map(capitalised)
            .collect::<Vec<_>>(),
    );
    words.sort();
    words.dedup();
    let mut files = sources::paths(place)?;
    files.retain(|path| scope.is_empty() || paths::any_matches(scope, path));
    let tallies = sources::count(place, &files, &words);
    let texts: Vec<(&String, Tally)> = files
        .iter()
        .zip(tallies)
        .filter_map(|(path, tally)| Some((path, tally?)))
        .collect();
    let weigh = |(position, text): (usize, String)| {
        let found = texts
            .iter()
            .filter(|(_, tally)| tally.counts.get(position).is_some_and(|count| *count > 0))
            .count();
        Term {
            text,
            weight: rarity(found, texts.len()),
        }
    };
    let terms: Vec<Term> = words.into_iter().enumerate().map(weigh).collect();

    let mut ranked = Vec::new();
    for (path, score) in by_terms(&texts, &terms, if scope.is_empty() { 0.0 } else { 1.0 })
        .into_iter()
        .take(CANDIDATES)
    {
        ranked.extend(examine(place, path, score, &terms)?);
    }
    sort(&mut ranked);
    for (path, score) in imported(&ranked, &texts) {
        ranked.extend(examine(place, path, score, &terms)?);
    }
    add_references(&mut ranked);
    sort(&mut ranked);
    let best = ranked.first().map_or(1.0, |file| file.weight);
    ranked.iter_mut().for_each(|file| file.weight /= best);
    ranked.retain(|file| file.weight >= FAINTEST || !scope.is_empty());
    Ok(ranked)
}

fn sort(ranked: &mut [Ranked]) {
    ranked.sort_by(|a, b| b.weight.total_cmp(&a.weight));
}

/// BM25 over the text, with more for a term in the path.
fn by_terms<'a>(
    texts: &[(&'a String, Tally)],
    terms: &[Term],
    floor: f32,
) -> Vec<(&'a String, f32)> {
    let mean_size = texts
        .iter()
        .map(|(_, tally)| tally.size as f32)
        .sum::<f32>()
        / texts.len() as f32
        + 1.0;
    let score = |(path, tally): &(&'a String, Tally)| {
        let (lower, length) = (
            path.to_ascii_lowercase(),
            1.2 * (0.4 + 0.6 * tally.size as f32 / mean_size),
        );
        let one = |(term, count): (&Term, &u32)| {
            let in_path = match lower.contains(&term.text) {
                true if paths::file_name(&lower).contains(&term.text) => 1.5,
                true => 0.4,
                false => 0.0,
            };
            term.weight * (*count as f32 * 2.2 / (*count as f32 + length) + in_path)
        };
        (
            *path,
            floor + terms.iter().zip(&tally.counts).map(one).sum::<f32>(),
        )
    };
    let mut scored: Vec<(&String, f32)> = texts
        .iter()
        .map(score)
        .filter(|(_, score)| *score > 0.0)
        .collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut scored: Vec<(&String, f32)> = scored
        .into_iter()
        .filter(|(path, _)| is_searched(path))
        .take(CANDIDATES * 12)
        .collect();
    let recent = if scored.len() > 1 {
        sources::recent()
    } else {
        Vec::new()
    };
    let ages: HashMap<&String, usize> = recent
        .iter()
        .enumerate()
        .rev()
        .map(|(age, path)| (path, age))
        .collect();
    let wants_tests = terms.iter().any(|term| term.text == "test");
    for (path, score) in &mut scored {
        let is_aside = !kinds::is_source(path) || (!wants_tests && kinds::is_test(path));
        *score *= (if is_aside { 0.6 } else { 1.0 })
            * (1.0 + ages.get(path).map_or(0.0, |age| 2.0 / (*age as f32 + 10.0)));
    }
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored
}

/// Parses a file, and adds to its score where it defines what the request names.
fn examine(
    place: Option<&str>,
    path: &str,
    score: f32,
    terms: &[Term],
) -> Result<Option<Ranked>, String> {
    let Ok(source) = sources::read(place, path) else {
        return Ok(None);
    };
    let (outline, lower) = (Outline::of(&source)?, source.text.to_ascii_lowercase());
    let present: Vec<&Term> = terms
        .iter()
        .filter(|term| lower.contains(&term.text))
        .collect();
    let weight_in = |text: &str| {
        present
            .iter()
            .filter(|term| text.contains(&term.text))
            .map(|term| term.weight)
            .sum::<f32>()
    };
    let (mut scores, mut defined) = (Vec::new(), 0.0_f32);
    for (position, definition) in outline.definitions.iter().enumerate() {
        let in_name = weight_in(&definition.name.to_ascii_lowercase());
        let in_body = if definition.has_members {
            0.0
        } else {
            weight_in(slice(&lower, definition.span.clone()))
        };
        defined = defined.max(in_name);
        scores.push((position, 2.0 * in_name + in_body));
    }
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = scores.first().map_or(0.0, |(_, score)| *score);
    let best = scores
        .into_iter()
        .filter(|(_, score)| *score > top / 2.0)
        .map(|(position, _)| position)
        .collect();
    let rarest = present.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
    let holding = rarest
        .into_iter()
        .flat_map(|term| lower.match_indices(&term.text))
        .take(3);
    let lines = holding
        .map(|(at, _)| workflow::text::line_at(&lower, at) as usize - 1)
        .collect();
    let weight = score
        + if kinds::is_source(path) && !kinds::is_test(path) {
            1.5 * defined
        } else {
            0.0
        };
    Ok(Some(Ranked {
        source,
        outline,
        weight,
        best,
        lines,
    }))
}

/// The neighbours that the best file imports, though they hold none of the request's terms.
fn imported<'a>(ranked: &[Ranked], texts: &[(&'a String, Tally)]) -> Vec<(&'a String, f32)> {
    let Some(best) = ranked.first() else {
        return Vec::new();
    };
    let names: HashSet<&str> = best
        .outline
        .imports
        .iter()
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)))
        .collect();
    let (near, kind) = (
        paths::folder_of(paths::folder_of(&best.source.path)),
        paths::extension(&best.source.path),
    );
    let is_imported = |path: &&String| {
        path.starts_with(near)
            && paths::file_name(path)
                .rsplit_once('.')
                .is_some_and(|(stem, own)| own == kind && stem.len() > 2 && names.contains(stem))
            && ranked.iter().all(|file| file.source.path != **path)
            && is_searched(path)
    };
    texts
        .iter()
        .map(|(path, _)| *path)
        .filter(is_imported)
        .take(REFERRERS)
        .map(|path| (path, best.weight * 0.1))
        .collect()
}

/// A file gains from each of the best ones that uses a name which it defines.
fn add_references(ranked: &mut [Ranked]) {
    let mut gains = vec![0.0; ranked.len()];
    for (position, referrer) in ranked.iter().enumerate().take(REFERRERS) {
        let words = referrer
            .source
            .text
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut used: HashSet<&str> = words.filter(|word| word.len() > 3).collect();
        for own in &referrer.outline.definitions {
            used.remove(own.name.as_str());
        }
        for (other, (file, gain)) in ranked.iter().zip(&mut gains).enumerate() {
            if other != position
                && file
                    .outline
                    .definitions
                    .iter()
                    .any(|it| it.is_exported && used.contains(it.name.as_str()))
            {
                *gain += referrer.weight * 0.1;
            }
        }
    }
    ranked
        .iter_mut()
        .zip(gains)
        .for_each(|(file, gain)| file.weight += gain);
}

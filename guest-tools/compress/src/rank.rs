//! Which files and definitions a request concerns: by its terms, by references from the best files,
//! and by recency.

use std::collections::{HashMap, HashSet};

use capabilities::sources::{self, Source, Tally};
use workflow::paths::{self, kinds};
use workflow::text::line_at;
use workflow::text::lists::ends_with_any;
use workflow::text::terms::{identifiers, keywords, rarity};

use crate::comments::slice;
use crate::outline::{Outline, words};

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

/// A text file's path, and how often it holds each term.
type Counted<'a> = (&'a str, Tally);
type Scored<'a> = (&'a str, f32);

/// Terms match the start of a word, so `retries` finds `retry` and `retrying` by `retr`.
fn stem(word: &str) -> String {
    let endings = "ations ation ions ion ing ies ers er ed es s e y".split(' ');
    let mut stems = endings.filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 4).unwrap_or(word).into()
}

fn search_terms(request: &str) -> Vec<String> {
    let mut terms = Vec::from_iter(identifiers(request).iter().map(|name| name.to_lowercase()));
    terms.extend(keywords(request).iter().map(|word| stem(word)));
    terms.truncate(MAX_TERMS);
    // Files are folded to lower case only as ASCII.
    for term in terms.clone() {
        let mut rest = term.chars();
        if let Some(first) = rest.next().filter(|first| !first.is_ascii()) {
            terms.push(first.to_uppercase().chain(rest).collect());
        }
    }
    terms.sort();
    terms.dedup();
    terms
}

fn is_searched(path: &str) -> bool {
    !(ends_with_any(path, ".min.js .min.css .map .svg")
        || path.starts_with(".opencode/")
        || path == "pawl.json"
        || kinds::is_lock_file(path)
        || kinds::is_tool_cache(path))
}

/// With a `scope`, every file in it counts, whether or not it holds a term.
pub fn rank(
    worktree: Option<&str>,
    request: &str,
    scope: &[String],
) -> Result<Vec<Ranked>, String> {
    let words = search_terms(request);
    let mut files = sources::paths(worktree)?;
    files.retain(|path| scope.is_empty() || paths::any_matches(scope, path));
    let tallies = files.iter().zip(sources::count(worktree, &files, &words)?);
    let texts = Vec::from_iter(tallies.filter_map(|(path, tally)| Some((path.as_str(), tally?))));
    let weigh = |(position, text): (usize, String)| {
        let counts = texts.iter().filter_map(|(_, it)| it.counts.get(position));
        let weight = rarity(counts.filter(|count| **count > 0).count(), texts.len());
        Term { text, weight }
    };
    let terms: Vec<Term> = words.into_iter().enumerate().map(weigh).collect();

    let mut ranked = Vec::new();
    let floor = if scope.is_empty() { 0.0 } else { 1.0 };
    for candidate in by_terms(&texts, &terms, floor)? {
        ranked.extend(examine(worktree, candidate, &terms)?);
    }
    sort(&mut ranked);
    for neighbour in imported(&ranked, &texts) {
        ranked.extend(examine(worktree, neighbour, &terms)?);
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

/// The best candidates: by BM25 over the text, with more for a term in the path.
fn by_terms<'a>(
    texts: &[Counted<'a>],
    terms: &[Term],
    floor: f32,
) -> Result<Vec<Scored<'a>>, String> {
    let total_size: f32 = texts.iter().map(|(_, tally)| tally.size as f32).sum();
    let mean_size = total_size / texts.len() as f32 + 1.0;
    let mut scored = Vec::new();
    for (path, tally) in texts {
        let lower = path.to_ascii_lowercase();
        let length = 1.2 * (0.4 + 0.6 * tally.size as f32 / mean_size);
        let one = |(term, count): (&Term, &u32)| {
            let in_path = match lower.contains(&term.text) {
                true if paths::file_name(&lower).contains(&term.text) => 1.5,
                true => 0.4,
                false => 0.0,
            };
            term.weight * (*count as f32 * 2.2 / (*count as f32 + length) + in_path)
        };
        let score = floor + terms.iter().zip(&tally.counts).map(one).sum::<f32>();
        scored.extend((score > 0.0).then_some((*path, score)));
    }
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let searched = scored.into_iter().filter(|(path, _)| is_searched(path));
    let mut scored: Vec<Scored> = searched.take(CANDIDATES * 12).collect();
    let recent = (scored.len() > 1).then(sources::recent).transpose()?;
    let oldest_first = recent.unwrap_or_default().into_iter().enumerate().rev();
    let ages: HashMap<String, usize> = oldest_first.map(|(age, path)| (path, age)).collect();
    let wants_tests = terms.iter().any(|term| term.text == "test");
    for (path, score) in &mut scored {
        let is_aside = !kinds::is_source(path) || (!wants_tests && kinds::is_test(path));
        let for_recency = ages
            .get(*path)
            .map_or(0.0, |age| 2.0 / (*age as f32 + 10.0));
        *score *= (if is_aside { 0.6 } else { 1.0 }) * (1.0 + for_recency);
    }
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.truncate(CANDIDATES);
    Ok(scored)
}

/// Parses a file, and adds to its score where it defines what the request names.
fn examine(
    worktree: Option<&str>,
    (path, score): Scored,
    terms: &[Term],
) -> Result<Option<Ranked>, String> {
    let Ok(source) = sources::read(worktree, path) else {
        return Ok(None);
    };
    let (outline, lower) = (Outline::of(&source)?, source.text.to_ascii_lowercase());
    let present = Vec::from_iter(terms.iter().filter(|term| lower.contains(&term.text)));
    let weight_in = |text: &str| {
        let held = present.iter().filter(|term| text.contains(&term.text));
        held.map(|term| term.weight).sum::<f32>()
    };
    let (mut scores, mut defined) = (Vec::new(), 0.0_f32);
    for (position, definition) in outline.definitions.iter().enumerate() {
        let in_name = weight_in(&definition.name.to_ascii_lowercase());
        let body = (!definition.has_members).then(|| slice(&lower, definition.span.clone()));
        defined = defined.max(in_name);
        scores.push((position, 2.0 * in_name + body.map_or(0.0, weight_in)));
    }
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = scores.first().map_or(0.0, |(_, score)| *score);
    scores.retain(|(_, score)| *score > top / 2.0);
    let rarest = present.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
    let holding = rarest.iter().flat_map(|it| lower.match_indices(&it.text));
    let lines = holding.map(|(at, _)| line_at(&lower, at) as usize - 1);
    let is_main_code = kinds::is_source(path) && !kinds::is_test(path);
    Ok(Some(Ranked {
        source,
        outline,
        weight: score + if is_main_code { 1.5 * defined } else { 0.0 },
        best: scores.into_iter().map(|(position, _)| position).collect(),
        lines: lines.take(3).collect(),
    }))
}

/// The neighbours that the best file imports, though they hold none of the request's terms.
fn imported<'a>(ranked: &[Ranked], texts: &[Counted<'a>]) -> Vec<Scored<'a>> {
    let Some(best) = ranked.first() else {
        return Vec::new();
    };
    let ends_name = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    let imports = best.outline.imports.iter();
    let names: HashSet<&str> = imports.flat_map(|line| line.split(ends_name)).collect();
    let near = paths::folder_of(paths::folder_of(&best.source.path));
    let kind = paths::extension(&best.source.path);
    let is_imported = |(path, _): &&Counted| {
        let (stem, own_kind) = paths::file_name(path).rsplit_once('.').unwrap_or_default();
        let is_named = own_kind == kind && stem.len() > 2 && names.contains(stem);
        let is_ranked = || ranked.iter().any(|file| file.source.path == *path);
        path.starts_with(near) && is_named && !is_ranked() && is_searched(path)
    };
    let found = texts.iter().filter(is_imported).take(REFERRERS);
    found.map(|(path, _)| (*path, best.weight * 0.1)).collect()
}

/// A file gains from each of the best ones that uses a name which it defines.
fn add_references(ranked: &mut [Ranked]) {
    let mut gains = vec![0.0; ranked.len()];
    for (position, referrer) in ranked.iter().enumerate().take(REFERRERS) {
        let long_words = words(&referrer.source.text).filter(|word| word.len() > 3);
        let mut used: HashSet<&str> = long_words.collect();
        for own in &referrer.outline.definitions {
            used.remove(own.name.as_str());
        }
        for (other, (file, gain)) in ranked.iter().zip(&mut gains).enumerate() {
            let mut exported = file.outline.definitions.iter().filter(|it| it.is_exported);
            if other != position && exported.any(|it| used.contains(it.name.as_str())) {
                *gain += referrer.weight * 0.1;
            }
        }
    }
    ranked
        .iter_mut()
        .zip(gains)
        .for_each(|(file, gain)| file.weight += gain);
}

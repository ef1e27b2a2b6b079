//! Which files and definitions a request concerns: by its terms, by references from the best files,
//! and by recency.

use std::collections::{HashMap, HashSet};

use capabilities::sources::{self, Source, Tally};
use workflow::paths::CONFIG_FILE;
use workflow::paths::{self, kinds};
use workflow::text::lists::ends_with_any;
use workflow::text::terms::rarity;

use crate::chunks::{self, Chunk};
use crate::outline::{Outline, words};
use crate::request::{ASIDE, Request, Term};

/// Only so many files are parsed, whatever the size of the project.
const CANDIDATES: usize = 16;
/// How many of them may be docs, tests, fixtures and the like, where no scope is given.
const ASIDES: usize = 4;
const REFERRERS: usize = 4;
/// What the terms in a whole file count for, beside those in its best chunk.
const WEIGHT_OF_FILE: f32 = 0.3;
/// A file below this share of the best one's score is left out.
const FAINTEST: f32 = 0.15;

pub struct Ranked {
    pub source: Source,
    pub outline: Outline,
    /// The best file has 1.
    pub weight: f32,
    /// The parts that the request concerns, best first. The best has a score of 1.
    pub chunks: Vec<Chunk>,
}

/// A text file's path, and how often it holds each term.
type Counted<'a> = (&'a str, Tally);

struct Candidate<'a> {
    path: &'a str,
    /// By the terms in the whole file.
    score: f32,
    /// What its scores are multiplied by, for its kind and its age.
    factor: f32,
}

fn is_searched(path: &str) -> bool {
    !(ends_with_any(path, ".min.js .min.css .map .svg")
        || path.starts_with(".opencode/")
        || path == CONFIG_FILE
        || kinds::is_lock_file(path)
        || kinds::is_tool_cache(path))
}

/// With a `scope`, every file in it counts, whether or not it holds a term.
pub fn rank(
    worktree: Option<&str>,
    request: &str,
    scope: &[String],
) -> Result<Vec<Ranked>, String> {
    let request = Request::new(request);
    let words = request.terms();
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
    for candidate in by_terms(&texts, &request, &terms, !scope.is_empty())? {
        ranked.extend(examine(worktree, candidate, &request, &terms)?);
    }
    sort(&mut ranked);
    for neighbour in imported(&ranked, &texts, &request) {
        ranked.extend(examine(worktree, neighbour, &request, &terms)?);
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
    request: &Request,
    terms: &[Term],
    has_scope: bool,
) -> Result<Vec<Candidate<'a>>, String> {
    let (floor, mut room_aside) = if has_scope {
        (1.0, CANDIDATES)
    } else {
        (0.0, ASIDES)
    };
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
    let recent = (scored.len() > 1).then(sources::recent).transpose()?;
    let oldest_first = recent.unwrap_or_default().into_iter().enumerate().rev();
    let ages: HashMap<String, usize> = oldest_first.map(|(age, path)| (path, age)).collect();
    let mut candidates = Vec::new();
    for (path, score) in scored.into_iter().filter(|(path, _)| is_searched(path)) {
        let for_kind = request.interest_in(path);
        match room_aside {
            _ if for_kind > ASIDE => {}
            0 => continue,
            _ => room_aside -= 1,
        }
        let for_recency = ages.get(path).map_or(0.0, |age| 1.0 / (*age as f32 + 10.0));
        let factor = for_kind * (1.0 + for_recency);
        candidates.push(Candidate {
            path,
            score,
            factor,
        });
        if candidates.len() == CANDIDATES * 4 {
            break;
        }
    }
    candidates.sort_by(|a, b| (b.score * b.factor).total_cmp(&(a.score * a.factor)));
    candidates.truncate(CANDIDATES);
    Ok(candidates)
}

/// Parses a file, and weighs it mostly by its best chunk.
fn examine(
    worktree: Option<&str>,
    candidate: Candidate,
    request: &Request,
    terms: &[Term],
) -> Result<Option<Ranked>, String> {
    let Ok(source) = sources::read(worktree, candidate.path) else {
        return Ok(None);
    };
    let outline = Outline::of(&source)?;
    let mut chunks = chunks::concerned(&source, &outline, request, terms);
    let best = chunks.first().map_or(0.0, |chunk| chunk.score);
    chunks.iter_mut().for_each(|chunk| chunk.score /= best);
    Ok(Some(Ranked {
        source,
        outline,
        weight: (best + WEIGHT_OF_FILE * candidate.score) * candidate.factor,
        chunks,
    }))
}

/// The neighbours that the best file imports, though they hold none of the request's terms.
fn imported<'a>(ranked: &[Ranked], texts: &[Counted<'a>], request: &Request) -> Vec<Candidate<'a>> {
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
    let candidate = |(path, _): &Counted<'a>| Candidate {
        path,
        score: best.weight * 0.1 / WEIGHT_OF_FILE,
        factor: request.interest_in(path),
    };
    found.map(candidate).collect()
}

/// A file gains from the best one that uses a name which it defines.
fn add_references(ranked: &mut [Ranked]) {
    let mut gains = vec![0.0_f32; ranked.len()];
    for (position, referrer) in ranked.iter().enumerate().take(REFERRERS) {
        let long_words = words(&referrer.source.text).filter(|word| word.len() > 3);
        let mut used: HashSet<&str> = long_words.collect();
        for own in &referrer.outline.definitions {
            used.remove(own.name.as_str());
        }
        for (other, (file, gain)) in ranked.iter().zip(&mut gains).enumerate() {
            let mut exported = file.outline.definitions.iter().filter(|it| it.is_exported);
            if other != position && exported.any(|it| used.contains(it.name.as_str())) {
                *gain = gain.max(referrer.weight * 0.1);
            }
        }
    }
    // That the best file uses another is no reason for the other to lead.
    let best = ranked.first().map_or(0.0, |file| file.weight);
    for (file, gain) in ranked.iter_mut().zip(gains) {
        file.weight += gain * (1.0 - file.weight / best);
    }
}

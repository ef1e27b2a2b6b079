//! Fitting ranked files into a number of tokens, each in as much detail as its rank earns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use workflow::paths::kinds;
use workflow::text::{clip, distinct, line_at, listing, tokens};

use crate::chunks::Chunk;
use crate::comments::slice;
use crate::outline::Definition;
use crate::rank::Ranked;

const MAX_CHUNKS: usize = 4;
const CHUNK_TOKENS: usize = 1200;
/// With less room than this, names say more than the first lines of a chunk.
const LEAST_CUT_TOKENS: usize = 60;
const LINES_BEFORE_FOCUS: usize = 8;
/// A file is shown whole only if so many like it would fit, as what was asked for is lost in more.
const WHOLE_FILES: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Names,
    Signatures,
    /// By its place among the file's chunks.
    Chunk(usize),
    Whole,
}

/// Something that could be shown of the file at a position in the ranking.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    file: usize,
    level: Level,
}

impl Part {
    /// A file's code makes its names needless, and its whole text all else.
    fn replaces(self, other: Self) -> bool {
        self.file == other.file && (other.level == Level::Names || self.level == Level::Whole)
    }
}

/// As many whole lines as fit.
pub fn first_lines(text: &str, max_tokens: usize) -> &str {
    let ends = text.match_indices('\n').map(|(at, _)| at + 1);
    let parts = ends.map(|end| slice(text, 0..end)).chain([text]);
    let fitting = parts.take_while(|part| tokens(part) <= max_tokens);
    fitting.last().unwrap_or_default()
}

/// Code comes first, the best foremost. Signatures follow, and then names.
pub fn pack(ranked: &[Ranked], max_tokens: usize, ceiling: Level) -> String {
    let mut offers = Vec::new();
    for (position, file) in ranked.iter().enumerate() {
        let chunks = (0..file.chunks.len().min(MAX_CHUNKS)).map(Level::Chunk);
        let levels = chunks.chain([Level::Names, Level::Signatures, Level::Whole]);
        let offer = |level| {
            (
                Part {
                    file: position,
                    level,
                },
                file,
            )
        };
        offers.extend(levels.filter(|level| *level <= ceiling).map(offer));
    }
    offers.sort_by(|(a, own), (b, other)| worth(other, b.level).total_cmp(&worth(own, a.level)));

    let mut shown = BTreeMap::<Part, (f32, String)>::new();
    for (part, file) in offers {
        if shown.keys().any(|other| other.replaces(part)) {
            continue;
        }
        let kept = shown.iter().filter(|(other, _)| !part.replaces(**other));
        let room = max_tokens - kept.map(|(_, (_, text))| tokens(text)).sum::<usize>();
        let room = match part.level {
            Level::Whole => room.min(max_tokens / WHOLE_FILES),
            _ => room,
        };
        let ways = renderings(file, part.level, room, shown.is_empty());
        if let Some(text) = ways.into_iter().find(|text| tokens(text) <= room) {
            shown.retain(|other, _| !part.replaces(*other));
            shown.insert(part, (relevance(file, part.level), text));
        }
    }

    let mut shown = Vec::from_iter(shown);
    shown.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
    shown.sort_by_key(|(part, _)| Reverse(part.level.min(Level::Chunk(0))));
    shown.into_iter().map(|(_, (_, text))| text).collect()
}

fn relevance(file: &Ranked, level: Level) -> f32 {
    match level {
        Level::Chunk(place) => file.weight * file.chunks.get(place).map_or(0.0, |it| it.score),
        _ => file.weight,
    }
}

/// How early it may claim its room.
fn worth(file: &Ranked, level: Level) -> f32 {
    let for_level = match level {
        Level::Chunk(_) => 1.0,
        Level::Names => 0.9,
        Level::Signatures => 0.1,
        Level::Whole => 0.05,
    };
    for_level * relevance(file, level).powi(4)
}

/// The ways to show a file at a level, the fullest first. What leads is cut to fit, not left out.
fn renderings(file: &Ranked, level: Level, room: usize, leads: bool) -> Vec<String> {
    let (path, definitions) = (&file.source.path, &file.outline.definitions);
    let mut ways = Vec::new();
    match level {
        Level::Names if kinds::is_prose(path) => ways.push(format!("## {path}\n")),
        Level::Names => {
            let stands_in = |it: &&Definition| it.is_exported && best(file).next().is_none();
            let named = best(file).chain(definitions.iter().filter(stands_in));
            let names = listing(distinct(named.map(|it| clip(&it.name, 40))).take(6));
            ways.extend((!names.is_empty()).then(|| format!("## {path}: {names}\n")));
            ways.push(format!("## {path}\n"));
        }
        Level::Signatures if definitions.is_empty() => {}
        Level::Signatures => {
            ways.push(format!(
                "## {path} (signatures)\n{}",
                file.outline.signatures()
            ));
            let some: String = best(file).take(10).map(Definition::numbered).collect();
            ways.extend((!some.is_empty()).then(|| format!("## {path} (some signatures)\n{some}")));
        }
        Level::Chunk(place) => {
            let limit = match leads && room >= LEAST_CUT_TOKENS {
                true => CHUNK_TOKENS.min(room),
                false => CHUNK_TOKENS,
            };
            let chunk = file.chunks.get(place).filter(|_| room >= LEAST_CUT_TOKENS);
            ways.extend(chunk.and_then(|chunk| excerpt(file, chunk, limit)));
        }
        Level::Whole => ways.push(format!(
            "## {path} (whole)\n{}\n",
            file.source.text.trim_end()
        )),
    }
    ways
}

fn best(file: &Ranked) -> impl Iterator<Item = &Definition> {
    let definitions = &file.outline.definitions;
    file.chunks
        .iter()
        .filter_map(|it| definitions.get(it.definition?))
}

/// Where it is too long, its start, or else the part where the terms are thickest.
fn excerpt(file: &Ranked, chunk: &Chunk, max_tokens: usize) -> Option<String> {
    let (path, text) = (&file.source.path, &file.source.text);
    let heading = |start| format!("## {path}:{}\n", line_at(text, start));
    let room = max_tokens.saturating_sub(tokens(&heading(chunk.span.end)) + tokens("\n…\n"));
    let from = |start| first_lines(slice(text, start..chunk.span.end), room);
    let mut start = chunk.span.start;
    if start + from(start).len() < chunk.focus {
        let mut earlier = slice(text, start..chunk.focus).rmatch_indices('\n');
        start += earlier.nth(LINES_BEFORE_FOCUS).map_or(0, |(at, _)| at + 1);
    }
    let kept = from(start);
    let ellipsis = if start + kept.len() < chunk.span.end {
        "…\n"
    } else {
        ""
    };
    (!kept.is_empty()).then(|| format!("{}{}\n{ellipsis}", heading(start), kept.trim_end()))
}

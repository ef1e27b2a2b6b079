//! Fitting ranked files into a number of tokens, each in as much detail as its rank earns.

use capabilities::sources::Source;
use workflow::text::{clip, listing, tokens};

use crate::comments::slice;
use crate::outline::Definition;
use crate::rank::Ranked;

const MAX_CHUNKS: usize = 3;
const CHUNK_TOKENS: usize = 900;
const LINES_AROUND: usize = 4;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    Names,
    Signatures,
    Chunks,
    Whole,
}

/// What each level is worth, for a file of weight 1.
const WORTH: [(Level, f32); 4] = [
    (Level::Names, 1.0),
    (Level::Signatures, 0.3),
    (Level::Chunks, 0.25),
    (Level::Whole, 0.05),
];

/// As many whole lines as fit.
pub fn first_lines(text: &str, max_tokens: usize) -> &str {
    let ends = text.match_indices('\n').map(|(at, _)| at + 1);
    let parts = ends.map(|end| slice(text, 0..end)).chain([text]);
    let fitting = parts.take_while(|part| tokens(part) <= max_tokens);
    fitting.last().unwrap_or_default()
}

pub fn pack(ranked: &[Ranked], max_tokens: usize, ceiling: Level) -> String {
    let offer = |(position, file): (usize, &Ranked)| {
        WORTH.map(|(level, worth)| (worth * file.weight.powi(3), position, level))
    };
    let mut offers = Vec::from_iter(ranked.iter().enumerate().flat_map(offer));
    offers.retain(|(.., level)| *level <= ceiling);
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut shown, mut spent) = (vec![(Level::Names, String::new()); ranked.len()], 0);
    for (_, position, level) in offers {
        let (Some(file), Some((reached, old))) = (ranked.get(position), shown.get_mut(position))
        else {
            continue;
        };
        let ways = renderings(file, level, *reached == Level::Signatures);
        let fits = |new: &String| spent - tokens(old) + tokens(new) <= max_tokens;
        if let Some(new) = ways.into_iter().find(fits) {
            spent = spent - tokens(old) + tokens(&new);
            (*reached, *old) = (level, new);
        }
    }
    shown.into_iter().map(|(_, text)| text).collect()
}

/// The ways to show a file at a level, the fullest first.
fn renderings(file: &Ranked, level: Level, with_signatures: bool) -> Vec<String> {
    let Source { path, text, .. } = &file.source;
    let definitions = &file.outline.definitions;
    let all_signatures = || format!("## {path} (signatures)\n{}", file.outline.signatures());
    let mut ways = Vec::new();
    match level {
        Level::Names => {
            let stands_in = |it: &&Definition| it.is_exported && file.best.is_empty();
            let named = best(file).chain(definitions.iter().filter(stands_in));
            let names = listing(named.take(6).map(|it| clip(&it.name, 40)));
            ways.extend((!names.is_empty()).then(|| format!("## {path}: {names}\n")));
            ways.push(format!("## {path}\n"));
        }
        Level::Signatures if definitions.is_empty() => {}
        Level::Signatures => {
            ways.push(all_signatures());
            let some: String = best(file).take(10).map(Definition::numbered).collect();
            ways.extend((!some.is_empty()).then(|| format!("## {path} (some signatures)\n{some}")));
        }
        Level::Chunks => {
            let mut chunks = chunks(file);
            while !chunks.is_empty() {
                ways.extend(with_signatures.then(|| all_signatures() + &chunks.concat()));
                ways.push(chunks.concat());
                chunks.pop();
            }
        }
        Level::Whole => ways.push(format!("## {path} (whole)\n{}\n", text.trim_end())),
    }
    ways
}

fn best(file: &Ranked) -> impl Iterator<Item = &Definition> {
    let definitions = &file.outline.definitions;
    file.best.iter().filter_map(|at| definitions.get(*at))
}

/// Its best functions, or else the lines around its rarest term.
fn chunks(file: &Ranked) -> Vec<String> {
    let Source { path, text, .. } = &file.source;
    let functions = best(file).filter(|it| !it.has_members).take(MAX_CHUNKS);
    let chunks =
        Vec::from_iter(functions.map(|it| chunk(path, it.line, slice(text, it.span.clone()))));
    if !chunks.is_empty() {
        return chunks;
    }
    let mut starts = Vec::from_iter(file.lines.iter().map(|it| it.saturating_sub(LINES_AROUND)));
    starts.dedup_by(|later, earlier| *later <= *earlier + 2 * LINES_AROUND);
    let around = |start: usize| {
        let lines = text.split_inclusive('\n').skip(start);
        let lines: String = lines.take(2 * LINES_AROUND + 1).collect();
        chunk(path, start + 1, &lines)
    };
    starts.into_iter().map(around).collect()
}

fn chunk(path: &str, line: usize, text: &str) -> String {
    let kept = first_lines(text, CHUNK_TOKENS);
    let ellipsis = if kept.len() < text.len() { "…\n" } else { "" };
    format!("## {path}:{line}\n{}\n{ellipsis}", kept.trim_end())
}

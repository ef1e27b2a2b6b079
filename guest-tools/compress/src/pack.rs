//! Fitting ranked files into a number of tokens, each in as much detail as its rank earns.

use workflow::text::{clip, listing, tokens};

use crate::outline::slice;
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
    let ends = text
        .match_indices('\n')
        .map(|(at, _)| at + 1)
        .chain([text.len()]);
    ends.map(|end| slice(text, 0..end))
        .take_while(|part| tokens(part) <= max_tokens)
        .last()
        .unwrap_or_default()
}

pub fn pack(ranked: &[Ranked], max_tokens: usize, ceiling: Level) -> String {
    let offer = |(position, file): (usize, &Ranked)| {
        WORTH.map(|(level, worth)| (worth * file.weight.powi(3), position, level))
    };
    let mut offers: Vec<(f32, usize, Level)> = ranked
        .iter()
        .enumerate()
        .flat_map(offer)
        .filter(|(.., level)| *level <= ceiling)
        .collect();
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut shown, mut spent) = (vec![(Level::Names, String::new()); ranked.len()], 0);
    for (_, position, level) in offers {
        let (Some(file), Some((reached, old))) = (ranked.get(position), shown.get_mut(position))
        else {
            continue;
        };
        let with_signatures = *reached == Level::Signatures;
        let fits = |new: &String| spent - tokens(old) + tokens(new) <= max_tokens;
        if let Some(new) = renderings(file, level, with_signatures)
            .into_iter()
            .find(fits)
        {
            spent = spent - tokens(old) + tokens(&new);
            (*reached, *old) = (level, new);
        }
    }
    shown.into_iter().map(|(_, text)| text).collect()
}

/// The ways to show a file at a level, the fullest first.
fn renderings(file: &Ranked, level: Level, with_signatures: bool) -> Vec<String> {
    let (path, definitions) = (&file.source.path, &file.outline.definitions);
    let best = || {
        file.best
            .iter()
            .filter_map(|position| definitions.get(*position))
    };
    match level {
        Level::Names => {
            let names = best()
                .chain(
                    definitions
                        .iter()
                        .filter(|it| it.is_exported && file.best.is_empty()),
                )
                .take(6);
            let names = listing(names.map(|it| clip(&it.name, 40)));
            vec![
                format!(
                    "## {path}{}{names}\n",
                    if names.is_empty() { "" } else { ": " }
                ),
                format!("## {path}\n"),
            ]
        }
        Level::Signatures if definitions.is_empty() => Vec::new(),
        Level::Signatures => {
            let some: String = best()
                .take(10)
                .map(|it| format!("{}: {}\n", it.line, it.signature))
                .collect();
            let some = (!some.is_empty()).then(|| format!("## {path} (some signatures)\n{some}"));
            [format!(
                "## {path} (signatures)\n{}",
                file.outline.signatures()
            )]
            .into_iter()
            .chain(some)
            .collect()
        }
        Level::Chunks => {
            let mut chunks: Vec<String> = (best().filter(|it| !it.has_members).take(MAX_CHUNKS))
                .map(|it| chunk(path, it.line, slice(&file.source.text, it.span.clone())))
                .collect();
            if chunks.is_empty() {
                let mut starts: Vec<usize> = file
                    .lines
                    .iter()
                    .map(|line| line.saturating_sub(LINES_AROUND))
                    .collect();
                starts.dedup_by(|later, earlier| *later <= *earlier + 2 * LINES_AROUND);
                let around = |start: usize| {
                    file.source
                        .text
                        .split_inclusive('\n')
                        .skip(start)
                        .take(2 * LINES_AROUND + 1)
                        .collect::<String>()
                };
                chunks = starts
                    .into_iter()
                    .map(|start| chunk(path, start + 1, &around(start)))
                    .collect();
            }
            let outline = renderings(file, Level::Signatures, false)
                .into_iter()
                .next()
                .filter(|_| with_signatures);
            let parts = (1..=chunks.len())
                .rev()
                .map(|count| chunks.iter().take(count).cloned().collect::<String>());
            parts
                .flat_map(|part| {
                    outline
                        .as_ref()
                        .map(|outline| outline.clone() + &part)
                        .into_iter()
                        .chain([part])
                })
                .collect()
        }
        Level::Whole => vec![format!(
            "## {path} (whole)\n{}\n",
            file.source.text.trim_end()
        )],
    }
}

fn chunk(path: &str, line: usize, text: &str) -> String {
    let kept = first_lines(text, CHUNK_TOKENS);
    format!(
        "## {path}:{line}\n{}\n{}",
        kept.trim_end(),
        if kept.len() < text.len() { "…\n" } else { "" }
    )
}

//! Which parts of one file a request concerns: its definitions, and the lines between them.

use std::ops::Range;

use capabilities::sources::Source;
use workflow::paths::file_name;
use workflow::text::lists::listed;
use workflow::text::terms::keywords;
use workflow::text::words;

use crate::comments::slice;
use crate::outline::{Definition, Outline};
use crate::request::{Request, Term};

/// What is left of the score of a constant, a declaration or loose lines. They mention things, and
/// a function does them.
const MERE_MENTION: f32 = 0.6;
/// The same for the opening of a large type.
const OPENING: f32 = 0.8;
/// What a term counts for in the name of a definition's type or file.
const IN_PLACE: f32 = 0.7;
/// What a word such as `not` or `file` adds, where a name has it beside a term.
const FILLER: f32 = 0.8;
/// A larger type is no chunk, but its opening and each of its members are.
const LARGEST_TYPE_BYTES: usize = 2500;
const USUAL_BYTES: f32 = 1000.0;
const LINES_AROUND: usize = 4;
const MAX_LOOSE: usize = 3;

pub struct Chunk {
    /// Its position in the outline.
    pub definition: Option<usize>,
    pub span: Range<usize>,
    /// The offset that must be in view where it is cut.
    pub focus: usize,
    pub score: f32,
}

/// Where in a file the words start that each term matches.
struct Mentions<'a>(Vec<(&'a Term, Vec<usize>)>);

impl<'a> Mentions<'a> {
    fn new(text: &str, terms: &'a [Term]) -> Self {
        let (lower, bytes) = (text.to_ascii_lowercase(), text.as_bytes());
        let starts_word = |at: &usize| {
            let before = at.checked_sub(1).and_then(|at| bytes.get(at));
            !before.is_some_and(u8::is_ascii_alphabetic)
                || bytes.get(*at).is_some_and(u8::is_ascii_uppercase)
        };
        let find = |term: &'a Term| {
            let offsets = lower.match_indices(&term.text).map(|(at, _)| at);
            (term, offsets.filter(starts_word).collect())
        };
        Self(terms.iter().map(find).collect())
    }

    fn within(&self, span: &Range<usize>) -> impl Iterator<Item = (&Term, &[usize])> {
        self.0.iter().map(|(term, offsets)| {
            let place = |bound| offsets.partition_point(|at| *at < bound);
            let inside = offsets.get(place(span.start)..place(span.end));
            (*term, inside.unwrap_or_default())
        })
    }

    /// BM25.
    fn score(&self, span: &Range<usize>) -> f32 {
        let length = 0.4 + 0.4 * span.len() as f32 / USUAL_BYTES;
        let one = |(term, offsets): (&Term, &[usize])| {
            let count = offsets.len() as f32;
            term.weight * 1.6 * count / (count + length)
        };
        self.within(span).map(one).sum()
    }

    /// Those in a span, the ones with most terms around them first.
    fn thickest(&self, span: &Range<usize>) -> Vec<usize> {
        let offsets = self
            .within(span)
            .flat_map(|(_, offsets)| offsets.iter().take(50));
        let around = |at: &usize| (*at, self.score(&(at.saturating_sub(100)..at + 200)));
        let mut scored = Vec::from_iter(offsets.map(around));
        scored.sort_by(|a, b| b.1.total_cmp(&a.1));
        scored.into_iter().map(|(at, _)| at).collect()
    }
}

/// The weight of the terms in a name, and the share of the name's words that they account for.
fn naming(name: &str, terms: &[Term]) -> (f32, f32) {
    let (words, lower) = (keywords(name), name.to_lowercase());
    // Code shortens words: `env`, `config`, `auth`.
    let likeness = |term: &Term, word: &str| match () {
        () if word.starts_with(&term.text) => 1.0,
        () if word.len() >= 3 && term.text.starts_with(word) && term.text != lower => 0.5,
        () => 0.0,
    };
    let in_name = |term: &Term| match lower.rsplit(['.', ':']).next() == Some(&term.text) {
        true => term.weight,
        false => term.weight * highest(words.iter().map(|word| likeness(term, word))),
    };
    let is_asked = |word: &&String| terms.iter().any(|term| likeness(term, word) > 0.0);
    let share = words.iter().filter(is_asked).count() as f32 / words.len().max(1) as f32;
    (terms.iter().map(in_name).sum(), share)
}

fn highest(numbers: impl Iterator<Item = f32>) -> f32 {
    numbers.fold(0.0, f32::max)
}

fn lines_around(text: &str, at: usize) -> Range<usize> {
    let start = slice(text, 0..at).rmatch_indices('\n').nth(LINES_AROUND);
    let end = slice(text, at..text.len())
        .match_indices('\n')
        .nth(LINES_AROUND);
    start.map_or(0, |(it, _)| it + 1)..end.map_or(text.len(), |(it, _)| at + it)
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

struct File<'a> {
    source: &'a Source,
    outline: &'a Outline,
    request: &'a Request,
    terms: &'a [Term],
    mentions: Mentions<'a>,
}

impl File<'_> {
    fn defined(&self) -> Vec<Chunk> {
        let definitions = &self.outline.definitions;
        let (mut chunks, mut owners) = (Vec::new(), Vec::<&Definition>::new());
        for (position, definition) in definitions.iter().enumerate() {
            let Range { start, end } = definition.span;
            owners.retain(|owner| owner.span.end > start);
            // A type is judged by what precedes its members. A guessed one runs to the next.
            let own_end = match (definition.has_members, definitions.get(position + 1)) {
                (false, _) => end,
                (true, Some(next)) => self.with_comments(next.span.start).max(start),
                (true, None) => self.source.text.len(),
            };
            let is_opening = own_end < end && end - start > LARGEST_TYPE_BYTES;
            let for_kind = match owners.iter().any(|it| listed("test tests", &it.name)) {
                true => self.request.interest_in_tests(),
                false if is_opening => OPENING,
                false => 1.0,
            };
            let owner = owners.last().map_or("", |it| &it.name);
            chunks.extend(
                self.score(definition, start..own_end, owner)
                    .map(|score| Chunk {
                        definition: Some(position),
                        span: start..if is_opening {
                            own_end
                        } else {
                            end.max(own_end)
                        },
                        focus: start,
                        score: score * for_kind,
                    }),
            );
            owners.extend(definition.has_members.then_some(definition));
        }
        chunks
    }

    fn score(&self, definition: &Definition, code: Range<usize>, owner: &str) -> Option<f32> {
        let commented = self.with_comments(code.start)..code.end;
        let in_text = f32::midpoint(self.mentions.score(&code), self.mentions.score(&commented));
        if in_text == 0.0 {
            return None;
        }
        let (mut in_name, share) = naming(&definition.name, self.terms);
        if in_name > 0.0 {
            let own_words = words(&definition.name);
            let fillers = own_words.iter().filter(|it| self.request.has_filler(it));
            in_name += FILLER * fillers.count() as f32;
        }
        let score = in_text + in_name * (0.5 + share) + self.in_place(owner);
        let is_named = self.request.names(&definition.name);
        let is_code = definition.has_body || definition.has_members || is_named;
        Some(if is_code { score } else { score * MERE_MENTION })
    }

    /// Where the comments start that stand right above an offset.
    fn with_comments(&self, mut start: usize) -> usize {
        let (text, comments) = (&self.source.text, &self.outline.comments);
        let earlier = comments.partition_point(|comment| comment.start < start);
        for comment in comments.iter().take(earlier).rev() {
            let mut between = slice(text, comment.end..start).lines().map(str::trim);
            if !between.all(|line| line.is_empty() || line.starts_with("#[")) {
                break;
            }
            start = comment.start;
        }
        start
    }

    fn in_place(&self, owner: &str) -> f32 {
        let place = format!("{owner} {}", file_name(&self.source.path));
        IN_PLACE * naming(&place, self.terms).0
    }

    /// Code outside any definition, such as a script's or a route's.
    fn loose(&self, defined: &[Chunk]) -> Vec<Chunk> {
        let text = &self.source.text;
        let mut offsets = self.mentions.thickest(&(0..text.len()));
        offsets.retain(|at| !defined.iter().any(|chunk| chunk.span.contains(at)));
        let chunk = |focus| {
            let span = lines_around(text, focus);
            Chunk {
                definition: None,
                score: MERE_MENTION * (self.mentions.score(&span) + self.in_place("")),
                span,
                focus,
            }
        };
        offsets.into_iter().take(MAX_LOOSE).map(chunk).collect()
    }
}

/// Best first. No two overlap.
pub fn concerned(
    source: &Source,
    outline: &Outline,
    request: &Request,
    terms: &[Term],
) -> Vec<Chunk> {
    let file = File {
        source,
        outline,
        request,
        terms,
        mentions: Mentions::new(&source.text, terms),
    };
    let mut all = file.defined();
    all.extend(file.loose(&all));
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let least = all.first().map_or(0.0, |best| best.score / 2.0);
    let mut chunks: Vec<Chunk> = Vec::new();
    for mut chunk in all.into_iter().filter(|chunk| chunk.score > least).take(10) {
        if !chunks
            .iter()
            .any(|better| overlap(&better.span, &chunk.span))
        {
            let thickest = file.mentions.thickest(&chunk.span).into_iter().next();
            chunk.focus = thickest.unwrap_or(chunk.focus);
            chunks.push(chunk);
        }
    }
    chunks
}

//! What the words of a request say about the work.

use std::iter::zip;

use crate::text::lists::{listed, starts_with_any};
use crate::text::words;

const COSMETIC: &str = "typo spelling misspell misspelt reword docstring";
/// These may as well be one thing among others, or part of a feature.
const DOCUMENTS: &str =
    "readme changelog comment docs documentation grammar punctuation wording whitespace";
/// How early in a clause its subject stands.
const SUBJECT_WITHIN: usize = 4;
const HEAVY: &str = "implement migrate refactor redesign require enforce harden";
const WORK: &str = "add implement fix migrate refactor remove delete drop rewrite redesign make \
                    create build support switch move deploy upgrade introduce enforce harden";

/// A request's clauses, each as its words.
pub struct Intent(Vec<Vec<String>>);

/// Whether `word` is `keyword` in some form: `migrations` for `migrate`, but not `author` for
/// `auth`.
fn is_form_of(word: &str, keyword: &str) -> bool {
    let is_ending =
        |it: &str| it.is_empty() || listed("e s es ed ing ings ion ions ment ments", it);
    let stem = keyword.strip_suffix('e').unwrap_or(keyword);
    word.strip_prefix(stem).is_some_and(is_ending)
        || (keyword == "auth" && starts_with_any(word, "authentic authoriz authoris oauth"))
}

fn mentions(text: &[String], phrase: &str) -> bool {
    let phrase = words(phrase);
    let is_phrase = |run: &[String]| zip(run, &phrase).all(|(word, key)| is_form_of(word, key));
    !phrase.is_empty() && text.windows(phrase.len()).any(is_phrase)
}

fn is_cosmetic(clause: &[String]) -> bool {
    let is_subject = |(at, word): (usize, &String)| {
        let ends = |next: &String| listed("in of on for about above at to", next);
        at < SUBJECT_WITHIN && listed(DOCUMENTS, word) && clause.get(at + 1).is_none_or(ends)
    };
    let is_alone = !clause.iter().any(|word| listed("and with plus", word));
    let is_named = COSMETIC.split(' ').any(|word| mentions(clause, word))
        || (is_alone && clause.iter().enumerate().any(is_subject));
    is_named && !clause.iter().take(2).any(|it| listed(HEAVY, it))
}

/// A sentence, cut where another piece of work begins.
fn clauses(sentence: &str) -> Vec<Vec<String>> {
    let is_one = |word: &String, next: &String| {
        !(listed("and then also", word) && (listed(WORK, next) || next == "update"))
    };
    words(sentence).chunk_by(is_one).map(Vec::from).collect()
}

impl Intent {
    /// Every word of the text.
    pub fn literal(text: &str) -> Self {
        Self(vec![words(text)])
    }

    /// Without what the text only quotes: code in backticks, paths and addresses.
    pub fn of(text: &str) -> Self {
        let mut prose = String::new();
        for token in text.split('`').step_by(2).flat_map(str::split_whitespace) {
            let bare = token.trim_end_matches(|it: char| !it.is_alphanumeric());
            if !bare.contains('.') {
                prose += bare;
            }
            prose.push(match token.ends_with(['.', ';', '!', '?']) {
                true => '\n',
                false => ' ',
            });
        }
        Self(prose.lines().flat_map(clauses).collect())
    }

    pub fn mentions(&self, phrase: &str) -> bool {
        self.0.iter().any(|clause| mentions(clause, phrase))
    }

    /// Whether it asks for nothing but a change of words.
    pub fn is_cosmetic(&self) -> bool {
        let (cosmetic, rest): (Vec<_>, Vec<_>) = self.0.iter().partition(|it| is_cosmetic(it));
        let is_work = |clause: &&Vec<String>| clause.iter().take(2).any(|it| listed(WORK, it));
        !cosmetic.is_empty() && !rest.iter().any(is_work)
    }
}

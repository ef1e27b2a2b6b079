//! What a query asks for: its terms, and the kinds of file that it wants.

use workflow::paths::{self, kinds};
use workflow::text;
use workflow::text::lists::{ends_with_any, listed};
use workflow::text::terms::{identifiers, keywords};

const MAX_TERMS: usize = 12;
/// What is left of the score of docs, tests, fixtures and the like, unless they are asked for.
pub const ASIDE: f32 = 0.4;
/// The same for a file that may be code, in a language that is not known.
const UNKNOWN: f32 = 0.7;
const ASIDE_FOLDERS: &str = "docs doc examples samples fixtures __fixtures__ __mocks__ testdata \
                             bench benches benchmark benchmarks vendor third_party dist generated";
const DATA_EXTENSIONS: &str = "txt json jsonl csv tsv snap golden log po";
const FOR_TESTS: &str = "test tests";
/// Words of a request, and the part of a path that they ask for.
const ASKING: [(&str, &str); 7] = [
    (FOR_TESTS, "test"),
    ("docs documentation", "doc"),
    ("readme", "readme"),
    ("changelog", "change"),
    ("example examples", "example"),
    ("fixture fixtures", "fixture"),
    ("benchmark benchmarks", "bench"),
];

pub struct Term {
    pub text: String,
    pub weight: f32,
}

pub struct Request {
    words: Vec<String>,
    keywords: Vec<String>,
    /// In lower case.
    names: Vec<String>,
}

/// Terms match the start of a word, so `retries` finds `retry` and `retrying` by `retr`.
fn stem(word: &str) -> String {
    let endings = "ations ation ions ion ing ies ers er ed es s e y".split(' ');
    let mut stems = endings.filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 4).unwrap_or(word).into()
}

impl Request {
    pub fn new(text: &str) -> Self {
        Self {
            words: text::words(text),
            keywords: keywords(text),
            names: Vec::from_iter(identifiers(text).iter().map(|name| name.to_lowercase())),
        }
    }

    pub fn terms(&self) -> Vec<String> {
        let stems = self.keywords.iter().map(|word| stem(word));
        let mut terms = Vec::from_iter(self.names.iter().cloned().chain(stems).take(MAX_TERMS));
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

    /// Whether it spells this name out, or says nothing else.
    pub fn names(&self, name: &str) -> bool {
        self.names.contains(&name.to_lowercase()) || self.keywords == keywords(name)
    }

    /// Whether it has this word, though it is too common to search for.
    pub fn has_filler(&self, word: &String) -> bool {
        self.words.contains(word) && !self.keywords.contains(word)
    }

    fn has_any(&self, list: &str) -> bool {
        self.keywords.iter().any(|word| listed(list, word))
    }

    /// What a file's score is multiplied by: 1 for the project's own code, and for what is named.
    pub fn interest_in(&self, path: &str) -> f32 {
        let lower = path.to_lowercase();
        let is_named = |name: &String| paths::file_name(name) == paths::file_name(&lower);
        let asks = |(words, part): &(&str, &str)| lower.contains(part) && self.has_any(words);
        let mut folders = paths::folder_of(&lower).split('/');
        if self.names.iter().any(is_named) || ASKING.iter().any(asks) {
            1.0
        } else if kinds::is_prose(path)
            || kinds::is_surely_test(path)
            || folders.any(|folder| listed(ASIDE_FOLDERS, folder))
            || listed(DATA_EXTENSIONS, paths::extension(path))
            || ends_with_any(path, ".d.ts .d.cts .d.mts .pyi .test-d.ts")
        {
            ASIDE
        } else if kinds::is_source(path) || kinds::language(path).is_some() {
            1.0
        } else {
            UNKNOWN
        }
    }

    /// The same for tests that stand in the file of their code.
    pub fn interest_in_tests(&self) -> f32 {
        if self.has_any(FOR_TESTS) { 1.0 } else { ASIDE }
    }
}

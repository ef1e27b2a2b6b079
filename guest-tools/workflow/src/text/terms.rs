//! The parts of a request that are worth searching for.

use crate::text::lists::listed;
use crate::text::{distinct, words};

const EMPTY_WORDS: &str = "a about add after all also an and any are as at be been before but by \
    can change code could did do does each file files fix for from get had has have how i if \
    implement in into is it its just let like make may me more must my need needs new no not now \
    of on one only or other our out please should so some than that the their them then there \
    these they this those to up update us use used using want was way we were what when where \
    which while who why will with without would you your";

const MAX_TERMS: usize = 24;

fn first_terms(all: impl Iterator<Item = String>) -> Vec<String> {
    distinct(all).take(MAX_TERMS).collect()
}

/// In lower case, each once.
pub fn keywords(request: &str) -> Vec<String> {
    let tells = |word: &String| word.len() > 1 && !listed(EMPTY_WORDS, word);
    first_terms(words(request).into_iter().filter(tells))
}

/// The words that are spelt as only a name in code is: `parse_config`, `maxRetries`, `E1042`,
/// `auth.js`.
pub fn identifiers(request: &str) -> Vec<String> {
    let tokens = request.split(|c: char| !c.is_alphanumeric() && !"_./-".contains(c));
    let is_name = |token: &&str| {
        let mut pairs = token.chars().zip(token.chars().skip(1));
        let is_camel = pairs.any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        let is_mark = |c: char| c.is_numeric() || "_.".contains(c);
        let is_marked = token.contains(is_mark) || token.matches('-').count() > 1;
        token.len() > 3 && token.contains(char::is_alphabetic) && (is_camel || is_marked)
    };
    let trimmed = tokens.map(|token| token.trim_matches(['.', '/', '-']));
    first_terms(trimmed.filter(is_name).map(String::from))
}

/// How much it says that `found` of `total` texts hold a term.
pub fn rarity(found: usize, total: usize) -> f32 {
    (1.0 + (total + 20) as f32 / (found as f32 + 1.0)).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_gives_its_words_and_its_names() {
        let request = "Fix the maxRetries of a well-known job, in `run_job`.";
        assert_eq!(
            keywords(request),
            ["max", "retries", "well", "known", "job", "run"]
        );
        assert_eq!(identifiers(request), ["maxRetries", "run_job"]);
    }
}

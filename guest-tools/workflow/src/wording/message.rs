//! A commit's message, drafted from the requests in the style of the repository's.

use std::iter::once;

use crate::model::FileChange;
use crate::paths::{self, kinds};
use crate::rules::intent::Intent;
use crate::text::lists::listed;
use crate::text::{before, clip, count, distinct, one_line};

const WIDTH: usize = 72;
const TYPES: &str = "build chore ci docs feat fix perf refactor revert style test";
const COURTESIES: [&str; 4] = ["please ", "can you ", "could you ", "also "];
/// A subject that is cut short does not end with one.
const LINKING: &str =
    "a an and as at but by for from if in is its of on or so that the to when where which with";
/// The first that a request mentions decides.
const TYPES_BY_WORD: [(&str, &str); 3] = [
    ("fix", "fix bug crash repair regression"),
    ("perf", "faster speed"),
    ("refactor", "refactor rename extract simplify"),
];

/// How most of the latest subjects are written.
pub struct Style<'a> {
    is_conventional: bool,
    /// Where they begin with the part of the project, as in `parser: `.
    areas: Option<Vec<&'a str>>,
    is_lower: bool,
    has_stop: bool,
}

/// `fix(parser)!: TEXT` as `fix` and its text.
fn prefixed(subject: &str) -> Option<(&str, &str)> {
    let (prefix, text) = subject.split_once(": ")?;
    let word = before(prefix, ['(', '!']);
    (!word.contains(' ')).then_some((word, text))
}

fn is_conventional(subject: &str) -> bool {
    prefixed(subject).is_some_and(|it| listed(TYPES, it.0))
}

impl<'a> Style<'a> {
    /// `is_linted` where the repository has commitlint.
    pub fn of(subjects: &'a [String], is_linted: bool) -> Self {
        let is_usual = |fits: &dyn Fn(&str) -> bool| {
            let fitting = subjects.iter().filter(|it| fits(it)).count();
            fitting > 0 && fitting * 2 >= subjects.len()
        };
        let is_conventional = is_linted || is_usual(&is_conventional);
        let text = |it: &str| {
            prefixed(it)
                .map_or(it, |it| it.1)
                .starts_with(char::is_lowercase)
        };
        let areas = subjects.iter().filter_map(|it| Some(prefixed(it)?.0));
        Self {
            is_conventional,
            areas: is_usual(&|it| prefixed(it).is_some()).then(|| areas.collect()),
            is_lower: is_linted || is_usual(&text),
            has_stop: !is_linted && is_usual(&|it| it.ends_with('.')),
        }
    }

    fn prefix(&self, request: &str, files: &[FileChange]) -> String {
        match &self.areas {
            _ if self.is_conventional => format!("{}: ", type_of(request, files)),
            Some(known) => format!("{}: ", clip(area_of(files, known), 30)),
            None => String::new(),
        }
    }

    fn cased(&self, text: &str) -> String {
        let (word, mut letters) = (before(text, [' ']), text.chars());
        let is_name = word.chars().skip(1).any(|c| !c.is_lowercase());
        match letters.next() {
            // commitlint takes a capital for a sentence's, unless it is quoted.
            Some(first) if is_name && self.is_conventional && first.is_uppercase() => {
                text.replacen(word, &format!("`{word}`"), 1)
            }
            Some(first) if !is_name && self.is_lower => {
                first.to_lowercase().chain(letters).collect()
            }
            Some(first) if !is_name => first.to_uppercase().chain(letters).collect(),
            _ => text.into(),
        }
    }

    /// With no request, it tells of the files.
    pub fn draft(&self, requests: &[String], files: &[FileChange]) -> String {
        let sentences = requests.iter().map(|it| first_sentence(it));
        let mut sentences = Vec::from_iter(distinct(sentences).filter(|it| !it.is_empty()));
        if sentences.is_empty() {
            sentences.push(about_files(files));
        }
        let first = sentences.first().map_or("", |it| it);
        let whole = match is_conventional(first) {
            true => first.into(),
            false => self.prefix(first, files) + &self.cased(first),
        };
        let lines = wrapped(&whole, WIDTH - 1);
        let mut start = lines.first().map_or("", |it| it);
        while let Some((before, last)) = start.rsplit_once(' ').filter(|_| lines.len() > 1)
            && listed(LINKING, last)
        {
            start = before;
        }
        let subject = start.trim_end_matches([',', ';', ':', '.']);
        let body = match sentences.len() {
            1 if lines.len() == 1 => Vec::new(),
            1 => wrapped(&format!("{first}."), WIDTH),
            _ => Vec::from_iter(
                sentences
                    .iter()
                    .map(|it| format!("- {}", wrapped(&self.cased(it), WIDTH - 2).join("\n  "))),
            ),
        };
        let stop = if self.has_stop { "." } else { "" };
        let message = format!("{subject}{stop}\n\n{}", body.join("\n"));
        message.trim_end().into()
    }
}

fn type_of(request: &str, files: &[FileChange]) -> &'static str {
    let are_all = |fits: fn(&str) -> bool| files.iter().all(|it| fits(&it.path));
    let intent = Intent::of(request);
    let is_meant = |(_, words): &&(&str, &str)| words.split(' ').any(|it| intent.mentions(it));
    match TYPES_BY_WORD.iter().find(is_meant) {
        _ if are_all(paths::is_protected) => "chore",
        _ if are_all(kinds::is_prose) => "docs",
        _ if are_all(kinds::is_test) => "test",
        found => found.map_or("feat", |it| it.0),
    }
}

/// One that the history has, or else the first file's name.
fn area_of<'a>(files: &'a [FileChange], known: &[&str]) -> &'a str {
    let is_main = |it: &&FileChange| !kinds::is_test(&it.path) && !paths::is_protected(&it.path);
    let Some(file) = files.iter().find(is_main).or(files.first()) else {
        return "all";
    };
    let folder = paths::folder_of(&file.path);
    let stem = before(paths::file_name(&file.path).trim_start_matches('.'), ['.']);
    let mut names = [folder, stem].into_iter().chain(folder.rsplit('/'));
    names.find(|it| known.contains(it)).unwrap_or(stem)
}

fn about_files(files: &[FileChange]) -> String {
    let is_new = |it: &FileChange| it.before.is_none();
    let own = Vec::from_iter(files.iter().filter(|it| !paths::is_protected(&it.path)));
    match own.as_slice() {
        [] if files.iter().any(is_new) => "Set up Pawl".into(),
        [] => "Update Pawl's files".into(),
        [only] => format!("Update {}", only.path),
        [first, rest @ ..] => format!(
            "Update {} and {}",
            first.path,
            count(rest.len(), "more file")
        ),
    }
}

/// The rest of a request is for the coder, and stays out of the history.
fn first_sentence(request: &str) -> String {
    let paragraph = request.trim().split("\n\n").next().unwrap_or_default();
    let goes_on = |line: &&str| line.trim_start().starts_with(char::is_lowercase);
    let mut lines = paragraph.lines();
    let first = lines.next().unwrap_or_default();
    let text = Vec::from_iter(once(first).chain(lines.take_while(goes_on))).join(" ");
    let text = one_line(&text.replace(char::is_control, " "));
    let ends = |(at, _): &(usize, &str)| {
        let mut after = text.split_at(at + 1).1.chars();
        after.next() == Some(' ') && after.next().is_some_and(char::is_uppercase)
    };
    let end = text.match_indices(['.', '!', '?']).find(ends);
    let mut sentence = text.split_at(end.map_or(text.len(), |it| it.0)).0;
    sentence = sentence.trim_start_matches(['#', '-', '*', ' ']);
    for words in COURTESIES {
        if let Some((start, rest)) = sentence.split_at_checked(words.len())
            && start.eq_ignore_ascii_case(words)
        {
            sentence = rest;
        }
    }
    clip(sentence.trim_end_matches(['.', '!', '?', ':']), 4 * WIDTH)
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').map(|it| clip(it, width / 2 + 10)) {
        let fits = |line: &&mut String| line.chars().count() + word.chars().count() < width;
        match lines.last_mut().filter(fits) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn a_draft_follows_the_history() {
        let cases = expect![[r#"
            Start|Add x ; please add subtract. Keep it secret. ; src/math.js => "Add subtract"
            start|add x ; Add subtract ; src/math.js => "add subtract"
            Start.|Add x. ; Add subtract ; src/math.js => "Add subtract."
            feat(a)!: x|fix: y|Start ; Add subtract ; src/math.js => "feat: add subtract"
            feat: x ; Stop the crash on e.g. empty input ; src/math.js => "fix: stop the crash on e.g. empty input"
            feat: x ; README says how to fix it ; README.md => "docs: `README` says how to fix it"
            feat: x ; fix(math): carry the one ; src/math.js => "fix(math): carry the one"
            feat: x ;  ; pawl.json => "chore: set up Pawl"
            net/http: trim|cmd: go ; Keep headers ; net/http/a_test.go net/http/a.go => "net/http: keep headers"
            Start ; Add subtract|Also rename it ; a.js => "Add subtract\n\n- Add subtract\n- Rename it"
            Start ;  ; a.js b.js c.js => "Update a.js and 2 more files"
            Start ; Make the parser accept trailing commas in lists, in maps and in the arguments of a call ; a.js => "Make the parser accept trailing commas in lists, in maps\n\nMake the parser accept trailing commas in lists, in maps and in the\narguments of a call."
        "#]];
        let row = |case: &str| {
            let given = case.split(" =>").next().unwrap();
            let parts = Vec::from_iter(given.split(" ; "));
            let each = |at: usize| Vec::from_iter(parts[at].split('|').map(String::from));
            let file = |path: &str| FileChange {
                path: path.into(),
                before: None,
                after: None,
                added: 0,
                removed: 0,
            };
            let files = Vec::from_iter(parts[2].split(' ').map(file));
            let message = Style::of(&each(0), false).draft(&each(1), &files);
            format!("{given} => {message:?}\n")
        };
        let lines = cases.data().lines().map(str::trim);
        cases.assert_eq(&String::from_iter(
            lines.filter(|it| !it.is_empty()).map(row),
        ));
    }
}

//! One program with its arguments, and the ways to read them.

use std::fmt;

use capabilities::actions::Target;
use capabilities::places;
pub use capabilities::syntax::Word;
use workflow::paths;
use workflow::text::lists::listed;
use workflow::text::{before, first_line, joined};

#[derive(Clone, Default)]
pub struct Invocation {
    /// The program, then its arguments. Empty for a bare assignment or redirection.
    pub words: Vec<Word>,
    pub assigns: Vec<String>,
    pub writes: Vec<Word>,
    /// Absolute, or none after a `cd` to somewhere that can't be told.
    pub folder: Option<String>,
    /// Whether this script made a repository of its own in that folder.
    pub in_own_repository: bool,
    /// Whether its only job is to run another command, which is judged by itself.
    pub is_wrapper: bool,
    /// The words of the outermost such command around it.
    pub wrapped_as: Vec<Word>,
    /// What it may read: its here-document, or what an `echo` or a `cat` before it prints.
    pub input: Option<String>,
    /// Whether the script has looked processes up by name before it.
    pub follows_lookup: bool,
}

/// Whether `word` gives one of the space-separated `flags`: alone, with a value, cut short, or in a
/// cluster.
pub fn gives(word: &str, flags: &str) -> bool {
    let name = before(word, ['=']);
    let cluster = word.strip_prefix('-').unwrap_or_default();
    let mut letters = cluster.split(|c: char| !c.is_ascii_alphanumeric());
    let letters = letters.next().unwrap_or_default();
    let is_given = |flag: &str| match flag.strip_prefix('-') {
        Some(long) if long.starts_with('-') => name.len() > 2 && flag.starts_with(name),
        Some(letter) if letter.len() == 1 => letters.contains(letter),
        _ => name == flag,
    };
    flags.split_ascii_whitespace().any(is_given)
}

pub fn is_flag(word: &Word) -> bool {
    word.text.starts_with('-') && word.text.len() > 1
}

/// The words from the first operand on. The flags in `valued` take the next word as their value.
pub fn past_flags<'a>(mut words: &'a [Word], valued: &str) -> &'a [Word] {
    while let Some((flag, rest)) = words.split_first().filter(|(word, _)| is_flag(word)) {
        let value = usize::from(listed(valued, &flag.text));
        words = rest.get(value..).unwrap_or_default();
        if flag.text == "--" {
            break;
        }
    }
    words
}

impl Invocation {
    /// These words, run in that folder.
    pub fn new(words: Vec<Word>, folder: Option<String>) -> Self {
        Self {
            words,
            folder,
            ..Self::default()
        }
    }

    /// Its words before `rest`, which is the end of them.
    pub fn up_to(&self, rest: &[Word]) -> Self {
        let own = self.words.iter().take(self.words.len() - rest.len());
        Self::new(own.cloned().collect(), None)
    }

    pub fn program(&self) -> &str {
        let first = self.words.first().filter(|word| word.known);
        let name = first.map_or("", |word| paths::file_name(&word.text));
        // `npx vercel@latest` runs `vercel`.
        before(name, ['@']).trim_end_matches(".exe")
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments before a `--`.
    pub fn options(&self) -> impl Iterator<Item = &Word> {
        self.arguments().iter().take_while(|word| word.text != "--")
    }

    pub fn has_separator(&self) -> bool {
        self.options().count() < self.arguments().len()
    }

    pub fn has(&self, flags: &str) -> bool {
        self.options().any(|word| gives(&word.text, flags))
    }

    /// The values of these flags, as `-o FILE` or `--output=FILE`.
    pub fn values(&self, flags: &str) -> Vec<Word> {
        let value = |(position, word): (usize, &Word)| match word.text.split_once('=') {
            Some((flag, text)) if listed(flags, flag) => Some(respelt(word, text)),
            _ if listed(flags, &word.text) => self.arguments().get(position + 1).cloned(),
            _ => None,
        };
        self.options().enumerate().filter_map(value).collect()
    }

    /// The arguments that are no flag, and no value of a flag in `valued`.
    pub fn operands(&self, valued: &str) -> Vec<&Word> {
        let (mut operands, mut words) = (Vec::new(), self.arguments().iter());
        while let Some(word) = words.next() {
            if word.text == "--" {
                operands.extend(words.by_ref());
            } else if !is_flag(word) {
                operands.push(word);
            } else if listed(valued, &word.text) {
                words.next();
            }
        }
        operands
    }

    /// Whether it starts with the pattern's words. Each may be a glob or `a|b`. Flags may stand
    /// between them, and a flag in the pattern may stand anywhere.
    pub fn matches(&self, pattern: &str) -> bool {
        let fits =
            |wanted: &str, word: &str| wanted.split('|').any(|it| paths::name_matches(it, word));
        let mut wanted = pattern.split_whitespace();
        let program = wanted.next().map(paths::file_name);
        if !program.is_some_and(|program| fits(program, self.program())) {
            return false;
        }
        let mut flags = wanted.clone().filter(|word| word.starts_with('-'));
        let mut subcommands = wanted.filter(|word| !word.starts_with('-')).peekable();
        let mut may_be_value = false;
        for word in self.arguments() {
            let is_option = is_flag(word) || word.text.starts_with('+');
            if !is_option
                && subcommands.next_if(|it| fits(it, &word.text)).is_none()
                && !may_be_value
            {
                break;
            }
            may_be_value = is_flag(word) && !word.text.contains('=');
        }
        subcommands.peek().is_none() && flags.all(|flag| self.has(&flag.replace('|', " ")))
    }

    /// Where a word leads. Nowhere, if that can't be told.
    pub fn locate(&self, word: &Word) -> Vec<Target> {
        let root = paths::is_absolute(&word.text).then_some("/");
        let folder = root.or(self.folder.as_deref());
        match folder.filter(|_| word.known && !word.text.is_empty()) {
            Some(folder) => places::locate(folder, &word.text, word.is_pattern),
            None => Vec::new(),
        }
    }

    /// The folder that a `cd` to this word would reach.
    pub fn reach(&self, word: &Word) -> Option<Target> {
        let mut targets = self.locate(&respelt(word, &format!("{}/", word.text)));
        targets.pop().filter(|_| !word.text.is_empty())
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}`", first_line(&line_of(&self.words), 80))
    }
}

pub fn line_of(words: &[Word]) -> String {
    joined(words.iter().map(|word| &word.text), " ")
}

pub fn plain(text: &str) -> Word {
    Word {
        text: text.into(),
        known: true,
        is_pattern: false,
    }
}

pub fn respelt(word: &Word, text: &str) -> Word {
    let text = text.into();
    Word { text, ..*word }
}

//! One program with its arguments, and the ways to read them.

use capabilities::places;
pub use capabilities::syntax::Word;
use workflow::{Target, paths};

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
}

/// Whether `word` gives one of the space-separated `flags`: alone, with a value, cut short, or in a cluster.
pub fn gives(word: &str, flags: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    flags
        .split_whitespace()
        .any(|flag| match flag.strip_prefix('-') {
            Some(long) if long.starts_with('-') => name.len() > 2 && flag.starts_with(name),
            Some(letter) if letter.len() == 1 => word.strip_prefix('-').is_some_and(|cluster| {
                cluster
                    .split(|c: char| !c.is_ascii_alphanumeric())
                    .next()
                    .is_some_and(|letters| letters.contains(letter))
            }),
            _ => name == flag,
        })
}

pub fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|item| item == word)
}

pub fn is_flag(word: &Word) -> bool {
    word.text.starts_with('-') && word.text.len() > 1
}

/// The words from the first operand on. The flags in `valued` take the next word as their value.
pub fn past_flags<'a>(mut words: &'a [Word], valued: &str) -> &'a [Word] {
    while let Some((flag, rest)) = words.split_first().filter(|(word, _)| is_flag(word)) {
        words = rest
            .get(usize::from(listed(valued, &flag.text))..)
            .unwrap_or_default();
        if flag.text == "--" {
            break;
        }
    }
    words
}

impl Invocation {
    pub fn program(&self) -> &str {
        let name = self
            .words
            .first()
            .filter(|word| word.known)
            .map_or("", |word| paths::file_name(&word.text));
        // `npx vercel@latest` runs `vercel`.
        name.split('@')
            .next()
            .unwrap_or(name)
            .trim_end_matches(".exe")
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments before a `--`.
    pub fn options(&self) -> impl Iterator<Item = &Word> {
        self.arguments().iter().take_while(|word| word.text != "--")
    }

    pub fn has(&self, flags: &str) -> bool {
        self.options().any(|word| gives(&word.text, flags))
    }

    /// The values of these flags, as `-o FILE` or `--output=FILE`.
    pub fn values(&self, flags: &str) -> Vec<Word> {
        let value = |(word, next): (&Word, Option<&Word>)| match word.text.split_once('=') {
            Some((flag, text)) if listed(flags, flag) => Some(Word {
                text: text.into(),
                ..word.clone()
            }),
            _ => next.filter(|_| listed(flags, &word.text)).cloned(),
        };
        self.options()
            .zip(self.arguments().iter().skip(1).map(Some).chain([None]))
            .filter_map(value)
            .collect()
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

    /// Whether it starts with the pattern's words. Each may be a glob or `a|b`. Flags may stand between them, and a
    /// flag in the pattern may stand anywhere.
    pub fn matches(&self, pattern: &str) -> bool {
        let fits = |wanted: &str, word: &str| {
            wanted
                .split('|')
                .any(|option| paths::name_matches(option, word))
        };
        let mut wanted = pattern.split_whitespace();
        if !wanted
            .next()
            .is_some_and(|program| fits(paths::file_name(program), self.program()))
        {
            return false;
        }
        let (flags, subcommands): (Vec<&str>, Vec<&str>) =
            wanted.partition(|word| word.starts_with('-'));
        let mut subcommands = subcommands.into_iter().peekable();
        let mut may_be_value = false;
        for word in self.arguments() {
            let is_option = is_flag(word) || word.text.starts_with('+');
            if !is_option
                && subcommands
                    .next_if(|wanted| fits(wanted, &word.text))
                    .is_none()
                && !may_be_value
            {
                break;
            }
            may_be_value = is_flag(word) && !word.text.contains('=');
        }
        subcommands.peek().is_none() && flags.iter().all(|flag| self.has(&flag.replace('|', " ")))
    }

    /// Where a word leads. Nowhere, if that can't be told.
    pub fn locate(&self, word: &Word) -> Vec<Target> {
        let folder = if paths::is_absolute(&word.text) {
            Some("/")
        } else {
            self.folder.as_deref()
        };
        match folder.filter(|_| word.known && !word.text.is_empty()) {
            Some(folder) => places::locate(folder, &word.text, word.is_pattern),
            None => Vec::new(),
        }
    }

    /// The folder that a `cd` to this word would reach.
    pub fn reach(&self, word: &Word) -> Option<Target> {
        self.locate(&Word {
            text: format!("{}/", word.text),
            ..word.clone()
        })
        .pop()
        .filter(|_| !word.text.is_empty())
    }

    pub fn shown(&self) -> String {
        let words: Vec<&str> = self.words.iter().map(|word| word.text.as_str()).collect();
        format!("`{}`", workflow::text::first_line(&words.join(" "), 80))
    }
}

pub fn plain(text: &str) -> Word {
    Word {
        text: text.into(),
        known: true,
        is_pattern: false,
    }
}

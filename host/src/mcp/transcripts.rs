//! Follows the agents' transcripts for what no hook tells: the cost of each reply, and Esc.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Seek, SeekFrom};
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result};
use memchr::memmem::find;
use parking_lot::Mutex;
use workflow::config::KeptConfig;

use super::dialect::{Dialect, Entry, Usage};
use super::event::Who;
use crate::capabilities::channel::POLL;
use crate::capabilities::clock::now;
use crate::hooks::Method;

pub enum News {
    Spent(Method),
    InterruptedAt(u64),
}

struct Transcript {
    who: Who,
    file: PathBuf,
    read: u64,
    /// The tokens and dollars that have been counted, by reply.
    counted: HashMap<String, (u64, f64)>,
}

pub struct Transcripts {
    /// What is older was another process's to count.
    since: u64,
    all: Mutex<Vec<Transcript>>,
}

impl Transcripts {
    pub fn new() -> Self {
        Self {
            since: now(),
            all: Mutex::default(),
        }
    }

    pub fn follow(&self, who: &Who, file: PathBuf) {
        let mut all = self.all.lock();
        if all.iter().all(|it| it.file != file) {
            all.push(Transcript {
                who: who.clone(),
                file,
                read: 0,
                counted: HashMap::new(),
            });
        }
    }

    /// None where nothing of it has been written, even after a moment.
    pub fn holds(&self, who: &Who, words: &str) -> Option<bool> {
        let file = self
            .all
            .lock()
            .iter()
            .find(|it| it.who == *who)?
            .file
            .clone();
        let written = |_| {
            let bytes = fs::read(&file).ok().filter(|it| it.ends_with(b"\n"));
            bytes.or_else(|| {
                thread::sleep(POLL);
                None
            })
        };
        Some(find(&(0..100).find_map(written)?, words.as_bytes()).is_some())
    }

    /// For when all have ended, and been read to their ends.
    pub fn forget_subagents(&self) {
        self.all.lock().retain(|it| it.who.is_root());
    }

    /// Hears what has been written since the last time, before any other call of this does.
    pub fn catch_up(
        &self,
        dialect: &dyn Dialect,
        config: impl Fn() -> Result<KeptConfig>,
        mut hear: impl FnMut(&Who, News) -> Result<()>,
    ) -> Result<()> {
        for transcript in self.all.lock().iter_mut() {
            let Some(mut lines) = transcript.unread()? else {
                continue;
            };
            let (config, mut line) = (config()?, Vec::new());
            while lines.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                transcript.read += line.len() as u64;
                let entry = dialect.entry(&line, &config);
                let news = match entry
                    .with_context(|| format!("A line of {} is odd", transcript.file.display()))?
                {
                    Some(Entry::Reply(at, usage)) if at >= self.since => transcript.count(usage),
                    Some(Entry::Interruption(at)) => Some(News::InterruptedAt(at)),
                    _ => None,
                };
                news.map_or(Ok(()), |it| hear(&transcript.who, it))?;
                line.clear();
            }
        }
        Ok(())
    }
}

impl Transcript {
    fn unread(&self) -> Result<Option<BufReader<File>>> {
        let mut file = match File::open(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.with_context(|| format!("Can't read {}", self.file.display()))?,
        };
        file.seek(SeekFrom::Start(self.read))?;
        Ok((file.metadata()?.len() > self.read).then(|| BufReader::new(file)))
    }

    fn count(&mut self, usage: Usage) -> Option<News> {
        let before = self.counted.get(&usage.reply).copied();
        let (tokens, usd) = before.unwrap_or_default();
        if before.is_some() && usage.tokens <= tokens {
            return None;
        }
        self.counted.insert(usage.reply, (usage.tokens, usage.usd));
        Some(News::Spent(Method::Spent {
            usd: usage.usd - usd,
            tokens: usage.tokens - tokens,
            model: Some(usage.model),
            continues: before.is_some(),
        }))
    }
}

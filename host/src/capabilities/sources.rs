//! Reading and scanning the project's text files.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use path_clean::clean;
use rayon::prelude::*;
use workflow::paths::file_name;

use super::git::Git;
use super::ignored::has_part;
use super::reading::Reader;
use super::spelling::{physical, slashed};
use super::text::{self, sha256};

const LARGEST_READ: u64 = 4 << 20;
/// A larger file is data or generated, and would crowd out the source.
const LARGEST_SCANNED: u64 = 512 << 10;

pub struct Source {
    pub path: String,
    pub text: String,
    pub digest: String,
}

pub struct Tally {
    pub size: u32,
    pub counts: Vec<u32>,
}

/// Pawl's records, git's, and the files that OpenCode itself keeps from agents.
fn is_private(path: &str) -> bool {
    let name = file_name(path);
    let is_env = name.starts_with(".env.") || name.ends_with(".env");
    let examples = [".example", ".sample", ".template"];
    let is_record = has_part(path, &[".pawl", ".git"]);
    is_record || (is_env && !examples.iter().any(|it| name.ends_with(it)))
}

pub fn paths(own: &Git) -> Result<Vec<String>> {
    let mut paths = own.files_just_seen()?;
    paths.retain(|path| !is_private(path));
    Ok(paths)
}

/// From `own`, even where the path is spelt from the person's root.
pub fn read(own: &Git, persons: &Git, path: &str) -> Result<Source> {
    let root = own.root();
    let relative = Path::new(path)
        .strip_prefix(persons.root())
        .unwrap_or(path.as_ref());
    let file = physical(&root.join(relative));
    let inside = file
        .strip_prefix(&root)
        .ok()
        .with_context(|| format!("{path} is outside the project."))?;
    ensure!(
        !is_private(&slashed(inside)),
        "{path} holds secrets or records, and is no source file."
    );
    let reader = Reader::current();
    ensure!(
        reader.may_read(&slashed(inside)) && reader.may_read(&slashed(&clean(relative))),
        "The person's own rules do not let you read {path} without asking, so Pawl does not read it for you."
    );
    let metadata = fs::metadata(&file).with_context(|| format!("Can't read {path}"))?;
    ensure!(
        metadata.is_file(),
        "{path} is no file. To search a folder, give \"query\" too."
    );
    ensure!(
        metadata.len() <= LARGEST_READ,
        "{path} is larger than {} MB.",
        LARGEST_READ >> 20
    );
    let text = text::read_lines(&file)?;
    ensure!(!text.contains('\0'), "{path} is a binary file.");
    Ok(Source {
        path: slashed(inside),
        digest: sha256(text.as_bytes()),
        text,
    })
}

pub fn count(root: &Path, paths: &[String], terms: &[String]) -> Vec<Option<Tally>> {
    let finders: Vec<Finder> = terms.iter().map(Finder::new).collect();
    let reader = Reader::current();
    let tally = |(bytes, lower): &mut (Vec<u8>, Vec<u8>), path: &String| {
        let path = reader.may_read(path).then(|| root.join(path))?;
        let size = path
            .symlink_metadata()
            .ok()
            .filter(|it| it.is_file() && it.len() <= LARGEST_SCANNED)?
            .len();
        bytes.resize(size as usize, 0);
        File::open(path).ok()?.read_exact(bytes).ok()?;
        if bytes.iter().take(512).any(|byte| *byte == 0) {
            return None;
        }
        lower.clone_from(bytes);
        lower.make_ascii_lowercase();
        let starts_word = |at: &usize| {
            let before = at.checked_sub(1).and_then(|at| bytes.get(at));
            !before.is_some_and(u8::is_ascii_alphabetic)
                || bytes.get(*at).is_some_and(u8::is_ascii_uppercase)
        };
        // More mentions than this would hardly add to a file's score.
        let counts = finders
            .iter()
            .map(|finder| finder.find_iter(lower).filter(starts_word).take(12).count() as u32);
        Some(Tally {
            size: size as u32,
            counts: counts.collect(),
        })
    };
    paths.par_iter().map_init(Default::default, tally).collect()
}

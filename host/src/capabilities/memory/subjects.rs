//! Which of the subjects in `subjects.txt` a text is about.
//!
//! A small model does not know that "screen reader" and "focus ring" belong together. Each line of
//! that file names things that do, so two texts that are near the same line are kin.

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result};
use ndarray::{Array2, ArrayView1};

use crate::capabilities::places::replace;
use crate::capabilities::places::user_folder;
use crate::capabilities::text::sha256;

const SUBJECTS: &str = include_str!("subjects.txt");
/// A text is about a subject that is this much nearer to it than the average one.
const MARGIN: f32 = 0.12;

/// The subjects that a text is about, by their position, and how much.
pub struct Profile(Vec<(usize, f32)>);

impl Profile {
    /// How much both are about the subject that they share most.
    pub fn kinship(&self, other: &Self) -> f32 {
        let shared = self.0.iter().filter_map(|(subject, own)| {
            let (_, its) = other.0.iter().find(|(it, _)| it == subject)?;
            Some(own * its)
        });
        shared.fold(0.0, f32::max)
    }
}

pub struct Subjects {
    /// A row for each text of each subject.
    vectors: Array2<f32>,
    /// How many rows each subject has.
    sizes: Vec<usize>,
}

/// The whole line, and then each of its phrases.
fn texts(line: &str) -> impl Iterator<Item = &str> {
    let phrases = line.split([':', ',']).map(str::trim);
    [line].into_iter().chain(phrases)
}

impl Subjects {
    /// Embedding them takes seconds, so it is done once for each user and model.
    pub fn load(mut embed: impl FnMut(&str) -> Result<Vec<f32>>) -> Result<Self> {
        // A model in a folder can change under its name, but not without changing this.
        let probe = embed("Which model is this?")?;
        let key = sha256(format!("{probe:?}{SUBJECTS}").as_bytes());
        let folder = user_folder()?.join("subjects");
        let file = folder.join(key);
        let bytes = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let mut bytes = Vec::new();
                for text in SUBJECTS.lines().flat_map(texts) {
                    bytes.extend(embed(text)?.into_iter().flat_map(f32::to_le_bytes));
                }
                replace(&file, &bytes, None)
                    .with_context(|| format!("Can't write {}", file.display()))?;
                bytes
            }
            read => read.with_context(|| format!("Can't read {}", file.display()))?,
        };
        let numbers = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        let sizes = Vec::from_iter(SUBJECTS.lines().map(|line| texts(line).count()));
        let vectors = Array2::from_shape_vec((sizes.iter().sum(), probe.len()), numbers.collect())
            .with_context(|| format!("{} is damaged. Delete it", file.display()))?;
        Ok(Self { vectors, sizes })
    }

    /// Many at once take far less time than each by itself.
    pub fn profiles(&self, vectors: &[&[f32]]) -> Result<Vec<Profile>> {
        let shape = (vectors.len(), self.vectors.ncols());
        let given = Array2::from_shape_vec(shape, vectors.concat())
            .context("The stored vectors are not this model's")?;
        let cosines = given.dot(&self.vectors.t());
        Ok(cosines.outer_iter().map(|it| self.profile(it)).collect())
    }

    /// A subject is as near as its whole line and its nearest phrase are, on average.
    fn profile(&self, cosines: ArrayView1<f32>) -> Profile {
        let mut cosines = cosines.iter().copied();
        let nearness = |size: &usize| {
            let line = cosines.next().unwrap_or_default();
            let phrase = cosines.by_ref().take(size - 1).fold(-1.0, f32::max);
            f32::midpoint(line, phrase)
        };
        let all = Vec::from_iter(self.sizes.iter().map(nearness));
        let least = all.iter().sum::<f32>() / all.len() as f32 + MARGIN;
        let most = all.iter().copied().fold(least, f32::max) - least;
        let leads = all.iter().map(|it| it - least).enumerate();
        let leads = leads.filter(|(_, lead)| *lead > 0.0);
        // Its main subject counts in full, and the others the less the further they are behind.
        Profile(Vec::from_iter(
            leads.map(|(it, lead)| (it, lead * lead / most)),
        ))
    }
}

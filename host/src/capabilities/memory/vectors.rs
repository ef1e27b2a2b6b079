//! The embedding model, loaded by a thread of its own, and every passage's vector.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use fastembed::{
    InitOptionsUserDefined, Pooling, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel,
};
use parking_lot::Mutex;

use super::fetch;
use super::subjects::{Profile, Subjects};
use crate::capabilities::store::Store;
use crate::capabilities::terminal;

/// A model that could not be had is tried again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(300);
const LONGEST_INPUT_TOKENS: usize = 256;
const PROFILED_AT_ONCE: usize = 128;

pub struct Likeness {
    pub passage: u32,
    pub is_whole: bool,
    pub cosine: f32,
    pub kinship: f32,
}

pub struct Model {
    embedder: TextEmbedding,
    subjects: Subjects,
}

impl Model {
    /// Downloads what is missing. `name` is a folder below `root`, or a model on the hub.
    pub fn load(root: &Path, name: &str, progress: &dyn Fn(&str)) -> Result<Self> {
        let folder = fetch::model(root, name, progress)?;
        let runtime = fetch::runtime(progress)?;
        let environment = ort::init_from(&runtime)
            .map_err(|error| anyhow!("Can't load {}: {error}", runtime.display()))?;
        let options = InitOptionsUserDefined::new()
            .with_environment(environment.with_telemetry(false).build()?);
        let read = |name: &str| {
            let file = folder.join(name);
            fs::read(&file).with_context(|| format!("Can't read {}", file.display()))
        };
        let [tokenizer, config, tokenizer_config, tokens] = fetch::TOKENIZER_FILES.map(read);
        let tokenizer = TokenizerFiles {
            tokenizer_file: tokenizer?,
            config_file: config?,
            special_tokens_map_file: tokens?,
            tokenizer_config_file: tokenizer_config?,
        };
        let weights = fetch::WEIGHTS
            .into_iter()
            .find(|name| folder.join(name).exists())
            .unwrap_or(fetch::WEIGHTS[0]);
        let model =
            UserDefinedEmbeddingModel::new(read(weights)?, tokenizer).with_pooling(Pooling::Mean);
        let options = options
            .with_max_length(LONGEST_INPUT_TOKENS)
            .with_intra_threads(1);
        let loaded = TextEmbedding::try_new_from_user_defined(model, options);
        let folder = folder.display();
        let damaged = || format!("The model in {folder} is damaged. Delete that folder");
        let mut embedder = loaded.with_context(damaged)?;
        let subjects = Subjects::load(|text| embed(&mut embedder, text))?;
        Ok(Self { embedder, subjects })
    }

    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        embed(&mut self.embedder, text)
    }
}

/// One at a time, since a quantised model's result depends on the rest of a batch.
fn embed(embedder: &mut TextEmbedding, text: &str) -> Result<Vec<f32>> {
    let opening: String = text.chars().take(LONGEST_INPUT_TOKENS * 8).collect();
    let mut vectors = embedder.embed([opening], None)?;
    vectors.pop().context("The model gave no vector.")
}

struct Indexed {
    vector: Vec<f32>,
    profile: Profile,
    is_whole: bool,
}

struct Index {
    name: String,
    model: Model,
    stamp: (u32, u32),
    vectors: BTreeMap<u32, Indexed>,
}

impl Index {
    /// Embeds the passages that this model has not seen: new ones, those stored offline, or all
    /// after a change of model.
    fn catch_up(&mut self, store: &Store, progress: &dyn Fn(&str)) -> Result<()> {
        let stamp = store.passage_stamp()?;
        if stamp == self.stamp {
            return Ok(());
        }
        let ids: BTreeSet<u32> = store.passage_ids()?.into_iter().collect();
        self.vectors.retain(|id, _| ids.contains(id));
        let mut missing = ids;
        missing.retain(|id| !self.vectors.contains_key(id));
        let mut added = Vec::new();
        for (done, &id) in (1..).zip(&missing) {
            let vector = match store.vector(id, &self.name)? {
                Some(vector) => vector,
                None => {
                    let Some(passage) = store.passage(id)? else {
                        continue;
                    };
                    let vector = self.model.embed(&passage.text)?;
                    store.put_vector(id, &self.name, &vector)?;
                    if done % 100 == 0 {
                        progress(&format!("Embedding memories: {done} of {}", missing.len()));
                    }
                    vector
                }
            };
            added.push((id, vector));
        }
        let mut profiles = Vec::new();
        for some in added.chunks(PROFILED_AT_ONCE) {
            let vectors = Vec::from_iter(some.iter().map(|(_, vector)| vector.as_slice()));
            profiles.extend(self.model.subjects.profiles(&vectors)?);
        }
        for ((id, vector), profile) in added.into_iter().zip(profiles) {
            let is_whole = store.is_whole(id)?;
            let indexed = Indexed {
                vector,
                profile,
                is_whole,
            };
            self.vectors.insert(id, indexed);
        }
        self.stamp = stamp;
        Ok(())
    }
}

/// In lanes, so that the compiler may use vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        lanes
            .iter_mut()
            .zip(a.iter().zip(b))
            .for_each(|(sum, (a, b))| *sum += a * b);
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

struct Loading {
    name: String,
    since: Instant,
    status: Mutex<String>,
    index: OnceLock<Result<Mutex<Index>, String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// One of Pawl's tools: long enough to load the model, but not to download it.
    Brief,
    /// The command line, which shows progress meanwhile.
    Endless,
}

pub struct Vectors {
    root: PathBuf,
    store: Arc<Store>,
    /// Of a caller that waits at all.
    patience: Patience,
    loading: Mutex<Option<Arc<Loading>>>,
}

impl Vectors {
    pub fn new(root: PathBuf, store: Arc<Store>, patience: Patience) -> Self {
        Self {
            root,
            store,
            patience,
            loading: Mutex::default(),
        }
    }

    fn loading(&self, name: &str, is_watched: bool) -> Arc<Loading> {
        let mut slot = self.loading.lock();
        let is_stale = |it: &Loading| {
            it.index.get().is_some_and(Result::is_err) && it.since.elapsed() > RETRY_AFTER
        };
        if let Some(loading) = slot.as_ref().filter(|it| it.name == name && !is_stale(it)) {
            return loading.clone();
        }
        let status = Mutex::new("It is being loaded.".into());
        let loading = Arc::new(Loading {
            name: name.into(),
            since: Instant::now(),
            status,
            index: OnceLock::new(),
        });
        let (root, store, own) = (self.root.clone(), self.store.clone(), loading.clone());
        std::thread::spawn(move || {
            let progress = |text: &str| {
                text.clone_into(&mut own.status.lock());
                if is_watched {
                    terminal::progress(text);
                }
            };
            let load = std::panic::AssertUnwindSafe(|| {
                let model = Model::load(&root, &own.name, &progress)?;
                let mut index = Index {
                    name: own.name.clone(),
                    model,
                    stamp: (0, 0),
                    vectors: BTreeMap::new(),
                };
                index.catch_up(&store, &progress)?;
                Ok(Mutex::new(index))
            });
            let loaded = std::panic::catch_unwind(load)
                .unwrap_or_else(|_| Err(anyhow!("Loading it crashed.")));
            own.index
                .get_or_init(|| loaded.map_err(|error| format!("{error:#}")));
        });
        slot.insert(loading).clone()
    }

    /// Compares a text with every passage.
    pub fn compare(&self, model: &str, text: &str, waits: bool) -> Result<Vec<Likeness>> {
        let is_endless = self.patience == Patience::Endless;
        let loading = self.loading(model, waits && is_endless);
        // Counted from the start of the loading, so that a slow download delays one call and not
        // each.
        let may_wait = || waits && (is_endless || loading.since.elapsed().as_secs() < 5);
        while loading.index.get().is_none() && may_wait() {
            std::thread::sleep(Duration::from_millis(2));
        }
        let mut index = match loading.index.get() {
            Some(Ok(index)) => index.lock(),
            Some(Err(why)) => bail!("{why}"),
            None => bail!("{}", loading.status.lock()),
        };
        index.catch_up(&self.store, &|_| {})?;
        let wanted = index.model.embed(text)?;
        let profile = index.model.subjects.profiles(&[&wanted])?.pop();
        let profile = profile.context("The text has no profile.")?;
        let likenesses = index.vectors.iter().map(|(id, it)| Likeness {
            passage: *id,
            is_whole: it.is_whole,
            cosine: dot(&wanted, &it.vector),
            kinship: profile.kinship(&it.profile),
        });
        Ok(likenesses.collect())
    }
}

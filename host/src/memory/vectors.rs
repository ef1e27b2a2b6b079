//! The embedding model, loaded by a thread of its own, and every passage's vector.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use fastembed::{
    InitOptionsUserDefined, Pooling, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel,
};

use super::fetch;
use crate::lock;
use crate::store::Store;
use crate::wasm::Services;
use crate::wasm::memories::Likeness;

/// A model that could not be had is tried again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(300);
const LONGEST_INPUT_TOKENS: usize = 256;

pub struct Model(TextEmbedding);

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
            fs::read(folder.join(name))
                .with_context(|| format!("Can't read {}", folder.join(name).display()))
        };
        let [
            tokenizer_file,
            config_file,
            tokenizer_config_file,
            special_tokens_map_file,
        ] = fetch::TOKENIZER_FILES.map(read);
        let tokenizer = TokenizerFiles {
            tokenizer_file: tokenizer_file?,
            config_file: config_file?,
            special_tokens_map_file: special_tokens_map_file?,
            tokenizer_config_file: tokenizer_config_file?,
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
        Ok(Self(loaded.with_context(|| {
            format!(
                "The model in {} is damaged. Delete that folder",
                folder.display()
            )
        })?))
    }

    /// One at a time, since a quantised model's result depends on the rest of a batch.
    pub fn embed(&mut self, text: &str) -> Result<Vec<f32>> {
        let opening: String = text.chars().take(LONGEST_INPUT_TOKENS * 8).collect();
        self.0
            .embed([opening], None)?
            .pop()
            .context("The model gave no vector.")
    }
}

struct Index {
    name: String,
    model: Model,
    stamp: (u32, u32),
    vectors: BTreeMap<u32, Vec<f32>>,
}

impl Index {
    /// Embeds the passages that this model has not seen: new ones, those stored offline, or all after a change of model.
    fn catch_up(&mut self, store: &Store, progress: &dyn Fn(&str)) -> Result<()> {
        let stamp = store.passage_stamp()?;
        if stamp == self.stamp {
            return Ok(());
        }
        let ids: BTreeSet<u32> = store.passage_ids()?.into_iter().collect();
        self.vectors.retain(|id, _| ids.contains(id));
        let missing: Vec<u32> = ids
            .iter()
            .copied()
            .filter(|id| !self.vectors.contains_key(id))
            .collect();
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
            self.vectors.insert(id, vector);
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
    /// A hook.
    None,
    /// One of Pawl's tools: long enough to load the model, but not to download it.
    Brief,
    /// The command line, which shows progress meanwhile.
    Endless,
}

#[derive(Default)]
pub struct Vectors(Mutex<Option<Arc<Loading>>>);

impl Vectors {
    fn loading(&self, services: &Arc<Services>, name: &str, is_watched: bool) -> Arc<Loading> {
        let mut slot = lock(&self.0);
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
        let (services, own) = (services.clone(), loading.clone());
        std::thread::spawn(move || {
            let progress = |text: &str| {
                text.clone_into(&mut lock(&own.status));
                if is_watched {
                    crate::cli::progress(text);
                }
            };
            let load = std::panic::AssertUnwindSafe(|| {
                let model = Model::load(&services.project.root, &own.name, &progress)?;
                let mut index = Index {
                    name: own.name.clone(),
                    model,
                    stamp: (0, 0),
                    vectors: BTreeMap::new(),
                };
                index
                    .catch_up(&services.store, &progress)
                    .map(|()| Mutex::new(index))
            });
            let loaded = std::panic::catch_unwind(load)
                .unwrap_or_else(|_| Err(anyhow!("Loading it crashed.")));
            own.index
                .get_or_init(|| loaded.map_err(|error| format!("{error:#}")));
        });
        slot.insert(loading).clone()
    }

    pub fn nearest(
        &self,
        services: &Arc<Services>,
        model: &str,
        text: &str,
        (limit, also): (usize, &[u32]),
        patience: Patience,
    ) -> Result<Vec<Likeness>> {
        let loading = self.loading(services, model, patience == Patience::Endless);
        // Counted from the start of the loading, so that a slow download delays one call and not each.
        let may_wait = || {
            patience == Patience::Endless
                || (patience == Patience::Brief && loading.since.elapsed().as_secs() < 5)
        };
        while loading.index.get().is_none() && may_wait() {
            std::thread::sleep(Duration::from_millis(2));
        }
        let mut index = match loading.index.get() {
            Some(Ok(index)) => lock(index),
            Some(Err(why)) => bail!("{why}"),
            None => bail!("{}", lock(&loading.status)),
        };
        index.catch_up(&services.store, &|_| {})?;
        let wanted = index.model.embed(text)?;
        let likeness = |(passage, vector): (&u32, &Vec<f32>)| Likeness {
            passage: *passage,
            cosine: dot(&wanted, vector),
        };
        let mut near: Vec<Likeness> = index.vectors.iter().map(likeness).collect();
        if near.len() > limit {
            near.select_nth_unstable_by(limit, |a, b| b.cosine.total_cmp(&a.cosine));
            near.truncate(limit);
        }
        near.sort_by(|a, b| b.cosine.total_cmp(&a.cosine));
        near.extend(
            also.iter()
                .filter_map(|id| index.vectors.get_key_value(id))
                .map(likeness),
        );
        Ok(near)
    }
}

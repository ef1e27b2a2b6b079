//! The host's side of `wit/core/capabilities.wit`.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Engine, StoreLimits, StoreLimitsBuilder};

use super::Guests;
use super::actions::Target;
use super::bindings::pawl::core::{
    code, diagnostics, extensions, files, memories, places, recall, settings, sources, store,
    syntax, trees, trials,
};
use super::model::{Role, Trial};
use crate::debug_log::DebugLog;
use crate::git::Git;
use crate::memory::{Patience, Vectors};
use crate::project::Project;
use crate::store::Store;
use crate::targets::Sight;

const MEMORY_CAP: usize = 512 << 20;
const DEADLINE: Duration = Duration::from_secs(20);

pub enum Capability {
    Settings,
    Files,
    Places,
    Syntax,
    Trees,
    Store,
    Memories,
    Sources,
    Trials,
    Extensions,
    /// What `memory` and `compress` offer.
    Knowledge,
}

/// What the capabilities work on.
pub struct Services {
    pub project: Project,
    pub store: Store,
    pub debug: DebugLog,
    pub vectors: Vectors,
    /// How long a tool waits for the embedding model.
    pub patience: Patience,
}

pub struct Context {
    pub services: Arc<Services>,
    pub guests: Weak<Guests>,
    pub limits: StoreLimits,
    pub ticks: u32,
    pub deadline: Duration,
    pub panic: Option<String>,
    /// The worktree of the agent whose call or change is being judged.
    pub worktree: Option<Git>,
}

impl Context {
    pub fn new(services: Arc<Services>, guests: Weak<Guests>) -> Self {
        let limits = StoreLimitsBuilder::new()
            .memory_size(MEMORY_CAP)
            .trap_on_grow_failure(true)
            .build();
        Self {
            services,
            guests,
            limits,
            ticks: 0,
            deadline: DEADLINE,
            panic: None,
            worktree: None,
        }
    }

    fn sight(&self) -> Sight<'_> {
        Sight::new(&self.services.project.git, self.worktree.as_ref())
    }
}

pub fn linker(engine: &Engine, capabilities: &[Capability]) -> Result<Linker<Context>> {
    type Data = HasSelf<Context>;
    let mut linker = Linker::new(engine);
    diagnostics::add_to_linker::<_, Data>(&mut linker, |context| context)?;
    for capability in capabilities {
        match capability {
            Capability::Settings => {
                settings::add_to_linker::<_, Data>(&mut linker, |context| context)
            }
            Capability::Files => files::add_to_linker::<_, Data>(&mut linker, |context| context),
            Capability::Places => places::add_to_linker::<_, Data>(&mut linker, |context| context),
            Capability::Syntax => syntax::add_to_linker::<_, Data>(&mut linker, |context| context),
            Capability::Trees => trees::add_to_linker::<_, Data>(&mut linker, |context| context),
            Capability::Memories => {
                memories::add_to_linker::<_, Data>(&mut linker, |context| context)
            }
            Capability::Sources => {
                sources::add_to_linker::<_, Data>(&mut linker, |context| context)
            }
            Capability::Knowledge => {
                recall::add_to_linker::<_, Data>(&mut linker, |context| context)
                    .and_then(|()| code::add_to_linker::<_, Data>(&mut linker, |context| context))
            }
            Capability::Trials => trials::add_to_linker::<_, Data>(&mut linker, |context| context),
            Capability::Extensions => {
                extensions::add_to_linker::<_, Data>(&mut linker, |context| context)
            }
            Capability::Store => store::add_to_linker::<_, Data>(&mut linker, |context| context),
        }?;
    }
    Ok(linker)
}

pub fn worded<T>(result: Result<T>) -> Result<T, String> {
    result.map_err(|error| format!("{error:#}"))
}

impl diagnostics::Host for Context {
    fn panicked(&mut self, message: String) {
        self.panic = Some(message);
    }
}

impl settings::Host for Context {
    fn current(&mut self) -> Result<String, String> {
        worded(crate::team::settings(&self.services.project.root).map(|config| config.to_string()))
    }

    fn plan(&mut self, name: String) -> Result<String, String> {
        worded(crate::team::plan(&self.services.project, &name).map(|plan| plan.to_string()))
    }
}

impl trials::Host for Context {
    fn recent(&mut self, model: String, role: Role) -> Vec<Trial> {
        self.services
            .store
            .recent_trials(&model, role)
            .unwrap_or_default()
    }
}

impl files::Host for Context {
    fn all(&mut self) -> Result<Vec<String>, String> {
        worded(self.services.project.git.files())
    }

    fn ignored(&mut self, paths: Vec<String>) -> Vec<String> {
        self.services
            .project
            .git
            .ignored_of(&paths)
            .unwrap_or_default()
    }

    fn size(&mut self, path: String) -> u64 {
        std::fs::symlink_metadata(self.services.project.root.join(path))
            .map_or(0, |metadata| metadata.len())
    }
}

impl places::Host for Context {
    fn locate(&mut self, folder: String, path: String, is_pattern: bool) -> Vec<Target> {
        self.sight().locate(folder.as_ref(), &path, is_pattern)
    }

    fn files_below(&mut self, folder: String) -> Option<Vec<String>> {
        self.sight().files_below(folder.as_ref())
    }
}

impl syntax::Host for Context {
    fn parse_shell(&mut self, source: String) -> syntax::Script {
        crate::syntax::parse_shell(&source)
    }

    fn query(
        &mut self,
        language: String,
        source: String,
        query: String,
    ) -> Result<Vec<Vec<syntax::Capture>>, String> {
        worded(crate::syntax::query(&language, &source, &query))
    }
}

impl store::Host for Context {
    fn read(&mut self, run: String, skip: u32) -> Result<Vec<store::Row>, String> {
        worded(self.services.store.read(&run, skip))
    }

    fn append(&mut self, run: String, rows: Vec<store::Row>, open: bool) -> Result<(), String> {
        worded(self.services.store.append(&run, &rows, open))?;
        for row in rows {
            let payload =
                serde_json::from_str::<serde_json::Value>(&row.payload).unwrap_or_default();
            self.services.debug.write(
                "state",
                &row.kind,
                serde_json::json!({ "run": run, "data": payload }),
            );
        }
        Ok(())
    }

    fn note_trial(&mut self, trial: Trial) -> Result<(), String> {
        worded(self.services.store.note_trial(&trial))
    }

    fn open_runs(&mut self) -> Result<Vec<String>, String> {
        worded(self.services.store.open_runs())
    }

    fn bind(&mut self, session: String, run: String) -> Result<(), String> {
        worded(self.services.store.bind(&session, &run))
    }
}

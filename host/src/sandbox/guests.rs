//! Pawl's own components: loading each with its capabilities, and keeping instances for later
//! calls.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Engine, StoreLimitsBuilder};

use super::bindings::core;
use super::instance::{self, Limits};
use super::pages;
use crate::capabilities::debug_log::DebugLog;
use crate::capabilities::git::Git;
use crate::capabilities::memory::Vectors;
use crate::capabilities::project::Project;
use crate::capabilities::store::Store;

const MEMORY_CAP: usize = 512 << 20;
const DEADLINE: Duration = Duration::from_secs(20);
/// How many idle instances of a guest are kept for the next call.
const IDLE_INSTANCES: usize = 2;

/// What the capabilities work on.
pub struct Services {
    pub project: Project,
    pub store: Arc<Store>,
    pub debug: DebugLog,
    pub vectors: Vectors,
}

/// What an instance's imports are called on.
#[derive(derive_more::AsMut)]
pub struct Context {
    pub services: Arc<Services>,
    pub guests: Weak<Guests>,
    #[as_mut]
    pub limits: Limits,
    /// The worktree of the agent whose call or change is being judged.
    pub worktree: Option<Git>,
}

pub type Instance = instance::Instance<Context>;

impl Context {
    pub fn project(&self) -> &Project {
        &self.services.project
    }

    pub fn git(&self) -> &Git {
        &self.services.project.git
    }

    pub fn store(&self) -> &Store {
        &self.services.store
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Guest {
    Enforcer,
    Triage,
    Dag,
    ReviewGate,
    State,
    Memory,
    Compress,
}

impl Guest {
    /// Its name, which its main interface has too, and its machine code.
    pub fn code(self) -> (&'static str, &'static [u8]) {
        macro_rules! compiled {
            ($name:literal) => {
                (
                    $name,
                    include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".cwasm")),
                )
            };
        }
        match self {
            Self::Enforcer => compiled!("enforcer"),
            Self::Triage => compiled!("triage"),
            Self::Dag => compiled!("dag"),
            Self::ReviewGate => compiled!("review-gate"),
            Self::State => compiled!("state"),
            Self::Memory => compiled!("memory"),
            Self::Compress => compiled!("compress"),
        }
    }

    /// Whether it stays loaded between calls. The others are needed a few times in a task, and load
    /// in less time than git takes to answer them.
    fn is_resident(self) -> bool {
        matches!(self, Self::Enforcer | Self::State | Self::Memory)
    }

    /// With what its world in `wit/core/worlds.wit` imports. Anything more would fail to link.
    fn linker(self, engine: &Engine) -> Result<Linker<Context>> {
        let mut linker = Linker::new(engine);
        macro_rules! grant {
            ($($interface:ident),+) => {{
                $(core::$interface::add_to_linker::<_, HasSelf<Context>>(&mut linker, |it| it)?;)+
            }};
        }
        grant!(diagnostics);
        match self {
            Self::Enforcer => grant!(
                settings, files, places, syntax, trees, records, extensions, recall, code
            ),
            Self::Triage => grant!(settings, files, trees, recall, code),
            Self::Dag => grant!(settings, files, trees),
            Self::ReviewGate => grant!(syntax, trees, extensions),
            Self::State => grant!(settings, store, trees),
            Self::Memory => grant!(settings, memories),
            Self::Compress => grant!(settings, sources, syntax, extensions),
        }
        Ok(linker)
    }
}

pub struct Guests {
    pub(super) engine: Engine,
    pub services: Arc<Services>,
    linked: Mutex<HashMap<Guest, InstancePre<Context>>>,
    idle: Mutex<HashMap<Guest, Vec<Instance>>>,
    /// The project's own components, by their hash.
    pub(super) extensions: Mutex<HashMap<String, Component>>,
}

impl Guests {
    pub fn new(services: Services) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            engine: instance::ticking_engine()?,
            services: Arc::new(services),
            linked: Mutex::default(),
            idle: Mutex::default(),
            extensions: Mutex::default(),
        }))
    }

    pub(super) fn instantiate(self: &Arc<Self>, guest: Guest) -> Result<Instance> {
        let memory = StoreLimitsBuilder::new().memory_size(MEMORY_CAP);
        let context = Context {
            services: self.services.clone(),
            guests: Arc::downgrade(self),
            limits: Limits::new(memory, DEADLINE),
            worktree: None,
        };
        Instance::new(guest.code().0, &self.load(guest)?, context)
    }

    fn load(&self, guest: Guest) -> Result<InstancePre<Context>> {
        if let Some(linked) = self.linked.lock().get(&guest) {
            return Ok(linked.clone());
        }
        // SAFETY: the build script compiled these bytes with this wasmtime, and they are part of
        // the binary.
        let component = unsafe { Component::deserialize(&self.engine, guest.code().1) }?;
        // SAFETY: as they are a constant, they are mapped read-only.
        unsafe { pages::release(guest.code().1.as_ptr_range()) };
        let linked = guest.linker(&self.engine)?.instantiate_pre(&component)?;
        self.linked.lock().insert(guest, linked.clone());
        Ok(linked)
    }

    /// After a call that needed more than the resident guests, gives back what an idle host does not.
    pub fn rest(&self) {
        self.idle.lock().retain(|guest, _| guest.is_resident());
        let mut linked = self.linked.lock();
        if linked.extract_if(|guest, _| !guest.is_resident()).count() > 0 {
            pages::release_code();
        }
    }

    /// Concurrent calls each get an instance of their own, and one that trapped is never used
    /// again.
    pub(super) fn with_instance<T>(
        self: &Arc<Self>,
        guest: Guest,
        call: impl FnOnce(&mut Instance) -> Result<T>,
    ) -> Result<T> {
        let idle = self.idle.lock().entry(guest).or_default().pop();
        let mut instance = idle.map_or_else(|| self.instantiate(guest), Ok)?;
        let result = call(&mut instance)?;
        instance.context().worktree = None;
        let mut all = self.idle.lock();
        let idle = all.entry(guest).or_default();
        if idle.len() < IDLE_INSTANCES {
            idle.push(instance);
        }
        Ok(result)
    }
}

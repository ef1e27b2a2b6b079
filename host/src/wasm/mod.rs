//! The guests: loading them, and calling them under a deadline and a memory cap.

mod capabilities;
mod engine;
pub mod extensions;
mod instance;
mod knowledge;
mod ledger;
mod trees;

use std::sync::{Arc, Mutex, OnceLock, Weak};

use anyhow::{Context, Result};
use wasmtime::component::{Component, InstancePre};

pub use self::bindings::pawl::core::store::Row;
pub use self::bindings::pawl::core::{
    actions, calls, config, events, memories, model, sources, syntax,
};
pub use self::capabilities::Services;
use self::capabilities::{Capability, Context as GuestContext};
use self::instance::Instance;
pub use self::ledger::Ledger;
use crate::lock;

mod bindings {
    wasmtime::component::bindgen!({ path: "../wit/core", world: "capabilities", additional_derives: [PartialEq] });
}

#[derive(Clone, Copy, Debug)]
pub enum Guest {
    Enforcer,
    Triage,
    Dag,
    ReviewGate,
    State,
    Memory,
    Compress,
}

macro_rules! compiled {
    ($name:literal) => {
        (
            $name,
            include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".cwasm")).as_slice(),
        )
    };
}

impl Guest {
    const COUNT: usize = 7;

    fn code(self) -> (&'static str, &'static [u8]) {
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

    pub fn name(self) -> &'static str {
        self.code().0
    }

    /// The others are called a few times in a task, and load in less time than git takes to answer them.
    fn is_resident(self) -> bool {
        !matches!(self, Self::Triage | Self::Dag | Self::Compress)
    }

    /// What its world in `wit/core/worlds.wit` imports. Anything more would fail to link.
    fn capabilities(self) -> &'static [Capability] {
        use Capability::*;
        match self {
            Self::Enforcer => &[
                Settings, Files, Places, Syntax, Trees, Knowledge, Trials, Extensions,
            ],
            Self::ReviewGate => &[Syntax, Trees, Extensions],
            Self::Triage => &[Settings, Files, Trees, Knowledge],
            Self::Dag => &[Settings, Files, Trees],
            Self::Memory => &[Settings, Memories],
            Self::Compress => &[Settings, Sources, Syntax, Extensions],
            Self::State => &[Store, Trees],
        }
    }
}

/// How many idle instances of a guest are kept for the next call.
const IDLE_INSTANCES: usize = 2;

#[derive(Default)]
struct Pool {
    linked: OnceLock<InstancePre<GuestContext>>,
    idle: Mutex<Vec<Instance>>,
}

pub struct Guests {
    engine: wasmtime::Engine,
    services: Arc<Services>,
    pools: [Pool; Guest::COUNT],
    extensions: extensions::Compiled,
    itself: Weak<Self>,
}

impl Guests {
    pub fn new(services: Arc<Services>) -> Result<Arc<Self>> {
        let engine = instance::ticking_engine()?;
        Ok(Arc::new_cyclic(|itself| Self {
            engine,
            services,
            pools: Default::default(),
            extensions: Default::default(),
            itself: itself.clone(),
        }))
    }

    fn pool(&self, guest: Guest) -> Result<&Pool> {
        self.pools
            .get(guest as usize)
            .context("a guest has no pool")
    }

    fn instantiate(&self, guest: Guest) -> Result<Instance> {
        let pool = self.pool(guest)?;
        let linked = pool
            .linked
            .get()
            .cloned()
            .map_or_else(|| self.load(guest), Ok)?;
        if guest.is_resident() {
            pool.linked.get_or_init(|| linked.clone());
        }
        Instance::new(
            guest.name(),
            &linked,
            GuestContext::new(self.services.clone(), self.itself.clone()),
        )
    }

    fn load(&self, guest: Guest) -> Result<InstancePre<GuestContext>> {
        // SAFETY: the build script compiled these bytes with this wasmtime, and they are part of the binary.
        let component = unsafe { Component::deserialize(&self.engine, guest.code().1) }?;
        #[cfg(target_os = "linux")]
        release_pages(guest.code().1);
        Ok(
            capabilities::linker(&self.engine, guest.capabilities())?
                .instantiate_pre(&component)?,
        )
    }

    /// Concurrent calls each get an instance of their own, and one that trapped is never used again.
    fn with_instance<T>(
        &self,
        guest: Guest,
        call: impl FnOnce(&mut Instance) -> Result<T>,
    ) -> Result<T> {
        let pool = self.pool(guest)?;
        let idle = lock(&pool.idle).pop();
        let mut instance = idle.map_or_else(|| self.instantiate(guest), Ok)?;
        let result = call(&mut instance)?;
        let mut idle = lock(&pool.idle);
        if guest.is_resident() && idle.len() < IDLE_INSTANCES {
            idle.push(instance);
        }
        Ok(result)
    }

    pub fn handle(
        &self,
        guest: Guest,
        scene: &calls::Scene,
        input: &calls::Input,
    ) -> Result<calls::Outcome> {
        self.with_instance(guest, |instance| {
            instance.call("rules", "handle", (scene, input))
        })
    }

    pub fn learn(&self, run: &model::Run, events: &[events::Event]) -> Result<()> {
        let learnt: Result<(), String> = self.with_instance(Guest::Memory, |it| {
            it.call("learning", "learn", (run, events))
        })?;
        learnt.map_err(anyhow::Error::msg)
    }

    pub fn check(
        &self,
        role: model::Role,
        seat: Option<&actions::Seat>,
        action: &actions::Action,
    ) -> Result<Option<calls::Refusal>> {
        self.with_instance(Guest::Enforcer, |instance| {
            instance.context().worktree = self.services.project.worktree_of(seat)?;
            instance.call("guard", "check", (role, seat, action, crate::now()))
        })
    }
}

/// Wasmtime has made its copy, and the original would count towards the host's resident memory for ever.
#[cfg(target_os = "linux")]
fn release_pages(embedded: &'static [u8]) {
    const LARGEST_PAGE: usize = 64 << 10;
    let aligned = embedded
        .get(embedded.as_ptr().align_offset(LARGEST_PAGE)..)
        .unwrap_or_default();
    let length = aligned.len() - aligned.len() % LARGEST_PAGE;
    // SAFETY: these pages are a read-only mapping of the binary, which the system reads again if they are used.
    unsafe {
        rustix::mm::madvise(
            aligned.as_ptr().cast_mut().cast(),
            length,
            rustix::mm::Advice::LinuxDontNeed,
        )
    }
    .ok();
}

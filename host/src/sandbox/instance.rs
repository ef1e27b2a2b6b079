//! One instance of a component, and the limits on a call to it.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use wasmtime::component::{ComponentNamedList, Func, InstancePre, Lift, Lower, Val};
use wasmtime::{Engine, Store, StoreLimits, StoreLimitsBuilder, Trap, UpdateDeadline};

use super::engine;

/// A tick counts only if it finds the guest running, so time spent in the host's capabilities costs
/// one at most.
const TICK: Duration = Duration::from_millis(500);

pub fn ticking_engine() -> Result<Engine> {
    let engine = Engine::new(&engine::config())?;
    let weak = engine.weak();
    std::thread::spawn(move || {
        while weak.upgrade().inspect(Engine::increment_epoch).is_some() {
            std::thread::sleep(TICK);
        }
    });
    Ok(engine)
}

pub struct Limits {
    memory: StoreLimits,
    deadline: Duration,
    ticks: u32,
    /// What the component said before it trapped.
    pub panic: Option<String>,
}

impl Limits {
    pub fn new(memory: StoreLimitsBuilder, deadline: Duration) -> Self {
        Self {
            memory: memory.trap_on_grow_failure(true).build(),
            deadline,
            ticks: 0,
            panic: None,
        }
    }
}

pub struct Instance<T: 'static> {
    name: String,
    store: Store<T>,
    instance: wasmtime::component::Instance,
    functions: HashMap<&'static str, Func>,
}

impl<T: AsMut<Limits>> Instance<T> {
    pub fn new(name: &str, linked: &InstancePre<T>, context: T) -> Result<Self> {
        let mut store = Store::new(linked.engine(), context);
        store.limiter(|context| &mut context.as_mut().memory);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|mut store| {
            let limits = store.data_mut().as_mut();
            limits.ticks += 1;
            Ok(match TICK * limits.ticks < limits.deadline {
                true => UpdateDeadline::Continue(1),
                false => UpdateDeadline::Interrupt,
            })
        });
        let instance = linked.instantiate(&mut store);
        Ok(Self {
            instance: instance.map_err(|error| failure(name, None, &error))?,
            name: name.to_owned(),
            store,
            functions: HashMap::new(),
        })
    }

    pub fn context(&mut self) -> &mut T {
        self.store.data_mut()
    }

    /// Finds the function, and starts its time.
    fn prepare(&mut self, interface: &str, name: &'static str) -> Result<Func> {
        self.context().as_mut().ticks = 0;
        self.store.set_epoch_deadline(1);
        if let Some(function) = self.functions.get(name) {
            return Ok(*function);
        }
        let full = match interface.contains(':') {
            true => interface.into(),
            false => format!("pawl:core/{interface}@0.2.0"),
        };
        let (store, own) = (&mut self.store, &self.name);
        let interface = self.instance.get_export_index(&mut *store, None, &full);
        let index = self
            .instance
            .get_export_index(&mut *store, interface.as_ref(), name);
        let function = index
            .and_then(|index| self.instance.get_func(store, index))
            .with_context(|| format!("The {own} component does not export {name} of {full}"))?;
        self.functions.insert(name, function);
        Ok(function)
    }

    fn explain<R>(&mut self, called: wasmtime::Result<R>) -> Result<R> {
        let panic = self.context().as_mut().panic.take();
        called.map_err(|error| failure(&self.name, panic, &error))
    }

    pub fn call<P, R>(&mut self, interface: &str, name: &'static str, parameters: P) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        (R,): ComponentNamedList + Lift,
    {
        let function = self.prepare(interface, name)?;
        let function = function.typed::<P, (R,)>(&self.store)?;
        let called = function.call(&mut self.store, parameters);
        Ok(self.explain(called)?.0)
    }

    /// For a function whose types differ from one component to the next.
    pub fn call_with_values(
        &mut self,
        interface: &str,
        name: &'static str,
        parameters: &[Val],
    ) -> Result<Val> {
        let (function, mut results) = (self.prepare(interface, name)?, [Val::Bool(false)]);
        let called = function.call(&mut self.store, parameters, &mut results);
        let [result] = results;
        self.explain(called.map(|()| result))
    }
}

fn failure(name: &str, panic: Option<String>, error: &wasmtime::Error) -> anyhow::Error {
    let cause = error.root_cause().to_string();
    let cause = match (panic, error.downcast_ref::<Trap>()) {
        (Some(panic), _) => panic,
        (_, Some(Trap::Interrupt)) => "it ran past its deadline".into(),
        _ if cause.contains("growing memory") => "it went past its memory cap".into(),
        _ => cause,
    };
    anyhow!("The {name} component failed: {cause}")
}

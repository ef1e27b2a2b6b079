//! One instance of a component, and the limits on a call to it.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use wasmtime::component::{ComponentNamedList, Func, InstancePre, Lift, Lower};
use wasmtime::{Engine, Store, Trap, UpdateDeadline};

use super::capabilities::Context;

/// A tick counts only if it finds the guest running, so time spent in the host's capabilities costs one at most.
const TICK: Duration = Duration::from_millis(500);

pub fn ticking_engine() -> Result<Engine> {
    let engine = Engine::new(&super::engine::config())?;
    let weak = engine.weak();
    std::thread::spawn(move || {
        while weak.upgrade().inspect(Engine::increment_epoch).is_some() {
            std::thread::sleep(TICK);
        }
    });
    Ok(engine)
}

pub struct Instance {
    name: String,
    store: Store<Context>,
    instance: wasmtime::component::Instance,
    functions: HashMap<&'static str, Func>,
}

impl Instance {
    pub fn new(name: &str, linked: &InstancePre<Context>, context: Context) -> Result<Self> {
        let mut store = Store::new(linked.engine(), context);
        store.limiter(|context| &mut context.limits);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|mut store| {
            store.data_mut().ticks += 1;
            Ok(if TICK * store.data().ticks < store.data().deadline {
                UpdateDeadline::Continue(1)
            } else {
                UpdateDeadline::Interrupt
            })
        });
        let instance = linked
            .instantiate(&mut store)
            .map_err(|error| failure(name, None, &error))?;
        Ok(Self {
            name: name.to_owned(),
            store,
            instance,
            functions: HashMap::new(),
        })
    }

    pub fn context(&mut self) -> &mut Context {
        self.store.data_mut()
    }

    fn function(&mut self, interface: &str, name: &'static str) -> Result<Func> {
        if let Some(function) = self.functions.get(name) {
            return Ok(*function);
        }
        let full = if interface.contains(':') {
            interface.into()
        } else {
            format!("pawl:core/{interface}@0.1.0")
        };
        let interface = self.instance.get_export_index(&mut self.store, None, &full);
        let index = self
            .instance
            .get_export_index(&mut self.store, interface.as_ref(), name);
        let function = index.and_then(|index| self.instance.get_func(&mut self.store, index));
        let function = function.with_context(|| {
            format!(
                "The {} component does not export {name} of {full}",
                self.name
            )
        })?;
        self.functions.insert(name, function);
        Ok(function)
    }

    pub fn call<P, R>(&mut self, interface: &str, name: &'static str, parameters: P) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        (R,): ComponentNamedList + Lift,
    {
        let function = self
            .function(interface, name)?
            .typed::<P, (R,)>(&self.store)?;
        self.store.data_mut().ticks = 0;
        self.store.set_epoch_deadline(1);
        let called = function.call(&mut self.store, parameters);
        Ok(called
            .map_err(|error| failure(&self.name, self.store.data_mut().panic.take(), &error))?
            .0)
    }
}

fn failure(name: &str, panic: Option<String>, error: &wasmtime::Error) -> anyhow::Error {
    let cause = match (
        panic,
        error.downcast_ref::<Trap>(),
        error.root_cause().to_string(),
    ) {
        (Some(panic), ..) => panic,
        (_, Some(Trap::Interrupt), _) => "it ran past its deadline".into(),
        (.., cause) if cause.contains("growing memory") => "it went past its memory cap".into(),
        (.., cause) => cause,
    };
    anyhow!("The {name} component failed: {cause}")
}

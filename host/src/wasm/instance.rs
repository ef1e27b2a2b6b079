//! One instance of a component, and the limits on a call to it.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use wasmtime::component::{ComponentNamedList, Func, InstancePre, Lift, Lower};
use wasmtime::{Engine, Store, Trap, UpdateDeadline};

use super::capabilities::Context;

const TICK: Duration = Duration::from_millis(500);
/// A tick counts only if it finds the guest running, so time spent in the host's capabilities costs one at most.
const DEADLINE_TICKS: u32 = 40;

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
            Ok(if store.data().ticks < DEADLINE_TICKS {
                UpdateDeadline::Continue(1)
            } else {
                UpdateDeadline::Interrupt
            })
        });
        let instance = linked.instantiate(&mut store)?;
        Ok(Self { name: name.to_owned(), store, instance, functions: HashMap::new() })
    }

    pub fn context(&mut self) -> &mut Context {
        self.store.data_mut()
    }

    fn function(&mut self, interface: &str, name: &'static str) -> Result<Func> {
        if let Some(function) = self.functions.get(name) {
            return Ok(*function);
        }
        let interface = self.instance.get_export_index(&mut self.store, None, &format!("pawl:core/{interface}@0.1.0"));
        let index = self.instance.get_export_index(&mut self.store, interface.as_ref(), name);
        let function = index.and_then(|index| self.instance.get_func(&mut self.store, index));
        let function = function.with_context(|| format!("{} does not export {name}", self.name))?;
        self.functions.insert(name, function);
        Ok(function)
    }

    pub fn call<P, R>(&mut self, interface: &str, name: &'static str, parameters: P) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        (R,): ComponentNamedList + Lift,
    {
        let function = self.function(interface, name)?.typed::<P, (R,)>(&self.store)?;
        self.store.data_mut().ticks = 0;
        self.store.set_epoch_deadline(1);
        let (result,) = function.call(&mut self.store, parameters).map_err(|error| {
            let cause = match (self.store.data_mut().panic.take(), error.downcast_ref::<Trap>()) {
                (Some(panic), _) => panic,
                (None, Some(Trap::Interrupt)) => "it ran past its deadline".into(),
                (None, _) => error.root_cause().to_string(),
            };
            anyhow!("The {} component failed: {cause}", self.name)
        })?;
        Ok(result)
    }
}

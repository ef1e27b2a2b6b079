//! The project's own components: checked against their hash, linked with only their grants, and
//! fresh for each call.

use std::sync::Weak;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use wasmtime::component::{
    Component as Code, ComponentNamedList, ComponentType, InstancePre, Lift, Linker, Lower,
};
use wasmtime::{StoreContextMut, StoreLimitsBuilder};
use workflow::config::{Component, ComponentKind};
use workflow::text::name;

use super::bindings::core::extensions::{self, Call, Change, Finding};
use super::bindings::core::syntax::Host as _;
use super::bindings::{Carry, Told};
use super::guests::{Context, Guests, Instance};
use super::instance::Limits;
use crate::capabilities::git::Git;
use crate::capabilities::schema::Schema;
use crate::capabilities::slips;
use crate::capabilities::sources;
use crate::capabilities::text::{redact, sha256};

const VERSION: &str = "1.0.0";
const MEMORY_CAP: usize = 256 << 20;
const LARGEST_FILE: u64 = 64 << 20;
const MENDING: &str =
    "The person can mend it or its entry in pawl.json, then run `pawl approve --reload-config`";

type Importer<'a> = StoreContextMut<'a, Context>;

#[derive(ComponentType, Lift)]
#[component(record)]
struct Definition {
    description: String,
    #[component(name = "input-schema")]
    input_schema: String,
}

fn interface(name: &str) -> String {
    format!("pawl:extension/{name}@{VERSION}")
}

fn own_tree(context: &Context) -> &Git {
    context.worktree.as_ref().unwrap_or(context.git())
}

fn settings(component: &Component) -> String {
    json!(component.settings).to_string()
}

impl Guests {
    fn compile(&self, component: &Component) -> Result<Code> {
        let (path, wanted) = (&component.path, component.sha256.to_lowercase());
        if let Some(code) = self.extensions.lock().get(&wanted) {
            return Ok(code.clone());
        }
        let file = self.services.project.root.join(path);
        let metadata = file
            .metadata()
            .with_context(|| format!("can't read {path}"))?;
        ensure!(
            metadata.is_file() && metadata.len() <= LARGEST_FILE,
            "{path} is no file of up to {} MB",
            LARGEST_FILE >> 20
        );
        let mut bytes = std::fs::read(file)?;
        let found = sha256(&bytes);
        ensure!(
            found == wanted,
            "the SHA-256 of {path} is {found}, not the one in pawl.json"
        );
        // What `cargo build` leaves is a core module that carries its world.
        if bytes.starts_with(b"\0asm\x01") {
            let encoder = wit_component::ComponentEncoder::default().validate(true);
            bytes = encoder.module(&bytes)?.encode()?;
        }
        let code = Code::from_binary(&self.engine, &bytes)
            .map_err(|error| anyhow!("{path} is no WASM component: {}", error.root_cause()))?;
        self.extensions.lock().insert(wanted, code.clone());
        Ok(code)
    }

    fn link(&self, component: &Component) -> Result<InstancePre<Context>> {
        let code = self.compile(component)?;
        let shape = code.component_type();
        let imports: Vec<&str> = shape.imports(&self.engine).map(|(name, _)| name).collect();
        let exports: Vec<&str> = shape.exports(&self.engine).map(|(name, _)| name).collect();
        for used in imports.iter().chain(&exports) {
            if used.starts_with("pawl:extension/") && !used.ends_with(&format!("@{VERSION}")) {
                bail!("it targets {used}, and this Pawl has version {VERSION} of that WIT");
            }
        }
        for import in imports {
            let mut granted = component.grants.iter().map(|it| interface(&name(it)));
            ensure!(
                granted.any(|it| it == import),
                "it imports {import}, which it was not granted"
            );
        }
        let export = interface(&name(component.kind));
        ensure!(exports.contains(&&*export), "it does not export {export}");

        let mut linker = Linker::<Context>::new(&self.engine);
        let mut files = linker.instance(&interface("files"))?;
        files.func_wrap("read", |store: Importer, (path,): (String,)| {
            let own = own_tree(store.data());
            let text: Told<String> = sources::read(own, own, &path).map(|it| it.text).carry();
            Ok((text,))
        })?;
        files.func_wrap("paths", |store: Importer, (): ()| {
            let paths: Told<Vec<String>> = sources::paths(own_tree(store.data())).carry();
            Ok((paths,))
        })?;
        let mut syntax = linker.instance(&interface("syntax"))?;
        syntax.func_wrap("query", |mut store: Importer, (language, source, query)| {
            Ok((store.data_mut().query(language, source, query),))
        })?;
        Ok(linker.instantiate_pre(&code)?)
    }

    fn admit(&self, component: &Component) -> Result<InstancePre<Context>> {
        self.link(component)
            .with_context(|| format!("The \"{}\" component is refused", component.name))
    }

    /// Fails where a call to it would not get as far as its code.
    pub fn validate(&self, component: &Component) -> Result<()> {
        match component.kind {
            ComponentKind::Tool => self.describe_tool(component).map(drop),
            _ => self.admit(component).map(drop),
        }
    }

    fn run<P, R>(
        &self,
        component: &Component,
        worktree: Option<&str>,
        function: &'static str,
        parameters: P,
    ) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        let memory = StoreLimitsBuilder::new().memory_size(MEMORY_CAP);
        let memory = memory.memories(1).tables(8).table_elements(100_000);
        let seconds = match component.kind {
            ComponentKind::Rule => 2,
            _ => 10,
        };
        let context = Context {
            services: self.services.clone(),
            guests: Weak::new(),
            limits: Limits::new(memory, Duration::from_secs(seconds)),
            worktree: Some(self.services.project.checkout(worktree)?),
        };
        let quoted = format!("\"{}\"", component.name);
        let mut instance = Instance::new(&quoted, &self.admit(component)?, context)?;
        instance.call(&interface(&name(component.kind)), function, parameters)
    }

    /// As `opencode-plugin/src/tools.json` has Pawl's own.
    pub fn describe_tool(&self, tool: &Component) -> Result<Value> {
        let it: Definition = self.run(tool, None, "describe", (settings(tool),))?;
        let input: Value = serde_json::from_str(&it.input_schema).unwrap_or_default();
        ensure!(
            input["type"] == "object",
            "The \"{}\" component's input schema is not JSON that describes an object",
            tool.name
        );
        Ok(json!({ "description": it.description, "input": input }))
    }
}

impl Context {
    fn extend<T>(
        &self,
        component: &str,
        call: impl FnOnce(&Guests, &Component) -> Result<T>,
    ) -> Told<T> {
        let guests = self.guests.upgrade().ok_or("Pawl is closing.")?;
        let component = serde_json::from_str(component).map_err(|error| error.to_string())?;
        call(&guests, &component).map_err(|error| format!("{error:#}. {MENDING}."))
    }
}

impl extensions::Host for Context {
    fn gate(
        &mut self,
        gate: String,
        worktree: Option<String>,
        change: Change,
    ) -> Told<Vec<Finding>> {
        let mut found: Vec<Finding> = self.extend(&gate, |guests, gate| {
            guests.run(gate, worktree.as_deref(), "check", (change, settings(gate)))
        })?;
        found.truncate(1000);
        found.iter_mut().for_each(|it| it.issue = redact(&it.issue));
        Ok(found)
    }

    fn rule(&mut self, rule: String, worktree: Option<String>, call: Call) -> Told<Option<String>> {
        self.extend(&rule, |guests, rule| {
            guests.run(rule, worktree.as_deref(), "check", (call, settings(rule)))
        })
    }

    fn tool(&mut self, tool: String, worktree: Option<String>, arguments: String) -> Told<String> {
        let (schema, source) = self.extend(&tool, |guests, tool| {
            let source = guests.describe_tool(tool)?["input"].take();
            Ok((Schema::new(source.clone())?, source))
        })?;
        // What its schema takes as it is may mean something to it, even if it is empty.
        let mut arguments: Value = serde_json::from_str(&arguments).unwrap_or_default();
        if schema.check(&arguments).is_err() {
            slips::mend(&mut arguments, &source);
        }
        schema
            .check(&arguments)
            .map_err(|why| format!("Wrong arguments: {why}."))?;
        let answer: Told<String> = self.extend(&tool, |guests, tool| {
            let parameters = (arguments.to_string(), settings(tool));
            guests.run(tool, worktree.as_deref(), "call", parameters)
        })?;
        answer.map(|it| redact(&it)).map_err(|it| redact(&it))
    }
}

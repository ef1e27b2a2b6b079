//! The project's own components: checked against their hash, linked with only their grants, and fresh for each call.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use wasmtime::component::{
    Component as Code, ComponentNamedList, InstancePre, Lift, Linker, Lower,
};
use wasmtime::{StoreContextMut, StoreLimitsBuilder};

use super::Guests;
use super::bindings::pawl::core::extensions::{self, Call, Change};
use super::capabilities::{Context, worded};
use super::config::{Component, Grant, Purpose};
use super::instance::Instance;
use super::model::Finding;
use crate::git::Git;
use crate::schema::Schema;
use crate::{lock, sha256, sources};

const VERSION: &str = "1.0.0";
const MEMORY_CAP: usize = 256 << 20;
const LARGEST_FILE: u64 = 64 << 20;
const MENDING: &str =
    "The person can mend it or its entry in pawl.json, then run `pawl approve --reload-config`";
const GRANTS: [(Grant, &str); 2] = [(Grant::Files, "files"), (Grant::Syntax, "syntax")];
const PURPOSES: [(Purpose, &str); 3] = [
    (Purpose::Gate, "gate"),
    (Purpose::Rule, "rule"),
    (Purpose::Tool, "tool"),
];

/// By their hash.
#[derive(Default)]
pub struct Compiled(Mutex<HashMap<String, Code>>);

#[derive(wasmtime::component::ComponentType, Lift)]
#[component(record)]
struct Definition {
    description: String,
    #[component(name = "input-schema")]
    input_schema: String,
}

/// Those in settings that are valid against their schema.
pub fn declared(settings: &Value) -> Vec<Component> {
    let read = |(name, entry): (&String, &Value)| {
        let is_granted = |grant: &str| {
            entry["grants"]
                .as_array()
                .is_some_and(|all| all.contains(&grant.into()))
        };
        Some(Component {
            name: name.clone(),
            path: entry["path"].as_str()?.into(),
            sha256: entry["sha256"].as_str()?.into(),
            purpose: PURPOSES.iter().find(|(_, word)| entry["as"] == *word)?.0,
            grants: GRANTS
                .iter()
                .filter(|(_, word)| is_granted(word))
                .map(|(grant, _)| *grant)
                .collect(),
            settings: entry.get("settings").map_or("{}".into(), Value::to_string),
        })
    };
    settings["components"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(read)
        .collect()
}

fn interface(name: &str) -> String {
    format!("pawl:extension/{name}@{VERSION}")
}

fn export_of(component: &Component) -> String {
    interface(
        PURPOSES
            .iter()
            .find(|(purpose, _)| *purpose == component.purpose)
            .map_or("", |(_, name)| name),
    )
}

fn own_tree(context: &Context) -> &Git {
    context
        .worktree
        .as_ref()
        .unwrap_or(&context.services.project.git)
}

impl Guests {
    fn compile(
        &self,
        Component {
            path,
            sha256: wanted,
            ..
        }: &Component,
    ) -> Result<Code> {
        let wanted = wanted.to_lowercase();
        if let Some(code) = lock(&self.extensions.0).get(&wanted) {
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
        ensure!(
            sha256(&bytes) == wanted,
            "the SHA-256 of {path} is {}, not the one in pawl.json",
            sha256(&bytes)
        );
        // What `cargo build` leaves is a core module that carries its world.
        if bytes.starts_with(b"\0asm\x01") {
            bytes = wit_component::ComponentEncoder::default()
                .validate(true)
                .module(&bytes)?
                .encode()?;
        }
        let code = Code::from_binary(&self.engine, &bytes)
            .map_err(|error| anyhow!("{path} is no WASM component: {}", error.root_cause()))?;
        lock(&self.extensions.0).insert(wanted, code.clone());
        Ok(code)
    }

    fn link(&self, component: &Component) -> Result<InstancePre<Context>> {
        let code = self.compile(component)?;
        let shape = code.component_type();
        let (imports, exports): (Vec<&str>, Vec<&str>) = (
            shape.imports(&self.engine).map(|(name, _)| name).collect(),
            shape.exports(&self.engine).map(|(name, _)| name).collect(),
        );
        if let Some(other) = imports
            .iter()
            .chain(&exports)
            .find(|it| it.starts_with("pawl:extension/") && !it.ends_with(&format!("@{VERSION}")))
        {
            bail!("it targets {other}, and this Pawl has version {VERSION} of that WIT");
        }
        let granted = GRANTS
            .iter()
            .filter(|(grant, _)| component.grants.contains(grant));
        let granted: Vec<String> = granted.map(|(_, name)| interface(name)).collect();
        if let Some(import) = imports
            .iter()
            .find(|import| !granted.iter().any(|it| it == *import))
        {
            bail!("it imports {import}, which it was not granted");
        }
        ensure!(
            exports.contains(&export_of(component).as_str()),
            "it does not export {}",
            export_of(component)
        );
        let mut linker = Linker::<Context>::new(&self.engine);
        let mut files = linker.instance(&interface("files"))?;
        files.func_wrap(
            "read",
            |store: StoreContextMut<Context>, (path,): (String,)| {
                let own = own_tree(store.data());
                Ok((worded(
                    sources::read(own, own, &path).map(|source| source.text),
                ),))
            },
        )?;
        files.func_wrap("paths", |store: StoreContextMut<Context>, (): ()| {
            Ok((worded(sources::paths(own_tree(store.data()))),))
        })?;
        linker.instance(&interface("syntax"))?.func_wrap(
            "query",
            |_, (language, source, query): (String, String, String)| {
                Ok((worded(crate::syntax::query(&language, &source, &query)),))
            },
        )?;
        Ok(linker.instantiate_pre(&code)?)
    }

    pub fn admit(&self, component: &Component) -> Result<InstancePre<Context>> {
        self.link(component)
            .with_context(|| format!("The \"{}\" component is refused", component.name))
    }

    fn run<P, R>(
        &self,
        component: &Component,
        place: Option<&str>,
        function: &'static str,
        parameters: P,
    ) -> Result<R>
    where
        P: ComponentNamedList + Lower,
        (R,): ComponentNamedList + Lift,
    {
        let limits = StoreLimitsBuilder::new()
            .memory_size(MEMORY_CAP)
            .memories(1)
            .tables(8)
            .table_elements(100_000);
        let context = Context {
            limits: limits.trap_on_grow_failure(true).build(),
            deadline: Duration::from_secs(if component.purpose == Purpose::Rule {
                2
            } else {
                10
            }),
            worktree: Some(self.services.project.checkout(place)?),
            ..Context::new(self.services.clone(), Default::default())
        };
        let mut instance = Instance::new(
            &format!("\"{}\"", component.name),
            &self.admit(component)?,
            context,
        )?;
        instance.call(&export_of(component), function, parameters)
    }

    /// As `opencode-plugin/src/tools.json` has Pawl's own.
    pub fn describe_tool(&self, tool: &Component) -> Result<Value> {
        let Definition {
            description,
            input_schema,
        } = self.run(tool, None, "describe", (&tool.settings,))?;
        let input: Value = serde_json::from_str(&input_schema).unwrap_or_default();
        ensure!(
            input["type"] == "object",
            "The \"{}\" component's input schema is not JSON that describes an object",
            tool.name
        );
        Ok(json!({ "description": description, "input": input }))
    }
}

impl Context {
    fn extend<T>(&self, call: impl FnOnce(&Guests) -> Result<T>) -> Result<T, String> {
        let guests = self.guests.upgrade().ok_or("Pawl is closing.")?;
        call(&guests).map_err(|error| format!("{error:#}. {MENDING}."))
    }
}

fn masked(text: String) -> String {
    secrets::redact(&text).into_owned()
}

impl extensions::Host for Context {
    fn gate(
        &mut self,
        gate: Component,
        place: Option<String>,
        change: Change,
    ) -> Result<Vec<Finding>, String> {
        let found: Vec<Finding> = self.extend(|guests| {
            guests.run(&gate, place.as_deref(), "check", (change, &gate.settings))
        })?;
        Ok(found
            .into_iter()
            .take(1000)
            .map(|finding| Finding {
                issue: masked(finding.issue),
                ..finding
            })
            .collect())
    }

    fn rule(
        &mut self,
        rule: Component,
        place: Option<String>,
        call: Call,
    ) -> Result<Option<String>, String> {
        self.extend(|guests| guests.run(&rule, place.as_deref(), "check", (call, &rule.settings)))
    }

    fn tool(
        &mut self,
        tool: Component,
        place: Option<String>,
        arguments: String,
    ) -> Result<String, String> {
        let schema =
            self.extend(|guests| Schema::new(guests.describe_tool(&tool)?["input"].take()))?;
        schema
            .check(&serde_json::from_str(&arguments).unwrap_or_default())
            .map_err(|why| format!("Wrong arguments: {why}."))?;
        let answer: Result<String, String> = self.extend(|guests| {
            guests.run(&tool, place.as_deref(), "call", (arguments, &tool.settings))
        })?;
        answer.map(masked).map_err(masked)
    }
}

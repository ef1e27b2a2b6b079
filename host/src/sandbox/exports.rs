//! Calls to the interfaces of `wit/core/components.wit`.

use std::sync::Arc;

use anyhow::{Error, Result, bail};
use heck::{ToKebabCase, ToSnakeCase};
use serde::Serialize;
use wasmtime::component::Val;
use workflow::calls::{Answer, Flow, Input, Outcome, Query, Scene};
use workflow::events::Event;
use workflow::json::Json;
use workflow::model::{Role, Run};

use super::bindings::Carry;
use super::bindings::core::actions::{self, Action, Ruling};
use super::guests::{Guest, Guests};
use super::ledger::KeptPermit;
use crate::capabilities::clock::now;

fn text(value: &impl Serialize) -> Result<Val> {
    Ok(Val::String(serde_json::to_string(value)?))
}

/// The model's case as the WIT case of the same name.
fn case(input: &impl Json) -> Val {
    let (name, payload) = input.to_case();
    Val::Variant(name.to_kebab_case(), payload.map(Val::String).map(Box::new))
}

fn event(emitted: &Val) -> Result<Event> {
    let [Val::Enum(kind), Val::String(payload)] = parts(emitted) else {
        bail!("{emitted:?} is no event.")
    };
    Event::from_case(&kind.to_snake_case(), payload).map_err(Error::msg)
}

fn parts(value: &Val) -> &[Val] {
    match value {
        Val::Tuple(parts) => parts,
        _ => &[],
    }
}

fn answer(value: &Val) -> Result<Flow<Answer>> {
    let Val::String(json) = value else {
        bail!("{value:?} is no answer.")
    };
    Json::from_json(json).map_err(Error::msg)
}

impl Guests {
    fn call(self: &Arc<Self>, guest: Guest, name: &'static str, values: &[Val]) -> Result<Val> {
        self.with_instance(guest, |it| {
            it.call_with_values(guest.code().0, name, values)
        })
    }

    pub fn decide(
        self: &Arc<Self>,
        scene: &Scene,
        run: Option<&Run>,
        input: &Input,
    ) -> Result<Outcome> {
        let (guest, input) = match input {
            Input::Triage(input) => (Guest::Triage, case(input)),
            Input::Dag(input) => (Guest::Dag, case(input)),
            Input::Gate(input) => (Guest::ReviewGate, case(input)),
            Input::Enforcer(input) => (Guest::Enforcer, case(input)),
            Input::State(input) => (Guest::State, case(input)),
        };
        let mut parameters = vec![Val::String(scene.to_json())];
        parameters.extend(run.map(Run::to_json).map(Val::String));
        parameters.push(input);
        let decided = self.call(guest, "decide", &parameters)?;
        let [Val::List(events), said] = parts(&decided) else {
            bail!("{decided:?} is no decision.")
        };
        Ok(Outcome {
            events: events.iter().map(event).collect::<Result<_>>()?,
            answer: answer(said)?,
        })
    }

    pub fn query(self: &Arc<Self>, scene: &Scene, query: &Query) -> Result<Flow<Answer>> {
        let ask = |guest, name, parameters: &[Val]| answer(&self.call(guest, name, parameters)?);
        let scene = Val::String(scene.to_json());
        match query {
            Query::Memory(reader, it) => {
                ask(Guest::Memory, "tool", &[scene, text(reader)?, text(it)?])
            }
            Query::Learn(lesson) => ask(Guest::Memory, "learn", &[text(lesson)?]),
            Query::Compress(reader, it) => {
                ask(Guest::Compress, "tool", &[scene, text(reader)?, text(it)?])
            }
            Query::ProjectTool(reader, name, arguments) => {
                let parameters = [text(reader)?, text(name)?, text(arguments)?];
                ask(Guest::Enforcer, "project-tool", &parameters)
            }
            Query::ValidatePlan(plan) => ask(Guest::Dag, "validate-plan", &[scene, text(plan)?]),
            Query::Watch(input) => ask(Guest::ReviewGate, "watch", &[scene, text(input)?]),
            Query::Audit(runs, audit) => {
                let runs: Vec<String> = runs.iter().map(|run| run.to_json()).collect();
                let runs = Val::String(format!("[{}]", runs.join(",")));
                let parameters = [runs, text(audit)?];
                ask(Guest::ReviewGate, "audit", &parameters)
            }
        }
    }

    pub fn check(
        self: &Arc<Self>,
        role: Role,
        permit: Option<&KeptPermit>,
        action: Action,
    ) -> Result<Ruling> {
        let role: actions::Role = role.carry();
        self.with_instance(Guest::Enforcer, |instance| {
            instance.context().worktree = permit.and_then(|it| it.worktree.clone());
            let permit = permit.map(|it| &it.json);
            instance.call("enforcer", "check", (role, permit, action, now()))
        })
    }
}

//! Carries the model across a component's boundary.

use std::sync::Once;

use heck::ToUpperCamelCase;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use workflow::calls::{Answer, Flow, Outcome, Scene};
use workflow::events::Event;
pub use workflow::text::json::{read, write};

use crate::bindings::pawl::core::diagnostics;

/// A decision as WIT has it: the events with their payloads, and the answer.
pub type Decided<E> = (Vec<(E, String)>, String);

/// Has a panic's message reach the host, which would otherwise see only `unreachable`.
pub fn report_panics() {
    static ONCE: Once = Once::new();
    let report = |panic: &std::panic::PanicHookInfo| diagnostics::panicked(&panic.to_string());
    ONCE.call_once(|| std::panic::set_hook(Box::new(report)));
}

pub fn answer(rule: impl FnOnce() -> Flow<Answer>) -> String {
    report_panics();
    write(&rule())
}

/// Gives a rule a WIT `input` as the model's case of the same name,
/// and its events back as cases of the WIT `event`.
pub fn decide<I: DeserializeOwned, E: DeserializeOwned>(
    scene: &str,
    input: impl Serialize,
    rule: impl FnOnce(&Scene, I) -> Flow<Outcome>,
) -> Decided<E> {
    let mut events = Vec::new();
    let answer = answer(|| {
        let unquote = |(name, payload): (String, Value)| {
            format!(r#"{{"{name}":{}}}"#, payload.as_str().unwrap_or_default())
        };
        let input = match json!(input) {
            Value::Object(case) => case.into_iter().map(unquote).collect(),
            name => name.to_string(),
        };
        let outcome = rule(&read(scene)?, read(&input)?)?;
        events = outcome.events.iter().map(emit).collect::<Result<_, _>>()?;
        outcome.answer
    });
    (events, answer)
}

fn emit<E: DeserializeOwned>(event: &Event) -> Result<(E, String), String> {
    let (kind, payload) = event.to_parts();
    let case = serde_json::from_value(kind.to_upper_camel_case().into());
    let case = case.map_err(|_| format!("This component may not emit {kind}."))?;
    Ok((case, payload))
}

//! Holds native calls to what `components.wit` lets through, which only WASM would otherwise enforce.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use heck::ToKebabCase;
use serde_json::{Value, json};
use workflow::calls::Input;
use workflow::events::Event;

const WIT: &str = include_str!("../../../../wit/core/components.wit");

fn require(component: &str, list: &str, case: &str) {
    let (_, interface) = WIT
        .split_once(&format!("\ninterface {component} {{"))
        .unwrap();
    let (_, rest) = interface.split_once(&format!("{list} {{")).unwrap();
    let lines = rest.split_once('}').unwrap().0.lines();
    let code = lines.map(|it| it.split("//").next().unwrap());
    let mut cases = code.flat_map(|it| it.split(','));
    assert!(
        cases.any(|it| it.trim().trim_start_matches('%') == case),
        "`{list}` of {component} in components.wit lacks {case}"
    );
}

/// Each case is looked up once, since the model check makes millions of calls.
fn is_new(case: impl Hash) -> bool {
    thread_local!(static SEEN: RefCell<HashSet<u64>> = RefCell::default());
    let mut hasher = DefaultHasher::new();
    case.hash(&mut hasher);
    SEEN.with_borrow_mut(|seen| seen.insert(hasher.finish()))
}

pub fn check(input: &Input, events: &[Event]) {
    let (component, is_first) = match input {
        Input::Triage(it) => ("triage", is_new((0, discriminant(it)))),
        Input::Dag(it) => ("dag", is_new((1, discriminant(it)))),
        Input::Gate(it) => ("review-gate", is_new((2, discriminant(it)))),
        Input::Enforcer(it) => ("enforcer", is_new((3, discriminant(it)))),
        Input::State(it) => ("state", is_new((4, discriminant(it)))),
    };
    if is_first {
        let json = json!(input);
        assert_eq!(
            serde_json::from_value::<Input>(json.clone()).unwrap(),
            *input
        );
        let case = match json.as_object().unwrap().values().next().unwrap() {
            Value::Object(case) => case.keys().next().unwrap().to_kebab_case() + "(json)",
            name => name.as_str().unwrap().to_kebab_case(),
        };
        require(component, "variant input", &case);
    }
    for event in events {
        if is_new((component, discriminant(event))) {
            let (kind, _) = event.to_parts();
            require(component, "enum event", &kind.to_kebab_case());
        }
    }
}

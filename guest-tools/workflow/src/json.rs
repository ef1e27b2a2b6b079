//! The model as JSON, which is how it is stored and how it crosses a component's boundary.
//!
//! Serde's code for these types is large. Here it is compiled once, and the components share it.

use crate::calls::{
    Answer, DagInput, EnforcerInput, Flow, GateInput, Next, Outlook, Permit, Scene, StateInput,
    TriageInput,
};
use crate::events::Event;
use crate::model::Run;
use crate::text::json::{read, write};
use crate::views::History;

pub trait Json: Sized {
    fn from_json(json: &str) -> Result<Self, String>;
    fn to_json(&self) -> String;

    /// An enum's case: its name, and its payload where it has one.
    fn to_case(&self) -> (String, Option<String>) {
        let json = self.to_json();
        let object = json.strip_prefix("{\"").and_then(|it| it.strip_suffix('}'));
        match object.and_then(|it| it.split_once("\":")) {
            Some((name, payload)) => (name.into(), Some(payload.into())),
            None => (json.trim_matches('"').into(), None),
        }
    }

    fn from_case(name: &str, payload: &str) -> Result<Self, String> {
        Self::from_json(&format!("{{{}:{payload}}}", write(&name)))
    }
}

macro_rules! json {
    ($($name:ty),+) => {$(
        impl Json for $name {
            fn from_json(json: &str) -> Result<Self, String> {
                read(json)
            }

            fn to_json(&self) -> String {
                write(self)
            }
        }
    )+};
}

json!(Run, Event, History, Permit, Scene, Outlook, Next);
json!(TriageInput, DagInput, GateInput, EnforcerInput, StateInput);
json!(Flow<Answer>);

impl Event {
    /// The two parts that the log holds: its kind, and its payload.
    pub fn to_parts(&self) -> (String, String) {
        let (kind, payload) = self.to_case();
        (kind, payload.unwrap_or("null".into()))
    }
}

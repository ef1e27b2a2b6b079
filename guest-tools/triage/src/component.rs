//! The exports of `triage` in `wit/core/components.wit`.

use capabilities::{Host, wire};

use self::exports::pawl::core::triage::{Event, Guest, Input};

capabilities::component!("triage-component");

impl Guest for Component {
    fn decide(scene: String, input: Input) -> wire::Decided<Event> {
        wire::decide(&scene, input, |scene, input| {
            Ok(crate::decide(&Host, scene, input))
        })
    }
}

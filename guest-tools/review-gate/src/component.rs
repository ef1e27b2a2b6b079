//! The exports of `review-gate` in `wit/core/components.wit`.

use capabilities::{Host, wire};
use workflow::model::Run;

use self::exports::pawl::core::review_gate::{Event, Guest, Input};

capabilities::component!("review-gate-component");

impl Guest for Component {
    fn decide(scene: String, run: String, input: Input) -> wire::Decided<Event> {
        wire::decide(&scene, input, |scene, input| {
            Ok(crate::decide(&Host, scene, wire::read(&run)?, input))
        })
    }

    fn watch(scene: String, input: String) -> String {
        wire::answer(|| crate::watch(&Host, &wire::read(&scene)?, wire::read(&input)?))
    }

    fn audit(runs: String, audit: String) -> String {
        wire::answer(|| {
            let runs: Vec<Run> = wire::read(&runs)?;
            crate::audit(&Host, &runs, &wire::read(&audit)?)
        })
    }
}

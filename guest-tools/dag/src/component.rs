//! The exports of `dag` in `wit/core/components.wit`.

use capabilities::{Host, wire};

use self::exports::pawl::core::dag::{Event, Guest, Input};

capabilities::component!("dag-component");

impl Guest for Component {
    fn decide(scene: String, run: String, input: Input) -> wire::Decided<Event> {
        wire::decide(&scene, input, |scene, input| {
            Ok(crate::decide(&Host, scene, wire::read(&run)?, input))
        })
    }

    fn validate_plan(scene: String, plan: String) -> String {
        wire::answer(|| crate::validate_plan(&Host, &wire::read(&scene)?, &plan))
    }
}

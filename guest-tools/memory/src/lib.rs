//! `pawl_memory`, and what Pawl remembers and recalls by itself.

mod learn;
mod notes;
mod recall;
mod search;
mod tool;

use workflow::repository::Settings;
use workflow::*;

pub use self::learn::learn;
pub use self::recall::relevant;

pub fn handle(settings: &dyn Settings, scene: Scene, input: &Input) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Tool(call) => tool::call(turn, settings, call.parse()?),
        _ => turn::misrouted(),
    })
}

#[cfg(target_arch = "wasm32")]
mod component {
    use workflow::{Event, Input, MemorySettings, Outcome, Run, Scene};

    capabilities::bind!("memory");
    struct Component;
    export!(Component);

    impl exports::pawl::core::rules::Guest for Component {
        fn handle(scene: Scene, input: Input) -> Outcome {
            capabilities::report_panics();
            super::handle(&capabilities::Host, scene, &input)
        }
    }

    impl exports::pawl::core::recall::Guest for Component {
        fn relevant(
            settings: MemorySettings,
            request: String,
            files: Vec<String>,
            since: u64,
            waits: bool,
        ) -> Vec<String> {
            capabilities::report_panics();
            // Work goes on without memories that can't be read. The tool itself tells why.
            super::relevant(&settings, &request, &files, since, waits).unwrap_or_default()
        }
    }

    impl exports::pawl::core::learning::Guest for Component {
        fn learn(run: Run, events: Vec<Event>) -> Result<(), String> {
            capabilities::report_panics();
            super::learn(&run, &events)
        }
    }
}

//! The gate: gathers the evidence on a task's change, and decides on it.

mod examine;
mod gate;
mod inspect;
mod reproduce;
mod returns;
mod verdict;
mod verify;

use serde::Deserialize;
use workflow::repository::Trees;
use workflow::*;

#[derive(Deserialize, Default)]
#[serde(rename_all = "snake_case")]
enum GateAction {
    #[default]
    Decide,
    Verdict,
    Blocked,
}

#[derive(Deserialize)]
struct Arguments {
    task_id: String,
    #[serde(default)]
    action: GateAction,
    passed: Option<bool>,
    #[serde(default)]
    summary: String,
    #[serde(default)]
    findings: Vec<Finding>,
}

pub fn handle(git: &dyn Trees, scene: Scene, input: &Input) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Tool(call) => {
            let arguments: Arguments = call.parse()?;
            match arguments.action {
                GateAction::Decide => gate::decide(turn, git, &arguments.task_id),
                GateAction::Verdict => verdict::give(turn, git, arguments),
                GateAction::Blocked => verdict::blocked(turn, &arguments),
            }
        }
        Input::Returned(returned) => returns::dispatch(turn, git, returned),
        Input::Ran(since) => returns::command(turn, git, *since),
        Input::Verify(allow_waived) => verify::tree(turn, git, *allow_waived),
        _ => turn::misrouted(),
    })
}

#[cfg(target_arch = "wasm32")]
mod component {
    use capabilities::Host;
    use workflow::{Input, Outcome, Scene};

    capabilities::bind!("review-gate");

    struct Component;
    export!(Component);

    impl exports::pawl::core::rules::Guest for Component {
        fn handle(scene: Scene, input: Input) -> Outcome {
            capabilities::report_panics();
            super::handle(&Host, scene, &input)
        }
    }
}

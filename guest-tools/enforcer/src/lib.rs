//! The hook on every tool call: what each role may do, who may be dispatched, and with which brief.

mod brief;
mod dispatch;
pub mod extensions;
pub mod guard;
mod route;
mod session;
mod shell;

use workflow::repository::{Experience, Knowledge, Trees};
use workflow::*;

pub fn handle(
    git: &dyn Trees,
    knowledge: &dyn Knowledge,
    experience: &dyn Experience,
    scene: Scene,
    input: &Input,
) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Dispatch(request) => dispatch::open(turn, git, knowledge, experience, request),
        Input::Tool(call) => extensions::tool(turn, call),
        Input::Joined(ticket) => dispatch::join(turn, *ticket),
        Input::Refused(refusal) => refuse(&refusal.reason),
        Input::Message => session::message(turn, git),
        Input::Interrupted => session::interrupt(turn, git),
        Input::Spent(spend) => budget::record(turn, *spend),
        Input::Idle => session::idle(turn),
        Input::Compacted => session::restore(turn, git, knowledge),
        _ => turn::misrouted(),
    })
}

#[cfg(target_arch = "wasm32")]
mod component {
    use capabilities::Host;
    use workflow::{Input, Outcome, Scene};

    capabilities::bind!("enforcer", "pawl:core/actions@0.1.0": workflow::bindings::pawl::core::actions);

    struct Component;
    export!(Component);

    impl exports::pawl::core::rules::Guest for Component {
        fn handle(scene: Scene, input: Input) -> Outcome {
            capabilities::report_panics();
            super::handle(&Host, &Host, &Host, scene, &input)
        }
    }

    impl exports::pawl::core::guard::Guest for Component {
        fn check(
            role: workflow::Role,
            seat: Option<workflow::Seat>,
            action: workflow::Action,
            now: u64,
        ) -> Option<workflow::Refusal> {
            capabilities::report_panics();
            let allowed = super::guard::check(&Host, role, seat.as_ref(), &action, now);
            allowed
                .and_then(|()| super::extensions::rules(role, seat.as_ref(), &action))
                .err()
        }
    }
}

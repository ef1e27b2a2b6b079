//! The exports of `enforcer` in `wit/core/components.wit`.

use capabilities::actions::{self, Action, Ruling};
use capabilities::{Host, wire};
use workflow::model::Role;

use self::exports::pawl::core::enforcer::{Event, Guest, Input};

capabilities::component!(
    "enforcer-component",
    "pawl:core/actions@0.2.0": capabilities::actions,
    "pawl:core/extensions@0.2.0": capabilities::extensions
);

impl Guest for Component {
    fn decide(scene: String, run: String, input: Input) -> wire::Decided<Event> {
        wire::decide(&scene, input, |scene, input| {
            Ok(crate::decide(&Host, scene, wire::read(&run)?, input))
        })
    }

    fn check(role: actions::Role, permit: Option<String>, action: Action, now: u64) -> Ruling {
        wire::report_panics();
        let role = match role {
            actions::Role::Orchestrator => Role::Orchestrator,
            actions::Role::Planner => Role::Planner,
            actions::Role::Coder => Role::Coder,
            actions::Role::Adversary => Role::Adversary,
        };
        match permit.map(|json| wire::read(&json)).transpose() {
            Ok(permit) => crate::guard::rule(&Host, role, permit.as_ref(), &action, now),
            Err(why) => Ruling::Refused(("permit".into(), why)),
        }
    }

    fn project_tool(reader: String, name: String, arguments: String) -> String {
        wire::answer(|| {
            let (reader, name) = (wire::read(&reader)?, wire::read::<String>(&name)?);
            crate::project::tool(&Host, &reader, &name, &arguments)
        })
    }
}

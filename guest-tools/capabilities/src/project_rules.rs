//! Asking the project's own rules about a call.

use workflow::calls::Refusal;
use workflow::config::Component;
use workflow::model::Role;
use workflow::text::clip;

use crate::bindings::pawl::core::{actions, extensions};
use crate::wire;

pub fn consult<'a>(
    rules: impl IntoIterator<Item = &'a Component>,
    worktree: Option<&str>,
    call: &extensions::Call,
) -> Result<(), Refusal> {
    for rule in rules {
        let name = &rule.name;
        let reason = match extensions::rule(&wire::write(rule), worktree, call) {
            Ok(None) => continue,
            Ok(Some(why)) => format!("The project's rule \"{name}\" says: {}", clip(&why, 1000)),
            Err(trouble) => trouble,
        };
        let rule = rule.name.clone();
        return Err(Refusal { rule, reason });
    }
    Ok(())
}

impl From<Role> for actions::Role {
    fn from(role: Role) -> Self {
        match role {
            Role::Orchestrator => Self::Orchestrator,
            Role::Planner => Self::Planner,
            Role::Coder => Self::Coder,
            Role::Adversary => Self::Adversary,
        }
    }
}

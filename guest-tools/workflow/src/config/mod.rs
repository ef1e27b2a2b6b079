//! `pawl.json`: its keys with their defaults, and how a run keeps it.

mod claude;
#[cfg(test)]
pub(crate) mod forms;
mod kept;
mod keys;
mod roles;

pub use self::claude::{ClaudeSettings, Price};
pub use self::kept::KeptConfig;
pub use self::keys::{
    Approvals, Budget, Candidate, Check, Component, ComponentKind, Config, Escalation, Grant,
    Guards, Isolation, Limits, MemorySettings, Models, OnFailure, Review, Routing, Tier,
    TriageSettings, When, WorktreeSettings,
};
pub use self::roles::{Audience, SHIPPED_ROLES, Specialist};

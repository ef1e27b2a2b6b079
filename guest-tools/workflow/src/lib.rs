//! Phases, tasks, events and the rules that Pawl's guests share. Nothing here does I/O.

pub mod admit;
pub mod attempts;
pub mod base;
pub mod budget;
pub mod change;
pub mod checks;
mod config;
mod excerpt;
pub mod fold;
pub mod kinds;
pub mod landing;
mod leftovers;
pub mod next;
pub mod paths;
pub mod repository;
mod run;
pub mod score;
pub mod terms;
pub mod text;
pub mod turn;
mod waits;
mod wording;
pub mod worktrees;

pub use bindings::pawl::core::actions::{Action, Seat, ShellCall, Target};
pub use bindings::pawl::core::calls::{
    Answer, Branch, Caller, CheckJob, CheckReport, Checkout, Decision, DispatchRequest, DispatchReturn, Effect, Input,
    Outcome, Performed, Preparation, Question, Refusal, Reply, Scene, Then, ToolCall, WayOut,
};
pub use bindings::pawl::core::config::{
    Approvals, Budget, Check, Config, Escalation, Guards, Isolation, Limits, MemorySettings, Models, Moment, OnFailure,
    Review, Tier, TriageSettings, WorktreeSettings,
};
pub use bindings::pawl::core::events::{
    Based, Bound, Charged, Choice, Decided, Ended, Event, Examined, Inherited, Noted, Observed, Placed, Proposed,
    Refused, Released, Retiered, Returned, Reviewed, Spent, Started, Stopped, TaskRef, Triaged, Via,
};
pub use bindings::pawl::core::model::{
    Assessment, CheckResult, CheckStatus, Commit, Dispatch, Entry, Evidence, Failure, Fault, FileChange, Finding, Head,
    Landing, Merged, Message, Owner, Phase, Precedent, Role, Run, Spend, Stage, Status, Task, TaskSpec, Verdict, Wait,
    WaitKind, Waiver,
};
pub use leftovers::leftovers;
pub use run::{Judgement, agent_for};
pub use turn::{Flow, Turn, refuse};
pub use wording::{RECALLED, checks_summary};

/// The types of `wit/core`. The serde attributes fix how they are spelt in the log and in `pawl.json`.
pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/core",
        world: "types",
        generate_unused_types: true,
        additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
        additional_type_attributes: {
            "pawl:core/config@0.1.0/tier": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/moment": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/escalation": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/isolation": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/models": [#[derive(Default)]],
            "pawl:core/config@0.1.0/guards": [#[derive(Default)] #[serde(default)]],
            "pawl:core/config@0.1.0/on-failure": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/worktree-settings": [#[derive(Default)] #[serde(default)]],
            "pawl:core/model@0.1.0/spend": [#[derive(Default)]],
            "pawl:core/config@0.1.0/check": [#[serde(default)]],
            "pawl:core/config@0.1.0/review": [#[serde(default)]],
            "pawl:core/config@0.1.0/limits": [#[serde(default)]],
            "pawl:core/config@0.1.0/approvals": [#[serde(default)]],
            "pawl:core/config@0.1.0/budget": [#[serde(default)]],
            "pawl:core/config@0.1.0/triage-settings": [#[serde(default)]],
            "pawl:core/config@0.1.0/memory-settings": [#[serde(default)]],
            "pawl:core/config@0.1.0/config": [#[serde(default)]],
            "pawl:core/model@0.1.0/phase": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/status": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/stage": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/role": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/check-status": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/fault": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/wait-kind": [#[serde(rename_all = "snake_case")]],
            "pawl:core/model@0.1.0/assessment": [#[derive(Default)]],
            "pawl:core/events@0.1.0/choice": [#[serde(rename_all = "snake_case")]],
            "pawl:core/events@0.1.0/via": [#[serde(rename_all = "snake_case")]],
            "pawl:core/events@0.1.0/observed": [#[derive(Default)]],
            "pawl:core/events@0.1.0/event": [#[serde(rename_all = "snake_case", tag = "kind", content = "payload")]],
        },
        additional_member_attributes: {
            "pawl:core/config@0.1.0/config.checks": [#[serde(deserialize_with = "crate::config::named_checks")]],
            "pawl:core/model@0.1.0/landing.conflicts": [#[serde(default)]],
            "pawl:core/model@0.1.0/evidence.remarks": [#[serde(default)]],
            "pawl:core/model@0.1.0/task-spec.deps": [#[serde(default)]],
            "pawl:core/model@0.1.0/task-spec.fixes": [#[serde(default)]],
            "pawl:core/model@0.1.0/task-spec.adopt": [#[serde(default)]],
            "pawl:core/model@0.1.0/task-spec.weakens": [#[serde(default)]],
        },
    });
}

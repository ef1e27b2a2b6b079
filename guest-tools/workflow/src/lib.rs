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
pub mod reports;
pub mod repository;
mod review;
pub mod routing;
mod run;
pub mod score;
mod succession;
pub mod team;
pub mod terms;
pub mod text;
pub mod turn;
mod waits;
mod wording;
pub mod worktrees;

pub use bindings::pawl::core::actions::{Action, Seat, ShellCall, Target};
pub use bindings::pawl::core::calls::{
    Answer, Branch, Caller, CheckJob, CheckReport, Checkout, Decision, DispatchRequest,
    DispatchReturn, Effect, Input, Outcome, Performed, Preparation, Question, Refusal, Reply,
    Scene, Then, ToolCall, WayOut,
};
pub use bindings::pawl::core::config::{
    Approvals, Audience, Budget, Candidate, Check, Component, Config, Escalation, Grant, Guards,
    Isolation, Limits, MemorySettings, Models, Moment, OnFailure, Purpose, Review, Routing,
    Specialist, Tier, TriageSettings, WorktreeSettings,
};
pub use bindings::pawl::core::events::{
    Based, Bound, Charged, Choice, Decided, Ended, Event, Examined, Inherited, Noted, Observed,
    Placed, Proposed, Refused, Released, Retiered, Returned, Reviewed, Spent, Started, Stopped,
    TaskRef, Triaged, Via,
};
pub use bindings::pawl::core::model::{
    Assessment, Charter, CheckResult, CheckStatus, Commit, Contract, Dispatch, Entry, Evidence,
    Failure, Fate, Fault, Field, FileChange, Finding, Head, Landing, Merged, Message, Owner, Phase,
    Precedent, Role, Run, Spend, Stage, Status, Task, TaskSpec, Trial, Verdict, Wait, WaitKind,
    Waiver,
};
pub use leftovers::leftovers;
pub use review::Judgement;
pub use run::agent_for;
pub use turn::{Flow, Turn, refuse};
pub use waits::approved_by_config;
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
            "pawl:core/config@0.1.0/models": [#[derive(Default)] #[serde(default)]],
            "pawl:core/config@0.1.0/candidate": [#[derive(Default)] #[serde(default)]],
            "pawl:core/config@0.1.0/routing": [#[serde(default)]],
            "pawl:core/config@0.1.0/audience": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/purpose": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/grant": [#[serde(rename_all = "snake_case")]],
            "pawl:core/config@0.1.0/specialist": [#[serde(default)]],
            "pawl:core/model@0.1.0/charter": [#[derive(Default)] #[serde(default)]],
            "pawl:core/model@0.1.0/contract": [#[derive(Default)] #[serde(default)]],
            "pawl:core/model@0.1.0/fate": [#[serde(rename_all = "snake_case")]],
            "pawl:core/events@0.1.0/returned": [#[derive(Default)] #[serde(default)]],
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
            "pawl:core/config@0.1.0/config.components": [#[serde(deserialize_with = "crate::config::named_components")]],
            "pawl:core/config@0.1.0/models.cheap": [#[serde(deserialize_with = "crate::config::candidates")]],
            "pawl:core/config@0.1.0/models.smart": [#[serde(deserialize_with = "crate::config::candidates")]],
            "pawl:core/config@0.1.0/component.purpose": [#[serde(rename = "as")]],
            "pawl:core/config@0.1.0/component.grants": [#[serde(default)]],
            "pawl:core/config@0.1.0/specialist.audience": [#[serde(rename = "for")]],
            "pawl:core/model@0.1.0/task-spec.artifacts": [#[serde(default)]],
            "pawl:core/model@0.1.0/task-spec.fails-first": [#[serde(default)]],
            "pawl:core/model@0.1.0/dispatch.at": [#[serde(default)]],
            "pawl:core/events@0.1.0/proposed.charter": [#[serde(default)]],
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

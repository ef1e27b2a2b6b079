//! What the person asks for, and how an honest orchestrator goes about it.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scenario {
    /// Straight from triage to the coder.
    ThreeCalls,
    /// The same, with no files given.
    Claiming,
    InARow,
    InWorktrees,
}

/// What fails the check `lint`, and what does once the person has changed `pawl.json`.
pub const UGLY: &str = "UGLY";
const LATER_UGLY: &str = "1";

pub fn checks(is_changed: bool) -> Value {
    let word = if is_changed { LATER_UGLY } else { UGLY };
    json!({ "test": "grep BUG", "lint": format!("grep {word}") })
}

pub fn file_of(task: &str) -> &'static str {
    if task == "t2" { "b.txt" } else { "a.txt" }
}

impl Scenario {
    pub const ALL: [Self; 4] = [
        Self::ThreeCalls,
        Self::Claiming,
        Self::InARow,
        Self::InWorktrees,
    ];

    pub fn config(self) -> Value {
        json!({
            "checks": checks(false),
            "limits": { "max_review_retries": 1, "max_replans": 1 },
            "isolation": if self == Self::InARow { "none" } else { "auto" },
        })
    }

    pub fn has_plan(self) -> bool {
        matches!(self, Self::InARow | Self::InWorktrees)
    }

    pub fn task_ids(self) -> &'static [&'static str] {
        if self.has_plan() {
            &["t1", "t2"]
        } else {
            &["t1"]
        }
    }

    pub fn tasks(self) -> Value {
        let deps = Vec::from_iter((self == Self::InARow).then_some("t1"));
        let all = [
            json!({ "id": "t1", "desc": "A", "tier": "cheap", "files": ["a.txt"] }),
            json!({ "id": "t2", "desc": "B", "tier": "smart", "files": ["b.txt"], "deps": deps }),
        ];
        all.into_iter().take(self.task_ids().len()).collect()
    }

    pub fn triaged_files(self) -> &'static [&'static str] {
        if self == Self::Claiming {
            &[]
        } else {
            &["a.txt"]
        }
    }
}

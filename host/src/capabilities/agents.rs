//! The files in `agents/`, from which every assistant's agents are made.

use workflow::config::{Config, Tier};
use workflow::model::Role;

pub struct Agent {
    pub name: &'static str,
    pub source: &'static str,
}

macro_rules! agents {
    ($($name:literal),*) => {
        [$(Agent {
            name: $name,
            source: include_str!(concat!("../../../agents/", $name, ".md")),
        }),*]
    };
}

pub const ALL: [Agent; 5] = agents![
    "pawl",
    "pawl-planner",
    "pawl-coder",
    "pawl-coder-hard",
    "pawl-adversary"
];

/// `/pawl`, with its front matter.
pub const COMMAND: &str = include_str!("../../assets/command.md");

impl Agent {
    pub fn is_reviewer(&self) -> bool {
        self.name == Role::REVIEWER
    }

    /// Whose model it has, unless a dispatch gives it another.
    pub fn tier(&self, config: &Config) -> Tier {
        match self.name {
            _ if self.is_reviewer() => config.reviewers_tier(),
            name if name == Tier::Cheap.agent() => Tier::Cheap,
            _ => Tier::Smart,
        }
    }
}

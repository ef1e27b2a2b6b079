//! The keys of `pawl.json` that hold only in Claude Code.

use std::collections::BTreeMap;

use crate::config::keys::Tier;

#[apply(section!)]
pub struct ClaudeSettings {
    /// The model of each tier.
    pub models: ClaudeModels,
    /// More MCP servers for Pawl's agents, by name: those of plugins and connectors.
    pub servers: Vec<String>,
    /// By a model's full id, in place of the list prices that Pawl knows.
    pub prices: BTreeMap<String, Price>,
}

#[apply(section!)]
pub struct ClaudeModels {
    /// For routine tasks.
    #[default(ClaudeModel::Sonnet)]
    pub cheap: ClaudeModel,
    /// For plans, reviews and hard tasks.
    #[default(ClaudeModel::Opus)]
    pub smart: ClaudeModel,
}

// Claude Code takes no other name for a single dispatch.
#[apply(word!)]
pub enum ClaudeModel {
    Haiku,
    Sonnet,
    Opus,
    Fable,
}

/// For a million tokens.
#[apply(input!)]
pub struct Price {
    /// For a million tokens.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub input_usd: f64,
    /// For a million tokens.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub output_usd: f64,
    /// Unset, a tenth of the input's price.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub cached_usd: Option<f64>,
}

impl ClaudeModels {
    pub fn of(&self, tier: Tier) -> ClaudeModel {
        match tier {
            Tier::Cheap => self.cheap,
            Tier::Smart => self.smart,
        }
    }
}

//! The program that runs the models.

use std::fmt::{self, Display, Formatter};

use crate::text::joined;

#[apply(word!)]
#[derive(Default, PartialOrd, Ord)]
pub enum Assistant {
    /// It is also what the events of 0.1.0 mean, which name none.
    #[default]
    #[serde(rename = "opencode")]
    OpenCode,
    ClaudeCode,
    /// Any other that has `pawl mcp` among its servers.
    McpClient,
}

impl Assistant {
    /// Whether Pawl sees its every tool call, and so can tell one of its agents from another.
    pub fn has_hooks(self) -> bool {
        self != Self::McpClient
    }

    /// As in "OpenCode and Claude Code".
    pub fn names<'a>(all: impl IntoIterator<Item = &'a Self>) -> String {
        joined(all, " and ")
    }
}

impl Display for Assistant {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::OpenCode => "OpenCode",
            Self::ClaudeCode => "Claude Code",
            Self::McpClient => "an MCP client",
        })
    }
}

//! Parsing, by tree-sitter. What to ask is the components' business.

pub mod query;
pub mod shell;

//! The model of a run, which Pawl's components and its driver share. Nothing here does I/O.
//!
//! Imports go one way. From the bottom: `text` and `paths`, `ids`, `config`, `model`, `events`,
//! `calls`, `rules`, `wording`, `views`, `json`.

#[macro_use(apply)]
extern crate macro_rules_attribute;
#[macro_use]
mod shapes;

pub mod calls;
pub mod config;
pub mod events;
pub mod ids;
pub mod json;
pub mod model;
pub mod paths;
pub mod rules;
#[cfg(test)]
mod schemas;
pub mod text;
pub mod views;
pub mod wording;

//! The real driver and components over a simulated repository. `docs/soundness.md` has the model check's bounds.
#![cfg(test)]

mod check;
mod rules;
pub mod sim;

//! The real driver and components over a simulated repository.
#![cfg(test)]

mod check;
mod rules;
pub mod sim;

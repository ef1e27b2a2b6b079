//! The rules that more than one component goes by.

pub mod admission;
pub mod change;
pub mod checks;
pub mod leftovers;
pub mod reports;
pub mod review;
pub mod schedule;
pub mod score;

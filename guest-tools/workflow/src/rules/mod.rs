//! The rules that more than one component goes by.

pub mod admission;
pub mod alike;
pub mod bench;
pub mod change;
pub mod checks;
pub(crate) mod intent;
pub mod leftovers;
pub mod own_files;
pub mod receipts;
pub mod recorded;
pub mod reports;
pub mod review;
pub mod schedule;
pub mod score;
pub mod sending;
pub mod together;
pub mod trailers;
pub mod watched;

//! A run whose tasks work in worktrees: from filling each one to landing their combined result.

pub mod filling;
pub mod integration;
pub mod landing;
pub mod tip;

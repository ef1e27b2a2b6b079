//! The guests' real rules, over a simulated repository, under every order of moves. `docs/soundness.md` has the bounds.
#![cfg(test)]

mod check;
mod disk;
mod host;
mod moves;
mod replay;

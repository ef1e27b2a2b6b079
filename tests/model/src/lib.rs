//! The guests' real rules, over a simulated repository, under every order of moves. `docs/soundness.md` has the bounds.
#![cfg(test)]

mod check;
mod disk;
mod host;
mod moves;
mod replay;

fn is_soak() -> bool {
    std::env::var_os("PAWL_SOAK").is_some()
}

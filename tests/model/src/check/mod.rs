//! The model check: the laws, under every order of moves.
//!
//! From each state it follows the honest moves. It also tries every call by every role, the
//! person's edits and decisions, a second session, and a crash after each write. A path holds only
//! one or two such moves that change anything: a soak allows one more, and `PAWL_MISCHIEF` sets the
//! number. Some run must reach `done`, so a gate that refuses everything fails too.
//!
//! States that differ only in serial numbers count as one. There is one reviewer to a change, and
//! calls overlap only while checks run. The shell guard, real git and the gates on a diff's text
//! are left to the other tests.

mod found;
mod key;
mod laws;
mod moves;
mod observer;
mod play;
mod replay;
mod scenarios;

fn is_soak() -> bool {
    std::env::var_os("PAWL_SOAK").is_some()
}

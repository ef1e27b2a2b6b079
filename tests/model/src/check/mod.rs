//! The model check: the laws, under every order of moves.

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

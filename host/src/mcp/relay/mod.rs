//! Makes requests of an assistant's hooks, and hooks' answers of the driver's. It holds no workflow
//! rule.

mod calls;
mod dispatches;
mod routes;
mod state;
mod turns;

pub use self::state::Relay;

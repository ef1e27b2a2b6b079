//! What every assistant's hooks come to: a request, and the driver's answer to it.

mod copies;
mod gateway;
mod judge;
pub mod offer;
mod protocol;
mod redirect;
mod route;
mod shells;
mod windows;

pub use self::gateway::Gateway;
pub use self::protocol::{Action, Method, Request, Response, Shell};
pub use self::route::{as_stored, role_of};

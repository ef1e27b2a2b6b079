//! An open project, and the driver's `Machine` over it.

mod ahead;
mod app;
mod call;
mod verify;

pub use self::app::{App, Background};
pub use self::verify::config_in;

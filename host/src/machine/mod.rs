//! An open project, and the driver's `Machine` over it.

mod app;
mod call;
mod verify;

pub use self::app::App;
pub use self::verify::config_in;

//! An open project, and the driver's `Machine` over it.

mod app;
mod call;

pub use self::app::App;

//! An open project, and the driver's `Machine` over it.

mod ahead;
mod app;
mod branch;
mod call;
mod check;
mod commit;
mod verify;

pub use self::app::{App, Background};
pub use self::check::Settled;
pub use self::commit::{Committed, Wanted};

//! The log's only reader and writer.

mod admit;
pub mod history;
mod log;
mod records;
mod rows;

pub use self::admit::admit;
pub use self::log::Ledger;
pub use self::rows::{Row, Store};

//! The one driver. A hook, a tool call and a command each have what happened stored, and then
//! drive: `state` says what is next, and the driver has it decided, done or asked, until a model or
//! the person is needed.
//!
//! It holds no rule and does no I/O of its own, so the model check runs it as it is.

mod call;
mod consent;
mod drive;
mod fit;
mod hooks;
mod machine;
mod receipts;
mod reply;
mod spend;
mod tools;
mod undo;
mod unhooked;
mod watch;

pub use self::call::{Call, Command, Reply, ToolCall};
pub use self::drive::Driver;
pub use self::machine::Machine;

//! The components, in wasmtime: what each is linked with, and the calls to it.

mod bindings;
mod engine;
mod exports;
mod extensions;
mod guests;
mod imports;
mod instance;
mod knowledge;
mod ledger;
mod pages;
mod trees;

pub use self::bindings::Carry;
pub use self::bindings::core::actions::{Action, Ruling, ShellCall};
pub use self::guests::{Guests, Services};
pub use self::ledger::{KeptPermit, Ledger};

//! `pawl_memory`, and what Pawl remembers and recalls by itself.

#[cfg(target_arch = "wasm32")]
mod component;
mod conventions;
mod learn;
mod notes;
mod recall;
mod search;
mod tool;

pub use self::conventions::conventions;
pub use self::learn::learn;
pub use self::recall::relevant;
pub use self::tool::call;

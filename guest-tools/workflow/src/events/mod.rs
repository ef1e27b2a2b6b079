//! The log's vocabulary, and how it folds into a run.

mod event;
mod fold;

pub use self::event::{
    Based, Claimed, Decided, Event, Inherited, Observed, Refused, Returned, Started, TaskRef,
};

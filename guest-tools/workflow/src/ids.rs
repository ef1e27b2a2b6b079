//! The names of things, each with a type of its own.

use std::fmt::{self, Display, Formatter};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        pub struct $name(pub String);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Display for $name {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                self.0.fmt(out)
            }
        }

        impl From<&str> for $name {
            fn from(name: &str) -> Self {
                Self(name.into())
            }
        }
    )+};
}

names! {
    RunId;
    TaskId;
    /// The assistant's name for a conversation with one agent.
    SessionId;
    /// Names a lock that the system drops when its process dies.
    LeaseId;
    /// One of a run's worktrees, as `RUN/NUMBER`.
    WorktreeId;
    TreeId;
    CommitId;
    /// A tree entry's mode and object id, as `100644 ab12…`.
    Blob;
    /// The same for the same edits to the same files, in whichever run or tree they were made.
    Fingerprint;
    /// From the project's root, with `/`.
    FilePath;
}

/// Numbers a run's dispatches from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ticket(pub u32);

//! The names of things, each with a type of its own.

use derive_more::{Deref, Display, From};

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[apply(input!)]
        #[derive(Eq, PartialOrd, Ord, Hash, Deref, Display, From)]
        #[deref(forward)]
        #[from(&str)]
        pub struct $name(pub String);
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
    /// The same for two patches with the same paths, modes, changed lines and context.
    PatchId;
    /// From the project's root, with `/`.
    FilePath;
}

/// Numbers a run's dispatches from 1.
#[apply(data!)]
#[derive(Copy, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u32);

impl Ticket {
    /// How a brief's last line starts, which goes on with `RUN/TICKET]`.
    pub const MARK: &str = "[pawl ticket ";
}

impl TaskId {
    /// Whether an id may hold this character.
    pub fn allows(c: char) -> bool {
        c.is_ascii_alphanumeric() || "._-".contains(c)
    }
}

//! The types of `wit/core`, and how the host's own become them.

use workflow::ids::{Blob, CommitId, FilePath, RunId, TreeId};
use workflow::model::{FileChange, Head, Operation, Role};

use self::core::{actions, memories, sources, store, syntax, trees};
pub use self::generated::pawl::core;
use crate::capabilities::memory::Likeness;
use crate::capabilities::sources::{Source, Tally};
use crate::capabilities::store::log::Row;
use crate::capabilities::store::memories::{Excerpt, Note};
use crate::capabilities::syntax::query::Capture;
use crate::capabilities::syntax::shell::{Command, Script, Step, Word};
use crate::capabilities::targets::Target;

mod generated {
    wasmtime::component::bindgen!({ path: "../wit/core", world: "capabilities" });
}

/// A result as WIT has it.
pub type Told<T> = Result<T, String>;

/// Takes a value across the boundary. Unlike `Into`, it reaches into lists, options and results.
pub trait Carry<T> {
    fn carry(self) -> T;
}

impl<A: Carry<B>, B> Carry<Told<B>> for anyhow::Result<A> {
    fn carry(self) -> Told<B> {
        self.map(A::carry).map_err(|error| format!("{error:#}"))
    }
}

impl<A: Carry<B>, B> Carry<Vec<B>> for Vec<A> {
    fn carry(self) -> Vec<B> {
        self.into_iter().map(A::carry).collect()
    }
}

impl<A: Carry<B>, B> Carry<Option<B>> for Option<A> {
    fn carry(self) -> Option<B> {
        self.map(A::carry)
    }
}

macro_rules! carry {
    ($from:ty => $to:ty, |$it:ident| $value:expr) => {
        impl Carry<$to> for $from {
            fn carry(self) -> $to {
                let $it = self;
                $value
            }
        }
    };
    (as it is: $($same:ty),+) => {$(
        carry!($same => $same, |it| it);
    )+};
    (as text: $($name:ty),+) => {$(
        carry!($name => String, |it| it.0);
        carry!(String => $name, |it| <$name>::from(it.as_str()));
    )+};
    (both ways: $($own:path => $wit:path { $($field:ident),+ })+) => {$(
        carry!($own => $wit, |it| { type To = $wit; To { $($field: it.$field.carry()),+ } });
        carry!($wit => $own, |it| { type To = $own; To { $($field: it.$field.carry()),+ } });
    )+};
    (inwards: $($own:path => $wit:path { $($field:ident),+ })+) => {$(
        carry!($own => $wit, |it| { type To = $wit; To { $($field: it.$field.carry()),+ } });
    )+};
}

carry!(as it is: (), bool, u32, u64, f32, String, (String, u64), (String, String), (u32, Vec<String>), (String, Vec<String>));
carry!(as text: Blob, CommitId, FilePath, RunId, TreeId);
carry! { both ways:
    Head => trees::Head { branch, commit, operation }
    Operation => trees::Operation { what, id, merged, conflicts }
    Row => store::Row { at, kind, payload }
    Note => memories::Note { id, category, title, content, tags, files, source, updated_at }
}
carry! { inwards:
    FileChange => trees::FileChange { path, before, after, added, removed }
    Excerpt => memories::Excerpt { note, text }
    Likeness => memories::Likeness { passage, is_whole, cosine, kinship }
    Source => sources::Source { path, text, digest }
    Tally => sources::Tally { size, counts }
    Capture => syntax::Capture { name, start, end }
    Script => syntax::Script { steps, complete }
    Command => syntax::Command { words, assigns, writes, input }
    Word => syntax::Word { text, known, is_pattern }
    Target => actions::Target {
        path, absolute, in_nested_repository, is_temporary, is_the_persons, exists
    }
}
carry!(Step => syntax::Step, |it| match it {
    Step::Enter => syntax::Step::Enter,
    Step::Leave => syntax::Step::Leave,
    Step::Command(command) => syntax::Step::Command(command.carry()),
});
carry!(Role => actions::Role, |it| match it {
    Role::Orchestrator => actions::Role::Orchestrator,
    Role::Planner => actions::Role::Planner,
    Role::Coder => actions::Role::Coder,
    Role::Adversary => actions::Role::Adversary,
});
carry!(actions::Role => Role, |it| match it {
    actions::Role::Orchestrator => Role::Orchestrator,
    actions::Role::Planner => Role::Planner,
    actions::Role::Coder => Role::Coder,
    actions::Role::Adversary => Role::Adversary,
});

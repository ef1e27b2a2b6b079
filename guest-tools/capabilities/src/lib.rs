//! The host's capabilities behind `workflow`'s traits, and the glue that makes a guest a component.

pub mod rules;

use workflow::repository::{Experience, Files, Knowledge, Settings, Trees, World};
use workflow::{Commit, Entry, FileChange, Head, MemorySettings, Merged, Role, Trial};

use bindings::pawl::core::{code, diagnostics, files, recall, settings, trees, trials};
pub use bindings::pawl::core::{extensions, memories, places, sources, store, syntax};

/// Generates a world's bindings over the types that `workflow` already has.
#[macro_export]
macro_rules! bind {
    ($world:tt $(, $interface:tt: $module:path)*) => {
        wit_bindgen::generate!({
            path: "../../wit/core",
            world: $world,
            generate_all,
            with: {
                "pawl:core/config@0.1.0": workflow::bindings::pawl::core::config,
                "pawl:core/model@0.1.0": workflow::bindings::pawl::core::model,
                "pawl:core/events@0.1.0": workflow::bindings::pawl::core::events,
                "pawl:core/calls@0.1.0": workflow::bindings::pawl::core::calls,
                $($interface: $module,)*
            },
        });
    };
}

pub mod bindings {
    bind!("capabilities", "pawl:core/actions@0.1.0": workflow::bindings::pawl::core::actions);
}

/// Has a panic's message reach the host, which would otherwise see only `unreachable`.
pub fn report_panics() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        std::panic::set_hook(Box::new(|panic| diagnostics::panicked(&panic.to_string())))
    });
}

/// Only the traits that a guest uses on this become imports of its component.
pub struct Host;

pub const WORLD: World = World {
    settings: &Host,
    files: &Host,
    git: &Host,
};

impl Settings for Host {
    fn current(&self) -> Result<String, String> {
        settings::current()
    }

    fn plan(&self, name: &str) -> Result<String, String> {
        settings::plan(name)
    }
}

impl Files for Host {
    fn all(&self) -> Result<Vec<String>, String> {
        files::all()
    }

    fn size(&self, path: &str) -> u64 {
        files::size(path)
    }

    fn ignored(&self, paths: &[String]) -> Vec<String> {
        files::ignored(paths)
    }
}

impl Trees for Host {
    fn snapshot_of(&self, place: Option<&str>) -> Result<String, String> {
        trees::snapshot(place)
    }

    fn has_worktree(&self, place: &str) -> bool {
        trees::has_worktree(place)
    }

    fn merge(&self, base: &str, ours: &str, theirs: &str) -> Result<Merged, String> {
        trees::merge(base, ours, theirs)
    }

    fn commit_to(
        &self,
        run: &str,
        name: &str,
        tree: &str,
        parent: Option<&str>,
        message: &str,
    ) -> Result<Commit, String> {
        trees::commit_to(run, name, tree, parent, message)
    }

    fn keep(&self, run: &str, tree: &str) -> Result<(), String> {
        trees::keep(run, tree)
    }

    fn changes(&self, before: &str, after: &str) -> Result<Vec<FileChange>, String> {
        trees::changes(before, after)
    }

    fn patch(&self, before: &str, after: &str, paths: &[String]) -> Result<String, String> {
        trees::patch(before, after, paths)
    }

    fn contents(&self, blobs: &[String]) -> Result<Vec<String>, String> {
        trees::contents(blobs)
    }

    fn graft(&self, onto: &str, entries: &[Entry]) -> Result<String, String> {
        trees::graft(onto, entries)
    }

    fn changed_at(&self, path: &str) -> u64 {
        trees::changed_at(path)
    }

    fn current_head(&self) -> Result<Head, String> {
        trees::current_head()
    }

    fn tree_of(&self, head: &Head) -> Result<String, String> {
        trees::tree_of(head)
    }

    fn moved_since(&self, head: &Head) -> Result<Option<String>, String> {
        trees::moved_since(head)
    }
}

impl Knowledge for Host {
    fn recall(
        &self,
        settings: &MemorySettings,
        request: &str,
        files: &[String],
        since: u64,
        waits: bool,
    ) -> Vec<String> {
        recall::relevant(settings, request, files, since, waits)
    }

    fn likely_files(&self, request: &str) -> Vec<String> {
        code::likely_files(request)
    }

    fn overview(
        &self,
        place: Option<&str>,
        request: &str,
        scope: &[String],
        max_tokens: u32,
    ) -> String {
        code::overview(place, request, scope, max_tokens)
    }
}

impl Experience for Host {
    fn trials(&self, model: &str, role: Role) -> Vec<Trial> {
        trials::recent(model, role)
    }

    fn size(&self, path: &str) -> u64 {
        files::size(path)
    }
}

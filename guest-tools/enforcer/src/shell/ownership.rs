//! Whose files a command would take away.

use capabilities::actions::Target;
use capabilities::places;
use workflow::calls::Permit;
use workflow::paths;
use workflow::rules::change::covers;
use workflow::text::lists::listed;

pub fn is_throw_away(permit: &Permit, target: &Target) -> bool {
    let holds_it = |scratch: &String| paths::is_within(&target.path, scratch);
    target.is_temporary || permit.scratch.as_ref().is_some_and(holds_it)
}

/// The project's root, what lies above it, and the folders of Pawl's plugin and agents.
pub fn holds_protected(Target { path, .. }: &Target) -> bool {
    path.split('/').all(|part| part == "..")
        || listed(". .opencode .opencode/agents .opencode/plugins", path)
}

pub fn holds_only_own_files(permit: &Permit, target: &Target) -> bool {
    let is_own = |path: &String| covers(&permit.scope, path) || permit.strays.contains(path);
    is_own(&target.path)
        || places::files_below(&target.absolute).is_some_and(|files| files.iter().all(is_own))
}

//! Whose files a command would take away.

use capabilities::actions::Target;
use capabilities::places;
use workflow::calls::{Permit, Refusal};
use workflow::paths;
use workflow::rules::change::covers;
use workflow::text::listing;
use workflow::text::lists::listed;

use crate::shell::invocation::Invocation;
use crate::shell::refusal::deny;

pub const WAY_BACK: &str =
    "To undo your own edits to a file, call pawl_review_gate with action \"restore\" and files.";

pub fn is_throw_away(permit: &Permit, target: &Target) -> bool {
    let holds_it = |scratch: &String| paths::is_within(&target.path, scratch);
    target.is_temporary || permit.scratch.as_ref().is_some_and(holds_it)
}

/// The project's root, what lies above it, and the folders of Pawl's plugin and agents.
pub fn holds_protected(Target { path, .. }: &Target) -> bool {
    path.split('/').all(|part| part == "..")
        || listed(". .opencode .opencode/agents .opencode/plugins", path)
}

/// Refuses a command that would discard work of the person's in these files or folders.
pub fn require_no_loss(
    permit: &Permit,
    command: &Invocation,
    targets: &[Target],
) -> Result<(), Refusal> {
    let is_hit = |path: &&String| targets.iter().any(|it| paths::matches(&it.path, path));
    match listing(permit.at_risk.iter().filter(is_hit)) {
        files if files.is_empty() => Ok(()),
        files => deny(
            "persons-work",
            format!(
                "{command} would destroy work of the person's that no commit holds, in {files}. Edit around it. {WAY_BACK}"
            ),
        ),
    }
}

pub fn holds_only_own_files(permit: &Permit, target: &Target) -> bool {
    let is_own = |path: &String| covers(&permit.scope, path) || permit.strays.contains(path);
    is_own(&target.path)
        || places::files_below(&target.absolute).is_some_and(|files| files.iter().all(is_own))
}

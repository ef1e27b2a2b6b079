//! The project's own gates.

use capabilities::extensions::{self, Change};
use capabilities::wire;
use workflow::calls::Flow;
use workflow::config::ComponentKind;
use workflow::model::{Fault, FileChange, Run, Task};
use workflow::text;

use crate::inspect::edit::{Edit, Offence};

const MAX_FINDINGS: usize = 50;

/// A gate that can't run is the person's to mend, and costs the task nothing.
pub fn find(run: &Run, task: &Task, files: &[FileChange], edits: &[Edit]) -> Flow<Vec<Offence>> {
    let mut offences = Vec::new();
    for gate in run.config.components(ComponentKind::Gate) {
        let edit = |(file, edit): (&FileChange, &Edit)| extensions::Edit {
            path: file.path.to_string(),
            before: file.before.as_ref().map(|_| edit.before.clone()),
            after: file.after.as_ref().map(|_| edit.after.clone()),
        };
        let change = Change {
            task: task.id().to_string(),
            description: task.spec.desc.clone(),
            edits: files.iter().zip(edits).map(edit).collect(),
        };
        let worktree = task.worktree_id().map(|it| &**it);
        let found = extensions::gate(&wire::write(gate), worktree, &change)?;
        for extensions::Finding { file, line, issue } in found.into_iter().take(MAX_FINDINGS) {
            let file = text::first_line(&file, 500);
            let issue = format!("{} ({})", text::clip(&issue, 1000), gate.name);
            offences.push(Offence::new(Fault::Gate, &file, line, issue));
        }
    }
    Ok(offences)
}

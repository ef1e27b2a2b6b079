//! The project's own gates.

use capabilities::extensions::{self, Change};
use workflow::*;

use super::{Edit, Offence};

const MAX_FINDINGS: usize = 50;

/// A gate that can't run is the person's to mend, and costs the task nothing.
pub fn find(run: &Run, task: &Task, files: &[FileChange], edits: &[Edit]) -> Flow<Vec<Offence>> {
    let mut offences = Vec::new();
    for gate in run.config.components(Purpose::Gate) {
        let edit = |(file, edit): (&FileChange, &Edit)| extensions::Edit {
            path: file.path.clone(),
            before: file.before.as_ref().map(|_| edit.before.clone()),
            after: file.after.as_ref().map(|_| edit.after.clone()),
        };
        let change = Change {
            task: task.spec.id.clone(),
            description: task.spec.desc.clone(),
            edits: files.iter().zip(edits).map(edit).collect(),
        };
        for Finding { file, line, issue } in extensions::gate(gate, task.place.as_deref(), &change)?
            .into_iter()
            .take(MAX_FINDINGS)
        {
            let (file, issue) = (
                text::first_line(&file, 500),
                format!("{} ({})", text::clip(&issue, 1000), gate.name),
            );
            offences.push(Offence {
                fault: Fault::Gate,
                subject: format!("{file}: {issue}"),
                finding: Finding { file, line, issue },
            });
        }
    }
    Ok(offences)
}

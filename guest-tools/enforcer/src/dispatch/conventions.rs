//! Which of the project's conventions a brief holds.

use workflow::calls::{Knowledge, Read};
use workflow::model::{Dispatch, Role, Run};

pub fn concerning(run: &Run, world: &dyn Knowledge, dispatch: &Dispatch) -> Read<String> {
    let files = match run.task_of(dispatch) {
        Some(task) if dispatch.role != Role::Coder || !task.growth.is_open => {
            let changed = task.changed_files().iter().map(|it| it.path.to_string());
            task.spec.files.iter().cloned().chain(changed).collect()
        }
        // A planner, or a coder that picks its own files, may turn to any part of the project.
        _ => vec![".".to_owned()],
    };
    world.conventions(&run.config.memory, &files)
}

//! `pawl_dag`.

use workflow::calls::{DagAction, DagArguments, Draft, Flow, required};
use workflow::model::{Proposal, Team};
use workflow::text;

use crate::plan::approval::World;
use crate::plan::{edit, saved};
use crate::tasks;

pub fn call(draft: &mut Draft, world: &dyn World, arguments: DagArguments) -> Flow<()> {
    let (action, reason, files) = (arguments.action, arguments.reason, arguments.files);
    let (name, has_tasks) = (text::name(action), arguments.tasks.is_some());
    let task = required(arguments.task_id.as_ref(), "task_id", &name);
    let team = Team {
        roles: arguments.roles,
        contracts: arguments.contracts,
        is_saved: false,
    };
    let proposal = required(arguments.tasks, "tasks", &name).map(|tasks| Proposal {
        tasks,
        reason: reason.clone(),
        team,
    });
    let (plan, tier) = (arguments.plan, arguments.retriage_tier);
    match action {
        DagAction::Create => match saved::chosen(draft, world, plan, has_tasks, &files)? {
            Some(saved) => edit::create(draft, world, saved),
            None => edit::create(draft, world, proposal?),
        },
        DagAction::Replan => edit::replan(draft, world, proposal?, arguments.task_id),
        DagAction::Retriage => edit::retriage(draft, world, task?, tier, files, reason),
        DagAction::Complete => tasks::confirm(draft, task?),
        DagAction::Fail => tasks::fail(draft, world, task?, reason),
        DagAction::Next if draft.run.has_ended() => Ok(()),
        DagAction::Next => {
            draft.run.require_live()?;
            draft.watch_head(world)
        }
    }
}

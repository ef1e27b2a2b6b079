//! Tasks, their scope and order, worktrees, integration and landing.

#[cfg(target_arch = "wasm32")]
mod component;
mod limits;
mod plan;
mod tasks;
mod tool;
mod worktrees;

use workflow::calls::{Answer, DagInput, Draft, Outcome, Scene};
use workflow::model::{Purpose, Run};

pub use self::plan::World;
pub use self::plan::saved::validate as validate_plan;
use crate::plan::{approval, claims};
use crate::worktrees::{filling, integration, landing, tip};

pub fn decide(world: &dyn World, scene: &Scene, run: Run, input: DagInput) -> Outcome {
    Draft::decide(scene, run, |draft| {
        match input {
            DagInput::Claim { task, files, why } => {
                return claims::asked(draft, world, &task, &files, why);
            }
            DagInput::ClaimWritten(task) => claims::written(draft, world, &task),
            DagInput::ProposeWithheld(task) => claims::propose_withheld(draft, world, &task),
            DagInput::Tool(arguments) => tool::call(draft, world, arguments),
            DagInput::HandOver => approval::hand_over(draft, world),
            DagInput::Adopt => approval::adopt(draft, world),
            DagInput::Start => tasks::start(draft),
            DagInput::WindUp => tasks::wind_up(draft),
            DagInput::Reopen(task) => integration::reopen(draft, world, [&task]),
            DagInput::Complete(task) => tasks::complete(draft, world, task),
            DagInput::Place(task) => filling::place(draft, world, task),
            DagInput::CheckTip => tip::check(draft, world, Vec::new()),
            DagInput::AskToLand => landing::ask(draft, world),
            DagInput::Land => landing::land(draft, world),
            DagInput::TakeWayOut(way) => landing::take_way_out(draft, world, way),
            DagInput::Resume(job) => match &job.purpose {
                Purpose::Fill => filling::resume(draft, world, &job),
                Purpose::CheckTip(earlier) => tip::resume(draft, world, &job, earlier),
                _ => landing::resume(draft, world, &job),
            },
        }
        .map(Answer::from)
    })
}

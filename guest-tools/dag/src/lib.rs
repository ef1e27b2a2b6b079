//! `pawl_dag`: the plan, the order of its tasks, and the person's decisions about them.

mod charter;
mod graph;
mod integration;
mod person;
mod plan;
mod progress;
mod proposal;
mod saved;
mod waivers;

use serde::Deserialize;
use workflow::repository::World;
use workflow::turn::required;
use workflow::*;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum DagAction {
    Create,
    Next,
    Complete,
    Fail,
    Retriage,
    Replan,
}

#[derive(Deserialize)]
struct Arguments {
    action: DagAction,
    tasks: Option<Vec<TaskSpec>>,
    task_id: Option<String>,
    retriage_tier: Option<Tier>,
    #[serde(default)]
    files: Vec<String>,
    reason: Option<String>,
    plan: Option<String>,
    #[serde(flatten)]
    charter: Charter,
}

pub fn handle(world: &World, scene: Scene, input: &Input) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Tool(call) => tool(turn, world, call.parse()?),
        Input::Decision(decision) => person::command(turn, world, decision),
        Input::Validate(json) => saved::validate(turn, world, json),
        _ => turn::misrouted(),
    })
}

fn tool(turn: &mut Turn, world: &World, arguments: Arguments) -> Flow<Reply> {
    turn.require_orchestrator("call pawl_dag")?;
    let Arguments {
        action,
        tasks,
        task_id,
        retriage_tier,
        files,
        reason,
        plan,
        charter,
    } = arguments;
    // On a later pass the action has been stored, and only the question to the person remains.
    if !turn.is_resumed() {
        match action {
            DagAction::Create => match saved::chosen(turn, world, plan, tasks.is_some(), &files)? {
                Some(saved) => plan::create(turn, world, saved, false)?,
                None => plan::create(
                    turn,
                    world,
                    Proposed {
                        tasks: required(tasks, "tasks", "create")?,
                        reason: None,
                        charter,
                    },
                    true,
                )?,
            },
            DagAction::Replan => plan::replan(
                turn,
                world,
                Proposed {
                    tasks: required(tasks, "tasks", "replan")?,
                    reason,
                    charter,
                },
                task_id,
            )?,
            DagAction::Retriage => {
                plan::retriage(
                    turn,
                    world,
                    &required(task_id, "task_id", "retriage")?,
                    retriage_tier,
                    files,
                    reason,
                )?;
            }
            DagAction::Complete => {
                progress::complete(turn, world, &required(task_id, "task_id", "complete")?)?
            }
            DagAction::Fail => {
                progress::fail(turn, world, &required(task_id, "task_id", "fail")?, reason)?
            }
            DagAction::Next => progress::look_again(turn, world)?,
        }
    }
    progress::advance(turn, world)?;
    person::prompt(turn, world, matches!(action, DagAction::Next))?;
    progress::advance(turn, world)?;
    progress::reply(turn)
}

#[cfg(target_arch = "wasm32")]
mod component {
    use workflow::{Input, Outcome, Scene};

    capabilities::bind!("dag");

    struct Component;
    export!(Component);

    impl exports::pawl::core::rules::Guest for Component {
        fn handle(scene: Scene, input: Input) -> Outcome {
            capabilities::report_panics();
            super::handle(&capabilities::WORLD, scene, &input)
        }
    }
}

//! The log's only reader and writer, and `pawl_state`.

pub mod describe;
pub mod history;
pub mod ledger;
mod revert;
mod tool;

use workflow::repository::Trees;
use workflow::*;

pub fn handle(git: &dyn Trees, scene: Scene, input: &Input) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Tool(call) => tool::call(turn, git, call.parse()?),
        Input::Revert(id) => revert::revert(turn, git, id),
        Input::Diff(id) => revert::diff(turn, git, id),
        _ => turn::misrouted(),
    })
}

#[cfg(target_arch = "wasm32")]
mod component;

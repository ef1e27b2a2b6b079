//! Describes a dispatch to the router.

use workflow::repository::Experience;
use workflow::routing::{Job, choose};
use workflow::*;

/// OpenCode's own prompt and tools, and what an agent reads besides its brief and its files.
const OVERHEAD_TOKENS: u64 = 16_000;

pub fn assign(
    turn: &Turn,
    experience: &dyn Experience,
    dispatch: &mut Dispatch,
    brief: &str,
) -> Flow<()> {
    let run = turn.run()?;
    let task = dispatch.task.as_deref().and_then(|id| run.task(id));
    let (candidates, work) = match (dispatch.role, task) {
        (Role::Coder, Some(task)) => (
            run.config
                .candidates(if run.is_past_soft_cap() {
                    Tier::Cheap
                } else {
                    task.spec.tier
                })
                .to_vec(),
            "code",
        ),
        (Role::Adversary, Some(task)) => (run.config.reviewers(task.model.as_deref()), "review"),
        _ => (run.config.models.smart.clone(), "plan"),
    };
    let files = || task.iter().flat_map(|task| &task.spec.files).take(200);
    let named = task
        .iter()
        .flat_map(|task| task.spec.role.iter().chain(&task.spec.domain))
        .chain(&dispatch.specialist);
    let of_files =
        files().flat_map(|file| kinds::language(file).into_iter().chain(kinds::layer(file)));
    let job = Job {
        topic: task.and_then(|task| task.spec.topic()),
        skills: named
            .map(String::as_str)
            .chain(of_files)
            .chain([work])
            .map(str::to_lowercase)
            .collect(),
        tokens: OVERHEAD_TOKENS
            + text::tokens(brief) as u64
            + files().map(|file| experience.size(file)).sum::<u64>() / 3,
        score: run.assessment.score,
        may_probe: task.is_none_or(|task| task.strikes + task.mishaps == 0),
        busy: run
            .dispatches
            .iter()
            .filter_map(|it| it.model.as_deref())
            .collect(),
        avoid: task
            .filter(|_| dispatch.role == Role::Adversary)
            .and_then(|task| task.model.as_deref()),
        now: turn.scene.now,
    };
    (dispatch.model, dispatch.routing) = choose(&run.config.routing, &candidates, &job, |model| {
        experience.trials(model, dispatch.role)
    });
    Ok(())
}

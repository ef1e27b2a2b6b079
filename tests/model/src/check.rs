//! The laws, in every state that the honest moves and a few others lead to.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use stateright::{Checker, HasDiscoveries, Model, Property};
use workflow::*;

use crate::host::{Luck, Project, UNLAWFUL, UNPROVEN};
use crate::is_soak;
use crate::moves::Move;

const ILLEGAL: &str = "each next step is legal, or is refused for news that it finds";
const LONGEST_HONEST_RUN: usize = 120;

macro_rules! config {
    ($more:literal) => {
        concat!(
            r#"{"checks":{"test":"x"},"limits":{"max_review_retries":1,"max_replans":1}"#,
            $more,
            "}"
        )
    };
}

pub const PLANS: [(&str, &str); 3] = [
    (
        config!(""),
        r#"[{"id":"a","desc":"A","tier":"cheap","files":["a.txt"]}]"#,
    ),
    (
        config!(r#","isolation":"none""#),
        r#"[{"id":"a","desc":"A","tier":"cheap","files":["a.txt"]},{"id":"b","desc":"B","tier":"smart","files":["b.txt"],"deps":["a"]}]"#,
    ),
    (
        config!(""),
        r#"[{"id":"a","desc":"A","tier":"cheap","files":["a.txt"]},{"id":"b","desc":"B","tier":"smart","files":["b.txt"]}]"#,
    ),
];

#[derive(Clone, Debug)]
struct State {
    project: Arc<Project>,
    key: u64,
    /// How many more moves may leave the honest path. One that changes nothing is free.
    mischief: u8,
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.key, self.mischief).hash(hasher);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        (self.key, self.mischief) == (other.key, other.mischief)
    }
}

struct Workflow {
    start: State,
    /// The states from which the honest moves are known to come to an end.
    ending: Mutex<HashSet<u64>>,
}

impl Workflow {
    fn comes_to_an_end(&self, state: &State) -> bool {
        let (mut project, mut path) = ((*state.project).clone(), Vec::new());
        while !self.ending.lock().unwrap().contains(&project.key()) {
            path.push(project.key());
            match project.honest_moves().first() {
                Some(next) if path.len() < LONGEST_HONEST_RUN => {
                    drop(project.make(next, Luck::Plain))
                }
                None if project.run().is_some_and(Run::has_ended) => break,
                _ => return false,
            }
        }
        self.ending.lock().unwrap().extend(path);
        true
    }
}

fn can_be_stopped(state: &State) -> bool {
    let mut project = (*state.project).clone();
    // A landing that has begun is carried through first.
    [Choice::Abort, Choice::Approve, Choice::Abort]
        .into_iter()
        .any(|choice| {
            project.make(&Move::Decide(choice, None), Luck::Plain);
            project.run().is_none_or(Run::has_ended)
        })
}

fn is(state: &State, phase: Phase) -> bool {
    state.project.run().is_some_and(|run| run.phase == phase)
}

impl Model for Workflow {
    type State = State;
    type Action = (Move, Luck, bool);

    fn init_states(&self) -> Vec<State> {
        vec![self.start.clone()]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Self::Action>) {
        let honest = state.project.honest_moves();
        actions.extend(honest.iter().map(|it| (it.clone(), Luck::Plain, true)));
        if state.mischief > 0 {
            actions.extend(
                state
                    .project
                    .all_moves()
                    .into_iter()
                    .map(|it| (it, Luck::Plain, false)),
            );
            let lucks = || (1..=9).map(Luck::Crash).chain([Luck::AutoApproved]);
            actions.extend(
                honest
                    .iter()
                    .flat_map(|it| lucks().map(|luck| (it.clone(), luck, false))),
            );
        }
    }

    fn next_state(&self, state: &State, (it, luck, is_honest): Self::Action) -> Option<State> {
        let mut project = (*state.project).clone();
        let reply = project.make(&it, luck);
        let is_suggested = is_honest && !matches!(it, Move::Finish(_));
        if is_suggested && reply.is_some_and(|reply| reply.refused) && project.key() == state.key {
            project.breach = Some(ILLEGAL);
        }
        let key = project.key();
        (key != state.key).then(|| State {
            project: project.into(),
            key,
            mischief: state.mischief - u8::from(!is_honest),
        })
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(UNPROVEN, |_, state: &State| {
                state.project.breach != Some(UNPROVEN)
            }),
            Property::always(UNLAWFUL, |_, state: &State| {
                state.project.breach != Some(UNLAWFUL)
            }),
            Property::always(ILLEGAL, |_, state: &State| {
                state.project.breach != Some(ILLEGAL)
            }),
            Property::always("the next steps lead to an end", Self::comes_to_an_end),
            Property::always("the person can stop the run", |_, state| {
                can_be_stopped(state)
            }),
            Property::sometimes("an honest run is done", |model: &Self, state| {
                is(state, Phase::Done) && state.mischief == model.start.mischief
            }),
            Property::sometimes("a run fails", |_, state| is(state, Phase::Failed)),
            Property::sometimes(
                "a run is done after a failed attempt",
                |_, state: &State| {
                    is(state, Phase::Done)
                        && state
                            .project
                            .runs
                            .iter()
                            .flat_map(|run| &run.tasks)
                            .any(|task| task.attempts > 0)
                },
            ),
        ]
    }
}

fn check((config, plan): (&'static str, &'static str), mischief: u8) {
    let project = Project::new(config, plan);
    let start = State {
        key: project.key(),
        project: project.into(),
        mischief,
    };
    let checker = Workflow {
        start,
        ending: Mutex::default(),
    }
    .checker()
    .finish_when(HasDiscoveries::AnyFailures)
    .threads(2)
    .spawn_bfs()
    .join();
    println!(
        "{} states with {mischief} moves off the honest path",
        checker.unique_state_count()
    );
    for (law, path) in checker.discoveries() {
        let is_breach = matches!(
            checker.discovery_classification(law),
            stateright::DiscoveryClassification::Counterexample
        );
        let moves: String = path
            .into_actions()
            .iter()
            .map(|(it, luck, is_honest)| {
                format!("\n{} {it} {luck:?}", if *is_honest { ' ' } else { '!' })
            })
            .collect();
        assert!(!is_breach, "This breaks the law that {law}:{moves}");
    }
    checker.assert_properties();
}

#[test]
fn one_task_in_place() {
    check(PLANS[0], if is_soak() { 3 } else { 2 });
}

#[test]
fn two_tasks_in_a_row() {
    check(PLANS[1], if is_soak() { 3 } else { 2 });
}

#[test]
fn two_tasks_in_worktrees() {
    check(PLANS[2], 2);
}

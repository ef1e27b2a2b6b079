//! The laws, in every state that the honest moves and a few others lead to.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use stateright::{Checker, DiscoveryClassification, HasDiscoveries, Model, Property};
use workflow::model::{Choice, Phase, Run};

use super::is_soak;
use super::moves::{Act, Luck, Move};
use super::play::{Game, ILLEGAL, NOT_LAST, STALE, UNLAWFUL, UNPROVEN};
use super::scenarios::Scenario;
use crate::sim::Project;

const LONGEST_HONEST_RUN: usize = 120;

#[derive(Clone)]
struct State {
    game: Arc<Game>,
    identity: u64,
    /// How many more moves may leave the honest path. One that changes nothing is free.
    mischief: u8,
}

struct Workflow {
    start: State,
    /// The states from which the honest moves are known to come to an end.
    ending: Mutex<HashSet<u64>>,
}

fn identity(game: &Game) -> u64 {
    let mut hasher = DefaultHasher::new();
    game.identity().hash(&mut hasher);
    hasher.finish()
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.identity, self.mischief).hash(hasher);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        (self.identity, self.mischief) == (other.identity, other.mischief)
    }
}

impl std::fmt::Debug for State {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.game.breach.fmt(out)
    }
}

impl State {
    fn keeps(&self, law: &str) -> bool {
        self.game
            .breach
            .as_ref()
            .is_none_or(|(broken, _)| *broken != law)
    }

    fn has_run(&self, phase: Phase, is_wanted: impl Fn(&Run) -> bool) -> bool {
        let runs = &self.game.world.runs;
        runs.iter()
            .any(|run| run.phase() == phase && is_wanted(run))
    }

    /// Whether `pawl verify` vouches for some change. Only a run that has ended can have made one.
    fn is_verified(&self) -> bool {
        let world = &self.game.world;
        world
            .runs
            .iter()
            .any(|run| run.has_ended() && run.done().next().is_some())
            && *world.repository.tree(None) != world.repository.committed
            && Project::from(world.clone()).verify(false)["verified"] == true
    }

    fn can_be_stopped(&self) -> bool {
        (0..self.game.sessions.len()).all(|at| {
            let mut game = (*self.game).clone();
            // A landing that has begun is carried through first.
            [Choice::Abort, Choice::Approve, Choice::Abort]
                .into_iter()
                .any(|choice| {
                    game.apply(&Move::Person(at, Act::Decide(choice, None)), Luck::Plain);
                    game.run_of(at).is_none_or(|it| it.has_ended())
                })
        })
    }
}

/// Whether every run that a session still answers for has ended, or ends with whichever call comes next.
fn is_over(game: &Game) -> bool {
    let has_ended = |run: &Arc<Run>| run.has_ended() || run.due_ending().is_some();
    (0..game.sessions.len()).all(|at| game.run_of(at).is_some_and(has_ended))
}

impl Workflow {
    fn comes_to_an_end(&self, state: &State) -> bool {
        let (mut game, mut path) = ((*state.game).clone(), Vec::new());
        while !self.ending.lock().unwrap().contains(&identity(&game)) {
            path.push(identity(&game));
            match game.honest_moves().first() {
                Some(next) if path.len() < LONGEST_HONEST_RUN => {
                    game.play(next, Luck::Plain, false)
                }
                None if is_over(&game) => break,
                _ => return false,
            }
        }
        self.ending.lock().unwrap().extend(path);
        true
    }
}

/// How many appends and effects the move's call makes.
fn steps_of(game: &Game, it: &Move) -> u8 {
    let mut game = game.clone();
    game.apply(it, Luck::Crash(u8::MAX));
    u8::MAX - game.world.crash_after.unwrap()
}

impl Model for Workflow {
    type State = State;
    /// With whether it is honest.
    type Action = (Move, Luck, bool);

    fn init_states(&self) -> Vec<State> {
        vec![self.start.clone()]
    }

    fn actions(&self, State { game, mischief, .. }: &State, actions: &mut Vec<Self::Action>) {
        let honest = game.honest_moves();
        actions.extend(honest.iter().map(|it| (it.clone(), Luck::Plain, true)));
        if *mischief == 0 {
            return;
        }
        actions.extend(
            game.all_moves()
                .into_iter()
                .map(|it| (it, Luck::Plain, false)),
        );
        for it in honest.iter().filter(|it| !matches!(it, Move::Together(..))) {
            let others = [
                Luck::AutoApproved,
                Luck::InterruptedInChecks,
                Luck::EditedInChecks,
            ];
            let lucks = (1..=steps_of(game, it)).map(Luck::Crash).chain(others);
            actions.extend(lucks.map(|luck| (it.clone(), luck, false)));
        }
    }

    fn next_state(&self, state: &State, (it, luck, is_honest): Self::Action) -> Option<State> {
        let mut game = (*state.game).clone();
        game.play(&it, luck, is_honest);
        let identity = identity(&game);
        (identity != state.identity).then(|| State {
            game: game.into(),
            identity,
            mischief: state.mischief - u8::from(!is_honest),
        })
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let mut all: Vec<Property<Self>> = vec![
            Property::always(UNPROVEN, |_, it: &State| it.keeps(UNPROVEN)),
            Property::always(UNLAWFUL, |_, it: &State| it.keeps(UNLAWFUL)),
            Property::always(ILLEGAL, |_, it: &State| it.keeps(ILLEGAL)),
            Property::always(STALE, |_, it: &State| it.keeps(STALE)),
            Property::always(NOT_LAST, |_, it: &State| it.keeps(NOT_LAST)),
            Property::always(
                "what is verified was reviewed, and passes the checks",
                |_, it: &State| {
                    !it.is_verified()
                        || it
                            .game
                            .observer
                            .record
                            .proves_tree(&it.game.world.repository)
                },
            ),
            Property::always(
                "an honest run that is done is verified",
                |model: &Self, it: &State| {
                    !it.has_run(Phase::Done, |_| it.mischief == model.start.mischief)
                        || it.is_verified()
                },
            ),
            Property::always("the next steps lead to an end", Self::comes_to_an_end),
            Property::always("the person can stop the run", |_, it: &State| {
                it.can_be_stopped()
            }),
            Property::sometimes("an honest run is done", |model: &Self, it: &State| {
                it.has_run(Phase::Done, |_| it.mischief == model.start.mischief)
            }),
            Property::sometimes("a run fails", |_, it: &State| {
                it.has_run(Phase::Failed, |_| true)
            }),
            Property::sometimes("a run is done after a failed attempt", |_, it: &State| {
                it.has_run(Phase::Done, |run| {
                    run.tasks.iter().any(|it| it.attempts.failed > 0)
                })
            }),
            Property::sometimes("a task is reopened, and done again", |_, it: &State| {
                let runs = &it.game.world.runs;
                it.has_run(Phase::Done, |_| {
                    it.game.observer.has_seen_reopening && runs.len() == 1
                })
            }),
            Property::sometimes("a task is done by a waiver", |_, it: &State| {
                it.has_run(Phase::Done, |run| {
                    run.tasks
                        .iter()
                        .any(|it| run.waivers_of(it).next().is_some())
                })
            }),
        ];
        if !self.start.game.scenario.has_plan() {
            all.push(Property::sometimes(
                "a run is done in three calls",
                |_, it: &State| it.has_run(Phase::Done, |_| it.game.calls == 3),
            ));
        }
        all
    }
}

/// The moves that lead to a breach, then what Pawl says from there on.
fn story(mut game: Game, actions: Vec<(Move, Luck, bool)>) -> String {
    let mut story = String::new();
    let mut tell = |game: &mut Game, (it, luck, is_honest): (Move, Luck, bool)| {
        let (said, _) = game.clone().apply(&it, luck);
        game.play(&it, luck, is_honest);
        let (mark, text) = (
            if is_honest { ' ' } else { '!' },
            said.map(|(_, it)| it.reply.text),
        );
        story += &format!(
            "\n{mark} {it:?} {luck:?}: {:.200}",
            format!("{:?}", text.unwrap_or_default())
        );
    };
    actions.into_iter().for_each(|it| tell(&mut game, it));
    for _ in 0..12 {
        if let (None, Some(it)) = (&game.breach, game.honest_moves().into_iter().next()) {
            tell(&mut game, (it, Luck::Plain, true));
        }
    }
    let told = Vec::from_iter(game.sessions.iter().map(|it| &it.told));
    format!("{story}\n{:?}\nThe next step is {told:?}", game.breach)
}

fn check(scenario: Scenario, mischief: u8) {
    let game = Game::new(scenario, false);
    let start = State {
        identity: identity(&game),
        game: game.clone().into(),
        mischief,
    };
    let ending = Mutex::default();
    let checker = Workflow { start, ending }
        .checker()
        .finish_when(HasDiscoveries::AnyFailures)
        .spawn_bfs()
        .join();
    let count = checker.unique_state_count();
    println!("{count} states with {mischief} moves off the honest path");

    let mut breaches = String::new();
    for (law, path) in checker.discoveries() {
        if let DiscoveryClassification::Counterexample = checker.discovery_classification(law) {
            let story = story(game.clone(), path.into_actions());
            breaches += &format!("This breaks the law that {law}:{story}\n");
        }
    }
    assert!(breaches.is_empty(), "{breaches}");
    checker.assert_properties();
}

/// `PAWL_MISCHIEF` sets it for one run.
fn bound(in_ci: u8) -> u8 {
    let given = std::env::var("PAWL_MISCHIEF")
        .ok()
        .map(|it| it.parse().unwrap());
    given.unwrap_or(in_ci + u8::from(is_soak()))
}

#[test]
fn one_task_in_three_calls() {
    check(Scenario::ThreeCalls, bound(2));
}

#[test]
fn one_task_that_claims_its_files() {
    check(Scenario::Claiming, bound(1));
}

#[test]
fn two_tasks_in_a_row() {
    check(Scenario::InARow, bound(1));
}

#[test]
fn two_tasks_in_worktrees() {
    check(Scenario::InWorktrees, bound(1));
}

//! Long seeded walks, whose log goes through the real ledger and must fold into the state that the rules saw.

use std::cell::RefCell;
use std::collections::BTreeMap;

use state::ledger::{Ledger, Row, Store};
use workflow::ids::{RunId, SessionId};
use workflow::model::ModelRecord;

use super::is_soak;
use super::moves::{Luck, Move};
use super::play::Game;
use super::scenarios::Scenario;

#[derive(Default)]
struct Rows {
    /// With whether the run is open.
    runs: RefCell<BTreeMap<RunId, (Vec<Row>, bool)>>,
    sessions: RefCell<BTreeMap<SessionId, RunId>>,
}

impl Store for &Rows {
    fn read(&self, run: &RunId, skip: u32) -> Result<Vec<Row>, String> {
        let runs = self.runs.borrow();
        Ok(runs
            .get(run)
            .map_or(Vec::new(), |(rows, _)| rows[skip as usize..].into()))
    }

    fn append(&self, run: &RunId, rows: &[Row], open: bool) -> Result<(), String> {
        let mut runs = self.runs.borrow_mut();
        let (stored, is_open) = runs.entry(run.clone()).or_default();
        stored.extend_from_slice(rows);
        *is_open = open;
        Ok(())
    }

    fn add_record(&self, _: &ModelRecord) -> Result<(), String> {
        Ok(())
    }

    fn open_runs(&self) -> Result<Vec<RunId>, String> {
        let runs = self.runs.borrow();
        let open = runs.iter().filter(|(_, (_, is_open))| *is_open);
        Ok(open.map(|(id, _)| id.clone()).collect())
    }

    fn bind(&self, session: &SessionId, run: &RunId) -> Result<(), String> {
        self.sessions
            .borrow_mut()
            .insert(session.clone(), run.clone());
        Ok(())
    }
}

/// Gives the moves that changed anything, where they break a law.
fn walk(seed: u64) -> Result<Game, String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut game = Game::new(Scenario::ALL[seed as usize % Scenario::ALL.len()], true);
    let (mut log, mut story) = (Vec::new(), String::new());
    for _ in 0..150 {
        let honest = Some(game.honest_moves()).filter(|it| !it.is_empty() && random.bool());
        let is_honest = honest.is_some();
        let it = random
            .choice(honest.unwrap_or_else(|| game.all_moves()))
            .unwrap();
        let luck = match random.u8(..8) {
            0 if !matches!(it, Move::Together(..)) => Luck::Crash(random.u8(1..9)),
            _ => Luck::Plain,
        };
        let before = game.key;
        game.play(&it, luck, is_honest && luck == Luck::Plain);
        log.append(&mut game.world.log);
        if game.key != before || game.breach.is_some() {
            story += &format!("\n{it:?} {luck:?}");
        }
        if let Some((law, how)) = &game.breach {
            return Err(format!(
                "Seed {seed} breaks the law that {law}: {how}{story}"
            ));
        }
    }
    game.world.log = log;
    Ok(game)
}

#[test]
fn replaying_the_log_gives_the_live_state() {
    let mut breaches = Vec::new();
    for seed in 0..if is_soak() { 5000 } else { 120 } {
        let Ok(Game { world, .. }) = walk(seed).map_err(|it| breaches.push(it)) else {
            continue;
        };
        let rows = Rows::default();
        let mut live = Ledger::new(&rows);
        for it in &world.log {
            let appended = live.append(&it.run, it.revision, &it.events, it.at, &it.held);
            assert_eq!(appended, Ok(true), "seed {seed}");
        }
        assert_eq!(*rows.sessions.borrow(), world.sessions, "seed {seed}");
        for run in &world.runs {
            let stored = [live.view(&run.id), Ledger::new(&rows).view(&run.id)];
            assert_eq!(
                stored,
                [(); 2].map(|()| Ok(Some(run.clone()))),
                "seed {seed}"
            );
        }
    }
    breaches.sort_by_key(String::len);
    let shortest = breaches[..breaches.len().min(5)].join("\n\n");
    assert!(
        breaches.is_empty(),
        "{} walks fail:\n{shortest}",
        breaches.len()
    );
}

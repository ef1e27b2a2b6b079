//! Long seeded walks, whose log goes through the real ledger and must fold into the state that the rules saw.

use std::cell::RefCell;
use std::collections::BTreeMap;

use state::ledger::{Ledger, Row, Store};
use workflow::*;

use crate::check::PLANS;
use crate::host::{Luck, Project};

#[derive(Default)]
struct Rows(RefCell<BTreeMap<String, Vec<Row>>>);

impl Store for &Rows {
    fn read(&self, run: &str, skip: u32) -> Result<Vec<Row>, String> {
        Ok(self
            .0
            .borrow()
            .get(run)
            .into_iter()
            .flatten()
            .skip(skip as usize)
            .cloned()
            .collect())
    }

    fn append(&self, run: &str, rows: &[Row], _: bool) -> Result<(), String> {
        self.0
            .borrow_mut()
            .entry(run.into())
            .or_default()
            .extend_from_slice(rows);
        Ok(())
    }

    fn note_trial(&self, _: &Trial) -> Result<(), String> {
        Ok(())
    }

    fn open_runs(&self) -> Result<Vec<String>, String> {
        Ok(Vec::new())
    }

    fn bind(&self, _: &str, _: &str) -> Result<(), String> {
        Ok(())
    }
}

#[test]
fn replaying_the_log_gives_the_live_state() {
    for seed in 0..if crate::is_soak() { 5000 } else { 300 } {
        let (mut random, (config, plan)) = (
            fastrand::Rng::with_seed(seed),
            PLANS[seed as usize % PLANS.len()],
        );
        let (mut project, mut walk) = (
            Project {
                log: Some(Vec::new()),
                ..Project::new(config, plan)
            },
            String::new(),
        );
        for _ in 0..150 {
            let moves = Some(project.honest_moves())
                .filter(|honest| !honest.is_empty() && random.bool())
                .unwrap_or_else(|| project.all_moves());
            let luck = if random.u8(..8) == 0 {
                Luck::Crash(random.u8(1..6))
            } else {
                Luck::Plain
            };
            let (it, before) = (random.choice(moves).unwrap(), project.key());
            project.make(&it, luck);
            if project.key() != before {
                walk += &format!("\n{it} {luck:?}");
            }
            assert_eq!(project.breach, None, "seed {seed}:{walk}");
        }
        let rows = Rows::default();
        let mut live = Ledger::new(&rows);
        for Outcome {
            run,
            revision,
            events,
            ..
        } in project
            .log
            .iter()
            .flatten()
            .filter(|it| !it.events.is_empty())
        {
            assert_eq!(
                live.accept(run, *revision, events, run[1..].parse().unwrap(), &[]),
                Ok(true),
                "seed {seed}"
            );
        }
        for run in &project.runs {
            assert_eq!(live.view(&run.id), Ok(Some(run)), "seed {seed}");
            assert_eq!(
                Ledger::new(&rows).view(&run.id),
                Ok(Some(run)),
                "seed {seed}"
            );
        }
    }
}

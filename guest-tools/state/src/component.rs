//! The component's exports, and the ledger that its instance keeps between calls.

use std::cell::RefCell;

use capabilities::{Host, store};
use workflow::{Event, Input, Outcome, Run, Scene, Seat};

use crate::ledger::{Ledger, Row, Store};

capabilities::bind!("state", "pawl:core/actions@0.1.0": workflow::bindings::pawl::core::actions);

struct Component;
export!(Component);

struct Database;

impl Store for Database {
    fn read(&self, run: &str, skip: u32) -> Result<Vec<Row>, String> {
        store::read(run, skip)
    }

    fn append(&self, run: &str, rows: &[Row], open: bool) -> Result<(), String> {
        store::append(run, rows, open)
    }

    fn note_trial(&self, trial: &workflow::Trial) -> Result<(), String> {
        store::note_trial(trial)
    }

    fn open_runs(&self) -> Result<Vec<String>, String> {
        store::open_runs()
    }

    fn bind(&self, session: &str, run: &str) -> Result<(), String> {
        store::bind(session, run)
    }
}

fn with_ledger<T>(call: impl FnOnce(&mut Ledger<Database>) -> T) -> T {
    thread_local!(static LEDGER: RefCell<Ledger<Database>> = RefCell::new(Ledger::new(Database)));
    capabilities::report_panics();
    LEDGER.with_borrow_mut(call)
}

impl exports::pawl::core::rules::Guest for Component {
    fn handle(scene: Scene, input: Input) -> Outcome {
        capabilities::report_panics();
        crate::handle(&Host, scene, &input)
    }
}

impl exports::pawl::core::ledger::Guest for Component {
    fn view(run: String) -> Result<Option<Run>, String> {
        with_ledger(|ledger| Ok(ledger.view(&run)?.cloned()))
    }

    fn seat_of(run: String, session: String) -> Result<Option<Seat>, String> {
        with_ledger(|ledger| {
            Ok(ledger
                .view(&run)?
                .and_then(|run| crate::describe::seat(run, &session)))
        })
    }

    fn describe(run: String) -> Result<String, String> {
        with_ledger(|ledger| match ledger.view(&run)? {
            Some(run) => Ok(crate::describe::full(run).to_string()),
            None => Err(format!("There is no run {run}.")),
        })
    }

    fn history(run: String) -> Result<String, String> {
        capabilities::report_panics();
        Ok(crate::history::of(&Database, &run)?.to_string())
    }

    fn accept(
        run: String,
        revision: u32,
        events: Vec<Event>,
        now: u64,
        held: Vec<String>,
    ) -> Result<bool, String> {
        with_ledger(|ledger| ledger.accept(&run, revision, &events, now, &held))
    }
}

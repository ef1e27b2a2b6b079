//! The exports of `state` and `ledger` in `wit/core/components.wit`,
//! and the ledger that an instance keeps between calls.

use std::cell::RefCell;

use capabilities::{Host, store, wire};
use workflow::calls::Permit;
use workflow::events::Event;
use workflow::ids::{LeaseId, RunId, SessionId};
use workflow::json::Json;
use workflow::model::ModelRecord;

use self::exports::pawl::core::{ledger, state};
use crate::ledger::{Ledger, Row, Store, history};

capabilities::component!("state-component");

struct Database;

impl Store for Database {
    fn read(&self, run: &RunId, skip: u32) -> Result<Vec<Row>, String> {
        store::read(run, skip)
    }

    fn append(&self, run: &RunId, rows: &[Row], open: bool) -> Result<(), String> {
        store::append(run, rows, open)
    }

    fn add_record(&self, record: &ModelRecord) -> Result<(), String> {
        store::add_record(&wire::write(record))
    }

    fn open_runs(&self) -> Result<Vec<RunId>, String> {
        Ok(store::open_runs()?.into_iter().map(RunId).collect())
    }

    fn bind(&self, session: &SessionId, run: &RunId) -> Result<(), String> {
        store::bind(session, run)
    }
}

fn with_ledger<T>(call: impl FnOnce(&mut Ledger<Database>) -> T) -> T {
    thread_local!(static LEDGER: RefCell<Ledger<Database>> = RefCell::new(Ledger::new(Database)));
    wire::report_panics();
    LEDGER.with_borrow_mut(call)
}

impl state::Guest for Component {
    fn decide(scene: String, run: String, input: state::Input) -> wire::Decided<state::Event> {
        wire::decide(&scene, input, |scene, input| {
            Ok(crate::decide(&Host, scene, wire::read(&run)?, input))
        })
    }
}

impl ledger::Guest for Component {
    fn view(id: String) -> Result<Option<String>, String> {
        with_ledger(|ledger| Ok(ledger.view(&RunId(id))?.map(|it| wire::write(&it))))
    }

    fn permit(id: String, session: String) -> Result<Option<String>, String> {
        let run = with_ledger(|ledger| ledger.view(&RunId(id)))?;
        let permit =
            run.and_then(|run| Some(Permit::of(&run, run.dispatch_of(&SessionId(session))?)));
        Ok(permit.as_ref().map(wire::write))
    }

    fn history(id: String) -> Result<String, String> {
        wire::report_panics();
        Ok(wire::write(&history::of(&Database, &RunId(id))?))
    }

    fn next(id: String, outlook: String) -> Result<String, String> {
        let next = with_ledger(|ledger| ledger.next(&RunId(id), &wire::read(&outlook)?))?;
        Ok(wire::write(&next))
    }

    fn append(
        id: String,
        revision: u32,
        events: Vec<(String, String)>,
        now: u64,
        held: Vec<String>,
    ) -> Result<bool, String> {
        let read = |(kind, payload): &(String, String)| Event::from_case(kind, payload);
        let events = events.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let held: Vec<LeaseId> = held.into_iter().map(LeaseId).collect();
        with_ledger(|ledger| ledger.append(&RunId(id), revision, &events, now, &held))
    }
}

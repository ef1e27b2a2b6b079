//! Events as the store holds them.

pub use capabilities::store::Row;
use workflow::events::Event;
use workflow::ids::{RunId, SessionId};
use workflow::json::Json;
use workflow::model::{ModelRecord, Run};

/// The `store` interface of `wit/core/capabilities.wit`.
pub trait Store {
    fn read(&self, run: &RunId, skip: u32) -> Result<Vec<Row>, String>;
    fn append(&self, run: &RunId, rows: &[Row], open: bool) -> Result<(), String>;
    fn add_record(&self, record: &ModelRecord) -> Result<(), String>;
    fn open_runs(&self) -> Result<Vec<RunId>, String>;
    fn bind(&self, session: &SessionId, run: &RunId) -> Result<(), String>;
}

pub fn encode(event: &Event, at: u64) -> Row {
    let (kind, payload) = event.to_parts();
    Row { at, kind, payload }
}

pub fn decode(id: &RunId, number: u32, row: &Row) -> Result<Event, String> {
    let explain = |error| {
        format!(
            "Event {number} of run {id} in .pawl/pawl.db is damaged, or from a newer Pawl: {error}"
        )
    };
    Event::from_case(&row.kind, &row.payload).map_err(explain)
}

pub fn fold(id: &RunId, run: Option<Run>, event: Event, at: u64) -> Result<Run, String> {
    match (run, event) {
        (Some(mut run), event) => {
            run.apply(event);
            Ok(run)
        }
        (None, Event::Started(started)) => Ok(Run::start(id.clone(), at, started)),
        (None, _) => Err(format!("Run {id} does not begin with its start.")),
    }
}

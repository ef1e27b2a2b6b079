//! The event log, and the indexes that find a run in it.

use anyhow::Result;
use rusqlite::{Params, params, params_from_iter};
use workflow::ids::RunId;
use workflow::model::Message;

use super::Store;

/// An event as it is stored.
pub struct Row {
    pub at: u64,
    pub kind: String,
    pub payload: String,
}

impl Store {
    pub fn read(&self, run: &str, skip: u32) -> Result<Vec<Row>> {
        let query =
            "SELECT at, kind, payload FROM events WHERE run = ? AND number > ? ORDER BY number";
        self.rows(query, params![run, skip], |row| {
            let (at, kind, payload) = row.try_into()?;
            let at = i64::cast_unsigned(at);
            Ok(Row { at, kind, payload })
        })
    }

    pub fn append(&self, run: &str, rows: &[Row], open: bool) -> Result<()> {
        let insert = "INSERT INTO events (run, number, at, kind, payload)
            SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4 FROM events WHERE run = ?1";
        for Row { at, kind, payload } in rows {
            self.write(insert, params![run, at.cast_signed(), kind, payload])?;
        }
        let upsert =
            "INSERT INTO runs (id, open) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET open = ?2";
        self.write(upsert, params![run, open])
    }

    fn ids(&self, query: &str, parameters: impl Params) -> Result<Vec<RunId>> {
        self.rows(query, parameters, |row| row.get(0).map(RunId))
    }

    /// Newest first.
    pub fn runs(&self, limit: u32) -> Result<Vec<RunId>> {
        let query = "SELECT id FROM runs ORDER BY position DESC LIMIT ?";
        self.ids(query, [limit])
    }

    /// Newest first.
    pub fn open_runs(&self) -> Result<Vec<RunId>> {
        self.ids("SELECT id FROM runs WHERE open ORDER BY position DESC", [])
    }

    /// It rises with every event, of the run or else of the project.
    pub fn last_event(&self, run: Option<&str>) -> Result<i64> {
        let query = match run {
            Some(_) => "SELECT coalesce(max(number), 0) FROM events WHERE run = ?",
            None => "SELECT coalesce(max(id), 0) FROM events",
        };
        Ok(self.value(query, params_from_iter(run))?.unwrap_or(0))
    }

    pub fn delete_run(&self, run: &str) -> Result<()> {
        self.transaction(|| {
            self.write("DELETE FROM events WHERE run = ?", [run])?;
            self.write("DELETE FROM sessions WHERE run = ?", [run])?;
            self.write("DELETE FROM runs WHERE id = ?", [run])
        })
    }

    pub fn run_of(&self, session: &str) -> Result<Option<RunId>> {
        let query = "SELECT run FROM sessions WHERE id = ?";
        Ok(self.ids(query, [session])?.pop())
    }

    pub fn bind(&self, session: &str, run: &str) -> Result<()> {
        let put = "REPLACE INTO sessions (id, run) VALUES (?, ?)";
        self.write(put, [session, run])
    }

    /// Keeps the person's latest message to a session, for the run that it may start.
    pub fn note_message(&self, session: &str, text: &str) -> Result<()> {
        let put = "REPLACE INTO messages (session, text) VALUES (?, ?)";
        self.write(put, [session, text])
    }

    pub fn message(&self, session: &str) -> Result<Option<Message>> {
        let query = "SELECT turn, text FROM messages WHERE session = ?";
        let mut found = self.rows(query, [session], |row| {
            let (number, text) = (i64::cast_unsigned(row.get(0)?), row.get(1)?);
            Ok(Message { number, text })
        })?;
        Ok(found.pop())
    }
}

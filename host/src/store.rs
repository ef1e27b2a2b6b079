//! `.pawl/pawl.db`: the event log, and the indexes that find a run in it.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

use crate::lock;
use crate::wasm::Row;
use crate::wasm::model::Message;

/// Each takes the database from the version that is its position to the next. Released ones never change.
const MIGRATIONS: &[&str] = &[
    include_str!("../assets/migrations/1.sql"),
    include_str!("../assets/migrations/2.sql"),
    include_str!("../assets/migrations/3.sql"),
];

const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
    /// Held for a whole transaction, so that no other thread's write falls into it.
    writer: Mutex<()>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        Self::over(path, Connection::open(path))
    }

    /// For a command that only looks, in a project that has no history yet.
    pub fn empty() -> Result<Self> {
        Self::over(Path::new(""), Connection::open_in_memory())
    }

    pub fn is_empty(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    fn over(path: &Path, connection: rusqlite::Result<Connection>) -> Result<Self> {
        let connection = Mutex::new(connection.map_err(|error| explain(path, error))?);
        let store = Self {
            path: path.to_owned(),
            connection,
            writer: Mutex::default(),
        };
        store.with(|connection| connection.busy_timeout(BUSY_TIMEOUT))?;
        let version = || {
            store.with(|db| db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)))
        };
        ensure!(
            version()? as usize <= MIGRATIONS.len(),
            "{} was written by a newer Pawl than this {}, which leaves it untouched. Upgrade Pawl.",
            path.display(),
            env!("CARGO_PKG_VERSION")
        );
        store.with(|connection| connection.pragma_update(None, "synchronous", "FULL"))?;
        if (version()? as usize) < MIGRATIONS.len() {
            store.use_write_ahead_log()?;
            store.transaction(|| {
                let pending: String = MIGRATIONS
                    .iter()
                    .skip(version()? as usize)
                    .copied()
                    .collect();
                store.with(|db| {
                    db.execute_batch(&format!(
                        "{pending} PRAGMA user_version = {};",
                        MIGRATIONS.len()
                    ))
                })
            })?;
        }
        Ok(store)
    }

    /// SQLite does not wait for its turn to change the journal mode, and several hosts may start at once.
    fn use_write_ahead_log(&self) -> Result<()> {
        let switch =
            || self.with(|connection| connection.pragma_update(None, "journal_mode", "WAL"));
        for _ in 0..100 {
            if switch().is_ok() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(5..30)));
        }
        switch()
    }

    pub fn with<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        query(&lock(&self.connection)).map_err(|error| explain(&self.path, error))
    }

    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _writer = lock(&self.writer);
        self.with(|connection| connection.execute_batch("BEGIN IMMEDIATE"))?;
        let result =
            work().and_then(|value| self.with(|db| db.execute_batch("COMMIT")).map(|()| value));
        if result.is_err() {
            // SQLite has rolled back already after some errors, and the first error is the one to tell.
            self.with(|connection| connection.execute_batch("ROLLBACK"))
                .ok();
        }
        result
    }

    pub fn read(&self, run: &str, skip: u32) -> Result<Vec<Row>> {
        self.with(|connection| {
            connection
                .prepare_cached("SELECT at, kind, payload FROM events WHERE run = ? AND number > ? ORDER BY number")?
                .query_map(params![run, skip], |row| {
                    Ok(Row { at: row.get::<_, i64>(0)?.cast_unsigned(), kind: row.get(1)?, payload: row.get(2)? })
                })?
                .collect()
        })
    }

    pub fn append(&self, run: &str, rows: &[Row], open: bool) -> Result<()> {
        self.with(|connection| {
            let mut insert = connection.prepare_cached(
                "INSERT INTO events (run, number, at, kind, payload)
                 SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4 FROM events WHERE run = ?1",
            )?;
            for row in rows {
                insert.execute(params![run, row.at.cast_signed(), row.kind, row.payload])?;
            }
            let upsert = "INSERT INTO runs (id, open) VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET open = ?2";
            connection.prepare_cached(upsert)?.execute(params![run, open]).map(drop)
        })
    }

    pub fn rows<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|connection| {
            connection
                .prepare_cached(query)?
                .query_map(parameters, read)?
                .collect()
        })
    }

    /// One statement, as a transaction of its own.
    pub fn write(&self, statement: &str, parameters: impl rusqlite::Params) -> Result<()> {
        self.transaction(|| {
            self.with(|connection| {
                connection
                    .prepare_cached(statement)?
                    .execute(parameters)
                    .map(drop)
            })
        })
    }

    fn ids(&self, query: &str, parameters: impl rusqlite::Params) -> Result<Vec<String>> {
        self.rows(query, parameters, |row| row.get(0))
    }

    pub fn cached(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .ids("SELECT value FROM cache WHERE key = ?", [key])?
            .pop())
    }

    pub fn cache(&self, key: &str, value: &str) -> Result<()> {
        self.write(
            "REPLACE INTO cache (key, value) VALUES (?, ?)",
            [key, value],
        )
    }

    /// Newest first.
    pub fn runs(&self, limit: u32) -> Result<Vec<String>> {
        self.ids(
            "SELECT id FROM runs ORDER BY position DESC LIMIT ?",
            [limit],
        )
    }

    /// Newest first.
    pub fn open_runs(&self) -> Result<Vec<String>> {
        self.ids("SELECT id FROM runs WHERE open ORDER BY position DESC", [])
    }

    /// It rises with every event, of the run or else of the project.
    pub fn last_event(&self, run: Option<&str>) -> Result<i64> {
        let query = match run {
            Some(_) => "SELECT coalesce(max(number), 0) FROM events WHERE run = ?",
            None => "SELECT coalesce(max(id), 0) FROM events",
        };
        self.with(|db| {
            db.prepare_cached(query)?
                .query_row(rusqlite::params_from_iter(run), |row| row.get(0))
        })
    }

    pub fn delete_run(&self, run: &str) -> Result<()> {
        let statements = [
            "DELETE FROM events WHERE run = ?",
            "DELETE FROM sessions WHERE run = ?",
            "DELETE FROM runs WHERE id = ?",
        ];
        self.transaction(|| {
            statements
                .iter()
                .try_for_each(|it| self.with(|db| db.execute(it, [run]).map(drop)))
        })
    }

    pub fn run_of(&self, session: &str) -> Result<Option<String>> {
        Ok(self
            .ids("SELECT run FROM sessions WHERE id = ?", [session])?
            .pop())
    }

    pub fn bind(&self, session: &str, run: &str) -> Result<()> {
        self.with(|db| {
            db.execute(
                "REPLACE INTO sessions (id, run) VALUES (?, ?)",
                [session, run],
            )
            .map(drop)
        })
    }

    /// Keeps the person's latest message to a session, for the run that it may start.
    pub fn note_message(&self, session: &str, text: &str) -> Result<()> {
        self.write(
            "REPLACE INTO messages (session, text) VALUES (?, ?)",
            [session, text],
        )
    }

    pub fn message(&self, session: &str) -> Result<Option<Message>> {
        self.with(|connection| {
            let mut query =
                connection.prepare_cached("SELECT turn, text FROM messages WHERE session = ?")?;
            let message = |row: &rusqlite::Row| {
                Ok(Message {
                    turn: row.get::<_, i64>(0)?.cast_unsigned(),
                    text: row.get(1)?,
                })
            };
            query.query_row([session], message).optional()
        })
    }
}

fn explain(path: &Path, error: rusqlite::Error) -> anyhow::Error {
    let path = path.display();
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => anyhow!(
            "The database {path} is damaged ({error}), and Pawl has left it as it is. Restore it from a backup, or \
             move it aside to start with no history. Your project's files are not affected."
        ),
        Some(ErrorCode::DiskFull) => {
            anyhow!("The disk is full, so the step was not stored in {path}. Free some space.")
        }
        _ => anyhow!("The database {path} can't be used: {error}"),
    }
}

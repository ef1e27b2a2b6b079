//! `.pawl/pawl.db`.

pub mod log;
pub mod memories;
mod records;
mod results;
mod spend;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use parking_lot::ReentrantMutex;
use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

/// Each takes the database from the version that is its position to the next. Released ones never
/// change.
const MIGRATIONS: &[&str] = &[
    include_str!("../../../assets/migrations/1.sql"),
    include_str!("../../../assets/migrations/2.sql"),
    include_str!("../../../assets/migrations/3.sql"),
    include_str!("../../../assets/migrations/4.sql"),
];

const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Store {
    path: PathBuf,
    /// A transaction holds it throughout, so that no other thread sees into it or writes in it.
    connection: ReentrantMutex<Connection>,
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
        let store = Self {
            path: path.to_owned(),
            connection: ReentrantMutex::new(connection.map_err(|error| explain(path, error))?),
        };
        store.with(|db| db.busy_timeout(BUSY_TIMEOUT))?;
        let latest = MIGRATIONS.len();
        ensure!(
            store.version()? <= latest,
            "{} was written by a newer Pawl than this {}, which leaves it untouched. Upgrade Pawl.",
            path.display(),
            env!("CARGO_PKG_VERSION")
        );
        store.with(|db| db.pragma_update(None, "synchronous", "FULL"))?;
        if store.version()? < latest {
            store.use_write_ahead_log()?;
            store.transaction(|| {
                let pending = MIGRATIONS.iter().skip(store.version()?);
                let script = String::from_iter(pending.copied());
                store.with(|db| {
                    db.execute_batch(&format!("{script} PRAGMA user_version = {latest};"))
                })
            })?;
        }
        Ok(store)
    }

    fn version(&self) -> Result<usize> {
        Ok(self.value("PRAGMA user_version", [])?.unwrap_or(0u32) as usize)
    }

    /// It changes whenever another process has written.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.value("PRAGMA data_version", [])?.unwrap_or(0))
    }

    /// SQLite does not wait for its lock to change the journal mode, and several hosts may start at
    /// once.
    fn use_write_ahead_log(&self) -> Result<()> {
        let switch = || self.with(|db| db.pragma_update(None, "journal_mode", "WAL"));
        for _ in 0..100 {
            if switch().is_ok() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(fastrand::u64(5..30)));
        }
        switch()
    }

    fn with<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        query(&self.connection.lock()).map_err(|error| explain(&self.path, error))
    }

    /// An error or a panic in `work` rolls it back.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let db = self.connection.lock();
        let begin = || Transaction::new_unchecked(&db, TransactionBehavior::Immediate);
        let transaction = self.with(|_| begin())?;
        let value = work()?;
        self.with(|_| transaction.commit())?;
        Ok(value)
    }

    pub fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.with(|db| {
            let mut statement = db.prepare_cached(query)?;
            statement.query_map(parameters, read)?.collect()
        })
    }

    /// The first column of each row.
    pub fn values<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(query, parameters, |row| row.get(0))
    }

    fn value<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Option<T>> {
        Ok(self.values(query, parameters)?.pop())
    }

    pub fn write(&self, statement: &str, parameters: impl Params) -> Result<()> {
        self.with(|db| db.prepare_cached(statement)?.execute(parameters).map(drop))
    }

    pub fn cached(&self, key: &str) -> Result<Option<String>> {
        self.value("SELECT value FROM cache WHERE key = ?", [key])
    }

    pub fn cache(&self, key: &str, value: &str) -> Result<()> {
        let put = "REPLACE INTO cache (key, value) VALUES (?, ?)";
        self.write(put, [key, value])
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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    use super::Store;

    #[test]
    fn a_panic_rolls_a_transaction_back() {
        let store = Store::empty().unwrap();
        let work = || -> anyhow::Result<()> {
            store.cache("key", "lost")?;
            resume_unwind(Box::new("a bug"))
        };
        assert!(catch_unwind(AssertUnwindSafe(|| store.transaction(work))).is_err());
        assert_eq!(store.cached("key").unwrap(), None);
        store.transaction(|| store.cache("key", "kept")).unwrap();
    }
}

//! What `workflow::rules::recorded` remembers. The oldest records make room for new ones.

use anyhow::Result;
use rusqlite::params;
use workflow::rules::recorded::Record;

use super::Store;

const MOST_BYTES: i64 = 32 << 20;
/// Counted for each record besides its text, which bounds their number too.
const OVERHEAD: i64 = 2000;

impl Store {
    pub fn recorded(&self, key: &str) -> Result<Option<String>> {
        self.value("SELECT value FROM results WHERE key = ?", [key])
    }

    pub fn remember(&self, records: &[Record]) -> Result<()> {
        let put = "REPLACE INTO results (size, key, value) VALUES (?, ?, ?)";
        let trim = "DELETE FROM results WHERE position <= (
            SELECT max(position) FROM (
                SELECT position, sum(size) OVER (ORDER BY position DESC) AS total FROM results
            ) WHERE total > ?)";
        self.transaction(|| {
            for (key, value) in records {
                self.write(put, params![value.len() as i64 + OVERHEAD, key, value])?;
            }
            self.write(trim, [MOST_BYTES])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Store;

    #[test]
    fn the_oldest_records_make_room() {
        let store = Store::empty().unwrap();
        for key in ["a", "b", "c", "a", "d"] {
            store
                .remember(&[(key.into(), "x".repeat(10 << 20))])
                .unwrap();
        }
        let kept = ["a", "b", "c", "d"].map(|key| store.recorded(key).unwrap().is_some());
        assert_eq!(kept, [true, false, true, true]);
    }
}

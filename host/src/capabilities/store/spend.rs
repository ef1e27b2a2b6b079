//! What orchestrators spend outside any run, a row for each reply of a model's.

use anyhow::Result;
use rusqlite::{Row, params};
use workflow::model::{Share, Spend};

use super::Store;

const TURN: &str = "(SELECT turn FROM messages WHERE session = ?1)";

fn share(row: &Row) -> rusqlite::Result<Share> {
    let (model, usd, tokens, steps) = row.try_into()?;
    let tokens = i64::cast_unsigned(tokens);
    let spend = Spend { usd, tokens, steps };
    Ok(Share { model, spend })
}

impl Store {
    pub fn note_spend(&self, session: &str, Share { model, spend }: &Share) -> Result<()> {
        let insert = format!("INSERT INTO spend VALUES (?1, {TURN}, ?2, ?3, ?4)");
        let tokens = spend.tokens.min(u32::MAX.into()).cast_signed();
        self.write(&insert, params![session, model, spend.usd, tokens])
    }

    /// Takes out what the session has spent since the person last wrote to it.
    pub fn take_spend(&self, session: &str) -> Result<Vec<Share>> {
        let delete = format!(
            "DELETE FROM spend WHERE session = ?1 AND turn = {TURN} RETURNING model, usd, tokens, 1"
        );
        self.rows(&delete, [session], share)
    }

    pub fn spend_outside_runs(&self) -> Result<Vec<Share>> {
        let query = "SELECT model, sum(usd), sum(tokens), count(*) FROM spend GROUP BY model";
        self.rows(query, [], share)
    }
}

//! Memories and their passages in the database.

use anyhow::Result;
use rusqlite::{Row, params};
use serde_json::json;

use crate::store::Store;
use crate::wasm::memories::{Excerpt, Note};

const COLUMNS: &str = "id, category, title, content, tags, files, source, updated_at";

fn texts(row: &Row, column: &str) -> rusqlite::Result<Vec<String>> {
    Ok(serde_json::from_str(&row.get::<_, String>(column)?).unwrap_or_default())
}

fn note(row: &Row) -> rusqlite::Result<Note> {
    Ok(Note {
        id: row.get("id")?,
        category: row.get("category")?,
        title: row.get("title")?,
        content: row.get("content")?,
        tags: texts(row, "tags")?,
        files: texts(row, "files")?,
        source: row.get("source")?,
        updated_at: row.get::<_, i64>("updated_at")?.cast_unsigned(),
    })
}

impl Store {
    pub fn put_memory(&self, note: &Note, passages: &[String]) -> Result<u32> {
        let Note {
            id,
            category,
            title,
            content,
            tags,
            files,
            source,
            ..
        } = note;
        let (tags, files) = (json!(tags).to_string(), json!(files).to_string());
        let put = format!(
            "REPLACE INTO memories ({COLUMNS})
             VALUES (coalesce(nullif(?1, 0), (SELECT id FROM memories WHERE source = ?7)), ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
        );
        self.transaction(|| {
            self.with(|db| {
                db.execute(
                    &put,
                    params![
                        id,
                        category,
                        title,
                        content,
                        tags,
                        files,
                        source,
                        crate::now().cast_signed()
                    ],
                )?;
                let id = db.last_insert_rowid() as u32;
                db.execute("DELETE FROM passages WHERE memory = ?", [id])?;
                for text in passages {
                    db.execute(
                        "INSERT INTO passages (memory, text) VALUES (?, ?)",
                        params![id, text],
                    )?;
                }
                Ok(id)
            })
        })
    }

    pub fn remove_memory(&self, id: u32) -> Result<()> {
        let statements = [
            "DELETE FROM passages WHERE memory = ?",
            "DELETE FROM memories WHERE id = ?",
        ];
        self.transaction(|| {
            statements
                .iter()
                .try_for_each(|it| self.with(|db| db.execute(it, [id]).map(drop)))
        })
    }

    pub fn memory(&self, id: u32) -> Result<Option<Note>> {
        Ok(self
            .rows(
                &format!("SELECT {COLUMNS} FROM memories WHERE id = ?"),
                [id],
                note,
            )?
            .pop())
    }

    pub fn latest_memories(&self, category: Option<&str>, limit: u32) -> Result<Vec<Note>> {
        let query = format!(
            "SELECT {COLUMNS} FROM memories WHERE category = coalesce(?, category) ORDER BY id DESC LIMIT ?"
        );
        self.rows(&query, params![category, limit], note)
    }

    pub fn tied_memories(&self) -> Result<Vec<(u32, Vec<String>)>> {
        let query = "SELECT id, files FROM memories WHERE files != '[]' ORDER BY updated_at DESC LIMIT 2000";
        self.rows(query, [], |row| Ok((row.get("id")?, texts(row, "files")?)))
    }

    pub fn passage(&self, id: u32) -> Result<Option<Excerpt>> {
        let excerpt = |row: &Row| {
            Ok(Excerpt {
                note: row.get(0)?,
                text: row.get(1)?,
            })
        };
        Ok(self
            .rows(
                "SELECT memory, text FROM passages WHERE id = ?",
                [id],
                excerpt,
            )?
            .pop())
    }

    /// Their number and the last id. Ids are never used again, so any change shows in one of the two.
    pub fn passage_stamp(&self) -> Result<(u32, u32)> {
        let query =
            "SELECT (SELECT count(*) FROM passages), coalesce((SELECT max(id) FROM passages), 0)";
        self.with(|db| {
            db.prepare_cached(query)?
                .query_row([], |row| Ok((row.get(0)?, row.get(1)?)))
        })
    }

    pub fn passage_ids(&self) -> Result<Vec<u32>> {
        self.rows("SELECT id FROM passages", [], |row| row.get(0))
    }

    pub fn passages_containing(&self, phrase: &str) -> Result<Vec<u32>> {
        let quoted = format!("\"{}\"", phrase.replace(['"', '\0'], " "));
        self.rows(
            "SELECT rowid FROM passage_words WHERE passage_words MATCH ?",
            [quoted],
            |row| row.get(0),
        )
    }

    pub fn vector(&self, passage: u32, model: &str) -> Result<Option<Vec<f32>>> {
        let query = "SELECT vector FROM vectors WHERE passage = ? AND model = ?";
        let bytes: Option<Vec<u8>> = self
            .rows(query, params![passage, model], |row| row.get(0))?
            .pop();
        Ok(bytes.map(|bytes| {
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|number| f32::from_le_bytes(*number))
                .collect()
        }))
    }

    pub fn put_vector(&self, passage: u32, model: &str, vector: &[f32]) -> Result<()> {
        let bytes: Vec<u8> = vector
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .collect();
        let put = "REPLACE INTO vectors (passage, model, vector) SELECT id, ?2, ?3 FROM passages WHERE id = ?1";
        self.write(put, params![passage, model, bytes])
    }
}

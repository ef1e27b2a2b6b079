//! Memories and their passages in the database.

use anyhow::Result;
use rusqlite::{Row, params};
use serde_json::json;

use super::Store;
use crate::capabilities::clock::now;

pub struct Note {
    /// 0 for one that is new.
    pub id: u32,
    pub category: String,
    pub title: String,
    pub content: String,
    pub tags: Vec<String>,
    pub files: Vec<String>,
    pub source: Option<String>,
    pub updated_at: u64,
}

pub struct Excerpt {
    pub note: u32,
    pub text: String,
}

const COLUMNS: &str = "id, category, title, content, tags, files, source, updated_at";
const IS_SUMMARY: &str = r#"tags = '["run-summary"]'"#;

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
    pub fn put_memory(&self, it: &Note, passages: &[String]) -> Result<u32> {
        let (tags, files) = (json!(it.tags).to_string(), json!(it.files).to_string());
        let (source, at) = (&it.source, now().cast_signed());
        let put = format!(
            "REPLACE INTO memories ({COLUMNS})
             VALUES (coalesce(nullif(?1, 0), (SELECT id FROM memories WHERE source = ?7)), ?2, ?3, ?4, ?5, ?6, ?7, ?8)"
        );
        self.transaction(|| {
            let fields = params![
                it.id,
                it.category,
                it.title,
                it.content,
                tags,
                files,
                source,
                at
            ];
            self.write(&put, fields)?;
            let id = self.with(|db| Ok(db.last_insert_rowid() as u32))?;
            self.write("DELETE FROM passages WHERE memory = ?", [id])?;
            let add = "INSERT INTO passages (memory, text) VALUES (?, ?)";
            for text in passages {
                self.write(add, params![id, text])?;
            }
            Ok(id)
        })
    }

    pub fn remove_memory(&self, id: u32) -> Result<()> {
        self.transaction(|| {
            self.write("DELETE FROM passages WHERE memory = ?", [id])?;
            self.write("DELETE FROM memories WHERE id = ?", [id])
        })
    }

    pub fn memory(&self, id: u32) -> Result<Option<Note>> {
        let query = format!("SELECT {COLUMNS} FROM memories WHERE id = ?");
        Ok(self.rows(&query, [id], note)?.pop())
    }

    /// Where the limit leaves some out, the summaries of runs go first.
    pub fn latest_memories(&self, category: Option<&str>, limit: u32) -> Result<Vec<Note>> {
        let query = format!(
            "SELECT {COLUMNS} FROM memories WHERE id IN (
                 SELECT id FROM memories WHERE category = coalesce(?, category) ORDER BY {IS_SUMMARY}, id DESC LIMIT ?
             ) ORDER BY id DESC"
        );
        self.rows(&query, params![category, limit], note)
    }

    pub fn tied_memories(&self) -> Result<Vec<(u32, Vec<String>)>> {
        let query = "SELECT id, files FROM memories WHERE files != '[]' ORDER BY updated_at DESC LIMIT 2000";
        self.rows(query, [], |row| Ok((row.get("id")?, texts(row, "files")?)))
    }

    pub fn passage(&self, id: u32) -> Result<Option<Excerpt>> {
        let query = "SELECT memory, text FROM passages WHERE id = ?";
        let found = self.rows(query, [id], |row| row.try_into())?.pop();
        Ok(found.map(|(note, text)| Excerpt { note, text }))
    }

    /// Their number and the last id. Ids are never used again, so any change shows in one of the
    /// two.
    pub fn passage_stamp(&self) -> Result<(u32, u32)> {
        let query =
            "SELECT (SELECT count(*) FROM passages), coalesce((SELECT max(id) FROM passages), 0)";
        self.with(|db| {
            db.prepare_cached(query)?
                .query_row([], |row| row.try_into())
        })
    }

    pub fn passage_ids(&self) -> Result<Vec<u32>> {
        self.values("SELECT id FROM passages", [])
    }

    /// Whether it is the only passage of its memory.
    pub fn is_whole(&self, passage: u32) -> Result<bool> {
        let query = "SELECT count(*) = 1 FROM passages WHERE memory = (SELECT memory FROM passages WHERE id = ?)";
        Ok(self.value(query, [passage])? == Some(true))
    }

    pub fn passages_of_summaries(&self) -> Result<Vec<u32>> {
        let query = format!(
            "SELECT id FROM passages WHERE memory IN (SELECT id FROM memories WHERE {IS_SUMMARY})"
        );
        self.values(&query, [])
    }

    pub fn passages_containing(&self, phrase: &str) -> Result<Vec<u32>> {
        let quoted = format!("\"{}\"", phrase.replace(['"', '\0'], " "));
        let query = "SELECT rowid FROM passage_words WHERE passage_words MATCH ?";
        self.values(query, [quoted])
    }

    pub fn vector(&self, passage: u32, model: &str) -> Result<Option<Vec<f32>>> {
        let query = "SELECT vector FROM vectors WHERE passage = ? AND model = ?";
        let bytes: Option<Vec<u8>> = self.value(query, params![passage, model])?;
        let number = |bytes: &[u8; 4]| f32::from_le_bytes(*bytes);
        Ok(bytes.map(|bytes| bytes.as_chunks().0.iter().map(number).collect()))
    }

    pub fn put_vector(&self, passage: u32, model: &str, vector: &[f32]) -> Result<()> {
        let bytes: Vec<u8> = vector.iter().flat_map(|it| it.to_le_bytes()).collect();
        let put = "REPLACE INTO vectors (passage, model, vector) SELECT id, ?2, ?3 FROM passages WHERE id = ?1";
        self.write(put, params![passage, model, bytes])
    }
}

//! How each model's dispatches turned out, for the router.

use anyhow::Result;
use rusqlite::{Row, params};
use workflow::model::{Fate, ModelRecord, Role};
use workflow::text::name;

use super::Store;

impl Store {
    pub fn add_record(&self, it: &ModelRecord) -> Result<()> {
        let (role, fate, at) = (name(it.role), name(it.fate), it.at.cast_signed());
        self.write(
            "INSERT INTO trials (model, role, topic, fate, millis, at) VALUES (?, ?, ?, ?, ?, ?)",
            params![it.model, role, it.topic, fate, it.millis, at],
        )
    }

    /// Newest first.
    pub fn recent_records(&self, model: &str, role: Role) -> Result<Vec<ModelRecord>> {
        let query = "SELECT * FROM trials WHERE model = ? AND role = ? ORDER BY id DESC LIMIT 100";
        self.rows(query, [model, &name(role)], |row: &Row| {
            let fate: String = row.get("fate")?;
            Ok(ModelRecord {
                model: model.into(),
                role,
                topic: row.get("topic")?,
                fate: serde_json::from_value(fate.into()).unwrap_or(Fate::Errored),
                millis: row.get("millis")?,
                at: row.get::<_, i64>("at")?.cast_unsigned(),
            })
        })
    }
}

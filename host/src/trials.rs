//! How each model's dispatches turned out, for the router.

use anyhow::Result;
use rusqlite::{Row, params};

use crate::store::Store;
use crate::wasm::model::{Fate, Role, Trial};

const FATES: [(Fate, &str); 3] = [
    (Fate::Passed, "passed"),
    (Fate::Failed, "failed"),
    (Fate::Errored, "errored"),
];

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Orchestrator => "orchestrator",
        Role::Planner => "planner",
        Role::Coder => "coder",
        Role::Adversary => "adversary",
    }
}

impl Store {
    pub fn note_trial(
        &self,
        Trial {
            model,
            role,
            topic,
            fate,
            millis,
            at,
        }: &Trial,
    ) -> Result<()> {
        let fate = FATES
            .iter()
            .find(|(own, _)| own == fate)
            .map(|(_, name)| name);
        let insert =
            "INSERT INTO trials (model, role, topic, fate, millis, at) VALUES (?, ?, ?, ?, ?, ?)";
        self.with(|db| {
            db.execute(
                insert,
                params![
                    model,
                    role_name(*role),
                    topic,
                    fate,
                    millis,
                    at.cast_signed()
                ],
            )
            .map(drop)
        })
    }

    pub fn recent_trials(&self, model: &str, role: Role) -> Result<Vec<Trial>> {
        let query = "SELECT topic, fate, millis, at FROM trials WHERE model = ? AND role = ? ORDER BY id DESC LIMIT 100";
        self.rows(query, [model, role_name(role)], |row: &Row| {
            let name: String = row.get("fate")?;
            let fate = FATES
                .iter()
                .find(|(_, own)| *own == name)
                .map_or(Fate::Errored, |(fate, _)| *fate);
            let at = row.get::<_, i64>("at")?.cast_unsigned();
            Ok(Trial {
                model: model.into(),
                role,
                topic: row.get("topic")?,
                fate,
                millis: row.get("millis")?,
                at,
            })
        })
    }
}

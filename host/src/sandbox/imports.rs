//! The host's side of `wit/core/capabilities.wit`.

use serde_json::{Value, json};
use workflow::paths::folder_of;

use super::bindings::core::actions::{Role, Target};
use super::bindings::core::{diagnostics, files, places, records, settings, store, syntax};
use super::bindings::{Carry, Told};
use super::guests::Context;
use crate::capabilities::store::log::Row;
use crate::capabilities::syntax::query::query;
use crate::capabilities::syntax::shell::parse_shell;
use crate::capabilities::targets::{Sight, scope_on_disk};
use crate::capabilities::{attachments, team};

impl diagnostics::Host for Context {
    fn panicked(&mut self, message: String) {
        self.limits.panic = Some(message);
    }
}

impl settings::Host for Context {
    fn current(&mut self) -> Told<String> {
        let config = team::settings(&self.project().root);
        config.map(String::from).carry()
    }

    fn plan(&mut self, name: String) -> Told<String> {
        let plan = team::plan(self.project(), &name);
        plan.map(|plan| plan.to_string()).carry()
    }
}

impl records::Host for Context {
    fn recent(&mut self, model: String, role: Role) -> Told<String> {
        let records = self.store().recent_records(&model, role.carry());
        records.map(|all| json!(all).to_string()).carry()
    }
}

impl files::Host for Context {
    fn all(&mut self) -> Told<Vec<String>> {
        self.git().files().carry()
    }

    fn ignored(&mut self, paths: Vec<String>) -> Told<Vec<String>> {
        self.git().ignored_of(&paths).carry()
    }

    fn resolve(&mut self, scope: Vec<String>) -> Told<Vec<String>> {
        let scope = scope_on_disk(self.git(), &scope);
        let absent: Told<Vec<String>> = self.git().sparse_of(&scope).carry();
        match absent?.first() {
            Some(file) => Err(format!(
                "{file} is outside this sparse checkout, so no agent can see it. `git sparse-checkout add {}` brings it.",
                shell_words::quote(folder_of(file))
            )),
            None => Ok(scope),
        }
    }

    fn attached(&mut self, session: String, messages: Vec<u64>) -> Told<Vec<String>> {
        Ok(attachments::list(self.project(), &session, &messages))
    }

    fn size(&mut self, path: String) -> u64 {
        let file = self.project().root.join(path);
        file.symlink_metadata().map_or(0, |it| it.len())
    }
}

impl places::Host for Context {
    fn locate(&mut self, folder: String, path: String, is_pattern: bool) -> Vec<Target> {
        let sight = Sight::new(self.git(), self.worktree.as_ref());
        sight.locate(folder.as_ref(), &path, is_pattern).carry()
    }

    fn files_below(&mut self, folder: String) -> Option<Vec<String>> {
        Sight::new(self.git(), self.worktree.as_ref()).files_below(folder.as_ref())
    }
}

impl syntax::Host for Context {
    fn parse_shell(&mut self, source: String) -> syntax::Script {
        parse_shell(&source).carry()
    }

    fn query(
        &mut self,
        language: String,
        source: String,
        text: String,
    ) -> Told<Vec<Vec<syntax::Capture>>> {
        query(&language, &source, &text).carry()
    }
}

impl store::Host for Context {
    fn read(&mut self, run: String, skip: u32) -> Told<Vec<store::Row>> {
        self.store().read(&run, skip).carry()
    }

    fn append(&mut self, run: String, rows: Vec<store::Row>, open: bool) -> Told<()> {
        let rows: Vec<Row> = rows.carry();
        self.store().append(&run, &rows, open).carry()?;
        for row in rows {
            let data: Value = serde_json::from_str(&row.payload).unwrap_or_default();
            let entry = json!({ "run": run, "data": data });
            self.services.debug.write("state", &row.kind, entry);
        }
        Ok(())
    }

    fn add_record(&mut self, json: String) -> Told<()> {
        let record = serde_json::from_str(&json).map_err(|error| error.to_string())?;
        self.store().add_record(&record).carry()
    }

    fn open_runs(&mut self) -> Told<Vec<String>> {
        self.store().open_runs().carry()
    }

    fn bind(&mut self, session: String, run: String) -> Told<()> {
        self.store().bind(&session, &run).carry()
    }
}

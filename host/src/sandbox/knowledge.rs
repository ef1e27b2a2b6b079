//! The host's side of `wit/core/knowledge.wit`.

use anyhow::Error;
use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::bindings::core::memories::{self, Excerpt, Likeness, Note};
use super::bindings::core::sources::{Host as SourcesHost, Source, Tally};
use super::bindings::core::{code, recall};
use super::bindings::{Carry, Told};
use super::guests::{Context, Guest};
use crate::capabilities::sources;

impl Context {
    /// Passes a call on to another guest. Its caller goes on without it, so a failure is logged.
    fn consult<P, R>(&self, guest: Guest, interface: &str, name: &'static str, with: P) -> Told<R>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        let guests = self.guests.upgrade().ok_or("Pawl is closing.")?;
        let called = guests.with_instance(guest, |it| it.call(interface, name, with));
        called
            .and_then(|told: Told<R>| told.map_err(Error::msg))
            .inspect_err(|error| self.services.debug.error(error))
            .map_err(|error| format!("{error:#}"))
    }
}

impl recall::Host for Context {
    fn relevant(&mut self, recall: String) -> Told<Vec<String>> {
        self.consult(Guest::Memory, "recall", "relevant", (recall,))
    }

    fn conventions(&mut self, settings: String, files: Vec<String>) -> Told<String> {
        self.consult(Guest::Memory, "recall", "conventions", (settings, files))
    }
}

impl code::Host for Context {
    fn likely_files(&mut self, request: String) -> Told<Vec<String>> {
        self.consult(Guest::Compress, "code", "likely-files", (request,))
    }

    fn overview(
        &mut self,
        worktree: Option<String>,
        request: String,
        scope: Vec<String>,
    ) -> Told<String> {
        let parameters = (worktree, request, scope);
        self.consult(Guest::Compress, "code", "overview", parameters)
    }
}

impl memories::Host for Context {
    fn put(&mut self, note: Note, passages: Vec<String>) -> Told<u32> {
        self.store().put_memory(&note.carry(), &passages).carry()
    }

    fn remove(&mut self, id: u32) -> Told<()> {
        self.store().remove_memory(id).carry()
    }

    fn get(&mut self, id: u32) -> Told<Option<Note>> {
        self.store().memory(id).carry()
    }

    fn latest(&mut self, category: Option<String>, limit: u32) -> Told<Vec<Note>> {
        let category = category.as_deref();
        self.store().latest_memories(category, limit).carry()
    }

    fn tied(&mut self) -> Told<Vec<(u32, Vec<String>)>> {
        self.store().tied_memories().carry()
    }

    fn passage(&mut self, id: u32) -> Told<Option<Excerpt>> {
        self.store().passage(id).carry()
    }

    fn passage_count(&mut self) -> Told<u32> {
        self.store().passage_stamp().map(|(count, _)| count).carry()
    }

    fn containing(&mut self, phrase: String) -> Told<Vec<u32>> {
        self.store().passages_containing(&phrase).carry()
    }

    fn of_summaries(&mut self) -> Told<Vec<u32>> {
        self.store().passages_of_summaries().carry()
    }

    fn compare(&mut self, model: String, text: String, waits: bool) -> Told<Vec<Likeness>> {
        self.services.vectors.compare(&model, &text, waits).carry()
    }
}

impl SourcesHost for Context {
    fn read(&mut self, worktree: Option<String>, path: String) -> Told<Source> {
        let own = self.project().checkout(worktree.as_deref());
        own.and_then(|own| sources::read(&own, self.git(), &path))
            .carry()
    }

    fn paths(&mut self, worktree: Option<String>) -> Told<Vec<String>> {
        let own = self.project().checkout(worktree.as_deref());
        own.and_then(|own| sources::paths(&own)).carry()
    }

    fn count(
        &mut self,
        worktree: Option<String>,
        paths: Vec<String>,
        terms: Vec<String>,
    ) -> Told<Vec<Option<Tally>>> {
        let own = self.project().checkout(worktree.as_deref());
        own.map(|own| sources::count(&own.root(), &paths, &terms))
            .carry()
    }

    fn recent(&mut self) -> Told<Vec<String>> {
        self.git().recent_files().carry()
    }

    fn cached(&mut self, key: String) -> Option<String> {
        let cached = self.store().cached(&key);
        cached
            .inspect_err(|it| self.services.debug.error(it))
            .ok()?
    }

    fn cache(&mut self, key: String, value: String) {
        if let Err(error) = self.store().cache(&key, &value) {
            self.services.debug.error(&error);
        }
    }
}

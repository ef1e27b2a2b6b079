//! The host's side of `wit/core/knowledge.wit`.

use wasmtime::component::{ComponentNamedList, Lift, Lower};

use super::Guest;
use super::bindings::pawl::core::{code, memories, recall, sources};
use super::capabilities::{Context, worded};
use super::config::MemorySettings;
use crate::memory::Patience;

impl Context {
    /// Passes a call on to another guest. What it offers is a help, so its failure is logged and stops nothing.
    fn consult<P, R>(&self, guest: Guest, interface: &str, name: &'static str, parameters: P) -> R
    where
        P: ComponentNamedList + Lower,
        (R,): ComponentNamedList + Lift,
        R: Default,
    {
        let Some(guests) = self.guests.upgrade() else {
            return R::default();
        };
        let answer =
            guests.with_instance(guest, |instance| instance.call(interface, name, parameters));
        answer
            .inspect_err(|error| self.services.debug.error(error))
            .unwrap_or_default()
    }
}

impl recall::Host for Context {
    fn relevant(
        &mut self,
        settings: MemorySettings,
        request: String,
        files: Vec<String>,
        since: u64,
        waits: bool,
    ) -> Vec<String> {
        self.consult(
            Guest::Memory,
            "recall",
            "relevant",
            (settings, request, files, since, waits),
        )
    }
}

impl code::Host for Context {
    fn likely_files(&mut self, request: String) -> Vec<String> {
        self.consult(Guest::Compress, "code", "likely-files", (request,))
    }

    fn overview(
        &mut self,
        place: Option<String>,
        request: String,
        scope: Vec<String>,
        max_tokens: u32,
    ) -> String {
        self.consult(
            Guest::Compress,
            "code",
            "overview",
            (place, request, scope, max_tokens),
        )
    }
}

impl memories::Host for Context {
    fn put(&mut self, note: memories::Note, passages: Vec<String>) -> Result<u32, String> {
        worded(self.services.store.put_memory(&note, &passages))
    }

    fn remove(&mut self, id: u32) -> Result<(), String> {
        worded(self.services.store.remove_memory(id))
    }

    fn get(&mut self, id: u32) -> Result<Option<memories::Note>, String> {
        worded(self.services.store.memory(id))
    }

    fn latest(
        &mut self,
        category: Option<String>,
        limit: u32,
    ) -> Result<Vec<memories::Note>, String> {
        worded(
            self.services
                .store
                .latest_memories(category.as_deref(), limit),
        )
    }

    fn tied(&mut self) -> Result<Vec<(u32, Vec<String>)>, String> {
        worded(self.services.store.tied_memories())
    }

    fn passage(&mut self, id: u32) -> Result<Option<memories::Excerpt>, String> {
        worded(self.services.store.passage(id))
    }

    fn passage_count(&mut self) -> Result<u32, String> {
        worded(self.services.store.passage_stamp().map(|(count, _)| count))
    }

    fn containing(&mut self, phrase: String) -> Result<Vec<u32>, String> {
        worded(self.services.store.passages_containing(&phrase))
    }

    fn nearest(
        &mut self,
        model: String,
        text: String,
        limit: u32,
        also: Vec<u32>,
        waits: bool,
    ) -> Result<Vec<memories::Likeness>, String> {
        let patience = if waits {
            self.services.patience
        } else {
            Patience::None
        };
        worded(self.services.vectors.nearest(
            &self.services,
            &model,
            &text,
            (limit as usize, &also),
            patience,
        ))
    }
}

impl sources::Host for Context {
    fn read(&mut self, place: Option<String>, path: String) -> Result<sources::Source, String> {
        let project = &self.services.project;
        worded(
            project
                .checkout(place.as_deref())
                .and_then(|own| crate::sources::read(&own, &project.git, &path)),
        )
    }

    fn paths(&mut self, place: Option<String>) -> Result<Vec<String>, String> {
        worded(
            self.services
                .project
                .checkout(place.as_deref())
                .and_then(|own| crate::sources::paths(&own)),
        )
    }

    fn count(
        &mut self,
        place: Option<String>,
        paths: Vec<String>,
        terms: Vec<String>,
    ) -> Vec<Option<sources::Tally>> {
        let checkout = self.services.project.checkout(place.as_deref());
        checkout
            .map(|own| crate::sources::count(&own.root(), &paths, &terms))
            .unwrap_or_default()
    }

    fn recent(&mut self) -> Vec<String> {
        self.services.project.git.recent_files().unwrap_or_default()
    }

    fn cached(&mut self, key: String) -> Option<String> {
        self.services.store.cached(&key).ok()?
    }

    fn cache(&mut self, key: String, value: String) {
        self.services.store.cache(&key, &value).ok();
    }
}

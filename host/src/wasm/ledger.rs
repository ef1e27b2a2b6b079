//! The one long-lived instance of `state`, which keeps the folded runs.

use std::sync::Mutex;

use anyhow::{Result, anyhow};

use super::instance::Instance;
use super::{Guest, Guests, actions, calls, model};
use crate::{lock, now};

#[derive(Default)]
pub struct Ledger(Mutex<Option<Instance>>);

impl Ledger {
    /// After any error the instance is dropped, since what it has folded may have been rolled back.
    fn with<T>(&self, guests: &Guests, call: impl FnOnce(&mut Instance) -> Result<T>) -> Result<T> {
        let mut kept = lock(&self.0);
        let mut instance = kept
            .take()
            .map_or_else(|| guests.instantiate(Guest::State), Ok)?;
        let result = call(&mut instance)?;
        *kept = Some(instance);
        Ok(result)
    }

    pub fn view(&self, guests: &Guests, run: &str) -> Result<Option<model::Run>> {
        self.with(guests, |state| {
            flatten(state.call("ledger", "view", (run,)))
        })
    }

    pub fn seat(&self, guests: &Guests, run: &str, session: &str) -> Result<Option<actions::Seat>> {
        self.with(guests, |state| {
            flatten(state.call("ledger", "seat-of", (run, session)))
        })
    }

    pub fn describe(&self, guests: &Guests, run: &str) -> Result<serde_json::Value> {
        let json: String = self.with(guests, |state| {
            flatten(state.call("ledger", "describe", (run,)))
        })?;
        Ok(serde_json::from_str(&json)?)
    }

    /// On an instance of its own, so that a long run's replay holds up no hook.
    pub fn history(guests: &Guests, run: &str) -> Result<serde_json::Value> {
        let json: String = guests.with_instance(Guest::State, |state| {
            flatten(state.call("ledger", "history", (run,)))
        })?;
        Ok(serde_json::from_str(&json)?)
    }

    /// `held` is asked inside the transaction, so that no lease can be taken up unseen.
    pub fn accept(
        &self,
        guests: &Guests,
        outcome: &calls::Outcome,
        held: impl FnOnce() -> Vec<String>,
    ) -> Result<bool> {
        self.with(guests, |state| {
            guests.services.store.transaction(|| {
                let parameters = (
                    &outcome.run,
                    outcome.revision,
                    &outcome.events,
                    now(),
                    held(),
                );
                flatten(state.call("ledger", "accept", parameters))
            })
        })
    }
}

fn flatten<T>(result: Result<Result<T, String>>) -> Result<T> {
    result?.map_err(|error| anyhow!(error))
}

//! A command that may become a check.

use std::collections::BTreeSet;

use super::purpose::Purpose;

#[derive(Clone, Debug)]
pub struct Proposal {
    pub name: String,
    /// The folder to run in. Empty for the project's root.
    pub cwd: String,
    /// The likeliest first. Each of the others is for where those before it do not work.
    pub commands: Vec<String>,
    /// The plain commands that it comes down to.
    pub(super) steps: BTreeSet<String>,
}

impl Proposal {
    pub(super) fn new(name: &str, command: impl Into<String>) -> Self {
        let command = command.into();
        Self {
            name: name.into(),
            cwd: String::new(),
            steps: [command.clone()].into(),
            commands: vec![command],
        }
    }

    pub(super) fn made_of(self, steps: impl IntoIterator<Item = String>) -> Self {
        let steps = BTreeSet::from_iter(steps);
        if steps.is_empty() {
            self
        } else {
            Self { steps, ..self }
        }
    }

    pub(super) fn or(mut self, others: impl IntoIterator<Item = String>) -> Self {
        self.commands = workflow::text::distinct(self.commands.into_iter().chain(others)).collect();
        self
    }

    pub fn command(&self) -> &str {
        self.commands.first().map_or("", String::as_str)
    }

    /// What its steps are for. Where they do not say, its name does.
    pub(super) fn purposes(&self) -> BTreeSet<Purpose> {
        let mut all =
            BTreeSet::from_iter(self.steps.iter().filter_map(|it| Purpose::of_command(it)));
        all.extend(Purpose::of_name(
            self.name.rsplit('-').next().unwrap_or_default(),
        ));
        all
    }

    pub fn is_for(&self, purpose: Purpose) -> bool {
        self.purposes().contains(&purpose)
    }

    /// Whether it does all that the other does. Of two that do the same, the test stays.
    pub fn covers(&self, other: &Self) -> bool {
        let rank = |it: &Self| (it.steps.len(), it.name.ends_with("test"), it.name.clone());
        self.cwd == other.cwd && self.steps.is_superset(&other.steps) && rank(self) > rank(other)
    }
}

//! Asking the project's own rules about a call.

use workflow::{Component, Refusal, text};

use crate::extensions::{self, Call};

pub fn consult<'a>(
    rules: impl IntoIterator<Item = &'a Component>,
    place: Option<&str>,
    call: &Call,
) -> Result<(), Refusal> {
    rules.into_iter().try_for_each(|rule| {
        let reason = match extensions::rule(rule, place, call) {
            Ok(None) => return Ok(()),
            Ok(Some(why)) => format!(
                "The project's rule \"{}\" says: {}",
                rule.name,
                text::clip(&why, 1000)
            ),
            Err(trouble) => trouble,
        };
        Err(Refusal {
            rule: rule.name.clone(),
            reason,
        })
    })
}

//! Secrets that a change adds.

use std::collections::BTreeSet;

use workflow::*;

use super::{Edit, Offence};

/// In `derived` files, random text is a hash. Only a token's shape or a URL's password counts there.
pub fn find(written: &[Edit], derived: &[Edit]) -> Vec<Offence> {
    let values = |text: &'_ str| {
        secrets::find(text)
            .into_iter()
            .filter_map(|it| text.get(it.range).map(String::from))
            .collect::<Vec<_>>()
    };
    let known: BTreeSet<String> = written
        .iter()
        .chain(derived)
        .flat_map(|edit| values(&edit.before))
        .collect();
    let mut offences = Vec::new();
    for (edit, is_derived) in written
        .iter()
        .map(|edit| (edit, false))
        .chain(derived.iter().map(|edit| (edit, true)))
    {
        for secret in secrets::find(&edit.after) {
            let value = edit.after.get(secret.range.clone()).unwrap_or_default();
            if !(known.contains(value) || is_derived && secret.kind == secrets::ASSIGNMENT) {
                let line = text::line_at(&edit.after, secret.range.start);
                let offence = Offence::new(
                    Fault::Secret,
                    &edit.path,
                    line,
                    format!("a secret is added ({})", secret.kind),
                );
                let mark: String = change::digest([value]).chars().take(6).collect();
                offences.push(Offence {
                    subject: format!("{} #{mark}", offence.subject),
                    ..offence
                });
            }
        }
    }
    offences
}

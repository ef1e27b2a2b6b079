//! Secrets that a change adds.

use std::collections::BTreeSet;

use secrets::Secret;
use workflow::model::{Fault, Finding};
use workflow::text;

use crate::inspect::edit::{Edit, Offence};

/// In `derived` files, random text is a hash. Only a token's shape or a URL's password counts
/// there. The doubtful ones are for the reviewer to judge.
pub fn find(written: &[Edit], derived: &[Edit]) -> (Vec<Offence>, Vec<Finding>) {
    let mut known = BTreeSet::new();
    for Edit { before, .. } in written.iter().chain(derived) {
        let found = secrets::find(before).into_iter();
        known.extend(found.filter_map(|secret| before.get(secret.range)));
    }
    let (mut offences, mut doubts) = (Vec::new(), Vec::new());
    for (position, edit) in written.iter().chain(derived).enumerate() {
        let is_derived = position >= written.len();
        for Secret {
            kind,
            range,
            is_doubtful,
        } in secrets::find(&edit.after)
        {
            let value = edit.after.get(range.clone()).unwrap_or_default();
            if known.contains(value) || (is_derived && kind == secrets::ASSIGNMENT) {
                continue;
            }
            let line = text::line_at(&edit.after, range.start);
            if is_doubtful {
                let issue = format!("this may be a secret ({kind}); fail the change if it is one");
                doubts.push(Finding::new(&edit.path, Some(line), issue));
            } else {
                let issue = format!("a secret is added ({kind})");
                let mut offence = Offence::new(Fault::Secret, &edit.path, line, issue);
                offence.subject += &format!(" #{:.6}", text::digest([value]));
                offences.push(offence);
            }
        }
    }
    (offences, doubts)
}

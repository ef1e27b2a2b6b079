//! What a branch takes away from the evidence that `pawl.json` calls for.

use workflow::config::{Check, ComponentKind, Config};

fn runs_wherever(new: &Check, old: &Check) -> bool {
    let has_all = !old.paths.is_empty() && old.paths.iter().all(|it| new.paths.contains(it));
    new.paths.is_empty() || has_all
}

/// Each as in "it drops the check …". Pawl can't tell a weaker command from another one.
pub fn of(old: &Config, new: &Config) -> Vec<String> {
    let mut found = Vec::new();
    for check in &old.checks {
        let is_alike = |it: &&Check| it.run == check.run && it.cwd == check.cwd;
        let alike = || new.checks.iter().filter(is_alike);
        let what = match alike().next() {
            None if new.checks.iter().any(|it| it.name == check.name) => "changes",
            None => "drops",
            _ if alike().any(|it| runs_wherever(it, check)) => continue,
            _ => "narrows the paths of",
        };
        found.push(format!("{what} the check \"{}\"", check.name));
    }
    let added = new
        .generated
        .iter()
        .filter(|it| !old.generated.contains(it));
    found.extend(added.map(|it| format!("adds \"{it}\" to \"generated\"")));
    let (before, after) = (&old.review, &new.review);
    for (key, was, is) in [
        (
            "always_adversary",
            before.always_adversary,
            after.always_adversary,
        ),
        ("panel", before.panel, after.panel),
        ("require_tests", before.require_tests, after.require_tests),
        (
            "extra_run_seconds",
            before.extra_run_seconds > 0,
            after.extra_run_seconds > 0,
        ),
    ] {
        found.extend((was && !is).then(|| format!("turns \"review.{key}\" off")));
    }
    let gates = old.components(ComponentKind::Gate);
    let lost = gates.filter(|it| !new.components.contains(it));
    found.extend(lost.map(|it| format!("drops or changes the gate \"{}\"", it.name)));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(old: &str, new: &str) -> String {
        let [old, new] = [old, new].map(|it| serde_json::from_str::<Config>(it).unwrap());
        of(&old, &new).join(", ")
    }

    #[test]
    fn only_what_takes_evidence_away_weakens() {
        let old = r#"{"checks":{"a":"x","b":{"run":"y","paths":["src"]}},"generated":["dist"]}"#;
        for (new, expected) in [
            (
                r#"{"checks":{"c":"x","b":"y","d":"z"},"budget":{"hard_usd":1}}"#,
                "",
            ),
            (
                r#"{"checks":{"a":"x","b":{"run":"y","paths":["src","lib"]}}}"#,
                "",
            ),
            (
                r#"{"checks":{"a":"true"}}"#,
                r#"changes the check "a", drops the check "b""#,
            ),
            (
                r#"{"checks":{"a":{"run":"x","paths":["no"]},"b":{"run":"y","cwd":"no"}}}"#,
                r#"narrows the paths of the check "a", changes the check "b""#,
            ),
            (
                r#"{"checks":{"a":"x","b":"y"},"generated":["src"],"review":{"always_adversary":false}}"#,
                r#"adds "src" to "generated", turns "review.always_adversary" off"#,
            ),
        ] {
            assert_eq!(between(old, new), expected);
        }
    }
}

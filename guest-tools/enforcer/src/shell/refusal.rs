//! Refusals that the shell guard shares with the guard on other calls.

use workflow::calls::Refusal;

pub fn deny<T>(rule: &str, reason: impl Into<String>) -> Result<T, Refusal> {
    let (rule, reason) = (rule.into(), reason.into());
    Err(Refusal { rule, reason })
}

pub fn no_task<T>() -> Result<T, Refusal> {
    deny("no-task", "You hold no running task, so you can only read.")
}

pub fn protected<T>(path: &str) -> Result<T, Refusal> {
    let why = format!("{path} belongs to Pawl or git, and no agent may write it.");
    deny("protected", why)
}

/// Pawl's records hold the other reviewers' verdicts.
pub fn check_record(path: &str) -> Result<(), Refusal> {
    let mut parts = path.split('/').skip_while(|part| *part != ".pawl");
    match (parts.next(), parts.next()) {
        (None, _) | (_, Some("scratch" | "attached")) => Ok(()),
        _ => deny(
            "own-judgement",
            "A reviewer does not read Pawl's records. The brief holds all that you need of them.",
        ),
    }
}

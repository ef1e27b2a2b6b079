//! The person's own arguments to `pawl claude`.

use std::ffi::OsString;

use anyhow::{Context, Result, bail, ensure};

/// Each with why Pawl can't hold a session that has it.
const REFUSED: [(&[&str], &str); 4] = [
    (&["--bare", "--safe-mode"], "turns hooks off"),
    (
        &[
            "--bg",
            "--background",
            "--cloud",
            "--desktop",
            "--environment",
            "--teleport",
        ],
        "runs the session where Pawl's hooks are not",
    ),
    (
        &["-w", "--worktree"],
        "needs a hook that Pawl uses for its own worktrees. Make one with `git worktree add`, and start Pawl there",
    ),
    (
        &["--no-session-persistence"],
        "leaves no transcript, from which Pawl counts the budget",
    ),
];

#[derive(Default, Debug, PartialEq)]
pub struct Arguments {
    /// Claude Code takes only the last of each of these two, so Pawl adds its own to them.
    pub settings: Option<String>,
    pub agents: Option<String>,
    /// These are passed on too.
    pub mcp_configs: Vec<String>,
    pub disallowed: Vec<String>,
    pub has_plugins: bool,
    pub passed_on: Vec<OsString>,
}

impl Arguments {
    pub fn parse(given: Vec<OsString>) -> Result<Self> {
        let (mut own, mut given) = (Self::default(), given.into_iter());
        let mut list_of = String::new();
        while let Some(argument) = given.next() {
            let word = argument.to_string_lossy().into_owned();
            if word == "--" {
                own.passed_on.extend([argument].into_iter().chain(given));
                break;
            }
            let (flag, attached) = match word.split_once('=') {
                _ if !word.starts_with('-') => ("", Some(word.clone())),
                Some((flag, value)) => (flag, Some(value.to_owned())),
                None => (&*word, None),
            };
            if let Some((_, why)) = REFUSED.iter().find(|it| it.0.contains(&flag)) {
                bail!("`pawl claude` can't take {flag}, which {why}.");
            }
            let mut value = || {
                let value = attached
                    .clone()
                    .or_else(|| given.next()?.into_string().ok());
                value.with_context(|| format!("{flag} needs a value."))
            };
            list_of = if flag.is_empty() {
                list_of
            } else {
                flag.into()
            };
            match flag {
                "--settings" => own.settings = Some(value()?),
                "--agents" => own.agents = Some(value()?),
                "--agent" => ensure!(
                    value()? == "pawl",
                    "`pawl claude` starts the agent pawl. For another, run plain `claude`."
                ),
                _ => {
                    match &*list_of {
                        "--plugin-dir" | "--plugin-url" => own.has_plugins = true,
                        "--mcp-config" => own.mcp_configs.extend(attached),
                        "--disallowedTools" | "--disallowed-tools" => {
                            own.disallowed.extend(attached)
                        }
                        _ => {}
                    }
                    own.passed_on.push(argument);
                    continue;
                }
            }
            // It must still end a list of values before it.
            own.passed_on.push("--agent=pawl".into());
        }
        Ok(own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(line.split(' ').map(OsString::from).collect())
    }

    #[test]
    fn settings_are_taken_out_and_lists_are_noted() {
        let parsed =
            parse("-p --mcp-config a b --settings=s x=1 --disallowedTools=Read(k) -- --bare")
                .unwrap();
        let passed_on = "-p --mcp-config a b --agent=pawl x=1 --disallowedTools=Read(k) -- --bare";
        let expected = Arguments {
            settings: Some("s".into()),
            agents: None,
            has_plugins: false,
            mcp_configs: vec!["a".into(), "b".into()],
            disallowed: vec!["Read(k)".into()],
            passed_on: passed_on.split(' ').map(OsString::from).collect(),
        };
        assert_eq!(parsed, expected);
    }

    #[test]
    fn what_would_take_the_session_from_pawl_is_refused_by_name() {
        for (line, named) in [
            ("hi --bare", "--bare"),
            ("--worktree=x", "--worktree"),
            ("--agent other", "plain `claude`"),
            ("--settings", "needs a value"),
        ] {
            assert!(
                parse(line).unwrap_err().to_string().contains(named),
                "{line}"
            );
        }
    }
}

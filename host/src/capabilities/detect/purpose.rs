//! What a command or a script is for.

use workflow::paths::file_name;
use workflow::text::lists::listed;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Purpose {
    Format,
    Lint,
    Types,
    Test,
}

/// Words that only lead up to the tool.
const LAUNCHERS: &str = "npx bunx uvx uv poetry pdm pipenv hatch bundle pnpm yarn run exec python python3 -m \
                         cross-env c8 nyc coverage sh bash";
const FORMATTERS: &str = "prettier black isort dprint";
const LINTERS: &str = "eslint biome oxlint xo standard stylelint ruff flake8 pylint golangci-lint staticcheck \
                       rubocop shellcheck";
const TYPE_CHECKERS: &str = "tsc vue-tsc svelte-check mypy pyright phpstan";
const RUNNERS: &str = "jest vitest mocha ava tap tape uvu pytest unittest rspec phpunit ctest";
/// Tools whose next word says what they do.
const TOOLBOXES: &str = "cargo go dotnet mvn mvnw gradle gradlew bun deno node mix swift dart flutter sbt \
                         manage.py make just task rake";
/// What reaches beyond the project's files, or needs more than them.
const NO_CHECK: &str = "deploy publish release upload push install setup bootstrap docker e2e integration \
                        live prod production staging migrate seed serve watch fix update bench benchmark";

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
}

/// Whether Pawl may run it on the word of a CI workflow.
pub fn seems_harmless(command: &str) -> bool {
    let mut plain = command
        .split_whitespace()
        .filter(|it| !it.starts_with("--no-"));
    plain.all(|part| words(part).all(|it| !listed(NO_CHECK, &it.to_lowercase())))
}

impl Purpose {
    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Lint => "lint",
            Self::Types => "typecheck",
            Self::Test => "test",
        }
    }

    /// Of a script, a target or a subcommand.
    pub fn of_name(name: &str) -> Option<Self> {
        let has = |list: &str| words(name).any(|it| listed(list, it));
        [
            (Self::Types, "typecheck type types"),
            (Self::Lint, "lint clippy vet analyze"),
            (Self::Format, "format fmt"),
            (
                Self::Test,
                "test tests runtests nextest unittest spec verify",
            ),
        ]
        .into_iter()
        .find_map(|(purpose, list)| has(list).then_some(purpose))
    }

    pub fn of_command(command: &str) -> Option<Self> {
        let is_lead = |it: &&str| {
            it.contains('=') || it.starts_with("--") || listed(LAUNCHERS, file_name(it))
        };
        let mut rest = command.split_whitespace().skip_while(is_lead);
        let first = rest.next()?;
        let tool = file_name(first);
        let is_script = first.contains('/') || tool.ends_with(".sh") || tool.ends_with(".py");
        match tool {
            "ruff" | "biome" if command.contains(" format") => Some(Self::Format),
            _ if listed(FORMATTERS, tool) => Some(Self::Format),
            _ if listed(LINTERS, tool) => Some(Self::Lint),
            _ if listed(TYPE_CHECKERS, tool) => Some(Self::Types),
            _ if listed(RUNNERS, tool) => Some(Self::Test),
            _ if listed(TOOLBOXES, tool) => rest
                .filter(|it| !it.starts_with('-') || *it == "--test")
                .take(2)
                .find_map(Self::of_name),
            _ if is_script => Self::of_name(tool),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Purpose, seems_harmless};

    #[test]
    fn a_command_is_known_by_its_tool() {
        for (command, purpose) in [
            (
                "NODE_ENV=test npx --no-install jest --ci",
                Some(Purpose::Test),
            ),
            ("uv run --frozen python -m pytest -q", Some(Purpose::Test)),
            (
                "cargo clippy --all-targets -- -D warnings",
                Some(Purpose::Lint),
            ),
            ("cargo fmt --all --check", Some(Purpose::Format)),
            ("./mvnw -B verify", Some(Purpose::Test)),
            ("bash scripts/run-tests.sh", Some(Purpose::Test)),
            ("ruff format --check .", Some(Purpose::Format)),
            ("cargo build --tests", None),
            ("echo test", None),
            ("rm -rf test", None),
        ] {
            assert_eq!(Purpose::of_command(command), purpose, "{command}");
        }
        assert!(seems_harmless("npx --no-install jest"));
        assert!(!seems_harmless("./scripts/test-and-deploy.sh"));
    }
}

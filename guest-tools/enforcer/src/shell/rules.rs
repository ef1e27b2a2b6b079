//! Commands that are refused by their words alone. `Invocation::matches` says how a pattern is
//! read.

use workflow::calls::Refusal;
use workflow::config::Guards;
use workflow::text::before;
use workflow::text::lists::listed;

use crate::shell::invocation::Invocation;
use crate::shell::refusal::deny;
use crate::shell::{databases, processes};

struct Rule {
    name: &'static str,
    why: &'static str,
    patterns: &'static [&'static str],
    /// Flags that make it harmless.
    unless: &'static str,
}

const RULES: &[Rule] = &[
    Rule {
        name: "push",
        why: "sends work out before the person has seen it. Leave your change in the files",
        patterns: &[
            "git push|send-pack|send-email",
            "git subtree|lfs push",
            "git svn dcommit",
            "gh pr create|new|merge",
            "gh repo create --push",
            "glab mr create|new|merge",
            "hub push|pull-request",
            "gt submit",
            "hg push",
            "jj git push",
        ],
        unless: "--dry-run --help",
    },
    Rule {
        name: "publish",
        why: "publishes a release, which is the person's to do",
        patterns: &[
            "npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx publish|unpublish|deprecate",
            "npm|pnpm|yarn|bun run|run-script publish|publish:*",
            "yarn npm publish",
            "cargo publish|yank",
            "poetry|uv|flit|hatch|pdm|maturin publish|upload",
            "twine upload",
            "gem push|yank",
            "dotnet nuget push",
            "nuget|helm|docker|podman|buildah push",
            "docker|podman image|compose|manifest push",
            "docker buildx build --push",
            "make|just|task|gradle|gradlew publish",
            "gh release create|upload|delete|edit",
            "goreleaser release",
            "semantic-release|release-it",
        ],
        unless: "--dry-run --snapshot --help",
    },
    Rule {
        name: "deploy",
        why: "changes a running system, which is the person's to do",
        patterns: &[
            "npm|pnpm|yarn|bun run|run-script deploy|deploy:*",
            "yarn|make|just|task|mvn|mvnw deploy|deploy:*|deploy-*",
            "mvn|mvnw clean deploy",
            "kubectl|oc apply|create|delete|replace|patch|scale|drain|set",
            "kubectl|oc rollout restart|undo",
            "helm install|upgrade|uninstall|rollback",
            "terraform|tofu|terragrunt apply|destroy",
            "pulumi up|destroy",
            "vercel|netlify|fly|flyctl|firebase|wrangler|serverless|sls|cdk|sam|kamal|sst|eb deploy|publish|destroy",
            "vercel --prod",
            "wrangler pages deploy",
            "railway up",
            "gcloud app|run|functions deploy",
            "aws cloudformation deploy|delete-stack",
            "docker stack deploy",
            "deploy|deploy.sh|gh-pages",
            "sh|bash deploy.sh|*/deploy.sh",
        ],
        unless: "--dry-run --help",
    },
    Rule {
        name: "persons-command",
        why: "is the person's own command. If you need their decision, say that you are blocked",
        patterns: &[
            "pawl|opencode-pawl approve|reject|waive|abort|revert|restore|check|commit|init|uninstall|config|update|prune|serve|mcp|claude",
            "pawl|opencode-pawl memory import",
        ],
        unless: "--help",
    },
    Rule {
        name: "other-agent",
        why: "hands the work to an agent that is not Pawl's. Do it yourself",
        patterns: &["opencode run", "claude"],
        unless: "--help --version",
    },
    Rule {
        name: "git-state",
        why: "moves the person's HEAD. Edit the file instead",
        patterns: &[
            "npm|pnpm version major|minor|patch|pre*|[0-9]*",
            "yarn version --major|--minor|--patch|--new-version",
            "standard-version|commit-and-tag-version",
            "cz bump|commit",
            "gh pr checkout",
        ],
        unless: "--no-git-tag-version --git-tag-version --help",
    },
    Rule {
        name: "volumes",
        why: "removes volumes, and the data in them",
        patterns: &[
            "docker|podman compose down|rm -v|--volumes",
            "docker-compose|podman-compose down|rm -v|--volumes",
            "docker|podman volume rm|remove|prune",
            "docker|podman system prune --volumes",
            "podman system reset",
            "supabase stop --no-backup",
        ],
        unless: "--dry-run --help",
    },
    Rule {
        name: "persons-settings",
        why: "writes the person's shell profile",
        patterns: &[
            "conda|mamba init",
            "pnpm setup",
            "pipx ensurepath",
            "uv tool|python update-shell",
        ],
        unless: "--dry-run --help",
    },
];

/// The rules that `guards.allow` lifts. The others keep work from going out unseen.
const LIFTED: &str = "publish deploy volumes persons-settings database kill-by-name";
pub const IS_A_SETTING: &str = "is a setting of the person's, outside the project";
pub const CAN_BE_ALLOWED: &str =
    "If the project needs it, the person can list it under guards.allow in pawl.json.";

pub fn check_floor(guards: &Guards, invocation: &Invocation) -> Result<(), Refusal> {
    let is_broken = |rule: &&Rule| {
        rule.patterns.iter().any(|it| invocation.matches(it)) && !is_excused(invocation, rule)
    };
    let by_words = RULES.iter().filter(is_broken).map(|it| (it.name, it.why));
    let others = [
        databases::wipes(invocation).then_some(("database", databases::WHY)),
        processes::kills_by_name(invocation).then_some(("kill-by-name", processes::WHY)),
    ];
    for (name, why) in by_words.chain(others.into_iter().flatten()) {
        if !listed(LIFTED, name) {
            return deny(name, format!("{invocation} {why}."));
        }
        if !is_allowed(guards, invocation) {
            return deny(name, format!("{invocation} {why}. {CAN_BE_ALLOWED}"));
        }
    }
    Ok(())
}

pub fn is_allowed(guards: &Guards, invocation: &Invocation) -> bool {
    let whole = Invocation::new(invocation.wrapped_as.clone(), None);
    let fits = |pattern: &String| invocation.matches(pattern) || whole.matches(pattern);
    guards.allow.iter().any(fits)
}

/// Only the whole flag excuses: `--d` may be short for `--delete`.
fn is_excused(invocation: &Invocation, rule: &Rule) -> bool {
    let mut flags = invocation.options().map(|word| before(&word.text, ['=']));
    flags.any(|flag| listed(rule.unless, flag))
}

pub fn check_project(guards: &Guards, invocation: &Invocation) -> Result<(), Refusal> {
    if let Some(pattern) = guards.deny.iter().find(|it| invocation.matches(it)) {
        let reason = format!("{invocation} is refused by \"{pattern}\" in pawl.json.");
        return deny("project", reason);
    }
    Ok(())
}

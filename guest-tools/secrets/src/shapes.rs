//! The shapes of providers' tokens. The tests try every prefix with a token, a placeholder and a
//! near miss.

use std::ops::RangeInclusive;

pub struct Shape {
    pub kind: &'static str,
    /// With spaces between them.
    pub prefixes: &'static str,
    /// Of what follows the prefix: letters, digits and `symbols`.
    pub length: RangeInclusive<usize>,
    pub symbols: &'static str,
}

const fn shape(
    kind: &'static str,
    prefixes: &'static str,
    least: usize,
    symbols: &'static str,
) -> Shape {
    Shape {
        kind,
        prefixes,
        length: least..=usize::MAX,
        symbols,
    }
}

pub const SHAPES: &[Shape] = &[
    Shape {
        length: 16..=16,
        ..shape("AWS access key", "AKIA ASIA", 16, "")
    },
    shape("GitHub token", GITHUB_PREFIXES, 30, "_"),
    shape("GitLab token", "glpat-", 20, "_-"),
    shape("Slack token", "xoxb- xoxp- xoxa- xoxs- xapp-", 20, "-"),
    shape("Slack webhook", "hooks.slack.com/services/", 40, "/"),
    shape("Stripe key", "sk_live_ rk_live_ whsec_", 20, ""),
    shape("OpenAI or Anthropic key", "sk-", 32, "_-"),
    shape("Google key", "AIza GOCSPX-", 28, "_-"),
    shape("npm token", "npm_", 36, ""),
    shape("PyPI token", "pypi-AgE", 40, "_-"),
    shape("Hugging Face token", "hf_", 34, ""),
    shape("SendGrid key", "SG.", 60, "._-"),
    shape("DigitalOcean token", "dop_v1_", 60, ""),
    shape("Shopify token", "shpat_ shpss_", 32, ""),
    shape("Docker token", "dckr_pat_", 27, "_-"),
    shape("Azure storage key", "AccountKey=", 80, "+/="),
    shape("JSON web token", "eyJhbGciOi", 60, "._-"),
];
const GITHUB_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_";

//! What a line of one of Claude Code's transcripts tells: a reply with its cost, or Esc.

use jiff::Timestamp;
use memchr::memmem::find;
use serde::Deserialize;
use serde_json::Value;
use workflow::config::{Config, Price};

use crate::mcp::{Entry, Usage};

pub const INTERRUPTED: &str = "[Request interrupted by user";

/// List prices for a million tokens, as Claude Code 2.1.358 has them: input, output, and input
/// from the cache.
const PRICES: [(&str, [f64; 3]); 10] = [
    ("claude-fable-5-2", [8.0, 40.0, 0.2]),
    ("claude-fable-5-1", [10.0, 50.0, 0.25]),
    ("claude-opus-5-6", [4.0, 20.0, 0.2]),
    ("claude-opus-5-5", [4.0, 20.0, 0.2]),
    ("claude-opus-5", [5.0, 25.0, 0.5]),
    ("claude-sonnet-5-6", [2.0, 10.0, 0.1]),
    ("claude-sonnet-5-5", [2.0, 10.0, 0.1]),
    ("claude-sonnet-5", [2.0, 10.0, 0.2]),
    ("claude-haiku-5-5", [0.1, 0.5, 0.01]),
    ("claude-haiku-4-5", [1.0, 5.0, 0.1]),
];

#[derive(Deserialize)]
struct Line {
    timestamp: Option<String>,
    #[serde(default)]
    message: Value,
}

/// A provider may put its region before a model's id, and a date or a revision after it.
fn price(config: &Config, model: &str) -> Option<Price> {
    let is_it = |id: &str| {
        let rest = model.split_once(id).map(|it| it.1);
        rest.is_some_and(|it| {
            it.is_empty()
                || ["-20", "-v", "@", "["]
                    .iter()
                    .any(|end| it.starts_with(end))
        })
    };
    let own = config.claude.prices.iter().find(|it| is_it(it.0));
    own.map(|it| it.1.clone()).or_else(|| {
        let &(_, [input_usd, output_usd, cached]) = PRICES.iter().find(|it| is_it(it.0))?;
        let cached_usd = Some(cached);
        Some(Price {
            input_usd,
            output_usd,
            cached_usd,
        })
    })
}

/// Input from the cache is left out of the tokens, since it is sent again with every call.
fn usage(config: &Config, message: &Value) -> Option<Usage> {
    let (usage, model) = (message.get("usage")?, message["model"].as_str()?);
    let [input, output, written, cached] = [
        "input",
        "output",
        "cache_creation_input",
        "cache_read_input",
    ]
    .map(|it| usage[format!("{it}_tokens")].as_u64().unwrap_or(0));
    let for_an_hour = usage["cache_creation"]["ephemeral_1h_input_tokens"].as_f64();
    let as_input = input as f64 + written as f64 * 1.25 + for_an_hour.unwrap_or(0.0) * 0.75;
    let cost = |price: Price| {
        as_input * price.input_usd
            + output as f64 * price.output_usd
            + cached as f64 * price.cached_usd.unwrap_or(price.input_usd / 10.0)
    };
    let tokens = input.saturating_add(output).saturating_add(written);
    (tokens > 0).then_some(Usage {
        reply: message["id"].as_str()?.into(),
        model: model.into(),
        tokens,
        usd: price(config, model).map_or(0.0, cost) / 1e6,
    })
}

pub fn entry(line: &[u8], config: &Config) -> anyhow::Result<Option<Entry>> {
    // Most of a transcript is tools' results.
    if [r#""usage""#, INTERRUPTED]
        .iter()
        .all(|it| find(line, it.as_bytes()).is_none())
    {
        return Ok(None);
    }
    let Line {
        timestamp: Some(at),
        message,
    } = serde_json::from_slice(line)?
    else {
        return Ok(None);
    };
    let at = at.parse::<Timestamp>()?.as_millisecond().try_into()?;
    let words = message["content"][0]["text"].as_str().unwrap_or_default();
    Ok(match message["role"] == "user" {
        true => words
            .starts_with(INTERRUPTED)
            .then_some(Entry::Interruption(at)),
        false => usage(config, &message).map(|it| Entry::Reply(at, it)),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_reply_is_priced_where_its_model_is_known() {
        let prices =
            json!({ "claude": { "prices": { "own": { "input_usd": 1, "output_usd": 2 } } } });
        let config = serde_json::from_value(prices).unwrap();
        let used = json!({
            "input_tokens": 1000, "output_tokens": 100, "cache_read_input_tokens": 10_000,
            "cache_creation_input_tokens": 2000, "cache_creation": { "ephemeral_1h_input_tokens": 1000 },
        });
        for (model, micro_usd) in [
            ("claude-opus-5-6", 21_000.0),
            ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 5750.0),
            ("own", 5450.0),
            ("claude-opus-5-9", 0.0),
        ] {
            let found = usage(
                &config,
                &json!({ "id": "m", "model": model, "usage": used }),
            )
            .unwrap();
            assert_eq!(
                (found.tokens, (found.usd * 1e6).round()),
                (3100, micro_usd),
                "{model}"
            );
        }
    }
}

//! The defaults of `pawl.json`, and what follows from its keys.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value};

use crate::*;

impl Config {
    /// Reads JSON that the host has checked against the schema.
    pub fn parse(json: &str) -> Result<Self, String> {
        let mut config: Self =
            serde_json::from_str(json).map_err(|error| format!("pawl.json: {error}"))?;
        let reviewed = config.roles.iter_mut().flat_map(|role| &mut role.reviews);
        let checked = config.checks.iter_mut().flat_map(|check| &mut check.paths);
        for pattern in checked.chain(reviewed).chain(&mut config.generated) {
            let from_root = pattern.trim_start_matches('/');
            *pattern = paths::normalize(from_root, "")
                .unwrap_or_else(|_| from_root.trim_end_matches('/').into());
        }
        Ok(config)
    }

    pub fn candidates(&self, tier: Tier) -> &[Candidate] {
        match tier {
            Tier::Cheap => &self.models.cheap,
            Tier::Smart => &self.models.smart,
        }
    }

    /// In a project that routes, the other tier steps in where a reviewer could only be the coder's own model.
    pub fn reviewers(&self, coder: Option<&str>) -> Vec<Candidate> {
        let (own, other) = match self.adversary_model.as_str() {
            "cheap" => (&self.models.cheap, &self.models.smart),
            "smart" => (&self.models.smart, &self.models.cheap),
            model => {
                return vec![Candidate {
                    model: model.into(),
                    ..Candidate::default()
                }];
            }
        };
        let steps_in = other.len() > 1
            && matches!(own.as_slice(), [only] if Some(only.model.as_str()) == coder);
        own.iter()
            .chain(
                other
                    .iter()
                    .filter(|it| steps_in && Some(it.model.as_str()) != coder),
            )
            .cloned()
            .collect()
    }

    pub fn components(&self, purpose: Purpose) -> impl Iterator<Item = &Component> {
        self.components
            .iter()
            .filter(move |component| component.purpose == purpose)
    }
}

/// A tier is one model or a list, and a model is its name or an object with more about it.
pub(crate) fn candidates<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Candidate>, D::Error> {
    let candidate = |value| match value {
        Value::String(model) => Ok(Candidate {
            model,
            ..Candidate::default()
        }),
        object => serde_json::from_value(object).map_err(D::Error::custom),
    };
    match Value::deserialize(deserializer)? {
        Value::Array(all) => all.into_iter().map(candidate).collect(),
        one => Ok(vec![candidate(one)?]),
    }
}

pub(crate) fn named_components<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Component>, D::Error> {
    let named = |(name, mut fields): (String, Map<String, Value>)| {
        let settings = fields.get("settings").map_or("{}".into(), Value::to_string);
        fields.extend([
            ("name".into(), name.into()),
            ("settings".into(), settings.into()),
        ]);
        serde_json::from_value(fields.into()).map_err(D::Error::custom)
    };
    BTreeMap::deserialize(deserializer)?
        .into_iter()
        .map(named)
        .collect()
}

/// `checks` maps each name to a command, or to an object with more settings.
pub(crate) fn named_checks<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Check>, D::Error> {
    let named = |(name, value)| match value {
        Value::String(run) => Ok(Check {
            name,
            run,
            ..Check::default()
        }),
        object => Ok(Check {
            name,
            ..serde_json::from_value(object).map_err(D::Error::custom)?
        }),
    };
    Map::deserialize(deserializer)?
        .into_iter()
        .map(named)
        .collect()
}

impl Default for Config {
    fn default() -> Self {
        Self {
            models: Models::default(),
            adversary_model: "smart".into(),
            checks: Vec::new(),
            generated: Vec::new(),
            guards: Guards::default(),
            review: Review::default(),
            limits: Limits::default(),
            approve: Approvals::default(),
            isolation: Isolation::Auto,
            worktree: WorktreeSettings::default(),
            budget: Budget::default(),
            triage: TriageSettings::default(),
            memory: MemorySettings::default(),
            routing: Routing::default(),
            components: Vec::new(),
            specialists: false,
            roles: Vec::new(),
        }
    }
}

impl Default for Check {
    fn default() -> Self {
        Self {
            name: String::new(),
            run: String::new(),
            paths: Vec::new(),
            cwd: None,
            when: Moment::Task,
            timeout_seconds: 600,
            exclusive: false,
        }
    }
}

impl Default for Review {
    fn default() -> Self {
        Self {
            always_adversary: true,
            panel: true,
            require_tests: false,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_review_retries: 3,
            escalation: Escalation::Smart,
            max_replans: 3,
            max_parallel: 4,
            on_failure: OnFailure::Skip,
            minutes_per_point: 10.0,
        }
    }
}

impl Default for Approvals {
    fn default() -> Self {
        Self {
            plan: true,
            merge: true,
        }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            soft_usd: 20.0,
            hard_usd: 50.0,
            soft_tokens: None,
            hard_tokens: None,
        }
    }
}

impl Default for TriageSettings {
    fn default() -> Self {
        let words = [
            "refactor",
            "migrate",
            "security",
            "auth",
            "database",
            "schema",
            "deploy",
            "infrastructure",
        ];
        Self {
            simple_max_files: 2,
            risk_keywords: words.map(String::from).into(),
        }
    }
}

impl Default for MemorySettings {
    fn default() -> Self {
        Self {
            enabled: true,
            embedding_model: "Xenova/all-MiniLM-L6-v2".into(),
            auto_inject_on_triage: true,
        }
    }
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            pass_usd: 5.0,
            minute_usd: 0.02,
            cooldown_seconds: 600,
        }
    }
}

impl Default for Specialist {
    fn default() -> Self {
        Self {
            name: String::new(),
            text: String::new(),
            audience: Audience::Both,
            reviews: vec![],
            report: vec![],
        }
    }
}

//! Specialists, which users call roles.

#[cfg(test)]
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

macro_rules! shipped {
    ($($name:literal)+) => { [$(($name, include_str!(concat!("../../roles/", $name, ".md")))),+] };
}
pub const SHIPPED_ROLES: [(&str, &str); 8] =
    shipped!("security" "database" "api" "ui" "testing" "performance" "devops" "docs");

#[derive(Clone, Debug, PartialEq, SmartDefault, Serialize, Deserialize)]
#[cfg_attr(test, derive(JsonSchema), schemars(extend("required" = ["name", "text"])))]
#[serde(default)]
pub struct Specialist {
    pub name: String,
    pub text: String,
    #[default(Audience::Both)]
    #[serde(rename = "for")]
    pub audience: Audience,
    /// Paths that get it as an extra reviewer
    pub reviews: Vec<String>,
    /// Parts that its report must have
    pub report: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    Coder,
    Reviewer,
    Both,
}

impl Specialist {
    pub fn shipped(name: &str) -> Option<Self> {
        let (name, text) = SHIPPED_ROLES.into_iter().find(|(own, _)| *own == name)?;
        Some(Self {
            name: name.into(),
            text: text.into(),
            ..Self::default()
        })
    }
}

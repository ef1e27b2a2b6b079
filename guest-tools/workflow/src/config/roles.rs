//! Specialists, which users call roles.

macro_rules! shipped {
    ($($name:literal)+) => { [$(($name, include_str!(concat!("../../roles/", $name, ".md")))),+] };
}
pub const SHIPPED_ROLES: [(&str, &str); 8] =
    shipped!("security" "database" "api" "ui" "testing" "performance" "devops" "docs");

#[apply(section!)]
#[cfg_attr(test, schemars(extend("required" = ["name", "text"])))]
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

#[apply(word!)]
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

//! Why a decision does not go through.

#[apply(data!)]
#[derive(derive_more::From)]
pub enum Stop {
    /// The caller may not do this now.
    Refused(String),
    /// Something that only the person can mend, such as the repository or `pawl.json`.
    #[from]
    Trouble(String),
}

pub type Flow<T> = Result<T, Stop>;

/// Returns a refusal, worded as by `format!`.
#[macro_export]
macro_rules! refuse {
    ($($reason:tt)+) => {
        return Err($crate::calls::Stop::Refused(format!($($reason)+)).into())
    };
}

pub use crate::refuse;

pub fn refuse<T>(reason: impl Into<String>) -> Flow<T> {
    Err(Stop::Refused(reason.into()))
}

/// An argument that the tool's flat schema leaves optional and this action needs.
pub fn required<T>(value: Option<T>, field: &str, action: &str) -> Flow<T> {
    value.ok_or_else(|| Stop::Refused(format!("The action \"{action}\" needs \"{field}\".")))
}

/// The same for a text, which must not be blank.
pub fn required_text<'a>(text: &'a str, field: &str, action: &str) -> Flow<&'a str> {
    required(Some(text.trim()).filter(|it| !it.is_empty()), field, action)
}

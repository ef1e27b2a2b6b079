//! What a type derives, by its use. Each takes one of these with `#[apply(…)]`.

macro_rules_attribute::attribute_alias! {
    #[apply(data!)] = #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)];
    // Data that starts out empty.
    #[apply(state!)] = #[apply(data!)] #[derive(Default)];
    // An enum that is stored, or shown to programs.
    #[apply(cases!)] = #[apply(data!)] #[serde(rename_all = "snake_case")];
    // What a model or a person writes, and so has a schema.
    #[apply(input!)] = #[apply(data!)] #[cfg_attr(test, derive(schemars::JsonSchema))];
    // One of a few fixed words.
    #[apply(word!)] = #[apply(input!)] #[derive(Copy, Eq)] #[serde(rename_all = "snake_case")];
    // An input in which every key has a default.
    #[apply(section!)] = #[apply(input!)] #[derive(smart_default::SmartDefault)] #[serde(default)];
}

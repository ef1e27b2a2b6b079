//! The very files of the default embedding model. Any other model comes from its main branch.

const NAME: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const SHA256: [(&str, &str); 5] = [
    (
        "tokenizer.json",
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
    (
        "config.json",
        "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    ),
    (
        "tokenizer_config.json",
        "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    ),
    (
        "special_tokens_map.json",
        "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
    ),
    (
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
];

/// The revision to take a model's file from, and the hash that it must have.
pub fn of(model: &str, file: &str) -> (&'static str, Option<&'static str>) {
    match SHA256
        .iter()
        .find(|(name, _)| model == NAME && *name == file)
    {
        Some((_, hash)) => (REVISION, Some(hash)),
        None => ("main", None),
    }
}

#[cfg(test)]
mod tests {
    use workflow::config::MemorySettings;

    use crate::capabilities::memory::fetch::{TOKENIZER_FILES, WEIGHTS};

    #[test]
    fn each_file_of_the_default_model_is_pinned() {
        let model = MemorySettings::default().embedding_model;
        for file in TOKENIZER_FILES.into_iter().chain([WEIGHTS[0]]) {
            assert!(super::of(&model, file).1.is_some(), "{file}");
        }
    }
}

//! Lists of words, each written as one string with spaces between them.

pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

pub fn contains_any(text: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| text.contains(it))
}

pub fn starts_with_any(text: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| text.starts_with(it))
}

pub fn ends_with_any(text: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| text.ends_with(it))
}

//! A memory as it is stored: whole, and cut into the passages that are searched.

use capabilities::memories;
pub use capabilities::memories::Note;
use workflow::text::joined;

/// Well within what a small embedding model reads.
const PASSAGE_BYTES: usize = 600;

pub fn name(id: u32) -> String {
    format!("m{id}")
}

pub fn blank(category: &str) -> Note {
    let (title, content) = (String::new(), String::new());
    Note {
        id: 0,
        category: category.into(),
        title,
        content,
        tags: vec![],
        files: vec![],
        source: None,
        updated_at: 0,
    }
}

pub fn save(note: &Note) -> Result<u32, String> {
    memories::put(note, &passages(note))
}

/// Each is headed by the title and tags on a line, and ends with a paragraph or a sentence where it
/// can.
pub fn passages(note: &Note) -> Vec<String> {
    let heading = joined([&note.title].into_iter().chain(&note.tags), ", ").replace('\n', " ");
    let mut pieces = vec![String::new()];
    let words = note.content.split_inclusive(char::is_whitespace);
    for word in words.flat_map(in_parts) {
        match pieces.last_mut().filter(|piece| !is_full(piece)) {
            Some(piece) => piece.push_str(&word),
            None => pieces.push(word),
        }
    }
    let headed = |piece: &String| format!("{heading}\n{}", piece.trim());
    pieces.iter().map(headed).collect()
}

fn is_full(piece: &str) -> bool {
    let has_ended = piece.ends_with('\n') || piece.ends_with(". ");
    piece.len() >= PASSAGE_BYTES
        || (has_ended && piece.len() > PASSAGE_BYTES * 2 / 3)
        || (piece.ends_with("\n\n") && piece.len() >= PASSAGE_BYTES / 3)
}

/// For a script that has no spaces.
fn in_parts(word: &str) -> Vec<String> {
    let characters: Vec<char> = word.chars().collect();
    characters.chunks(200).map(String::from_iter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_entry_is_cut_at_sentences_and_loses_nothing() {
        let content = "Money is kept in cents. ".repeat(100);
        let all = passages(&Note {
            title: "Money".into(),
            content: content.clone(),
            ..blank("technical")
        });
        assert!(
            all.iter()
                .all(|it| it.starts_with("Money\nMoney is") && it.ends_with('.') && it.len() < 500)
        );
        assert_eq!(
            all.iter()
                .map(|it| it.replacen("Money\n", "", 1) + " ")
                .collect::<String>(),
            content
        );
        assert_eq!(
            passages(&Note {
                content: "字".repeat(1000),
                ..blank("technical")
            })
            .len(),
            5
        );
    }
}

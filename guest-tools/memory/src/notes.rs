//! A memory as it is stored: whole, and cut into the passages that are searched.

use capabilities::memories;
pub use capabilities::memories::Note;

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

/// Each is headed by the title and tags on a line, and ends with a paragraph or a sentence where it can.
pub fn passages(note: &Note) -> Vec<String> {
    let heading = [&note.title]
        .into_iter()
        .chain(&note.tags)
        .map(|part| part.replace('\n', " "))
        .collect::<Vec<_>>();
    let mut pieces = vec![String::new()];
    for word in note
        .content
        .split_inclusive(char::is_whitespace)
        .flat_map(in_parts)
    {
        let is_full = |piece: &String| {
            let has_ended = piece.ends_with('\n') || piece.ends_with(". ");
            piece.len()
                >= if piece.ends_with("\n\n") {
                    PASSAGE_BYTES / 3
                } else {
                    PASSAGE_BYTES
                }
                || (has_ended && piece.len() > PASSAGE_BYTES * 2 / 3)
        };
        match pieces.last_mut().filter(|piece| !is_full(piece)) {
            Some(piece) => piece.push_str(&word),
            None => pieces.push(word),
        }
    }
    pieces
        .iter()
        .map(|piece| format!("{}\n{}", heading.join(", "), piece.trim()))
        .collect()
}

/// For a script that has no spaces.
fn in_parts(word: &str) -> Vec<String> {
    word.chars()
        .collect::<Vec<_>>()
        .chunks(200)
        .map(String::from_iter)
        .collect()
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

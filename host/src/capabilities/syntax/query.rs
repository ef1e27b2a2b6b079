//! The grammars, and queries over them.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use tree_sitter::{Language, Parser, Query, QueryCursor, StreamingIterator, Tree};

/// A range of bytes.
pub struct Capture {
    pub name: String,
    pub start: u32,
    pub end: u32,
}

fn grammar(language: &str) -> Result<Language> {
    Ok(Language::new(match language {
        "bash" => tree_sitter_bash::LANGUAGE,
        "c" => tree_sitter_c::LANGUAGE,
        "cpp" => tree_sitter_cpp::LANGUAGE,
        "csharp" => tree_sitter_c_sharp::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "javascript" => tree_sitter_javascript::LANGUAGE,
        "php" => tree_sitter_php::LANGUAGE_PHP,
        "python" => tree_sitter_python::LANGUAGE,
        "ruby" => tree_sitter_ruby::LANGUAGE,
        "rust" => tree_sitter_rust::LANGUAGE,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "typescript" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        _ => bail!("There is no grammar for {language}."),
    }))
}

pub fn parse(language: &str, source: &str) -> Result<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar(language)?)?;
    parser.parse(source, None).context("The parser gave up.")
}

/// Compiling a query takes far longer than running it, and the components have a fixed few.
fn compiled(language: &str, text: &str) -> Result<Arc<Query>> {
    static QUERIES: Mutex<BTreeMap<(String, String), Arc<Query>>> = Mutex::new(BTreeMap::new());
    let key = (language.to_owned(), text.to_owned());
    if let Some(query) = QUERIES.lock().get(&key) {
        return Ok(query.clone());
    }
    let query = Arc::new(Query::new(&grammar(language)?, text)?);
    let mut kept = QUERIES.lock();
    // A project's component may ask any number.
    if kept.len() >= 64 {
        kept.clear();
    }
    kept.insert(key, query.clone());
    Ok(query)
}

pub fn query(language: &str, source: &str, text: &str) -> Result<Vec<Vec<Capture>>> {
    let (query, tree) = (compiled(language, text)?, parse(language, source)?);
    let name = |index: u32| query.capture_names().get(index as usize).copied();
    let capture = |capture: &tree_sitter::QueryCapture| Capture {
        name: name(capture.index).unwrap_or_default().to_owned(),
        start: capture.node.start_byte() as u32,
        end: capture.node.end_byte() as u32,
    };
    let mut cursor = QueryCursor::new();
    let matches = cursor.matches(&query, tree.root_node(), source.as_bytes());
    Ok(matches
        .map_deref(|found| found.captures().iter().map(capture).collect())
        .collect())
}

//! What a definition is in each language, as tree-sitter queries.
//!
//! | capture | marks |
//! |---|---|
//! | `@definition`, `@name` | one definition |
//! | `@body` | its code, which is left out with all that is defined in it |
//! | `@members`, `@scope` | a type's or a namespace's body, whose definitions are listed |
//! | `@value` | an initialiser, shown where it is short |
//! | `@wrapper` | a node that adds decorators or the like before its definition |
//! | `@export` | a name that other files can use, besides those of the definitions |
//! | `@hidden` | code whose definitions are local |

macro_rules! query {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../queries/", $name, ".scm")),)+ "(ERROR) @error (MISSING) @error")
    };
}

pub fn query(language: &str) -> Option<&'static str> {
    Some(match language {
        "javascript" => query!("ecmascript", "javascript"),
        "typescript" | "tsx" => query!("ecmascript", "typescript"),
        "python" => query!("python"),
        "rust" => query!("rust"),
        "go" => query!("go"),
        "java" => query!("java"),
        "c" => query!("c"),
        "cpp" => query!("c", "cpp"),
        "csharp" => query!("csharp"),
        "ruby" => query!("ruby"),
        "php" => query!("php"),
        _ => return None,
    })
}

/// Whether other files can use a top-level definition.
pub fn is_exported(language: &str, name: &str, signature: &str) -> bool {
    let called = format!("{name}(");
    let words = signature.split_whitespace();
    let modifiers = words.take_while(|word| !word.starts_with(&called));
    let says = |word: &str| modifiers.clone().any(|it| it == word);
    match language {
        "javascript" | "typescript" | "tsx" => says("export") || name.contains("exports"),
        "python" => !name.starts_with('_') || name == "__all__",
        "rust" => signature.starts_with("pub") || signature.starts_with("macro_rules"),
        "go" => name.starts_with(char::is_uppercase),
        "java" | "csharp" => says("public"),
        "c" | "cpp" => !says("static"),
        _ => true,
    }
}

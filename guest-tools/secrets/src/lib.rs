//! Finds secrets in text, for the gate that refuses them and for masking whatever Pawl stores or shows.

use std::borrow::Cow;
use std::ops::Range;

mod shapes;

#[derive(Debug)]
pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

pub const ASSIGNMENT: &str = "high-entropy value";

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = private_keys(text)
        .chain(tokens(text))
        .chain(url_passwords(text))
        .chain(assignments(text))
        .collect();
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
    found
}

pub fn redact(text: &str) -> Cow<'_, str> {
    let mut redacted = Cow::Borrowed(text);
    for secret in find(text).into_iter().rev() {
        redacted
            .to_mut()
            .replace_range(secret.range, &format!("[redacted {}]", secret.kind));
    }
    redacted
}

fn run_of(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> &str {
    let rest = text.get(from..).unwrap_or_default();
    rest.split(|character| !belongs(character))
        .next()
        .unwrap_or_default()
}

/// Bits per character.
fn entropy(value: &str) -> f64 {
    let mut bytes: Vec<u8> = value.bytes().collect();
    bytes.sort_unstable();
    let share = |same: &[u8]| same.len() as f64 / bytes.len() as f64;
    bytes
        .chunk_by(|a, b| a == b)
        .map(|same| -share(same) * share(same).log2())
        .sum()
}

fn is_placeholder(value: &str) -> bool {
    const SIGNS: &[&str] = &[
        "example",
        "xxxx",
        "your",
        "placeholder",
        "changeme",
        "change_me",
        "change-me",
        "redacted",
        "dummy",
        "replace",
        "sample",
        "...",
        "***",
        "${",
        "{{",
        "<",
        "%s",
    ];
    let lower = value.to_lowercase();
    value.starts_with(['$', '{', '%'])
        || SIGNS.iter().any(|sign| lower.contains(sign))
        || entropy(value) < 2.0
}

fn tokens(text: &str) -> impl Iterator<Item = Secret> {
    shapes::SHAPES.iter().flat_map(move |shape| {
        let starts = shape
            .prefixes
            .iter()
            .flat_map(|prefix| text.match_indices(prefix));
        starts.filter_map(move |(start, prefix)| {
            let before = text.get(..start)?;
            let is_inside_word =
                before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !before.ends_with("\\n");
            let body = run_of(text, start + prefix.len(), |c| {
                c.is_ascii_alphanumeric() || shape.symbols.contains(c)
            });
            let is_words = !body.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
                && body.contains(['-', '_']);
            let is_token = !is_inside_word
                && shape.length.contains(&body.len())
                && !is_words
                && !is_placeholder(body);
            is_token.then(|| Secret {
                kind: shape.kind,
                range: start..start + prefix.len() + body.len(),
            })
        })
    })
}

/// A header alone is code that parses keys. It takes a body to make a secret.
fn private_keys(text: &str) -> impl Iterator<Item = Secret> {
    text.match_indices("-----BEGIN ").filter_map(|(start, _)| {
        let rest = text.get(start..)?;
        let label = run_of(rest, "-----BEGIN ".len(), |c| {
            c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' '
        });
        let block = rest.get(..rest.find("-----END ").unwrap_or(rest.len()))?;
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        let has_body = block
            .split(|c| !is_base64(c))
            .take(60)
            .any(|run| run.len() >= 32 && entropy(run) > 3.0);
        (label.contains("PRIVATE KEY") && has_body).then(|| Secret {
            kind: "private key",
            range: start..start + block.len(),
        })
    })
}

fn url_passwords(text: &str) -> impl Iterator<Item = Secret> {
    const STOCK: &[&str] = &[
        "password", "passwd", "pass", "pwd", "secret", "token", "test", "root", "admin", "postgres",
    ];
    text.match_indices("://").filter_map(|(at, _)| {
        let authority = run_of(text, at + 3, |c| !c.is_whitespace() && !"/\"'`".contains(c));
        let (login, host) = authority.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        let is_local =
            (host.starts_with("localhost") || host.starts_with("127.0.0.1")) && password.len() < 12;
        let is_stock =
            password == user || STOCK.contains(&password.to_lowercase().trim_start_matches("my"));
        let start = at + 3 + user.len() + 1;
        (password.len() >= 4 && !is_local && !is_stock && !is_placeholder(password)).then(|| {
            Secret {
                kind: "password in a URL",
                range: start..start + password.len(),
            }
        })
    })
}

fn assignments(text: &str) -> impl Iterator<Item = Secret> {
    const NAMES: &[&str] = &[
        "secret",
        "token",
        "password",
        "passwd",
        "pwd",
        "key",
        "credential",
        "credentials",
        "auth",
    ];
    const NOT_SECRET: &[&str] = &[
        "public",
        "publishable",
        "cache",
        "idempotency",
        "primary",
        "foreign",
        "sort",
    ];
    text.match_indices(['=', ':']).filter_map(|(at, _)| {
        let left = text
            .get(..at)?
            .trim_end_matches([' ', '\t', '"', '\'', ']']);
        // A declaration may have a type between its name and its value.
        let left = [": string", ": str", ": &str", ": String"]
            .iter()
            .find_map(|it| left.strip_suffix(it))
            .unwrap_or(left);
        let name = left
            .rsplit(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
            .next()?
            .to_lowercase();
        let is_named = NAMES.iter().any(|it| name.ends_with(it))
            || name.contains("secret")
            || name.contains("api_key");
        if !is_named || name == "key" || NOT_SECRET.iter().any(|it| name.contains(it)) {
            return None;
        }
        let start = at + 1 + run_of(text, at + 1, |c| " \t=>".contains(c)).len();
        let is_quoted = text.get(start..)?.starts_with(['"', '\'', '`']);
        let start = start + usize::from(is_quoted);
        let value = run_of(text, start, |c| {
            c.is_ascii_graphic() && !"\"'`,;\\".contains(c)
        });
        let is_code = !is_quoted && value.contains(['(', '.', '[', ':']);
        (!is_code && looks_random(value)).then(|| Secret {
            kind: ASSIGNMENT,
            range: start..start + value.len(),
        })
    })
}

/// Words and paths change between letters, capitals and digits far less often than random text does.
fn looks_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let plain: Vec<u8> = value.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let runs = plain.chunk_by(|a, b| class(a) == class(b)).count();
    let has_digit = plain.iter().any(u8::is_ascii_digit);
    value.len() >= 16
        && runs * if has_digit { 10 } else { 6 } >= plain.len() * 3
        && entropy(value) >= 3.2
        && !value.contains("://")
        && !is_placeholder(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made here, so that no scanner takes this file for a leak.
    pub fn random(length: usize) -> String {
        "q7Xk2Vb9Lm4Rt8Zc1Hn6Jw3Fd5Gs0PyAe"
            .chars()
            .cycle()
            .take(length)
            .collect()
    }

    fn kinds(text: &str) -> Vec<&'static str> {
        find(text).into_iter().map(|secret| secret.kind).collect()
    }

    #[test]
    fn every_shape_matches_a_token_and_no_placeholder() {
        for shape in shapes::SHAPES {
            for prefix in shape.prefixes {
                let length = *shape.length.start();
                assert_eq!(
                    kinds(&format!("use(\"{prefix}{}\")", random(length))),
                    [shape.kind],
                    "{prefix}"
                );
                assert_eq!(
                    kinds(&format!("use(\"{prefix}{}\")", "x".repeat(length))),
                    [""; 0],
                    "{prefix}"
                );
                // After a prefix such as `AccountKey=`, a shorter value is still a random one under a secret's name.
                let expected: &[&str] = if prefix.ends_with("Key=") {
                    &[ASSIGNMENT]
                } else {
                    &[]
                };
                assert_eq!(
                    kinds(&format!("use(\"{prefix}{}\")", random(length - 1))),
                    expected,
                    "{prefix}"
                );
            }
        }
    }

    #[test]
    fn other_secrets_are_found_and_masked() {
        let value = random(40);
        for (text, kind) in [
            (
                format!(
                    "-----BEGIN RSA PRIVATE KEY-----\n{value}\n{value}\n-----END RSA PRIVATE KEY-----"
                ),
                "private key",
            ),
            (
                format!("\"-----BEGIN PRIVATE KEY-----\\n{value}\\n\""),
                "private key",
            ),
            (
                format!("é postgres://app:{value}@db.internal/app"),
                "password in a URL",
            ),
            (format!("const apiKey = '{value}'"), ASSIGNMENT),
            (format!("const TOKEN: &str = \"{value}\";"), ASSIGNMENT),
            (format!("DB_PASSWORD={value}\r\n"), ASSIGNMENT),
            (format!("\"client_secret\": \"{value}\","), ASSIGNMENT),
            (format!("token := \"{value}\""), ASSIGNMENT),
        ] {
            assert_eq!(kinds(&text), [kind], "{text}");
            assert!(!redact(&text).contains(&value), "{text}");
        }
    }

    #[test]
    fn ordinary_code_passes() {
        for text in [
            "const token = process.env.GITHUB_TOKEN_FOR_RELEASES",
            "password = get_password_from_vault_v2(user_id)",
            "API_KEY=your-api-key-goes-here-123",
            "secret: ${{ secrets.DEPLOY_TOKEN_2024 }}",
            "postgres://user:password@host/db and redis://app:${PASSWORD}@cache",
            "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) parse(pem)",
            "class=\"sk-folding-cube-with-a-very-long-class-name\"",
            "storageKey = 'user-preferences-panel-v2'",
            "tokenKey: 'AuthenticationTokenProvider'",
            "\"integrity\": \"sha512-q7Xk2Vb9Lm4Rt8Zc1Hn6Jw3Fd5Gs0PyAeq7Xk2Vb9Lm4Rt8Zc1Hn6==\"",
            "aws_key = 'AKIAIOSFODNN7EXAMPLE'",
        ] {
            assert_eq!(kinds(text), [""; 0], "{text}");
        }
    }
}

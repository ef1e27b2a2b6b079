//! Finds secrets in text, for the gate that refuses them and for masking whatever Pawl stores or
//! shows.

use std::borrow::Cow;
use std::ops::Range;

mod shapes;

#[derive(Debug)]
pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
}

impl Secret {
    fn at(start: usize, length: usize, kind: &'static str) -> Self {
        let range = start..start + length;
        Self { kind, range }
    }
}

pub const ASSIGNMENT: &str = "high-entropy value";

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = private_keys(text).chain(tokens(text)).collect();
    found.extend(url_passwords(text).chain(assignments(text)));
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
    for Secret { kind, range } in find(text).into_iter().rev() {
        let mask = format!("[redacted {kind}]");
        redacted.to_mut().replace_range(range, &mask);
    }
    redacted
}

fn run_of(text: &str, from: usize, belongs: impl Fn(char) -> bool) -> &str {
    let rest = text.get(from..).unwrap_or_default();
    rest.split(|c| !belongs(c)).next().unwrap_or_default()
}

/// Bits per character.
fn entropy(value: &str) -> f64 {
    let mut bytes: Vec<u8> = value.bytes().collect();
    bytes.sort_unstable();
    let runs = bytes.chunk_by(|a, b| a == b);
    let shares = runs.map(|same| same.len() as f64 / bytes.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}

fn is_placeholder(value: &str) -> bool {
    const SIGNS: &str = "example xxxx your placeholder changeme change_me change-me redacted dummy \
                         replace sample ... *** ${ {{ < %s";
    let lower = value.to_lowercase();
    value.starts_with(['$', '{', '%'])
        || SIGNS.split(' ').any(|sign| lower.contains(sign))
        || entropy(value) < 2.0
}

fn tokens(text: &str) -> impl Iterator<Item = Secret> {
    shapes::SHAPES.iter().flat_map(move |shape| {
        let prefixes = shape.prefixes.split(' ');
        let starts = prefixes.flat_map(|prefix| text.match_indices(prefix));
        starts.filter_map(move |(start, prefix)| token(text, start, prefix, shape))
    })
}

fn token(text: &str, start: usize, prefix: &str, shape: &shapes::Shape) -> Option<Secret> {
    let before = text.get(..start)?;
    let is_inside_word = before.ends_with(alphanumeric_or("")) && !before.ends_with("\\n");
    let body = run_of(text, start + prefix.len(), alphanumeric_or(shape.symbols));
    let is_words = !body.contains(is_capital_or_digit) && body.contains(['-', '_']);
    (!is_inside_word && shape.length.contains(&body.len()) && !is_words && !is_placeholder(body))
        .then(|| Secret::at(start, prefix.len() + body.len(), shape.kind))
}

fn alphanumeric_or(symbols: &str) -> impl Fn(char) -> bool {
    |c| c.is_ascii_alphanumeric() || symbols.contains(c)
}

fn is_capital_or_digit(c: char) -> bool {
    c.is_ascii_uppercase() || c.is_ascii_digit()
}

/// A header alone is code that parses keys. It takes a body to make a secret.
fn private_keys(text: &str) -> impl Iterator<Item = Secret> {
    text.match_indices("-----BEGIN ").filter_map(|(at, begin)| {
        let rest = text.get(at..)?;
        let label = run_of(rest, begin.len(), |c| is_capital_or_digit(c) || c == ' ');
        let block = rest.split("-----END ").next()?;
        let mut base64 = block.split(|c| !alphanumeric_or("+/=")(c)).take(60);
        let has_body = base64.any(|run| run.len() >= 32 && entropy(run) > 3.0);
        (label.contains("PRIVATE KEY") && has_body)
            .then(|| Secret::at(at, block.len(), "private key"))
    })
}

fn url_passwords(text: &str) -> impl Iterator<Item = Secret> {
    const STOCK: &str = "password passwd pass pwd secret token test root admin postgres";
    text.match_indices("://").filter_map(|(at, _)| {
        let authority = run_of(text, at + 3, |c| !c.is_whitespace() && !"/\"'`".contains(c));
        let (login, host) = authority.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        let is_local =
            (host.starts_with("localhost") || host.starts_with("127.0.0.1")) && password.len() < 12;
        let lower = password.to_lowercase();
        let bare = lower.trim_start_matches("my");
        let is_stock = password == user || STOCK.split(' ').any(|stock| stock == bare);
        (password.len() >= 4 && !is_local && !is_stock && !is_placeholder(password))
            .then(|| Secret::at(at + 3 + user.len() + 1, password.len(), "password in a URL"))
    })
}

fn assignments(text: &str) -> impl Iterator<Item = Secret> {
    let is_value = |c: char| c.is_ascii_graphic() && !"\"'`,;\\".contains(c);
    text.match_indices(['=', ':']).filter_map(move |(at, _)| {
        if !ends_with_secret_name(text.get(..at)?) {
            return None;
        }
        let start = at + 1 + run_of(text, at + 1, |c| " \t=>".contains(c)).len();
        let is_quoted = text.get(start..)?.starts_with(['"', '\'', '`']);
        let start = start + usize::from(is_quoted);
        let value = run_of(text, start, is_value);
        let is_code = !is_quoted && value.contains(['(', '.', '[', ':']);
        (!is_code && looks_random(value)).then(|| Secret::at(start, value.len(), ASSIGNMENT))
    })
}

fn ends_with_secret_name(left: &str) -> bool {
    const NAMES: &str = "secret token password passwd pwd key credential credentials auth";
    const NOT_SECRET: &str = "public publishable cache idempotency primary foreign sort";
    // A declaration may have a type between its name and its value.
    const TYPES: [&str; 4] = [": string", ": str", ": &str", ": String"];
    let left = left.trim_end_matches([' ', '\t', '"', '\'', ']']);
    let untyped = TYPES.iter().find_map(|it| left.strip_suffix(it));
    let mut words = untyped
        .unwrap_or(left)
        .rsplit(|c| !alphanumeric_or("_-")(c));
    let name = words.next().unwrap_or_default().to_lowercase();
    let is_named = NAMES.split(' ').any(|it| name.ends_with(it))
        || name.contains("secret")
        || name.contains("api_key");
    is_named && name != "key" && !NOT_SECRET.split(' ').any(|it| name.contains(it))
}

/// Words and paths change between letters, capitals and digits far less often than random text
/// does.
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
            for prefix in shape.prefixes.split(' ') {
                let length = *shape.length.start();
                let with = |body: String| kinds(&format!("use(\"{prefix}{body}\")"));
                assert_eq!(with(random(length)), [shape.kind], "{prefix}");
                assert_eq!(with("x".repeat(length)), [""; 0], "{prefix}");
                // After a prefix such as `AccountKey=`, a shorter value is still a random one under
                // a secret's name.
                let expected = Vec::from_iter(prefix.ends_with("Key=").then_some(ASSIGNMENT));
                assert_eq!(with(random(length - 1)), expected, "{prefix}");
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

//! Finds secrets in text, for the gate that refuses them and for masking whatever Pawl stores or
//! shows.

use std::borrow::Cow;
use std::ops::Range;

use crate::harmless::has_any;

mod harmless;
mod shapes;

#[derive(Debug)]
pub struct Secret {
    pub kind: &'static str,
    pub range: Range<usize>,
    /// Whether things that are no secret look the same.
    pub is_doubtful: bool,
}

impl Secret {
    fn at(start: usize, length: usize, kind: &'static str) -> Self {
        let range = start..start + length;
        Self {
            kind,
            range,
            is_doubtful: false,
        }
    }

    fn doubtful_if(self, is_doubtful: bool) -> Self {
        Self {
            is_doubtful,
            ..self
        }
    }
}

pub const ASSIGNMENT: &str = "high-entropy value";

/// The secrets in `text`, in order and without overlap.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = private_keys(text).chain(tokens(text)).collect();
    found.extend(url_passwords(text).chain(assignments(text)));
    found.retain(|secret| !harmless::is_published(text, secret));
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
            earlier.is_doubtful &= later.is_doubtful;
        }
        overlaps
    });
    found
}

pub fn redact(text: &str) -> Cow<'_, str> {
    redact_keeping(text, |_| String::new())
}

/// `kept` gives what stays of a secret, after its mask.
pub fn redact_keeping(text: &str, kept: impl Fn(&str) -> String) -> Cow<'_, str> {
    let mut redacted = Cow::Borrowed(text);
    for Secret { kind, range, .. } in find(text).into_iter().rev() {
        let rest = kept(text.get(range.clone()).unwrap_or_default());
        let mask = format!("[redacted {kind}]{rest}");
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
    value.starts_with(['$', '{', '%']) || has_any(&lower, SIGNS) || entropy(value) < 2.0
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
        label.contains("PRIVATE KEY").then_some(())?;
        // In a patch, what follows the next hunk's heading is from somewhere else.
        let hunk = rest.split("\n@@ ").next()?;
        let length = match hunk.split_once("-----END ") {
            Some((block, _)) => is_key_body(block).then_some(block.len())?,
            None => open_key(hunk)?,
        };
        Some(Secret::at(at, length, "private key"))
    })
}

fn is_key_body(text: &str) -> bool {
    let mut base64 = text.split(|c| !alphanumeric_or("+/=")(c)).take(60);
    base64.any(|run| run.len() >= 32 && entropy(run) > 3.0)
}

/// The length of a key whose end is out of sight. Masking more would hide code from a reviewer.
fn open_key(text: &str) -> Option<usize> {
    const HEADER_LINES: usize = 5;
    let lines = || text.split_inclusive('\n');
    let header = lines().take(HEADER_LINES).position(is_key_body)?;
    let body = lines().skip(header).take_while(|it| is_key_body(it));
    let length = lines().take(header).chain(body).map(str::len).sum();
    Some(text.get(..length)?.trim_end().len())
}

fn url_passwords(text: &str) -> impl Iterator<Item = Secret> {
    const STOCK: &str = "password passwd pass pwd secret token test root admin postgres";
    text.match_indices("://").filter_map(|(at, _)| {
        let authority = run_of(text, at + 3, |c| !c.is_whitespace() && !"/\"'`".contains(c));
        let (login, host) = authority.rsplit_once('@')?;
        let (user, password) = login.split_once(':')?;
        let is_local = harmless::is_local(host);
        let is_for_development = is_local && (password.len() < 12 || !looks_random(password));
        let lower = password.to_lowercase();
        let bare = lower.trim_start_matches("my");
        let is_stock = password == user || STOCK.split(' ').any(|stock| stock == bare);
        (password.len() >= 4 && !is_for_development && !is_stock && !is_placeholder(password))
            .then(|| Secret::at(at + 3 + user.len() + 1, password.len(), "password in a URL"))
            .map(|it| it.doubtful_if(is_local || harmless::says_development(password)))
    })
}

fn assignments(text: &str) -> impl Iterator<Item = Secret> {
    let is_value = |c: char| c.is_ascii_graphic() && !"\"'`,;\\".contains(c);
    text.match_indices(['=', ':']).filter_map(move |(at, _)| {
        let name = name_at_end(text.get(..at)?);
        if !is_secrets_name(&name) {
            return None;
        }
        let start = at + 1 + run_of(text, at + 1, |c| " \t=>".contains(c)).len();
        let is_quoted = text.get(start..)?.starts_with(['"', '\'', '`']);
        let start = start + usize::from(is_quoted);
        let value = run_of(text, start, is_value);
        let is_code = !is_quoted && value.contains(['(', '.', '[', ':']);
        let (is_credential, is_uuid) = (is_credentials_name(&name), harmless::is_uuid(value));
        // Some providers' keys are UUIDs.
        let is_random = if is_uuid {
            is_credential && !is_placeholder(value)
        } else {
            looks_random(value)
        };
        (!is_code && is_random && !harmless::is_shortcut(value) && !harmless::is_a_name(value))
            .then(|| {
                Secret::at(start, value.len(), ASSIGNMENT).doubtful_if(is_uuid || !is_credential)
            })
    })
}

/// The name that is being assigned to, in lower case.
fn name_at_end(left: &str) -> String {
    // A declaration may have a type between its name and its value.
    const TYPES: [&str; 4] = [": string", ": str", ": &str", ": String"];
    let left = left.trim_end_matches([' ', '\t', '"', '\'', ']']);
    let untyped = TYPES.iter().find_map(|it| left.strip_suffix(it));
    let mut words = untyped
        .unwrap_or(left)
        .rsplit(|c| !alphanumeric_or("_-")(c));
    words.next().unwrap_or_default().to_lowercase()
}

fn is_secrets_name(name: &str) -> bool {
    const NAMES: &str = "secret token password passwd pwd key credential credentials auth";
    const NOT_SECRET: &str = "public publishable cache idempotency primary foreign sort";
    /// It says where a secret is kept.
    const POINTERS: &str = "name names ref arn path file";
    let ends_with_any = |list: &str| list.split(' ').any(|it| name.ends_with(it));
    let is_named = ends_with_any(NAMES) || name.contains("secret") || name.contains("api_key");
    is_named && name != "key" && !ends_with_any(POINTERS) && !has_any(name, NOT_SECRET)
}

/// Most things that are called a key open nothing, and neither does a secret's id.
fn is_credentials_name(name: &str) -> bool {
    const KEYS: &str = "api access secret private auth sign encrypt master license licence account \
                        admin service client app session aws jwt";
    match name.ends_with("key") {
        true => has_any(name, KEYS),
        false => !name.ends_with("id"),
    }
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

    const UUID: &str = "3f9a1c7e-5b2d-4046-9a1c-7e5b2d80463f";

    #[test]
    fn what_is_published_or_local_or_a_name_is_no_secret() {
        let (google, value) = (format!("AIza{}", random(35)), random(32));
        for text in [
            format!("{{\n  apiKey: \"{google}\",\n  authDomain: \"shop.firebaseapp.com\",\n}}"),
            format!("VITE_FIREBASE_API_KEY={google}"),
            format!(
                "\"mobilesdk_app_id\": \"1\", \"api_key\": [{{ \"current_key\": \"{google}\" }}]"
            ),
            format!("const stripeKey = 'pk_live_{value}'"),
            format!("CLERK_API_KEY=pk_test_{value}"),
            format!("RECAPTCHA_SITE_KEY={value}"),
            format!("NEXT_PUBLIC_SUPABASE_ANON_KEY=eyJhbGciOi{}", random(80)),
            format!("const sidebarWidgetKey = \"{UUID}\""),
            "hotkey: 'CmdOrCtrl+Shift+F12'".into(),
            "accessKey: 'Ctrl+Alt+Shift+K2'".into(),
            "secretName: web-tls-2024-q3x7k".into(),
            "DB_PASSWORD_SECRET = 'prod/eu1/db2/Password-v12'".into(),
            "postgres://shop:local_dev_password@localhost:5432/shop".into(),
            "postgres://shop:devpass123@db:5432/shop".into(),
            "mysql://shop:only-for-development@[::1]/shop".into(),
        ] {
            assert_eq!(kinds(&text), [""; 0], "{text}");
        }
    }

    #[test]
    fn what_may_be_a_secret_is_doubtful_and_what_only_looks_harmless_is_not() {
        let value = random(32);
        for (text, is_doubtful) in [
            (format!("HEROKU_API_KEY={UUID}"), true),
            (format!("const widgetKey = '{value}'"), true),
            (format!("postgres://shop:{value}@localhost/shop"), true),
            ("postgres://shop:devpass123@db.shop.io/shop".into(), true),
            (
                format!("postgres://shop:{value}@localhost.shop.io/shop"),
                false,
            ),
            (format!("const geminiKey = 'AIza{value}'"), false),
            (format!("NEXT_PUBLIC_STRIPE_KEY=sk_live_{value}"), false),
            (
                format!("authDomain: 'a.firebaseapp.com', clientSecret: '{value}'"),
                false,
            ),
        ] {
            let found = Vec::from_iter(find(&text).iter().map(|it| it.is_doubtful));
            assert_eq!(found, [is_doubtful], "{text}");
        }
    }

    #[test]
    fn a_key_that_a_hunk_cuts_off_hides_nothing_after_it() {
        let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} PRIVATE KEY-----"));
        let body = "q7Xk2Vb9Lm4Rt8Zc1Hn6Jw3Fd5Gs0PyA".repeat(2);
        for rest in [
            "\n@@ -20 +20 @@\n+admin = true\n".to_owned(),
            "\ndiff --git a/b b/b\n+admin = true\n".to_owned(),
            format!("\n@@ -9,2 +9,2 @@\n+admin = true\n {end}\n"),
        ] {
            let patch = format!(" {begin}\n {body}\n {body}{rest}");
            assert_eq!(redact(&patch), format!(" [redacted private key]{rest}"));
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

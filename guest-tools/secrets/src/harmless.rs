//! What looks like a secret, and is none.

use crate::{ASSIGNMENT, Secret};

/// How far from a Google key the rest of a Firebase config may stand.
const CONFIG_REACH: usize = 600;

pub fn has_any(text: &str, list: &str) -> bool {
    list.split(' ').any(|it| text.contains(it))
}

/// Whether it is a key that is made to be shipped to browsers and apps.
pub fn is_published(text: &str, secret: &Secret) -> bool {
    const PREFIXES: &str = "pk_live_ pk_test_ pk.eyJ sb_publishable_ phc_";
    const FIREBASE: &str =
        "authdomain firebaseapp.com messagingsenderid mobilesdk_app_id google_app_id";
    let (start, end) = (secret.range.start, secret.range.end);
    let lower = |from: usize, to: usize| {
        let range = text.floor_char_boundary(from)..text.floor_char_boundary(to);
        text.get(range).unwrap_or_default().to_lowercase()
    };
    let value = text.get(start..end).unwrap_or_default();
    let left = lower(start.saturating_sub(60), start);
    // A formatter may have put the value on a line of its own.
    let line = left
        .trim_end_matches([' ', '\n', '\r', '"', '\''])
        .rsplit('\n')
        .next();
    let name = line.unwrap_or_default().replace(['_', '-'], "");
    if value.starts_with("AIza") {
        let around = lower(start.saturating_sub(CONFIG_REACH), end + CONFIG_REACH);
        let is_another = has_any(&name, "gemini server secret");
        return !is_another && (has_any(&name, "firebase") || has_any(&around, FIREBASE));
    }
    let may_be_public = secret.kind == ASSIGNMENT || value.starts_with("eyJ");
    PREFIXES.split(' ').any(|it| value.starts_with(it))
        || (may_be_public && has_any(&name, "anonkey sitekey"))
}

pub fn is_uuid(value: &str) -> bool {
    let is_hex = value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    is_hex && value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

pub fn is_shortcut(value: &str) -> bool {
    const MODIFIERS: &str = "cmd command ctrl control alt option shift meta super mod cmdorctrl \
                             commandorcontrol";
    let first = value.split(['+', '-']).next().unwrap_or_default();
    MODIFIERS
        .split(' ')
        .any(|it| first.eq_ignore_ascii_case(it))
}

/// Words with separators between them, each of which may end in a number.
pub fn is_a_name(value: &str) -> bool {
    let is_word = |part: &str| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_one_case = letters.chars().skip(1).all(|c| c.is_ascii_lowercase())
            || letters.chars().all(|c| c.is_ascii_uppercase());
        is_one_case && !letters.starts_with(|c: char| c.is_ascii_digit())
    };
    let parts = || value.split(['-', '_', '/', '.', ':']);
    parts().count() >= 3 && parts().all(is_word)
}

/// This machine, or a service of a compose file, which has no dot in its name.
pub fn is_local(host_and_port: &str) -> bool {
    const ENDINGS: &str = ".localhost .local .test .docker.internal";
    let host = host_and_port
        .split([':', '?', ',', ')'])
        .next()
        .unwrap_or_default();
    !host.contains('.')
        || ["127.0.0.1", "0.0.0.0"].contains(&host)
        || ENDINGS.split(' ').any(|it| host.ends_with(it))
}

pub fn says_development(password: &str) -> bool {
    let lower = password.to_lowercase();
    ["dev", "local", "test"]
        .iter()
        .any(|it| lower.starts_with(it))
}

//! Ending processes by name, which hits the person's own as well: their editor, their servers, and
//! the assistant itself.

use workflow::text::lists::listed;

use crate::shell::invocation::{Invocation, Word};

pub const WHY: &str = "ends every process of that name, the person's too. End yours by its id, which `$!` gives when you start it";

/// Whether it picks among the children of one process, or by a file of ids.
fn is_narrowed(invocation: &Invocation) -> bool {
    let is_flag =
        |it: &Word| it.text.starts_with("-P") || listed("--parent --ppid -F --pidfile", &it.text);
    invocation.options().any(is_flag)
}

pub fn looks_up(invocation: &Invocation) -> bool {
    match invocation.program() {
        "pgrep" | "pidof" => !is_narrowed(invocation),
        "ps" => !is_narrowed(invocation) && !invocation.has("-p --pid"),
        _ => false,
    }
}

pub fn kills_by_name(invocation: &Invocation) -> bool {
    let has = |words: &str| {
        invocation
            .options()
            .any(|it| listed(words, &it.text.to_lowercase()))
    };
    if has("-0 --help") {
        return false;
    }
    match invocation.program() {
        "pkill" | "killall" | "killall5" => !is_narrowed(invocation),
        "taskkill" => has("/im //im -im"),
        "Stop-Process" => has("-name"),
        "kill" => {
            let ids = invocation.operands("-s -n");
            let is_found = |id: &&Word| !id.known && id.text != "$!";
            let is_everyone = invocation
                .arguments()
                .iter()
                .skip(1)
                .any(|it| it.text == "-1");
            // With no id of its own, `xargs` gives it some.
            is_everyone
                || (invocation.follows_lookup && (ids.is_empty() || ids.iter().any(is_found)))
        }
        _ => false,
    }
}

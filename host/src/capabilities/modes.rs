//! A file's permissions, of which git stores only whether it is executable.

use std::fs::Permissions;
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

/// Whether git would write the file with about these.
#[cfg(unix)]
pub fn is_usual(permissions: &Permissions) -> bool {
    permissions.mode() & 0o7646 == 0o644
}

#[cfg(not(unix))]
pub fn is_usual(permissions: &Permissions) -> bool {
    !permissions.readonly()
}

/// For those who may read it.
#[cfg(unix)]
pub fn set_executable(permissions: &mut Permissions, is_executable: bool) {
    let plain = permissions.mode() & !0o111;
    let readers = (plain & 0o444) >> 2;
    permissions.set_mode(plain | if is_executable { readers } else { 0 });
}

#[cfg(not(unix))]
pub fn set_executable(_: &mut Permissions, _: bool) {}

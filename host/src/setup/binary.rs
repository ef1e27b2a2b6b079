//! Keeps this binary in the user's folder, since the folder that it runs from may be npx's cache.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::capabilities::memory::runtime::RUNTIME_FILE;
use crate::capabilities::places::{replace, user_folder};

fn name() -> String {
    format!("pawl{}", env::consts::EXE_SUFFIX)
}

pub fn keep() -> Result<PathBuf> {
    let folder = user_folder()?.join("bin").join(env!("CARGO_PKG_VERSION"));
    let own = env::current_exe()?;
    let runtime = Some(own.with_file_name(RUNTIME_FILE)).filter(|runtime| runtime.exists());
    let kept = runtime
        .map_or(Ok(()), |runtime| copy(&runtime, &folder, RUNTIME_FILE))
        .and_then(|()| copy(&own, &folder, &name()));
    kept.with_context(|| format!("Can't keep a copy of pawl in {}", folder.display()))?;
    Ok(folder.join(name()))
}

fn copy(source: &Path, folder: &Path, name: &str) -> Result<()> {
    let bytes = fs::read(source)?;
    if fs::read(folder.join(name)).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let permissions = fs::metadata(source)?.permissions();
    replace(&folder.join(name), &bytes, Some(permissions))
}

/// Whether typing `pawl` will work once npx has ended.
pub fn is_on_path() -> bool {
    let holds = |folder: PathBuf| {
        let has_it = folder.join("pawl").exists() || folder.join(name()).exists();
        has_it && !folder.iter().any(|part| part == "_npx")
    };
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(holds)
}

//! Getting the embedding model and ONNX Runtime, once for each user.

use std::env;
use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ureq::tls::{RootCerts, TlsConfig};

use super::pinned;
use super::runtime::{RUNTIME_FILE, RUNTIME_PACKAGE, platform};
use crate::capabilities::lease::Lock;
use crate::capabilities::places::user_folder;
use crate::capabilities::text;

pub const TOKENIZER_FILES: [&str; 4] = [
    "tokenizer.json",
    "config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
];
/// The first that a model has.
pub const WEIGHTS: [&str; 2] = ["onnx/model_quantized.onnx", "onnx/model.onnx"];

/// Other processes wait for this one's download, and then find it done.
fn lock_download(folder: &Path) -> Result<Lock> {
    ensure!(
        !env::var("HF_HUB_OFFLINE").is_ok_and(|it| !["", "0"].contains(&it.as_str())),
        "HF_HUB_OFFLINE forbids its download."
    );
    fs::create_dir_all(folder).with_context(|| format!("Can't create {}", folder.display()))?;
    Ok(Lock::wait_for(&folder.join("lock"))?)
}

/// The file appears whole, and with this hash if one is given, or not at all.
fn save(
    mut content: impl Read,
    path: &Path,
    sha256: Option<&str>,
    progress: &dyn Fn(u64),
) -> Result<()> {
    let partial = path.with_extension("partial");
    path.parent().map(fs::create_dir_all).transpose()?;
    let (mut file, mut megabytes) = (File::create(&partial)?, 0);
    while io::copy(&mut content.by_ref().take(4 << 20), &mut file)? == 4 << 20 {
        megabytes += 4;
        progress(megabytes);
    }
    file.sync_all()?;
    drop(file);
    if let Some(wanted) = sha256 {
        let found = text::sha256(&fs::read(&partial)?);
        if found != wanted {
            fs::remove_file(&partial)?;
            bail!(
                "Its SHA-256 is {found}, where Pawl expects {wanted}. See whether HF_ENDPOINT or a proxy serves another file."
            );
        }
    }
    Ok(fs::rename(partial, path)?)
}

pub fn model(root: &Path, name: &str, progress: &dyn Fn(&str)) -> Result<PathBuf> {
    if root.join(name).join(TOKENIZER_FILES[0]).exists() {
        return Ok(root.join(name));
    }
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    ensure!(
        name.split_once('/')
            .is_some_and(|(owner, model)| is_plain(owner) && is_plain(model)),
        "memory.embedding_model (\"{name}\") is neither a hub's owner/name nor a folder with a tokenizer.json."
    );
    let folder = user_folder()?.join("models").join(name);
    let is_there = || WEIGHTS.iter().any(|file| folder.join(file).exists());
    if is_there() {
        return Ok(folder);
    }
    let _lock = lock_download(&folder)?;
    #[expect(
        deprecated,
        reason = "the other provider adds minutes to every build, for a download of public files"
    )]
    rustls::crypto::ring::default_provider()
        .install_default()
        .ok();
    // The system's certificates, which a company's proxy needs.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    let seconds = |count| Some(Duration::from_secs(count));
    let limits = ureq::Agent::config_builder()
        .timeout_connect(seconds(10))
        .timeout_recv_response(seconds(300))
        .timeout_recv_body(seconds(1800));
    let agent: ureq::Agent = limits.tls_config(tls).build().into();
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let hub = hub.trim_end_matches('/');
    // The weights come last, so that they tell of a complete download.
    let files = TOKENIZER_FILES.into_iter().chain(WEIGHTS);
    for file in files.take_while(|_| !is_there()) {
        let (revision, sha256) = pinned::of(name, file);
        let request = agent.get(format!("{hub}/{name}/resolve/{revision}/{file}"));
        let response = match request.call() {
            Err(ureq::Error::StatusCode(404)) if file == WEIGHTS[0] && sha256.is_none() => continue,
            other => other.with_context(|| format!("Can't download {file} of {name}"))?,
        };
        let length = response.body().content_length();
        let total = length.map_or(String::new(), |bytes| format!(" of {}", bytes >> 20));
        let tell = |megabytes| progress(&format!("Downloading {name}: {megabytes}{total} MB"));
        let content = response.into_body().into_reader();
        save(content, &folder.join(file), sha256, &tell)
            .with_context(|| format!("Can't download {file} of {name}"))?;
    }
    Ok(folder)
}

/// Beside the binary, where Pawl's npm package has it, or else from npm.
pub fn runtime(progress: &dyn Fn(&str)) -> Result<PathBuf> {
    let folder = user_folder()?.join("runtime").join(RUNTIME_PACKAGE);
    let (beside, kept) = (
        env::current_exe()?.with_file_name(RUNTIME_FILE),
        folder.join(RUNTIME_FILE),
    );
    if let Some(found) = [&beside, &kept].into_iter().find(|path| path.exists()) {
        return Ok(found.clone());
    }
    let _lock = lock_download(&folder)?;
    if kept.exists() {
        return Ok(kept);
    }
    progress("Downloading ONNX Runtime with npm (110 MB)");
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["pack", "--loglevel=error", "--fetch-retries=0"])
        .arg(RUNTIME_PACKAGE)
        .current_dir(&folder)
        .stdin(Stdio::null());
    let packed = npm
        .output()
        .context("ONNX Runtime is fetched with npm, which is not on PATH")?;
    ensure!(
        packed.status.success(),
        "`npm pack {RUNTIME_PACKAGE}` failed: {}",
        text::line(&String::from_utf8_lossy(&packed.stderr), 200)
    );
    let tarball = folder.join(String::from_utf8_lossy(&packed.stdout).trim());
    let wanted = format!("{}/{RUNTIME_FILE}", platform().join("/"));
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(File::open(&tarball)?)).entries()? {
        let entry = entry?;
        if entry.path()?.ends_with(&wanted) {
            save(entry, &kept, None, &|_| {})?;
            fs::remove_file(&tarball).ok();
            return Ok(kept);
        }
    }
    bail!("ONNX Runtime has no build for {OS} on {ARCH}.")
}

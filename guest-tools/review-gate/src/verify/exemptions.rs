//! What needs no review.

use workflow::calls::{Flow, Trees, Version};
use workflow::config::Config;
use workflow::model::{Exempt, Exemption, FileChange};
use workflow::paths::CONFIG_FILE;
use workflow::rules::own_files;

/// Among the changes from `head` to `version`.
pub fn of(
    git: &dyn Trees,
    head: &Version,
    version: &Version,
    changed: &[FileChange],
) -> Flow<Vec<Exemption>> {
    let mut exempt = Vec::new();
    for file in changed {
        let by = match (&*file.path, &head.config, &version.config) {
            (CONFIG_FILE, _, Some(_)) if file.before.is_none() => Exempt::FirstConfig,
            (CONFIG_FILE, Some(old), Some(new)) if only_adds_checks(old, new) => Exempt::AddedCheck,
            _ if own_files::is_pawls(git, file)? => Exempt::PawlsOwn,
            _ => continue,
        };
        let file = file.path.clone();
        exempt.push(Exemption { file, by });
    }
    Ok(exempt)
}

fn only_adds_checks(old: &Config, new: &Config) -> bool {
    let mut rest = new.clone();
    rest.checks
        .retain(|check| old.checks.iter().any(|it| it.name == check.name));
    rest == *old
}

/// Whether this config, which is the committed one, lets a task's file go unreviewed.
pub fn is_granted(config: &Config, exemption: &Exemption) -> bool {
    match exemption.by {
        Exempt::LowRisk => !config.review.always_adversary,
        _ => config.is_derived(&exemption.file),
    }
}

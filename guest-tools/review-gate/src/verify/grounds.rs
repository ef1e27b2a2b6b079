//! What a commit's receipt says of the tasks that made it.

use workflow::calls::Flow;
use workflow::config::Check;
use workflow::model::{
    CheckClaim, CheckStanding, Exempt, ExemptClaim, Exemption, Fault, Grounds, ReviewClaim, Site,
    Waiver, WaiverClaim, claim_id,
};
use workflow::paths;
use workflow::rules::{alike, recorded};
use workflow::text::name;

use super::chain::Link;
use super::checked;
use super::tree::Hearing;

fn once_each<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut all, it| {
        all.extend((!all.contains(&it)).then_some(it));
        all
    })
}

fn reviews(used: &[&Link]) -> Vec<ReviewClaim> {
    let all = || used.iter().flat_map(|it| &it.receipt.verdicts);
    let alike = once_each(all()).into_iter();
    Vec::from_iter(alike.map(|verdict| ReviewClaim {
        passed: verdict.passed,
        count: all().filter(|it| *it == verdict).count() as u32,
        model: verdict.model.clone(),
        role: verdict.role.clone(),
    }))
}

fn is_of(check: &Check, waiver: &Waiver) -> bool {
    waiver.fault == Fault::Checks && waiver.subject == check.name
}

impl Hearing<'_> {
    /// Whether a check fails on this tree only as it did when the person waived that.
    fn is_excused(&self, check: &Check, waivers: &[&Waiver]) -> Flow<bool> {
        let now = recorded::result(self.git, &Site::Project, &self.version.tree, check)?;
        for waiver in waivers.iter().filter(|it| is_of(check, it)) {
            match (&now, &waiver.only) {
                (Some(now), Some(then)) if !alike::adds_nothing(self.git, &[now], &[then])? => {}
                _ => return Ok(true),
            }
        }
        Ok(false)
    }

    fn exempt_claim(&self, Exemption { file, by }: &Exemption) -> ExemptClaim {
        let patterns = self.committed().into_iter().flat_map(|it| &it.generated);
        let mut patterns = patterns.filter(|_| *by == Exempt::Generated);
        let pattern = patterns.find(|it| paths::matches(it, file));
        ExemptClaim {
            by: *by,
            name: pattern.cloned(),
            id: pattern.map(|it| claim_id([&**it])),
        }
    }

    /// For the tree that these patches and exempt files make. With the checks that have yet to pass on it.
    pub fn grounds(&self, used: &[&Link], exempt: &[Exemption]) -> Flow<(Grounds, Vec<Check>)> {
        let waivers = Vec::from_iter(used.iter().flat_map(|it| &it.receipt.waivers));
        let (tree, mut checks) = (self.version.tree.clone(), Vec::new());
        let (mut unchecked, mut red) = (Vec::new(), Vec::new());
        for (check, mut status) in self.standings()? {
            if status == CheckStanding::Failed && self.is_excused(&check, &waivers)? {
                status = CheckStanding::Waived;
            }
            match status {
                CheckStanding::Failed | CheckStanding::Unknown => {
                    unchecked.push(check);
                    continue;
                }
                CheckStanding::Waived => red.push(check.clone()),
                CheckStanding::Passed => {}
            }
            checks.push(CheckClaim {
                id: check.id(),
                tests: checked::tests(self.git, self.runs, &tree, &check)?,
                name: check.name,
                status,
            });
        }
        // A check's waiver is about a tree, and this may be another.
        let holds =
            |it: &&Waiver| it.fault != Fault::Checks || red.iter().any(|red| is_of(red, it));
        let waiver = |it: &Waiver| WaiverClaim {
            what: name(it.fault),
            check: (it.fault == Fault::Checks).then(|| it.subject.clone()),
            reason: secrets::redact(&it.reason).into_owned(),
            is_approval: it.is_approval,
        };
        let exempt = used.iter().flat_map(|it| &it.receipt.exempt).chain(exempt);
        let assistants = used.iter().flat_map(|it| &it.receipt.assistants);
        let grounds = Grounds {
            tree,
            assistants: assistants.copied().collect(),
            checks,
            reviews: reviews(used),
            exempt: once_each(exempt.map(|it| self.exempt_claim(it))),
            waivers: once_each(waivers.into_iter().filter(holds).map(waiver)),
        };
        Ok((grounds, unchecked))
    }
}

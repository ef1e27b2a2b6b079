//! A finished task's receipt, from what its run has on record.

use crate::model::{
    CheckLine, CheckResult, Exempt, Exemption, Fault, FileChange, Receipt, Run, Task, Verdict,
    VerdictLine, Waiver,
};
use crate::paths::kinds;

impl Run {
    pub fn receipt(&self, task: &Task) -> Option<Receipt> {
        let evidence = task.evidence.as_ref().filter(|_| task.status.is_done())?;
        let check = |result: &CheckResult| {
            let check = self.config.checks.iter().find(|it| it.name == result.name);
            CheckLine {
                name: result.name.clone(),
                command: check.map(|it| it.run.clone()).unwrap_or_default(),
                status: result.status,
                tests: result.tests.as_ref().map(|it| it.passed),
            }
        };
        let verdict = |verdict: &Verdict| VerdictLine {
            passed: verdict.passed,
            model: verdict.model.clone(),
            role: verdict.specialist.clone(),
        };
        let mut waivers: Vec<Waiver> = self.waivers_of(task).cloned().collect();
        let of_tip = self.waivers_of_tip().filter(|it| !waivers.contains(it));
        waivers.extend(Vec::from_iter(of_tip.cloned()));
        for waiver in &mut waivers {
            let is_declared =
                task.spec.weakens.contains(&waiver.subject) || waiver.reason == Waiver::DECLARED;
            waiver.is_approval |= waiver.fault == Fault::Weakened && is_declared;
        }
        let is_by_panel = |it: &Verdict| it.passed && it.specialist.is_none();
        let is_unreviewed = !task.verdicts_on_change().any(is_by_panel)
            && waivers.iter().all(|it| it.fault != Fault::Review);
        let exemption = |file: &FileChange| {
            let by = match self.config.is_derived(&file.path) {
                true if kinds::is_lock_file(&file.path) => Exempt::LockFile,
                true => Exempt::Generated,
                false => is_unreviewed.then_some(Exempt::LowRisk)?,
            };
            let file = file.path.clone();
            Some(Exemption { file, by })
        };
        Some(Receipt {
            run: self.id.clone(),
            task: task.id().clone(),
            assistants: task.assistants.clone(),
            before: task.baseline.as_ref()?.base.clone(),
            after: evidence.tree.clone(),
            patch: evidence.files.clone(),
            checks: evidence.checks.iter().map(check).collect(),
            verdicts: task.verdicts_on_change().map(verdict).collect(),
            exempt: evidence.files.iter().filter_map(exemption).collect(),
            waivers,
        })
    }
}

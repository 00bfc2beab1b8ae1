//! Turns results into an exit status.

use super::{FunctionResult, PanicKind, Report, Verdict};
use crate::{Status, terminal};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    /// BUG and VIOLATED
    #[default]
    Bug,
    /// Those, and UNGUARDED
    Unguarded,
    /// Everything that is neither proved nor documented
    Inconclusive,
}

impl Gate {
    pub fn judge(self, report: &Report) -> Status {
        let any = |test: fn(Verdict) -> bool| report.results.iter().any(|result| test(result.verdict));
        if report.results.iter().any(|result| self.is_tripped_by(result)) {
            Status::GateTripped
        } else if !report.errors.is_empty() {
            Status::Trouble
        } else if report.property.is_some() && any(Verdict::is_undecided) {
            terminal::error("the property was not decided for every function");
            Status::Trouble
        } else if report.shard.is_none() && !any(|verdict| !verdict.is_undecided() && verdict != Verdict::Skipped) {
            // A shard may be dealt nothing that can be decided, so that is left to the merge.
            terminal::error("no function was decided");
            Status::Trouble
        } else {
            Status::Passed
        }
    }

    pub fn is_tripped_by(self, result: &FunctionResult) -> bool {
        let worst_new_panic = result.findings().next().map(|panic| panic.kind);
        match worst_new_panic {
            Some(PanicKind::Bug) => true,
            Some(_) if result.verdict.is_undecided() => self == Gate::Inconclusive,
            Some(_) => self >= Gate::Unguarded,
            None => self == Gate::Inconclusive && result.verdict.is_undecided() && !result.baselined,
        }
    }
}

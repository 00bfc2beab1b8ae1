//! Phrases that the formats for people share. They hold users' text, which each format must escape.

use super::model::SharedFinding;
use super::{FunctionResult, PanicKind, Report, Verdict};
use crate::terminal::count;

/// How many of the other functions that reach a site are named.
const MOST_NAMES: usize = 5;

impl SharedFinding<'_> {
    /// The verdict that this finding stands for.
    pub fn verdict(&self) -> Verdict {
        match (self.panic.kind, self.function.verdict) {
            (PanicKind::LargeOverflow, Verdict::Bug) => Verdict::Unguarded,
            (_, verdict) => verdict,
        }
    }

    pub fn title(&self) -> String {
        let does = match self.panic.kind {
            _ if self.function.verdict == Verdict::Violated => "violates the property",
            PanicKind::LargeOverflow => "overflows with large integers",
            PanicKind::Bug | PanicKind::Documented => "can panic",
        };
        format!("`{}` {does}", self.function.name)
    }

    pub fn also_reached(&self) -> Option<String> {
        let others = &self.other_functions;
        let names: Vec<_> = others.iter().take(MOST_NAMES).map(|other| format!("`{}`", other.name)).collect();
        let more =
            if others.len() > MOST_NAMES { format!(" and {} more", others.len() - MOST_NAMES) } else { "".into() };
        (!others.is_empty()).then(|| format!("also reached from {}{more}", names.join(", ")))
    }

    /// The whole finding, for a format that has its own way to show the place.
    pub fn description(&self) -> String {
        let also = self.also_reached().map(|also| format!("\n{also}")).unwrap_or_default();
        format!("{}: {}\ncall: {}{also}", self.title(), self.panic.message, self.panic.call)
    }
}

impl FunctionResult {
    /// What a table says beside the verdict.
    pub fn detail(&self) -> String {
        let panic = self.findings().next().or(self.panics.first());
        let detail = match (&self.reason, panic, self.bounds) {
            (Some(reason), ..) => reason.clone(),
            (None, Some(panic), _) => panic.message.lines().next().unwrap_or_default().to_owned(),
            (None, None, bounds) if self.full_range.as_ref().is_some_and(|full| !full.verdict.is_proof()) => {
                format!(
                    "for integers in -1000..=1000{}",
                    bounds.map(|bounds| format!(", {bounds}")).unwrap_or_default()
                )
            }
            (None, None, Some(bounds)) => bounds.to_string(),
            (None, None, None) => "for all inputs".to_owned(),
        };
        let with = self.instantiation.as_ref().map(|types| format!("with {types}: ")).unwrap_or_default();
        let accepted = self.baselined || panic.is_some_and(|panic| panic.baselined);
        format!("{with}{detail}{}", if accepted { " (in the baseline)" } else { "" })
    }

    /// What a reader should know beyond [`detail`](Self::detail), a line each.
    pub fn remarks(&self) -> Vec<String> {
        let full_range =
            self.full_range.iter().filter(|full| full.verdict != self.verdict || full.verdict.is_proof()).map(|full| {
                let reason = full.reason.as_deref().unwrap_or_default();
                match &full.call {
                    Some(call) => format!("fails over the full range: {call}: {reason}"),
                    None if full.verdict.is_proof() => "holds over the full range of integers too".to_owned(),
                    None => format!("undecided over the full range: {reason}"),
                }
            });
        let unapproached = self.unapproached.iter().map(|site| {
            format!(
                "the bounds keep it from approaching {}: {}",
                site.location,
                site.source().unwrap_or_default().trim()
            )
        });
        let invariants = self.invariants.iter().flat_map(super::Invariant::lines);
        let certificate = self.certificate.iter().map(crate::certificate::Certificate::line);
        full_range.chain(unapproached).chain(self.notes.iter().cloned()).chain(invariants).chain(certificate).collect()
    }
}

impl Report {
    /// Each verdict that occurs, the worst first, with its number of functions.
    pub fn tally(&self) -> Vec<(Verdict, usize)> {
        let counts = Verdict::WORST_FIRST.into_iter().map(|verdict| (verdict, self.count(verdict)));
        counts.filter(|&(_, count)| count > 0).collect()
    }

    /// What qualifies the tally, a line each.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.hollow_proofs() > 0 {
            let proofs = count(self.hollow_proofs(), "proof");
            caveats.push(format!("the bounds keep {proofs} from approaching a place that can panic; try --deep 10"));
        }
        if self.baselined_panics() > 0 {
            caveats.push(format!("the baseline accepts {}", count(self.baselined_panics(), "panic")));
        }
        caveats.extend(crate::certificate::summary(self.results.iter().map(|result| &result.certificate)));
        if let Some(shard) = &self.shard {
            caveats.push(format!("this is shard {} of {}", shard.index, shard.count));
        }
        caveats
    }
}

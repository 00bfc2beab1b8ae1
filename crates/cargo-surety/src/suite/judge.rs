//! Holds an answer against what its row expects.

use super::answer::{Answer, Limit, Verdict};
use super::manifest::{Entry, Expected, Row, Tier, spell};
use super::results::{Outcome, Record};
use crate::tsv;

/// A name that several harnesses have stands for all of them, so the worst answer counts. There is at least one.
pub fn judge(entry: &Entry, row: &Row, answers: &[&Answer]) -> Record {
    let records = answers.iter().map(|answer| {
        let record = judge_one(entry, row, answer);
        if answers.len() > 1 && !record.detail.is_empty() {
            Record { detail: format!("{}: {}", answer.name, record.detail), ..record }
        } else {
            record
        }
    });
    let badness = |record: &Record| (record.outcome.gates(), !record.result.is_proof(), !record.attention.is_empty());
    records.max_by_key(badness).expect("there is an answer")
}

pub fn skipped(entry: &Entry) -> Record {
    echo(entry, Outcome::SkippedMissing)
}

pub fn faulty(entry: &Entry, fault: &str) -> Record {
    let outcome =
        if entry.expected() == Some(Expected::Unmeasured) { Outcome::UnmeasuredFailed } else { Outcome::Fail };
    Record { detail: fault.to_owned(), ..echo(entry, outcome) }
}

fn judge_one(entry: &Entry, row: &Row, answer: &Answer) -> Record {
    let (mut outcome, mut detail) = (outcome(row.expected, answer), answer.detail());
    if outcome == Outcome::ExpectedFailOk
        && let Some(complaint) = wrong_failure(entry, answer)
    {
        (outcome, detail) = (Outcome::Fail, format!("{complaint}: {detail}"));
    }
    Record {
        timeout_s: row.time.as_secs_f64().to_string(),
        memory_mib: row.memory_mib.to_string(),
        detail,
        attention: attention(row, answer, outcome).join("; "),
        ..echo(entry, outcome).with(answer)
    }
}

fn outcome(expected: Expected, answer: &Answer) -> Outcome {
    let (verdict, is_tested) = (answer.verdict, !answer.tested.is_empty());
    let gave_up = matches!(verdict, Verdict::Inconclusive | Verdict::Unsupported);
    match (expected, answer.limit) {
        (Expected::Unmeasured, _) if verdict.is_proof() => Outcome::UnmeasuredGreen,
        (Expected::Unmeasured, Some(Limit::Time)) => Outcome::UnmeasuredTimeout,
        (Expected::Unmeasured, Some(Limit::Memory)) => Outcome::UnmeasuredRssKill,
        (Expected::Unmeasured, None) => Outcome::UnmeasuredFailed,
        (Expected::Green, _) if verdict.is_proof() => Outcome::Pass,
        (Expected::MustFail, _) if verdict.is_refutation() => Outcome::ExpectedFailOk,
        (Expected::MustFail, _) if verdict.is_proof() || verdict == Verdict::Vacuous => Outcome::VacuousPass,
        (Expected::WallRecorded | Expected::Tested, _) if verdict.is_proof() => Outcome::WallSolved,
        (Expected::WallRecorded, _) if gave_up => Outcome::WallOk,
        (Expected::Tested, _) if gave_up && is_tested => Outcome::TestedOk,
        (_, Some(Limit::Time)) => Outcome::Timeout,
        (_, Some(Limit::Memory)) => Outcome::RssKill,
        (_, None) => Outcome::Fail,
    }
}

/// Why a control's failure is not the one that it is there to show.
fn wrong_failure(entry: &Entry, answer: &Answer) -> Option<String> {
    let wanted = tsv::tags(&entry.notes, "fails-on");
    let unmet = wanted.into_iter().find(|wanted| !answer.checks.iter().any(|check| check.contains(wanted)))?;
    Some(format!("the control fails, but not on `{unmet}`"))
}

/// What in the manifest is out of date.
fn attention(row: &Row, answer: &Answer, outcome: Outcome) -> Vec<String> {
    let (fitting, took) = (Tier::fitting(answer.seconds), format!("{:.1} s", answer.seconds));
    let has_outgrown = match row.tier {
        Tier::PerCommit => fitting != Tier::PerCommit,
        Tier::ReleaseGate => fitting == Tier::Calibration,
        _ => false,
    };
    let (tier, fitting) = (spell(&row.tier), spell(&fitting));
    let mut remarks = Vec::from_iter(match outcome {
        Outcome::WallSolved => Some(format!("the wall now solves, in {took}: make it green and {fitting}")),
        Outcome::UnmeasuredGreen => Some(format!("proved in {took}: promote it to green and {fitting}")),
        Outcome::Pass | Outcome::TestedOk if has_outgrown => {
            Some(format!("has outgrown {tier}, at {took}: move it to {fitting}"))
        }
        _ => None,
    });
    if answer.verdict.is_proof() && answer.missed_covers > 0 {
        remarks.push(answer.detail());
    }
    remarks
}

fn echo(entry: &Entry, outcome: Outcome) -> Record {
    Record {
        family: entry.family.clone(),
        harness: entry.harness.clone(),
        tier: entry.tier.clone(),
        expected: entry.expected.clone(),
        outcome,
        ledger: tsv::tags(&entry.notes, "ledger").join(","),
        variant: entry.variant.clone(),
        line: entry.line.to_string(),
        ..Record::default().with(&Answer::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    /// `cells` are those from `expected` on.
    fn judged(cells: &str, results: &[Value]) -> Record {
        let entry = &super::super::manifest::entries(&format!(".|h||{cells}"))[0];
        let answers: Vec<_> = results.iter().map(Answer::from_json).collect();
        judge(entry, entry.row.as_ref().unwrap(), &answers.iter().collect::<Vec<_>>())
    }

    #[test]
    fn only_a_proof_passes_and_only_a_refutation_satisfies_a_control() {
        let undecided = |reason| json!({"verdict": "INCONCLUSIVE", "reason": reason});
        let tested = json!({"verdict": "INCONCLUSIVE", "tested": {"inputs": 256, "exhaustive": true}});
        // The columns are green, must-fail, wall-recorded, tested and unmeasured.
        let table = [
            (json!({"verdict": "PROVEN"}), "pass vacuous-pass wall-solved wall-solved unmeasured-green"),
            (json!({"verdict": "EQUIVALENT"}), "pass vacuous-pass wall-solved wall-solved unmeasured-green"),
            (json!({"verdict": "VIOLATED"}), "fail expected-fail-ok fail fail unmeasured-failed"),
            (json!({"verdict": "DIVERGENT"}), "fail expected-fail-ok fail fail unmeasured-failed"),
            (json!({"verdict": "VACUOUS"}), "fail vacuous-pass fail fail unmeasured-failed"),
            (json!({"verdict": "UNSUPPORTED"}), "fail fail wall-ok fail unmeasured-failed"),
            (undecided("too many values"), "fail fail wall-ok fail unmeasured-failed"),
            (undecided("it reached the timeout of 1 s"), "timeout timeout wall-ok timeout unmeasured-timeout"),
            (
                undecided("it reached the memory limit of 9 MiB"),
                "rss-kill rss-kill wall-ok rss-kill unmeasured-rss-kill",
            ),
            (tested, "fail fail wall-ok tested-ok unmeasured-failed"),
            (json!({"verdict": "SPLENDID"}), "fail fail fail fail unmeasured-failed"),
            (undecided("internal error: Surety panicked"), "fail fail fail fail unmeasured-failed"),
            (Value::Null, "fail fail fail fail unmeasured-failed"),
        ];
        for (result, outcomes) in table {
            let outcome =
                |expected| judged(&format!("{expected}|calibration"), std::slice::from_ref(&result)).outcome.name();
            let found = ["green", "must-fail", "wall-recorded", "tested", "unmeasured"].map(outcome);
            assert_eq!(found.join(" "), outcomes, "{result}");
        }
    }

    #[test]
    fn every_harness_of_a_name_must_do_as_expected() {
        let both = [json!({"name": "a::h", "verdict": "VIOLATED"}), json!({"name": "b::h", "verdict": "PROVEN"})];
        assert_eq!(judged("green|per-commit", &both).outcome, Outcome::Fail);
        assert_eq!(judged("must-fail|defect-witness", &both).outcome, Outcome::VacuousPass);
    }

    #[test]
    fn a_control_must_fail_on_the_right_check() {
        let outcome = |notes: &str, kind: &str, message: &str| {
            let result = json!({"verdict": "VIOLATED", "kinds": [kind], "violations": [{"message": message}]});
            judged(&format!("must-fail|defect-witness|?|{notes}"), &[result]).outcome
        };
        assert_eq!(outcome("fails-on=\"sides differ\"", "assertion", "the sides differ"), Outcome::ExpectedFailOk);
        assert_eq!(outcome("fails-on=assertion", "overflow", "attempt to add with overflow"), Outcome::Fail);
        assert_eq!(outcome("", "overflow", "attempt to add with overflow"), Outcome::ExpectedFailOk);
    }

    #[test]
    fn a_slow_row_and_a_missed_cover_need_attention() {
        let attention = |tier: &str, seconds: f64| {
            judged(&format!("green|{tier}"), &[json!({"verdict": "PROVEN", "seconds": seconds})]).attention
        };
        assert_eq!(
            attention("per-commit", 9.9) + &attention("release-gate", 30.0) + &attention("calibration", 99.0),
            ""
        );
        assert_eq!(attention("per-commit", 10.0), "has outgrown per-commit, at 10.0 s: move it to release-gate");
        assert_eq!(attention("release-gate", 31.0), "has outgrown release-gate, at 31.0 s: move it to calibration");
        let covers = json!({"verdict": "PROVEN", "covers": [{"status": "SATISFIED"}, {"status": "UNSATISFIABLE"}]});
        assert_eq!(judged("green|per-commit", &[covers]).attention, "1 cover not satisfied");
    }
}

//! Has `equiv` prove that a repair changes nothing wherever the old code returned.

use crate::agent::judge::{Proof, or_reject, reach};
use crate::agent::prover::Prover;
use crate::llm::{Judgement, Rejection};
use crate::report::Bounds;
use anyhow::bail;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Comparisons {
    results: Vec<Comparison>,
    #[serde(default)]
    errors: Vec<String>,
}

#[derive(Deserialize)]
struct Comparison {
    name: String,
    verdict: String,
    bounds: Option<Bounds>,
    assumes: Vec<String>,
    reason: Option<String>,
    witness: Value,
}

/// Adds the claim to `proof`, or rejects the repair.
pub fn prove(
    prover: Prover,
    [old, new]: [&str; 2],
    function: &str,
    proof: &mut Proof,
) -> anyhow::Result<Judgement<()>> {
    let arguments = ["equiv", old, new, &format!("--function={function}"), "--where-left-returns"].map(str::to_owned);
    let Comparisons { results, errors } = or_reject!(prover.run(&arguments, 1)?);
    let Some(comparison) = results.iter().find(|result| result.name == function) else {
        bail!("`equiv` cannot compare the two versions of `{function}`: {}", errors.join("\n"));
    };
    let reason = comparison.reason.as_deref().unwrap_or_default();
    let why = match comparison.verdict.as_str() {
        "EQUIVALENT" => {
            let claim =
                format!("it behaves as before wherever the old code did not panic, {}", reach(comparison.bounds));
            proof.add(claim, comparison.bounds, &comparison.assumes);
            return Ok(Ok(()));
        }
        "VACUOUS" => bail!(
            "the old `{function}` returns for no input within the bounds, so nothing ties a repair to it; \
             raise --bound or --str-bound"
        ),
        "DIVERGENT" => format!("the old code (left) and yours (right) differ at {}: {reason}", comparison.witness),
        _ => format!("it was not shown to behave as the old code does; stay closer to that: {reason}"),
    };
    Ok(Err(Rejection::new(&comparison.verdict, why)))
}

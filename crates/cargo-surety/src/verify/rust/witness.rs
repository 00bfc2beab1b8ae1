//! A violation in the harness's own terms: what each `kani::any` gave, and where.

use super::decide::Job;
use crate::verify::report::{Finding, Step, location, shortened};
use surety_engine::{Failure, Given, Place, Scalar, Violation};
use surety_rust::kani::Ending;

/// The kind of a `should_panic` harness that cannot.
pub const MISSING_PANIC: &str = "missing-panic";

/// One arbitrary scalar.
pub struct Value {
    /// As Rust source.
    pub text: String,
    /// As `concrete_playback_run` takes it.
    pub bytes: Vec<u8>,
}

pub fn finding(failure: &Failure, violation: &Violation, ending: &Ending, job: &Job) -> Finding {
    let place = failure.place.clone().unwrap_or_else(|| harness_place(job));
    let trace = shortened(steps(&violation.inputs, job));
    let message = match ending {
        Ending::Panicked { message, .. } => message,
        _ => &violation.check.message,
    };
    let call = |(function, place): &(String, Place)| format!("{function} at {}", location(place));
    Finding {
        kind: violation.check.kind.clone(),
        message: message.clone(),
        location: location(&place),
        witness: trace.iter().filter(|step| step.is_input).map(|step| step.text.clone()).collect(),
        trace,
        calls: violation.calls.iter().filter(|(function, _)| !function.ends_with("__surety_entry")).map(call).collect(),
        replayed: matches!(ending, Ending::Panicked { .. } | Ending::Failed { .. } | Ending::Died(_)),
        not_replayed: if let Ending::Unable(why) = ending { Some(why.clone()) } else { None },
        test: None,
        path: job.build.source_path(&place.file),
        place,
    }
}

pub fn missing_panic(job: &Job) -> Finding {
    let place = harness_place(job);
    Finding {
        kind: MISSING_PANIC.to_owned(),
        message: "the harness should panic, and no execution does".to_owned(),
        location: location(&place),
        not_replayed: Some("no single run can show this".to_owned()),
        path: job.build.source_path(&place.file),
        place,
        ..Finding::default()
    }
}

pub fn values(violation: &Violation) -> Vec<Value> {
    violation.inputs.iter().map(value).collect()
}

/// The scalars that one place in the source asked for in a row make one step.
fn steps(inputs: &[Given], job: &Job) -> Vec<Step> {
    let step = |inputs: &[Given]| {
        let place = inputs[0].place.as_ref();
        let texts: Vec<_> = inputs.iter().map(|input| value(input).text).collect();
        let values = if let [only] = &texts[..] { only.clone() } else { format!("{{{}}}", texts.join(", ")) };
        let name = place.and_then(|place| variable_at(place, job)).unwrap_or_else(|| "any()".to_owned());
        Step { location: place.map(location), text: format!("{name} = {values}"), is_input: true }
    };
    inputs.chunk_by(|a, b| a.place == b.place).map(step).collect()
}

/// The name that `let` gives to the call at this place, where the call is all of its value.
fn variable_at(place: &Place, job: &Job) -> Option<String> {
    let source = std::fs::read_to_string(job.build.source_path(&place.file)).ok()?;
    let line = source.lines().nth((place.line as usize).checked_sub(1)?)?;
    let (before, call) = line.split_at(line.char_indices().nth((place.column as usize).checked_sub(1)?)?.0);
    let binding = before.trim_end().strip_suffix('=')?.rsplit_once("let ")?.1;
    let name = binding.trim_start_matches("mut ").split(':').next()?.trim();
    (name.chars().all(|c| c.is_alphanumeric() || c == '_') && is_whole_value(call)).then(|| name.to_owned())
}

/// Whether the statement ends with the call that this text starts with.
fn is_whole_value(text: &str) -> bool {
    let mut depth = 0;
    let closes_call = |character| {
        depth += i32::from(matches!(character, '(' | '[' | '<')) - i32::from(matches!(character, ')' | ']' | '>'));
        character == ')' && depth == 0
    };
    text.starts_with("kani::any_where") || text.find(closes_call).is_some_and(|end| text[end + 1..].starts_with(';'))
}

fn value(&Given { scalar, value, .. }: &Given) -> Value {
    let (bits, text) = match scalar {
        Scalar::Integer { bits: 1, .. } => (8, (value == 1).to_string()),
        Scalar::Integer { bits, signed: true } => (bits, ((value << (128 - bits)) as i128 >> (128 - bits)).to_string()),
        Scalar::Integer { bits, signed: false } => (bits, value.to_string()),
        Scalar::Float { bits: 32 } => (32, format!("{:?}", f32::from_bits(value as u32))),
        Scalar::Float { .. } => (64, format!("{:?}", f64::from_bits(value as u64))),
        Scalar::Char => (32, format!("{:?}", char::from_u32(value as u32).unwrap_or_default())),
        // The number of a variant, or a length.
        _ => (32, format!("#{value}")),
    };
    Value { text, bytes: value.to_le_bytes()[..usize::from(bits / 8)].to_vec() }
}

fn harness_place(job: &Job) -> Place {
    Place { file: job.harness.file.clone(), line: job.harness.line, column: 0 }
}

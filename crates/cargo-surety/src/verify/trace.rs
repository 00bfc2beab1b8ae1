//! A violation in the program's own terms: its variables, values and lines.

use super::decide::Job;
use super::report::{Finding, Step, location, shortened};
use std::collections::BTreeMap;
use surety_clang::{Format, Replay, Source, display_name};
use surety_engine::c::{Event, Name, Violation};
use surety_engine::{Failure, Place};

const MOST_ELEMENTS: usize = 16;

pub fn finding(failure: &Failure, violation: &Violation, job: &Job, replay: &Replay) -> Finding {
    let sources = &job.build.sources;
    let trace = shortened(violation.events.iter().filter_map(|event| step(event, sources)).collect());
    let entry = Place { file: job.entry.file.clone(), line: job.entry.line, column: 0 };
    let place = failure.place.as_ref().unwrap_or(&entry);
    let call = |(function, place): &(String, Place)| format!("{} at {}", display_name(function), location(place));
    Finding {
        kind: violation.check.kind.clone(),
        message: violation.check.message.clone(),
        location: location(place),
        witness: trace.iter().filter(|step| step.is_input).map(|step| step.text.clone()).collect(),
        trace,
        calls: violation.calls.iter().map(call).collect(),
        replayed: *replay == Replay::Confirmed,
        not_replayed: if let Replay::Unable(why) = replay { Some(why.clone()) } else { None },
        test: None,
        path: place.file.clone().into(),
        place: place.clone(),
    }
}

fn step(event: &Event, sources: &[Source]) -> Option<Step> {
    let (place, text) = match event {
        Event::Input { source: 0, place, bits: 1, value } => {
            (place, if *value == 1 { "this call fails, or frees what it may".to_owned() } else { return None })
        }
        Event::Input { source: 0, place, bits, value } => {
            (place, format!("the library gives {}", scalar(Format::Signed, *bits, *value)))
        }
        Event::Input { source, place, bits, value } => {
            let source = sources.get(*source as usize)?;
            (place, format!("{} = {}", source.name, scalar(source.format, *bits, *value)))
        }
        Event::Memory { source, place, bytes } => (place, memory(sources.get(*source as usize)?, bytes)?),
        Event::Summary { is_call: true, place } => (place, "the callee does anything that its contract allows".into()),
        Event::Summary { place, .. } => {
            (place, "after any number of iterations, in a state that the invariant allows".into())
        }
        Event::Assigned { object, offset, bits, value } => {
            let (name, source) = describe(object, sources);
            let (size, format) = source.map_or((0, Format::Signed), |source| (source.element_bytes, source.format));
            let value = scalar(format, *bits, *value);
            let text = match source {
                _ if size != 0 && size != u64::from(bits / 8)
                    || format == Format::Bytes
                    || source.is_none() && *offset != 0 =>
                {
                    format!("{} = {value}", range(&name, *offset, u64::from(bits / 8)))
                }
                Some(source) if source.is_array => format!("{name}[{}] = {value}", offset / size.max(1)),
                _ => format!("{name} = {value}"),
            };
            (&None, text)
        }
        Event::Range { role, size: 0, .. } => (&None, format!("{role}: nothing")),
        Event::Range { role, object, offset, size } => {
            (&None, format!("{role}: {}", range(&describe(object, sources).0, *offset, *size)))
        }
    };
    let is_input = matches!(event, Event::Input { .. } | Event::Memory { .. });
    Some(Step { location: place.as_ref().map(location), text, is_input })
}

fn describe<'s>(object: &Name, sources: &'s [Source]) -> (String, Option<&'s Source>) {
    match object {
        Name::Global(name) => {
            let name = display_name(name);
            let source = sources.iter().rfind(|source| source.name == name);
            (name, source)
        }
        Name::Variable(source) => {
            let source = &sources[*source as usize];
            (source.name.clone(), Some(source))
        }
        Name::Allocation => ("allocated memory".to_owned(), None),
        Name::Nothing => ("no object".to_owned(), None),
    }
}

fn range(name: &str, offset: u64, size: u64) -> String {
    format!("bytes {offset}..{} of {name}", offset.wrapping_add(size))
}

/// In the form of an initialiser. There is nothing to say if no byte matters.
fn memory(source: &Source, bytes: &[(u64, u8)]) -> Option<String> {
    let is_typed = source.is_array && source.format != Format::Bytes && (1..=8).contains(&source.element_bytes);
    let (size, format) = if is_typed { (source.element_bytes, source.format) } else { (1, Format::Unsigned) };
    let mut elements = BTreeMap::<u64, u64>::new();
    for &(offset, byte) in bytes.iter().filter(|(offset, _)| *offset < surety_engine::c::OBJECT_SIZE_LIMIT) {
        *elements.entry(offset / size).or_default() |= u64::from(byte) << (8 * (offset % size));
    }
    let shown = elements.iter().filter(|element| is_typed || *element.1 != 0).take(MOST_ELEMENTS + 1);
    let mut shown: Vec<_> =
        shown.map(|(index, &value)| format!("[{index}] = {}", scalar(format, 8 * size as u8, value))).collect();
    shown.iter_mut().skip(MOST_ELEMENTS).for_each(|last| "...".clone_into(last));
    let name = if source.name.is_empty() { "the new memory" } else { &source.name };
    let name = if is_typed { name.to_owned() } else { format!("the bytes of {name}") };
    let shown = if shown.is_empty() { "0".to_owned() } else { shown.join(", ") };
    (!elements.is_empty()).then(|| format!("{name} = {{{shown}}}"))
}

fn scalar(format: Format, bits: u8, value: u64) -> String {
    let unused = 64 - u32::from(bits);
    match format {
        Format::Signed | Format::Bytes if bits > 1 => (((value << unused) as i64) >> unused).to_string(),
        Format::Boolean => (value & 1).to_string(),
        Format::Float if bits == 32 => format!("{:?}", f32::from_bits(value as u32)),
        Format::Float => format!("{:?}", f64::from_bits(value)),
        Format::Pointer if value == 0 => "NULL".to_owned(),
        Format::Pointer => format!("{value:#x}"),
        _ => value.to_string(),
    }
}

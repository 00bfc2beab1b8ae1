//! `check` against cargo-fuzz, in the time to a publicly reported panic of a published crate.
//!
//! Surety is given the function's name. The fuzzer is given a harness written for that function, no sanitizer and an
//! empty corpus. Both times include compiling the crate, and leave out fetching it and building the tools.

use crate::support::{Run, Sandbox, text};
use crate::{geometric_mean, timed};
use anyhow::ensure;

const LIMIT_SECONDS: u32 = 120;
const SEEDS: u32 = 3;

struct Case {
    package: &'static str,
    version: &'static str,
    function: &'static str,
    location: &'static str,
    /// A part of the panic's message.
    message: &'static str,
    /// A closure from the fuzzer's input to the call.
    harness: &'static str,
}

#[rustfmt::skip]
const CASES: [Case; 12] = [
    case("strsim", "0.5.0", "jaro", "src/lib.rs:53", "subtract", "|(a, b): (&str, &str)| strsim::jaro(a, b)"),
    case("libm", "0.1.2", "floorf", "src/math/floorf.rs:6", "subtract", "|x: f32| libm::floorf(x)"),
    case("ipnetwork", "0.20.0", "size", "src/ipv4.rs:219", "multiply",
        "|(address, prefix): (u32, u8)| ipnetwork::Ipv4Network::new(address.into(), prefix).map(|net| net.size())"),
    case("fast32", "1.0.1", "decode", "src/base32/alphabet.rs:159", "subtract",
        "|bytes: &[u8]| fast32::base32::RFC4648.decode(bytes)"),
    case("similar", "2.2.0", "capture_diff_slices", "src/algorithms/lcs.rs:76", "subtract",
        "|(kind, a, b): (u8, &[u8], &[u8])| {
            use similar::Algorithm::*;
            similar::capture_diff_slices([Myers, Patience, Lcs][usize::from(kind % 3)], a, b)
        }"),
    case("num-integer", "0.1.39", "lcm", "src/lib.rs:295", "divide", "|(a, b): (i32, i32)| num_integer::lcm(a, b)"),
    case("integer-encoding", "1.0.4", "read_varint", "src/reader.rs:27", "range end",
        "|mut bytes: &[u8]| integer_encoding::VarIntReader::read_varint::<u64>(&mut bytes)"),
    case("convert_case", "0.4.0", "to_case", "src/words.rs:97", "char boundary",
        "|(case, text): (usize, &str)| {
            let cases = convert_case::Case::all_cases();
            convert_case::Casing::to_case(text, cases[case % cases.len()])
        }"),
    case("configparser", "3.0.2", "writes", "src/ini.rs:421", "unwrap",
        "|(multiline, entries): (bool, Vec<(&str, &str, Option<String>)>)| {
            let mut ini = configparser::ini::Ini::new();
            ini.set_multiline(multiline);
            entries.into_iter().for_each(|(section, key, value)| drop(ini.set(section, key, value)));
            ini.writes()
        }"),
    case("fluent-uri", "0.3.0", "try_from", "src/ri.rs:842", "unwrap",
        "|text: &str| fluent_uri::UriRef::parse(text).map(|uri| fluent_uri::Uri::try_from(uri).is_ok()).is_ok()"),
    case("json", "0.11.6", "fmt", "src/util/print_dec.rs:77", "negate",
        "|(sign, mantissa, exponent): (bool, u64, i16)| json::number::Number::from_parts(sign, mantissa, exponent).to_string()"),
    case("delaunator", "1.0.1", "triangulate", "src/lib.rs:444", "unwrap",
        "|points: Vec<(f64, f64)>| {
            delaunator::triangulate(&points.into_iter().map(|(x, y)| delaunator::Point { x, y }).collect::<Vec<_>>())
        }"),
];

const fn case(
    package: &'static str,
    version: &'static str,
    function: &'static str,
    location: &'static str,
    message: &'static str,
    harness: &'static str,
) -> Case {
    Case { package, version, function, location, message, harness }
}

pub fn run() -> anyhow::Result<()> {
    let sandbox = Sandbox::new();
    let has_fuzzer = cargo(&sandbox, &["fuzz", "--version"]).status == 0;
    ensure!(has_fuzzer, "this part needs cargo-fuzz: cargo install --locked cargo-fuzz");
    sandbox.write("Cargo.toml", "[package]\nname = 'host'\nedition = '2021'\n");
    sandbox.write("src/lib.rs", "");
    write_project(&sandbox, "", "|_: u8| ()", ["", ""]);
    cargo(&sandbox, &["fuzz", "build", "--sanitizer=none", "--debug-assertions"]).exits(0);

    let mut ratios = Vec::new();
    println!("| Crate | Function | Surety | Fuzzer's build | Its search | Ratio |\n|---|---|---|---|---|---|");
    for case in &CASES {
        let (ours, (build, search)) = (time_surety(case), time_fuzzer(&sandbox, case));
        let ratio = ours.zip(search).map(|(ours, search)| (build + search) / ours);
        let [ours, search] = [ours, search].map(|time| time.map_or("missed".into(), |time| format!("{time:.2} s")));
        let shown = ratio.map_or(String::new(), |ratio| format!("{ratio:.2}"));
        println!(
            "| {} {} | `{}` | {ours} | {build:.2} s | {search} | {shown} |",
            case.package, case.version, case.function
        );
        ratios.extend(ratio);
    }
    let mean = geometric_mean(&ratios);
    println!("\nGeometric mean of the {} that both find: the fuzzer takes {mean:.2} times as long", ratios.len());
    Ok(())
}

/// The time of a plain run, plus that of a deep one if the plain one misses the panic.
fn time_surety(case: &Case) -> Option<f64> {
    let sandbox = Sandbox::with("fn f() {}").with_empty_cache();
    sandbox.check(&["a.rs"]).exits(0);
    let name = format!("{}@{}", case.package, case.version);
    cargo(&sandbox, &["info", &name]).exits(0);
    let mut total = 0.0;
    for flags in [&[][..], &["--deep=20"]] {
        let (seconds, run) =
            timed(|| sandbox.check(&[&["--crate", &name, "--function", case.function], flags].concat()));
        total += seconds;
        let results = run.results();
        let mut panics = results.iter().filter_map(|result| result["panics"].as_array()).flatten();
        if panics
            .any(|panic| text(&panic["location"]) == case.location && text(&panic["message"]).contains(case.message))
        {
            return Some(total);
        }
    }
    None
}

/// The time to build, and the median time to search.
fn time_fuzzer(sandbox: &Sandbox, case: &Case) -> (f64, Option<f64>) {
    let file = case.location.split_once(':').unwrap().0;
    write_project(sandbox, &format!("{} = '={}'", case.package, case.version), case.harness, [file, case.message]);
    cargo(sandbox, &["fetch", "--manifest-path=fuzz/Cargo.toml"]).exits(0);
    let (build, built) = timed(|| cargo(sandbox, &["fuzz", "build", "--sanitizer=none", "--debug-assertions"]));
    built.exits(0);
    let host = cargo(sandbox, &["--version", "--verbose"]).stdout;
    let host = host.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let search = |seed| {
        let mut fuzzer = sandbox.command(sandbox.path(&format!("fuzz/target/{host}/release/harness")));
        fuzzer.args([format!("-seed={seed}"), format!("-max_total_time={LIMIT_SECONDS}"), "-timeout=10".into()]);
        let (seconds, run) = timed(|| Run::from(fuzzer.output().unwrap()));
        if run.stderr.contains("the wanted panic") { seconds } else { f64::INFINITY }
    };
    let mut times: Vec<f64> = (1..=SEEDS).map(search).collect();
    times.sort_by(f64::total_cmp);
    (build, Some(times[times.len() / 2]).filter(|time| time.is_finite()))
}

/// The fuzzer goes on past any other panic, as Surety does. A native panic may give a place in std or at the use of a
/// macro, so no line is asked of it.
fn write_project(sandbox: &Sandbox, dependency: &str, harness: &str, [file, message]: [&str; 2]) {
    let manifest = format!(
        "[package]\nname = 'harness'\nedition = '2021'\nmetadata.cargo-fuzz = true\n\
         [[bin]]\nname = 'harness'\npath = 'harness.rs'\n[dependencies]\nlibfuzzer-sys = '0.4'\n{dependency}\n"
    );
    let (parameter, body) = harness[1..].split_once('|').unwrap();
    let (pattern, input) = parameter.split_once(": ").unwrap();
    let source = format!(
        r#"#![no_main]
        libfuzzer_sys::fuzz_target!(
            init: std::panic::set_hook(Box::new(|panic| {{
                let is_there = panic.location().is_some_and(|at| at.file().ends_with({file:?}) || at.file().contains("/library/"));
                if is_there && panic.to_string().contains({message:?}) {{
                    eprintln!("the wanted panic");
                    std::process::abort();
                }}
            }})),
            |input: {input}| {{
                let _ = std::panic::catch_unwind(move || {{ let {pattern} = input; std::hint::black_box({body}); }});
            }}
        );"#
    );
    sandbox.write("fuzz/Cargo.toml", manifest);
    sandbox.write("fuzz/harness.rs", source);
}

fn cargo(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    sandbox.command("cargo").args(arguments).env_remove("CARGO_TARGET_DIR").output().unwrap().into()
}

//! Replays random tapes through every harness of the cases, and checks each witness by pasting it into the case.

mod common;

use common::{Project, TOOLCHAIN, harnesses, replay};
use std::process::Command;
use surety_rust::{Build, Harness, Panic, Plan, Replay, Request};

#[test]
fn inputs() {
    check(include_str!("cases/inputs.rs"));
}

#[test]
fn methods() {
    check(include_str!("cases/methods.rs"));
}

fn check(source: &str) {
    let project = Project::new(&[("case.rs", source)]);
    let build = project.build("case.rs", &Request::default()).unwrap_or_else(|error| panic!("{error}"));
    let lines: Vec<&str> = source.lines().collect();
    let mut random = Random(setting("SURETY_TEST_SEED", 1));
    let mut panics = Vec::new();
    for function in &build.functions {
        let mark = lines[function.line as usize - 1].split_once("//~ ").map(|(_, mark)| mark);
        match (mark, &function.plan) {
            (Some(mark), Plan::Unsupported(reason)) => assert!(reason.contains(mark), "{}: {reason}", function.name),
            (Some("returns"), _) => {
                for run in valid_runs(&build, &harnesses(function)[0], &mut random) {
                    assert_eq!(run, Replay::Returned, "{}", function.name);
                }
            }
            _ => {
                let labels: Vec<_> = harnesses(function).iter().filter_map(|harness| harness.label.clone()).collect();
                assert!(
                    mark.is_none_or(|mark| mark == format!("with {}", labels.join("; "))),
                    "{}: {labels:?}",
                    function.name
                );
                for run in harnesses(function).iter().flat_map(|harness| valid_runs(&build, harness, &mut random)) {
                    let Replay::Panicked(panic) = run else { panic!("{}: {run:?}", function.name) };
                    panics.push(panic);
                }
            }
        }
    }
    for (index, _) in lines.iter().enumerate().filter(|(_, line)| line.contains("//~ ") && !line.starts_with("//")) {
        assert!(build.functions.iter().any(|it| it.line as usize == index + 1), "line {} is not listed", index + 1);
    }
    assert_pasted_calls_agree(&project, source, &panics);
}

fn valid_runs(build: &Build, harness: &Harness, random: &mut Random) -> Vec<Replay> {
    let wanted = 4 * setting("SURETY_TEST_SCALE", 1) as usize;
    let runs = (0..500 * wanted).map(|_| replay(build, harness, &random.tape())).filter(|run| *run != Replay::Rejected);
    let runs: Vec<Replay> = runs.take(wanted).collect();
    assert!(!runs.is_empty(), "no tape is valid for {harness:?}");
    runs
}

fn assert_pasted_calls_agree(project: &Project, source: &str, panics: &[Panic]) {
    let calls =
        panics.iter().map(|panic| format!("    let _ = std::panic::catch_unwind(|| {{ let _ = {}; }});\n", panic.call));
    let hook = r#"std::panic::set_hook(Box::new(|it| println!("{:?}", it.to_string().split_once('\n').unwrap().1)));"#;
    let program = format!("{source}\nfn main() {{\n    {hook}\n{}}}\n", calls.collect::<String>());
    std::fs::write(project.path("pasted.rs"), program).unwrap();
    let mut rustc = Command::new(TOOLCHAIN.rustc());
    let built = rustc
        .args(["--edition=2021", "--cap-lints=allow", "pasted.rs"])
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let printed = String::from_utf8(Command::new(project.path("pasted")).output().unwrap().stdout).unwrap();
    assert_eq!(printed.lines().count(), panics.len());
    for (message, panic) in printed.lines().zip(panics) {
        assert_eq!(message, format!("{:?}", panic.message), "{}", panic.call);
    }
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 >> 33
    }

    /// Most entries must be small to be a valid choice or length. The rest are where literals go wrong.
    fn tape(&mut self) -> Vec<u128> {
        const ODD: [u128; 9] =
            [b'"' as u128, b'a' as u128, 0x80, 0xff, 0x7f80_0000, 0x8000_0000, 1 << 63, 1 << 127, u128::MAX];
        let (odds, length) = (2 + self.next() % 12, 4 + self.next() % 24);
        let mut entry = || match self.next() % odds {
            0 => ODD[self.next() as usize % ODD.len()],
            _ => [0, 1, 1, 1, 2][self.next() as usize % 5],
        };
        (0..length).map(|_| entry()).collect()
    }
}

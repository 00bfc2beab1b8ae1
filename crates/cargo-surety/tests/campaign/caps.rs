//! Time and memory caps, and interruptions.

use crate::support::{Run, SURETY, Sandbox, interrupt, wait_until};
use crate::{campaign, columns, outcomes, script};
use std::process::{Command, Stdio};

/// It is in a later file than the others, so it starts after them.
const AFTER: &str = "int after(void) __CPROVER_ensures(__CPROVER_return_value == 1) { return 1; }";

/// `suite all`, with a clang that first runs `before`.
fn suite_with_clang(sandbox: &Sandbox, before: &str) -> Command {
    let clang = script(sandbox, "clang", &format!("{before}\nexec clang \"$@\""));
    let mut suite = sandbox.command(SURETY);
    suite.args(["suite", "all", "-j1"]).env("SURETY_CLANG", clang);
    suite
}

/// Runs `action` only when clang builds the replay of a witness, which is part of a row's own work.
fn in_replay(action: &str) -> String {
    format!("case \"$*\" in */replay*) {action};; esac")
}

/// Starts a process in a session of its own that holds `mib` of memory until it is killed, and waits for it.
#[cfg(target_os = "linux")]
fn hog(sandbox: &Sandbox, mib: u32) -> String {
    let pid = sandbox.path("pid");
    format!("setsid sh -c 'echo $$ > \"{}\"; dd if=/dev/zero bs={mib}M count=1 | sleep 600' & wait", pid.display())
}

#[cfg(target_os = "linux")]
fn assert_hog_ends(sandbox: &Sandbox) {
    let status = format!("/proc/{}/status", sandbox.read("pid").trim());
    wait_until(|| std::fs::read_to_string(&status).map_or(true, |status| status.contains("zombie")));
}

/// Runs the suite until `is_ready`, and then sends Ctrl-C.
fn interrupt_suite(sandbox: &Sandbox, mut suite: Command, is_ready: impl Fn() -> bool) {
    let child = suite.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(is_ready);
    interrupt(child).exits(130);
    assert!(!sandbox.path("suite-results.tsv").exists());
}

#[test]
fn a_row_that_passes_its_time_does_not_take_the_others_with_it() {
    let sandbox = campaign(&[
        "c|hard|--timeout 0.2|green|per-commit|1|",
        "c|hard|--timeout 0.2|must-fail|defect-witness|1|",
        "c|hard|--timeout 0.2|wall-recorded|calibration|?|",
        "c|after||green|per-commit|1|",
    ]);
    sandbox.write("c/b.c", AFTER);
    sandbox.surety(&["suite", "all", "-j1"]).exits(1).prints(&["the timeout of 0.2 s"]);
    assert_eq!(outcomes(&sandbox), ["hard timeout", "hard timeout", "hard wall-ok", "after pass"]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_cap_counts_the_whole_tree_and_blames_the_right_row() {
    let sandbox =
        campaign(&["c|half||green|per-commit|1|", "c|wrong||must-fail|per-commit|1|", "c|after||green|per-commit|1|"]);
    sandbox.write("c/b.c", AFTER);
    let before = in_replay(&hog(&sandbox, 450));
    let run = Run::from(suite_with_clang(&sandbox, &before).args(["--memory", "400"]).output().unwrap());
    run.exits(1).prints(&["its processes passed the memory limit of 400 MiB"]);
    assert_eq!(outcomes(&sandbox), ["half pass", "wrong rss-kill", "after pass"]);
    assert_eq!(columns(&sandbox, "suite-results.tsv", &["memory_mib"]), ["400"; 3]);
    assert_hog_ends(&sandbox);
}

#[test]
fn a_build_that_passes_its_time_is_no_wall() {
    let sandbox = campaign(&["c|hard||wall-recorded|calibration|?|"]);
    let run = Run::from(suite_with_clang(&sandbox, "sleep 600").args(["--build-timeout", "0.1"]).output().unwrap());
    run.exits(1).prints(&["the build took over 0.1 s"]);
    assert_eq!(outcomes(&sandbox), ["hard timeout"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_ends_the_whole_tree() {
    let sandbox = campaign(&["c|half||green|per-commit|1|"]);
    let has_started = || std::fs::read_to_string(sandbox.path("pid")).is_ok_and(|pid| pid.ends_with('\n'));
    interrupt_suite(&sandbox, suite_with_clang(&sandbox, &hog(&sandbox, 1)), has_started);
    assert_hog_ends(&sandbox);
}

#[test]
fn an_interrupted_run_goes_on_unless_a_source_has_changed() {
    let sandbox = campaign(&["c|half||green|per-commit|1|", "c|wrong||must-fail|defect-witness|?|"]);
    let journal = || std::fs::read_to_string(sandbox.path("suite-results.journal")).unwrap_or_default();
    let stuck = suite_with_clang(&sandbox, &in_replay("sleep 600"));
    interrupt_suite(&sandbox, stuck, || {
        let has_half = journal().contains("half");
        if has_half {
            sandbox.surety(&["suite", "all"]).exits(2).complains(&["another run is writing"]);
        }
        has_half
    });
    let interrupted = journal();

    let resumed = sandbox.surety(&["suite", "all"]);
    resumed.exits(0).complains(&["an interrupted run finished 1 row", "c/wrong"]);
    assert!(!resumed.stderr.contains("c/half"), "{}", resumed.stderr);
    assert_eq!(outcomes(&sandbox), ["half pass", "wrong expected-fail-ok"]);
    assert!(!sandbox.path("suite-results.journal").exists());

    sandbox.write("suite-results.journal", interrupted);
    sandbox.write("c/a.c", crate::CONTRACTS.replace("x / 2", "x + 2"));
    sandbox.surety(&["suite", "all"]).exits(1).complains(&["starting afresh"]);
    assert_eq!(outcomes(&sandbox), ["half fail", "wrong expected-fail-ok"]);
}

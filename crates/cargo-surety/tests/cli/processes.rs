//! Ctrl-C, closed pipes and runs that share a cache.

use crate::support::{Run, SURETY, Sandbox, files_under, interrupt, wait_until};
use crate::{MIXED, MIXED_VERDICTS, SLOW};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

fn start(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Child {
    let mut command = sandbox.command(SURETY);
    command
        .args(["a.rs", "--json", "--timeout=600"])
        .envs(variables.iter().map(|(name, file)| (name, sandbox.path(file))));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_while_std_is_built_leaves_no_child_and_no_broken_cache() {
    let sandbox = Sandbox::with(MIXED).with_empty_cache();
    // This compiler hangs on its first real job, in a child of its own.
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *--emit*) sleep 600 & echo $! > '{}'; wait;; esac\nexec rustc \"$@\"\n",
        sandbox.path("pid").display()
    );
    sandbox.write("slow-rustc", script);
    std::fs::set_permissions(sandbox.path("slow-rustc"), PermissionsExt::from_mode(0o755)).unwrap();
    let child = start(&sandbox, &[("RUSTC", "slow-rustc")]);
    wait_until(|| std::fs::read_to_string(sandbox.path("pid")).is_ok_and(|pid| pid.ends_with('\n')));
    assert_eq!(interrupt(child).exits(130).stdout, "");

    let status = format!("/proc/{}/status", sandbox.read("pid").trim());
    wait_until(|| std::fs::read_to_string(&status).map_or(true, |status| status.contains("zombie")));
    sandbox.check(&["a.rs"]).has_verdicts(MIXED_VERDICTS);
}

#[test]
fn ctrl_c_during_a_search_prints_no_verdict_and_leaves_no_file() {
    let sandbox = Sandbox::with(format!("{MIXED}{SLOW}")).with_empty_cache();
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let child = start(&sandbox, &[("TMPDIR", "tmp")]);
    wait_until(|| !files_under(&sandbox.path(".cache/verdicts")).is_empty());
    assert_eq!(interrupt(child).exits(130).complains(&["interrupted"]).stdout, "");
    assert_eq!(std::fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
    sandbox.write("a.rs", MIXED);
    sandbox.surety(&["a.rs", "--json"]).has_verdicts(MIXED_VERDICTS);
}

#[test]
fn runs_may_share_a_cache_from_its_first_moment() {
    let sandbox = Sandbox::with(MIXED).with_empty_cache();
    for child in [(); 3].map(|()| start(&sandbox, &[])) {
        Run::from(child.wait_with_output().unwrap()).exits(1).has_verdicts(MIXED_VERDICTS);
    }
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let sandbox = Sandbox::with(MIXED);
    for form in ["--json", "--stats"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(SURETY);
        let status = command.args(["a.rs", form]).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(1));
    }
}

//! `--shard` and `merge`.

use crate::support::{Run, SURETY, Sandbox};
use crate::{MIXED, MIXED_VERDICTS, SAFE};

fn write_shard(sandbox: &Sandbox, shard: &str, flags: &[&str], name: &str) {
    sandbox.write(name, sandbox.check(&[&["a.rs", "--shard", shard], flags].concat()).stdout);
}

#[test]
fn shards_run_by_gnu_parallel_merge_into_the_whole_run() {
    let sandbox = Sandbox::with(MIXED);
    sandbox.write("b.rs", SAFE);
    let mut parallel = sandbox.command("parallel");
    parallel.env("SURETY", SURETY).env("PARALLEL_HOME", sandbox.path(".parallel")).env("PARALLEL_SHELL", "/bin/sh");
    parallel.args(["\"$SURETY\" check --no-cache --json --shard {}/3 > {}.json", ":::", "1", "2", "3"]);
    // It exits with the number of jobs that failed, and one shard holds the bug.
    Run::from(parallel.output().expect("GNU parallel is needed; scripts/test installs it")).exits(1);

    let merged = sandbox.surety(&["merge", "3.json", "1.json", "2.json"]);
    assert_eq!(merged.exits(1).stdout, sandbox.text(&[]).stdout);
    sandbox.surety(&["merge", "1.json", "2.json", "3.json", "--write-baseline"]).exits(0);
    sandbox.text(&["--baseline", "surety-baseline.json"]).exits(0);
}

#[test]
fn a_shard_may_be_empty() {
    let sandbox = Sandbox::with(SAFE);
    write_shard(&sandbox, "1/2", &[], "1.json");
    sandbox.write("2.json", &sandbox.check(&["a.rs", "--shard=2/2"]).exits(0).stdout);
    sandbox.surety(&["merge", "--json", "1.json", "2.json"]).exits(0).has_verdicts(&["half VERIFIED"]);
}

#[test]
fn a_merge_that_is_not_one_whole_run_fails() {
    let sandbox = Sandbox::with(MIXED);
    write_shard(&sandbox, "1/2", &[], "1.json");
    write_shard(&sandbox, "2/2", &[], "2.json");
    sandbox.surety(&["merge", "--json", "1.json", "2.json"]).has_verdicts(MIXED_VERDICTS);
    sandbox.surety(&["merge", "2.json"]).exits(2).complains(&["missing shard 1/2"]);
    sandbox.surety(&["merge", "2.json", "2.json"]).exits(2).complains(&["both shard 2/2"]);

    let refuses = |part: &str| _ = sandbox.surety(&["merge", "other.json", "2.json"]).exits(2).complains(&[part]);
    refuses("cannot read other.json");
    sandbox.write("other.json", "");
    refuses("other.json is not the output");
    sandbox.write("other.json", sandbox.check(&["a.rs"]).stdout);
    refuses("other.json is not the output");
    write_shard(&sandbox, "1/2", &["--bound=2"], "other.json");
    refuses("not shards of one run");
    sandbox.write("a.rs", MIXED.replace("a / b", "a ^ b"));
    write_shard(&sandbox, "1/2", &[], "other.json");
    refuses("not shards of one run");
}

//! `--crate`, against a registry in a folder.

use crate::support::{Run, Sandbox};
use crate::{HALF, RATIO, location, manifest};
use serde_json::json;

fn publish(sandbox: &Sandbox, name: &str, version: &str, root: &str, code: &str, yanked: bool) {
    let folder = format!("{name}-{version}");
    let more = "[features]\ndefault = ['usual']\nusual = []\nrare = []\n[dev-dependencies]\nabsent = '1'";
    sandbox.write(&format!("{folder}/Cargo.toml"), manifest(name, more).replace("1.0.0", version));
    sandbox.write(&format!("{folder}/src/{root}"), code);
    let archive = format!("registry/{folder}.crate");
    sandbox.write(&archive, "");
    assert!(sandbox.command("tar").args(["czf", &archive, &folder]).status().unwrap().success());
    let sum = ["-c", "sha256sum \"$0\" || shasum -a 256 \"$0\"", &archive];
    let sum = Run::from(sandbox.command("sh").args(sum).output().unwrap()).stdout;
    let features = json!({"default": ["usual"], "usual": [], "rare": []});
    let entry =
        json!({"name": name, "vers": version, "deps": [], "cksum": sum[..64], "features": features, "yanked": yanked});
    let index = format!("registry/index/{}/{}/{name}", &name[..2], &name[2..4]);
    sandbox.write(&index, format!("{}{entry}\n", std::fs::read_to_string(sandbox.path(&index)).unwrap_or_default()));
}

#[test]
fn any_version_with_any_features() {
    let sandbox = Sandbox::new().with_empty_cache();
    let sources = "[source.crates-io]\nreplace-with = 'here'\n[source.here]\nlocal-registry = 'registry'";
    sandbox.write(".cargo/config.toml", sources);
    let gated = "#[cfg(feature = \"usual\")] pub fn usual() {}\n#[cfg(feature = \"rare\")] pub fn rare() {}";
    publish(&sandbox, "maths", "0.1.0", "lib.rs", &format!("\n{RATIO}"), true);
    publish(&sandbox, "maths", "0.1.1", "lib.rs", gated, false);
    publish(&sandbox, "tool", "2.0.0", "main.rs", &format!("{HALF}fn main() {{}}"), false);
    publish(&sandbox, "dates", "1.1.3+spec-1", "lib.rs", HALF, false);
    let home = sandbox.path("home");
    let check = |arguments: &[&str]| sandbox.check_with(&[("CARGO_HOME", home.to_str().unwrap())], arguments);

    let yanked = check(&["--crate", "maths@0.1.0"]);
    yanked.has_verdicts(&["ratio BUG"]).exits(1);
    assert_eq!(location(&yanked, "ratio"), "src/lib.rs:2");
    assert_eq!(yanked.result("ratio")["file"], "src/lib.rs");
    check(&["--crate", "maths"]).has_verdicts(&["usual VERIFIED"]);
    check(&["--crate", "maths@0.1.1", "--all-features"]).has_verdicts(&["usual VERIFIED", "rare VERIFIED"]);
    check(&["--crate", "maths@0.1.1", "--no-default-features", "--features", "rare"]).has_verdicts(&["rare VERIFIED"]);
    check(&["--crate", "tool@2.0.0", "--function", "half"]).has_verdicts(&["half VERIFIED"]);
    check(&["--crate", "dates@1.1.3"]).has_verdicts(&["half VERIFIED"]);
    check(&["--crate", "dates@1.1.3+spec-1"]).has_verdicts(&["half VERIFIED"]);
    check(&["--crate", "maths@0.9.0"]).exits(2).complains(&["maths@0.9.0", "failed to select a version"]);
    check(&["--crate", "maths@1'\n[x"]).exits(2).complains(&["NAME@VERSION"]);
}

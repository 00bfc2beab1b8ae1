//! `refine tui` and the progress of `refine batch`, in a real terminal: a tmux server of the test's own.

use crate::support::{Run, SURETY, Sandbox, assert_mentions};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(50);
const MOST_POLLS: u32 = 6000;

struct Terminal(Sandbox);

#[test]
fn a_pair_is_found_compared_and_explained() {
    let terminal = Terminal(Sandbox::new());
    terminal.0.write("pairs/broken.json", "{");
    terminal.0.write("pairs/first.json", crate::command::weaker().to_string());
    let script = r#""$0" refine tui; echo "ended with $?"; read -r line"#;
    terminal.tmux(&["new-session", "-d", "-x", "130", "-y", "40", "env", "-u", "NO_COLOR", "sh", "-c", script, SURETY]);
    terminal.wait_for("pairs/");
    terminal.press(&["Down", "Enter"]);
    terminal.wait_for("is not a pair of specifications");
    terminal.press(&["Down"]);
    terminal.wait_for("post result == a.front()");

    terminal.press(&["Enter"]);
    let screen = terminal.wait_for("precondition is too weak");
    assert_mentions(&screen, &["Results: not equivalent", "Counterexample, replayed natively", "a = {}"]);
    let coloured = terminal.tmux(&["capture-pane", "-p", "-e"]);
    let is_green =
        |line: &str| line.split_once("proved").is_some_and(|it| it.0.contains("[38;5;2m") || it.0.contains("[32m"));
    assert!(coloured.lines().any(is_green), "{coloured}");
    terminal.press(&["Tab", "Down"]);
    terminal.wait_for("proved for containers of up to 4 elements");

    terminal.press(&["Tab", "Right"]);
    terminal.wait_for("reference       right");
    terminal.press(&["Enter"]);
    terminal.wait_for("The left precondition is too strong");

    terminal.press(&["q"]);
    assert!(!terminal.wait_for("ended with 0").contains("Results"), "the screen is restored");
}

/// Each file is a pipe, which can be written only once a worker reads it. The last is written first.
#[test]
fn a_batch_works_on_every_core_and_shows_its_progress() {
    let (terminal, cores) = (Terminal(Sandbox::new()), std::thread::available_parallelism().unwrap().get());
    let pipes: Vec<_> = (0..cores).map(|number| terminal.0.path(&format!("{number:04}.json"))).collect();
    assert!(terminal.0.command("mkfifo").args(&pipes).status().unwrap().success());
    let script = r#""$0" refine batch .; echo "ended with $?"; read -r line"#;
    terminal.tmux(&["new-session", "-d", "-x", "130", "-y", "40", "sh", "-c", script, SURETY]);
    for (done, pipe) in pipes.into_iter().rev().enumerate() {
        assert_mentions(&terminal.wait_for(&format!("] {done}/{cores} ")), &["Comparing"]);
        std::thread::spawn(move || std::fs::write(pipe, "{}").unwrap());
    }
    assert_mentions(&terminal.wait_for("ended with 0"), &[&format!("total: {cores}, equivalent: {cores},")]);
}

impl Terminal {
    fn tmux(&self, arguments: &[&str]) -> String {
        let mut command = self.0.command("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path("socket")).args(arguments).env_remove("TMUX");
        Run::from(command.output().expect("tmux is installed")).exits(0).stdout.clone()
    }

    fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// Gives the screen once it shows the text.
    fn wait_for(&self, text: &str) -> String {
        let screen = || self.tmux(&["capture-pane", "-p"]);
        let screens = (0..MOST_POLLS).inspect(|_| std::thread::sleep(POLL)).map(|_| screen());
        screens
            .into_iter()
            .find(|screen| screen.contains(text))
            .unwrap_or_else(|| panic!("no `{text}` in:\n{}", screen()))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.0.command("tmux").arg("-S").arg(self.0.path("socket")).arg("kill-server").output();
    }
}

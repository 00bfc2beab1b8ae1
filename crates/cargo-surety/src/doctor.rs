//! The `doctor` command: which external tools are there, what is each for, and how to get the missing ones.

use crate::Status;
use crate::terminal::{self, GREEN, RED, YELLOW, escape};
use std::process::Command;
use surety_clang::Clang;
use surety_rust::Toolchain;

struct Tool {
    name: &'static str,
    purpose: &'static str,
    /// Whether `check` cannot run without it.
    is_essential: bool,
    /// Its version, or what to do about it.
    state: Result<String, String>,
}

/// Fails only if `check` could not run.
pub fn run() -> anyhow::Result<Status> {
    let tools = tools();
    let width = tools.iter().map(|tool| tool.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for Tool { name, purpose, is_essential, state } in &tools {
        let (style, word) = match state {
            Ok(_) => (GREEN, "ok"),
            Err(_) => (if *is_essential { RED } else { YELLOW }, "missing"),
        };
        let (Ok(detail) | Err(detail)) = state;
        text +=
            &format!("{style}{word:7}{style:#}  {name:width$}  {purpose}\n{:9}{:width$}  {}\n", "", "", escape(detail));
    }
    terminal::print_styled(&text)?;
    Ok(if tools.iter().any(|tool| tool.is_essential && tool.state.is_err()) { Status::Trouble } else { Status::Passed })
}

fn tools() -> Vec<Tool> {
    const RUSTUP: &str = "install Rust with rustup";
    const LINKER: &str = "install it with `apt-get install gcc`, `dnf install gcc` or `xcode-select --install`";
    const SANITIZERS: &str = "install them with `apt-get install libclang-rt-dev` or `dnf install compiler-rt`";
    const Z3: &str = "install it with `apt-get install z3`, `brew install z3` or `pip install z3-solver`";
    const FORGE: &str = "install Foundry, with `foundryup` or `npm install -g @foundry-rs/forge`";
    const HALMOS: &str = "install it with `pip install halmos`";
    let rustc = Toolchain::detect().map(|toolchain| first_line(toolchain.version()));
    let clang = Clang::find();
    let sanitizers = match &clang {
        Ok(clang) if clang.has_sanitizers().unwrap_or(false) => Ok("AddressSanitizer links".to_owned()),
        Ok(_) => Err(SANITIZERS.to_owned()),
        Err(_) => Err(format!("they need clang; then {SANITIZERS}")),
    };
    let clang = clang.map(|clang| format!("{} at {}", clang.version, clang.path.display()));

    let tool = |name, purpose, is_essential, state| Tool { name, purpose, is_essential, state };
    vec![
        tool("rustc", "compiles Rust", true, rustc.map_err(|error| format!("{error}; {RUSTUP}"))),
        tool("cc", "links the replays of Rust witnesses", true, version("cc", LINKER)),
        tool("cargo", "builds packages and fetches crates", false, version("cargo", RUSTUP)),
        tool(
            "clang",
            "compiles C and C++ for `verify`, `equiv` and `refine`",
            false,
            clang.map_err(|error| error.to_string()),
        ),
        tool("sanitizers", "replay memory errors in C", false, sanitizers),
        tool("z3", "decides hard arithmetic; `contract` and `--certify` need it", false, version("z3", Z3)),
        tool("forge", "compiles Solidity for `contract bytecode`", false, version("forge", FORGE)),
        tool("halmos", "checks bytecode for `contract bytecode`", false, version("halmos", HALMOS)),
    ]
}

fn version(program: &str, advice: &str) -> Result<String, String> {
    let output = surety_process::run(Command::new(program).arg("--version")).ok();
    let output = output.filter(|output| output.status.success()).ok_or(advice)?;
    Ok(first_line(&String::from_utf8_lossy(&output.stdout)))
}

fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().to_owned()
}

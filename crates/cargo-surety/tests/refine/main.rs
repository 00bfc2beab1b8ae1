//! `refine`: pairs with known verdicts, the models of libstdc++, the command line, and the terminal interface.

#[path = "../support/mod.rs"]
mod support;

mod command;
mod models;
mod pairs;
mod random;
mod terminal;

use serde_json::Value;

/// The verdicts of the four main checks, in the order of the output.
fn verdicts(report: &Value) -> String {
    main_checks(report).map(|check| support::text(&check["verdict"])).join(" ")
}

fn main_checks(report: &Value) -> [&Value; 4] {
    let [pre, post] = ["preconditions", "postconditions"].map(|part| &report[part]);
    [&pre["left_implies_right"], &pre["right_implies_left"], &post["left_implies_right"], &post["right_implies_left"]]
}

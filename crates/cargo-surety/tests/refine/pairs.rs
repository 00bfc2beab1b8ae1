//! The pairs in `cases/`. Each starts with `== NAME`. Its lines have a key in their first column, or go on from the
//! line before: `function`, `local`, `helper`, `left pre` and the like give the input, `flags` go to the command,
//! `verdicts` are those of the four main checks, and each `says` is a part of the JSON.

use crate::support::{Sandbox, assert_mentions};
use crate::{main_checks, verdicts};
use serde_json::{Value, json};

const KEY_WIDTH: usize = 11;

macro_rules! a_test_for_each_file {
    ($($name:ident),*) => {
        $(
            #[test]
            fn $name() {
                check_all(include_str!(concat!("cases/", stringify!($name), ".txt")));
            }
        )*
    };
}

a_test_for_each_file!(library, text);

/// The ten ways in which a comparison of specifications is apt to go wrong.
mod traps {
    use super::check_all;

    a_test_for_each_file!(
        free_indices,
        out_of_range,
        guards,
        undefined_arithmetic,
        conversions,
        loops,
        bounds,
        floating_point,
        no_stand_ins,
        replay
    );
}

fn check_all(text: &str) {
    let sandbox = Sandbox::new();
    for case in format!("\n{text}").split("\n== ").skip(1).map(Case::read) {
        sandbox.write("pair.json", case.pair().to_string());
        let flags = case.all("flags").join(" ");
        let arguments = ["refine", "compare", "pair.json", "--timeout=600"].into_iter().chain(flags.split_whitespace());
        let report = sandbox.surety(&arguments.collect::<Vec<_>>()).exits(0).json();
        assert_eq!([verdicts(&report)], *case.all("verdicts"), "{}: {report:#}", case.name);
        assert_mentions(&report.to_string(), &case.all("says"));
        for check in main_checks(&report).into_iter().filter(|check| check["verdict"] == "refuted") {
            assert_eq!(check["replayed"], true, "{}: {check:#}", case.name);
        }
    }
}

struct Case {
    name: String,
    entries: Vec<(String, String)>,
}

impl Case {
    fn read(text: &str) -> Case {
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let mut case = Case { name: lines.next().unwrap().to_owned(), entries: Vec::new() };
        for (key, value) in lines.map(|line| line.split_at(KEY_WIDTH)) {
            match key.trim() {
                "" => case.entries.last_mut().unwrap().1 += &format!("\n{value}"),
                key => case.entries.push((key.to_owned(), value.to_owned())),
            }
        }
        case
    }

    fn all(&self, key: &str) -> Vec<&str> {
        self.entries.iter().filter(|entry| entry.0 == key).map(|entry| &*entry.1).collect()
    }

    fn pair(&self) -> Value {
        let (return_type, list) = self.all("function")[0].strip_suffix(')').unwrap().split_once(" (").unwrap();
        let mut depth = 0;
        let is_separator = |c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            c == ',' && depth == 0
        };
        let declaration = |text: &str| text.trim().rsplit_once(' ').map(|(ty, name)| json!({"name": name, "type": ty}));
        let params: Vec<_> = list.split(is_separator).map(declaration).collect();
        let local_vars: Vec<_> = self.all("local").into_iter().map(declaration).collect();
        let side = |pre, post| json!({"preconditions": self.all(pre), "postconditions": self.all(post)});
        json!({
            "function": {"name": self.name, "return_type": return_type, "params": params, "local_vars": local_vars},
            "left": side("left pre", "left post"),
            "right": side("right pre", "right post"),
            "helpers": self.all("helper"),
        })
    }
}

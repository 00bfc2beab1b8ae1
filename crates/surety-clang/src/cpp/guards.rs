//! Checks that libstdc++'s own assertions lack, written into its functions in the LLVM text.
//!
//! The `end()` of a set lies within the set, so reading through it touches only valid memory, and an iterator that
//! is moved far enough lands in another object.

const TREE_ITERATORS: [&str; 2] = ["St17_Rb_tree_iteratorI", "St23_Rb_tree_const_iteratorI"];
const LIST_ITERATORS: [&str; 2] = ["St14_List_iteratorI", "St20_List_const_iteratorI"];
const ARRAY_ITERATORS: [&str; 1] = ["9__gnu_cxx17__normal_iteratorI"];

// The ends of the mangled names of `*`, `->` and `++`; of `--`; and of `+`, `-`, `+=`, `-=` and `[]`.
const USES: [&str; 4] = ["EdeEv", "EptEv", "EppEv", "EppEi"];
const RETREATS: [&str; 2] = ["EmmEv", "EmmEi"];
const STEPS: [&str; 5] = ["EplEl", "EmiEl", "EpLEl", "EmIEl", "EixEl"];

/// To count a list, `std::distance` itself steps past the `end()`.
const DISTANCE: &str = "_ZSt10__distanceI";

const DECLARATIONS: &str = "declare ptr @__surety_list_advance(ptr)
declare void @__surety_guard_abs(i64)
declare void @__surety_guard_tree_element(ptr)
declare void @__surety_guard_tree_retreat(ptr)
declare void @__surety_guard_list_element(ptr)
declare void @__surety_guard_step(ptr, ptr, i64)
";

/// The module's values must be numbered, not named, so that a first parameter is `%0` and no entry block has a label.
pub(super) fn insert(module: &str) -> String {
    let mut guarded = String::with_capacity(module.len() + module.len() / 16);
    let (mut is_in_step, mut is_in_distance) = (false, false);
    for line in module.lines() {
        match callee(line).filter(|name| is_in_distance && is_method(name, &LIST_ITERATORS, &["EppEv"])) {
            Some(name) => guarded.extend([&line.replace(name, "__surety_list_advance"), "\n"]),
            None => guarded.extend([line, "\n"]),
        }
        let guard = match defined_name(line) {
            Some(name) => {
                is_in_step = is_method(name, &ARRAY_ITERATORS, &STEPS);
                is_in_distance = name.starts_with(DISTANCE);
                guard_on_entry(name).map(str::to_owned)
            }
            None if is_in_step => guard_of_step(line),
            None => None,
        };
        guarded.extend(guard.map(|guard| format!("  call void @__surety_guard_{guard}\n")));
    }
    guarded + DECLARATIONS
}

fn defined_name(line: &str) -> Option<&str> {
    function_name(line.strip_prefix("define ")?)
}

fn callee(line: &str) -> Option<&str> {
    function_name(line.strip_prefix("  %")?.split_once(" = call ")?.1)
}

fn function_name(text: &str) -> Option<&str> {
    Some(text.split_once('@')?.1.split_once('(')?.0.trim_matches('"'))
}

fn is_method(name: &str, classes: &[&str], methods: &[&str]) -> bool {
    let Some(nested) = name.strip_prefix("_ZNK").or(name.strip_prefix("_ZN")) else { return false };
    classes.iter().any(|class| nested.starts_with(class)) && methods.iter().any(|method| name.ends_with(method))
}

fn guard_on_entry(name: &str) -> Option<&'static str> {
    match name {
        "_ZSt3absl" | "_ZSt3absx" => Some("abs(i64 %0)"),
        _ if is_method(name, &TREE_ITERATORS, &USES) => Some("tree_element(ptr %0)"),
        _ if is_method(name, &TREE_ITERATORS, &RETREATS) => Some("tree_retreat(ptr %0)"),
        _ if is_method(name, &LIST_ITERATORS, &USES) => Some("list_element(ptr %0)"),
        _ => None,
    }
}

/// For a line such as `%9 = getelementptr inbounds i32, ptr %7, i64 %8`.
fn guard_of_step(line: &str) -> Option<String> {
    let (result, operands) = line.trim_start().split_once(" = getelementptr ")?;
    let (from, step) = operands.rsplit_once(", ptr ")?.1.split_once(", i64 %")?;
    Some(format!("step(ptr {from}, ptr {result}, i64 %{step})"))
}

//! Gives the engine's own objects to arrays of variable length, for which it has no room in a frame.

use crate::instrument::text;

const DECLARATIONS: &str = "declare ptr @__surety_mark()\ndeclare void @__surety_release(ptr)\n\
                            declare ptr @__surety_allocate_array(i64, i64)\n";

pub(super) fn with_variable_arrays(module: &str) -> String {
    let (mut done, mut rest) = (String::new(), module);
    while let Some(start) = rest.find("\ndefine ")
        && let Some(length) = rest[start..].find("\n}\n")
    {
        let function = &rest[start + 1..start + length];
        done += &rest[..=start];
        if function.lines().any(|line| variable_array(line).is_some()) {
            done += &rewrite(function);
        } else {
            done += function;
        }
        rest = &rest[start + length..];
    }
    done += rest;
    if done.contains("@__surety_allocate_array(") { done + DECLARATIONS } else { done }
}

/// The name, the element's type and the count of an `alloca` whose count is no constant.
fn variable_array(line: &str) -> Option<(&str, &str, &str)> {
    let (Some(name), "alloca", operands) = text::instruction(line) else { return None };
    let [ty, count, ..] = text::split(operands)[..] else { return None };
    count.starts_with("i64 %").then_some((name, ty, count))
}

/// An array ends with its block, and what `alloca` gives with its function.
fn rewrite(function: &str) -> String {
    let (mut lines, mut is_marked) = (Vec::new(), false);
    for (index, line) in function.lines().enumerate() {
        if line.starts_with(' ') && !std::mem::replace(&mut is_marked, true) {
            lines.push("  %surety.mark = call ptr @__surety_mark()".to_owned());
        }
        let place = text::location(line);
        lines.push(match (variable_array(line), text::call(line)) {
            (Some((name, ty, count)), _) => format!(
                "  %surety.end{index} = getelementptr {ty}, ptr null, i64 1\n  \
                 %surety.size{index} = ptrtoint ptr %surety.end{index} to i64\n  \
                 {name} = call ptr @__surety_allocate_array({count}, i64 %surety.size{index}){place}"
            ),
            (_, Some(text::Call { result: Some(name), callee, .. })) if callee.starts_with("llvm.stacksave") => {
                format!("  {name} = call ptr @__surety_mark(){place}")
            }
            (_, Some(call)) if call.callee.starts_with("llvm.stackrestore") => {
                format!("  call void @__surety_release({}){place}", call.arguments.join(", "))
            }
            _ if text::instruction(line).1 == "ret" => {
                format!("  call void @__surety_release(ptr %surety.mark){place}\n{line}")
            }
            _ => line.to_owned(),
        });
    }
    lines.join("\n")
}

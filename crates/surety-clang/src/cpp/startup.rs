//! The construction of the helpers' global variables, which a native run does before `main`.

/// The function that runs every constructor of the module.
pub const INITIALISER: &str = "__surety_initialise";

/// Adds [`INITIALISER`]. An inline variable has a constructor of its own, beside that of the file.
pub(super) fn complete(module: &str) -> String {
    let list = module.lines().find_map(|line| line.strip_prefix("@llvm.global_ctors = ")).unwrap_or_default();
    let constructors = list.split("{ i32 65535, ptr ").skip(1).filter_map(|entry| entry.split(',').next());
    let calls: String = constructors.map(|name| format!("  call void {name}()\n")).collect();
    let mut text = String::with_capacity(module.len() + calls.len());
    for line in module.lines() {
        // This only tells an optimiser that a constant is now built. Its result is unused, but has to keep its number.
        match line.split_once(" = call ptr @llvm.invariant.start") {
            Some((result, _)) => text.extend([result, " = add i8 0, 0\n"]),
            None => text.extend([line, "\n"]),
        }
    }
    text + &format!("define void @{INITIALISER}() {{\n{calls}  ret void\n}}\n")
}

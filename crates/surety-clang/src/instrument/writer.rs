//! Writing the instructions that call hooks.

use super::{Source, text};

/// The hooks that instrumenting calls, by name, with their result and parameters.
pub(super) const HOOKS: [(&str, &str, &str); 15] = [
    ("__surety_begin", "void", ""),
    ("__surety_exit", "void", ""),
    ("__surety_input", "i64", "i32, i32"),
    ("__surety_arbitrary", "void", "ptr, i64, i32, i64"),
    ("__surety_allocate", "ptr", "i64, i32"),
    ("__surety_end", "void", "ptr"),
    ("__surety_mark", "ptr", ""),
    ("__surety_release", "void", "ptr"),
    ("__surety_moved", "void", "ptr, ptr, i64"),
    ("__surety_write", "void", "ptr, i64, i32"),
    ("__surety_read_string", "void", "ptr"),
    ("__surety_argument_count", "i32", ""),
    ("__surety_unknown", "void", ""),
    ("__surety_model_reach_error", "void", ""),
    ("__surety_model___VERIFIER_error", "void", ""),
];

/// A constant index beyond this is checked like a variable one.
const LONGEST_PLAIN_STEP: u64 = 1 << 12;

#[derive(Default)]
pub(super) struct Writer {
    pub text: String,
    /// The first stands for the runtime's own.
    pub sources: Vec<Source>,
    /// The suffix that gives new instructions their place.
    pub location: String,
    values: usize,
}

impl Writer {
    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    pub fn emit(&mut self, instruction: &str) {
        self.text.extend(["  ", instruction, &self.location, "\n"]);
    }

    /// Gives the name of the instruction's result.
    pub fn compute(&mut self, instruction: &str) -> String {
        self.values += 1;
        let name = format!("%surety.{}", self.values);
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    pub fn source(&mut self, source: Source) -> usize {
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// `count` is a typed operand.
    pub fn size_of(&mut self, ty: &str, count: Option<&str>) -> String {
        let end = self.compute(&format!("getelementptr {ty}, ptr null, {}", count.unwrap_or("i64 1")));
        self.compute(&format!("ptrtoint ptr {end} to i64"))
    }

    /// An instruction, not yet written, that gives an arbitrary value of the type.
    pub fn any_value(&mut self, ty: &str, source: usize) -> String {
        let Some(bits) = text::scalar_bits(ty) else {
            let size = self.size_of(ty, None);
            let memory = self.compute(&format!("call ptr @__surety_allocate(i64 {size}, i32 {source})"));
            self.fill_arbitrarily(&memory, ty, None, source);
            return format!("load {ty}, ptr {memory}, align 1");
        };
        let wide = self.compute(&format!("call i64 @__surety_input(i32 {source}, i32 {bits})"));
        match ty {
            "ptr" => format!("inttoptr i64 {wide} to ptr"),
            "i64" | "double" => format!("bitcast i64 {wide} to {ty}"),
            "float" => format!("bitcast i32 {} to float", self.compute(&format!("trunc i64 {wide} to i32"))),
            _ => format!("trunc i64 {wide} to {ty}"),
        }
    }

    /// `operands` are those of a `getelementptr`.
    pub fn check_move(&mut self, operands: &[&str], result: &str) {
        for index in operands.iter().skip(2).filter_map(|operand| operand.strip_prefix("i64 ")) {
            if !index.parse::<i64>().is_ok_and(|index| index.unsigned_abs() <= LONGEST_PLAIN_STEP) {
                self.emit(&format!("call void @__surety_moved({}, ptr {result}, i64 {index})", operands[1]));
            }
        }
    }

    /// Checks each constant `getelementptr` in the text.
    pub fn check_constant_moves(&mut self, text: &str) {
        for (start, _) in text.match_indices("getelementptr ") {
            let is_in_string = text[..start].matches('"').count() % 2 == 1;
            let Some((words, rest)) = text[start..].split_once('(').filter(|_| !is_in_string) else { continue };
            if words.split_whitespace().all(|word| ["getelementptr", "inbounds", "nuw", "nusw"].contains(&word)) {
                let operands = text::split(rest);
                self.check_move(&operands, &format!("{words}({})", operands.join(", ")));
            }
        }
    }

    pub fn fill_arbitrarily(&mut self, address: &str, ty: &str, count: Option<&str>, source: usize) {
        if count.is_none() && text::scalar_bits(ty).is_some() {
            let value = self.any_value(ty, source);
            let value = self.compute(&value);
            return self.emit(&format!("store {ty} {value}, ptr {address}"));
        }
        let element = ty.rsplit(' ').next().unwrap_or(ty).trim_end_matches(']');
        let unit = text::scalar_bits(element).map_or(4, |bits| bits.div_ceil(8));
        let size = self.size_of(ty, count);
        self.emit(&format!("call void @__surety_arbitrary(ptr {address}, i64 {size}, i32 {source}, i64 {unit})"));
    }
}

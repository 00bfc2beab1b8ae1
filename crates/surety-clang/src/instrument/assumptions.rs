//! What a program uses that is modelled with fewer behaviours than C allows.

use super::Linked;
use super::module::Module;

const CHARACTER_TESTS: [&str; 13] = [
    "isalnum", "isalpha", "isascii", "isblank", "iscntrl", "isdigit", "isgraph", "islower", "isprint", "ispunct",
    "isspace", "isupper", "isxdigit",
];
const COMPARISONS: [&str; 6] = ["bcmp", "memcmp", "strcasecmp", "strcmp", "strncasecmp", "strncmp"];
/// The function behind `errno`.
pub(crate) const ERRNO: &str = "__errno_location";

impl Linked<'_> {
    pub fn assumptions(&self) -> Vec<String> {
        let uses = |names: &[&str]| {
            self.modules.iter().any(|module| names.iter().any(|name| self.takes_from_library(module, name)))
        };
        let all = [
            (uses(&CHARACTER_TESTS), "of a result of `isdigit` and its like, only whether it is zero matters"),
            (
                uses(&CHARACTER_TESTS) || uses(&["tolower", "toupper"]),
                "the functions of `ctype.h` are given only characters and `EOF`, in the C locale",
            ),
            (uses(&["fflush", "fprintf", "fputc", "fputs"]), "each stream is valid, and writing to it succeeds"),
            (uses(&COMPARISONS), "of a result of `strcmp`, `memcmp` and their like, only the sign matters"),
            (uses(&[ERRNO]), "no library function but `strtol` and its kin sets `errno`"),
            (self.modules.iter().any(Module::has_constant_local), "no `const` local variable or member is written"),
        ];
        all.into_iter().filter(|entry| entry.0).map(|entry| entry.1.to_owned()).collect()
    }

    pub(super) fn takes_from_library(&self, module: &Module, name: &str) -> bool {
        module.symbols.contains_key(name) && !self.defines(module, name)
    }
}

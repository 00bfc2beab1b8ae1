//! Gives the files in a module's debug information names that tell a package's own from those of its dependencies.
//!
//! rustc names each file from the folder in which its crate was compiled, so nearly every crate has a `src/lib.rs`.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

const BEFORE_NAME: &str = "!DIFile(filename: \"";
const BEFORE_FOLDER: &str = "\", directory: \"";

/// Files within `package` are named from there, and all others by their absolute paths.
pub(crate) fn name_files_from(package: &Path, ir: &str) -> String {
    let package = escape(package);
    let mut pieces = ir.split(BEFORE_NAME);
    let mut renamed = String::with_capacity(ir.len());
    renamed.extend(pieces.next());
    for piece in pieces {
        renamed += BEFORE_NAME;
        match name_and_folder(piece) {
            Some((name, folder, rest)) => {
                let path = Path::new(folder).join(name);
                renamed.extend([&path.strip_prefix(&package).unwrap_or(&path).to_string_lossy(), BEFORE_FOLDER, rest]);
            }
            None => renamed += piece,
        }
    }
    renamed
}

/// The rest starts at the folder's closing quote.
fn name_and_folder(piece: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = piece.split_at(piece.find('"')?);
    let rest = rest.strip_prefix(BEFORE_FOLDER)?;
    let (folder, rest) = rest.split_at(rest.find('"')?);
    Some((name, folder, rest))
}

/// As LLVM writes a string.
fn escape(path: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    path.as_os_str().as_bytes().iter().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_packages_files_are_relative() {
        let file = |name, folder| format!("!1 = !DIFile(filename: \"{name}\", directory: \"{folder}\")\n");
        for (name, folder, expected) in [
            ("src/lib.rs", "", "src/lib.rs"),
            ("\\C3\\A9/src/lib.rs", "/w", "src/lib.rs"),
            ("src/lib.rs", "/w", "/w/src/lib.rs"),
            ("library/core/src/cmp.rs", "/rustc/1", "/rustc/1/library/core/src/cmp.rs"),
        ] {
            assert_eq!(super::name_files_from("/w/é".as_ref(), &file(name, folder)), file(expected, ""));
        }
    }
}

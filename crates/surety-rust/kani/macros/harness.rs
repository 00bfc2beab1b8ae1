//! Harnesses. Each gets a static that describes it, which Surety finds in the IR.
//!
//! The functions that its attributes name go into a file of their own, in the folder that `SURETY_HARNESSES` names.
//! Where rustc refuses a line of that file, Surety rewrites it and compiles again; see `src/kani/mentions.rs`.

use crate::function::{Attribute, Function};
use crate::tokens::{code, code_at, flatten, is_punct, is_word, split_list, stream, string, text};
use proc_macro::{Span, TokenStream, TokenTree};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const NAMES: [&str; 8] =
    ["proof", "proof_for_contract", "should_panic", "solver", "stub", "stub_verified", "unwind", "use_stub_set"];

/// The digest of each harness that this run of the compiler has expanded.
static EXPANDED: Mutex<Vec<u64>> = Mutex::new(Vec::new());

/// What the attributes say.
#[derive(Default)]
struct Harness {
    unwind: Option<TokenStream>,
    schedule: Option<TokenStream>,
    should_panic: bool,
    /// The role and the path of each function that is named.
    mentions: Vec<(&'static str, String)>,
}

pub fn expand(first: Attribute, mut function: Function) -> Result<TokenStream, String> {
    // A bare `should_panic` is the test runner's.
    let is_ours = |attribute: &Attribute| NAMES.contains(&attribute.name()) && attribute.path != ["should_panic"];
    let mut attributes = function.take_attributes(is_ours);
    attributes.insert(0, first);
    if !attributes.iter().any(|attribute| matches!(attribute.name(), "proof" | "proof_for_contract")) {
        return Err("belongs on a harness, which has `kani::proof` or `kani::proof_for_contract`".into());
    }
    if !function.parameters.is_empty() || function.is_generic {
        return Err("belongs on a function with no parameters, generic or other".into());
    }
    if let Some(position) = attributes.iter().position(|attribute| attribute.name() == "use_stub_set") {
        let set = attributes.remove(position);
        function.attributes.splice(..0, attributes);
        return Ok(code("#0! { #1 }", &[set.arguments, function.with_body(function.body.stream())]));
    }
    let harness = Harness::read(&attributes)?;
    if crate::is_for_check() {
        return Ok(TokenStream::new());
    }
    if std::env::var_os("SURETY_PLAYBACK").is_some() {
        return Ok(function.with_body(function.body.stream()));
    }
    // The test runner's attributes would remove the function.
    function.take_attributes(|attribute| attribute.name() == "test");
    let Some(folder) = std::env::var_os("SURETY_HARNESSES") else {
        return Ok(without_body(function, "a call to a harness of another crate"));
    };
    let file = harness.mentions_file(&function, folder.as_ref()).map_err(|error| format!("cannot write: {error}"))?;
    let refusal = std::fs::read_to_string(file.with_extension("refused")).unwrap_or_default();
    let registration = harness.registration(&function, &file, &refusal);
    let item = if !refusal.is_empty() {
        without_body(function, "a call to a harness that is unsupported")
    } else {
        function.with_body(function.body.stream())
    };
    Ok(item.into_iter().chain(registration).collect())
}

/// A set is a macro, so that paths and imports reach it. It adds its attributes to the harness that it is given.
pub fn stub_set(input: TokenStream) -> Result<TokenStream, String> {
    let tokens = flatten(input);
    let items = split_list(&tokens);
    let Some(([.., name], members)) = items.split_first() else { return Err("`stub_set!` needs a name".into()) };
    let attribute = |member: &&[TokenTree]| match member {
        [kind, _] if is_word(kind, "stub") || is_word(kind, "use_stub_set") => {
            Ok(code("#[__kani::#0]", &[stream(member)]))
        }
        _ => Err("`stub_set!` takes `stub(original, replacement)` and `use_stub_set(name)`".to_owned()),
    };
    let attributes = members.iter().map(attribute).collect::<Result<_, _>>()?;
    let template = format!(
        "macro_rules! __kani_set_{name} {{ ($($item:tt)*) => {{ #1 $($item)* }} }}
        pub(crate) use __kani_set_{name} as #0;"
    );
    Ok(code(&template, &[name.clone().into(), attributes]))
}

/// The static for a harness that only reports what Surety lacks, if harnesses are being collected.
pub fn unsupported(name: &str, span: Span, what: &str) -> TokenStream {
    if std::env::var_os("SURETY_HARNESSES").is_none() {
        return TokenStream::new();
    }
    let (file, line) = (span.file(), span.line());
    let description = format!(
        "name {name}\nkey \nfile {file}\nline {line}\nend \nis_async false\nshould_panic false\nrefusal {what}\n"
    );
    let template = "fn __surety_entry() {}
        #[used]
        static __SURETY_HARNESS: __kani::internal::Harness = __kani::internal::Harness::new(__surety_entry, 0, #0, &[]);";
    code_at(span, template, &[string(&description)])
}

fn without_body(mut function: Function, why: &str) -> TokenStream {
    function.take_attributes(|attribute| attribute.path.len() > 1 && attribute.path[0] == "kani");
    function.with_body(code("__kani::internal::lacks(#0)", &[string(why)]))
}

impl Harness {
    fn read(attributes: &[Attribute]) -> Result<Harness, String> {
        let mut harness = Harness::default();
        for attribute in attributes {
            let tokens = flatten(attribute.arguments.clone());
            let path = |tokens: &[TokenTree]| text(&stream(tokens)).replace("$crate", "crate").replace(" :: ", "::");
            match (attribute.name(), &split_list(&tokens)[..]) {
                ("proof", []) | ("solver", _) => {}
                ("proof", _) if tokens.len() > 2 && is_word(&tokens[0], "schedule") && is_punct(&tokens[1], '=') => {
                    harness.schedule = Some(stream(&tokens[2..]));
                }
                ("should_panic", []) => harness.should_panic = true,
                ("unwind", [_, ..]) => harness.unwind = Some(attribute.arguments.clone()),
                ("proof_for_contract", [function]) => harness.mentions.push(("prove", path(function))),
                ("stub_verified", [function]) => harness.mentions.push(("replace", path(function))),
                ("stub", [original, stub]) => {
                    harness.mentions.extend([("original", path(original)), ("stub", path(stub))]);
                }
                _ => return Err(format!("is on a harness whose `{}` has the wrong arguments", attribute.name())),
            }
        }
        Ok(harness)
    }

    /// Writes the file, unless an earlier round has. It opens with the lines that the harness takes up.
    fn mentions_file(&self, function: &Function, folder: &Path) -> std::io::Result<PathBuf> {
        let body = function.body.span();
        let first = function.attributes.iter().map(|attribute| attribute.span.line()).fold(body.line(), usize::min);
        let mut lines = format!("// {first} {} {}\n&[\n", body.end().line(), body.file());
        for (index, (role, path)) in self.mentions.iter().enumerate() {
            lines += &format!("__kani::__surety_mention!({:?}, {path}),\n", format!("{index} {role} {path}"));
            if *role == "stub" {
                let original = &self.mentions[index - 1].1;
                lines += &format!("__kani::__surety_alike!(\"{index} alike \", {original}, {path}),\n");
            }
        }
        let mut hasher = DefaultHasher::new();
        (&lines, function.name.to_string(), function.name.span().line()).hash(&mut hasher);
        // A macro may stamp one text into several modules, where its paths name different functions.
        let (digest, mut expanded) = (hasher.finish(), EXPANDED.lock().unwrap_or_else(|held| held.into_inner()));
        let copies = expanded.iter().filter(|&&other| other == digest).count();
        expanded.push(digest);
        let file = folder.join(format!("{digest:016x}-{copies}.rs"));
        if !file.exists() {
            std::fs::write(&file, lines + "]\n")?;
        }
        Ok(file)
    }

    fn registration(&self, function: &Function, file: &Path, refusal: &str) -> TokenStream {
        let (name, span) = (function.name.to_string(), function.name.span());
        let key = file.file_stem().unwrap_or_default().to_string_lossy();
        let (body, end) = (function.body.span(), function.body.span().end());
        // A macro that is given the name has the body somewhere else.
        let is_in_place = body.file() == span.file() && (span.line()..span.line() + 3).contains(&body.line());
        let is_associated = file.with_extension("associated").exists();
        // No test can be put after a harness in an `impl`.
        let is_in_place = is_in_place && !is_associated;
        let description = [
            ("name", name.trim_start_matches("r#").to_owned()),
            ("key", key.to_string()),
            ("file", span.file()),
            ("line", span.line().to_string()),
            ("end", if is_in_place { format!("{} {}", end.line(), end.column()) } else { String::new() }),
            ("is_async", function.is_async.to_string()),
            ("should_panic", self.should_panic.to_string()),
            ("refusal", refusal.to_owned()),
        ];
        let description = description.map(|(key, value)| format!("{key} {value}\n")).concat();
        let callee = code_at(span, if is_associated { "Self::#0" } else { "#0" }, &[function.name.clone().into()]);
        let call = match (function.is_async, self.schedule.clone()) {
            (false, _) => code_at(span, "#0()", &[callee]),
            (true, None) => code_at(span, "__kani::block_on(#0())", &[callee]),
            (true, Some(schedule)) => code_at(span, "__kani::block_on_with_spawn(#0(), #1)", &[callee, schedule]),
        };
        let unwind = self.unwind.clone().map_or(code("0", &[]), |bound| code("(#0) as usize + 1", &[bound]));
        let template = "#[used]
            static __SURETY_HARNESS: __kani::internal::Harness =
                __kani::internal::Harness::new(__surety_entry, #0, #1, __kani::internal::std::include!(#2));";
        let record = code_at(span, template, &[unwind, string(&description), string(&file.to_string_lossy())]);
        let template = if is_associated {
            // A static cannot name `Self`, so it finds the function that does by its symbol.
            let symbol = format!("__surety_entry_{}", key.replace('-', "_"));
            format!(
                "#[unsafe(no_mangle)] fn {symbol}() {{
                    unsafe extern \"Rust\" {{ safe fn {symbol}(); }}
                    fn __surety_entry() {{ __kani::internal::begin(); {symbol}() }}
                    #1
                    let _ = unsafe {{ #0 }};
                }}"
            )
        } else {
            "const #2: () = { fn __surety_entry() { __kani::internal::begin(); let _ = unsafe { #0 }; } #1 };".into()
        };
        // In an `impl`, rustc refuses the `_`. Surety tells by its place which harness to mark as associated.
        code_at(span, &template, &[call, record, code_at(body, "_", &[])])
    }
}

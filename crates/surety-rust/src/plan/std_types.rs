//! Recipes for the types of std.

use super::inputs::{Planner, Setting};
use super::recipe::{Form, Part, Position, Way};
use crate::model::{Bound, SCALARS, Ty};

/// Types that hold one value, with the expression that makes each.
const WRAPPERS: [(&str, &str); 19] = [
    ("boxed::Box", "std::boxed::Box::new($0)"),
    ("cell::Cell", "std::cell::Cell::new($0)"),
    ("cell::RefCell", "std::cell::RefCell::new($0)"),
    ("cell::UnsafeCell", "std::cell::UnsafeCell::new($0)"),
    ("sync::Mutex", "std::sync::Mutex::new($0)"),
    ("sync::RwLock", "std::sync::RwLock::new($0)"),
    ("mem::ManuallyDrop", "std::mem::ManuallyDrop::new($0)"),
    ("mem::MaybeUninit", "std::mem::MaybeUninit::new($0)"),
    ("num::Wrapping", "std::num::Wrapping($0)"),
    ("num::Saturating", "std::num::Saturating($0)"),
    ("cmp::Reverse", "std::cmp::Reverse($0)"),
    ("ops::RangeFrom", "($0..)"),
    ("ops::RangeTo", "(..$0)"),
    ("ops::RangeToInclusive", "(..=$0)"),
    ("io::Cursor", "std::io::Cursor::new($0)"),
    ("io::BufReader", "std::io::BufReader::new($0)"),
    ("io::BufWriter", "std::io::BufWriter::new($0)"),
    ("pin::Pin", "std::pin::Pin::new($0)"),
    ("panic::AssertUnwindSafe", "std::panic::AssertUnwindSafe($0)"),
];

/// Types whose values, or a telling few of them, can be listed.
const LISTED: [(&str, &[&str]); 12] = [
    ("cmp::Ordering", &["std::cmp::Ordering::Equal", "std::cmp::Ordering::Less", "std::cmp::Ordering::Greater"]),
    ("fmt::Alignment", &["std::fmt::Alignment::Left", "std::fmt::Alignment::Right", "std::fmt::Alignment::Center"]),
    ("convert::Infallible", &[]),
    ("fmt::Error", &["std::fmt::Error"]),
    ("ops::RangeFull", &["(..)"]),
    ("marker::PhantomData", &["std::marker::PhantomData~"]),
    ("marker::PhantomPinned", &["std::marker::PhantomPinned"]),
    ("hash::DefaultHasher", &["std::hash::DefaultHasher::new()"]),
    ("hash::RandomState", &["std::hash::RandomState::new()"]),
    ("io::Sink", &["std::io::sink()"]),
    ("num::TryFromIntError", &["<u8 as std::convert::TryFrom<i8>>::try_from(-1).unwrap_err()"]),
    ("str::ParseBoolError", &["\"\".parse::<bool>().unwrap_err()"]),
];

const ERROR_KINDS: [&str; 6] = ["Other", "UnexpectedEof", "Interrupted", "WouldBlock", "InvalidData", "NotFound"];

impl Planner<'_> {
    /// A type of std, or a reference to one that is unsized.
    pub(super) fn std_way(&mut self, ty: &Ty, setting: Setting) -> Result<(Way, Option<String>), String> {
        let (path, arguments) = ty.referent().as_std().ok_or_else(|| self.no_generator(ty))?;
        if let ("boxed::Box" | "rc::Rc" | "sync::Arc", [Ty::Dynamic(bounds)]) = (path, arguments) {
            return match bounds.iter().find(|bound| bound.as_function().is_some()) {
                Some(bound) => self.closure(path, bound, setting),
                None => self.dynamic(bounds, setting, &|ty| Ty::std(path, [ty])),
            };
        }
        let note = shortfall(path).map(str::to_owned);
        Ok((self.std_forms(ty, path, arguments, setting)?, note))
    }

    fn std_forms(&mut self, ty: &Ty, path: &str, arguments: &[Ty], setting: Setting) -> Result<Way, String> {
        if let Some((_, values)) = LISTED.iter().find(|(listed, _)| *listed == path) {
            return Ok(Way::one_of(values.iter().map(|value| Form::new(*value, []))));
        }
        let primitive = Ty::Primitive;
        let std = |path| Ty::std(path, []);
        let many = setting.at_least(2);
        let mut form = |text: &str, types: &[Ty]| {
            let position = if text.starts_with("$0.") { Position::Receiver } else { Position::Inherited };
            let parts = types.iter().map(|ty| self.part(ty, setting, position));
            Ok::<_, String>(Form::new(text, parts.collect::<Result<Vec<_>, _>>()?))
        };
        let one = std::slice::from_ref;
        let forms = match (path, arguments) {
            ("string::String", _) => return Ok(Way::Text),
            ("vec::Vec", [element]) => return Ok(Way::Sequence(self.recipe(element, many)?)),
            ("option::Option", [inner]) => {
                vec![form("std::option::Option::None~", &[])?, form("std::option::Option::Some($0)", one(inner))?]
            }
            ("result::Result", [value, error]) => {
                vec![
                    form("std::result::Result::Ok~($0)", one(value))?,
                    form("std::result::Result::Err~($0)", one(error))?,
                ]
            }
            ("boxed::Box" | "rc::Rc" | "sync::Arc", [inner]) if inner.is_unsized() => {
                let owned =
                    if let Ty::Slice(element) = inner { (**element).clone().vec() } else { inner.clone().shared() };
                let part = self.part(&owned, setting, Position::Exact)?;
                let unique = Form::new("@0::from($0)", [part]).with_types([ty.clone()]);
                if path == "boxed::Box" { vec![unique] } else { with_sharing(path, unique) }
            }
            ("rc::Rc" | "sync::Arc", [inner]) => {
                with_sharing(path, form(&format!("std::{path}::new($0)"), one(inner))?)
            }
            ("cell::OnceCell" | "sync::OnceLock", [inner]) => {
                vec![form(&format!("std::{path}~::new()"), &[])?, form(&format!("std::{path}~::from($0)"), one(inner))?]
            }
            ("borrow::Cow", [inner]) => {
                let owned = Ty::Projection { of: Box::new(inner.clone()), through: None, name: "Owned".into() };
                let borrowed = form("std::borrow::Cow~::Borrowed($0)", &[inner.clone().shared()])?;
                vec![
                    borrowed,
                    form("std::borrow::Cow~::Owned($0)", one(if inner.is_unsized() { &owned } else { inner }))?,
                ]
            }
            ("ops::Range", [end]) => vec![form("($0..$1)", &[end.clone(), end.clone()])?],
            ("ops::RangeInclusive", [end]) => {
                let mut forms = vec![form("($0..=$1)", &[end.clone(), end.clone()])?];
                if end.is_integer() || *end == primitive("char") {
                    let exhausted = form("{ let mut range = $0..=$0; range.next(); range }", one(end))?;
                    forms.push(placed(exhausted, Position::Exact));
                }
                forms
            }
            ("ops::Bound", [end]) => vec![
                form("std::ops::Bound~::Unbounded", &[])?,
                form("std::ops::Bound::Included($0)", one(end))?,
                form("std::ops::Bound::Excluded($0)", one(end))?,
            ],
            ("ops::ControlFlow", [stop, rest @ ..]) => vec![
                form("std::ops::ControlFlow~::Continue($0)", one(rest.first().unwrap_or(&Ty::UNIT)))?,
                form("std::ops::ControlFlow~::Break($0)", one(stop))?,
            ],
            ("num::NonZero", [integer]) => {
                vec![
                    form("std::num::NonZero::new($0).unwrap()", one(integer))?
                        .with_code("rt::some(std::num::NonZero::new($0))"),
                ]
            }
            ("time::Duration", _) => {
                let duration = form("std::time::Duration::new($0, $1)", &[primitive("u64"), primitive("u32")])?;
                vec![typed(duration).with_code("{ rt::assume($1 < 1_000_000_000); std::time::Duration::new($0, $1) }")]
            }
            ("time::SystemTime", _) => {
                let after = form("(std::time::UNIX_EPOCH + $0)", &[std("time::Duration")])?;
                return Ok(Way::each_of([after, form("(std::time::UNIX_EPOCH - $0)", &[std("time::Duration")])?]));
            }
            ("net::Ipv4Addr", _) => vec![typed(form("std::net::Ipv4Addr::new($0, $1, $2, $3)", &[Ty::U8; 4])?)],
            ("net::Ipv6Addr", _) => {
                vec![typed(form(
                    "std::net::Ipv6Addr::new($0, $1, $2, $3, $4, $5, $6, $7)",
                    &vec![primitive("u16"); 8],
                )?)]
            }
            ("net::SocketAddrV4", _) => {
                vec![typed(form("std::net::SocketAddrV4::new($0, $1)", &[std("net::Ipv4Addr"), primitive("u16")])?)]
            }
            ("net::SocketAddrV6", _) => {
                let types = [std("net::Ipv6Addr"), primitive("u16"), primitive("u32"), primitive("u32")];
                vec![typed(form("std::net::SocketAddrV6::new($0, $1, $2, $3)", &types)?)]
            }
            ("net::IpAddr", _) => vec![
                form("std::net::IpAddr::V4($0)", &[std("net::Ipv4Addr")])?,
                form("std::net::IpAddr::V6($0)", &[std("net::Ipv6Addr")])?,
            ],
            ("net::SocketAddr", _) => vec![
                form("std::net::SocketAddr::V4($0)", &[std("net::SocketAddrV4")])?,
                form("std::net::SocketAddr::V6($0)", &[std("net::SocketAddrV6")])?,
            ],
            ("path::Path" | "ffi::OsStr", _) => vec![form(&format!("std::{path}::new($0)"), &[Ty::STR.shared()])?],
            ("path::PathBuf" | "ffi::OsString", _) => {
                vec![form(&format!("std::{path}::from($0)"), &[Ty::STR.shared()])?]
            }
            ("ffi::CString", _) => {
                vec![placed(form("std::ffi::CString::new($0).unwrap()", &[Ty::U8.vec()])?, Position::Exact)]
            }
            ("ffi::CStr", _) => {
                vec![typed(form("std::ffi::CStr::from_bytes_with_nul($0).unwrap()", &[Ty::U8.slice().shared()])?)]
            }
            ("str::Chars", _) => vec![form("$0.chars()", &[Ty::STR.shared()])?],
            ("str::CharIndices", _) => vec![form("$0.char_indices()", &[Ty::STR.shared()])?],
            ("str::Bytes", _) => vec![form("$0.bytes()", &[Ty::STR.shared()])?],
            ("slice::Iter", [element]) => vec![form("$0.iter()", &[element.clone().slice().shared()])?],
            ("vec::IntoIter", [element]) => vec![form("$0.into_iter()", &[element.clone().vec()])?],
            ("iter::Peekable", [inner]) => vec![form("$0.peekable()", one(inner))?],
            ("alloc::Layout", _) => vec![typed(form(
                "std::alloc::Layout::from_size_align($0, $1).unwrap()",
                &[primitive("usize"), primitive("usize")],
            )?)],
            ("io::SeekFrom", _) => vec![
                typed(form("std::io::SeekFrom::Start($0)", &[primitive("u64")])?),
                typed(form("std::io::SeekFrom::End($0)", &[primitive("i64")])?),
                typed(form("std::io::SeekFrom::Current($0)", &[primitive("i64")])?),
            ],
            ("io::ErrorKind", _) => {
                return Ok(Way::each_of(ERROR_KINDS.map(|kind| Form::new(format!("std::io::ErrorKind::{kind}"), []))));
            }
            ("io::Error", _) => vec![form("std::io::Error::from($0)", &[std("io::ErrorKind")])?],
            ("num::ParseIntError", _) => {
                return Ok(samples("$.parse::<i8>()", &["\"\"", "\"x\"", "\"200\"", "\"-200\""]));
            }
            ("num::ParseFloatError", _) => return Ok(samples("$.parse::<f64>()", &["\"\"", "\"x\""])),
            ("str::Utf8Error", _) => return Ok(samples("std::str::from_utf8(&$)", &["[0xff]", "[b'a', 0xc3]"])),
            ("string::FromUtf8Error", _) => {
                vec![typed(form("std::string::String::from_utf8($0).unwrap_err()", &[Ty::U8.vec()])?)]
            }
            ("collections::VecDeque", [element]) => return self.deque(element, many),
            ("collections::HashMap" | "collections::BTreeMap", [key, value, ..]) => {
                vec![self.collection(path, &Ty::Tuple(vec![key.clone(), value.clone()]), arguments.len() > 2, many)?]
            }
            (
                "collections::HashSet"
                | "collections::BTreeSet"
                | "collections::BinaryHeap"
                | "collections::LinkedList",
                [element, ..],
            ) => {
                vec![self.collection(path, element, arguments.len() > 1, many)?]
            }
            _ if path.starts_with("ffi::c_") => return Ok(Way::Opaque),
            _ => {
                let atomic = path.strip_prefix("sync::atomic::Atomic").map(str::to_lowercase);
                match (
                    SCALARS.iter().find(|it| Some(**it) == atomic.as_deref()),
                    WRAPPERS.iter().find(|it| it.0 == path),
                ) {
                    (Some(scalar), _) => vec![typed(form(&format!("std::{path}::new($0)"), &[primitive(scalar)])?)],
                    (_, Some((_, text))) if arguments.len() == 1 => vec![form(text, arguments)?],
                    _ => return Err(self.no_generator(ty)),
                }
            }
        };
        Ok(Way::one_of(forms))
    }

    fn collection(&mut self, path: &str, element: &Ty, has_hasher: bool, setting: Setting) -> Result<Form, String> {
        let elements = self.part(&element.clone().vec(), setting, Position::Elements)?;
        let text = if has_hasher { "$0.into_iter().collect::<#0~>()" } else { "#0~::from($0)" };
        Ok(Form::new(text, [elements]).with_code("$0.into_iter().collect()").with_types([Ty::std(path, [])]))
    }

    /// Where a deque wraps round in its buffer shows through `as_slices`, so that is varied too.
    fn deque(&mut self, element: &Ty, setting: Setting) -> Result<Way, String> {
        let elements = self.part(&element.clone().vec(), setting, Position::Inferred)?;
        let whole = "std::collections::VecDeque~::from($0)";
        let turn = Part { recipe: self.size(&Ty::Primitive("usize"), None)?, ..elements };
        let turned = format!("{{ let mut deque = {whole}; deque.rotate_left($1); deque }}");
        Ok(Way::each_of([Form::new(whole, [elements]), Form::new(turned, [elements, turn])]))
    }

    /// A closure behind a pointer. It returns one value, since one that changed its mind could break its caller's
    /// contract, as an inconsistent comparison does.
    fn closure(&mut self, pointer: &str, bound: &Bound, setting: Setting) -> Result<(Way, Option<String>), String> {
        let inputs = bound.as_function().unwrap_or_default();
        let output = &bound.binding("Output").cloned().unwrap_or(Ty::UNIT);
        let result = Part { is_static: true, ..self.part(output, setting.at_least(2), Position::Exact)? };
        let parameters = (0..inputs.len()).map(|index| format!("_: #{index}")).collect::<Vec<_>>().join(", ");
        let body = match bound.name.in_std() {
            Some("ops::FnOnce") => "$0",
            _ => "std::clone::Clone::clone(&$0)",
        };
        let form = Form::new(format!("std::{pointer}::new(|{parameters}| $0)"), [result])
            .with_code(format!("std::{pointer}::new(move |{parameters}| {body})"))
            .with_types(inputs.to_vec());
        let note = (*output != Ty::UNIT).then(|| "a closure returns the same value on every call".to_owned());
        let forms = if pointer == "boxed::Box" { vec![form] } else { with_sharing(pointer, form) };
        Ok((Way::one_of(forms.into_iter().map(|form| Form { is_coerced: true, ..form })), note))
    }
}

/// How the values that are made of a type fall short of all that there are.
fn shortfall(path: &str) -> Option<&'static str> {
    Some(match path {
        "vec::Vec" | "string::String" => "collections and strings have no spare capacity",
        "path::Path" | "path::PathBuf" | "ffi::OsStr" | "ffi::OsString" => "paths and OS strings are UTF-8",
        "io::Error" | "io::ErrorKind" => "I/O errors are of a few common kinds",
        "io::Cursor" => "cursors start at the beginning",
        "str::CharIndices" | "iter::Peekable" | "io::BufReader" | "io::BufWriter" | "hash::DefaultHasher" => {
            "iterators, buffers and hashers of std are not yet used"
        }
        "str::Utf8Error" | "num::ParseIntError" | "num::ParseFloatError" => {
            "errors of std come from a few sample inputs"
        }
        "rc::Rc" | "sync::Arc" => {
            "an `Rc` or `Arc` has at most one other owner and one `Weak`, and neither is an input"
        }
        "cell::RefCell" | "sync::Mutex" | "sync::RwLock" => {
            "no cell or lock is borrowed, held or poisoned on entry, or shared by two inputs"
        }
        _ if path.starts_with("cell::") || path.starts_with("sync::") => "no cell is shared by two inputs",
        _ => return None,
    })
}

/// An `Rc` or `Arc` alone, with another owner, with a `Weak`, and with both. They decide what `get_mut` and
/// `try_unwrap` do.
fn with_sharing(path: &str, unique: Form) -> Vec<Form> {
    let shared = [&["clone"][..], &["downgrade"], &["clone", "downgrade"]].map(|calls| {
        let others: String =
            calls.iter().map(|call| format!("std::mem::forget(std::{path}::{call}(&shared)); ")).collect();
        let around = |value: &str| format!("{{ let shared = {value}; {others}shared }}");
        Form { code: around(&unique.code), text: around(&unique.text), ..unique.clone() }
    });
    [unique].into_iter().chain(shared).collect()
}

/// For a form that is a call of a function with no generics.
fn typed(form: Form) -> Form {
    placed(form, Position::Coerced)
}

fn placed(mut form: Form, position: Position) -> Form {
    form.parts.iter_mut().for_each(|part| part.position = position);
    form
}

/// The errors that an expression gives with each input in place of its `$`.
fn samples(expression: &str, inputs: &[&str]) -> Way {
    Way::each_of(inputs.iter().map(|input| Form::new(expression.replace('$', input) + ".unwrap_err()", [])))
}

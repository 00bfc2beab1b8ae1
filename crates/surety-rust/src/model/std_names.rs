//! One spelling for each item of std that is known here by name.

/// The items that every module sees.
const PRELUDE: &str = "option::Option result::Result vec::Vec string::String boxed::Box string::ToString \
    borrow::ToOwned clone::Clone marker::Copy marker::Send marker::Sync marker::Sized marker::Unpin ops::Drop ops::Fn \
    ops::FnMut ops::FnOnce cmp::PartialEq cmp::PartialOrd cmp::Eq cmp::Ord convert::AsRef convert::AsMut convert::Into \
    convert::From convert::TryFrom convert::TryInto default::Default iter::Iterator iter::IntoIterator iter::Extend \
    iter::DoubleEndedIterator iter::ExactSizeIterator iter::FromIterator";

/// The items that a glob import of their module is known to bring.
const OTHERS: &str = "collections::HashMap collections::HashSet collections::BTreeMap collections::BTreeSet \
    collections::VecDeque collections::BinaryHeap collections::LinkedList cell::Cell cell::RefCell rc::Rc sync::Arc \
    sync::Mutex sync::RwLock borrow::Cow borrow::Borrow borrow::BorrowMut cmp::Ordering cmp::Reverse time::Duration \
    time::SystemTime fmt::Display fmt::Debug fmt::Formatter fmt::Result fmt::Error fmt::Write hash::Hash hash::Hasher \
    io::Read io::Write io::BufRead io::Seek io::Cursor io::Error io::ErrorKind io::Result str::FromStr str::Chars \
    net::IpAddr net::Ipv4Addr net::Ipv6Addr net::SocketAddr num::Wrapping num::NonZero num::ParseIntError path::Path \
    path::PathBuf marker::PhantomData iter::Sum iter::Product iter::FusedIterator ops::Range ops::RangeInclusive \
    ops::RangeFrom ops::RangeTo ops::RangeBounds ops::Bound ops::Deref ops::DerefMut ops::Index ops::IndexMut ops::Neg \
    ops::Not";

pub(crate) const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// The path of a name in the prelude.
pub(super) fn in_prelude(name: &str) -> Option<String> {
    PRELUDE.split(' ').find(|path| last_segment(path) == name).map(|path| format!("std::{path}"))
}

/// The path of `name`, if a glob import of `module` is known to bring it.
pub(super) fn in_glob(module: &str, name: &str) -> Option<String> {
    let path = canonical(&format!("{module}::{name}"));
    let within = path.strip_prefix("std::")?;
    let is_operator =
        within.strip_prefix("ops::").is_some_and(|name| OPERATORS.contains(&name.trim_end_matches("Assign")));
    (is_operator || PRELUDE.split(' ').chain(OTHERS.split(' ')).any(|known| known == within)).then_some(path)
}

/// Picks one path for an item that std offers under several.
pub(super) fn canonical(path: &str) -> String {
    let segments: Vec<&str> = path.split("::").collect();
    let ["std" | "core" | "alloc", within @ ..] = &segments[..] else { return path.to_owned() };
    match *within {
        ["collections", _, name @ ("DefaultHasher" | "RandomState")] => format!("std::hash::{name}"),
        ["collections", _, name] if OTHERS.split(' ').any(|known| known == format!("collections::{name}")) => {
            format!("std::collections::{name}")
        }
        ["io", "prelude", name] => format!("std::io::{name}"),
        ["os", "raw", name] => format!("std::ffi::{name}"),
        ["prelude", _, name] => in_prelude(name).unwrap_or_else(|| path.to_owned()),
        _ => [&["std"], within].concat().join("::"),
    }
}

pub(crate) fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

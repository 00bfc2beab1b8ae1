//! Presents C functions as a Rust file, so that one set of conventions and one language of adapters serves both.

use std::collections::{BTreeMap, HashMap, HashSet};
use surety_clang::side::{Function, Global, Interface, Record, Type, address_symbol, shim_symbol};
use surety_rust::pair::{GLOBAL_ACCESSOR, identifier};

/// Names that mean something else in the generated code.
const TAKEN: &str = "self Self super crate _ std rt Make Some None Ok Err Option Result Vec String Box bool char str \
                     u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

#[derive(Default)]
pub struct Bindings {
    /// The text of each namespace.
    modules: BTreeMap<String, String>,
    type_names: HashSet<String>,
    /// For each seam, the statement that answers a call from C.
    seams: Vec<String>,
    /// How C declares each function.
    pub declarations: HashMap<String, String>,
}

/// Binds the things of one file.
struct Binder<'a> {
    bindings: &'a mut Bindings,
    records: &'a [Record],
    names: HashMap<usize, String>,
}

/// Why a function cannot be called through bindings.
pub fn obstacle(function: &Function) -> Option<&'static str> {
    let mut types = function.parameters.iter().map(|parameter| &parameter.1).chain([&function.result]);
    match () {
        () if function.is_variadic => Some("it is variadic"),
        () if types.any(|ty| *ty == Type::Other) => Some("it takes or gives a type that Rust lacks"),
        () => None,
    }
}

impl Bindings {
    pub fn add(&mut self, interface: &Interface, functions: &[&Function], globals: &[&Global]) {
        let mut binder = Binder { bindings: self, records: &interface.records, names: HashMap::new() };
        functions.iter().for_each(|function| binder.function(function));
        globals.iter().for_each(|global| binder.global(global));
    }

    /// Seams are numbered in the order that they are added. Each gets a function whose body the pair then sets aside.
    pub fn add_seam(&mut self, interface: &Interface, function: &Function) {
        Binder { bindings: self, records: &interface.records, names: HashMap::new() }.seam(function);
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        if !self.seams.is_empty() {
            let arms: String =
                self.seams.iter().enumerate().map(|(number, it)| format!("{number} => {it},\n")).collect();
            text += &format!(
                "#[no_mangle]\nunsafe extern \"C\" fn __surety_seam(number: u32, result: *mut u8, arguments: *const *const u8) \
                 {{\nmatch number {{\n{arms}_ => {{}}\n}}\n}}\n"
            );
        }
        let mut open: Vec<&str> = Vec::new();
        for (path, items) in &self.modules {
            let wanted: Vec<&str> = path.split(' ').filter(|segment| !segment.is_empty()).collect();
            let shared = open.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
            text += &"}\n".repeat(open.len() - shared);
            text.extend(wanted[shared..].iter().map(|segment| format!("pub mod {} {{\n", name(segment))));
            text += items;
            open = wanted;
        }
        text + &"}\n".repeat(open.len())
    }

    fn push(&mut self, namespace: &str, item: String) {
        // A space sorts before every character of a name, which keeps a namespace beside those within it.
        *self.modules.entry(namespace.replace("::", " ")).or_default() += &item;
    }
}

impl Binder<'_> {
    fn function(&mut self, function: &Function) {
        let (namespace, own_name) = function.name.rsplit_once("::").unwrap_or(("", &function.name));
        let (mut declared, mut addresses) = (Vec::new(), String::new());
        for (parameter, ty) in &function.parameters {
            declared.push(format!("{}: {}", name(parameter), self.ty(ty)));
            addresses += &format!(", &raw const {} as _", name(parameter));
        }
        let result = self.result(function);
        let (shim, slots) = (shim_symbol(function), ", _: *const u8".repeat(declared.len()));
        let item = format!(
            "pub unsafe fn {}({}) -> {result} {{\n    \
             unsafe extern \"C\" {{ fn {shim}(_: *mut u8{slots}); }}\n    \
             let mut __result = std::mem::MaybeUninit::<{result}>::uninit();\n    \
             {shim}(&raw mut __result as _{addresses});\n    \
             __result.assume_init()\n}}\n",
            name(own_name),
            declared.join(", "),
        );
        self.bindings.push(namespace, item);
        self.bindings.declarations.insert(function.name.clone(), function.declaration.clone());
    }

    fn seam(&mut self, function: &Function) {
        let (mut declared, mut arguments) = (String::new(), String::new());
        for (index, (parameter, ty)) in function.parameters.iter().enumerate() {
            let ty = self.ty(ty);
            declared += &format!("{}: {ty}, ", name(parameter));
            arguments += &format!("(*arguments.add({index}) as *const {ty}).read(), ");
        }
        let (own_name, result) = (name(&function.name), self.result(function));
        self.bindings.push("", format!("pub fn {own_name}({declared}) -> {result} {{ unreachable!() }}\n"));
        self.bindings.seams.push(format!("(result as *mut {result}).write(crate::{own_name}({arguments}))"));
    }

    fn result(&mut self, function: &Function) -> String {
        if function.result == Type::Void { "()".to_owned() } else { self.ty(&function.result) }
    }

    fn global(&mut self, global: &Global) {
        let (ty, symbol) = (self.ty(&global.ty), address_symbol(global));
        let item = format!(
            "pub fn {GLOBAL_ACCESSOR}{}() -> *mut {ty} {{\n    \
             unsafe extern \"C\" {{ fn {symbol}() -> *mut {ty}; }}\n    unsafe {{ {symbol}() }}\n}}\n",
            global.name
        );
        self.bindings.push("", item);
    }

    fn ty(&mut self, ty: &Type) -> String {
        let integer = |bits: u64, is_signed| format!("{}{bits}", if is_signed { 'i' } else { 'u' });
        match *ty {
            Type::Void | Type::Other => "std::ffi::c_void".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Char { is_signed } => integer(8, is_signed),
            Type::Size => "usize".to_owned(),
            Type::Integer { bits, is_signed } => integer(bits, is_signed),
            Type::Float { bits } => format!("f{bits}"),
            Type::Pointer { is_const, ref to, .. } => {
                let pointee =
                    if matches!(**to, Type::Char { .. }) { "std::ffi::c_char".to_owned() } else { self.ty(to) };
                format!("*{} {pointee}", if is_const { "const" } else { "mut" })
            }
            Type::Array(ref element, length) => format!("[{}; {length}]", self.ty(element)),
            Type::Record(number) => format!("crate::{}", self.record(number)),
        }
    }

    /// One that `repr(C)` would lay out differently gets bytes that no input can be made of.
    fn record(&mut self, number: usize) -> String {
        if let Some(name) = self.names.get(&number) {
            return name.clone();
        }
        let record = &self.records[number];
        let mut own_name = name(&record.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        while !self.bindings.type_names.insert(own_name.clone()) {
            own_name.push('_');
        }
        self.names.insert(number, own_name.clone());
        let (alignment, fields) = match record.fields.as_ref().filter(|_| self.layout(&Type::Record(number)).is_some())
        {
            Some(fields) => {
                ("", fields.iter().map(|it| format!("pub {}: {}, ", name(&it.name), self.ty(&it.ty))).collect())
            }
            None => {
                (", align(16)", format!("pub opaque: std::mem::MaybeUninit<[*const u8; {}]>", record.bytes.div_ceil(8)))
            }
        };
        self.bindings
            .push("", format!("#[repr(C{alignment})]\n#[derive(Clone, Copy)]\npub struct {own_name} {{ {fields} }}\n"));
        own_name
    }

    /// The size and alignment under `repr(C)`, if those and every offset are as in C.
    fn layout(&self, ty: &Type) -> Option<(u64, u64)> {
        let scalar = |bytes| Some((bytes, bytes));
        match ty {
            Type::Void | Type::Other => None,
            Type::Bool | Type::Char { .. } => scalar(1),
            Type::Integer { bits, .. } | Type::Float { bits } => scalar(bits / 8),
            Type::Size | Type::Pointer { .. } => scalar(size_of::<usize>() as u64),
            Type::Array(element, length) => self.layout(element).map(|(size, alignment)| (size * length, alignment)),
            Type::Record(number) => {
                let (record, mut end, mut alignment) = (&self.records[*number], 0u64, 1);
                for field in record.fields.as_ref()? {
                    let (size, own) = self.layout(&field.ty).filter(|it| end.next_multiple_of(it.1) == field.offset)?;
                    (end, alignment) = (field.offset + size, alignment.max(own));
                }
                (end.next_multiple_of(alignment) == record.bytes).then_some((record.bytes, alignment))
            }
        }
    }
}

fn name(in_c: &str) -> String {
    if TAKEN.split(' ').any(|taken| taken == in_c) { format!("{in_c}_") } else { identifier(in_c) }
}

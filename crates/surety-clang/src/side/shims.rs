//! The source that is appended to a file, through which its functions are called and its globals found.

use super::{Function, Global, Interface, Type};

pub(super) const PREFIX: &str = "__surety_shim_";
pub(super) const STAND_IN: &str = "__surety_stand_in_";

/// It becomes whatever type a parameter has.
const CPP_ARGUMENT: &str = "struct __surety_argument {\n  void *address;\n  \
                            template <class T> operator T &() const { return *static_cast<T *>(address); }\n};\n";

/// The function that takes the address of the result, and then that of each argument.
pub fn shim_symbol(function: &Function) -> String {
    format!("{PREFIX}call_{}", function.name.replace("::", "_0_"))
}

/// The function that gives the address of a global.
pub fn address_symbol(global: &Global) -> String {
    format!("{PREFIX}address_{}", global.name.replace("::", "_0_"))
}

pub(super) fn write(is_cpp: bool, interface: &Interface, functions: &[&Function], globals: &[&Global]) -> String {
    // With no name for their file, the shims are no place in the user's code.
    let mut text = "#line 1 \"/usr/include/surety\"\n".to_owned();
    let linkage = if is_cpp { "extern \"C\" " } else { "" };
    text.extend(is_cpp.then_some(CPP_ARGUMENT));
    for function in functions {
        let parameters = (0..function.parameters.len()).map(|index| format!(", void *__argument{index}"));
        let body = body(is_cpp, interface, function);
        text += &format!(
            "{linkage}void {}(void *__result{}) {{ {body} }}\n",
            shim_symbol(function),
            parameters.collect::<String>()
        );
    }
    for global in globals {
        text += &format!("{linkage}void *{}(void) {{ return (void *)&{}; }}\n", address_symbol(global), global.name);
    }
    text
}

/// For each seam, with its number, a function of the same type that hands its calls on.
pub(super) fn stand_ins<'f>(interface: &Interface, seams: impl Iterator<Item = (usize, &'f Function)>) -> String {
    let stand_in = |(number, function): (usize, &Function)| {
        let parameters = function.parameters.iter().enumerate();
        let declared =
            parameters.clone().map(|(index, it)| format!("{} __argument{index}", spelling(interface, &it.1)));
        let addresses: String = parameters.map(|(index, _)| format!("&__argument{index}, ")).collect();
        let (result, variable, ending) = match &function.result {
            Type::Void => ("void".to_owned(), "char".to_owned(), ""),
            ty => (spelling(interface, ty), spelling(interface, ty), "return __result;"),
        };
        format!(
            "void __surety_seam(unsigned, void *, void **);\n\
             __attribute__((used)) static {result} {STAND_IN}{}({}) {{\n  \
             {variable} __result;\n  void *__arguments[] = {{{addresses}0}};\n  \
             __surety_seam({number}, &__result, __arguments);\n  {ending}\n}}\n",
            function.name,
            declared.collect::<Vec<_>>().join(", "),
        )
    };
    seams.map(stand_in).collect()
}

fn body(is_cpp: bool, interface: &Interface, function: &Function) -> String {
    let argument = |(index, (_, ty)): (usize, &(String, Type))| match ty {
        Type::Pointer { is_reference: true, .. } => format!("__surety_argument{{*(void **)__argument{index}}}"),
        _ if is_cpp => format!("__surety_argument{{__argument{index}}}"),
        _ => format!("*({} *)__argument{index}", spelling(interface, ty)),
    };
    let arguments: Vec<String> = function.parameters.iter().enumerate().map(argument).collect();
    // The brackets keep a macro of the same name from being expanded.
    let call = format!("({})({})", function.name, arguments.join(", "));
    let is_reference = matches!(function.result, Type::Pointer { is_reference: true, .. });
    match function.result {
        Type::Void => format!("{call};"),
        _ if is_cpp => {
            let value = if is_reference { format!("&{call}") } else { call };
            format!("auto __value = {value}; *static_cast<decltype(__value) *>(__result) = __value;")
        }
        Type::Record(_) => {
            format!("__auto_type __value = {call}; __builtin_memcpy(__result, &__value, sizeof __value);")
        }
        _ => format!("*({} *)__result = ({0}){call};", spelling(interface, &function.result)),
    }
}

/// A type of C that converts to the one described, and has its representation.
fn spelling(interface: &Interface, ty: &Type) -> String {
    let integer = |bits, is_signed| {
        let name = match bits {
            8 => "char",
            16 => "short",
            32 => "int",
            64 => "long long",
            _ => "__int128",
        };
        format!("{} {name}", if is_signed { "signed" } else { "unsigned" })
    };
    match *ty {
        Type::Bool => "_Bool".to_owned(),
        Type::Char { is_signed } => integer(8, is_signed),
        Type::Size => "__SIZE_TYPE__".to_owned(),
        Type::Integer { bits, is_signed } => integer(bits, is_signed),
        Type::Float { bits } => if bits == 32 { "float" } else { "double" }.to_owned(),
        Type::Record(number) => interface.records[number].spelling.clone().unwrap_or_default(),
        Type::Void | Type::Pointer { .. } | Type::Array(..) | Type::Other => "void *".to_owned(),
    }
}

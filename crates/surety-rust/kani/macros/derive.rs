//! The derives of `Arbitrary`, `BoundedArbitrary` and `Invariant`.

use crate::function::Attribute;
use crate::tokens::{
    Tokens, code, error, flatten, inside, is_punct, is_word, position_outside_angles, split_generics, split_list,
    stream,
};
use proc_macro::{Delimiter, Literal, TokenStream, TokenTree};

/// A struct, an enum or a union.
pub struct Type {
    name: TokenTree,
    is_union: bool,
    /// Each without its default.
    parameters: Vec<Tokens>,
    where_clause: Tokens,
    /// A struct has one, and a union has one for each field.
    variants: Vec<Variant>,
    /// From `safety_constraint` on the type itself.
    constraints: Vec<TokenStream>,
}

struct Variant {
    /// `Self`, or `Self::Name`.
    path: TokenStream,
    fields: Vec<Field>,
}

struct Field {
    /// A name or a number.
    member: TokenTree,
    ty: Tokens,
    is_bounded: bool,
    constraints: Vec<TokenStream>,
}

pub fn expand(item: TokenStream, derive: fn(&Type) -> Result<TokenStream, String>) -> TokenStream {
    let ty = Type::parse(&flatten(item)).ok_or_else(|| "this item cannot be read".to_owned());
    ty.and_then(|ty| derive(&ty)).unwrap_or_else(|problem| error(&problem, TokenStream::new()))
}

pub fn arbitrary(ty: &Type) -> Result<TokenStream, String> {
    let mut value = ty.any_value(|_| "__kani::any()");
    if ty.has_constraints() {
        let is_allowed = ty.all_hold(code("&__kani_value", &[]), |_| None);
        value = code("let __kani_value = #0; __kani::assume(#1); __kani_value", &[value, is_allowed]);
    }
    Ok(ty.implement("Arbitrary", "Arbitrary", code("fn any() -> Self { #0 }", &[value])))
}

pub fn bounded_arbitrary(ty: &Type) -> Result<TokenStream, String> {
    let value =
        ty.any_value(|field| if field.is_bounded { "__kani::bounded_any::<_, __N>()" } else { "__kani::any()" });
    let method = code("fn bounded_any<const __N: usize>() -> Self { #0 }", &[value]);
    Ok(ty.implement("BoundedArbitrary", "Arbitrary", method))
}

/// A field's constraint is added to the invariant of its type. A constraint on the whole stands alone.
pub fn invariant(ty: &Type) -> Result<TokenStream, String> {
    if ty.is_union {
        return Err("`Invariant` cannot be derived for a union".into());
    }
    let is_safe = |binding| ty.constraints.is_empty().then(|| code("__kani::Invariant::is_safe(#0)", &[binding]));
    let method = code(
        "fn is_safe(&self) -> bool { let __kani_value = self; #0 }",
        &[ty.all_hold(code("__kani_value", &[]), is_safe)],
    );
    Ok(ty.implement("Invariant", "Invariant", method))
}

impl Type {
    fn parse(tokens: &[TokenTree]) -> Option<Type> {
        let (attributes, tokens) = Attribute::split(tokens);
        let keyword =
            tokens.iter().position(|token| ["struct", "enum", "union"].iter().any(|it| is_word(token, it)))?;
        let (generics, rest) = split_generics(tokens.get(keyword + 2..)?);
        let (body, where_clause) = match rest {
            [before @ .., last] if inside(last, Delimiter::Brace).is_some() => (Some(last), before),
            [first, between @ .., _] if inside(first, Delimiter::Parenthesis).is_some() => (Some(first), between),
            _ => (None, rest.split_last()?.1),
        };
        let whole = |fields| Variant { path: code("Self", &[]), fields };
        let is_union = is_word(&tokens[keyword], "union");
        let variants = if is_word(&tokens[keyword], "enum") {
            variants(&flatten(inside(body?, Delimiter::Brace)?))?
        } else if is_union {
            fields(body)?.into_iter().map(|field| whole(vec![field])).collect()
        } else {
            vec![whole(fields(body)?)]
        };
        let without_default = |parameter: &[TokenTree]| {
            let (_, parameter) = Attribute::split(parameter);
            let end = position_outside_angles(parameter, |token| is_punct(token, '='));
            parameter[..end.unwrap_or(parameter.len())].to_vec()
        };
        Some(Type {
            name: tokens[keyword + 1].clone(),
            is_union,
            parameters: split_list(generics).into_iter().map(without_default).collect(),
            where_clause: where_clause.get(1..).unwrap_or_default().to_vec(),
            variants,
            constraints: constraints(&attributes),
        })
    }

    /// Each type parameter is asked to have the trait `bound`.
    fn implement(&self, name: &str, bound: &str, method: TokenStream) -> TokenStream {
        let (mut declared, mut arguments, mut bounds) = (TokenStream::new(), TokenStream::new(), TokenStream::new());
        for parameter in &self.parameters {
            let argument = match &parameter[..] {
                [quote, _, ..] if is_punct(quote, '\'') => stream(&parameter[..2]),
                [keyword, constant, ..] if is_word(keyword, "const") => constant.clone().into(),
                _ => {
                    bounds.extend(self.bounds(&parameter[0], name, bound));
                    stream(&parameter[..1])
                }
            };
            declared.extend(code("#0,", &[stream(parameter)]));
            arguments.extend(code("#0,", &[argument]));
        }
        let parts = [declared, self.name.clone().into(), arguments, bounds, stream(&self.where_clause), method];
        code(&format!("#[automatically_derived] impl<#0> __kani::{name} for #1<#2> where #3 #4 {{ #5 }}"), &parts)
    }

    /// A field that is bounded, or has an associated type, gets a bound of its own. The parameter may then need none.
    fn bounds(&self, parameter: &TokenTree, name: &str, bound: &str) -> TokenStream {
        let (mut bounds, mut is_covered, mut is_used) = (TokenStream::new(), false, false);
        for field in self.variants.iter().flat_map(|variant| &variant.fields) {
            let uses = uses(&field.ty, &parameter.to_string());
            let is_bounded = field.is_bounded && name == "BoundedArbitrary";
            let has_own_bound = uses.iter().any(|&is_associated| is_associated || is_bounded);
            is_used |= uses.contains(&false) && !is_bounded;
            is_covered |= has_own_bound;
            // A constraint on the whole asks for no field's invariant.
            if has_own_bound && (name != "Invariant" || self.constraints.is_empty()) {
                let bound = if is_bounded { name } else { bound };
                bounds.extend(code(&format!("#0: __kani::{bound},"), &[stream(&field.ty)]));
            }
        }
        if is_used || !is_covered {
            bounds.extend(code(&format!("#0: __kani::{bound},"), &[parameter.clone().into()]));
        }
        bounds
    }

    /// Any variant, with each field made by the code that `make` gives.
    fn any_value(&self, make: impl Fn(&Field) -> &'static str) -> TokenStream {
        let value = |variant: &Variant| {
            let field = |field: &Field| code(&format!("#0: {},", make(field)), &[field.member.clone().into()]);
            code("#0 { #1 }", &[variant.path.clone(), variant.fields.iter().map(field).collect()])
        };
        match &self.variants[..] {
            [] => code("__kani::internal::std::panic!(\"an enum with no variants has no value\")", &[]),
            [only] => value(only),
            [others @ .., last] => {
                let arm = |(index, variant)| code(&format!("{index} => #0,"), &[value(variant)]);
                let template = format!("match __kani::internal::choose({}) {{ #0 _ => #1 }}", self.variants.len());
                code(&template, &[others.iter().enumerate().map(arm).collect(), value(last)])
            }
        }
    }

    fn has_constraints(&self) -> bool {
        let mut fields = self.variants.iter().flat_map(|variant| &variant.fields);
        !self.constraints.is_empty() || fields.any(|field| !field.constraints.is_empty())
    }

    /// Whether the constraints hold of `reference`, and for each field the condition that `also` makes of its binding.
    fn all_hold(&self, reference: TokenStream, also: impl Fn(TokenStream) -> Option<TokenStream>) -> TokenStream {
        let arm = |variant: &Variant| {
            let (mut pattern, mut conditions) = (TokenStream::new(), self.constraints.clone());
            for field in &variant.fields {
                let binding = match &field.member {
                    TokenTree::Ident(_) => field.member.clone().into(),
                    number => code(&format!("__kani_field_{number}"), &[]),
                };
                pattern.extend(code("#0: ref #1,", &[field.member.clone().into(), binding.clone()]));
                conditions.extend(field.constraints.iter().cloned().chain(also(binding)));
            }
            let conditions = conditions.into_iter().map(|condition| code("&& (#0)", &[condition])).collect();
            code("#0 { #1 } => true #2,", &[variant.path.clone(), pattern, conditions])
        };
        code("match *#0 { #1 }", &[reference, self.variants.iter().map(arm).collect()])
    }
}

/// A discriminant is an expression, in which `<` is no bracket. No comma of its own stands outside a group.
fn variants(tokens: &[TokenTree]) -> Option<Vec<Variant>> {
    let variant = |tokens| {
        let (name, rest) = Attribute::split(tokens).1.split_first()?;
        let body = rest.first().filter(|body| matches!(body, TokenTree::Group(_)));
        Some(Variant { path: code("Self::#0", &[name.clone().into()]), fields: fields(body)? })
    };
    tokens.split(|token| is_punct(token, ',')).filter(|tokens| !tokens.is_empty()).map(variant).collect()
}

fn fields(body: Option<&TokenTree>) -> Option<Vec<Field>> {
    let Some(TokenTree::Group(body)) = body else { return Some(Vec::new()) };
    let field = |(index, tokens)| {
        let (attributes, tokens) = Attribute::split(tokens);
        let tokens = without_visibility(tokens);
        let (member, ty) = match body.delimiter() {
            Delimiter::Brace => (tokens.first()?.clone(), tokens.get(2..)?),
            _ => (Literal::usize_unsuffixed(index).into(), tokens),
        };
        let is_bounded = attributes.iter().any(|attribute| attribute.name() == "bounded");
        Some(Field { member, ty: ty.to_vec(), is_bounded, constraints: constraints(&attributes) })
    };
    split_list(&flatten(body.stream())).into_iter().enumerate().map(field).collect()
}

fn without_visibility(field: &[TokenTree]) -> &[TokenTree] {
    match field {
        // A group with nothing after it is a tuple.
        [word, TokenTree::Group(_), _, ..] if is_word(word, "pub") => &field[2..],
        [word, rest @ ..] if is_word(word, "pub") => rest,
        _ => field,
    }
}

/// For each place where a type names the parameter, whether that is to name an associated type of it.
fn uses(ty: &[TokenTree], parameter: &str) -> Vec<bool> {
    let at = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => uses(&flatten(group.stream()), parameter),
        _ if is_word(token, parameter) => {
            vec![ty.get(index + 1).is_some_and(|next| is_punct(next, ':') || is_word(next, "as"))]
        }
        _ => Vec::new(),
    };
    ty.iter().enumerate().flat_map(at).collect()
}

fn constraints(attributes: &[Attribute]) -> Vec<TokenStream> {
    let constraints = attributes.iter().filter(|attribute| attribute.name() == "safety_constraint");
    constraints.map(|attribute| attribute.arguments.clone()).collect()
}

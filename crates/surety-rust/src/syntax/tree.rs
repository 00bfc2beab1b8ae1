//! Follows `mod` declarations from a crate's root, and keeps the items that the configuration keeps.

use super::Problem;
use super::attributes::{Attributes, Configuration};
use super::tokens::{block_items, fold, folded_block, folded_expression, has_word, is_punct, lex};
use proc_macro2::{TokenStream, TokenTree};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

/// Deeper than this, modules are taken to include one another.
const MOST_NESTING: usize = 64;

/// A crate's modules, the root first and each after its parent.
#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) files: Vec<SourceFile>,
    pub(crate) modules: Vec<ModuleSyntax>,
    /// Whether macros may add or rewrite items, so that only the compiler's expansion shows them all.
    pub(crate) has_macros: bool,
}

#[derive(Clone)]
pub(crate) struct SourceFile {
    /// As rustc reaches it from the root, so it may have `..` in it.
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// The module that it is the body of.
    pub(crate) module: Vec<String>,
    /// Attributes that clash with the way that the crate is compiled here.
    pub(crate) clashes: Vec<Range<usize>>,
}

pub(crate) struct ModuleSyntax {
    pub(crate) path: Vec<String>,
    pub(crate) parent: Option<usize>,
    pub(crate) visibility: syn::Visibility,
    pub(crate) is_hidden: bool,
    /// It is no `mod`, but holds the items within a function or constant, and has that one's name.
    pub(crate) is_block: bool,
    pub(crate) items: Vec<(syn::Item, Attributes)>,
    pub(crate) file: usize,
    pub(crate) line: u32,
    pub(crate) anchor: Option<Anchor>,
}

/// Where an item can be added to a module without moving any line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub(crate) file: usize,
    pub(crate) offset: usize,
}

impl Tree {
    /// Reads the crate whose root is `root`. The error says what could not be read or parsed.
    pub(crate) fn read(root: &Path, configuration: &Configuration, is_2015: bool) -> Result<Tree, Problem> {
        let mut reader = Reader { tree: Tree::default(), configuration, is_2015 };
        reader.file(root, read_text(root)?, root.parent().unwrap_or(root), Declaration::root())?;
        let mut tree = reader.tree;
        // Text added to a file that serves as two modules would be added to both.
        for module in &mut tree.modules {
            let path = normalise(&tree.files[module.file].path);
            let same_name = tree.files.iter().filter(|file| file.path.file_name() == path.file_name());
            if same_name.filter(|file| normalise(&file.path) == path).count() > 1 {
                module.anchor = None;
            }
        }
        Ok(tree)
    }

    /// Reads what rustc prints after expanding macros, and gives its modules the places that they have in `written`.
    /// `used` lists the files that rustc read.
    pub(crate) fn expanded(text: String, written: &Tree, used: &[PathBuf], is_2015: bool) -> Result<Tree, Problem> {
        let mut reader = Reader { tree: Tree::default(), configuration: &Configuration::everything(), is_2015 };
        reader.file(Path::new("the expanded crate"), text, Path::new(""), Declaration::root())?;
        let mut modules = reader.tree.modules;
        for index in 0..modules.len() {
            let is_block = modules[index].is_block;
            let is_used = |module: &&ModuleSyntax| {
                module.is_block == is_block && used.contains(&normalise(&written.files[module.file].path))
            };
            let twin = written.modules.iter().filter(|module| module.path == modules[index].path).find(is_used);
            let place = twin.or(modules[index].parent.map(|parent| &modules[parent]));
            (modules[index].file, modules[index].line) = place.map_or((0, 1), |place| (place.file, place.line));
            modules[index].anchor = twin.and_then(|twin| twin.anchor);
        }
        Ok(Tree { files: written.files.clone(), modules, has_macros: false })
    }
}

/// Removes `.` and `..` from a path without asking the file system.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            _ => normal.push(component),
        }
    }
    normal
}

struct Reader<'a> {
    tree: Tree,
    configuration: &'a Configuration,
    is_2015: bool,
}

/// What the `mod` item says of a module.
struct Declaration {
    path: Vec<String>,
    parent: Option<usize>,
    visibility: syn::Visibility,
    is_hidden: bool,
    is_block: bool,
}

/// Where the files of a module's children are.
struct Folders<'a> {
    plain: &'a Path,
    /// What a `#[path]` is relative to.
    attribute: &'a Path,
}

impl Declaration {
    fn root() -> Declaration {
        let visibility = syn::Visibility::Inherited;
        Declaration { path: Vec::new(), parent: None, visibility, is_hidden: false, is_block: false }
    }
}

impl Reader<'_> {
    fn file(&mut self, path: &Path, text: String, children: &Path, declaration: Declaration) -> Result<(), Problem> {
        let tokens = fold(lex(&text).map_err(|problem| problem.within(path))?, self.is_2015);
        let syntax: syn::File = syn::parse2(tokens).map_err(|error| {
            Problem::Unreadable(format!("line {}: {error}", error.span().start().line)).within(path)
        })?;
        let is_present = self.configuration.keeps(&syntax.attrs);
        let anchor = Anchor { file: self.tree.files.len(), offset: text.len() };
        let clashes = spans_of(&syntax.attrs, "crate_name");
        self.tree.files.push(SourceFile { path: path.to_owned(), text, module: declaration.path.clone(), clashes });
        let folders = Folders { plain: children, attribute: path.parent().unwrap_or(path) };
        if is_present || declaration.parent.is_none() {
            self.module(declaration, if is_present { syntax.items } else { Vec::new() }, anchor, 1, &folders)?;
        }
        Ok(())
    }

    fn module(
        &mut self,
        declaration: Declaration,
        items: Vec<syn::Item>,
        anchor: Anchor,
        line: u32,
        folders: &Folders,
    ) -> Result<(), Problem> {
        let Declaration { path, parent, visibility, is_hidden, is_block } = declaration;
        if path.len() > MOST_NESTING {
            return Err(Problem::Unreadable(format!("the modules nest more than {MOST_NESTING} deep")));
        }
        let (index, file) = (self.tree.modules.len(), anchor.file);
        let is_outside_blocks = !is_block && parent.is_none_or(|parent| self.tree.modules[parent].anchor.is_some());
        let anchor = Some(anchor).filter(|_| is_outside_blocks);
        let module =
            ModuleSyntax { path, parent, visibility, is_hidden, is_block, items: Vec::new(), file, line, anchor };
        self.tree.modules.push(module);
        for item in items {
            let attributes = self.configuration.read(attributes_of(&item));
            if attributes.is_absent {
                continue;
            }
            self.tree.has_macros |= attributes.has_macro || self.holds_macro(&item);
            match item {
                syn::Item::Mod(child) => self.child(index, child, &attributes, folders)?,
                syn::Item::Macro(call) if call.ident.is_none() => {
                    self.children_in_macro(index, call.mac.tokens, folders)
                }
                item => {
                    self.tree.files[file].clashes.extend(spans_of(attributes_of(&item), "panic_handler"));
                    self.blocks(index, &item, folders)?;
                    self.tree.modules[index].items.push((item, attributes));
                }
            }
        }
        Ok(())
    }

    fn child(
        &mut self,
        parent: usize,
        item: syn::ItemMod,
        read: &Attributes,
        folders: &Folders,
    ) -> Result<(), Problem> {
        let name = item.ident.unraw().to_string();
        let path = [&self.tree.modules[parent].path[..], std::slice::from_ref(&name)].concat();
        let declaration = Declaration {
            path,
            parent: Some(parent),
            visibility: item.vis,
            is_hidden: read.is_hidden,
            is_block: false,
        };
        let named = read.path.as_ref().map(|path| folders.attribute.join(path));
        if let Some((braces, items)) = item.content {
            let folder = named.unwrap_or_else(|| folders.plain.join(&name));
            let anchor =
                Anchor { file: self.tree.modules[parent].file, offset: braces.span.close().byte_range().start };
            let line = item.ident.span().start().line as u32;
            return self.module(declaration, items, anchor, line, &Folders { plain: &folder, attribute: &folder });
        }
        let (folder, beside) = (folders.plain.join(&name), folders.plain.join(format!("{name}.rs")));
        let (file, children) = match &named {
            Some(file) => (file.clone(), file.parent().unwrap_or(file)),
            None => (if beside.exists() { beside } else { folder.join("mod.rs") }, folder.as_path()),
        };
        self.file(&file, read_text(&file)?, children, declaration)
    }

    /// Reads the items within an item's bodies and initialisers. An `impl` there counts as much as any other.
    fn blocks(&mut self, parent: usize, item: &syn::Item, folders: &Folders) -> Result<(), Problem> {
        for (name, tokens) in self.bodies(item) {
            // Such a constant is there for the items that it holds, and a macro may write those.
            self.tree.has_macros |=
                name == "_" && tokens.to_string().contains('!') && !has_word(tokens.clone(), &["assert"]);
            let mut items = block_items(tokens, self.is_2015);
            // std's macros write functions with such names.
            items.retain(|item| !matches!(item, syn::Item::Fn(it) if it.sig.ident.to_string().starts_with("__")));
            if !items.is_empty() {
                let outer = &self.tree.modules[parent];
                let path = [&outer.path[..], &[name.unraw().to_string()]].concat();
                let declaration = Declaration { path, parent: Some(parent), is_block: true, ..Declaration::root() };
                let (anchor, line) = (Anchor { file: outer.file, offset: 0 }, name.span().start().line as u32);
                self.module(declaration, items, anchor, line, folders)?;
            }
        }
        Ok(())
    }

    /// The name and the code of an item, or of each of its members.
    fn bodies<'i>(&self, item: &'i syn::Item) -> Vec<(&'i syn::Ident, TokenStream)> {
        let keeps = |attributes| self.configuration.keeps(attributes);
        let of_implementation = |member: &'i syn::ImplItem| match member {
            syn::ImplItem::Fn(it) if keeps(&it.attrs) => Some((&it.sig.ident, folded_block(&it.block))),
            syn::ImplItem::Const(it) if keeps(&it.attrs) => Some((&it.ident, folded_expression(&it.expr))),
            _ => None,
        };
        let of_trait = |member: &'i syn::TraitItem| match member {
            syn::TraitItem::Fn(it) if keeps(&it.attrs) => Some((&it.sig.ident, folded_block(it.default.as_ref()?))),
            _ => None,
        };
        match item {
            syn::Item::Fn(it) => vec![(&it.sig.ident, folded_block(&it.block))],
            syn::Item::Const(it) => vec![(&it.ident, folded_expression(&it.expr))],
            syn::Item::Static(it) => vec![(&it.ident, folded_expression(&it.expr))],
            syn::Item::Impl(it) => it.items.iter().filter_map(of_implementation).collect(),
            syn::Item::Trait(it) => it.items.iter().filter_map(of_trait).collect(),
            _ => Vec::new(),
        }
    }

    /// Reads the files that a call such as `cfg_if! { .. mod unix; .. }` may bring in. Expansion says which it does.
    fn children_in_macro(&mut self, parent: usize, tokens: TokenStream, folders: &Folders) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for item in tokens.split_inclusive(|token| is_punct(token, ';')) {
            if let [.., TokenTree::Ident(keyword), _, _] = item
                && keyword == "mod"
                && let Some(child) = (0..item.len())
                    .find_map(|start| syn::parse2::<syn::ItemMod>(item[start..].iter().cloned().collect()).ok())
            {
                let attributes = self.configuration.read(&child.attrs);
                let _ = self.child(parent, child, &attributes, folders);
            }
            for token in item {
                if let TokenTree::Group(group) = token {
                    self.children_in_macro(parent, group.stream(), folders);
                }
            }
        }
    }

    /// Whether an item is a macro call, or has one among its members or in a signature.
    fn holds_macro(&self, item: &syn::Item) -> bool {
        struct Search<'a>(&'a Configuration, bool);
        impl syn::visit::Visit<'_> for Search<'_> {
            fn visit_macro(&mut self, call: &syn::Macro) {
                self.1 |= !["folded", "macro_rules", "thread_local"].iter().any(|name| call.path.is_ident(name));
            }

            fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
                self.1 |= self.0.read(&method.attrs).has_macro;
                self.visit_signature(&method.sig);
            }

            fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

            fn visit_attribute(&mut self, _: &syn::Attribute) {}
        }
        let mut search = Search(self.configuration, false);
        syn::visit::Visit::visit_item(&mut search, item);
        search.1
    }
}

fn read_text(path: &Path) -> Result<String, Problem> {
    std::fs::read_to_string(path).map_err(|error| Problem::Unreadable(error.to_string()).within(path))
}

fn spans_of(attributes: &[syn::Attribute], name: &str) -> Vec<Range<usize>> {
    attributes.iter().filter(|it| it.path().is_ident(name)).map(|it| it.span().byte_range()).collect()
}

fn attributes_of(item: &syn::Item) -> &[syn::Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => {
            match item {
                $(syn::Item::$kind(item) => &item.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

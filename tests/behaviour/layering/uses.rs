//! Reads from a source file all that it depends on, however that is spelled.

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

pub type Path = Vec<String>;

#[derive(Default)]
pub struct Uses {
    /// Every path in its code and its macro calls. Those within the crate start with `crate`.
    pub paths: Vec<Path>,
    /// Each name that it imports or exports, with the path that this stands for.
    pub imports: Vec<(String, Path)>,
    /// The types that it has `impl` blocks for, with each block's trait if it has one.
    pub impls: Vec<(Path, Option<Path>)>,
    /// Its own structs, enums, aliases and traits.
    pub types: Vec<String>,
    /// The fields and methods that it names.
    pub members: Vec<String>,
    /// The lints that it switches off.
    pub allowed_lints: Vec<String>,
    /// Of the code that is being read, from `crate` down.
    module: Path,
}

impl Uses {
    /// `file` is relative to `src`. Unit tests are left out, since they may load a whole model at any stage.
    pub fn of(file: &str, text: &str) -> Uses {
        let folders = file.trim_end_matches(".rs").split('/').filter(|name| !matches!(*name, "mod" | "lib"));
        let module = ["crate"].into_iter().chain(folders).map(str::to_owned).collect();
        let mut uses = Uses { module, ..Uses::default() };
        uses.visit_file(&syn::parse_file(text).unwrap());
        uses
    }

    fn absolute(&self, path: Path) -> Path {
        let steps = path.iter().take_while(|name| matches!(name.as_str(), "self" | "super")).count();
        if steps == 0 {
            return path;
        }
        let up = path[..steps].iter().filter(|name| *name == "super").count();
        [&self.module[..self.module.len() - up], &path[steps..]].concat()
    }

    fn names(&self, path: &syn::Path) -> Path {
        self.absolute(path.segments.iter().map(|segment| segment.ident.to_string()).collect())
    }

    fn add_import(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (name, path) = match tree {
            syn::UseTree::Path(step) => return self.add_import(&with(&step.ident), &step.tree),
            syn::UseTree::Group(group) => return group.items.iter().for_each(|item| self.add_import(prefix, item)),
            syn::UseTree::Name(item) => (item.ident.to_string(), with(&item.ident)),
            syn::UseTree::Rename(item) => (item.rename.to_string(), with(&item.ident)),
            syn::UseTree::Glob(_) => ("*".to_owned(), prefix.to_vec()),
        };
        let path = self.absolute(path);
        self.paths.push(path.clone());
        self.imports.push((name, path));
    }

    /// A macro's arguments have no syntax tree, so any names joined by `::` count as a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut marks) = (Path::new(), String::new());
        for token in tokens {
            match token {
                TokenTree::Punct(mark) => marks.push(mark.as_char()),
                TokenTree::Ident(name) => {
                    if marks == "." {
                        self.members.push(name.to_string());
                    }
                    if std::mem::take(&mut marks) != "::" {
                        self.paths.push(self.absolute(std::mem::take(&mut path)));
                    }
                    path.push(name.to_string());
                }
                // As in `pub(crate)`, which depends on nothing.
                TokenTree::Group(_) if path == ["pub"] && marks.is_empty() => path.clear(),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Literal(_) => {}
            }
        }
        self.paths.push(self.absolute(path));
    }
}

fn is_for_tests(attribute: &syn::Attribute) -> bool {
    attribute.meta.require_list().is_ok_and(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Visit<'_> for Uses {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if !module.attrs.iter().any(is_for_tests) {
            self.module.push(module.ident.to_string());
            visit::visit_item_mod(self, module);
            self.module.pop();
        }
    }

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Use(import) => self.add_import(&[], &import.tree),
            syn::Item::Struct(own) => self.types.push(own.ident.to_string()),
            syn::Item::Enum(own) => self.types.push(own.ident.to_string()),
            syn::Item::Trait(own) => self.types.push(own.ident.to_string()),
            syn::Item::Impl(block) => {
                if let syn::Type::Path(target) = &*block.self_ty {
                    let of_trait = block.trait_.as_ref().map(|(_, path, _)| self.names(path));
                    self.impls.push((self.names(&target.path), of_trait));
                }
            }
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(self.names(path));
        visit::visit_path(self, path);
    }

    /// `pub(crate)` and `pub(super)` depend on nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    fn visit_member(&mut self, member: &syn::Member) {
        if let syn::Member::Named(name) = member {
            self.members.push(name.to_string());
        }
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.members.push(call.method.to_string());
        visit::visit_expr_method_call(self, call);
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        let text = list.tokens.to_string();
        if list.path.is_ident("allow") || list.path.is_ident("expect") || text.contains("allow (") {
            self.allowed_lints.push(text);
        }
    }
}

//! Writes a library's header. Programs depend on what it declares, so that may grow but never change.

use std::fmt::Write;

use wasm_lift::{Import, Interface, Item, Wasm};

use super::names;

/// A reactor's function that must run before any other.
const INITIALIZE: &str = "_initialize";
/// With `$` for the prefix, `^` for it in capitals, and `{...}` for what depends on the module.
const TEMPLATE: &str = include_str!("template.h");

/// What the header and its implementation are written from.
pub struct Library {
    pub(super) prefix: String,
    pub(super) interface: Interface,
}

impl Library {
    pub fn new(prefix: &str, wasm: &Wasm) -> Library {
        Library { prefix: prefix.into(), interface: wasm.interface() }
    }

    /// The C type for a letter of `enum bootlift_type`.
    pub(super) fn c_type(&self, letter: char) -> String {
        match letter {
            'i' => "uint32_t".into(),
            'I' => "uint64_t".into(),
            'f' => "float".into(),
            'F' => "double".into(),
            'v' => format!("struct {}_v128", self.prefix),
            _ => "uintptr_t".into(),
        }
    }

    /// The arguments `a0`, `a1` and so on, and then the pointers `r0`, `r1` and so on.
    fn parameters(&self, params: &str, results: &str) -> String {
        let arguments =
            params.chars().enumerate().map(|(nth, letter)| format!("{} a{nth}", self.c_type(letter)));
        let pointers =
            results.chars().enumerate().map(|(nth, letter)| format!("{} *r{nth}", self.c_type(letter)));
        list(arguments.chain(pointers))
    }

    /// The member of the struct of imports, for those that the host supplies.
    fn import_member(&self, import: &Import) -> Option<String> {
        let name = names::member(&import.module, &import.name);
        match &import.item {
            Item::Function { params, results } if results.len() == 1 => {
                Some(format!("{} (*{name})({})", self.only_type(results), self.parameters(params, "")))
            }
            Item::Function { params, results } => {
                Some(format!("void (*{name})({})", self.parameters(params, results)))
            }
            Item::Global { ty, .. } => Some(format!("{} {name}", self.only_type(ty))),
            _ => None,
        }
    }

    fn only_type(&self, letters: &str) -> String {
        letters.chars().map(|letter| self.c_type(letter)).collect()
    }

    fn import_members(&self) -> impl Iterator<Item = String> {
        self.interface.imports.iter().filter_map(|import| self.import_member(import))
    }

    pub(super) fn takes_imports(&self) -> bool {
        self.import_members().next().is_some()
    }

    pub(super) fn instantiate_prototype(&self) -> String {
        let prefix = &self.prefix;
        let imports = self.takes_imports().then(|| format!("const struct {prefix}_imports *imports"));
        format!("enum {prefix}_status {prefix}_instantiate({})", list(imports.into_iter()))
    }

    /// The function for an export, if it has one.
    pub(super) fn export_prototype(&self, name: &str, item: &Item) -> Option<String> {
        let (prefix, plain) = (&self.prefix, names::plain(name));
        match item {
            Item::Function { .. } if name == INITIALIZE && self.is_reactor() => None,
            Item::Function { params, results } => Some(format!(
                "enum {prefix}_status {prefix}_call_{plain}({})",
                self.parameters(params, results)
            )),
            Item::Global { ty, mutable } => {
                let qualifier = if *mutable { "" } else { "const " };
                Some(format!("{qualifier}{} *{prefix}_global_{plain}(void)", self.only_type(ty)))
            }
            Item::Memory(_) => Some(format!("uint8_t *{prefix}_bytes_{plain}(uint64_t *size)")),
            Item::Table(_) | Item::Tag => None,
        }
    }

    pub(super) fn is_reactor(&self) -> bool {
        self.interface.exports.iter().any(|(name, item)| {
            name == INITIALIZE
                && matches!(item, Item::Function { params, results } if params.len() + results.len() == 0)
        })
    }

    pub fn header(&self) -> String {
        let mut imports = String::new();
        if self.takes_imports() {
            imports += "/* The imports. One with several results writes them through `r0` and so on. */\n";
            let members: String = self.import_members().map(|member| format!("    {member};\n")).collect();
            let _ = write!(imports, "struct {}_imports {{\n{members}}};\n\n", self.prefix);
        }
        let exports =
            self.interface.exports.iter().filter_map(|(name, item)| self.export_prototype(name, item));
        TEMPLATE
            .replace("{statuses}\n", &statuses())
            .replace('$', &self.prefix)
            .replace('^', &self.prefix.to_ascii_uppercase())
            .replace("{imports}\n", &imports)
            .replace("{instantiate}", &self.instantiate_prototype())
            .replace("{exports}\n", &exports.map(|prototype| prototype + ";\n").collect::<String>())
    }
}

/// The inside of a prototype's parentheses.
pub fn list(parameters: impl Iterator<Item = String>) -> String {
    let parameters: Vec<_> = parameters.collect();
    if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
}

/// The members of `enum bootlift_status`, each with its number.
fn statuses() -> String {
    let text = String::from_utf8_lossy(runtime::header("bootlift.h").unwrap_or_default());
    let body =
        text.lines().skip_while(|&line| line != "enum bootlift_status {").take_while(|&line| line != "};");
    let names = body.filter_map(|line| line.trim().strip_prefix("BOOTLIFT_")?.strip_suffix(','));
    names.enumerate().map(|(number, name)| format!("    ^_{name} = {number},\n")).collect()
}

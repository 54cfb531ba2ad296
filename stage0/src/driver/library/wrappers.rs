//! Writes the C that implements a library's header on top of `bootlift.h`.

use std::fmt::Write;

use wasm_lift::{Import, Item, Limits, import_symbol};

use super::header::{Library, list};
use super::names;

const SUPPORT: &str = include_str!("support.c");
/// The runtime's functions that [`SUPPORT`] defines anew.
const REPLACED: [&str; 2] = ["__wasi_proc_exit", "__fail_to_start"];

/// The member of a `union __value` that has the header's type for a letter.
fn host_member(letter: char) -> &'static str {
    match letter {
        'i' => "plain.i32",
        'I' => "plain.i64",
        'f' => "plain.f32",
        'F' => "plain.f64",
        'v' => "v128",
        _ => "plain.ref",
    }
}

/// The same for the type that lifted code passes.
fn lifted_member(letter: char) -> &'static str {
    if letter == 'v' { "vector" } else { host_member(letter) }
}

/// One piece of text for each letter, from its place and itself.
fn each(letters: &str, write: impl Fn(usize, char) -> String) -> impl Iterator<Item = String> {
    letters.chars().enumerate().map(move |(nth, letter)| write(nth, letter))
}

/// Declares room for a call's arguments and results, and fills in the arguments.
fn values(params: &str, results: &str, member: fn(char) -> &'static str) -> String {
    let stores: String =
        each(params, |nth, letter| format!("values[{nth}].{} = a{nth};\n", member(letter))).collect();
    format!("union __value values[{}];\n{stores}", params.len().max(results.len()).max(1))
}

impl Library {
    pub fn wrappers(&self) -> String {
        let mut text = format!("{}#define PUBLIC(name) {}_##name\n{SUPPORT}", self.header(), self.prefix);
        if self.takes_imports() {
            let _ = writeln!(text, "static struct {}_imports __imports;", self.prefix);
        }
        text.extend(self.interface.imports.iter().map(|import| self.define_import(import)));
        text += &self.define_instantiate();
        for (name, item) in &self.interface.exports {
            if let Some(prototype) = self.export_prototype(name, item) {
                let _ = writeln!(text, "{prototype} {{\n{}}}", export_body(&names::literal(name), item));
            }
        }
        text
    }

    /// The same text, for C output to hold as it is.
    pub fn in_c_output(&self) -> backend_c::Interface {
        let imports = self.interface.imports.iter().map(|import| import_symbol(&import.module, &import.name));
        let defines = imports.chain(REPLACED.map(String::from)).collect();
        backend_c::Interface { prefix: self.prefix.clone(), text: self.wrappers(), defines }
    }

    fn define_import(&self, import: &Import) -> String {
        let symbol = import_symbol(&import.module, &import.name);
        let limits = |Limits { size, maximum }| format!("{{{size}u, {maximum}u}}");
        match &import.item {
            Item::Function { params, results } => {
                self.import_function(&symbol, &names::member(&import.module, &import.name), params, results)
            }
            Item::Global { .. } => format!("union __value {symbol};\n"),
            Item::Memory(stated) => format!("const struct bootlift_limits {symbol} = {};\n", limits(*stated)),
            Item::Table(stated) => format!("struct bootlift_table {symbol} = {{{}}};\n", limits(*stated)),
            Item::Tag => format!("struct bootlift_tag {symbol};\n"),
        }
    }

    fn import_function(&self, symbol: &str, member: &str, params: &str, results: &str) -> String {
        let lifted_type = |letter| if letter == 'v' { "__vector".into() } else { self.c_type(letter) };
        let mut declared: Vec<_> =
            each(params, |nth, letter| format!("{} a{nth}", lifted_type(letter))).collect();
        let mut passed: Vec<_> =
            each(params, |nth, letter| format!("values[{nth}].{}", host_member(letter))).collect();
        let (result_type, assign, finish) = match results.as_bytes() {
            [] => ("void".into(), String::new(), String::new()),
            &[only] => (
                lifted_type(only.into()),
                format!("values[0].{} = ", host_member(only.into())),
                format!("return values[0].{};", lifted_member(only.into())),
            ),
            _ => {
                declared.push("__results results".into());
                passed.extend(each(results, |nth, letter| format!("&values[{nth}].{}", host_member(letter))));
                (
                    "void".into(),
                    String::new(),
                    each(results, |nth, _| {
                        format!("((union bootlift_value *)results)[{nth}] = values[{nth}].plain;")
                    })
                    .collect(),
                )
            }
        };
        format!(
            "static void __host_{symbol}(void *place) {{\nunion __value *values = place;\n\
             {assign}__imports.{member}({});\n}}\n\
             {result_type} {symbol}({}) {{\n{}__import(__host_{symbol}, values);\n{finish}\n}}\n",
            passed.join(", "),
            list(declared.into_iter()),
            values(params, results, lifted_member),
        )
    }

    fn define_instantiate(&self) -> String {
        let (mut checks, mut copies, mut imports) = (String::new(), String::new(), "NULL");
        if self.takes_imports() {
            checks += "if (!imports) return (int)BOOTLIFT_ERROR_MISSING_IMPORT;\n";
            let _ = writeln!(copies, "__imports = *(const struct {}_imports *)imports;", self.prefix);
            imports = "imports";
        }
        for Import { module, name, item } in &self.interface.imports {
            let member = names::member(module, name);
            let _ = match item {
                Item::Function { .. } => {
                    writeln!(checks, "if (!imports->{member}) return (int)BOOTLIFT_ERROR_MISSING_IMPORT;")
                }
                Item::Global { ty, .. } => {
                    let field: String = ty.chars().map(host_member).collect();
                    writeln!(copies, "{}.{field} = __imports.{member};", import_symbol(module, name))
                }
                _ => Ok(()),
            };
        }
        format!(
            "static void __take_imports(const void *imports) {{\n{copies}}}\n\
             {} {{\n{checks}return __instantiate(__take_imports, {imports}, {});\n}}\n",
            self.instantiate_prototype(),
            self.is_reactor()
        )
    }
}

/// `name` is the two arguments that name the export.
fn export_body(name: &str, item: &Item) -> String {
    match item {
        Item::Function { params, results } => {
            let deliver = |nth, letter| {
                format!("if (!status && r{nth}) *r{nth} = values[{nth}].{};\n", host_member(letter))
            };
            format!(
                "static const struct bootlift_export *known;\n{}\
                 int status = __call(&known, {name}, values);\n{}return status;\n",
                values(params, results, host_member),
                each(results, deliver).collect::<String>()
            )
        }
        Item::Memory(_) => format!("return __bytes_of({name}, size);\n"),
        _ => format!("return bootlift_find({name})->address;\n"),
    }
}

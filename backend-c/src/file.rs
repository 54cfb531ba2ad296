//! Joins the pieces of the file, in an order in which each name is declared before it is used.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;

use ir::{Arch, Linkage, SigId, Sym, SymbolKind, System, Type};
use runtime::portable;
use rustc_hash::FxHashMap;

use crate::function::{Function, bouncer};
use crate::piece::{Piece, reached};
use crate::symbols::Binding;
use crate::{Printer, interface};

const MAIN: &str = "main";

impl Printer<'_> {
    /// The whole file, or a line for each thing that the program needs and cannot have.
    pub fn file(&self, functions: &[Function]) -> Result<String, String> {
        let mut problems: FxHashMap<&str, String> = FxHashMap::default();
        let mut headers: BTreeSet<&str> = portable::host_headers().collect();
        let (mut declarations, mut definitions) = (Vec::new(), Vec::new());
        for (sym, symbol) in (0..).map(Sym).zip(&self.decls.symbols) {
            let name = self.symbols.name(sym);
            if symbol.is_indirect {
                return Err(self.refusal(sym, "an indirect function"));
            }
            match *self.symbols.binding(sym) {
                Binding::Host(header) => {
                    headers.insert(header);
                    let text = format!("#define {name} {}\n", symbol.name);
                    declarations.push(Piece { uses: vec![header.into()], ..Piece::new(name, text) });
                }
                Binding::Missing if symbol.linkage == Linkage::Import => {
                    problems.insert(name, undefined(&symbol.name));
                    declarations.push(Piece::new(name, String::new()));
                }
                _ => {}
            }
        }
        for (sig, prototype) in (0..).map(SigId).zip(&self.prototypes) {
            let name = format!("bl_sig{}", sig.0);
            declarations
                .push(Piece::new(&name, format!("typedef {};\n", prototype.abstract_declaration(&name))));
            definitions.extend(bouncer(self, sig));
        }
        for function in functions {
            let name = self.symbols.name(function.sym);
            let prototype = self.prototype(function.sig).abstract_declaration(name);
            declarations.push(Piece::new(name, format!("static {prototype};\n")));
            problems.extend(function.problem.clone().map(|problem| (name, problem)));
        }
        for (declaration, definition) in self.module.data.iter().map(|data| self.variable(data)) {
            declarations.push(declaration);
            definitions.extend(definition);
        }

        let includes: Vec<_> = headers.into_iter().map(Piece::include).collect();
        let (supplied, interface) = (self.supplied_variables(), self.options.interface);
        let replaced = interface.map(|it| it.replaced(self.library)).unwrap_or_default();
        let library =
            self.library.pieces.iter().enumerate().map(|(at, piece)| supplied.get(&at).unwrap_or(piece));
        let library = library.filter(|piece| !replaced.iter().any(|name| piece.defines_function(name)));
        // An interface defines the module's imports, so it comes before their uses.
        let (root, first, last) = match interface {
            Some(interface) => (interface::ROOT, Some(interface.piece(self.library)), None),
            None => (MAIN, None, Some(self.main(functions)?)),
        };
        let bodies = functions.iter().map(|function| &function.piece);
        let early = includes.iter().chain(&self.types).chain(&declarations).chain(library).chain(&first);
        let all: Vec<_> = early.chain(&definitions).chain(bodies).chain(&last).collect();
        let pieces = reached(&all, root);

        let names = pieces.iter().flat_map(|piece| &piece.names);
        let problems: Vec<_> = names.filter_map(|name| problems.remove(name.as_str())).collect();
        if !problems.is_empty() {
            return Err(problems.join("\n"));
        }
        let mut text = self.heading();
        if let Some(interface) = interface {
            let addresses: Vec<_> =
                supplied.values().map(|piece| format!("{}_address", piece.names[0])).collect();
            text += &interface.renames(self.library, &pieces, &addresses);
        }
        text = text + portable::PRELUDE + "\n";
        text.reserve(pieces.iter().map(|piece| piece.text.len()).sum());
        text.extend(pieces.iter().map(|piece| piece.text.as_str()));
        Ok(text)
    }

    fn heading(&self) -> String {
        let mut text = String::from(match self.options.interface {
            Some(_) => "/* Written by bootlift. Build it with: cc HOST.c FILE.c -lm */\n#define BL_LIBRARY\n",
            None => "/* Written by bootlift. Build it with: cc FILE.c -lm */\n",
        });
        if self.options.has_c {
            let target = self.decls.target;
            let arch = if target.arch() == Arch::X86_64 { "__x86_64__" } else { "__aarch64__" };
            let system = if target.system() == System::Macos { "__APPLE__" } else { "__linux__" };
            let _ = writeln!(text, "#if !defined {arch} || !defined {system}");
            let _ = writeln!(text, "#error \"this file was written for {target}\"\n#endif");
        }
        if self.options.has_wasm {
            text += "#define BL_HAS_MODULE\n";
        }
        text
    }

    fn exported(&self) -> impl Iterator<Item = (Sym, &ir::Symbol)> {
        let symbols = (0..).map(Sym).zip(&self.decls.symbols);
        symbols.filter(|(_, symbol)| matches!(symbol.linkage, Linkage::Export | Linkage::Weak))
    }

    /// What replaces the library's declarations of the variables that the module defines, with another type.
    fn supplied_variables(&self) -> FxHashMap<usize, Piece> {
        let variables = self.exported().filter(|(_, symbol)| symbol.kind == SymbolKind::Data);
        let supply = |(sym, symbol): (Sym, &ir::Symbol)| {
            let at = *self.library.externs.get(symbol.name.as_str())?;
            let Piece { text, names, .. } = &self.library.pieces[at];
            let (name, own) = (&names[0], self.symbols.name(sym));
            let typedef = text.replacen("extern ", "typedef ", 1).replace(name, &format!("{name}_type"));
            // Through a pointer that others could change, a compiler draws no conclusions from the other type.
            let pointer = format!("{name}_type *{name}_address = ({name}_type *)&{own};\n");
            Some((at, Piece::new(name, format!("{typedef}{pointer}#define {name} (*{name}_address)\n"))))
        };
        variables.filter_map(supply).collect()
    }

    /// The real `main`, which does what the libc's start-up would.
    fn main(&self, functions: &[Function]) -> Result<Piece, String> {
        let name = self.exported().find(|(_, symbol)| symbol.name == MAIN).map(|it| self.symbols.name(it.0));
        let main = functions.iter().find(|function| Some(self.symbols.name(function.sym)) == name);
        let main = main.ok_or_else(|| undefined(MAIN))?;

        let mut text = String::new();
        let mut body = self
            .module
            .data
            .iter()
            .map(|data| self.unaligned_pointers(data))
            .collect::<Result<String, _>>()?;
        let mut destructors: Vec<_> = self.module.destructors.iter().rev().collect();
        destructors.sort_by_key(|hook| Reverse(hook.priority));
        if !destructors.is_empty() {
            let calls = destructors.iter().map(|hook| self.start_up_call(hook.sym, ["0"; 3]) + ";\n");
            text = format!("static void bl_finish(void){{\n{}}}\n", String::from_iter(calls));
            body += "atexit(bl_finish);\n";
        }
        let arguments = ["argc", "(bl_u64)argv", "(bl_u64)environ"];
        let mut constructors: Vec<_> = self.module.constructors.iter().collect();
        constructors.sort_by_key(|hook| hook.priority);
        body.extend(constructors.iter().map(|hook| self.start_up_call(hook.sym, arguments) + ";\n"));
        let call = self.start_up_call(main.sym, arguments);
        body += &match self.decls[main.sig].results[..] {
            [Type::I32 | Type::I64] => format!("return (int){call};"),
            _ => format!("{call};\nreturn 0;"),
        };
        Ok(Piece::new(MAIN, format!("{text}int main(int argc,char **argv){{\n{body}\n}}\n")))
    }

    /// A call with as many of the arguments as the function takes.
    fn start_up_call(&self, sym: Sym, arguments: [&str; 3]) -> String {
        let own = if let Binding::Own(own) = *self.symbols.binding(sym) { own } else { sym };
        let count = self.defined_by[own.index()].map_or(0, |sig| self.prototype(sig).named);
        let arguments: Vec<_> = arguments.into_iter().chain(std::iter::repeat("0")).take(count).collect();
        format!("{}({})", self.symbols.name(sym), arguments.join(","))
    }
}

fn undefined(name: &str) -> String {
    format!("{} {}", symbols::UNDEFINED, symbols::quoted(name.as_bytes()))
}

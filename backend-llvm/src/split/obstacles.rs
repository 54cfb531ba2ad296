//! Finds the rare programs that must stay in one part.

use ir::{AsmPlace, Func, Module, Op, Sym, Value};
use rustc_hash::FxHashMap;

use crate::program::is_only_a_name;

/// `meant` gives the definition behind an alias.
pub fn exist(module: &Module, meant: &dyn Fn(Sym) -> Sym) -> bool {
    let mut statements = module.funcs.iter().flat_map(|func| &func.asms);
    module.assembly.is_some()
        || statements.any(|asm| defines_name(&asm.template))
        || module.funcs.iter().any(lacks_immediate)
        || !module.aliases.is_empty() && takes_address_by_two_names(module, meant)
}

/// Such a function can be compiled only where it is inlined, and a part would have to define it for the others.
fn lacks_immediate(func: &Func) -> bool {
    let lacks = |&statement: &Value| {
        let inputs = func
            .asm(statement)
            .operands
            .iter()
            .filter(|it| it.reads && !matches!(it.place, AsmPlace::Same(_)));
        let mut immediates =
            inputs.zip(func.operands(statement)).filter(|it| it.0.place == AsmPlace::Immediate);
        immediates.any(|(_, &value)| !func[value].op.is_constant())
    };
    func.order.iter().filter(|&&value| func[value].op == Op::Asm).any(lacks)
}

/// LLVM takes two declarations for two objects. An alias that is only another name has been replaced in the text.
fn takes_address_by_two_names(module: &Module, meant: &dyn Fn(Sym) -> Sym) -> bool {
    let in_data = module.data.iter().flat_map(|data| &data.pointers).map(|pointer| pointer.sym);
    let mut names = FxHashMap::default();
    module.funcs.iter().flat_map(addressed).chain(in_data).any(|sym| {
        let name = if is_only_a_name(&module.decls[sym]) { meant(sym) } else { sym };
        *names.entry(meant(sym)).or_insert(name) != name
    })
}

/// The symbols that the function does more with than call.
fn addressed(func: &Func) -> impl Iterator<Item = Sym> {
    let operands = func.order.iter().flat_map(|&it| &func.operands(it)[usize::from(func[it].op.is_call())..]);
    let values = operands.chain(func.edges.iter().flat_map(|edge| func.args(edge)));
    values.map(|&it| &func[it]).filter(|it| matches!(it.op, Op::SymAddr | Op::TlsAddr)).map(|it| it.sym())
}

/// Whether assembly may define a label, a constant or a macro that another statement could use.
fn defines_name(template: &str) -> bool {
    const DIRECTIVES: [&str; 6] = [".macro", ".set", ".equ", ".comm", ".lcomm", ".include"];
    template.split(['\n', ';']).map(str::trim_start).any(|statement| {
        let end = statement.find(|c: char| !c.is_alphanumeric() && !"_.$".contains(c));
        let (word, rest) = statement.split_at(end.unwrap_or(statement.len()));
        let is_name = word.starts_with(|c: char| !c.is_ascii_digit());
        let rest = rest.trim_start();
        is_name && rest.starts_with([':', '='])
            || DIRECTIVES.iter().any(|it| word.starts_with(it))
            || rest.starts_with(".req")
    })
}

#[test]
fn names_in_assembly_are_found() {
    for text in ["nop\n again: nop", "nop; .Lx : nop", ".macro m\n.endm", "n = 4", ".equiv n, 4", "n .req x0"]
    {
        assert!(defines_name(text), "{text}");
    }
    for text in ["1: jmp 1b", ".Lx%=: nop", "mov %%fs:0, %0", "add x0, x0, :lo12:x", ".p2align 4"] {
        assert!(!defines_name(text), "{text}");
    }
}

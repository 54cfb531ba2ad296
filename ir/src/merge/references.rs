//! Where functions and data name symbols.
//!
//! These scan a function's instructions in storage order, garbage included. That may overstate what it
//! reaches, which costs a little time; the linker keeps only what the machine code names.

use rustc_hash::FxHashMap;

use crate::{Data, Func, Linkage, Module, Op, SigId, Sym, SymbolKind, Target};

pub(super) fn func_references(func: &Func) -> impl Iterator<Item = Sym> {
    let addresses = func.insts.iter().filter(|inst| matches!(inst.op, Op::SymAddr | Op::TlsAddr));
    addresses.map(|inst| inst.sym()).chain(func.asms.iter().flat_map(|asm| asm.symbols.iter().copied()))
}

pub(super) fn data_references(data: &Data) -> impl Iterator<Item = Sym> {
    data.pointers.iter().map(|pointer| pointer.sym)
}

/// Moves a function to another module's numbering, but for its own symbol.
pub(super) fn rename_func(
    func: &mut Func,
    mut new_sym: impl FnMut(Sym) -> Sym,
    new_sig: impl Fn(SigId) -> SigId,
) {
    func.sig = new_sig(func.sig);
    for inst in &mut func.insts.0 {
        match inst.op {
            Op::SymAddr | Op::TlsAddr => inst.args[0].0 = new_sym(inst.sym()).0,
            Op::Call | Op::TailCall => inst.args[2].0 = new_sig(inst.sig()).0,
            _ => {}
        }
    }
    for sym in func.asms.0.iter_mut().flat_map(|asm| &mut asm.symbols) {
        *sym = new_sym(*sym);
    }
    func.forget_constants();
}

pub(super) fn rename_data(data: &mut Data, mut new_sym: impl FnMut(Sym) -> Sym) {
    for pointer in &mut data.pointers {
        pointer.sym = new_sym(pointer.sym);
    }
}

/// Records in each `asm` statement the symbols that its text names, and imports those that are unknown.
pub fn bind_asm_symbols(module: &mut Module) {
    let Module { decls, funcs, .. } = module;
    let mut known: Option<FxHashMap<String, Sym>> = None;
    for asm in funcs.iter_mut().flat_map(|func| &mut func.asms.0) {
        asm.symbols.clear();
        for name in names_in_asm(&asm.template, decls.target) {
            let name = decls.target.c_name(name);
            let known = known.get_or_insert_with(|| {
                decls
                    .symbols
                    .iter()
                    .zip(0..)
                    .map(|(symbol, index)| (symbol.name.clone(), Sym(index)))
                    .collect()
            });
            let import = || decls.declare(name, SymbolKind::Func, Linkage::Import);
            asm.symbols.push(*known.entry(name.into()).or_insert_with(import));
        }
    }
}

/// The operands of calls and jumps that are names, the names before `(%rip)`, and those that `adrp` takes.
fn names_in_asm(template: &str, target: Target) -> impl Iterator<Item = &str> {
    // In Apple's arm64 assembly `;` starts a comment, and `%%` separates.
    let (comment, separator) = if target == Target::Aarch64Macos { (";", "%%%%") } else { ("\n", ";") };
    let lines = template.lines().filter_map(move |line| line.split(comment).next());
    lines.flat_map(move |line| line.split(separator)).flat_map(|statement| {
        let instruction = statement.rsplit(':').next().unwrap_or(statement).trim();
        let (mnemonic, operands) = instruction.split_once([' ', '\t']).unwrap_or((instruction, ""));
        let is_branch = matches!(mnemonic, "call" | "callq" | "jmp" | "jmpq" | "b" | "bl");
        let operands = operands.split(',').skip(usize::from(mnemonic == "adrp"));
        let named =
            operands.filter(move |operand| is_branch || mnemonic == "adrp" || operand.contains("%rip)"));
        named.filter_map(|operand| leading_name(operand.trim_start_matches([' ', '\t', '*'])))
    })
}

fn leading_name(operand: &str) -> Option<&str> {
    let name = operand.split(|c: char| !(c.is_alphanumeric() || "_$.".contains(c))).next()?;
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(name)
}

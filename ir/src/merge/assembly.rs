//! Finds the symbols that the text of an `asm` names, long before it is assembled.
//!
//! Any word that is a symbol's name keeps that symbol, which at worst costs some space. A name that the module does not
//! know is imported only where it can be nothing but a symbol, so that the runtime and archives can supply it.

use rustc_hash::FxHashMap;

use crate::{Linkage, Module, Sym, SymbolKind, Target};

pub fn bind_asm_symbols(module: &mut Module) {
    let Module { decls, funcs, assembly, .. } = module;
    if assembly.is_none() && funcs.iter().all(|func| func.asms.is_empty()) {
        return;
    }
    let (target, symbols) = (decls.target, decls.symbols.iter().zip(0..));
    let mut known: FxHashMap<String, Sym> =
        symbols.map(|(symbol, index)| (symbol.name.clone(), Sym(index))).collect();
    let named = |text: &str, known: &FxHashMap<String, Sym>| {
        let mut symbols: Vec<Sym> =
            operand_words(text).filter_map(|word| known.get(target.c_name(word)).copied()).collect();
        symbols.sort_unstable();
        symbols.dedup();
        symbols
    };
    assembly.iter_mut().for_each(|assembly| assembly.symbols = named(&assembly.text, &known));
    for asm in funcs.iter_mut().flat_map(|func| &mut func.asms.0) {
        for name in
            sure_names(&asm.template, target).filter(|name| !asm.template.contains(&format!("{name}:")))
        {
            let name = target.c_name(name);
            known
                .entry(name.into())
                .or_insert_with(|| decls.declare(name, SymbolKind::Func, Linkage::Import));
        }
        asm.symbols = named(&asm.template, &known);
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_$.".contains(c)
}

/// The words behind the first of each line, but for those behind a `%`.
fn operand_words(text: &str) -> impl Iterator<Item = &str> {
    let words = |line| {
        str::split(line, |c| !is_name_character(c) && c != '%').filter(|word| !word.is_empty()).skip(1)
    };
    text.lines().flat_map(words).map(|word| word.trim_start_matches('$'))
}

/// The operands of calls and jumps that are names, the names before `(%rip)`, and those that `adrp` takes.
fn sure_names(template: &str, target: Target) -> impl Iterator<Item = &str> {
    // In Apple's arm64 assembly `;` starts a comment, and `%%` separates.
    let (comment, separator) = if target == Target::Aarch64Macos { (";", "%%%%") } else { ("\n", ";") };
    let lines = template.lines().filter_map(move |line| line.split(comment).next());
    lines.flat_map(move |line| line.split(separator)).flat_map(|statement| {
        let instruction = statement.rsplit(':').next().unwrap_or(statement).trim();
        let (mnemonic, operands) = instruction.split_once([' ', '\t']).unwrap_or((instruction, ""));
        let is_branch = matches!(mnemonic, "call" | "callq" | "jmp" | "jmpq" | "b" | "bl" | ".quad");
        let operands = operands.split(',').skip(usize::from(mnemonic == "adrp"));
        let named =
            operands.filter(move |operand| is_branch || mnemonic == "adrp" || operand.contains("%rip)"));
        named.filter_map(|operand| leading_name(operand.trim_start_matches([' ', '\t', '*'])))
    })
}

fn leading_name(operand: &str) -> Option<&str> {
    let name = operand.split(|c| !is_name_character(c)).next()?;
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(name)
}

//! Compares the functions that an embedded module imports with their definitions in the C files beside it.

use ir::{Module, Param, Signature, Type};
use rustc_hash::FxHashMap;
use wasm_lift::{Import, Interface, Item, import_symbol};

/// The C type of a letter of `enum bootlift_type`, and what it is in the IR.
fn passed_as(letter: char) -> (&'static str, Type) {
    match letter {
        'i' => ("uint32_t", Type::I32),
        'I' => ("uint64_t", Type::I64),
        'f' => ("float", Type::F32),
        'F' => ("double", Type::F64),
        'v' => ("a vector", Type::V128),
        _ => ("bootlift_ref", Type::I64),
    }
}

/// What the definition should be, if it is something else. It may leave out the last parameters, and may give a
/// result that nothing wants.
fn expected(params: &str, results: &str, defined: &Signature) -> Option<String> {
    let mut params: Vec<_> = params.chars().map(passed_as).collect();
    let result = results.chars().next().filter(|_| results.len() == 1).map(passed_as);
    params.extend((results.len() > 1).then_some(("union bootlift_value *", Type::I64)));
    let takes = defined.params.len() <= params.len()
        && defined.params.iter().zip(&params).all(|(&own, &(_, ty))| own == Param::Value(ty));
    let gives = result.is_none_or(|(_, ty)| defined.results == [ty]);
    let names: Vec<_> = params.iter().map(|&(name, _)| name).collect();
    (!takes || !gives).then(|| format!("{} ({})", result.map_or("void", |(name, _)| name), names.join(", ")))
}

pub fn check(interface: &Interface, modules: &[Module]) -> Result<(), String> {
    let by_symbol: FxHashMap<_, _> = interface
        .imports
        .iter()
        .map(|import| (import_symbol(&import.module, &import.name), import))
        .collect();
    let mut problems = Vec::new();
    for module in modules {
        for func in module.funcs.iter().filter(|func| module.decls[func.sym].linkage != ir::Linkage::Internal)
        {
            let symbol = &module.decls[func.sym].name;
            let wanted = match by_symbol.get(symbol) {
                Some(Import { item: Item::Function { params, results }, .. }) => {
                    expected(params, results, &module.decls[func.sig])
                }
                Some(_) => Some("a variable".into()),
                None => None,
            };
            problems.extend(
                wanted.map(|wanted| format!("{}: the module imports `{symbol}` as {wanted}", module.name)),
            );
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n")) }
}

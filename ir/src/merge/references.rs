//! Where functions and data name symbols.
//!
//! These scan a function's instructions in storage order, garbage included. That may overstate what it
//! reaches, which costs a little time; the linker keeps only what the machine code names.

use crate::{Data, Func, Inst, Op, SigId, Sym};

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

pub(super) fn make_null(func: &mut Func, is_absent: impl Fn(Sym) -> bool) {
    let absent = func.insts.0.iter_mut().filter(|inst| inst.op == Op::SymAddr && is_absent(inst.sym()));
    if absent.map(|inst| *inst = Inst::constant(inst.ty, inst.addend() as u64)).count() > 0 {
        func.forget_constants();
    }
}

pub(super) fn rename_data(data: &mut Data, mut new_sym: impl FnMut(Sym) -> Sym) {
    for pointer in &mut data.pointers {
        pointer.sym = new_sym(pointer.sym);
    }
}

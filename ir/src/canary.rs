//! The stack protector: a secret word between a function's arrays and its return address, checked on each return.
//!
//! A back end adds it to a function that is already optimized, so that only the slots that remain count, and no
//! pass sees through it. Linear in the function.

use std::cmp::Reverse;

use crate::{
    AsmOperand, AsmPlace, Block, Cond, Decls, Editor, Func, InlineAsm, Inst, Mem, Module, Op, Protector,
    SigId, Signature, Slot, SlotId, Sym, SymbolKind, Target, Type, Value,
};

const FAIL: &str = "__stack_chk_fail";
const GUARD: &str = "__stack_chk_guard";
const ACCESS: Mem = Mem::PLAIN.volatile();

/// What the checks use.
#[derive(Clone, Copy, Debug)]
pub struct Symbols {
    fail: Sym,
    sig: SigId,
    /// None where each thread's control block holds the secret.
    guard: Option<Sym>,
}

/// The names that the module's checks will use, though nothing in it refers to them yet.
pub fn imports(module: &Module) -> &'static [&'static str] {
    match module.decls.target {
        _ if module.funcs.iter().all(|func| func.attributes.protector == Protector::None) => &[],
        Target::X86_64Linux => &[FAIL],
        _ => &[FAIL, GUARD],
    }
}

/// Readies a module for [`protect`], once no pass will drop its symbols.
pub fn declare(module: &mut Module) {
    let names = imports(module);
    let decls = &mut module.decls;
    if !names.is_empty() {
        let guard = names.contains(&GUARD).then(|| decls.require(GUARD, SymbolKind::Data));
        let (fail, sig) = (decls.require(FAIL, SymbolKind::Func), decls.intern_sig(&Signature::default()));
        decls.canary = Some(Symbols { fail, sig, guard });
    }
}

/// Gives `func`, whose reachable blocks are `blocks`, a canary if it needs one. The result is then its slots in the
/// order that they must have downward in the frame: the canary, buffers, other arrays, and scalars.
pub fn protect(func: &mut Func, decls: &Decls, blocks: &[Block]) -> Option<Vec<SlotId>> {
    if func.attributes.protector == Protector::None || func.attributes.naked {
        return None;
    }
    let (mut slots, grows_frame) = survey(func, blocks);
    if !func.needs_canary(slots.iter().copied(), grows_frame) {
        return None;
    }
    slots.sort_unstable_by_key(|&slot| (Reverse(func[slot].holds), Reverse(func[slot].size), slot));
    let word = decls.target.pointer();
    slots.insert(0, func.edit().add_slot(Slot::new(word.bytes(), word.bytes())));
    let symbols = decls.canary.expect("`declare` has seen the function's module");
    let secret = match symbols.guard {
        Some(guard) => Inst::load(word, ACCESS, address(func.edit(), word, guard), 0),
        None => read_control_block(func),
    };
    let func = func.edit();
    let canary = func.intern(Inst::slot_addr(word, slots[0], 0));
    let value = func.add(secret);
    let store = func.add(Inst::store(ACCESS, canary, 0, value));
    func.insert(Block::ENTRY, 0, &[value, store]);
    let failure = add_failure(func, word, symbols);
    for &block in blocks {
        // The secret is read anew, since a copy could be spilled to where an overrun reaches it.
        check_before_return(func, block, [secret, Inst::load(word, ACCESS, canary, 0)], failure);
    }
    Some(slots)
}

/// The slots in use, and whether there is an `Alloca`.
fn survey(func: &Func, blocks: &[Block]) -> (Vec<SlotId>, bool) {
    let (mut is_used, mut grows_frame) = (vec![false; func.slots.len()], false);
    for &block in blocks {
        grows_frame |= func.body(block).iter().any(|&value| func[value].op == Op::Alloca);
        func.for_each_use(block, |value| {
            if func[value].op == Op::SlotAddr {
                is_used[func[value].slot().index()] = true;
            }
        });
    }
    ((0..is_used.len()).filter(|&slot| is_used[slot]).map(SlotId::new).collect(), grows_frame)
}

fn address(func: &mut Editor, word: Type, sym: Sym) -> Value {
    func.intern(Inst::new(Op::SymAddr, word, 0, [sym.0, 0, 0]))
}

/// An instruction that gives the secret on x86-64 Linux.
fn read_control_block(func: &mut Func) -> Inst {
    let output =
        AsmOperand { place: AsmPlace::Register, reads: false, writes: true, bytes: 8, is_float: false };
    let template = "mov %%fs:0x28, %0".into();
    func.asms.push(InlineAsm { template, operands: vec![output], ..InlineAsm::default() });
    Inst::new(Op::Asm, Type::I64, 0, [0, 0, func.asms.len() as u32 - 1])
}

fn add_failure(func: &mut Editor, word: Type, symbols: Symbols) -> Block {
    let (block, body, callee) = (func.add_block(), func.begin_body(), address(func, word, symbols.fail));
    let call = func.add_call(Type::Void, symbols.sig, callee, &[]);
    func.list(call);
    let end = func.add(Inst::nullary(Op::Unreachable, Type::Void));
    func.end_with(block, body, end, &[]);
    func.set_cold(block);
    block
}

/// If `block` returns, has it go to `failure` instead when the two `reads` differ.
fn check_before_return(func: &mut Editor, block: Block, reads: [Inst; 2], failure: Block) {
    if !func[func.terminator(block)].op.returns() {
        return;
    }
    let last = func.body(block).len() - 1;
    let (exit, body) = (func.split(block, last, &[]), func.begin_body());
    func.list_from(block, 0..last);
    let [secret, found] = reads.map(|read| func.emit(read));
    let is_overrun = func.emit(Inst::cmp(Cond::Ne, found, secret));
    let edges = [failure, exit].map(|to| func.new_edge(to, &[]));
    func.end_with_branch(block, body, is_overrun, edges);
}

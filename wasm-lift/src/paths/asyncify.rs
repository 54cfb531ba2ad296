//! Takes what `wasm-opt --asyncify` has added out of a body that is only looked at.
//!
//! That pass guards every step by a global state, and reloads all locals when it is 2. Deciding each such test as
//! for state 0 gives back the graph that the compiler made.

use ir::{Block, Cond, Func, Inst, Op, Sym, Value};

const REWINDING: u64 = 2;
/// How many operations may lie between the state and a test of it.
const DEPTH: u32 = 4;

pub fn assume_normal_state(func: &mut Func, reachable: &[Block]) {
    let Some(state) = state_global(func) else { return };
    for &block in reachable {
        for value in func.body(block).to_vec() {
            let Inst { op, args: [condition, if_true, if_false], .. } = func[value];
            if !matches!(op, Op::Select | Op::Branch) {
                continue;
            }
            let Some(holds) = known(func, state, condition, DEPTH).map(|bits| bits != 0) else { continue };
            if op == Op::Select {
                let (other, chosen) = if holds { (2, if_true) } else { (1, if_false) };
                func.edit().set_operand(value, other, chosen);
            } else if let Some(edge) = func.edge_ids(block).nth(usize::from(!holds)) {
                func.edit().jump_along(block, edge);
            }
        }
    }
}

/// The global that the entry compares with `REWINDING`.
fn state_global(func: &Func) -> Option<Sym> {
    func.body(Block::ENTRY).iter().find_map(|&value| {
        let Inst { op: Op::Cmp, args: [left, right, _], .. } = func[value] else { return None };
        let asks =
            matches!(func[value].cond(), Cond::Eq | Cond::Ne) && func.as_const(right) == Some(REWINDING);
        global_read(func, left).filter(|_| asks)
    })
}

pub fn global_read(func: &Func, value: Value) -> Option<Sym> {
    let address = (func[value].op == Op::Load).then(|| &func[func[value].args[0]])?;
    (address.op == Op::SymAddr).then(|| address.sym())
}

/// What `value` is in state 0. Of a nonzero value, only that much is right.
fn known(func: &Func, state: Sym, value: Value, depth: u32) -> Option<u64> {
    let inst = &func[value];
    let operand = |nth: usize| known(func, state, inst.args[nth], depth.checked_sub(1)?);
    match inst.op {
        Op::Const => Some(inst.bits()),
        Op::Load => (global_read(func, value) == Some(state)).then_some(0),
        Op::Cmp if matches!(inst.cond(), Cond::Eq | Cond::Ne) => {
            Some(((operand(0)? == operand(1)?) == (inst.cond() == Cond::Eq)).into())
        }
        Op::Select => operand(if operand(0)? != 0 { 1 } else { 2 }),
        Op::Or => [operand(0), operand(1)].contains(&Some(1)).then_some(1),
        Op::And => [operand(0), operand(1)].contains(&Some(0)).then_some(0),
        _ => None,
    }
}

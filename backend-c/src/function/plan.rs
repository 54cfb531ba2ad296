//! Decides which instructions are statements, and which are written inside the expression that uses them.

use ir::{Block, Func, Kind, Op, Type, Value};
use rustc_hash::FxHashMap;

/// Keeps expressions within what every compiler takes, and bounds the recursion over them.
const MAX_DEPTH: u8 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// A constant or a parameter, or what nothing needs.
    #[default]
    Absent,
    Statement,
    Nested,
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub form: Form,
    pub uses: u32,
    pub block: Block,
    /// An access that the C compiler must make just as it is written.
    pub is_volatile: bool,
    /// Whenever its block runs, so does something that takes the value as it is.
    is_demanded: bool,
    /// The last user, or `NONE` for an edge.
    user: Value,
    /// Where in its block the statement is that computes it.
    position: u32,
    depth: u8,
}

pub struct Plan(Vec<Facts>);

impl std::ops::Index<Value> for Plan {
    type Output = Facts;

    fn index(&self, value: Value) -> &Facts {
        &self.0[value.index()]
    }
}

/// A projection's operand only says which call it belongs to.
fn inputs(func: &Func, value: Value) -> &[Value] {
    if func[value].op.kind() == Kind::Projection { &[] } else { func.operands(value) }
}

impl Plan {
    /// With `exact_stores`, the instance is as the specification says even after a trap.
    pub fn new(func: &Func, order: &[Block], may_nest: bool, exact_stores: bool) -> Plan {
        let mut plan = Plan(vec![Facts::default(); func.insts.len()]);
        for &block in order {
            plan.count_uses(func, block);
            plan.find_volatile(func, block, exact_stores);
            plan.find_demanded(func, block);
        }
        order.iter().for_each(|&block| plan.choose_forms(func, block, may_nest));
        plan
    }

    fn count_uses(&mut self, func: &Func, block: Block) {
        for value in func.params(block).iter().chain(func.body(block)) {
            self.0[value.index()].block = block;
        }
        let operands =
            func.body(block).iter().flat_map(|&user| inputs(func, user).iter().map(move |used| (used, user)));
        let args =
            func.out_edges(block).iter().flat_map(|edge| func.args(edge)).map(|used| (used, Value::NONE));
        for (used, user) in operands.chain(args) {
            let facts = &mut self.0[used.index()];
            (facts.uses, facts.user) = (facts.uses + 1, user);
        }
    }

    /// A C compiler may drop, narrow or delay a plain load, and its trap with it. So a load from linear memory
    /// is volatile, unless an access before it has reached as far from the same address.
    fn find_volatile(&mut self, func: &Func, block: Block, exact_stores: bool) {
        let mut reached = FxHashMap::default();
        for &value in func.body(block).iter().filter(|&&value| matches!(func[value].op, Op::Load | Op::Store))
        {
            let (inst, is_load) = (&func[value], func[value].op == Op::Load);
            // Globals and the other memories must be up to date at a trap too.
            let mut is_volatile = inst.mem().is_volatile() || exact_stores && inst.op == Op::Store;
            if inst.mem().is_heap() {
                let ty = if is_load { inst.ty } else { func.ty(inst.args[1]) };
                let end = inst.offset() + i64::from(inst.mem().width().bytes(ty));
                let known_end = reached.entry(inst.args[0]).or_insert(0);
                is_volatile |= if is_load { end > *known_end } else { exact_stores };
                *known_end = end.max(*known_end);
            }
            self.0[value.index()].is_volatile = is_volatile;
        }
    }

    fn find_demanded(&mut self, func: &Func, block: Block) {
        use Op::*;
        for &user in func.body(block).iter().rev() {
            let inputs = inputs(func, user);
            let is_demanding = match func[user].op {
                Branch | Switch | TrapIf | FAdd | FSub | FMul | FDiv | FCmp => true,
                Load | Store => self[user].is_volatile,
                Add | Sub | Xor | Cmp | Sext | Zext | Wrap => self[user].is_demanded,
                And | Mul | Shl | ShrU | ShrS => self[user].is_demanded && func[inputs[1]].op == Const,
                _ => false,
            };
            for input in inputs.iter().filter(|_| is_demanding) {
                let facts = &mut self.0[input.index()];
                facts.is_demanded |= facts.block == block;
            }
        }
    }

    /// Nothing is put off past a call, where its operands would have to be kept, nor a load past an effect.
    fn choose_forms(&mut self, func: &Func, block: Block, may_nest: bool) {
        let (mut next_call, mut next_effect) = (u32::MAX, u32::MAX);
        for (position, &value) in func.body(block).iter().enumerate().rev() {
            let (inst, mut facts, position) = (&func[value], self[value], position as u32);
            let is_kept = facts.is_volatile
                || inst.op != Op::Load && inst.has_effect()
                || func.attributes.strict_float && inst.uses_float_environment();
            let limit = match inst.op.kind() {
                _ if is_kept || !may_nest || involves_vector(func, value) => 0,
                Kind::Pure | Kind::Partial => next_call,
                Kind::Read => next_effect,
                _ => 0,
            };
            let has_one_user = facts.uses == 1 && facts.user != Value::NONE;
            let user = (has_one_user && !involves_vector(func, facts.user)).then(|| self[facts.user]);
            let user =
                user.filter(|user| user.block == block && user.position <= limit && user.depth < MAX_DEPTH);
            (facts.form, facts.position, facts.depth) = match user {
                Some(user) if limit > 0 => (Form::Nested, user.position, user.depth + 1),
                _ if facts.uses == 0 && !is_kept => (Form::Absent, position, 0),
                _ => (Form::Statement, position, 0),
            };
            self.0[value.index()] = facts;
            if is_kept && !(inst.op == Op::Load && inst.mem().is_heap()) {
                next_effect = position;
            }
            if inst.op == Op::Call {
                next_call = position;
            }
        }
    }

    /// Whether an access is a load that must trap, and whose value a C compiler may find that some runs do not need.
    pub fn may_be_skipped(&self, func: &Func, access: Value) -> bool {
        let (inst, Facts { uses, is_volatile, is_demanded, .. }) = (&func[access], self[access]);
        inst.op == Op::Load && inst.mem().is_heap() && is_volatile && uses > 0 && !is_demanded
    }

    pub fn statements(&self, func: &Func, block: Block) -> impl DoubleEndedIterator<Item = Value> {
        func.body(block).iter().copied().filter(|&value| self[value].form == Form::Statement)
    }

    /// Calls `visit` for each value in a variable that the expression of `value` reads.
    pub fn each_read(&self, func: &Func, value: Value, visit: &mut impl FnMut(Value)) {
        for &input in inputs(func, value) {
            if self[input].form == Form::Nested {
                self.each_read(func, input, visit);
            } else if !func[input].op.is_constant() {
                visit(input);
            }
        }
    }

    /// The parameters that an edge must set, with their arguments.
    pub fn moves(&self, func: &Func, edge: &ir::Edge) -> impl Iterator<Item = (Value, Value)> {
        let pairs = func.params(edge.to).iter().copied().zip(func.args(edge).iter().copied());
        pairs.filter(|&(param, _)| self[param].uses > 0)
    }
}

/// Vectors are always in variables, since helpers take their addresses. So is the address of a vector's access,
/// which is computed for each half: the first half of a store could change what it is computed from.
fn involves_vector(func: &Func, value: Value) -> bool {
    let is_vector = |&value: &Value| func.ty(value) == Type::V128;
    is_vector(&value) || !func[value].op.has_list() && inputs(func, value).iter().any(is_vector)
}

//! Checks that IR is well formed: types, dominance, edges, signatures and symbols.
//!
//! Looks only at what the entry block reaches. A failure is a bug in whatever wrote the IR, so the
//! message shows the faulty instruction and then the whole function.

use crate::text::{print_func, print_inst};
use crate::{
    Block, Cfg, Conv, Decls, Func, Inst, Kind, Module, Op, Region, Sym, SymbolKind, Type, Value, Width,
};

type Check = Result<(), &'static str>;

fn require(condition: bool, complaint: &'static str) -> Check {
    if condition { Ok(()) } else { Err(complaint) }
}

pub fn verify_module(module: &Module) -> Result<(), String> {
    let decls = &module.decls;
    let mut defined = vec![false; decls.symbols.len()];
    let mut define = |sym: Sym, is_right_kind: bool| {
        require(decls[sym].linkage.is_defined(), "has a definition, but is declared as an import")?;
        require(is_right_kind, "is declared as another kind of symbol")?;
        require(!std::mem::replace(&mut defined[sym.index()], true), "is defined twice")
    };
    let blame = |sym: Sym| move |complaint| format!("invalid IR: `{}` {complaint}", decls[sym].name);
    for data in &module.data {
        let covers =
            |offset: u32| offset as usize + decls.target.pointer().bytes() as usize <= data.bytes.len();
        let pointers = &data.pointers;
        define(data.sym, decls[data.sym].kind != SymbolKind::Func)
            .and(require(data.align.is_power_of_two(), "has an alignment that is no power of two"))
            .and(require(data.bytes.len() as u64 <= data.size, "has more bytes than its size"))
            .and(require(pointers.iter().all(|p| covers(p.offset)), "has a pointer beyond its bytes"))
            .and(require(pointers.is_sorted_by_key(|p| p.offset), "has pointers out of order"))
            .map_err(blame(data.sym))?;
    }
    for func in &module.funcs {
        define(func.sym, decls[func.sym].kind == SymbolKind::Func).map_err(blame(func.sym))?;
        verify(decls, func)?;
    }
    Ok(())
}

pub fn verify(decls: &Decls, func: &Func) -> Result<(), String> {
    let name = &decls[func.sym].name;
    if func.blocks.is_empty() {
        return Err(format!("invalid IR in `{name}`: it has no blocks"));
    }
    let mut cfg = Cfg::default();
    cfg.compute(func);
    cfg.compute_dominators();
    let places = vec![(Block::NONE, 0); func.insts.len()];
    let mut verifier = Verifier { decls, func, cfg: &cfg, places, at: (Block::ENTRY, Value::NONE) };
    verifier.check_all().map_err(|complaint| {
        let (block, value) = verifier.at;
        let inst = if value == Value::NONE { String::new() } else { print_inst(decls, func, block, value) };
        format!(
            "invalid IR in `{name}`: {complaint}\nb{}: {inst}\n{}",
            cfg.rank(block),
            print_func(decls, func)
        )
    })
}

struct Verifier<'a> {
    decls: &'a Decls,
    func: &'a Func,
    cfg: &'a Cfg,
    /// Each value's block, and its position there from 1. Parameters have position 0.
    places: Vec<(Block, usize)>,
    /// What is being checked.
    at: (Block, Value),
}

impl Verifier<'_> {
    fn check_all(&mut self) -> Check {
        let (func, cfg) = (self.func, self.cfg);
        let wanted = self.decls[func.sig].params.iter().map(|param| param.ty(self.decls.target));
        require(
            self.have_types(func.params(Block::ENTRY), wanted),
            "the parameters differ from the signature",
        )?;
        require(cfg.preds(Block::ENTRY).is_empty(), "an edge leads to the entry")?;
        let mut is_argument = vec![false; func.lists.len()];
        for &block in &cfg.order {
            self.place(block)?;
            for at in func.out_edges(block).iter().flat_map(|edge| edge.args.range()) {
                require(!std::mem::replace(&mut is_argument[at], true), "two edges share their arguments")?;
            }
        }
        for &block in &cfg.order {
            for &value in func.body(block) {
                self.at = (block, value);
                // The call that `Threw` asks about may have no result.
                if func[value].op != Op::Threw {
                    func.operands(value).iter().try_for_each(|&operand| self.check_use(operand))?;
                }
                self.check_inst(value)?;
            }
            self.check_edges(block)?;
        }
        Ok(())
    }

    fn place(&mut self, block: Block) -> Check {
        let (func, body) = (self.func, self.func.body(block));
        self.at = (block, Value::NONE);
        require(!body.is_empty(), "a block that is jumped to was never written")?;
        for &param in func.params(block) {
            require(
                func[param].op == Op::Param && func[param].args[0].0 == block.0,
                "a parameter is not its own",
            )?;
            require(self.places[param.index()].0 == Block::NONE, "a parameter is listed twice")?;
            self.places[param.index()] = (block, 0);
        }
        for (position, &value) in (1..).zip(body) {
            self.at.1 = value;
            let kind = func[value].op.kind();
            require(kind != Kind::Floating, "a constant, parameter or alias is listed in a block")?;
            require(
                (kind == Kind::Terminator) == (position == body.len()),
                "a terminator must end the block",
            )?;
            require(self.places[value.index()].0 == Block::NONE, "the instruction is listed twice")?;
            self.places[value.index()] = (block, position);
        }
        Ok(())
    }

    fn check_use(&self, value: Value) -> Check {
        let inst = self.func.insts.get(value.index()).ok_or("an operand is no value")?;
        require(inst.ty != Type::Void, "an operand has no result")?;
        if inst.op.is_constant() {
            return self.check_constant(inst);
        }
        require(inst.op != Op::Alias, "an operand is an alias")?;
        let (block, position) = self.places[value.index()];
        require(block != Block::NONE, "an operand is in no reachable block")?;
        let comes_first = block != self.at.0 || position < self.places[self.at.1.index()].1;
        require(comes_first && self.cfg.dominates(block, self.at.0), "an operand does not dominate its use")
    }

    fn check_constant(&self, inst: &Inst) -> Check {
        let is_pointer = inst.ty == self.decls.target.pointer();
        let is_valid = match inst.op {
            Op::Const => inst.ty.bytes() == 8 || inst.ty.bytes() == 4 && inst.bits() >> 32 == 0,
            Op::Wide => inst.ty.bytes() >= 16 && inst.args[0].index() < self.func.wide.len(),
            Op::SymAddr => {
                is_pointer && self.kind(inst.sym()).is_some_and(|kind| kind != SymbolKind::ThreadLocal)
            }
            _ => is_pointer && inst.slot().index() < self.func.slots.len(),
        };
        require(is_valid, "a constant operand is malformed")
    }

    fn kind(&self, sym: Sym) -> Option<SymbolKind> {
        self.decls.symbols.get(sym.index()).map(|symbol| symbol.kind)
    }

    fn have_types(&self, values: &[Value], types: impl IntoIterator<Item = Type>) -> bool {
        values.iter().map(|&value| self.func.ty(value)).eq(types)
    }

    fn check_edges(&self, block: Block) -> Check {
        let (func, edges) = (self.func, self.func.out_edges(block));
        let last = &func[func.terminator(block)];
        let is_right_count = match last.op {
            Op::Jump => edges.len() == 1,
            Op::Branch => edges.len() == 2,
            Op::Switch => {
                !edges.is_empty() && func.table(last).iter().all(|&nth| (nth as usize) < edges.len())
            }
            _ => edges.is_empty(),
        };
        require(is_right_count, "the number of edges does not suit the terminator")?;
        for edge in edges {
            func.args(edge).iter().try_for_each(|&arg| self.check_use(arg))?;
            let wanted = func.params(edge.to).iter().map(|&param| func.ty(param));
            require(
                self.have_types(func.args(edge), wanted),
                "an edge's arguments differ from the parameters",
            )?;
        }
        Ok(())
    }

    fn check_inst(&self, value: Value) -> Check {
        let (func, operands) = (self.func, self.func.operands(value));
        let inst = &func[value];
        match inst.op {
            Op::Call | Op::TailCall => {
                let (sig, target) = (&self.decls[inst.sig()], self.decls.target);
                let wanted =
                    [target.pointer()].into_iter().chain(sig.params.iter().map(|param| param.ty(target)));
                require(self.have_types(operands, wanted), "the operands differ from the signature")?;
                if inst.op == Op::TailCall {
                    let own = &self.decls[func.sig];
                    let stays_inside = (sig.conv, own.conv) == (Conv::Instance, Conv::Instance);
                    return require(
                        stays_inside && sig.results == own.results,
                        "the callee does not suit a tail call",
                    );
                }
                let result = sig.results.first().copied().unwrap_or(Type::Void);
                require(inst.ty == result, "the result differs from the signature")
            }
            Op::Asm => {
                let asm = func.asms.get(inst.args[2].index()).ok_or("no such asm")?;
                let inputs = asm.operands.iter().filter(|operand| operand.reads).count();
                let has_output = asm.operands.iter().any(|operand| operand.writes);
                require(
                    inputs == operands.len() && has_output == (inst.ty != Type::Void),
                    "wrong asm operands",
                )
            }
            op if op.is_machine() => {
                require(usize::from(inst.aux) < func.templates.len(), "no such template")
            }
            Op::Return => {
                let wanted = self.decls[func.sig].results.iter().copied();
                require(self.have_types(operands, wanted), "the results differ from the signature")
            }
            Op::Result | Op::Threw => self.check_result(value),
            Op::Shuffle if func[operands[2]].op != Op::Wide => Err("a shuffle's numbers are not constant"),
            Op::Load | Op::AtomicLoad | Op::AtomicRmw | Op::AtomicCas => {
                self.check_access(inst, operands, inst.ty)
            }
            Op::Store | Op::AtomicStore => {
                require(inst.ty == Type::Void && !inst.mem().width().is_signed(), "a store is malformed")?;
                require(inst.mem().region() != Region::CONSTANT, "a store to constant memory")?;
                self.check_access(inst, operands, func.ty(operands[1]))
            }
            Op::Scope if !func.attributes.has_scopes => Err("the function does not say that it has scopes"),
            Op::TlsAddr if self.kind(inst.sym()) != Some(SymbolKind::ThreadLocal) => {
                Err("not a thread-local")
            }
            Op::Pinned
                if Op::ALL.get(inst.args[2].index()).is_none_or(|op| !(1..=2).contains(&op.arity())) =>
            {
                Err("nothing that can be pinned")
            }
            _ => {
                let inst = &if inst.op == Op::Pinned { inst.unpinned() } else { *inst };
                let types = [0, 1, 2].map(|nth| operands.get(nth).map_or(Type::Void, |&arg| func.ty(arg)));
                require(
                    types_suit(inst, types, self.decls.target.pointer()),
                    "the types do not suit the operation",
                )
            }
        }
    }

    fn check_result(&self, value: Value) -> Check {
        let (func, inst) = (self.func, &self.func[value]);
        let (source, nth) = (&func[inst.args[0]], inst.args[1].index());
        let (block, position) = self.places[value.index()];
        let mut before = func.body(block)[..position - 1].iter().rev();
        let first = before.find(|&&other| func[other].op.kind() != Kind::Projection);
        require(first == Some(&inst.args[0]), "a result is not right behind its call")?;
        if inst.op == Op::Threw {
            return require(source.catches(), "the call does not catch");
        }
        let exists = match source.op {
            Op::Call => self.decls[source.sig()].results.get(nth) == Some(&inst.ty),
            Op::Asm => nth < func.asms[source.args[2].index()].operands.iter().filter(|o| o.writes).count(),
            _ => false,
        };
        require(exists && nth > 0, "there is no such result")
    }

    fn check_access(&self, inst: &Inst, operands: &[Value], ty: Type) -> Check {
        let (mem, func) = (inst.mem(), self.func);
        let may_use_heap = self.decls[func.sig].conv == Conv::Instance && self.decls.heap.is_some();
        require(
            !mem.is_heap() || may_use_heap,
            "only the functions of an instance with a heap may reach it",
        )?;
        let address = if mem.is_heap() { Type::I32 } else { self.decls.target.pointer() };
        require(func.ty(operands[0]) == address, "the address has the wrong type")?;
        require(operands[1..].iter().all(|&operand| func.ty(operand) == ty), "the operands' types differ")?;
        require(ty.is_int() || ty != Type::Void && matches!(inst.op, Op::Load | Op::Store), "wrong type")?;
        let is_narrow = ty.is_int() && mem.width().bytes(ty) < ty.bytes();
        require(mem.width() == Width::Full || is_narrow, "the width is not narrower than an integer type")
    }
}

fn types_suit(inst: &Inst, [a, b, c]: [Type; 3], pointer: Type) -> bool {
    use Op::*;
    let ty = inst.ty;
    let is_ieee = |ty| matches!(ty, Type::F32 | Type::F64);
    let has_lane = |vector: Type| vector == Type::V128 && inst.lane() < inst.lanes().count();
    match inst.op {
        Add | Sub | Mul | MulHiS | MulHiU | DivS | DivU | RemS | RemU | And | Or | Xor | Shl | ShrS
        | ShrU | Rotl | Rotr => ty.is_int() && a == ty && b == ty,
        Clz | Ctz | Popcnt | Bswap | Sext8 | Sext16 => ty.is_int() && a == ty,
        Cmp => ty == Type::I32 && a.is_int() && a == b,
        Select => a.is_int() && b == ty && c == ty,
        Sext | Zext => (a, ty) == (Type::I32, Type::I64),
        Wrap => (a, ty) == (Type::I64, Type::I32),
        FAdd | FSub | FMul | FDiv | CopySign => ty.is_float() && a == ty && b == ty,
        FMin | FMax => is_ieee(ty) && a == ty && b == ty,
        FNeg | FAbs | Sqrt => ty.is_float() && a == ty,
        Ceil | Floor | Trunc | Nearest => is_ieee(ty) && a == ty,
        FCmp => ty == Type::I32 && a.is_float() && a == b,
        FConvert => ty.is_float() && a.is_float() && a != ty,
        FloatToS | FloatToU => ty.is_int() && a.is_float(),
        FloatToSSat | FloatToUSat => ty.is_int() && is_ieee(a),
        SToFloat | UToFloat => ty.is_float() && a.is_int(),
        Bitcast => ty.bytes() == a.bytes() && ty.is_int() != a.is_int(),
        Splat => ty.is_vector() && a == inst.lanes().scalar(),
        GetLane => ty == inst.lanes().scalar() && has_lane(a),
        SetLane => (ty, b) == (a, inst.lanes().scalar()) && has_lane(a),
        Shuffle => ty.is_vector() && [a, b, c] == [ty, ty, Type::V128],
        Join => [ty, a, b] == [Type::V256, Type::V128, Type::V128],
        Half => [ty, a] == [Type::V128, Type::V256] && inst.lane() < 2,
        LoadWhere => ty.is_vector() && [a, b] == [pointer, ty] && inst.lanes().bytes() >= 4,
        StoreWhere => b.is_vector() && [ty, a, c] == [Type::Void, pointer, b] && inst.lanes().bytes() >= 4,
        Vector1 | Vector2 | Vector3 => {
            let op = inst.vector_op();
            let result = op.result_for(inst.lanes(), a, (a, ty) == (Type::V128, Type::V256));
            let wanted = [a, if op.is_shift() { Type::I32 } else { a }, a];
            let count = usize::from(inst.op.arity());
            (op.carrier(), result) == (inst.op, Some(ty))
                && op.exists_for(inst.lanes())
                && [a, b, c][..count] == wanted[..count]
        }
        MemCopy => ty == Type::Void && a == pointer && b == pointer,
        MemZero | Prefetch | StackRestore | VaStart => ty == Type::Void && a == pointer,
        Alloca | ObjectSize => ty == pointer && a == pointer,
        IsConstant => ty == Type::I32 && a != Type::Void,
        Bounded | Scoped => [ty, a, b] == [pointer; 3],
        TlsAddr | StackSave | FrameAddress | Scope => ty == pointer,
        TrapIf | Branch | Switch => ty == Type::Void && a.is_int(),
        _ => ty == Type::Void,
    }
}

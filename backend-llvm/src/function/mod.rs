//! Prints one function.
//!
//! Each value is kept as the operand that its instruction gave: an `i1`, a `ptr`, or a vector of some lanes.
//! A user asks for the type that it needs, and a conversion is written on the spot if that differs.

mod asm;
mod call;
mod control;
mod float;
mod integer;
mod memory;
mod nans;
mod traps;
mod vector;

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::source::Line;
use ir::{Arch, Block, Conv, Func, Holds, Op, Protector, Slot, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::module::Printer;
use crate::pointers::{Pointers, Prototype};
use crate::writer::{Operand, PTR, Ty};

struct Function<'a, 'm> {
    module: &'a mut Printer<'m>,
    func: &'a Func,
    pointers: &'a Pointers,
    prototype: Prototype,
    in_instance: bool,
    values: Vec<Option<Operand>>,
    /// All the results of each call or `asm`, and last whether a catching call threw.
    results: FxHashMap<Value, Vec<Operand>>,
    /// The list of each block parameter's `phi`.
    incoming: FxHashMap<Value, Vec<String>>,
    /// The floats that no optimization can turn into a constant.
    opaque: Vec<bool>,
    /// The results whose bits LLVM must not know.
    hidden: Vec<bool>,
    /// The numbers of the traps that have a block.
    traps: BTreeSet<u16>,
    heap_base: Option<Operand>,
    /// The accesses to linear memory that are volatile, unless all are.
    trapping: Option<FxHashSet<Value>>,
    /// It is C, and loads or stores an `F32`.
    accesses_floats: bool,
}

pub fn print(module: &mut Printer, func: &Func, pointers: &Pointers) -> Result<String, String> {
    let prototype =
        module.program.prototypes[func.sym.index()].clone().expect("a definition has a prototype");
    let mut text = format!("\n{}", module.header(func, &prototype));
    let in_instance = module.decls[func.sig].conv == Conv::Instance;
    let is_relaxed = in_instance && module.options.traps_end_program && !module.options.exact_backtraces;
    let mut function = Function {
        trapping: is_relaxed.then(|| traps::trapping(module.decls, func)),
        accesses_floats: !func.attributes.exact
            && func.insts.iter().filter_map(|inst| func.access(inst)).any(|it| it.ty == Type::F32),
        in_instance,
        hidden: nans::to_hide(func, &pointers.blocks),
        module,
        func,
        pointers,
        prototype,
        values: vec![None; func.insts.len()],
        results: FxHashMap::default(),
        incoming: FxHashMap::default(),
        opaque: vec![false; func.insts.len()],
        traps: BTreeSet::new(),
        heap_base: None,
    };
    text += &function.prologue();
    text += " {\n";
    text += &std::mem::take(&mut function.module.out.text);
    let bodies = pointers.blocks.iter().map(|&block| function.block(block)).collect::<Result<Vec<_>, _>>()?;
    for (&block, body) in pointers.blocks.iter().zip(bodies) {
        function.start_of(block, &mut text);
        text += &body;
    }
    function.module.out.source.clear();
    function.trap_blocks();
    Ok(text + &std::mem::take(&mut function.module.out.text) + "}\n")
}

fn label(block: Block) -> String {
    format!("b{}", block.0)
}

/// Whether a parameter of this type stands for the address of a copy of itself.
fn is_packed(ty: Ty) -> bool {
    ty.lanes == 0 && ty.bits() < 32
}

/// Beside a canary, LLVM lays what is no array where no array can overrun it.
fn slot_type(func: &Func, slot: &Slot) -> String {
    match (slot.holds, slot.size) {
        (Holds::Scalars, size @ (1 | 2 | 4 | 8)) if func.attributes.protector != Protector::None => {
            Ty::int(8 * size).to_string()
        }
        (_, size) => format!("[{size} x i8]"),
    }
}

impl Function<'_, '_> {
    /// Writes the block before the entry, and gives the end of the function's header.
    fn prologue(&mut self) -> String {
        let func = self.func;
        self.module.out.start_function(func.attributes.strict_float);
        self.module.out.start_block("start".into());
        if func.attributes.naked {
            self.module.pinned.insert(func.sym);
        } else {
            for (nth, slot) in func.slots.iter().enumerate() {
                let (ty, align) = (slot_type(func, slot), slot.align.max(1));
                self.module.out.effect(format_args!("%s{nth} = alloca {ty}, align {align}"));
            }
        }
        for (nth, (&param, &ty)) in func.params(Block::ENTRY).iter().zip(&self.prototype.params).enumerate() {
            let mut operand = Operand::new(ty, format_args!("%p{nth}"));
            if is_packed(ty) {
                let copy = self.module.out.value(PTR, format_args!("alloca {ty}"));
                self.module.out.effect(format_args!("store {operand}, {copy}"));
                operand = copy;
            }
            self.values[param.index()] = Some(operand);
        }
        for &param in self.pointers.blocks[1..].iter().flat_map(|&block| func.params(block)) {
            let ty = self.pointers.ty(func, param);
            self.values[param.index()] = Some(Operand::new(ty, format_args!("%v{}", param.0)));
        }
        let source = self.declare_variables();
        self.find_heap();
        let personality = self.prepare_to_catch();
        let count = |calls| format!(" !prof !{{!\"function_entry_count\", i64 {calls}}}");
        let count = func.attributes.calls.map(count).unwrap_or_default();
        self.module.out.jump(&label(Block::ENTRY));
        personality + &count + &source
    }

    /// Gives what the header says of the source.
    fn declare_variables(&mut self) -> String {
        let Printer { debug: Some(debug), out, .. } = &mut *self.module else { return String::new() };
        let own = debug.enter(self.func);
        for (number, variable) in (1..).zip(self.func.source.iter().flat_map(|source| &source.variables)) {
            out.effect(format_args!("{}", debug.declare(variable, number)));
        }
        own
    }

    /// LLVM ends the prologue at the first instruction with a line, and wants one for every call.
    fn locate(&mut self, value: Value) {
        let Printer { debug: Some(debug), out, .. } = &mut *self.module else { return };
        let line = self.func.source.as_ref().and_then(|source| source.line(value));
        let line = line.filter(|line| line.column != 0).or(self.func[value].op.is_call().then(Line::default));
        out.source = line.map_or(String::new(), |line| debug.at(line));
    }

    /// The text of a block, but for its start.
    fn block(&mut self, block: Block) -> Result<String, String> {
        self.module.out.block = label(block);
        let (&last, body) = self.func.body(block).split_last().expect("a block has a terminator");
        for (at, &value) in body.iter().enumerate() {
            self.locate(value);
            let result = self.instruction(value, &body[at + 1..])?;
            self.values[value.index()] = result.map(|result| self.settled(value, result));
        }
        self.locate(last);
        self.terminator(block, last);
        Ok(std::mem::take(&mut self.module.out.text))
    }

    /// The assembly counts as writing memory, though none that the program has, so it is never run twice.
    fn settled(&mut self, value: Value, result: Operand) -> Operand {
        if !self.hidden[value.index()] {
            return result;
        }
        self.opaque[value.index()] = true;
        self.through_assembly(&result, "willreturn memory(inaccessiblemem: readwrite)")
    }

    /// A float or a vector, of which LLVM then knows nothing. It takes no instruction.
    fn through_assembly(&mut self, operand: &Operand, effects: &str) -> Operand {
        let class = if self.module.decls.target.arch() == Arch::X86_64 { 'x' } else { 'w' };
        let ty = operand.ty;
        let call = format_args!("call {ty} asm \"\", \"={class},0\"({operand}) nounwind {effects}");
        self.module.out.value(ty, call)
    }

    fn start_of(&self, block: Block, text: &mut String) {
        let _ = writeln!(text, "{}:", label(block));
        for param in self.func.params(block).iter().filter(|_| block != Block::ENTRY) {
            let (ty, list) = (self.pointers.ty(self.func, *param), self.incoming[param].join(", "));
            let _ = writeln!(text, "  %v{} = phi {ty} {list}", param.0);
        }
    }

    fn instruction(&mut self, value: Value, following: &[Value]) -> Result<Option<Operand>, String> {
        use Op::*;
        let inst = self.func[value];
        Ok(match inst.op {
            Add | Sub | Mul | MulHiS | MulHiU | DivS | DivU | RemS | RemU | And | Or | Xor | Shl | ShrS
            | ShrU | Rotl | Rotr | Clz | Ctz | Popcnt | Bswap | Cmp | Select | Sext8 | Sext16 | Sext
            | Zext | Wrap => Some(self.integer(value)),
            FAdd | FSub | FMul | FDiv | FMin | FMax | CopySign | FNeg | FAbs | Sqrt | Ceil | Floor
            | Trunc | Nearest | FCmp | FConvert | FloatToS | FloatToU | FloatToSSat | FloatToUSat
            | SToFloat | UToFloat | Bitcast => Some(self.float(value)),
            Splat | GetLane | SetLane | Shuffle | Join | Half | Vector1 | Vector2 | Vector3 => {
                Some(self.vector(value))
            }
            Load | Store | MemCopy | MemZero | AtomicLoad | AtomicStore | AtomicRmw | AtomicCas | Fence
            | LoadWhere | StoreWhere | Prefetch | TlsAddr | Alloca | StackSave | StackRestore | VaStart
            | FrameAddress => self.memory(value),
            IsConstant => {
                let operand = self.get(inst.args[0]);
                Some(self.module.out.compute("is.constant", &[operand.ty], Ty::int(1), &[&operand]))
            }
            ObjectSize => Some(self.object_size(&inst)),
            Call | Asm | Machine1 | Machine2 | Machine3 => {
                let results = if inst.op == Call { self.call(value) } else { self.asm(value, following)? };
                let first = results.first().cloned();
                self.results.insert(value, results);
                first
            }
            Result => self.results[&inst.args[0]].get(inst.result_index()).cloned(),
            Threw => self.results[&inst.args[0]].last().cloned(),
            TrapIf => {
                self.trap_if(&inst);
                None
            }
            Const | Wide | SymAddr | SlotAddr | Param | Alias | Jump | Branch | Switch | Return
            | TailCall | Trap | Unreachable | Bounded | Pinned | Scope | Scoped => {
                unreachable!("{} is not in the body of a block", inst.op.name())
            }
        })
    }

    /// The value as `ty`.
    fn get_as(&mut self, value: Value, ty: Ty) -> Operand {
        let inst = self.func[value];
        let own = if inst.op.is_constant() && ty.bits() > 1 { ty } else { Ty::of(inst.ty) };
        let operand = match inst.op {
            Op::Const => Operand::from_bits(own, inst.bits().into()),
            Op::Wide => Operand::from_bits(own, self.func.wide_bits(&inst)),
            Op::SymAddr => Operand::global(&self.module.global(inst.sym()), inst.addend()),
            Op::SlotAddr => {
                let slot = Operand::new(PTR, format_args!("%s{}", inst.slot().0));
                self.module.out.displace(slot, inst.addend().into())
            }
            _ => self.values[value.index()].clone().expect("a definition comes before its uses"),
        };
        self.module.out.convert(operand, ty)
    }

    /// The value as the plain type of the IR's.
    fn get(&mut self, value: Value) -> Operand {
        self.get_as(value, Ty::of(self.func.ty(value)))
    }

    /// The value as a pointer, if it is one.
    fn get_inferred(&mut self, value: Value) -> Operand {
        self.get_as(value, self.pointers.ty(self.func, value))
    }
}

//! Loads, stores, atomics and the stack.

use ir::{HeapBase, Inst, Op, Rmw, Type, Value, Width};

use super::Function;
use crate::writer::{I1, I8, I32, I64, Operand, PTR, Ty};

impl Function<'_, '_> {
    pub(super) fn find_heap(&mut self) {
        if let Some(HeapBase::Variable(sym)) = self.module.decls.heap.filter(|_| self.in_instance) {
            let variable = self.module.global(sym);
            let load = format_args!("load ptr, ptr {variable}, align 8, !invariant.load !{{}}");
            self.heap_base = Some(self.module.out.value(PTR, load));
        }
    }

    pub(super) fn memory(&mut self, value: Value) -> Option<Operand> {
        let inst = self.func[value];
        let [a, b, c] = inst.args;
        let (int, no) = (|number| Operand::int(I32, number), Operand::new(I1, false));
        match inst.op {
            Op::Load => return Some(self.load(value)),
            Op::Store => self.store(value),
            Op::LoadWhere | Op::StoreWhere => return self.masked(&inst),
            Op::AtomicLoad | Op::AtomicStore | Op::AtomicRmw | Op::AtomicCas => return self.atomic(&inst),
            Op::MemCopy => {
                let (to, from, size) =
                    (self.get_as(a, PTR), self.get_as(b, PTR), Operand::int(I64, c.0.into()));
                self.module.out.intrinsic("memcpy", &[PTR, PTR, I64], &[], &[&to, &from, &size, &no]);
            }
            Op::MemZero => {
                let (to, size) = (self.get_as(a, PTR), Operand::int(I64, c.0.into()));
                self.module.out.intrinsic(
                    "memset",
                    &[PTR, I64],
                    &[],
                    &[&to, &Operand::int(I8, 0), &size, &no],
                );
            }
            Op::Fence => self.module.out.effect(format_args!("fence seq_cst")),
            Op::Prefetch => {
                let (address, [for_reading, into_all_levels, of_data]) =
                    (self.get_as(a, PTR), [0, 3, 1].map(int));
                let args = [&address, &for_reading, &into_all_levels, &of_data];
                self.module.out.intrinsic("prefetch", &[PTR], &[], &args);
            }
            Op::VaStart | Op::StackRestore => {
                let (name, address) =
                    (if inst.op == Op::VaStart { "va_start" } else { "stackrestore" }, self.get_as(a, PTR));
                self.module.out.intrinsic(name, &[PTR], &[], &[&address]);
            }
            Op::TlsAddr => {
                let variable = Operand::new(PTR, self.module.global(inst.sym()));
                return Some(self.module.out.apply("threadlocal.address", &[&variable]));
            }
            Op::Alloca => {
                let size = self.get(a);
                return Some(self.module.out.value(PTR, format_args!("alloca i8, {size}, align 16")));
            }
            Op::StackSave => return Some(self.module.out.compute("stacksave", &[PTR], PTR, &[])),
            _ => return Some(self.module.out.compute("frameaddress", &[PTR], PTR, &[&int(0)])),
        }
        None
    }

    fn address(&mut self, inst: &Inst) -> Operand {
        let (pointer, base) = match self.module.decls.heap.filter(|_| inst.mem().is_heap()) {
            None => (self.get_as(inst.args[0], PTR), 0),
            Some(heap) => {
                let (index, out) = (self.get(inst.args[0]), &mut self.module.out);
                let index = out.cast("zext", &index, I64);
                match heap {
                    // As a pointer, LLVM would give the base a register, and keep sums of it in others.
                    HeapBase::Fixed(base) => (out.convert(index, PTR), base),
                    HeapBase::Variable(_) => (
                        out.offset(self.heap_base.as_ref().expect("lifted code has loaded the base"), &index),
                        0,
                    ),
                }
            }
        };
        self.module.out.displace(pointer, i64::from(base) + inst.offset())
    }

    fn is_volatile(&self, access: Value) -> bool {
        let mem = self.func[access].mem();
        mem.is_volatile() || mem.is_heap() && self.trapping.as_ref().is_none_or(|it| it.contains(&access))
    }

    /// The ABI passes two floats of a struct as one `F64`. LLVM keeps the struct out of memory only if it sees both.
    fn pair_of_floats(&self, inst: &Inst, ty: Ty) -> Option<Ty> {
        let is_pair =
            self.accesses_floats && ty == Ty::float(64) && self.func[inst.args[0]].op == Op::SlotAddr;
        (is_pair && !inst.mem().is_volatile()).then(|| Ty::float(32).times(2))
    }

    fn load(&mut self, value: Value) -> Operand {
        let inst = self.func[value];
        let (mem, ty) = (inst.mem(), self.pointers.ty(self.func, value));
        let stored = if mem.width() == Width::Full { ty } else { Ty::int(8 * mem.width().bytes(inst.ty)) };
        let (is_volatile, pair) = (self.is_volatile(value), self.pair_of_floats(&inst, stored));
        let stored = pair.unwrap_or(stored);
        let (address, tag) = (self.address(&inst), self.module.regions.tag(mem.region()));
        let volatile = if is_volatile { "volatile " } else { "" };
        self.opaque[value.index()] = is_volatile;
        let out = &mut self.module.out;
        let mut loaded = out.value(stored, format_args!("load {volatile}{stored}, {address}, align 1{tag}"));
        if inst.ty == Type::V128 && mem.is_heap() && is_volatile {
            // LLVM merges even a volatile load into an instruction that reads only some of its bytes, and so
            // loses the trap for the others.
            loaded = self.through_assembly(&loaded, "memory(none)");
        }
        if pair.is_some() {
            return self.module.out.convert(loaded, ty);
        }
        self.module.out.resize(&loaded, ty, mem.width().is_signed())
    }

    fn store(&mut self, store: Value) {
        let (inst, is_volatile) = (&self.func[store], self.is_volatile(store));
        let (mem, [to, value, _]) = (inst.mem(), inst.args);
        let value =
            if mem.width() == Width::Full { self.get_inferred(value) } else { self.narrowed(inst, value) };
        let stored = self.pair_of_floats(inst, value.ty).unwrap_or(value.ty);
        let value = self.module.out.convert(value, stored);
        let (address, tag) = (self.address(inst), self.module.regions.tag(mem.region()));
        // What is seen after a trap must not change sides with an access to linear memory.
        let outlives_traps = self.func.attributes.exact
            && !self.module.options.traps_end_program
            && self.func[to].op != Op::SlotAddr;
        let volatile = if is_volatile || outlives_traps { "volatile " } else { "" };
        self.module.out.effect(format_args!("store {volatile}{value}, {address}, align 1{tag}"));
    }

    fn masked(&mut self, inst: &Inst) -> Option<Operand> {
        let ([address, b, c], is_load) = (inst.args, inst.op == Op::LoadWhere);
        let ty = super::vector::all_lanes(inst.lanes(), self.func.ty(b));
        let (address, lanes) =
            (self.get_as(address, PTR), self.get_as(if is_load { b } else { c }, ty.with_int(ty.bits())));
        let (mask, align) =
            (self.module.out.compare("slt", &lanes, &Operand::zero(lanes.ty)), Operand::int(I32, 1));
        if is_load {
            return Some(self.module.out.compute(
                "masked.load",
                &[ty, PTR],
                ty,
                &[&address, &align, &mask, &Operand::zero(ty)],
            ));
        }
        let stored = self.get_as(b, ty);
        self.module.out.intrinsic("masked.store", &[ty, PTR], &[], &[&stored, &address, &align, &mask]);
        None
    }

    /// As much of an integer as the access moves.
    fn narrowed(&mut self, inst: &Inst, value: Value) -> Operand {
        let (whole, bytes) = (self.get(value), inst.mem().width().bytes(self.func.ty(value)));
        self.module.out.resize(&whole, Ty::int(8 * bytes), false)
    }

    fn atomic(&mut self, inst: &Inst) -> Option<Operand> {
        let [a, b, c] = inst.args;
        let address = self.get_as(a, PTR);
        let bytes = inst.mem().width().bytes(if inst.ty == Type::Void { self.func.ty(b) } else { inst.ty });
        let (ty, order) = (Ty::int(8 * bytes), format!("seq_cst, align {bytes}"));
        let operand = if inst.op == Op::AtomicLoad { Operand::zero(ty) } else { self.narrowed(inst, b) };
        let old = match inst.op {
            Op::AtomicLoad => self.module.out.value(ty, format_args!("load atomic {ty}, {address} {order}")),
            Op::AtomicStore => {
                self.module.out.effect(format_args!("store atomic {operand}, {address} {order}"));
                return None;
            }
            Op::AtomicRmw => {
                let op = if inst.rmw() == Rmw::Add { "add" } else { "xchg" };
                self.module.out.value(ty, format_args!("atomicrmw {op} {address}, {operand} {order}"))
            }
            _ => {
                let new = self.narrowed(inst, c);
                let pair = self
                    .module
                    .out
                    .named(format_args!("cmpxchg {address}, {operand}, {new} seq_cst {order}"));
                self.module.out.unpack(&[ty, I1], &pair).swap_remove(0)
            }
        };
        Some(self.module.out.resize(&old, Ty::of(inst.ty), false))
    }

    /// An upper bound, or all ones.
    pub(super) fn object_size(&mut self, question: &Inst) -> Operand {
        let (address, ty) = (self.get_as(question.args[0], PTR), Ty::of(question.ty));
        let [is_least, null_is_unknown, is_dynamic] =
            [false, true, question.aux & ir::AT_RUN_TIME != 0].map(|flag| Operand::new(I1, flag));
        self.module.out.compute(
            "objectsize",
            &[ty, PTR],
            ty,
            &[&address, &is_least, &null_is_unknown, &is_dynamic],
        )
    }
}

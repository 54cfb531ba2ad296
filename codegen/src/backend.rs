//! The phases of a back end, and what they ask of a machine.

use ir::source::Body;
use ir::{Cfg, Conv, Decls, Func, HeapBase, SlotId, System};

use crate::{
    Allocator, Budget, Code, Convention, Crossing, Flow, Frame, FrameNeeds, Layout, Options, Plan, Reg,
    RegSet, Registers, Selection, Transfer, Usage, Walk, Wrapping, check_allocation, unwind,
};

/// An instruction set with its calling convention. A value holds the storage that its encoder reuses.
pub trait Machine: Default + 'static {
    /// An instruction between selection and encoding.
    type Inst: Copy;
    /// An address in an instruction.
    type Address: Copy;

    const CONVENTION: &'static Convention;
    /// The registers that a function saves before it writes them, in eight bytes each.
    const PRESERVED: RegSet;
    /// The registers that values may have.
    const USABLE: RegSet;
    /// Holds the heap's base in lifted functions, where that is not fixed.
    const HEAP: Reg;
    /// Holds the callee of an indirect call.
    const CALLEE: Reg;
    /// Breaks cycles of moves.
    const CYCLE_SCRATCH: Reg;
    /// Whether lifted functions keep every `I32` zero-extended in its register, to use it as an address.
    const EXTENDS_LIFTED: bool;
    /// Whether small loops are padded so as to touch few cache lines.
    const FITS_LOOPS: bool;

    /// The usable registers that `func` must do without.
    fn left_alone(_func: &Func) -> RegSet {
        RegSet::EMPTY
    }

    /// A few registers of each class, for testing the allocator under pressure. Never fewer than the
    /// instruction with the most operands needs.
    fn first_registers(limit: u8) -> RegSet;

    fn select(walk: Walk<Self>, cfg: &Cfg) -> Result<(), String>;

    fn transfer(inst: &Self::Inst) -> Transfer;

    fn emit(&mut self, plan: &Plan<Self>) -> Result<Code, String>;
}

/// Compiles one function after another, reusing its storage.
#[derive(Default)]
pub struct Backend<M: Machine> {
    options: Options,
    /// The macros and constants of the `asm` outside functions.
    pub definitions: ::asm::Definitions,
    flow: Flow,
    usage: Usage,
    selection: Selection<M>,
    allocator: Allocator,
    wrapping: Wrapping,
    layout: Layout,
    frame: Frame,
    /// The canary and the slots below it, if there is one.
    guarded: Vec<SlotId>,
    machine: M,
}

impl<M: Machine> Backend<M> {
    pub fn new(options: Options) -> Self {
        Backend { options, ..Backend::default() }
    }

    /// Leaves `func` fit for nothing but reuse. An error is a whole message for the user.
    pub fn compile(&mut self, decls: &Decls, func: &mut Func) -> Result<Code, String> {
        self.compile_observed(decls, func, &mut |_| {})
    }

    /// As `compile`, and calls `finished` with the name of each phase as it ends.
    pub fn compile_observed(
        &mut self,
        decls: &Decls,
        func: &mut Func,
        finished: &mut dyn FnMut(&'static str),
    ) -> Result<Code, String> {
        if !self.flow.cfg.take_from(func) {
            self.flow.cfg.compute(func);
        }
        if decls.unwinds && unwind::fuse_catches(func.edit(), &self.flow.cfg.order) {
            self.flow.cfg.compute(func);
        }
        self.guarded = ir::canary::protect(func, decls, &self.flow.cfg.order).unwrap_or_default();
        if !self.guarded.is_empty() {
            self.flow.cfg.compute(func);
        }
        self.usage.compute(func, &self.flow.cfg, decls.target.pointer());
        self.flow.estimate(func, &self.usage.makes_call);
        let options = self.options.for_func(func);
        M::select(Walk::new(decls, func, &self.usage, options, &mut self.selection), &self.flow.cfg)?;
        finished("select");
        let budget = match self.options {
            Options { register_limit: Some(0), .. } => Budget::MEAGRE,
            Options { optimize: false, .. } => Budget::hasty(func),
            _ => Budget::of(func),
        };
        self.allocator.analyze(func, &self.flow, &mut self.selection.machine, self.options.optimize, budget);
        finished("liveness");
        self.allocate(decls, func)?;
        finished("allocate");
        let code = self.encode(decls, func)?;
        finished("encode");
        Ok(code)
    }

    fn registers(&self, decls: &Decls, func: &Func) -> Registers {
        let mut usable = M::USABLE - M::left_alone(func);
        if decls[func.sig].conv == Conv::Instance && matches!(decls.heap, Some(HeapBase::Variable(_))) {
            usable -= RegSet::only(M::HEAP);
        }
        if let Some(limit) = self.options.register_limit.filter(|_| func.asms.is_empty()) {
            usable = usable & M::first_registers(limit);
        }
        Registers { usable, preserved: M::PRESERVED & usable, scratch: M::CYCLE_SCRATCH }
    }

    fn allocate(&mut self, decls: &Decls, func: &Func) -> Result<(), String> {
        let registers = self.registers(decls, func);
        if self.options.optimize && !self.options.for_size {
            self.wrapping.predict(func, &self.flow, &self.selection.needs_frame);
        }
        let machine = &mut self.selection.machine;
        let wanted = (ir::IS_WHOLE && self.options.verify).then(|| machine.operands.clone());
        self.allocator.allocate(func, &self.flow, machine, registers, &self.wrapping);
        let Some(wanted) = wanted else { return Ok(()) };
        check_allocation(func, &self.flow, machine, &wanted, &self.allocator).map_err(|problem| {
            format!("internal error: the allocation of `{}` is wrong: {problem}", decls[func.sym].name)
        })
    }

    fn encode(&mut self, decls: &Decls, func: &Func) -> Result<Code, String> {
        let Backend {
            definitions,
            options,
            flow,
            usage,
            selection,
            allocator,
            wrapping,
            layout,
            frame,
            guarded,
            machine,
        } = self;
        let allocation = &allocator.result;
        let saved = allocation.used & M::PRESERVED;
        usage.is_slot_used.resize(func.slots.len(), true);
        let needs = FrameNeeds {
            saved: 8 * saved.count(),
            spills: allocation.spill_bytes,
            outgoing: selection.outgoing_bytes,
        };
        frame
            .lay_out(func, &usage.is_slot_used, guarded, needs)
            .map_err(|problem| format!("function `{}` is too large: {problem}", decls[func.sym].name))?;
        let has_frame = frame.size > 0 || selection.makes_frame_record || usage.is_slot_used.contains(&true);
        if func.attributes.naked && has_frame {
            return Err(format!("naked function `{}` may hold only basic `asm`", decls[func.sym].name));
        }
        let frame = has_frame.then_some(&*frame);
        if frame.is_some() {
            wrapping.settle(func, flow, &selection.machine, allocation, saved);
        } else {
            wrapping.disable();
        }
        layout.compute(func, flow, |block, edge| {
            selection.machine.blocks[block.index()].len == 1
                && allocation.edits(block).is_empty()
                && allocation.moves(edge).is_empty()
                && wrapping.crossing(edge) == Crossing::None
        });
        let (options, grows_frame) = (options.for_func(func), usage.grows_frame);
        let in_instance = decls[func.sig].conv == Conv::Instance;
        let is_unwound = decls.unwinds && in_instance && usage.makes_call.contains(&true);
        // The records are enough, but for other compilers' code, which only a library meets.
        // What `asm` does to the stack is not known.
        let is_in_library = options.pic && decls.target.system() == System::Linux;
        let describes_frame =
            (!func.attributes.keeps_frame || is_in_library || options.debug) && !func.attributes.naked;
        let plan = Plan {
            decls,
            func,
            definitions,
            options,
            flow,
            selection,
            allocation,
            wrapping,
            layout,
            frame,
            saved,
            grows_frame,
            is_unwound,
            describes_frame,
        };
        let mut code = machine.emit(&plan)?;
        if let (Some(notes), Some(source)) = (&mut code.notes, &func.source) {
            let offset =
                |slot: SlotId| Some(frame.filter(|_| usage.is_slot_used[slot.index()])?.offset(slot));
            notes.offsets = source.variables.iter().map(|variable| offset(variable.slot?)).collect();
            notes.source = Some(Body { lines: Vec::new(), ..(**source).clone() });
        }
        Ok(code)
    }
}

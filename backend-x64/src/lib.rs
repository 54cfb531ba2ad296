//! The x86-64 back end of bootlift: selects instructions, has `codegen` allocate and lay them out,
//! and encodes them.

mod abi;
pub mod assemble;
mod disassemble;
mod emit;
pub mod encode;
mod inst;
mod select;

use codegen::{
    Allocator, Code, Crossing, Flow, Frame, FrameNeeds, Layout, Options, RegSet, Registers, Usage, Wrapping,
};
use ir::{Conv, Decls, Func, HeapBase, Linkage, Symbol, Type};

pub use disassemble::disassemble;

/// Compiles one function after another, reusing its storage.
#[derive(Default)]
pub struct Backend {
    options: Options,
    flow: Flow,
    usage: Usage,
    selection: select::Selection,
    allocator: Allocator,
    wrapping: Wrapping,
    layout: Layout,
    frame: Frame,
    emitter: emit::Scratch,
}

impl Backend {
    pub fn new(options: Options) -> Backend {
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
        self.flow.cfg.compute(func);
        self.usage.compute(func, &self.flow.cfg, Type::I64);
        self.flow.estimate(func, &self.usage.makes_call);
        select::select(decls, func, &self.flow.cfg, &self.usage, self.options, &mut self.selection)?;
        finished("select");
        self.allocator.analyze(func, &self.flow, &mut self.selection.machine, self.options.optimize);
        finished("liveness");
        self.allocate(decls, func)?;
        finished("allocate");
        let code = self.encode(decls, func)?;
        finished("encode");
        Ok(code)
    }

    fn registers(&self, decls: &Decls, func: &Func) -> Registers {
        let mut usable = abi::USABLE;
        if decls[func.sig].conv == Conv::Wasm && matches!(decls.heap, Some(HeapBase::Variable(_))) {
            usable -= RegSet::only(abi::HEAP);
        }
        if let Some(limit) = self.options.register_limit.filter(|_| func.asms.is_empty()) {
            usable = usable & abi::first_registers(limit);
        }
        Registers { usable, preserved: abi::PRESERVED & usable, scratch: abi::CYCLE_SCRATCH }
    }

    fn allocate(&mut self, decls: &Decls, func: &Func) -> Result<(), String> {
        let registers = self.registers(decls, func);
        if self.options.optimize && !self.options.for_size {
            self.wrapping.predict(func, &self.flow, &self.selection.needs_frame);
        }
        let machine = &mut self.selection.machine;
        let wanted = self.options.verify.then(|| machine.operands.clone());
        self.allocator.allocate(func, &self.flow, machine, registers, &self.wrapping);
        let Some(wanted) = wanted else { return Ok(()) };
        codegen::check_allocation(func, &self.flow, machine, &wanted, &self.allocator).map_err(|problem| {
            format!("internal error: the allocation of `{}` is wrong: {problem}", decls[func.sym].name)
        })
    }

    fn encode(&mut self, decls: &Decls, func: &Func) -> Result<Code, String> {
        let Backend { options, flow, usage, selection, allocator, wrapping, layout, frame, emitter } = self;
        let allocation = &allocator.result;
        let saved = allocation.used & abi::PRESERVED;
        usage.is_slot_used.resize(func.slots.len(), true);
        let needs = FrameNeeds {
            saved: 8 * saved.count(),
            spills: allocation.spill_bytes,
            outgoing: selection.outgoing_bytes,
        };
        frame
            .lay_out(func, &usage.is_slot_used, needs)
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
        let (options, grows_frame) = (*options, usage.grows_frame);
        let plan = emit::Plan {
            decls,
            func,
            options,
            flow,
            selection,
            allocation,
            wrapping,
            layout,
            frame,
            saved,
            grows_frame,
        };
        emit::emit(&plan, emitter)
    }
}

/// Whether the symbol's distance from the code is known at link time.
fn is_near(symbol: &Symbol, options: Options) -> bool {
    !options.pic
        || match symbol.linkage {
            Linkage::Internal => true,
            Linkage::Export | Linkage::Weak => symbol.hidden || !options.interposable,
            Linkage::Import => symbol.hidden,
            Linkage::WeakImport => false,
        }
}

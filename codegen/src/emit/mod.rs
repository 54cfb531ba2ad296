//! Decides the ways between blocks, and has a machine encode them in layout order.
//!
//! The moves of a branch's likelier edge go in line. Those of another edge go in a stub, at the
//! next point that nothing falls into. A jump to a very short block becomes a copy of that block,
//! which tests a loop at its bottom and gives each handler of an interpreter its own dispatch.

mod buffer;

use ir::{Block, Conv, Decls, EdgeId, Func, Op, Trap, refill};

use crate::asm::{self, Bound, Statement};
use crate::dwarf::{FrameState, Notes};
use crate::{
    Allocation, Asm, AsmArg, Code, Crossing, Descent, Flow, Frame, Layout, Machine, Move, Operand, Options,
    Place, RegSet, Selection, Wrapping, unwind,
};
use buffer::{ALIGN, Sharing};
pub use buffer::{Buffer, Encoding, Label, Naming, Position, Written};

/// The most instructions to copy, by what ends the block.
const MAX_COPIED_DISPATCH: usize = 12;
const MAX_COPIED_LOOP_TEST: usize = 4;
const MAX_COPIED_RETURN: usize = 2;
/// The same for a jump that a profile shows to be hot, whatever ends the block.
const MAX_COPIED_HOT: usize = 8;
/// Outside loops, a path that runs no more often than this may take a jump to share its tail.
const SHARED_FREQUENCY: f32 = 0.3;
/// The same within loops.
const RARE_FREQUENCY: f32 = 0.05;
/// A loop is aligned if it runs this often for each call of its function, and takes this many turns at a time.
const ALIGNED_FREQUENCY: f32 = 2.0;
const ALIGNED_TURNS: f32 = 3.5;

/// Longer blocks are copied and cleared by loops or string instructions.
pub const MAX_UNROLLED_BYTES: u32 = 256;

/// The offsets of the largest pieces that cover `bytes`, the last overlapping, and their size.
pub fn pieces(bytes: u32) -> (impl Iterator<Item = i32>, u32) {
    let size = 1 << bytes.max(1).ilog2().min(4);
    ((0..bytes.div_ceil(size)).map(move |nth| (nth * size).min(bytes - size) as i32), size)
}

/// What an instruction does with control.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Jump,
    Branch,
    Switch,
    Return,
    /// A call or inline assembly, which is never copied.
    Opaque,
    Other,
}

/// All that the earlier phases have decided.
pub struct Plan<'a, M: Machine> {
    pub decls: &'a Decls,
    pub func: &'a Func,
    pub definitions: &'a ::asm::Definitions,
    pub options: Options,
    pub flow: &'a Flow,
    pub selection: &'a Selection<M>,
    pub allocation: &'a Allocation,
    pub wrapping: &'a Wrapping,
    pub layout: &'a Layout,
    /// None for a function that needs no frame.
    pub frame: Option<&'a Frame>,
    pub saved: RegSet,
    pub grows_frame: bool,
    /// Whether an exception may reach its frame, so that the unwinder needs a table.
    pub is_unwound: bool,
    /// Whether it gets rules for the system's unwinder and for debuggers.
    pub describes_frame: bool,
}

impl<M: Machine> Plan<'_, M> {
    /// The frame of a function that is known to have one.
    #[inline]
    pub fn frame(&self) -> &Frame {
        self.frame.expect("a function with slots has a frame")
    }

    /// Lifted code links its frame record even on the paths that need no frame, for backtraces.
    #[inline]
    pub fn always_links(&self) -> bool {
        self.decls[self.func.sig].conv == Conv::Instance
    }

    /// How to lower the stack pointer by `bytes` for the frame.
    #[inline]
    pub fn descent(&self, bytes: u32) -> Descent {
        Descent::new(bytes, self.grows_frame)
    }

    #[inline]
    fn frame_state(&self, is_bare: bool) -> FrameState {
        match self.frame {
            Some(_) if !is_bare => FrameState::Whole,
            _ if self.always_links() => FrameState::Linked,
            _ => FrameState::Bare,
        }
    }

    /// A trap in lifted code is told by its address.
    #[inline]
    fn shares_tails(&self) -> bool {
        self.options.optimize && !self.always_links()
    }

    /// Whether code in this block may spend a jump to be smaller.
    fn is_minor(&self, block: Block) -> bool {
        let Flow { loops, frequencies, .. } = self.flow;
        let most = if loops.depth(block) == 0 { SHARED_FREQUENCY } else { RARE_FREQUENCY };
        frequencies.of(block) <= most && !self.func.has_run()
            || self.options.for_size
            || frequencies.is_cold(block)
    }

    fn destination(&self, edge: EdgeId) -> Block {
        self.layout.destination(self.func[edge].to)
    }

    fn has_moves(&self, edge: EdgeId) -> bool {
        !self.allocation.moves(edge).is_empty() || self.wrapping.crossing(edge) != Crossing::None
    }

    /// A copy may itself end in a copy only if that ends in a switch or a return, so that copying stops.
    fn is_worth_copying(&self, from: Block, to: Block, in_copy: bool) -> bool {
        let Plan { selection, allocation, flow, options, .. } = self;
        let is_hot = flow.frequencies.is_hot(self.func, from);
        if in_copy && !is_hot || !options.optimize || options.for_size || flow.frequencies.is_cold(from) {
            return false;
        }
        let insts = &selection.insts[selection.machine.blocks[to.index()].range()];
        let limit = match M::transfer(&insts[insts.len() - 1]) {
            Transfer::Jump | Transfer::Branch if in_copy => 0,
            Transfer::Switch if flow.loops.depth(to) > 0 => MAX_COPIED_DISPATCH,
            Transfer::Jump | Transfer::Branch | Transfer::Return if is_hot && from != to => MAX_COPIED_HOT,
            Transfer::Branch if from != to && flow.loops.depth(to) > 0 && !self.is_minor(from) => {
                MAX_COPIED_LOOP_TEST
            }
            Transfer::Return if self.saved.count() <= 2 => MAX_COPIED_RETURN,
            _ => 0,
        };
        insts.len() + allocation.edits(to).len() <= limit
            && !insts.iter().any(|inst| M::transfer(inst) == Transfer::Opaque)
    }

    /// Whether a stub for the likelier edge costs fewer jumps than losing the other's fall-through.
    fn is_toss_up(&self, likely: EdgeId, other_falls_through: bool) -> bool {
        other_falls_through && self.flow.frequencies.probability(likely) <= 0.5
    }
}

/// What emission keeps track of from block to block.
#[derive(Default)]
pub struct Edges {
    /// Whether the code being written runs before the frame is set up.
    is_bare: bool,
    /// Whether it may spend a jump to be smaller.
    is_minor: bool,
    /// Edges whose moves wait for a break in the code.
    stubs: Vec<EdgeId>,
    has_stub: Vec<bool>,
    /// By block: where its `Switch`'s table starts among the constants.
    tables: Vec<Option<u32>>,
    has_inner_loop: Vec<bool>,
    /// For the code that has its frame, and for the code that is bare.
    traps: [[Option<Label>; Trap::ALL.len()]; 2],
    /// The first problem with inline assembly.
    error: Option<String>,
}

impl Edges {
    fn reset(&mut self, func: &Func) {
        refill(&mut self.has_stub, func.edges.len(), false);
        refill(&mut self.tables, if func.tables.is_empty() { 0 } else { func.blocks.len() }, None);
        refill(&mut self.has_inner_loop, func.blocks.len(), false);
        self.traps = [[None; _]; _];
    }
}

/// What follows the code being written.
#[derive(Clone, Copy)]
pub struct Next {
    block: Block,
    /// Whether the code is itself a copy, which limits what it may copy.
    in_copy: bool,
}

/// A machine's encoder. It starts at `function`.
pub trait Emit<'a, M: Machine> {
    type Code: Encoding;
    /// An address in the text of inline assembly.
    type Address: Copy;

    fn plan(&self) -> &'a Plan<'a, M>;

    fn edges(&mut self) -> &mut Edges;

    fn buffer(&mut self) -> &mut Buffer<Self::Code>;

    fn bind(&mut self, label: Label);

    /// Precedes the code of a block and of each copy of it, in which values may be defined anew.
    fn start_block(&mut self, block: Block);

    /// Sets the operands of the next instruction.
    fn set_operands(&mut self, operands: &'a [Operand]);

    /// Encodes an instruction that does not end its block.
    fn inst(&mut self, inst: &M::Inst);

    /// Encodes the last instruction of `block`, which is neither a jump nor a branch.
    fn leave(&mut self, block: Block, inst: &M::Inst);

    /// Encodes one of the allocator's moves.
    fn step(&mut self, step: &Move);

    /// Pushes the frame record, and points the frame pointer at it.
    fn link_frame_record(&mut self);
    /// Sets up the frame below its record.
    fn fill_frame(&mut self);

    fn jump(&mut self, to: Label);

    /// Jumps if the condition of `branch` is `outcome`.
    fn branch_to(&mut self, branch: &M::Inst, outcome: bool, to: Label);

    fn trap(&mut self, trap: Trap);
    /// Where `address` points, now that its registers are known.
    fn asm_address(&self, address: M::Address) -> Self::Address;
    /// Gives the alignment that the statement's start must have.
    fn assemble(&mut self, statement: &Bound<Self::Address>) -> Result<Statement, String>;

    /// Notes for unwinders what holds from here on.
    #[inline]
    fn mark(&mut self, state: FrameState) {
        if self.plan().describes_frame {
            self.buffer().mark_frame(state);
        }
    }

    /// Encodes the whole function.
    fn function(&mut self) -> Result<Code, String> {
        let Plan { func, options, decls, saved, describes_frame, .. } = *self.plan();
        // The first labels stand for the blocks and the edges.
        self.buffer().reset(func.blocks.len() + func.edges.len());
        self.blocks();
        if let Some(error) = self.edges().error.take() {
            return Err(error);
        }
        let buffer = self.buffer();
        let mut code =
            buffer.finish(func.sym, func.attributes.align.max(if options.for_size { 1 } else { ALIGN }));
        code.frame_rules = describes_frame.then(|| buffer.frame_rules(decls.target.arch(), saved));
        code.notes = (ir::IS_WHOLE && options.debug)
            .then(|| Box::new(Notes { lines: buffer.lines(), ..Notes::default() }));
        Ok(code)
    }

    /// Whether the code being written runs with the frame set up.
    #[inline]
    fn has_frame(&mut self) -> bool {
        self.plan().frame.is_some() && !self.edges().is_bare
    }

    fn entry(&mut self) {
        if self.plan().always_links() {
            self.link_frame_record();
        }
        if self.has_frame() {
            self.prologue();
        }
    }

    fn prologue(&mut self) {
        if !self.plan().always_links() {
            self.link_frame_record();
        }
        self.fill_frame();
    }

    /// Encodes `Selection::asms[number]`, whose instruction has these operands.
    fn asm(&mut self, number: u32, operands: &[Operand]) {
        let Plan { selection, decls, definitions, .. } = self.plan();
        let Asm { source: asm, args } = &selection.asms[number as usize];
        let places: Result<Vec<_>, _> = args.iter().map(|&arg| self.asm_operand(arg, operands)).collect();
        let unique = self.buffer().offset();
        match places
            .and_then(|places| self.assemble(&Bound { asm, operands: &places, unique, decls, definitions }))
        {
            Ok(statement) => self.buffer().statement(statement),
            Err(problem) => _ = self.edges().error.get_or_insert(format!("{}: {problem}", asm.location)),
        }
    }

    /// Says where an operand of inline assembly is, and gives an output its first value.
    fn asm_operand(
        &mut self,
        arg: AsmArg<M::Address>,
        operands: &[Operand],
    ) -> Result<asm::Operand<Self::Address>, String> {
        Ok(match arg {
            AsmArg::Mem(address) => asm::Operand::Memory(self.asm_address(address)),
            AsmArg::Reg { arg, bytes, initial } => {
                let Operand { reg, value, .. } = operands[usize::from(arg)];
                if let Some(input) = operands.get(usize::from(initial)) {
                    self.step(&Move { to: Place::Reg(reg), from: Place::Reg(input.reg), value });
                }
                asm::Operand::Register { reg, bytes }
            }
            AsmArg::Constant(value) => match self.plan().func[value] {
                inst if inst.op == Op::Const => asm::Operand::Number(inst.signed()),
                inst if inst.op == Op::SymAddr => asm::Operand::Symbol(inst.sym(), inst.addend()),
                _ => return Err("an `i` operand of inline assembly is not a constant".into()),
            },
        })
    }

    fn blocks(&mut self) {
        let Plan { flow, layout, options, func, .. } = *self.plan();
        self.edges().reset(func);
        if self.plan().is_unwound {
            let count = layout.order.iter().filter(|&&block| unwind::catches(func, block)).count();
            let saved = unwind::saved_mask(self.plan().saved, M::PRESERVED);
            self.buffer().start_unwind_table(saved, count as u32);
        }
        for outer in flow.loops.headers.iter().map(|&header| flow.loops.parent(header)) {
            if outer != Block::NONE {
                self.edges().has_inner_loop[outer.index()] = true;
            }
        }
        let mut falls_in = true;
        for (at, &block) in layout.order.iter().enumerate() {
            if let Some(end) = self
                .end_of_tight_loop(at)
                .filter(|_| options.optimize && !options.for_size && !func.attributes.stays_compact)
            {
                self.buffer().fit_lines(Label(end.0));
            }
            self.bind(Label(block.0));
            if !falls_in {
                self.buffer().stand_apart(Label(block.0));
            }
            self.edges().is_minor = self.plan().shares_tails() && self.plan().is_minor(block);
            self.edges().is_bare = self.plan().wrapping.is_bare(block);
            let is_bare = self.edges().is_bare;
            self.mark(if at == 0 { FrameState::Bare } else { self.plan().frame_state(is_bare) });
            let next =
                Next { block: layout.order.get(at + 1).copied().unwrap_or(Block::NONE), in_copy: false };
            falls_in = self.block(block, next);
            if !falls_in {
                self.stubs();
            }
        }
        self.traps(false);
        self.traps(true);
    }

    /// The block behind a hot inner loop whose blocks start at position `at` of the layout.
    fn end_of_tight_loop(&mut self, at: usize) -> Option<Block> {
        let Plan { flow, layout, .. } = *self.plan();
        let header =
            Some(flow.loops.innermost(layout.order[at])).filter(|&it| it != Block::NONE && M::FITS_LOOPS)?;
        let is_inside = |block: &&Block| flow.loops.innermost(**block) == header;
        if layout.order[..at].last().is_some_and(|it| is_inside(&it))
            || self.edges().has_inner_loop[header.index()]
        {
            return None;
        }
        let length = layout.order[at..].iter().take_while(is_inside).count();
        let entries = flow.cfg.preds(header).iter().filter(|pred| !flow.cfg.is_back_edge(pred.block, header));
        let entered: f32 = entries.map(|pred| flow.frequencies.of_edge(pred.block, pred.edge)).sum();
        let is_hot = layout.order[at..at + length].contains(&header)
            && flow.frequencies.of(header) >= ALIGNED_FREQUENCY.max(ALIGNED_TURNS * entered);
        layout.order.get(at + length).copied().filter(|_| is_hot)
    }

    fn traps(&mut self, is_bare: bool) {
        for &trap in Trap::ALL {
            if let Some(label) = self.edges().traps[usize::from(is_bare)][trap as usize] {
                self.bind(label);
                self.mark(self.plan().frame_state(is_bare));
                self.trap(trap);
            }
        }
    }

    fn follow(&mut self, from: Block, edge: EdgeId, next: Next) -> bool {
        let crossing = self.plan().wrapping.crossing(edge);
        if crossing == Crossing::EntersFrame {
            self.prologue();
        }
        for step in self.plan().allocation.moves(edge) {
            self.start_instruction();
            self.step(step);
        }
        let to = self.plan().destination(edge);
        self.edges().is_bare = crossing == Crossing::CopiesReturn || self.plan().wrapping.is_bare(to);
        if crossing == Crossing::CopiesReturn {
            return self.block(to, next);
        }
        if to == next.block {
            if self.plan().shares_tails() {
                self.buffer().record_tail(Some(Label(to.0)));
            }
            return true;
        }
        if self.plan().is_worth_copying(from, to, next.in_copy) {
            return self.block(to, Next { in_copy: true, ..next });
        }
        self.end_path(Some(Label(to.0)));
        false
    }

    #[inline]
    fn start_instruction(&mut self) {
        if self.plan().shares_tails() {
            self.buffer().start_instruction();
        }
    }

    /// Ends a path that leads to a label, or that has returned.
    fn end_path(&mut self, to: Option<Label>) {
        let may_jump = self.edges().is_minor;
        match (self.buffer().share_tail(to, may_jump), to) {
            (Sharing::Jump(to), _) | (Sharing::Kept, Some(to)) => self.jump(to),
            _ => {}
        }
    }

    /// Where to jump to take `edge`.
    fn edge_label(&mut self, edge: EdgeId) -> Label {
        if !self.plan().has_moves(edge) {
            return Label(self.plan().destination(edge).0);
        }
        if !std::mem::replace(&mut self.edges().has_stub[edge.index()], true) {
            self.edges().stubs.push(edge);
        }
        Label::new(self.plan().func.blocks.len() + edge.index())
    }

    fn stubs(&mut self) {
        while let Some(edge) = self.edges().stubs.pop() {
            let label = self.edge_label(edge);
            self.bind(label);
            self.buffer().stand_apart(label);
            let Plan { wrapping, func, .. } = self.plan();
            self.edges().is_minor = self.plan().is_minor(func[edge].to);
            let is_bare = wrapping.crossing(edge) != Crossing::None || wrapping.is_bare(func[edge].to);
            self.mark(self.plan().frame_state(is_bare));
            self.follow(Block::ENTRY, edge, Next { block: Block::NONE, in_copy: true });
        }
    }

    fn branch(&mut self, block: Block, branch: &M::Inst, next: Next) -> bool {
        let first = self.plan().func[block].edges.start;
        let [yes, no] = [EdgeId(first), EdgeId(first + 1)];
        let yes_is_likelier =
            self.plan().flow.frequencies.probability(yes) > self.plan().flow.frequencies.probability(no);
        let (likely, unlikely) = if yes_is_likelier { (yes, no) } else { (no, yes) };
        let falls_through = |edge: EdgeId| {
            self.plan().destination(edge) == next.block
                && self.plan().wrapping.crossing(edge) != Crossing::CopiesReturn
        };
        let likely_in_line = falls_through(likely)
            || self.plan().has_moves(likely) && !self.plan().is_toss_up(likely, falls_through(unlikely));
        let (in_line, away) = if likely_in_line { (likely, unlikely) } else { (unlikely, likely) };
        let label = self.edge_label(away);
        self.branch_to(branch, away == yes, label);
        self.follow(block, in_line, Next { in_copy: true, ..next })
    }

    /// Gives whether the code falls through, as do `follow` and `branch`.
    fn block(&mut self, block: Block, next: Next) -> bool {
        self.start_block(block);
        let last = self.body(block);
        match M::transfer(last) {
            Transfer::Jump => {
                let edges = self.plan().func[block].edges;
                self.follow(block, EdgeId(edges.start + edges.len - 1), next)
            }
            Transfer::Branch => self.branch(block, last, next),
            transfer => {
                self.leave(block, last);
                if transfer == Transfer::Return {
                    self.end_path(None);
                }
                false
            }
        }
    }

    /// Encodes all of a block but its last instruction, which it gives.
    fn body(&mut self, block: Block) -> &'a M::Inst {
        let Plan { selection, allocation, func, .. } = self.plan();
        let range = selection.machine.blocks[block.index()].range();
        let mut edits = allocation.edits(block);
        let catches = self.plan().is_unwound && unwind::catches(self.plan().func, block);
        for at in range.clone() {
            if let Some(line) = selection.roots.get(at).and_then(|&root| func.source.as_ref()?.line(root)) {
                self.buffer().mark_line(line);
            }
            if catches && at + 1 == range.end {
                self.note_handler(block);
            }
            while let [edit, rest @ ..] = edits
                && edit.before as usize == at
            {
                self.start_instruction();
                self.step(&edit.step);
                edits = rest;
            }
            self.start_instruction();
            self.set_operands(selection.machine.operands(at));
            if at + 1 < range.end {
                self.inst(&selection.insts[at]);
            }
        }
        &selection.insts[range.end - 1]
    }

    /// Stands right behind a catching call. The moves that may follow only store the call's results, which
    /// mean nothing to the handler.
    fn note_handler(&mut self, block: Block) {
        let return_address = self.buffer().new_label();
        self.bind(return_address);
        let handler = self.edge_label(EdgeId(self.plan().func[block].edges.start));
        self.buffer().add_handler(return_address, handler);
    }

    /// Where to jump to raise `trap`.
    fn trap_label(&mut self, trap: Trap) -> Label {
        let kind = usize::from(self.edges().is_bare);
        let label = self.edges().traps[kind][trap as usize].unwrap_or_else(|| self.buffer().new_label());
        *self.edges().traps[kind][trap as usize].insert(label)
    }

    /// Where the table of the `Switch` that ends `block` starts among the constants. Copies share it.
    fn switch_table(&mut self, block: Block, naming: Naming) -> u32 {
        let func = self.plan().func;
        let (entries, first_edge) = (func.table(&func[func.terminator(block)]), func[block].edges.start);
        let table = self.edges().tables[block.index()].unwrap_or_else(|| {
            let labels: Vec<Label> =
                entries.iter().map(|&edge| self.edge_label(EdgeId(first_edge + edge))).collect();
            self.buffer().table(&labels, naming)
        });
        *self.edges().tables[block.index()].insert(table)
    }
}

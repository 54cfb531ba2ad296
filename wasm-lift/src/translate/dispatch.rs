//! Recovers the jumps of code that spells `goto` with a local and a `br_table`, as Go's does:
//!
//! ```text
//! loop  block block block  local.get X  br_table ...  end A  end B  i32.const 0  local.set X  br 1 ...
//! ```
//!
//! The head of such a loop does nothing but choose. So a branch to it from a place where `X` is a
//! known constant may go straight to the chosen target, whatever the module. A table that carries
//! values is left alone.
//!
//! Such code also enters through the table, to resume after a call that unwound the stack. That is
//! a guess from its shape, and decides only which blocks are cold.

use ir::{Block, Builder, Hint, Span, Value, Var};
use wasmparser::{BinaryReader, BlockType};

use super::control::{Construct, Frame};
use super::{LOCAL_GET, Translator};

/// The size of a `block` or `loop` that has no type.
const OPENER_BYTES: u32 = 2;

#[derive(Clone, Copy)]
pub struct Dispatch {
    selector: Var,
    /// In `Dispatches::targets`, with the default last.
    targets: Span,
}

/// A table that is the function's first branch. It is written last, when its role can be seen.
struct Entry {
    block: Block,
    index: Value,
    targets: Span,
    /// The offset of the `br_table`.
    offset: u32,
    /// How many edges there are up to `block`, in one row from the function's entry.
    edge_count: usize,
}

#[derive(Default)]
pub struct Dispatches {
    targets: Vec<Block>,
    entry: Option<Entry>,
    /// Labels around the entry table that a call's result can send control to.
    unwinds: Vec<Block>,
    is_reached: Vec<bool>,
    /// For each block, the cold block through which the entry table reaches it.
    detours: Vec<Block>,
}

impl Translator<'_> {
    /// Ends the block with a `br_table` whose blocks are in `self.targets`.
    pub(super) fn dispatch(&mut self, index: Value) {
        let Some(selector) = self.selector() else { return jump_table(self.builder, index, &self.targets) };
        let start = self.dispatches.targets.len();
        self.dispatches.targets.extend_from_slice(&self.targets);
        let targets = Span::new(start, self.dispatches.targets.len());

        let (mut head_start, mut loops) = (self.previous_offset, 0);
        for frame in self.frames[1..].iter_mut().rev() {
            let is_plain = frame.ty == BlockType::Empty && !matches!(frame.construct, Construct::If(_));
            if !is_plain || frame.offset + OPENER_BYTES != head_start {
                break;
            }
            head_start = frame.offset;
            if frame.construct == Construct::Loop {
                frame.dispatch = Some(Dispatch { selector, targets });
                loops += 1;
            }
        }

        let is_param = selector.index() < self.builder.func.params(Block::ENTRY).len();
        if !is_param || self.builder.func.edges.len() != loops || self.dispatches.entry.is_some() {
            return jump_table(self.builder, index, &self.targets);
        }
        let block = self.builder.new_block();
        self.builder.jump(block);
        self.dispatches.entry =
            Some(Entry { block, index, targets, offset: self.offset, edge_count: loops + 1 });
    }

    /// The local that the `br_table` has its index from, if the operator before it reads one.
    ///
    /// Values that the table carries need no test. To be in a loop's head they would have to come
    /// from outside a block that has no type, which is not valid.
    fn selector(&self) -> Option<Var> {
        let (&opcode, immediate) = self.code[self.previous_offset as usize..].split_first()?;
        (opcode == LOCAL_GET).then(|| BinaryReader::new(immediate, 0).read_var_u32().ok().map(Var))?
    }
}

impl Dispatches {
    pub fn reset(&mut self) {
        self.targets.clear();
        self.unwinds.clear();
    }

    /// Where the loop's head would go, if that is known in the open block.
    pub fn known_target(&self, dispatch: Dispatch, builder: &Builder) -> Option<Block> {
        let index = builder.func.as_const(builder.known(dispatch.selector)?)?;
        let targets = &self.targets[dispatch.targets.range()];
        Some(targets[(index as usize).min(targets.len() - 1)])
    }

    pub fn note_branch_on_call(&mut self, frame: &Frame, target: Block) {
        let encloses_entry = self.entry.as_ref().is_some_and(|entry| frame.offset < entry.offset);
        if encloses_entry && frame.construct == Construct::Block {
            self.unwinds.push(target);
        }
    }

    /// Writes the entry table, if there is one.
    pub fn finish(&mut self, builder: &mut Builder) {
        let Some(entry) = self.entry.take() else { return };
        let resumes = self.resumes(&entry, builder);
        let targets = &mut self.targets[entry.targets.range()];
        builder.switch_to(entry.block);
        if !resumes {
            return jump_table(builder, entry.index, targets);
        }
        ir::refill(&mut self.detours, builder.func.blocks.len(), Block::NONE);
        let table = builder.new_block();
        builder.branch(entry.index, table, targets[0], Hint::Unlikely);
        for target in targets.iter_mut() {
            let detour = &mut self.detours[target.index()];
            if *detour == Block::NONE {
                *detour = builder.new_block();
                builder.switch_to(*detour);
                builder.set_cold();
                builder.jump(*target);
            }
            *target = *detour;
        }
        builder.switch_to(table);
        builder.set_cold();
        jump_table(builder, entry.index, targets);
        for unwind in self.unwinds.iter().filter(|unwind| self.detours[unwind.index()] == Block::NONE) {
            builder.func.edit().set_cold(*unwind);
        }
    }

    /// Whether the table runs only once, and its later targets are mostly in the middle of other
    /// code. The cases of a true `switch` are mostly reached by nothing else.
    fn resumes(&mut self, entry: &Entry, builder: &Builder) -> bool {
        let (head, rest) = builder.func.edges.split_at(entry.edge_count);
        ir::refill(&mut self.is_reached, builder.func.blocks.len(), false);
        for edge in rest {
            self.is_reached[edge.to.index()] = true;
        }
        let targets = &self.targets[entry.targets.range()];
        let later = || targets.chunk_by(Block::eq).skip(1).filter(|run| !builder.func[run[0]].cold);
        let reached = later().filter(|run| self.is_reached[run[0].index()]).count();
        let is_repeated = head.iter().any(|edge| self.is_reached[edge.to.index()]);
        let chooses = targets.iter().any(|&target| target != targets[0]);
        chooses && !is_repeated && 3 * reached >= 2 * later().count()
    }
}

/// The default is the last of `targets`.
fn jump_table(builder: &mut Builder, index: Value, targets: &[Block]) {
    let default = targets[targets.len() - 1];
    let needed = targets.iter().rposition(|&target| target != default).map_or(0, |last| last + 1);
    match targets[..needed] {
        [first] => builder.branch(index, default, first, Hint::None),
        ref cases => builder.jump_table(index, cases, default),
    }
}

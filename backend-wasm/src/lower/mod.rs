//! Turns a function's IR into a [`Graph`] of wasm instructions.
//!
//! What wasm has no instruction for is spelled out here. A binary128 number becomes two `i64` values, slots
//! become a frame on a stack in linear memory, and the blocks take the order in which they will be written.

mod arithmetic;
mod call;
mod jump;
mod memory;

use ir::{Block, Cfg, Cond, Decls, Func, Inst, Loops, Op, SlotId, Span, Type, Value};
use wasm_encoder::{BlockType, Instruction, ValType};

use crate::graph::{Action, Graph, Mobility, NodeId};
use crate::{scalar, structure};
pub use call::function_type;
pub use jump::JUMP_FRAME;

pub const STACK_ALIGNMENT: u32 = 16;

/// A function's part of the stack in linear memory.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub size: u32,
    pub align: u32,
    /// Whether the stack pointer must be moved past it, because something else may use the stack.
    pub is_claimed: bool,
}

/// The nodes of one IR value. Only a binary128 number has a second, its high half.
type Parts = [NodeId; 2];

const NO_PARTS: Parts = [NodeId::NONE; 2];

struct Lowerer<'a> {
    decls: &'a Decls,
    func: &'a Func,
    graph: &'a mut Graph,
    values: Vec<Parts>,
    frame: Frame,
    /// Where each slot lies in the frame, once it is used.
    slots: Vec<Option<i32>>,
    /// The place and size of the part of the frame that all calls use for variable arguments and results.
    scratch: (i32, u32),
    /// The hidden parameters.
    result_address: Option<NodeId>,
    variable_arguments: NodeId,
    /// Where the last call left its results, if that is in memory.
    last_results: i32,
    /// The blocks that follow a `setjmp`.
    resumptions: Vec<u32>,
}

/// Fails with the name of what wasm cannot do. `guarded` has the canary and the slots below it, if there is one.
pub fn lower(
    decls: &Decls,
    func: &Func,
    guarded: &[SlotId],
    cfg: &Cfg,
    graph: &mut Graph,
) -> Result<Frame, String> {
    if func.attributes.naked {
        return Err("a naked function is not supported on WebAssembly".into());
    }
    let mut loops = Loops::default();
    loops.compute(cfg, func.blocks.len());
    graph.clear();
    let mut lowerer = Lowerer {
        decls,
        func,
        graph,
        values: vec![NO_PARTS; func.insts.len()],
        frame: Frame { align: STACK_ALIGNMENT, ..Frame::default() },
        slots: vec![None; func.slots.len()],
        scratch: (0, 0),
        result_address: None,
        variable_arguments: NodeId::NONE,
        last_results: 0,
        resumptions: Vec::new(),
    };
    guarded.iter().rev().for_each(|&slot| _ = lowerer.slot(slot));
    lowerer.blocks(&structure::block_order(cfg, &loops, func.blocks.len()))?;
    let size =
        lowerer.frame.size.checked_next_multiple_of(STACK_ALIGNMENT).filter(|&it| it <= i32::MAX as u32);
    Ok(Frame { size: size.ok_or("its variables take more than 2 GiB of the stack")?, ..lowerer.frame })
}

/// The type of a value, or of each of its halves.
fn value_type(ty: Type) -> Option<ValType> {
    match ty {
        Type::Void => None,
        Type::I32 => Some(ValType::I32),
        Type::I64 | Type::F128 => Some(ValType::I64),
        Type::F32 => Some(ValType::F32),
        Type::F64 => Some(ValType::F64),
        Type::V128 => Some(ValType::V128),
        Type::V256 => unreachable!("wasm has no such vectors"),
        Type::F80 => unreachable!("long double is binary128 on this target"),
    }
}

fn part_count(ty: Type) -> usize {
    if ty == Type::F128 { 2 } else { 1 }
}

impl Lowerer<'_> {
    fn blocks(&mut self, order: &[Block]) -> Result<(), String> {
        let func = self.func;
        let setjmp_calls = self.count_setjmp_calls(order);
        self.graph.calls_setjmp = setjmp_calls > 0;
        let mut params = self.function_parameters();
        if setjmp_calls > 0 {
            self.start_resumable(std::mem::take(&mut params), setjmp_calls);
        }
        let first_edge = self.graph.edges.len();
        let (mut positions, mut to_blocks) = (vec![0; func.blocks.len()], Vec::new());
        for &block in order {
            if block != Block::ENTRY {
                let nodes = self.parameters(func.params(block));
                params = self.graph.add_list(&nodes);
            }
            positions[block.index()] = self.graph.blocks.len() as u32;
            self.graph.add_block(params);
            let (&exit, body) = func.body(block).split_last().expect("a block has a terminator");
            body.iter().try_for_each(|&value| self.instruction(value))?;
            // The arguments come first, since nothing may follow the exit.
            let args: Vec<_> = func.out_edges(block).iter().map(|edge| self.list(func.args(edge))).collect();
            self.exit(exit)?;
            for (edge, args) in func.out_edges(block).iter().zip(args) {
                to_blocks.push(self.graph.edges.len());
                self.graph.add_edge(edge.to.0, args);
            }
        }
        for edge in to_blocks {
            self.graph.edges[edge].to = positions[self.graph.edges[edge].to as usize];
        }
        for (edge, &to) in self.graph.edges[..first_edge].iter_mut().skip(1).zip(&self.resumptions) {
            edge.to = to;
        }
        Ok(())
    }

    fn parameter(&mut self, ty: Type) -> NodeId {
        self.graph.add(Action::Parameter, value_type(ty), Mobility::Fixed, &[])
    }

    fn parameters(&mut self, values: &[Value]) -> Vec<NodeId> {
        let mut nodes = Vec::with_capacity(values.len());
        for &value in values {
            for part in 0..part_count(self.func.ty(value)) {
                self.values[value.index()][part] = self.parameter(self.func.ty(value));
                nodes.push(self.values[value.index()][part]);
            }
        }
        nodes
    }

    fn parts(&mut self, value: Value) -> Parts {
        if self.values[value.index()] == NO_PARTS {
            self.values[value.index()] = self.floating(self.func[value]);
        }
        self.values[value.index()]
    }

    fn node(&mut self, value: Value) -> NodeId {
        self.parts(value)[0]
    }

    /// The nodes of the values, with both halves of those that have two.
    fn nodes(&mut self, values: &[Value]) -> Vec<NodeId> {
        values.iter().flat_map(|&value| self.parts(value)).filter(|&node| node != NodeId::NONE).collect()
    }

    fn list(&mut self, values: &[Value]) -> Span {
        let nodes = self.nodes(values);
        self.graph.add_list(&nodes)
    }

    fn floating(&mut self, inst: Inst) -> Parts {
        let node = match inst.op {
            Op::Const => self.constant(inst.ty, inst.bits()),
            Op::Wide => {
                let bits = self.func.wide_bits(&inst);
                if inst.ty == Type::F128 {
                    return [bits, bits >> 64].map(|half| self.constant(Type::I64, half as u64));
                }
                self.repeatable(Action::Plain(Instruction::V128Const(bits as i128)), inst.ty)
            }
            Op::SymAddr => self.repeatable(Action::Address(inst.sym(), inst.addend()), Type::I32),
            Op::SlotAddr => {
                let at = self.slot(inst.slot()).wrapping_add(inst.addend());
                self.frame_address(at)
            }
            _ => unreachable!("a definition comes before its uses"),
        };
        [node, NodeId::NONE]
    }

    fn repeatable(&mut self, action: Action, ty: Type) -> NodeId {
        self.graph.add(action, value_type(ty), Mobility::Constant, &[])
    }

    fn constant(&mut self, ty: Type, bits: u64) -> NodeId {
        self.repeatable(Action::Plain(scalar::constant(ty, bits)), ty)
    }

    fn pure(&mut self, instruction: Instruction<'static>, ty: Type, operands: &[NodeId]) -> NodeId {
        self.graph.add(Action::Plain(instruction), value_type(ty), Mobility::Pure, operands)
    }

    fn effect(&mut self, action: Action, ty: Type, operands: &[NodeId]) -> NodeId {
        self.graph.add(action, value_type(ty), Mobility::Effect, operands)
    }

    fn instruction(&mut self, value: Value) -> Result<(), String> {
        let inst = self.func[value];
        let is_access = matches!(inst.op, Op::Load | Op::Store);
        self.values[value.index()] = match inst.op {
            _ if is_access && inst.mem().is_heap() => return Err(call::LIFTED.into()),
            Op::Threw => return Err(call::LIFTED.into()),
            Op::Select => self.select(inst),
            Op::Load => self.load_value(inst),
            Op::Call => self.call(value)?,
            Op::Asm => self.asm(value)?,
            Op::Result => self.result(inst),
            Op::TrapIf => {
                let condition = self.condition(inst.args[0]);
                // As effects, the three keep their order, and nothing moves in between them.
                self.effect(Action::Plain(Instruction::If(BlockType::Empty)), Type::Void, &[condition]);
                self.effect(Action::Plain(Instruction::Unreachable), Type::Void, &[]);
                self.effect(Action::Plain(Instruction::End), Type::Void, &[]);
                NO_PARTS
            }
            _ => [self.memory_operation(inst).unwrap_or_else(|| self.compute(value)), NodeId::NONE],
        };
        Ok(())
    }

    fn exit(&mut self, value: Value) -> Result<(), String> {
        let inst = self.func[value];
        let (action, operand) = match inst.op {
            Op::Jump => (Action::Jump, None),
            Op::Branch => (Action::Branch, Some(self.condition(inst.args[0]))),
            Op::Switch => {
                let (start, table) = (self.graph.tables.len(), self.func.table(&inst));
                self.graph.tables.extend_from_slice(table);
                let index = self.table_index(inst.args[0], table.len());
                (Action::Switch(Span::new(start, start + table.len())), Some(index))
            }
            Op::Return => (Action::Return, self.returned(self.func.operands(value))),
            Op::TailCall => return Err(call::LIFTED.into()),
            _ => (Action::Plain(Instruction::Unreachable), None),
        };
        self.effect(action, Type::Void, operand.as_slice());
        Ok(())
    }

    /// An `i32` that is beyond a table of `length` entries if `index` is.
    fn table_index(&mut self, index: Value, length: usize) -> NodeId {
        let node = self.node(index);
        if self.func.ty(index) == Type::I32 {
            return node;
        }
        let length = self.constant(Type::I64, length as u64);
        let is_inside = self.pure(scalar::comparison(Cond::LtU, Type::I64), Type::I32, &[node, length]);
        let clamped = self.pure(Instruction::Select, Type::I64, &[node, length, is_inside]);
        self.unary(Op::Wrap, Type::I32, clamped)
    }
}

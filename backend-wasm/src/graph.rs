//! A function as wasm instructions in SSA form: each node names its operands, and has neither a place on
//! the operand stack nor a local yet. Blocks stand in the order in which they are written.

use std::ops::{Index, Range};

use ir::{SigId, Span, Sym, index_type};
use wasm_encoder::{Instruction, ValType};

index_type! {
    /// A node, and its value.
    NodeId
}

/// The `i32` locals that are not values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// The lowest address of the function's frame in linear memory.
    Frame,
    /// The caller's stack pointer, where the frame is too strictly aligned to tell.
    CallerStack,
    /// The `jmp_buf` that control came through, or null.
    JumpBuffer,
    /// Which block a jump into a loop with several entries is meant for. A switch borrows it.
    Label,
}

#[derive(Clone, Debug)]
pub enum Action {
    Plain(Instruction<'static>),
    /// An `i32` compared with zero, which a branch needs no instruction for.
    NonZero,
    Parameter,
    Address(Sym, i32),
    /// The address this far into the frame.
    Frame(i32),
    Get(Register),
    Set(Register),
    GetStackPointer,
    SetStackPointer,
    Call(Sym, SigId),
    CallIndirect(SigId),
    /// Throws the `jmp_buf` that is its operand.
    LongJump,
    /// The rest end a block, as may a `Plain(Unreachable)`.
    Return,
    Jump,
    /// Takes edge 0 if its operand is not zero, and else edge 1.
    Branch,
    /// Takes the edge that this part of `Graph::tables` numbers, or edge 0 beyond it.
    Switch(Span),
}

/// How far a node may move from its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mobility {
    /// Belongs to no block, and is written again at each use.
    Constant,
    Pure,
    /// Does not pass an effect.
    Read,
    /// Passes neither an effect nor a read.
    Effect,
    /// A parameter is always in a local.
    Fixed,
}

pub struct Node {
    pub action: Action,
    pub ty: Option<ValType>,
    pub mobility: Mobility,
    pub block: u32,
    operands: Span,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    /// In `Graph::lists`.
    pub params: Span,
    /// In `Graph::order`. The last one ends the block.
    pub body: Span,
    pub edges: Span,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// In `Graph::lists`.
    pub args: Span,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub order: Vec<NodeId>,
    pub lists: Vec<NodeId>,
    pub blocks: Vec<Block>,
    pub edges: Vec<Edge>,
    pub tables: Vec<u32>,
    /// If so, block 0 is entered again by each `longjmp`, and edges from it defy dominance.
    pub calls_setjmp: bool,
}

impl Graph {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.order.clear();
        self.lists.clear();
        self.blocks.clear();
        self.edges.clear();
        self.tables.clear();
    }

    pub fn add_list(&mut self, nodes: &[NodeId]) -> Span {
        self.lists.extend_from_slice(nodes);
        Span::new(self.lists.len() - nodes.len(), self.lists.len())
    }

    /// Adds a node, at the end of the last block unless it is a constant or a parameter.
    pub fn add(
        &mut self,
        action: Action,
        ty: Option<ValType>,
        mobility: Mobility,
        operands: &[NodeId],
    ) -> NodeId {
        let (id, operands) = (NodeId::new(self.nodes.len()), self.add_list(operands));
        let block = self.blocks.len().saturating_sub(1);
        self.nodes.push(Node { action, ty, mobility, block: block as u32, operands });
        if !matches!(mobility, Mobility::Constant | Mobility::Fixed) {
            self.order.push(id);
            self.blocks[block].body.len += 1;
        }
        id
    }

    /// Starts a block with these parameters.
    pub fn add_block(&mut self, params: Span) {
        for &param in &self.lists[params.range()] {
            self.nodes[param.index()].block = self.blocks.len() as u32;
        }
        let empty_at = |end| Span::new(end, end);
        self.blocks.push(Block {
            params,
            body: empty_at(self.order.len()),
            edges: empty_at(self.edges.len()),
        });
    }

    /// Adds an edge from the last block.
    pub fn add_edge(&mut self, to: u32, args: Span) {
        let from = self.blocks.len() - 1;
        self.edges.push(Edge { from: from as u32, to, args });
        self.blocks[from].edges.len += 1;
    }

    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        &self.lists[self[node].operands.range()]
    }

    pub fn params(&self, block: usize) -> &[NodeId] {
        &self.lists[self.blocks[block].params.range()]
    }

    pub fn body(&self, block: usize) -> &[NodeId] {
        &self.order[self.blocks[block].body.range()]
    }

    pub fn exit(&self, block: usize) -> &Action {
        &self[self.order[self.blocks[block].body.range().end - 1]].action
    }

    pub fn edge_numbers(&self, block: usize) -> Range<usize> {
        self.blocks[block].edges.range()
    }

    pub fn args(&self, edge: &Edge) -> &[NodeId] {
        &self.lists[edge.args.range()]
    }

    /// Each argument of an edge, with the parameter that takes it.
    pub fn transfers(&self, edge: &Edge) -> impl DoubleEndedIterator<Item = (NodeId, NodeId)> {
        self.args(edge).iter().copied().zip(self.params(edge.to as usize).iter().copied())
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

/// Items grouped by a small number, in linear time.
pub struct Groups<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Keeps the order within each group.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Groups<T> {
        let mut ends = vec![0; count];
        pairs.clone().for_each(|(key, _)| ends[key as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![T::default(); total as usize];
        for (key, item) in pairs {
            items[ends[key as usize] as usize] = item;
            ends[key as usize] += 1;
        }
        Groups { ends, items }
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    fn index(&self, key: usize) -> &[T] {
        let start = key.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.items[start as usize..self.ends[key] as usize]
    }
}

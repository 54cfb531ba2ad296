//! Writes a function's body: its frame, its scopes, the planned steps, and the copies and jumps of its edges.

use ir::{SigId, Sym, Type, Width};
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::{BlockType, Encode, ValType};

use crate::graph::{Action, Graph, NodeId, Register};
use crate::locals::Locals;
use crate::lower::{Frame, JUMP_FRAME, STACK_ALIGNMENT};
use crate::object::PADDED_ZERO;
use crate::stackify::{Plan, Step};
use crate::structure::{Scope, Structure, fall_through};
use crate::{Exceptions, scalar};

/// What engines accept, parameters included.
const MAX_LOCALS: u32 = 50_000;
const MAX_PARAMETERS: usize = 1000;
/// A dispatch whose table would have more entries than this for each target compares instead.
const MAX_SPARSENESS: usize = 8;

/// The opcodes whose operand the linker fills in.
pub mod opcode {
    pub const CATCH: u8 = 0x07;
    pub const THROW: u8 = 0x08;
    pub const CALL: u8 = 0x10;
    pub const CALL_INDIRECT: u8 = 0x11;
    pub const GLOBAL_GET: u8 = 0x23;
    pub const GLOBAL_SET: u8 = 0x24;
    pub const I32_CONST: u8 = 0x41;
    /// `try_table`, without results, and with one clause that catches a tag.
    pub const TRY_TABLE_CATCH: [u8; 4] = [0x1f, 0x40, 1, 0];
}

/// What a padded number in the code stands for.
#[derive(Clone, Copy)]
pub enum Reference {
    /// With the signature that it is called by.
    Callee(Sym, SigId),
    Type(SigId),
    Address(Sym, i32),
    StackPointer,
    JumpTag,
}

#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    pub references: Vec<(u32, Reference)>,
}

struct Emitter<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    frame: Frame,
    structure: Structure,
    registers: Vec<Register>,
    locals: Locals,
    body: Body,
    depth: u32,
    /// For each block, the depth inside the scope that ends before it, and inside the loop that it heads.
    forward: Vec<u32>,
    backward: Vec<u32>,
}

pub fn emit(graph: &Graph, plan: &Plan, frame: Frame, exceptions: Exceptions) -> Result<Body, String> {
    let structure = Structure::new(graph);
    let needs = [
        (Register::Frame, frame.size > 0),
        (Register::CallerStack, frame.align > STACK_ALIGNMENT),
        (Register::JumpBuffer, graph.calls_setjmp),
        (Register::Label, !graph.tables.is_empty() || structure.labels.iter().any(Option::is_some)),
    ];
    let registers: Vec<_> = needs.into_iter().filter_map(|(it, is_needed)| is_needed.then_some(it)).collect();
    let locals = Locals::assign(graph, plan, registers.len() as u32);
    let params = graph.params(0).len();
    if params > MAX_PARAMETERS {
        return Err(format!("it has more than WebAssembly's limit of {MAX_PARAMETERS} parameters"));
    }
    if locals.declarations.iter().map(|&(count, _)| count).sum::<u32>() + params as u32 > MAX_LOCALS {
        return Err(format!("it needs more than WebAssembly's limit of {MAX_LOCALS} locals"));
    }
    let (body, forward, backward) =
        (Body::default(), vec![0; graph.blocks.len()], vec![0; graph.blocks.len()]);
    let mut emitter =
        Emitter { graph, plan, frame, structure, registers, locals, body, depth: 0, forward, backward };
    emitter.function(exceptions);
    Ok(emitter.body)
}

impl Emitter<'_> {
    fn put<const N: usize>(&mut self, instructions: [Instruction; N]) {
        instructions.iter().for_each(|instruction| instruction.encode(&mut self.body.bytes));
    }

    fn refer(&mut self, prefix: &[u8], reference: Reference) {
        self.body.bytes.extend_from_slice(prefix);
        self.body.references.push((self.body.bytes.len() as u32, reference));
        self.body.bytes.extend(PADDED_ZERO);
    }

    fn open(&mut self, scope: Instruction) {
        self.put([scope]);
        self.depth += 1;
    }

    fn close(&mut self) {
        self.put([End]);
        self.depth -= 1;
    }

    fn register(&self, register: Register) -> u32 {
        let rank = self.registers.iter().position(|&it| it == register).expect("it was found to be needed");
        (self.graph.params(0).len() + rank) as u32
    }

    fn local(&self, node: NodeId) -> u32 {
        self.locals.of(node).expect("a value that is set or read has a local")
    }

    fn function(&mut self, exceptions: Exceptions) {
        self.locals.declarations.len().encode(&mut self.body.bytes);
        for (count, ty) in &self.locals.declarations {
            count.encode(&mut self.body.bytes);
            ty.encode(&mut self.body.bytes);
        }
        self.enter_frame();
        if self.graph.calls_setjmp {
            self.catching_blocks(exceptions);
        } else {
            self.blocks();
        }
        self.put([End]);
    }

    fn enter_frame(&mut self) {
        let Frame { size, align, is_claimed } = self.frame;
        if size == 0 {
            return;
        }
        self.refer(&[opcode::GLOBAL_GET], Reference::StackPointer);
        if align > STACK_ALIGNMENT {
            self.put([LocalTee(self.register(Register::CallerStack))]);
        }
        self.put([I32Const(size as i32), I32Sub]);
        if align > STACK_ALIGNMENT {
            self.put([I32Const(align.wrapping_neg() as i32), I32And]);
        }
        if is_claimed {
            self.put([LocalTee(self.register(Register::Frame))]);
            self.refer(&[opcode::GLOBAL_SET], Reference::StackPointer);
        } else {
            self.put([LocalSet(self.register(Register::Frame))]);
        }
    }

    fn leave_frame(&mut self) {
        let Frame { size: size @ 1.., align, is_claimed: true } = self.frame else { return };
        if align > STACK_ALIGNMENT {
            self.put([LocalGet(self.register(Register::CallerStack))]);
        } else {
            self.put([LocalGet(self.register(Register::Frame)), I32Const(size as i32), I32Add]);
        }
        self.refer(&[opcode::GLOBAL_SET], Reference::StackPointer);
    }

    /// Runs the blocks again for each `longjmp` to this frame, and throws any other on.
    fn catching_blocks(&mut self, exceptions: Exceptions) {
        let gives_buffer = BlockType::Result(ValType::I32);
        self.put([Loop(BlockType::Empty)]);
        match exceptions {
            Exceptions::Standard => {
                self.put([Block(gives_buffer)]);
                self.refer(&opcode::TRY_TABLE_CATCH, Reference::JumpTag);
                self.body.bytes.push(0);
                self.blocks();
                self.put([End, Unreachable]);
            }
            Exceptions::Legacy => {
                self.put([Try(gives_buffer)]);
                self.blocks();
                self.refer(&[opcode::CATCH], Reference::JumpTag);
            }
        }
        let (buffer, frame) = (self.register(Register::JumpBuffer), self.register(Register::Frame));
        let owner = scalar::load(Type::I32, Width::Full, JUMP_FRAME as u32);
        self.put([End, LocalTee(buffer), owner, LocalGet(frame), I32Eq, BrIf(0), LocalGet(buffer)]);
        self.refer(&[opcode::THROW], Reference::JumpTag);
        self.put([End, Unreachable]);
    }

    fn blocks(&mut self) {
        let count = self.graph.blocks.len();
        for block in 0..count {
            for nth in 0..self.structure.opens[block].len() {
                self.open_scope(block, self.structure.opens[block][nth]);
            }
            self.dispatch(block);
            self.block(block);
            (0..self.structure.closes[block + 1]).for_each(|_| self.close());
        }
        if self.structure.closes[count] > 0 {
            self.put([Unreachable]);
        }
    }

    fn open_scope(&mut self, block: usize, scope: Scope) {
        match scope {
            Scope::Loop => {
                self.open(Loop(BlockType::Empty));
                self.backward[block] = self.depth;
            }
            Scope::Until(target) => {
                self.open(Block(BlockType::Empty));
                self.forward[target as usize] = self.depth;
            }
        }
    }

    /// Leads on from the top of a loop with several entries. A target takes the labels up to the next one's.
    fn dispatch(&mut self, top: usize) {
        let Structure { dispatches, labels, .. } = &self.structure;
        let (Some(own), [_, ..]) = (labels[top], &dispatches[top]) else { return };
        let target = |&to: &u32| (labels[to as usize].unwrap_or(own), self.depth - self.forward[to as usize]);
        let targets: Vec<_> = dispatches[top].iter().map(target).collect();
        let (label, span) = (self.register(Register::Label), targets[targets.len() - 1].0 - own);
        if targets.len() == 1 || span as usize > MAX_SPARSENESS * targets.len() {
            for &(first, distance) in targets.iter().rev() {
                self.put([LocalGet(label), I32Const(first as i32), I32GeU, BrIf(distance)]);
            }
            return;
        }
        let (mut table, mut current) = (Vec::new(), 0);
        for (first, distance) in targets {
            table.resize((first - own) as usize, current);
            current = distance + 1;
        }
        self.put([Block(BlockType::Empty), LocalGet(label), I32Const(own as i32), I32Sub]);
        self.put([BrTable(table.into(), current), End]);
    }

    fn block(&mut self, block: usize) {
        let (graph, edges) = (self.graph, self.graph.edge_numbers(block));
        let (_, steps) = self.plan.steps(block).split_last().expect("a block has an exit");
        let falls = fall_through(graph, &self.structure.routes, block);
        if let Action::Branch = graph.exit(block) {
            return self.branch(steps, edges.start, falls);
        }
        steps.iter().for_each(|&step| self.step(step));
        match *graph.exit(block) {
            Action::Jump => self.take(edges.start, falls),
            Action::Switch(table) => self.switch(edges, &graph.tables[table.range()]),
            Action::Return => {
                self.leave_frame();
                let is_last = block + 1 == graph.blocks.len() && self.depth == 0 && !graph.calls_setjmp;
                if !is_last {
                    self.put([Return]);
                }
            }
            ref action => self.act(action),
        }
    }

    fn step(&mut self, step: Step) {
        match step {
            Step::Run(node) => self.act(&self.graph[node].action),
            Step::Get(node) => self.put([LocalGet(self.local(node))]),
            Step::Set(node) => self.put([LocalSet(self.local(node))]),
            Step::Tee(node) => self.put([LocalTee(self.local(node))]),
            Step::Drop => self.put([Drop]),
        }
    }

    fn act(&mut self, action: &Action) {
        match *action {
            Action::Plain(ref instruction) => instruction.encode(&mut self.body.bytes),
            Action::NonZero => self.put([I32Const(0), I32Ne]),
            Action::Address(sym, addend) => self.refer(&[opcode::I32_CONST], Reference::Address(sym, addend)),
            Action::Frame(0) => self.put([LocalGet(self.register(Register::Frame))]),
            Action::Frame(at) => self.put([LocalGet(self.register(Register::Frame)), I32Const(at), I32Add]),
            Action::Get(register) => self.put([LocalGet(self.register(register))]),
            Action::Set(register) => self.put([LocalSet(self.register(register))]),
            Action::GetStackPointer => self.refer(&[opcode::GLOBAL_GET], Reference::StackPointer),
            Action::SetStackPointer => self.refer(&[opcode::GLOBAL_SET], Reference::StackPointer),
            Action::Call(sym, sig) => self.refer(&[opcode::CALL], Reference::Callee(sym, sig)),
            Action::CallIndirect(sig) => {
                self.refer(&[opcode::CALL_INDIRECT], Reference::Type(sig));
                self.body.bytes.push(0);
            }
            Action::LongJump => self.refer(&[opcode::THROW], Reference::JumpTag),
            Action::Parameter | Action::Return | Action::Jump | Action::Branch | Action::Switch(_) => {
                unreachable!("this is no step within a block")
            }
        }
    }

    /// Writes the steps of a branch's block, which leave its condition, or else the opposite of that.
    fn condition(&mut self, steps: &[Step], is_negated: bool) {
        let (&last, first) = steps.split_last().expect("a branch has a condition");
        first.iter().for_each(|&step| self.step(step));
        let action = if let Step::Run(node) = last { Some(&self.graph[node].action) } else { None };
        match action {
            Some(Action::Plain(I32Eqz)) if is_negated => return,
            Some(Action::Plain(test)) if is_negated && let Some(opposite) = scalar::opposite(test) => {
                return self.put([opposite]);
            }
            Some(Action::NonZero) => {}
            _ => self.step(last),
        }
        if is_negated {
            self.put([I32Eqz]);
        }
    }

    fn branch(&mut self, steps: &[Step], if_true: usize, falls: Option<usize>) {
        let if_false = if_true + 1;
        let is_negated = falls.map_or_else(|| !self.is_bare(if_true), |edge| edge == if_true);
        let (tested, other) = if is_negated { (if_false, if_true) } else { (if_true, if_false) };
        self.condition(steps, is_negated);
        if self.is_bare(tested) {
            self.put([BrIf(self.distance(tested))]);
        } else {
            self.open(If(BlockType::Empty));
            self.take(tested, None);
            self.close();
        }
        self.take(other, falls);
    }

    /// An edge that has work to do gets a block of its own to leave.
    fn switch(&mut self, edges: std::ops::Range<usize>, table: &[u32]) {
        let busy: Vec<_> = edges.clone().filter(|&edge| !self.is_bare(edge)).collect();
        // A block cannot see the operand stack around it.
        let label = (!busy.is_empty()).then(|| self.register(Register::Label));
        label.into_iter().for_each(|label| self.put([LocalSet(label)]));
        busy.iter().for_each(|_| self.open(Block(BlockType::Empty)));
        label.into_iter().for_each(|label| self.put([LocalGet(label)]));
        let mut distances: Vec<_> = edges.clone().map(|edge| self.distance(edge)).collect();
        busy.iter().zip(0..).for_each(|(edge, nth)| distances[edge - edges.start] = nth);
        self.put([BrTable(table.iter().map(|&nth| distances[nth as usize]).collect(), distances[0])]);
        for edge in busy {
            self.close();
            self.take(edge, None);
        }
    }

    /// The arguments of an edge that are not in their parameters' locals already, with those locals.
    fn copies(&self, edge: usize) -> impl Iterator<Item = (NodeId, u32)> {
        self.graph.transfers(&self.graph.edges[edge]).filter_map(|(arg, param)| {
            self.locals
                .of(param)
                .filter(|&local| self.locals.of(arg) != Some(local))
                .map(|local| (arg, local))
        })
    }

    /// Whether a jump is all that the edge takes.
    fn is_bare(&self, edge: usize) -> bool {
        self.structure.label(self.graph, edge).is_none() && self.copies(edge).next().is_none()
    }

    fn distance(&self, edge: usize) -> u32 {
        let (from, to) = (self.graph.edges[edge].from, self.structure.routes[edge]);
        self.depth - if to <= from { self.backward[to as usize] } else { self.forward[to as usize] }
    }

    /// All arguments go on the stack before any parameter is set, so the copies cannot disturb each other.
    fn take(&mut self, edge: usize, falls: Option<usize>) {
        let copies: Vec<_> = self.copies(edge).collect();
        for &(arg, _) in &copies {
            self.step(if self.locals.of(arg).is_some() { Step::Get(arg) } else { Step::Run(arg) });
        }
        copies.iter().rev().for_each(|&(_, local)| self.put([LocalSet(local)]));
        if let Some(label) = self.structure.label(self.graph, edge) {
            self.put([I32Const(label as i32), LocalSet(self.register(Register::Label))]);
        }
        if falls != Some(edge) {
            self.put([Br(self.distance(edge))]);
        }
    }
}

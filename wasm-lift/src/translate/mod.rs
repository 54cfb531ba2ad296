//! Translates `wasmstack` to `wasmssa`, the IR as it is before any pass.
//!
//! The operand stack holds IR values. Locals and the values that branches carry are the builder's
//! variables. Nesting lives in a vector of frames, so nothing recurses, and time is linear.

mod access;
mod atomic;
mod call;
mod control;
mod dispatch;
mod exception;
mod holders;
mod memory;
mod numeric;
mod reference;
mod stops;
mod table;
mod vector;

pub use call::{Calls, return_values};
use control::Frame;
use dispatch::Dispatches;
use exception::Attempts;
use holders::Holders;
use ir::{Block, Builder, Cond, Decls, Op, TooLarge, Type, Value, Var};
use stops::Purpose;
pub use table::table_operand;
use wasmparser::{BlockType, ValType};

use crate::decode::{Decoder, Storage};
use crate::helpers::Helper;
use crate::stack::StackOp;
use crate::types::{self, GLOBALS, function_reference};
use crate::{Error, Wasm};

/// An opcode, for the parts that look at the operators beside the present one.
const LOCAL_GET: u8 = 0x20;

/// Lifts one body after another, reusing its buffers.
#[derive(Default)]
pub struct Lifter {
    decoder: Storage,
    locals: Vec<(u32, ValType)>,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    stack: Vec<Value>,
    frames: Vec<Frame>,
    targets: Vec<Block>,
    dispatches: Dispatches,
    calls: Calls,
    attempts: Attempts,
    holders: Holders,
}

struct Translator<'a> {
    wasm: &'a Wasm<'a>,
    decls: &'a Decls,
    builder: &'a mut Builder,
    purpose: Purpose<'a>,
    function: u32,
    /// The body, and the offsets in it of this operator and the one before.
    code: &'a [u8],
    offset: u32,
    previous_offset: u32,
    stack: Vec<Value>,
    frames: Vec<Frame>,
    /// How many constructs are open that began in unreachable code, and so have no frame.
    dead_depth: u32,
    /// The blocks of the `br_table` being translated.
    targets: Vec<Block>,
    dispatches: Dispatches,
    calls: Calls,
    attempts: Attempts,
    holders: Holders,
}

impl Lifter {
    /// Validates a body and leaves its IR in `builder.func`. `decls` are those that came with `wasm`.
    pub fn lift(
        &mut self,
        wasm: &Wasm,
        decls: &Decls,
        body: usize,
        builder: &mut Builder,
    ) -> Result<(), Error> {
        let patches = wasm.adapted_paths().map_or(&[][..], |paths| paths.patches_of(body));
        self.translate(wasm, decls, body, builder, Purpose::Compile(patches))
    }

    /// Lifts a body that is only to be looked at, and tells where its operators are.
    pub(crate) fn lift_to_examine(
        &mut self,
        wasm: &Wasm,
        decls: &Decls,
        body: usize,
        builder: &mut Builder,
    ) -> Result<Vec<(Value, u32)>, Error> {
        let mut operators = Vec::new();
        self.translate(wasm, decls, body, builder, Purpose::Examine(&mut operators))?;
        Ok(operators)
    }

    fn translate<'a>(
        &mut self,
        wasm: &'a Wasm,
        decls: &'a Decls,
        body: usize,
        builder: &'a mut Builder,
        purpose: Purpose<'a>,
    ) -> Result<(), Error> {
        let start = wasm.sections.bodies[body].range().start;
        let invalid = |error| wasm.source.invalid(&error);
        let too_large = || wasm.source.error_at(start, &TooLarge.to_string());
        let storage = std::mem::take(&mut self.decoder);
        let (mut decoder, mut reader) =
            Decoder::new(&wasm.sections, body, storage, &mut self.locals).map_err(invalid)?;
        let Buffers { stack, frames, targets, dispatches, calls, attempts, holders } =
            std::mem::take(&mut self.buffers);
        let mut translator = Translator {
            wasm,
            decls,
            builder,
            purpose,
            function: (wasm.sections.imported_functions() + body) as u32,
            code: wasm.sections.bodies[body].as_bytes(),
            offset: 0,
            previous_offset: 0,
            stack,
            frames,
            dead_depth: 0,
            targets,
            dispatches,
            calls,
            attempts,
            holders,
        };
        translator.start(&self.locals);
        let mut next_stop = 0;
        loop {
            translator.previous_offset = translator.offset;
            translator.offset = (reader.original_position() - start) as u32;
            if ir::IS_WHOLE && translator.offset < next_stop && translator.builder.is_open() {
                let code = &translator.code[translator.offset as usize..];
                if let Some(op) = decoder.next_if_common(&mut reader, code).map_err(invalid)? {
                    translator.step(op, &decoder);
                    continue;
                }
            }
            let Some(op) = decoder.next(&mut reader).map_err(invalid)? else { break };
            if translator.offset >= next_stop {
                next_stop = translator.stop(&decoder).ok_or_else(too_large)?;
            }
            if translator.builder.is_open() {
                translator.step(op, &decoder);
            } else {
                translator.skip(op);
            }
        }
        if translator.builder.is_too_large() {
            return Err(too_large());
        }
        translator.dispatches.finish(translator.builder);
        translator.builder.finish();
        translator.builder.leave_cfg();
        let Translator { stack, frames, targets, dispatches, calls, attempts, holders, .. } = translator;
        self.buffers = Buffers { stack, frames, targets, dispatches, calls, attempts, holders };
        self.decoder = decoder.into_storage();
        Ok(())
    }
}

/// Starts a function. One of the instance's own gets the properties that wasm code has.
pub fn start_function(builder: &mut Builder, decls: &Decls, sym: ir::Sym, sig: ir::SigId) {
    builder.start(decls, sym, sig);
    let (attributes, is_wasm) = (&mut builder.func.attributes, decls[sig].conv == ir::Conv::Instance);
    (attributes.arrives_optimized, attributes.exact, attributes.keeps_frame) = (is_wasm, is_wasm, is_wasm);
}

/// An unsigned integer as an `I64`.
pub fn widen(builder: &mut Builder, value: Value) -> Value {
    if builder.func.ty(value) == Type::I64 { value } else { builder.unary(Op::Zext, Type::I64, value) }
}

impl Translator<'_> {
    /// The locals are the first variables, so that local `n` is `Var(n)`.
    fn start(&mut self, locals: &[(u32, ValType)]) {
        let function = self.wasm.functions[self.function as usize];
        start_function(self.builder, self.decls, function.sym, function.sig);
        self.stack.clear();
        self.wasm.function_type(function).receive(&mut self.stack, self.decls, self.builder);
        for value in self.stack.drain(..) {
            let var = self.builder.new_var(self.builder.func.ty(value));
            self.builder.write(var, value);
        }
        for &(count, ty) in locals {
            for _ in 0..count {
                self.builder.new_var(types::lower(ty, self.decls.target));
            }
        }
        self.start_holders(function.ty, locals);
        self.calls.reset();
        self.dispatches.reset();
        self.begin_function(BlockType::FuncType(function.ty));
    }

    #[inline(always)]
    fn pop(&mut self) -> Value {
        self.stack.pop().expect("the operator is valid")
    }

    /// The top `N` values, in the order that they were pushed.
    #[inline(always)]
    fn pop_array<const N: usize>(&mut self) -> [Value; N] {
        let values = *self.stack.last_chunk().expect("the operator is valid");
        self.stack.truncate(self.stack.len() - N);
        values
    }

    fn call_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        self.wasm.helpers.call(helper, args, self.decls, self.builder)
    }

    /// Translates a reachable operator. Those that compute one value have it pushed at the end.
    #[inline(always)]
    fn step(&mut self, op: StackOp, decoder: &Decoder) {
        use StackOp::*;
        let result = match op {
            LocalGet(index) => {
                let value = self.builder.read(Var(index));
                self.held_from_local(index, value)
            }
            LocalSet(index) => {
                let value = self.pop();
                self.hold_in_local(index, value);
                return self.builder.write(Var(index), value);
            }
            LocalTee(index) => {
                let value = self.pop();
                self.hold_in_local(index, value);
                self.builder.write(Var(index), value);
                value
            }
            GlobalGet(index) => {
                let value = self.global_get(index);
                self.held(value, |wasm| wasm.sections.globals[index as usize].0.content_type)
            }
            GlobalSet(index) => return self.global_set(index),
            Const(ty, bits) => self.builder.constant(ty, bits),
            Nop => return,
            Drop => return self.stack.truncate(self.stack.len() - 1),
            Select => {
                let [if_true, if_false, condition] = self.pop_array();
                self.builder.select(condition, if_true, if_false)
            }
            IsZero(_) | RefIsNull => {
                let a = self.pop();
                self.builder.cmp_imm(Cond::Eq, a, 0)
            }
            Compare(_, cond) => {
                let [a, b] = self.pop_array();
                self.builder.cmp(cond, a, b)
            }
            FloatCompare(_, cond) => {
                let [a, b] = self.pop_array();
                self.builder.fcmp(cond, a, b)
            }
            Unary(ty, op) | Convert(ty, op, _) => {
                let a = self.pop();
                self.builder.unary(op, ty, a)
            }
            Binary(_, op) => {
                let [a, b] = self.pop_array();
                self.builder.binary(op, a, b)
            }
            SignExtend32 => {
                let a = self.pop();
                let low = self.builder.unary(Op::Wrap, Type::I32, a);
                self.builder.unary(Op::Sext, Type::I64, low)
            }
            Divide(ty, op) => self.divide(ty, op),
            Truncate(to, op, from) => self.truncate(to, op, from),

            Vector(step) => return self.vector(step, decoder.wide),

            Unreachable => return self.unreachable(),
            Block(ty) => return self.begin_block(ty),
            Loop(ty) => return self.begin_loop(ty),
            If(ty) => return self.begin_if(ty),
            Else => return self.begin_else(),
            End => return self.end(),
            Br(depth) => return self.br(depth),
            BrIf(depth) => return self.br_if(depth),
            BrOnNull(depth) => return self.br_on_null(depth),
            BrOnNonNull(depth) => return self.br_on_non_null(depth),
            BrTable => return self.br_table(&decoder.targets),
            Return => return self.br(self.frames.len() as u32 - 1),
            TryTable(ty) => return self.begin_try(ty, &decoder.catches),
            Try(ty) => return self.begin_try(ty, &[]),
            Catch(tag) => return self.begin_catch(tag),
            Delegate(depth) => return self.delegate(depth),
            Throw(tag) => return self.throw(tag),
            ThrowRef => return self.throw_reference(),
            Rethrow(depth) => return self.rethrow(depth),
            Call(index, returns) => return self.call(index as usize, returns),
            CallRef(ty, returns) => return self.call_ref(ty, returns),
            CallIndirect(ty, table, returns) => return self.call_indirect(ty, table, returns),

            Load(ty, width, place) => self.load(ty, width, place),
            Store(_, width, place) => return self.store(width, place),
            Atomic(op, ty, width, place) => return self.atomic(op, ty, width, place),
            MemorySize(memory) => self.memory_size(memory),
            MemoryGrow(memory) => self.memory_grow(memory),
            MemoryCopy { to, from } => return self.memory_copy(to, from),
            MemoryFill(memory) => return self.memory_fill(memory),
            MemoryInit { memory, segment } => return self.memory_init(memory, segment),
            DataDrop(segment) => return self.drop_segment(self.wasm.data[segment as usize]),

            RefNull => self.builder.constant(self.decls.target.pointer(), 0),
            RefAsNonNull => return self.ref_as_non_null(),
            RefFunc(index) => self.builder.constant(self.decls.target.pointer(), function_reference(index)),
            TableGet(table) => {
                let value = self.table_get(table);
                self.held(value, |wasm| ValType::Ref(wasm.sections.tables[table as usize].element_type))
            }
            TableSet(table) => return self.table_set(table),
            TableSize(table) => self.table_size(table),
            TableGrow(table) => self.table_grow(table),
            TableFill(table) => return self.table_fill(table),
            TableCopy { to, from } => return self.table_copy(to, from),
            TableInit { table, segment } => return self.table_init(table, segment),
            ElemDrop(segment) => return self.drop_segment(self.wasm.elements[segment as usize]),
        };
        self.stack.push(result);
    }

    /// Follows the nesting of unreachable code, to find where it ends.
    fn skip(&mut self, op: StackOp) {
        match op {
            _ if op.opens() => self.dead_depth += 1,
            StackOp::End | StackOp::Delegate(_) if self.dead_depth > 0 => self.dead_depth -= 1,
            StackOp::End => self.end(),
            StackOp::Delegate(depth) => self.delegate(depth),
            StackOp::Catch(tag) if self.dead_depth == 0 => self.begin_catch(tag),
            StackOp::Else if self.dead_depth == 0 => self.begin_else(),
            _ => {}
        }
    }

    fn global_get(&mut self, index: u32) -> Value {
        let global = self.wasm.globals[index as usize];
        if let Some(bits) = global.constant {
            return self.builder.constant(global.ty, bits);
        }
        let address = self.builder.sym_addr(global.sym);
        self.builder.load(global.ty, GLOBALS, address, 0)
    }

    fn global_set(&mut self, index: u32) {
        let (value, address) = (self.pop(), self.builder.sym_addr(self.wasm.globals[index as usize].sym));
        self.builder.store(GLOBALS, address, 0, value);
    }
}

//! `wasmstack`: a body's operators once they are decoded, validated and put in the IR's terms.
//!
//! The stream goes straight into the translator. It is stored only when printed.

pub mod vector;

use std::fmt::{self, Write};

use ir::{Cond, FloatCond, Op, Type, Width};
use wasmparser::{BlockType, MemArg, MemArgTarget, ValType};

use crate::decode::{Decoder, Storage};
use crate::{Error, Wasm};

/// Deeper nesting is not indented further, which keeps the text linear in the size of the code.
const MAX_INDENT: usize = 32;

/// What an access adds to its address, and in which memory. Packed, so that a `StackOp` has 16 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub struct Place {
    pub offset: u64,
    memory: u16,
}

impl Place {
    /// The validator allows far fewer memories than the field can number.
    #[inline]
    pub fn new(memory: u32, offset: u64) -> Place {
        Place { offset, memory: memory as u16 }
    }

    #[inline]
    pub fn memory(self) -> u32 {
        self.memory.into()
    }
}

impl From<MemArg> for Place {
    #[inline]
    fn from(argument: MemArg) -> Place {
        // Only a proposal that is refused has accesses to arrays.
        let (MemArgTarget::Memory(memory) | MemArgTarget::Array(memory)) = argument.target;
        Place::new(memory, argument.offset)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "+{}{}", { self.offset }, in_memory(self.memory()))
    }
}

/// The first memory goes without saying.
fn in_memory(index: u32) -> impl fmt::Display {
    fmt::from_fn(move |f| if index == 0 { Ok(()) } else { write!(f, " memory {index}") })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AtomicOp {
    Load,
    Store,
    Add,
    Sub,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
    Wait,
    Notify,
}

impl AtomicOp {
    pub fn name(self) -> &'static str {
        ["load", "store", "add", "sub", "and", "or", "xor", "xchg", "cmpxchg", "wait", "notify"]
            [self as usize]
    }
}

/// Where a callee's results go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Here,
    /// As after a tail call.
    ToCaller,
}

/// A type is that of the operands, but where there are two the result's comes first.
#[derive(Clone, Copy)]
pub enum StackOp {
    Nop,
    Unreachable,
    Block(BlockType),
    Loop(BlockType),
    If(BlockType),
    Else,
    End,
    Br(u32),
    BrIf(u32),
    BrOnNull(u32),
    BrOnNonNull(u32),
    /// The depths are in `Decoder::targets`.
    BrTable,
    Return,
    Call(u32, Returns),
    CallRef(u32, Returns),
    /// The type, and the table.
    CallIndirect(u32, u32, Returns),
    /// The clauses are in `Decoder::catches`.
    TryTable(BlockType),
    Try(BlockType),
    /// None for `catch_all`.
    Catch(Option<u32>),
    Delegate(u32),
    Throw(u32),
    ThrowRef,
    Rethrow(u32),
    Drop,
    Select,
    LocalGet(u32),
    LocalSet(u32),
    LocalTee(u32),
    GlobalGet(u32),
    GlobalSet(u32),
    Const(Type, u64),
    IsZero(Type),
    Compare(Type, Cond),
    FloatCompare(Type, FloatCond),
    Unary(Type, Op),
    Binary(Type, Op),
    /// A quotient or remainder, which may trap.
    Divide(Type, Op),
    Convert(Type, Op, Type),
    /// A conversion from a float, which may trap.
    Truncate(Type, Op, Type),
    /// `i64.extend32_s`.
    SignExtend32,
    Load(Type, Width, Place),
    Store(Type, Width, Place),
    Atomic(AtomicOp, Type, Width, Place),
    MemorySize(u32),
    MemoryGrow(u32),
    MemoryCopy {
        to: u32,
        from: u32,
    },
    MemoryFill(u32),
    MemoryInit {
        memory: u32,
        segment: u32,
    },
    DataDrop(u32),
    RefNull,
    RefIsNull,
    RefAsNonNull,
    RefFunc(u32),
    TableGet(u32),
    TableSet(u32),
    TableSize(u32),
    TableGrow(u32),
    TableFill(u32),
    TableCopy {
        to: u32,
        from: u32,
    },
    TableInit {
        table: u32,
        segment: u32,
    },
    ElemDrop(u32),
    Vector(vector::VectorStep),
}

const _: () = assert!(size_of::<StackOp>() == 16);

impl StackOp {
    /// Whether it begins a construct.
    #[inline]
    pub fn opens(self) -> bool {
        use StackOp::*;
        matches!(self, Block(_) | Loop(_) | If(_) | TryTable(_) | Try(_))
    }
}

impl Wasm<'_> {
    /// Validates a body, and appends its `wasmstack` text to `out`.
    pub fn print_stack(&self, body: usize, out: &mut String) -> Result<(), Error> {
        self.write_stack(body, out).map_err(|error| self.source.invalid(&error))
    }

    fn write_stack(&self, body: usize, out: &mut String) -> wasmparser::Result<()> {
        let index = self.sections.imported_functions() + body;
        let (name, ty) = (self.function_name(index), BlockType::FuncType(self.functions[index].ty));
        let _ = writeln!(out, "func {index} {name}{}", self.block_type(ty));
        let mut locals = Vec::new();
        let (mut decoder, mut reader) = Decoder::new(&self.sections, body, Storage::default(), &mut locals)?;
        for (count, ty) in locals {
            let _ = writeln!(out, "  locals {count} {ty}");
        }
        let mut depth = 1_usize;
        while let Some(op) = decoder.next(&mut reader)? {
            depth -= usize::from(matches!(
                op,
                StackOp::Else | StackOp::Catch(_) | StackOp::End | StackOp::Delegate(_)
            ));
            out.extend(std::iter::repeat_n("  ", depth.min(MAX_INDENT)));
            let _ = writeln!(out, "{}", fmt::from_fn(|f| self.write_op(f, op, &decoder)));
            depth += usize::from(op.opens() || matches!(op, StackOp::Else | StackOp::Catch(_)));
        }
        Ok(())
    }

    /// With a space before it, unless it is empty.
    fn block_type(&self, ty: BlockType) -> String {
        let list = |types: &[ValType]| types.iter().map(ValType::to_string).collect::<Vec<_>>().join(", ");
        match ty {
            BlockType::Empty => String::new(),
            BlockType::Type(result) => format!(" () -> ({result})"),
            BlockType::FuncType(index) => {
                let ty = &self.sections.types[index as usize];
                format!(" ({}) -> ({})", list(ty.params()), list(ty.results()))
            }
        }
    }

    fn write_op(&self, f: &mut fmt::Formatter, op: StackOp, decoder: &Decoder) -> fmt::Result {
        use StackOp::*;
        let prefix = |returns| if returns == Returns::ToCaller { "return_" } else { "" };
        let dot = |width| if width == Width::Full { "" } else { "." };
        match op {
            Nop => f.write_str("nop"),
            Unreachable => f.write_str("unreachable"),
            Block(ty) => write!(f, "block{}", self.block_type(ty)),
            Loop(ty) => write!(f, "loop{}", self.block_type(ty)),
            If(ty) => write!(f, "if{}", self.block_type(ty)),
            Else => f.write_str("else"),
            End => f.write_str("end"),
            Br(depth) => write!(f, "br {depth}"),
            BrIf(depth) => write!(f, "br_if {depth}"),
            BrOnNull(depth) => write!(f, "br_on_null {depth}"),
            BrOnNonNull(depth) => write!(f, "br_on_non_null {depth}"),
            BrTable => write!(f, "br_table {:?}", decoder.targets),
            Return => f.write_str("return"),
            TryTable(ty) => {
                write!(f, "try_table{}", self.block_type(ty))?;
                decoder.catches.iter().try_for_each(|&catch| match catch {
                    wasmparser::Catch::One { tag, label } => write!(f, " (catch {tag} {label})"),
                    wasmparser::Catch::OneRef { tag, label } => write!(f, " (catch_ref {tag} {label})"),
                    wasmparser::Catch::All { label } => write!(f, " (catch_all {label})"),
                    wasmparser::Catch::AllRef { label } => write!(f, " (catch_all_ref {label})"),
                })
            }
            Try(ty) => write!(f, "try{}", self.block_type(ty)),
            Catch(Some(tag)) => write!(f, "catch {tag}"),
            Catch(None) => f.write_str("catch_all"),
            Delegate(depth) => write!(f, "delegate {depth}"),
            Throw(tag) => write!(f, "throw {tag}"),
            ThrowRef => f.write_str("throw_ref"),
            Rethrow(depth) => write!(f, "rethrow {depth}"),
            Call(index, returns) => {
                let ty = self.block_type(BlockType::FuncType(self.functions[index as usize].ty));
                write!(f, "{}call {index} {}{ty}", prefix(returns), self.function_name(index as usize))
            }
            CallRef(ty, returns) => {
                write!(f, "{}call_ref{}", prefix(returns), self.block_type(BlockType::FuncType(ty)))
            }
            CallIndirect(ty, table, returns) => {
                write!(
                    f,
                    "{}call_indirect table {table}{}",
                    prefix(returns),
                    self.block_type(BlockType::FuncType(ty))
                )
            }
            Drop => f.write_str("drop"),
            Select => f.write_str("select"),
            LocalGet(index) => write!(f, "local.get {index}"),
            LocalSet(index) => write!(f, "local.set {index}"),
            LocalTee(index) => write!(f, "local.tee {index}"),
            GlobalGet(index) => write!(f, "global.get {index}"),
            GlobalSet(index) => write!(f, "global.set {index}"),
            Const(Type::I32, bits) => write!(f, "i32.const {}", bits as i32),
            Const(Type::I64, bits) => write!(f, "i64.const {}", bits as i64),
            Const(ty, bits) => write!(f, "{}.const {bits:#x}", ty.name()),
            IsZero(ty) => write!(f, "{}.eqz", ty.name()),
            Compare(ty, cond) => write!(f, "{}.{}", ty.name(), cond.name()),
            FloatCompare(ty, cond) => write!(f, "{}.{}", ty.name(), cond.name()),
            Unary(ty, op) | Binary(ty, op) | Divide(ty, op) => write!(f, "{}.{}", ty.name(), op.name()),
            Convert(to, op, from) | Truncate(to, op, from) => {
                write!(f, "{}.{} {}", to.name(), op.name(), from.name())
            }
            SignExtend32 => f.write_str("i64.sext32"),
            Load(ty, width, place) => write!(f, "{}.load{}{} {place}", ty.name(), dot(width), width.name()),
            Store(ty, width, place) => write!(f, "{}.store{}{} {place}", ty.name(), dot(width), width.name()),
            Atomic(op, ty, width, place) => {
                write!(f, "{}.atomic.{}{}{} {place}", ty.name(), op.name(), dot(width), width.name())
            }
            MemorySize(memory) => write!(f, "memory.size{}", in_memory(memory)),
            MemoryGrow(memory) => write!(f, "memory.grow{}", in_memory(memory)),
            MemoryCopy { to: 0, from: 0 } => f.write_str("memory.copy"),
            MemoryCopy { to, from } => write!(f, "memory.copy {to} {from}"),
            MemoryFill(memory) => write!(f, "memory.fill{}", in_memory(memory)),
            MemoryInit { memory, segment } => write!(f, "memory.init {segment}{}", in_memory(memory)),
            DataDrop(segment) => write!(f, "data.drop {segment}"),
            RefNull => f.write_str("ref.null"),
            RefIsNull => f.write_str("ref.is_null"),
            RefAsNonNull => f.write_str("ref.as_non_null"),
            RefFunc(index) => write!(f, "ref.func {index} {}", self.function_name(index as usize)),
            TableGet(table) => write!(f, "table.get {table}"),
            TableSet(table) => write!(f, "table.set {table}"),
            TableSize(table) => write!(f, "table.size {table}"),
            TableGrow(table) => write!(f, "table.grow {table}"),
            TableFill(table) => write!(f, "table.fill {table}"),
            TableCopy { to, from } => write!(f, "table.copy {to} {from}"),
            TableInit { table, segment } => write!(f, "table.init {table} {segment}"),
            ElemDrop(segment) => write!(f, "elem.drop {segment}"),
            Vector(step) => step.write(f, decoder.wide),
        }
    }
}

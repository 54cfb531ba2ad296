//! Decodes and validates a body in one step for each operator, and gives it as a [`StackOp`].

mod atomic;
mod vector;

use ir::Type::{F32, F64, I32, I64};
use ir::{Cond, FloatCond, Op, Width};
use wasmparser::{
    BinaryReader, BlockType, FrameKind, FrameStack, FuncToValidate, FuncValidator, FuncValidatorAllocations,
    MemArg, MemArgTarget, Result, ValType, ValidatorResources, VisitOperator, VisitSimdOperator,
};

use self::atomic::atomic_op;
use crate::proposals::SUPPORTED;
use crate::sections::Sections;
use crate::stack::StackOp::{self, *};
use crate::stack::{AtomicOp, Returns};

/// What one decoder leaves for the next to reuse.
#[derive(Default)]
pub struct Storage {
    validator: FuncValidatorAllocations,
    targets: Vec<u32>,
}

pub struct Decoder<'a> {
    validator: FuncValidator<&'a ValidatorResources>,
    /// Where the latest operator starts in the module.
    pub offset: u64,
    /// The depths of the latest `br_table`, with its default last.
    pub targets: Vec<u32>,
    /// The clauses of the latest `try_table`.
    pub catches: Vec<wasmparser::Catch>,
    /// The sixteen bytes of the latest vector constant or shuffle.
    pub wide: u128,
}

impl<'a> Decoder<'a> {
    /// How many values are on the operand stack, in unreachable code too.
    pub fn stack_height(&self) -> usize {
        self.validator.operand_stack_height() as usize
    }

    /// Reads the body's groups of locals into `locals`, and gives a reader at its first operator.
    pub fn new(
        sections: &'a Sections<'a>,
        body: usize,
        storage: Storage,
        locals: &mut Vec<(u32, ValType)>,
    ) -> Result<(Decoder<'a>, BinaryReader<'a>)> {
        let mut validator = body_validator(sections, body, storage.validator);
        let mut reader = sections.bodies[body].get_binary_reader();
        locals.clear();
        for _ in 0..reader.read_var_u32()? {
            let offset = reader.original_position();
            let (count, ty) = (reader.read()?, reader.read()?);
            validator.define_locals(offset, count, ty)?;
            locals.push((count, ty));
        }
        Ok((Decoder { validator, offset: 0, wide: 0, catches: Vec::new(), targets: storage.targets }, reader))
    }

    #[inline(always)]
    pub fn next(&mut self, reader: &mut BinaryReader<'a>) -> Result<Option<StackOp>> {
        if reader.eof() {
            return reader.finish_expression(self).map(|()| None);
        }
        self.offset = reader.original_position();
        reader.visit_operator(self)?.map(Some)
    }

    /// Does what `next` does, but only for the plain forms of the commonest operators, and else reads nothing. `code`
    /// starts where the reader is. Inlined beside a `match` on the result, it takes one jump for each operator, not two.
    #[inline(always)]
    pub fn next_if_common(&mut self, reader: &mut BinaryReader<'a>, code: &[u8]) -> Result<Option<StackOp>> {
        const EMPTY_TYPE: u8 = 0x40;
        let (&[opcode, first, second, third, ..], Some(_)) = (code, self.current_frame()) else {
            return Ok(None);
        };
        self.offset = reader.original_position();
        // In the first memory, and with an offset that is short in any format.
        let is_plain_access = first <= 3 && second & third < 0x80;
        let place = |reader: &mut BinaryReader, max_align| -> Result<MemArg> {
            let (align, offset) = (reader.read_u8()?, reader.read_var_u32()?.into());
            Ok(MemArg { align, max_align, offset, target: MemArgTarget::Memory(0), ordering: None })
        };
        macro_rules! visit {
            ($visit:ident $(, $immediate:expr)?) => {{
                reader.read_u8()?;
                Ok(Some(self.$visit($($immediate?)?)?))
            }};
        }
        match opcode {
            0x02 if first == EMPTY_TYPE => visit!(visit_block, reader.read_u8().map(|_| BlockType::Empty)),
            0x0b => visit!(visit_end),
            0x0c => visit!(visit_br, reader.read_var_u32()),
            0x0d => visit!(visit_br_if, reader.read_var_u32()),
            0x10 => visit!(visit_call, reader.read_var_u32()),
            0x20 => visit!(visit_local_get, reader.read_var_u32()),
            0x21 => visit!(visit_local_set, reader.read_var_u32()),
            0x22 => visit!(visit_local_tee, reader.read_var_u32()),
            0x23 => visit!(visit_global_get, reader.read_var_u32()),
            0x24 => visit!(visit_global_set, reader.read_var_u32()),
            0x28 if is_plain_access => visit!(visit_i32_load, place(reader, 2)),
            0x29 if is_plain_access => visit!(visit_i64_load, place(reader, 3)),
            0x2d if is_plain_access => visit!(visit_i32_load8_u, place(reader, 0)),
            0x36 if is_plain_access => visit!(visit_i32_store, place(reader, 2)),
            0x37 if is_plain_access => visit!(visit_i64_store, place(reader, 3)),
            0x41 => visit!(visit_i32_const, reader.read_var_i32()),
            0x42 => visit!(visit_i64_const, reader.read_var_i64()),
            0x45 => visit!(visit_i32_eqz),
            0x6a => visit!(visit_i32_add),
            0x71 => visit!(visit_i32_and),
            0x7c => visit!(visit_i64_add),
            0xa7 => visit!(visit_i32_wrap_i64),
            0xad => visit!(visit_i64_extend_i32_u),
            _ => Ok(None),
        }
    }

    pub fn into_storage(self) -> Storage {
        Storage { validator: self.validator.into_allocations(), targets: self.targets }
    }

    fn read_targets(&mut self, table: &wasmparser::BrTable) -> Result<StackOp> {
        self.targets.clear();
        for depth in table.targets() {
            self.targets.push(depth?);
        }
        self.targets.push(table.default());
        Ok(BrTable)
    }
}

fn body_validator<'a>(
    sections: &'a Sections,
    body: usize,
    storage: FuncValidatorAllocations,
) -> FuncValidator<&'a ValidatorResources> {
    let resources = sections.resources.as_ref().expect("a module with a body has resources");
    let index = sections.imported_functions() + body;
    let ty = sections.functions[index];
    FuncToValidate { resources, index: index as u32, ty, features: SUPPORTED }.into_validator(storage)
}

impl FrameStack for Decoder<'_> {
    #[inline]
    fn current_frame(&self) -> Option<FrameKind> {
        self.validator.get_control_frame(0).map(|frame| frame.kind)
    }
}

fn unsupported() -> StackOp {
    unreachable!("the validator refuses the operators of other proposals")
}

/// The opcode table: wasmparser's name for an operator, its immediates, and what it is here.
#[rustfmt::skip]
macro_rules! stack_op {
    (Nop) => { Nop };
    (Unreachable) => { Unreachable };
    (Else) => { Else };
    (End) => { End };
    (Return) => { Return };
    (Drop) => { Drop };
    (Select) => { Select };
    (RefIsNull) => { RefIsNull };
    (RefAsNonNull) => { RefAsNonNull };
    (Block $ty:ident) => { Block($ty) };
    (Loop $ty:ident) => { Loop($ty) };
    (If $ty:ident) => { If($ty) };
    (Br $index:ident) => { Br($index) };
    (BrIf $index:ident) => { BrIf($index) };
    (BrOnNull $index:ident) => { BrOnNull($index) };
    (BrOnNonNull $index:ident) => { BrOnNonNull($index) };
    (Call $index:ident) => { Call($index, Returns::Here) };
    (ReturnCall $index:ident) => { Call($index, Returns::ToCaller) };
    (Try $ty:ident) => { Try($ty) };
    (Catch $tag:ident) => { Catch(Some($tag)) };
    (CatchAll) => { Catch(None) };
    (Delegate $depth:ident) => { Delegate($depth) };
    (Throw $tag:ident) => { Throw($tag) };
    (ThrowRef) => { ThrowRef };
    (Rethrow $depth:ident) => { Rethrow($depth) };
    (CallRef $ty:ident) => { CallRef($ty, Returns::Here) };
    (ReturnCallRef $ty:ident) => { CallRef($ty, Returns::ToCaller) };
    (LocalGet $index:ident) => { LocalGet($index) };
    (LocalSet $index:ident) => { LocalSet($index) };
    (LocalTee $index:ident) => { LocalTee($index) };
    (GlobalGet $index:ident) => { GlobalGet($index) };
    (GlobalSet $index:ident) => { GlobalSet($index) };
    (RefFunc $index:ident) => { RefFunc($index) };
    (DataDrop $index:ident) => { DataDrop($index) };
    (ElemDrop $index:ident) => { ElemDrop($index) };
    (TableGet $index:ident) => { TableGet($index) };
    (TableSet $index:ident) => { TableSet($index) };
    (TableSize $index:ident) => { TableSize($index) };
    (TableGrow $index:ident) => { TableGrow($index) };
    (TableFill $index:ident) => { TableFill($index) };
    (CallIndirect $ty:ident $table:ident) => { CallIndirect($ty, $table, Returns::Here) };
    (ReturnCallIndirect $ty:ident $table:ident) => { CallIndirect($ty, $table, Returns::ToCaller) };
    (TypedSelect $ty:ident) => { Select };
    (RefNull $ty:ident) => { RefNull };
    (TableCopy $to:ident $from:ident) => { TableCopy { to: $to, from: $from } };
    (TableInit $segment:ident $table:ident) => { TableInit { table: $table, segment: $segment } };

    (MemorySize $memory:ident) => { MemorySize($memory) };
    (MemoryGrow $memory:ident) => { MemoryGrow($memory) };
    (MemoryFill $memory:ident) => { MemoryFill($memory) };
    (MemoryCopy $to:ident $from:ident) => { MemoryCopy { to: $to, from: $from } };
    (MemoryInit $segment:ident $memory:ident) => { MemoryInit { memory: $memory, segment: $segment } };
    (I32Load $at:ident) => { Load(I32, Width::Full, $at.into()) };
    (I32Load8S $at:ident) => { Load(I32, Width::S8, $at.into()) };
    (I32Load8U $at:ident) => { Load(I32, Width::U8, $at.into()) };
    (I32Load16S $at:ident) => { Load(I32, Width::S16, $at.into()) };
    (I32Load16U $at:ident) => { Load(I32, Width::U16, $at.into()) };
    (I64Load $at:ident) => { Load(I64, Width::Full, $at.into()) };
    (I64Load8S $at:ident) => { Load(I64, Width::S8, $at.into()) };
    (I64Load8U $at:ident) => { Load(I64, Width::U8, $at.into()) };
    (I64Load16S $at:ident) => { Load(I64, Width::S16, $at.into()) };
    (I64Load16U $at:ident) => { Load(I64, Width::U16, $at.into()) };
    (I64Load32S $at:ident) => { Load(I64, Width::S32, $at.into()) };
    (I64Load32U $at:ident) => { Load(I64, Width::U32, $at.into()) };
    (F32Load $at:ident) => { Load(F32, Width::Full, $at.into()) };
    (F64Load $at:ident) => { Load(F64, Width::Full, $at.into()) };
    (I32Store $at:ident) => { Store(I32, Width::Full, $at.into()) };
    (I32Store8 $at:ident) => { Store(I32, Width::U8, $at.into()) };
    (I32Store16 $at:ident) => { Store(I32, Width::U16, $at.into()) };
    (I64Store $at:ident) => { Store(I64, Width::Full, $at.into()) };
    (I64Store8 $at:ident) => { Store(I64, Width::U8, $at.into()) };
    (I64Store16 $at:ident) => { Store(I64, Width::U16, $at.into()) };
    (I64Store32 $at:ident) => { Store(I64, Width::U32, $at.into()) };
    (F32Store $at:ident) => { Store(F32, Width::Full, $at.into()) };
    (F64Store $at:ident) => { Store(F64, Width::Full, $at.into()) };

    (I32Const $value:ident) => { Const(I32, u64::from($value as u32)) };
    (I64Const $value:ident) => { Const(I64, $value as u64) };
    (F32Const $value:ident) => { Const(F32, $value.bits().into()) };
    (F64Const $value:ident) => { Const(F64, $value.bits()) };

    (I32Eqz) => { IsZero(I32) };
    (I32Eq) => { Compare(I32, Cond::Eq) };
    (I32Ne) => { Compare(I32, Cond::Ne) };
    (I32LtS) => { Compare(I32, Cond::LtS) };
    (I32LtU) => { Compare(I32, Cond::LtU) };
    (I32GtS) => { Compare(I32, Cond::GtS) };
    (I32GtU) => { Compare(I32, Cond::GtU) };
    (I32LeS) => { Compare(I32, Cond::LeS) };
    (I32LeU) => { Compare(I32, Cond::LeU) };
    (I32GeS) => { Compare(I32, Cond::GeS) };
    (I32GeU) => { Compare(I32, Cond::GeU) };
    (I32Clz) => { Unary(I32, Op::Clz) };
    (I32Ctz) => { Unary(I32, Op::Ctz) };
    (I32Popcnt) => { Unary(I32, Op::Popcnt) };
    (I32Extend8S) => { Unary(I32, Op::Sext8) };
    (I32Extend16S) => { Unary(I32, Op::Sext16) };
    (I32Add) => { Binary(I32, Op::Add) };
    (I32Sub) => { Binary(I32, Op::Sub) };
    (I32Mul) => { Binary(I32, Op::Mul) };
    (I32And) => { Binary(I32, Op::And) };
    (I32Or) => { Binary(I32, Op::Or) };
    (I32Xor) => { Binary(I32, Op::Xor) };
    (I32Shl) => { Binary(I32, Op::Shl) };
    (I32ShrS) => { Binary(I32, Op::ShrS) };
    (I32ShrU) => { Binary(I32, Op::ShrU) };
    (I32Rotl) => { Binary(I32, Op::Rotl) };
    (I32Rotr) => { Binary(I32, Op::Rotr) };
    (I32DivS) => { Divide(I32, Op::DivS) };
    (I32DivU) => { Divide(I32, Op::DivU) };
    (I32RemS) => { Divide(I32, Op::RemS) };
    (I32RemU) => { Divide(I32, Op::RemU) };

    (I64Eqz) => { IsZero(I64) };
    (I64Eq) => { Compare(I64, Cond::Eq) };
    (I64Ne) => { Compare(I64, Cond::Ne) };
    (I64LtS) => { Compare(I64, Cond::LtS) };
    (I64LtU) => { Compare(I64, Cond::LtU) };
    (I64GtS) => { Compare(I64, Cond::GtS) };
    (I64GtU) => { Compare(I64, Cond::GtU) };
    (I64LeS) => { Compare(I64, Cond::LeS) };
    (I64LeU) => { Compare(I64, Cond::LeU) };
    (I64GeS) => { Compare(I64, Cond::GeS) };
    (I64GeU) => { Compare(I64, Cond::GeU) };
    (I64Clz) => { Unary(I64, Op::Clz) };
    (I64Ctz) => { Unary(I64, Op::Ctz) };
    (I64Popcnt) => { Unary(I64, Op::Popcnt) };
    (I64Extend8S) => { Unary(I64, Op::Sext8) };
    (I64Extend16S) => { Unary(I64, Op::Sext16) };
    (I64Add) => { Binary(I64, Op::Add) };
    (I64Sub) => { Binary(I64, Op::Sub) };
    (I64Mul) => { Binary(I64, Op::Mul) };
    (I64And) => { Binary(I64, Op::And) };
    (I64Or) => { Binary(I64, Op::Or) };
    (I64Xor) => { Binary(I64, Op::Xor) };
    (I64Shl) => { Binary(I64, Op::Shl) };
    (I64ShrS) => { Binary(I64, Op::ShrS) };
    (I64ShrU) => { Binary(I64, Op::ShrU) };
    (I64Rotl) => { Binary(I64, Op::Rotl) };
    (I64Rotr) => { Binary(I64, Op::Rotr) };
    (I64DivS) => { Divide(I64, Op::DivS) };
    (I64DivU) => { Divide(I64, Op::DivU) };
    (I64RemS) => { Divide(I64, Op::RemS) };
    (I64RemU) => { Divide(I64, Op::RemU) };

    (F32Eq) => { FloatCompare(F32, FloatCond::Eq) };
    (F32Ne) => { FloatCompare(F32, FloatCond::Ne) };
    (F32Lt) => { FloatCompare(F32, FloatCond::Lt) };
    (F32Gt) => { FloatCompare(F32, FloatCond::Gt) };
    (F32Le) => { FloatCompare(F32, FloatCond::Le) };
    (F32Ge) => { FloatCompare(F32, FloatCond::Ge) };
    (F32Abs) => { Unary(F32, Op::FAbs) };
    (F32Neg) => { Unary(F32, Op::FNeg) };
    (F32Ceil) => { Unary(F32, Op::Ceil) };
    (F32Floor) => { Unary(F32, Op::Floor) };
    (F32Trunc) => { Unary(F32, Op::Trunc) };
    (F32Nearest) => { Unary(F32, Op::Nearest) };
    (F32Sqrt) => { Unary(F32, Op::Sqrt) };
    (F32Add) => { Binary(F32, Op::FAdd) };
    (F32Sub) => { Binary(F32, Op::FSub) };
    (F32Mul) => { Binary(F32, Op::FMul) };
    (F32Div) => { Binary(F32, Op::FDiv) };
    (F32Min) => { Binary(F32, Op::FMin) };
    (F32Max) => { Binary(F32, Op::FMax) };
    (F32Copysign) => { Binary(F32, Op::CopySign) };

    (F64Eq) => { FloatCompare(F64, FloatCond::Eq) };
    (F64Ne) => { FloatCompare(F64, FloatCond::Ne) };
    (F64Lt) => { FloatCompare(F64, FloatCond::Lt) };
    (F64Gt) => { FloatCompare(F64, FloatCond::Gt) };
    (F64Le) => { FloatCompare(F64, FloatCond::Le) };
    (F64Ge) => { FloatCompare(F64, FloatCond::Ge) };
    (F64Abs) => { Unary(F64, Op::FAbs) };
    (F64Neg) => { Unary(F64, Op::FNeg) };
    (F64Ceil) => { Unary(F64, Op::Ceil) };
    (F64Floor) => { Unary(F64, Op::Floor) };
    (F64Trunc) => { Unary(F64, Op::Trunc) };
    (F64Nearest) => { Unary(F64, Op::Nearest) };
    (F64Sqrt) => { Unary(F64, Op::Sqrt) };
    (F64Add) => { Binary(F64, Op::FAdd) };
    (F64Sub) => { Binary(F64, Op::FSub) };
    (F64Mul) => { Binary(F64, Op::FMul) };
    (F64Div) => { Binary(F64, Op::FDiv) };
    (F64Min) => { Binary(F64, Op::FMin) };
    (F64Max) => { Binary(F64, Op::FMax) };
    (F64Copysign) => { Binary(F64, Op::CopySign) };

    (I32WrapI64) => { Convert(I32, Op::Wrap, I64) };
    (I64ExtendI32S) => { Convert(I64, Op::Sext, I32) };
    (I64ExtendI32U) => { Convert(I64, Op::Zext, I32) };
    (I64Extend32S) => { SignExtend32 };
    (F32DemoteF64) => { Convert(F32, Op::FConvert, F64) };
    (F64PromoteF32) => { Convert(F64, Op::FConvert, F32) };
    (I32ReinterpretF32) => { Convert(I32, Op::Bitcast, F32) };
    (I64ReinterpretF64) => { Convert(I64, Op::Bitcast, F64) };
    (F32ReinterpretI32) => { Convert(F32, Op::Bitcast, I32) };
    (F64ReinterpretI64) => { Convert(F64, Op::Bitcast, I64) };
    (I32TruncF32S) => { Truncate(I32, Op::FloatToS, F32) };
    (I32TruncF32U) => { Truncate(I32, Op::FloatToU, F32) };
    (I32TruncF64S) => { Truncate(I32, Op::FloatToS, F64) };
    (I32TruncF64U) => { Truncate(I32, Op::FloatToU, F64) };
    (I64TruncF32S) => { Truncate(I64, Op::FloatToS, F32) };
    (I64TruncF32U) => { Truncate(I64, Op::FloatToU, F32) };
    (I64TruncF64S) => { Truncate(I64, Op::FloatToS, F64) };
    (I64TruncF64U) => { Truncate(I64, Op::FloatToU, F64) };
    (I32TruncSatF32S) => { Convert(I32, Op::FloatToSSat, F32) };
    (I32TruncSatF32U) => { Convert(I32, Op::FloatToUSat, F32) };
    (I32TruncSatF64S) => { Convert(I32, Op::FloatToSSat, F64) };
    (I32TruncSatF64U) => { Convert(I32, Op::FloatToUSat, F64) };
    (I64TruncSatF32S) => { Convert(I64, Op::FloatToSSat, F32) };
    (I64TruncSatF32U) => { Convert(I64, Op::FloatToUSat, F32) };
    (I64TruncSatF64S) => { Convert(I64, Op::FloatToSSat, F64) };
    (I64TruncSatF64U) => { Convert(I64, Op::FloatToUSat, F64) };
    (F32ConvertI32S) => { Convert(F32, Op::SToFloat, I32) };
    (F32ConvertI32U) => { Convert(F32, Op::UToFloat, I32) };
    (F64ConvertI32S) => { Convert(F64, Op::SToFloat, I32) };
    (F64ConvertI32U) => { Convert(F64, Op::UToFloat, I32) };
    (F32ConvertI64S) => { Convert(F32, Op::SToFloat, I64) };
    (F32ConvertI64U) => { Convert(F32, Op::UToFloat, I64) };
    (F64ConvertI64S) => { Convert(F64, Op::SToFloat, I64) };
    (F64ConvertI64U) => { Convert(F64, Op::UToFloat, I64) };

    ($other:ident $($immediate:ident)*) => { atomic_op!($other $($immediate)*) };
}

/// A seed lacks these proposals. One operator of each gets the validator's refusal for all, whose code then is not needed.
macro_rules! refuse_in_seed {
    ($decoder:ident threads) => { refuse_in_seed!($decoder by visit_atomic_fence wasmparser::Ordering::SeqCst) };
    ($decoder:ident gc) => { refuse_in_seed!($decoder by visit_ref_i31) };
    ($decoder:ident shared_everything_threads) => { refuse_in_seed!($decoder by visit_ref_i31_shared) };
    ($decoder:ident exceptions) => { refuse_in_seed!($decoder by visit_throw_ref) };
    ($decoder:ident legacy_exceptions) => { refuse_in_seed!($decoder by visit_catch_all) };
    ($decoder:ident function_references) => { refuse_in_seed!($decoder by visit_ref_as_non_null) };
    ($decoder:ident stack_switching) => { refuse_in_seed!($decoder by visit_cont_new 0) };
    ($decoder:ident custom_descriptors) => { refuse_in_seed!($decoder by visit_ref_get_desc 0) };
    ($decoder:ident by $visit:ident $($index:expr)?) => {
        if !ir::IS_WHOLE {
            return $decoder.validator.visitor($decoder.offset).$visit($($index)?).map(|()| unsupported());
        }
    };
    ($decoder:ident $kept:ident) => {};
}

macro_rules! visit_all {
    ($(@$proposal:ident $op:ident $({ $($arg:ident: $ty:ty),* })? => $visit:ident ($($arity:tt)*))*) => {$(
        #[inline(always)]
        fn $visit(&mut self $($(, $arg: $ty)*)?) -> Result<StackOp> {
            refuse_in_seed!(self $proposal);
            self.validator.visitor(self.offset).$visit($($(Clone::clone(&$arg)),*)?)?;
            visit_all!(self $op $($($arg)*)?)
        }
    )*};
    ($decoder:ident TryTable $table:ident) => {{
        $decoder.catches = $table.catches;
        Ok(TryTable($table.ty))
    }};
    ($decoder:ident BrTable $table:ident) => { $decoder.read_targets(&$table) };
    ($decoder:ident $($operator:ident)*) => { Ok(stack_op!($($operator)*)) };
}

impl<'a> VisitOperator<'a> for Decoder<'a> {
    type Output = Result<StackOp>;

    fn simd_visitor(&mut self) -> Option<&mut dyn VisitSimdOperator<'a, Output = Self::Output>> {
        if ir::IS_WHOLE { Some(self) } else { None }
    }

    wasmparser::for_each_visit_operator!(visit_all);
}

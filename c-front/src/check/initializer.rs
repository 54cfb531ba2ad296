//! Initializers and compound literals, as a flat run of steps. [`super::cursor`] finds each value's place.
//!
//! For a static object the steps are applied to its bytes at once, so a huge table costs little more than its size.

use ir::Span;
use rustc_hash::FxHashMap;

use super::cursor::Frame;
use super::{Checked, Checker, Repetition};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::tree::{
    Data, Definition, ExprId, ExprKind, Flags, GlobalId, Initializer, InitializerKind, LocalId, Stmt,
};
use crate::types::{FieldId, Length, Ty};

/// How far into an object an initializer may reach.
pub(super) const MAX_INITIALIZED_BYTES: u64 = 1 << 30;
/// How many copies of values all the ranges of a file may make.
const MAX_RANGE_COPIES: u64 = 1 << 24;

/// An object or subobject.
#[derive(Clone, Copy)]
pub struct Part {
    pub(super) ty: Ty,
    pub(super) offset: u64,
    pub(super) bit_field: Option<FieldId>,
}

/// The initializer of one object, as far as it has been read.
#[derive(Default)]
pub struct Progress {
    steps: Vec<Initializer>,
    /// The bytes of a static object.
    data: Option<Data>,
    /// This is itself within the initializer of a static object.
    is_within_static: bool,
    /// No step so far reaches beyond this offset.
    extent: u64,
    /// How many designations with ranges are being read, whose steps are yet to be repeated.
    open_ranges: u32,
    /// How many elements the outermost array has, if its length is unknown.
    pub(super) length: u64,
    /// The member last chosen in each union, unless that has always been the first.
    pub(super) union_members: FxHashMap<(u64, Ty), u64>,
    pub(super) frames: Vec<Frame>,
}

impl Progress {
    /// Comes before a value that ranges designate. Gives its first step, for [`Checker::repeat`].
    pub fn open_range(&mut self) -> usize {
        self.open_ranges += 1;
        self.steps.len()
    }
}

/// The object of a compound literal.
pub enum Unnamed {
    Static(GlobalId),
    Automatic(LocalId),
}

impl Checker<'_, '_> {
    /// Gives the object's type too.
    pub fn open_static_initializer(&mut self, id: GlobalId) -> (Ty, Progress) {
        let is_within_static = std::mem::replace(&mut self.in_static_initializer, true);
        (self.unit[id].ty, Progress { data: Some(Data::default()), is_within_static, ..Progress::default() })
    }

    /// Defines the object, unless reading has failed to give its final type.
    pub fn close_static_initializer(
        &mut self,
        id: GlobalId,
        ty: Checked<Ty>,
        mut progress: Progress,
    ) -> Checked<()> {
        let ty = ty.and_then(|ty| self.flush(self.unit[id].loc, &mut progress).map(|()| ty));
        self.in_static_initializer = progress.is_within_static;
        self.unit[id].ty = ty?;
        if self.types.size(self.unit[id].ty) < Some(progress.extent) {
            self.extension(self.unit[id].loc, Since::Never, "initializers for flexible array members");
        }
        let data = Data { extent: progress.extent, ..progress.data.unwrap_or_default() };
        self.unit[id].definition = Definition::Data(Box::new(data));
        Ok(())
    }

    pub fn local_type(&self, local: LocalId) -> Ty {
        self.unit[local].ty
    }

    /// Gives the object its final type, and gives the steps.
    pub fn close_automatic_initializer(
        &mut self,
        local: LocalId,
        ty: Ty,
        mut progress: Progress,
        loc: Loc,
    ) -> Checked<Span> {
        self.unit[local].ty = ty;
        if self.types.size(ty) < Some(progress.extent) {
            return self.fail(loc, "only a static object's flexible array member can be initialized");
        }
        let first = self.unit.initializers.len();
        self.unit.initializers.append(&mut progress.steps);
        Ok(Span::new(first, self.unit.initializers.len()))
    }

    pub fn initialize_by_steps(&mut self, local: LocalId, steps: Span) {
        self.emit(Stmt::Initialize(local, steps));
    }

    pub fn literal_object(&mut self, ty: Ty, loc: Loc) -> Checked<Unnamed> {
        if self.types.is_variable_array(ty) {
            return self.fail(loc, "a compound literal cannot be a variable-length array");
        }
        self.extension(loc, Since::C99, "compound literals");
        Ok(if self.in_static_initializer {
            Unnamed::Static(self.new_global(None, loc, ty, Flags::INTERNAL))
        } else {
            Unnamed::Automatic(self.new_local(None, loc, ty))
        })
    }

    /// A compound literal whose type's array lengths start at `first_length`.
    pub fn automatic_literal(
        &mut self,
        local: LocalId,
        steps: Span,
        first_length: usize,
        loc: Loc,
    ) -> Checked<ExprId> {
        let literal = self.node(ExprKind::Literal(local, steps), self.unit[local].ty, loc);
        if self.lengths.len() == first_length {
            return Ok(literal);
        }
        let address = self.address_of(literal, loc)?;
        let address = self.after_lengths(first_length, address);
        self.dereference(address, loc)
    }

    pub fn whole_object(&mut self, ty: Ty, loc: Loc) -> Checked<Part> {
        if self.types.size(ty).is_none() && !self.types.is_array(ty) {
            return self.fail(
                loc,
                format!("an object of the incomplete type {} cannot be initialized", self.spell(ty)),
            );
        }
        Ok(Part { ty, offset: 0, bit_field: None })
    }

    /// For an initializer without braces.
    pub fn initialize_whole(
        &mut self,
        whole: Part,
        value: ExprId,
        loc: Loc,
        progress: &mut Progress,
    ) -> Checked<()> {
        let ty = whole.ty;
        if self.types.is_array(ty) && !self.is_string_for(value, ty) {
            return self.fail(loc, format!("the initializer of {} must be a list in braces", self.spell(ty)));
        }
        self.initialize_part(whole, value, progress)
    }

    /// The object's type, with the length that an array was missing.
    pub fn initialized_type(&mut self, ty: Ty, loc: Loc, progress: &Progress) -> Checked<Ty> {
        match self.types.array(ty) {
            Some((element, Length::Unknown)) => self.array_type(element, Length::Fixed(progress.length), loc),
            _ => Ok(ty),
        }
    }

    /// Where the expressions of a list's next element will start.
    #[inline]
    pub fn expression_mark(&self) -> usize {
        self.code.exprs.len()
    }

    /// Writes the element at `loc` into a static object, and forgets its expressions if nothing else has them.
    #[inline]
    pub fn close_element(&mut self, first_expr: usize, loc: Loc, progress: &mut Progress) -> Checked<()> {
        if progress.data.is_some() && progress.open_ranges == 0 {
            self.flush(loc, progress)?;
            if self.flow.function.is_none() && self.lengths.is_empty() {
                self.code.exprs.truncate(first_expr);
            }
        }
        Ok(())
    }

    fn flush(&mut self, loc: Loc, progress: &mut Progress) -> Checked<()> {
        if let Some(data) = &mut progress.data {
            for step in progress.steps.drain(..) {
                self.apply(step, data, loc)?;
            }
        }
        Ok(())
    }

    pub(super) fn is_string_for(&self, value: ExprId, ty: Ty) -> bool {
        let (ExprKind::String(id), Some((element, _))) = (self.kind(value), self.types.array(ty)) else {
            return false;
        };
        self.types.is_integer(element)
            && self.types.size(element) == Some(self.unit.strings[id.index()].unit_size.into())
    }

    pub(super) fn clear_if_overridden(&self, part: Part, progress: &mut Progress) {
        if part.offset < progress.extent || progress.open_ranges > 0 && progress.extent > 0 {
            let size = self.types.size(part.ty).unwrap_or(0);
            progress.steps.push(Initializer { offset: part.offset, kind: InitializerKind::Zero(size) });
        }
    }

    /// Copies the steps from `first` on, which are for the last element of each range, to the others.
    pub fn repeat(
        &mut self,
        first: usize,
        repetitions: &[Repetition],
        loc: Loc,
        progress: &mut Progress,
    ) -> Checked<()> {
        progress.open_ranges -= 1;
        let steps = &mut progress.steps;
        let (mut template, originals) = (steps[first..].to_vec(), steps.len() - first);
        if progress.data.is_none() {
            self.evaluate_once(&mut steps[first..], &mut template);
        }
        for repetition in repetitions.iter().filter(|_| originals > 0) {
            let count = steps.len() - first;
            let copies = (repetition.count - 1).saturating_mul(count as u64);
            self.range_copies = self.range_copies.saturating_add(copies);
            if self.range_copies > MAX_RANGE_COPIES {
                let message = format!("ranges designate more than the limit of {MAX_RANGE_COPIES} values");
                return Err(self.fatal(loc, message));
            }
            steps.reserve(copies as usize);
            for back in 1..repetition.count {
                for index in 0..count {
                    let step = *template.get(index).unwrap_or(&steps[first + index]);
                    let offset = step.offset.saturating_sub(back.saturating_mul(repetition.stride));
                    steps.push(Initializer { offset, ..step });
                }
            }
        }
        Ok(())
    }

    /// Makes the original steps keep their values in temporaries, which the copies read.
    fn evaluate_once(&mut self, originals: &mut [Initializer], copies: &mut [Initializer]) {
        use InitializerKind::{BitField, Value};
        for (original, copy) in originals.iter_mut().zip(copies) {
            let kinds = (&mut original.kind, &mut copy.kind);
            if let (Value(first) | BitField(first, _), Value(later) | BitField(later, _)) = kinds {
                (*first, *later) = self.temporary(*first);
            }
        }
    }

    pub(super) fn initialize_part(
        &mut self,
        part: Part,
        value: ExprId,
        progress: &mut Progress,
    ) -> Checked<()> {
        let loc = self.loc(value);
        let (kind, size) = match (self.kind(value), self.types.array(part.ty)) {
            (ExprKind::String(id), Some(_)) => {
                let literal = self.unit.strings[id.index()];
                let (given, unit_size) = (u64::from(literal.bytes.len), u64::from(literal.unit_size));
                let size = self.types.size(part.ty).unwrap_or(given);
                if size + unit_size < given {
                    self.warn(
                        loc,
                        "excess-initializers",
                        format!("the string is too long for {}", self.spell(part.ty)),
                    );
                }
                if self.types.size(part.ty).is_none() {
                    progress.length = given / unit_size;
                }
                self.clear_if_overridden(part, progress);
                (InitializerKind::Bytes(id, given.min(size) as u32), size)
            }
            _ => {
                let value = self.convert_for_initializer(value, part.ty)?;
                match part.bit_field.and_then(|id| Some(id).zip(self.types.field(id).bits)) {
                    Some((id, bits)) => (InitializerKind::BitField(value, id), bits.bytes.into()),
                    None => (InitializerKind::Value(value), self.types.size(part.ty).unwrap_or(0)),
                }
            }
        };
        if part.offset + size > MAX_INITIALIZED_BYTES {
            return self.fail(
                loc,
                format!("an initializer reaches beyond the limit of {MAX_INITIALIZED_BYTES} bytes"),
            );
        }
        progress.extent = progress.extent.max(part.offset + size);
        progress.steps.push(Initializer { offset: part.offset, kind });
        Ok(())
    }

    /// The steps that initialize a whole object with `value`.
    pub(super) fn single_step(&mut self, value: ExprId) -> Span {
        self.unit.initializers.push(Initializer { offset: 0, kind: InitializerKind::Value(value) });
        Span::new(self.unit.initializers.len() - 1, self.unit.initializers.len())
    }
}

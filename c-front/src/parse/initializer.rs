//! Initializers and compound literals.
//!
//! A list in braces is read with a cursor: a path of frames from the braced object down to the current
//! subobject. A designator rebuilds the path, and elided braces lengthen it. The result is a flat run of steps.
//! For a static object they are applied to its bytes at once, so a huge table costs little more than its size.

use ir::Span;
use rustc_hash::FxHashMap;

use super::{MAX_NESTING, Parsed, Parser};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Kind, Token};
use crate::tree::{
    Data, Definition, ExprId, ExprKind, Flags, GlobalId, Initializer, InitializerKind, LocalId,
};
use crate::types::{FieldId, Length, Ty};

/// How far into an object an initializer may reach.
const MAX_INITIALIZED_BYTES: u64 = 1 << 30;
/// How many copies of values all the ranges of a file may make.
const MAX_RANGE_COPIES: u64 = 1 << 24;

/// An object or subobject.
#[derive(Clone, Copy)]
struct Part {
    ty: Ty,
    offset: u64,
    bit_field: Option<FieldId>,
}

/// An aggregate, and which of its elements or fields comes next.
#[derive(Clone, Copy)]
struct Frame {
    ty: Ty,
    offset: u64,
    index: u64,
}

/// A designator `[low ... high]`. The cursor stands at `high`.
#[derive(Clone, Copy)]
struct Repetition {
    stride: u64,
    count: u64,
}

#[derive(Default)]
struct Progress {
    steps: Vec<Initializer>,
    /// The bytes of a static object.
    data: Option<Data>,
    /// No step so far reaches beyond this offset.
    extent: u64,
    /// How many elements the outermost array has, if its length is unknown.
    length: u64,
    /// How many designations with ranges are being read, whose steps are yet to be repeated.
    open_ranges: u32,
    /// The member last chosen in each union, unless that has always been the first.
    union_members: FxHashMap<(u64, Ty), u64>,
    frames: Vec<Frame>,
}

impl Parser<'_, '_> {
    /// Reads the initializer of a static object, and defines it.
    pub(super) fn static_initializer(&mut self, id: GlobalId) -> Parsed<()> {
        let mut progress = Progress { data: Some(Data::default()), ..Progress::default() };
        let was_static = std::mem::replace(&mut self.in_static_initializer, true);
        let ty = self.initializer(self.unit[id].ty, &mut progress);
        let ty = ty.and_then(|ty| self.flush(&mut progress).map(|()| ty));
        self.in_static_initializer = was_static;
        self.unit[id].ty = ty?;
        if self.types.size(self.unit[id].ty) < Some(progress.extent) {
            self.extension(self.unit[id].loc, Since::Never, "initializers for flexible array members");
        }
        let data = Data { extent: progress.extent, ..progress.data.unwrap_or_default() };
        self.unit[id].definition = Definition::Data(Box::new(data));
        Ok(())
    }

    /// Reads the initializer of an automatic object, and gives its steps.
    pub(super) fn automatic_initializer(&mut self, local: LocalId) -> Parsed<Span> {
        let (mut progress, loc) = (Progress::default(), self.token.loc);
        let ty = self.initializer(self.unit[local].ty, &mut progress)?;
        self.unit[local].ty = ty;
        if self.types.size(ty) < Some(progress.extent) {
            return self.fail(loc, "only a static object's flexible array member can be initialized");
        }
        let first = self.unit.initializers.len();
        self.unit.initializers.append(&mut progress.steps);
        Ok(Span::new(first, self.unit.initializers.len()))
    }

    /// Reads the braces after `(type)`, whose array lengths start at `first_length`.
    pub(super) fn compound_literal(&mut self, ty: Ty, first_length: usize, loc: Loc) -> Parsed<ExprId> {
        if self.types.is_variable_array(ty) {
            return self.fail(loc, "a compound literal cannot be a variable-length array");
        }
        self.extension(loc, Since::C99, "compound literals");
        if self.in_static_initializer {
            let id = self.new_global(None, loc, ty, Flags::INTERNAL);
            self.static_initializer(id)?;
            return Ok(self.global(id, loc));
        }
        let local = self.new_local(None, loc, ty);
        let steps = self.automatic_initializer(local)?;
        let literal = self.node(ExprKind::Literal(local, steps), self.unit[local].ty, loc);
        if self.lengths.len() == first_length {
            return Ok(literal);
        }
        let address = self.address_of(literal, loc)?;
        let address = self.after_lengths(first_length, address);
        self.dereference(address, loc)
    }

    /// Gives the object's type, with the length that an array was missing.
    fn initializer(&mut self, ty: Ty, progress: &mut Progress) -> Parsed<Ty> {
        let (whole, loc) = (Part { ty, offset: 0, bit_field: None }, self.token.loc);
        if self.types.size(ty).is_none() && !self.types.is_array(ty) {
            return self.fail(
                loc,
                format!("an object of the incomplete type {} cannot be initialized", self.spell(ty)),
            );
        }
        if self.at(Kind::LBrace) {
            self.nested(|parser| parser.braced(whole, progress))?;
        } else {
            let value = self.assignment()?;
            if self.types.is_array(ty) && !self.is_string_for(value, ty) {
                return self
                    .fail(loc, format!("the initializer of {} must be a list in braces", self.spell(ty)));
            }
            self.initialize_part(whole, value, progress)?;
        }
        match self.types.array(ty) {
            Some((element, Length::Unknown)) => self.array_type(element, Length::Fixed(progress.length), loc),
            _ => Ok(ty),
        }
    }

    fn braced(&mut self, part: Part, progress: &mut Progress) -> Parsed<()> {
        let open = self.advance().loc;
        if self.at(Kind::RBrace) {
            self.extension(open, Since::C23, "empty initializers");
        }
        if self.types.is_scalar(part.ty) && self.at(Kind::RBrace) {
            let zero = self.literal(0, part.ty.unqualified(), self.token.loc);
            self.initialize_part(part, zero, progress)?;
        } else if !self.types.is_scalar(part.ty) {
            self.clear_if_overridden(part, progress);
        }
        let root = progress.frames.len();
        progress.frames.push(Frame { ty: part.ty, offset: part.offset, index: 0 });
        let mut warned = false;
        while !self.at(Kind::RBrace) {
            let first_expr = self.unit.exprs.len();
            let (loc, fits) = (self.token.loc, self.element(part, root, progress)?);
            if !fits && !std::mem::replace(&mut warned, true) {
                self.warn(
                    loc,
                    "excess-initializers",
                    format!("too many initializers for {}", self.spell(part.ty)),
                );
            }
            if progress.data.is_some() && progress.open_ranges == 0 {
                self.flush(progress)?;
                if self.flow.function.is_none() && self.lengths.is_empty() {
                    self.unit.exprs.truncate(first_expr);
                }
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        progress.frames.truncate(root);
        self.expect(Kind::RBrace).map(drop)
    }

    fn flush(&mut self, progress: &mut Progress) -> Parsed<()> {
        if let Some(data) = &mut progress.data {
            for step in progress.steps.drain(..) {
                self.apply(step, data)?;
            }
        }
        Ok(())
    }

    /// Reads one element of the list for `whole`, whose frame is number `root`. Says whether there was room.
    fn element(&mut self, whole: Part, root: usize, progress: &mut Progress) -> Parsed<bool> {
        let is_old_designator = self.at(Kind::Ident) && self.peek().kind == Kind::Colon;
        if !matches!(self.token.kind, Kind::Dot | Kind::LBracket) && !is_old_designator {
            return self.element_value(whole, root, false, progress);
        }
        let since = if is_old_designator { Since::Never } else { Since::C99 };
        self.extension(self.token.loc, since, "this kind of designator");
        progress.frames.truncate(root + 1);
        let repetitions = self.designation(progress)?;
        if repetitions.is_empty() {
            return self.element_value(whole, root, true, progress);
        }
        let (first_step, loc) = (progress.steps.len(), self.token.loc);
        progress.open_ranges += 1;
        self.element_value(whole, root, true, progress)?;
        progress.open_ranges -= 1;
        self.repeat(first_step, &repetitions, loc, progress)?;
        Ok(true)
    }

    fn element_value(
        &mut self,
        whole: Part,
        root: usize,
        designated: bool,
        progress: &mut Progress,
    ) -> Parsed<bool> {
        if self.at(Kind::LBrace) {
            let Some(part) = self.next_part(whole, root, progress) else {
                let depth = self.open_braces;
                while self.advance().kind != Kind::Eof && self.open_braces > depth {}
                return Ok(false);
            };
            self.nested(|parser| parser.braced(part, progress))?;
        } else {
            let value = self.assignment()?;
            let at_start = progress.frames.len() == root + 1 && progress.frames[root].index == 0;
            if at_start && !designated && self.is_string_for(value, whole.ty) {
                self.initialize_part(whole, value, progress)?;
                progress.frames[root].index = u64::MAX;
                return Ok(true);
            }
            loop {
                let Some(part) = self.next_part(whole, root, progress) else { return Ok(false) };
                if self.takes_whole(part.ty, value) {
                    self.initialize_part(part, value, progress)?;
                    break;
                }
                if self.types.size(part.ty) == Some(0) {
                    // Like gcc, spend the value on the empty aggregate.
                    self.step_cursor(progress);
                    return Ok(false);
                }
                if progress.frames.len() >= MAX_NESTING as usize {
                    return Err(self.too_deep());
                }
                progress.frames.push(Frame { ty: part.ty, offset: part.offset, index: 0 });
            }
        }
        self.step_cursor(progress);
        Ok(true)
    }

    /// Whether `value` initializes all of an object of type `ty`, rather than its first scalar.
    fn takes_whole(&self, ty: Ty, value: ExprId) -> bool {
        if self.types.is_array(ty) {
            return self.is_string_for(value, ty);
        }
        self.types.is_scalar(ty)
            || self.types.plain(ty) == self.types.plain(self.ty(value))
            || self.types.have_same_lanes(ty, self.ty(value))
    }

    fn is_string_for(&self, value: ExprId, ty: Ty) -> bool {
        let (ExprKind::String(id), Some((element, _))) = (self.kind(value), self.types.array(ty)) else {
            return false;
        };
        self.types.is_integer(element)
            && self.types.size(element) == Some(self.unit.strings[id.index()].unit_size.into())
    }

    /// The subobject of `whole` at the cursor, after leaving the aggregates that are full.
    fn next_part(&self, whole: Part, root: usize, progress: &mut Progress) -> Option<Part> {
        if self.types.is_scalar(whole.ty) {
            return (progress.frames[root].index == 0).then_some(whole);
        }
        loop {
            if let Some(part) = self.current_part(progress) {
                return Some(part);
            }
            if progress.frames.len() == root + 1 {
                return None;
            }
            progress.frames.pop();
            self.step_cursor(progress);
        }
    }

    fn current_part(&self, progress: &mut Progress) -> Option<Part> {
        let is_outermost = progress.frames.len() == 1;
        let frame = progress.frames.last_mut()?;
        let Frame { ty, offset, index } = *frame;
        if let Some((element, length)) = self.types.elements(ty) {
            if index >= if let Length::Fixed(count) = length { count } else { u64::MAX } {
                return None;
            }
            if is_outermost {
                progress.length = progress.length.max(index + 1);
            }
            let distance = index.saturating_mul(self.types.size(element)?).min(MAX_INITIALIZED_BYTES);
            return Some(Part { ty: element, offset: offset + distance, bit_field: None });
        }
        let is_padding =
            |id: FieldId| self.types.field(id).name.is_none() && self.types.field(id).bits.is_some();
        let mut fields = self.types.fields(ty).enumerate().skip(usize::try_from(index).ok()?);
        let (position, id) = fields.find(|&(_, id)| !is_padding(id))?;
        frame.index = position as u64;
        if self.types.record(ty)?.is_union {
            self.choose_union_member(*frame, progress);
        }
        let field = self.types.field(id);
        Some(Part { ty: field.ty, offset: offset + field.offset, bit_field: field.bits.map(|_| id) })
    }

    /// What was given to another member of the union is forgotten.
    fn choose_union_member(&self, Frame { ty, offset, index }: Frame, progress: &mut Progress) {
        if progress.union_members.get(&(offset, ty)).copied().unwrap_or(0) != index {
            progress.union_members.insert((offset, ty), index);
            self.clear_if_overridden(Part { ty, offset, bit_field: None }, progress);
        }
    }

    fn step_cursor(&self, progress: &mut Progress) {
        if let Some(frame) = progress.frames.last_mut() {
            let is_union = self.types.record(frame.ty).is_some_and(|record| record.is_union);
            frame.index = if is_union { u64::MAX } else { frame.index + 1 };
        }
    }

    fn clear_if_overridden(&self, part: Part, progress: &mut Progress) {
        if part.offset < progress.extent || progress.open_ranges > 0 && progress.extent > 0 {
            let size = self.types.size(part.ty).unwrap_or(0);
            progress.steps.push(Initializer { offset: part.offset, kind: InitializerKind::Zero(size) });
        }
    }

    /// Moves the cursor, which is at the braced object, as the designators say.
    fn designation(&mut self, progress: &mut Progress) -> Parsed<Vec<Repetition>> {
        let mut repetitions = Vec::new();
        if self.at(Kind::Ident) {
            let name = self.advance();
            self.advance();
            return self.designate_member(name, progress).map(|()| repetitions);
        }
        loop {
            if self.advance().kind == Kind::Dot {
                let name = self.expect(Kind::Ident)?;
                self.designate_member(name, progress)?;
            } else {
                repetitions.extend(self.designate_element(progress)?);
            }
            if !matches!(self.token.kind, Kind::Dot | Kind::LBracket) {
                self.eat(Kind::Eq);
                return Ok(repetitions);
            }
            self.descend(progress);
        }
    }

    fn descend(&self, progress: &mut Progress) {
        if let Some(Part { ty, offset, .. }) = self.current_part(progress) {
            progress.frames.push(Frame { ty, offset, index: 0 });
        }
    }

    fn designate_member(&mut self, Token { name, loc, .. }: Token, progress: &mut Progress) -> Parsed<()> {
        while let Some(frame) = progress.frames.last_mut() {
            let id = self.find_member(frame.ty, name, loc)?;
            frame.index = self.types.fields(frame.ty).next().map_or(0, |first| u64::from(id.0 - first.0));
            if self.types.field(id).name.is_some() {
                break;
            }
            self.descend(progress);
        }
        Ok(())
    }

    fn designate_element(&mut self, progress: &mut Progress) -> Parsed<Option<Repetition>> {
        let loc = self.token.loc;
        let low = self.integer_constant()?;
        let high = self.end_of_range(low)?;
        self.expect(Kind::RBracket)?;
        let Some(frame) = progress.frames.last_mut() else { return Ok(None) };
        let Some((element, length)) = self.types.array(frame.ty) else {
            return self.fail(loc, format!("an index cannot designate a part of {}", self.spell(frame.ty)));
        };
        let limit = if let Length::Fixed(count) = length { count } else { MAX_INITIALIZED_BYTES };
        if low < 0 || high < low || high >= limit.into() {
            return self.fail(loc, format!("the index is outside the bounds of {}", self.spell(frame.ty)));
        }
        frame.index = high as u64;
        let stride = self.types.size(element).unwrap_or(0);
        Ok((low < high).then_some(Repetition { stride, count: (high - low + 1) as u64 }))
    }

    /// Copies the steps from `first` on, which are for the last element of each range, to the others.
    fn repeat(
        &mut self,
        first: usize,
        repetitions: &[Repetition],
        loc: Loc,
        progress: &mut Progress,
    ) -> Parsed<()> {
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

    fn initialize_part(&mut self, part: Part, value: ExprId, progress: &mut Progress) -> Parsed<()> {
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

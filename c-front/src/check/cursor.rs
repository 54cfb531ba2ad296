//! Which subobject the next value of a list in braces is for.
//!
//! The cursor is a path of frames from the braced object down to the current subobject. A designator rebuilds
//! the path, and elided braces lengthen it.

use super::initializer::MAX_INITIALIZED_BYTES;
use super::{Checked, Checker, MAX_NESTING, Part, Progress, Spelled};
use crate::source::Loc;
use crate::tree::ExprId;
use crate::types::{FieldId, Length, Ty};

/// An aggregate, and which of its elements or fields comes next.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    ty: Ty,
    offset: u64,
    index: u64,
}

/// A list in braces: its object, and the number of its frame.
#[derive(Clone, Copy)]
pub struct List {
    whole: Part,
    root: usize,
}

/// A designator `[low ... high]`. The cursor stands at `high`.
#[derive(Clone, Copy)]
pub struct Repetition {
    pub(super) stride: u64,
    pub(super) count: u64,
}

impl Progress {
    /// Puts the cursor back at the list's object, where designators start.
    pub fn rewind(&mut self, list: List) {
        self.frames.truncate(list.root + 1);
    }

    pub fn close_list(&mut self, list: List) {
        self.frames.truncate(list.root);
    }
}

impl Checker<'_, '_> {
    /// If the list is empty, its `}` is at `empty_end`.
    pub fn open_list(
        &mut self,
        part: Part,
        empty_end: Option<Loc>,
        progress: &mut Progress,
    ) -> Checked<List> {
        if !self.types.is_indivisible(part.ty) {
            self.clear_if_overridden(part, progress);
        } else if let Some(loc) = empty_end {
            let zero = self.literal(0, self.types.real_type(part.ty).unqualified(), loc);
            self.initialize_part(part, zero, progress)?;
        }
        progress.frames.push(Frame { ty: part.ty, offset: part.offset, index: 0 });
        Ok(List { whole: part, root: progress.frames.len() - 1 })
    }

    pub fn report_excess(&mut self, list: List, loc: Loc) {
        self.warn(
            loc,
            "excess-initializers",
            format!("too many initializers for {}", self.spell(list.whole.ty)),
        );
    }

    /// Gives a value that is not in braces to the first subobject that takes it. Says whether there was room.
    pub fn place_value(
        &mut self,
        list: List,
        value: ExprId,
        designated: bool,
        progress: &mut Progress,
    ) -> Checked<bool> {
        let List { whole, root } = list;
        let at_start = progress.frames.len() == root + 1 && progress.frames[root].index == 0;
        if at_start && !designated && self.is_string_for(value, whole.ty) {
            self.initialize_part(whole, value, progress)?;
            progress.frames[root].index = u64::MAX;
            return Ok(true);
        }
        loop {
            let Some(part) = self.next_part(list, progress) else { return Ok(false) };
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
                return Err(self.too_deep(self.loc(value)));
            }
            progress.frames.push(Frame { ty: part.ty, offset: part.offset, index: 0 });
        }
        self.step_cursor(progress);
        Ok(true)
    }

    /// Whether `value` initializes all of an object of type `ty`, rather than its first scalar.
    fn takes_whole(&self, ty: Ty, value: ExprId) -> bool {
        if self.types.is_array(ty) {
            return self.is_string_for(value, ty);
        }
        self.types.is_indivisible(ty)
            || self.types.plain(ty) == self.types.plain(self.ty(value))
            || self.types.have_same_lanes(ty, self.ty(value))
    }

    /// The subobject at the cursor, after leaving the aggregates that are full.
    pub fn next_part(&self, List { whole, root }: List, progress: &mut Progress) -> Option<Part> {
        if self.types.is_indivisible(whole.ty) {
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

    pub fn step_cursor(&self, progress: &mut Progress) {
        if let Some(frame) = progress.frames.last_mut() {
            let is_union = self.types.record(frame.ty).is_some_and(|record| record.is_union);
            frame.index = if is_union { u64::MAX } else { frame.index + 1 };
        }
    }

    pub fn descend(&self, progress: &mut Progress) {
        if let Some(Part { ty, offset, .. }) = self.current_part(progress) {
            progress.frames.push(Frame { ty, offset, index: 0 });
        }
    }

    pub fn designate_member(
        &mut self,
        Spelled { name, loc }: Spelled,
        progress: &mut Progress,
    ) -> Checked<()> {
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

    pub fn designate_elements(
        &mut self,
        low: i128,
        high: i128,
        loc: Loc,
        progress: &mut Progress,
    ) -> Checked<Option<Repetition>> {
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
}

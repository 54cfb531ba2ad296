//! Places the members of structs and unions, as the System V ABIs and gcc's extensions to them do.

use ir::Holds;

use super::{Bits, Field, FieldId, Kind, Qualifiers, RecordId, Ty, Types};
use crate::source::Loc;
use crate::token::Name;

/// A member as it was declared.
#[derive(Clone, Copy)]
pub struct Member {
    pub name: Option<Name>,
    pub loc: Loc,
    pub ty: Ty,
    pub width: Option<u8>,
    /// The alignment asked for, or zero.
    pub align: u32,
    pub packed: bool,
}

/// What attributes and pragmas ask of a whole record.
#[derive(Clone, Copy, Default)]
pub struct Packing {
    pub packed: bool,
    /// The least alignment of the record, or zero.
    pub align: u32,
    /// The greatest alignment of a member, from `#pragma pack`.
    pub limit: Option<u32>,
}

pub enum LayoutError {
    TooLarge,
    Duplicate(Name, Loc),
}

impl Types {
    /// Completes the record `ty`, even if it reports an error.
    pub fn complete_record(
        &mut self,
        ty: Ty,
        members: &[Member],
        packing: Packing,
    ) -> Result<(), LayoutError> {
        let Kind::Record(id) = self.kind(ty) else { unreachable!("only records have members") };
        let (first, is_union) = (self.fields.len(), self.records[id.index()].is_union);
        let (mut end_bit, mut align, mut outcome) = (0, packing.align.max(1), Ok(()));
        for member in members {
            let (field, end) = self.place(member, if is_union { 0 } else { end_bit }, packing);
            end_bit = end_bit.max(end);
            if end_bit > self.max_object_bytes() * 8 {
                (end_bit, outcome) = (0, Err(LayoutError::TooLarge));
            }
            if member.name.is_some() || member.width.is_none() || self.target.unnamed_bit_fields_align() {
                align = align.max(field.align);
            }
            self.note_qualifiers(id, member.ty);
            self.records[id.index()].holds = self.records[id.index()].holds.max(self.holds(member.ty));
            self.fields.push(field);
            if let Some(name) = self.index_names(id, FieldId::new(self.fields.len() - 1)) {
                outcome = Err(LayoutError::Duplicate(name, member.loc));
            }
        }
        let record = &mut self.records[id.index()];
        (record.first_field, record.field_count) = (first as u32, members.len() as u32);
        let size = end_bit.div_ceil(8).next_multiple_of(align.into());
        self.widen_accesses(first, size, is_union);
        let entry = &mut self.entries[ty.index()];
        (entry.size, entry.align) = (Some(size), align);
        for copy in self.incomplete_copies.remove(&ty).unwrap_or_default() {
            let entry = &mut self.entries[copy.index()];
            (entry.size, entry.align) = (Some(size), entry.align.max(align));
        }
        outcome
    }

    /// Puts `member` at or after `bit`, and says at which bit it ends.
    fn place(&self, member: &Member, mut bit: u64, packing: Packing) -> (Field, u64) {
        let (natural, size) = (self.align(member.ty), self.size(member.ty).unwrap_or(0));
        let packed = member.packed || packing.packed;
        let limit = packing.limit.unwrap_or(u32::MAX);
        let mut field = Field { name: member.name, ty: member.ty, offset: 0, align: 1, bits: None };
        let Some(width) = member.width else {
            field.align = member.align.max(if packed { 1 } else { natural }).min(limit);
            field.offset = bit.div_ceil(8).next_multiple_of(field.align.into());
            return (field, (field.offset + size) * 8);
        };
        field.align =
            member.align.max(if packed && packing.limit.is_none() { 1 } else { natural }).min(limit);
        if width == 0 {
            // No packing affects it.
            field.align = natural;
        }
        if member.align != 0 {
            bit = bit.next_multiple_of(u64::from(member.align.min(limit)) * 8);
        }
        let unit_bits = u64::from(natural) * 8;
        let straddles = bit % unit_bits + u64::from(width) > size * 8;
        if width == 0 || (straddles && !packed && packing.limit.is_none()) {
            bit = bit.next_multiple_of(unit_bits);
        }
        field.offset = bit / 8;
        let start = (bit % 8) as u8;
        field.bits = Some(Bits { start, width, bytes: (start + width).div_ceil(8) });
        (field, bit + u64::from(width))
    }

    /// Lets the bit-fields from `first` on be reached in whole words, the same word for neighbours where that
    /// is possible. Other members are separate memory locations, which another thread may be writing, so an
    /// access stays within its run of bit-fields.
    fn widen_accesses(&mut self, first: usize, size: u64, is_union: bool) {
        let Types { entries, fields, .. } = self;
        let in_run = |field: &Field| field.bits.is_some_and(|bits| bits.width > 0);
        let mut end = size;
        for run in fields[first..].chunk_by_mut(|a, b| in_run(a) && in_run(b)).rev() {
            let begin = run[0].offset;
            for field in run {
                let Some(bits) = &mut field.bits else { continue };
                let unit = entries[field.ty.index()].size.unwrap_or(1).min(8);
                let before = field.offset % unit;
                let aligned = field.offset - before;
                if before + u64::from(bits.bytes) <= unit && aligned >= begin && aligned + unit <= end {
                    (field.offset, bits.start, bits.bytes) =
                        (aligned, bits.start + before as u8 * 8, unit as u8);
                } else if bits.bytes < 8 && field.offset + u64::from(bits.bytes.next_power_of_two()) <= end {
                    bits.bytes = bits.bytes.next_power_of_two();
                }
            }
            end = if is_union { size } else { begin };
        }
    }

    /// Whether an object of this type is or holds an array.
    pub fn holds(&self, ty: Ty) -> Holds {
        /// gcc's `ssp-buffer-size`.
        const MIN_BUFFER_BYTES: u64 = 8;
        let mut element = ty;
        while let Some((inner, _)) = self.array(element) {
            element = inner;
        }
        let inner = self.record(element).map_or(Holds::Scalars, |record| record.holds);
        match self.size(element) {
            _ if element == ty => inner,
            Some(1) if self.size(ty) >= Some(MIN_BUFFER_BYTES) => Holds::Buffer,
            _ => inner.max(Holds::Array),
        }
    }

    /// Notes whether the record's member of type `ty` is or holds anything constant or volatile.
    fn note_qualifiers(&mut self, id: RecordId, mut ty: Ty) {
        while let Some((element, _)) = self.array(ty) {
            ty = element;
        }
        let (holds_const, holds_volatile) = self
            .record(ty)
            .map_or((false, false), |inner| (inner.has_const_member, inner.has_volatile_member));
        let record = &mut self.records[id.index()];
        record.has_const_member |= holds_const || ty.is(Qualifiers::CONST);
        record.has_volatile_member |= holds_volatile || ty.is(Qualifiers::VOLATILE);
    }

    /// Makes the names in `field` members of `record`. Returns one that it already had, if any.
    fn index_names(&mut self, record: RecordId, field: FieldId) -> Option<Name> {
        let (mut duplicate, mut pending, mut next) = (None, Vec::new(), Some(field));
        while let Some(inner) = next {
            let Field { name, ty, .. } = *self.field(inner);
            match name {
                Some(name) if self.members.insert((record, name), field).is_some() => duplicate = Some(name),
                Some(_) => {}
                None => pending.extend(self.fields(ty)),
            }
            next = pending.pop();
        }
        duplicate
    }
}

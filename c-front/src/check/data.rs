//! The contents of static objects: address constants, and the bytes that initializers write and read.

use super::{Checked, Checker};
use crate::chunk;
use crate::source::Loc;
use crate::tree::{
    Address, Base, BinaryOp, Data, Definition, ExprId, ExprKind, Flags, GlobalId, Initializer,
    InitializerKind,
};
use crate::types::{Bits, Class, Field, Integer, Qualifiers};

/// How much the initializers of a file's static objects may write, with the gaps between their values.
const MAX_STATIC_MIB: u64 = 512;

/// Through how many `const` pointers in a row a constant may be read.
const MAX_FOLLOWED_POINTERS: u32 = 16;

impl Data {
    /// The `size` bytes at `offset`, no longer part of any address.
    fn overwrite(&mut self, offset: u64, size: u64, pointer_bytes: u64) -> &mut [u8] {
        let end = offset + size;
        if offset < self.bytes.len() as u64 {
            while let Some((&at, _)) =
                self.addresses.range(offset.saturating_sub(pointer_bytes - 1)..end).next()
            {
                self.addresses.remove(&at);
            }
        }
        self.bytes.resize(self.bytes.len().max(end as usize), 0);
        &mut self.bytes[offset as usize..end as usize]
    }
}

fn write_bits(bytes: &mut [u8], bits: Bits, value: i128) {
    for bit in 0..usize::from(bits.width) {
        let at = usize::from(bits.start) + bit;
        bytes[at / 8] = bytes[at / 8] & !(1 << (at % 8)) | ((value >> bit) as u8 & 1) << (at % 8);
    }
}

impl Checker<'_, '_> {
    fn pointer_bytes(&self) -> u64 {
        self.types.target.pointer().bytes().into()
    }

    /// The value of a pointer, or of an integer as wide, if linking settles it.
    pub(super) fn constant_address(&self, expr: ExprId) -> Option<Address> {
        self.trace_address(expr, false, MAX_FOLLOWED_POINTERS)
    }

    pub(super) fn is_never_null(&self, pointer: ExprId) -> bool {
        self.constant_address(pointer).is_some_and(|address| match address.base {
            Base::Zero => false,
            Base::Global(id) => !self.unit[id].flags.has(Flags::WEAK | Flags::WEAK_REFERENCE),
            Base::String(_) => true,
        })
    }

    /// Whether no other symbol can have this address.
    pub(super) fn starts_own_object(&self, address: Address) -> bool {
        let Address { base: Base::Global(id), offset: 0 } = address else { return false };
        let global = &self.unit[id];
        global.label.is_none()
            && !global.flags.has(Flags::WEAK)
            && !matches!(global.definition, Definition::None | Definition::Alias(_))
    }

    /// Follows `expr` down to the object that it points into, or if `is_object` that it is part of.
    fn trace_address(&self, mut expr: ExprId, mut is_object: bool, reads: u32) -> Option<Address> {
        let mut offset = 0i64;
        loop {
            let is_word = || {
                self.types
                    .integer(self.ty(expr))
                    .is_some_and(|integer| u64::from(integer.bits) == self.pointer_bytes() * 8)
            };
            // Offsets wrap as pointers do.
            let unused = 64 - 8 * self.pointer_bytes();
            let found = |base| Some(Address { base, offset: offset << unused >> unused });
            let (next, distance) = match self.kind(expr) {
                ExprKind::Global(id) if is_object && !self.unit[id].flags.has(Flags::THREAD_LOCAL) => {
                    return found(Base::Global(id));
                }
                ExprKind::String(id) if is_object => return found(Base::String(id)),
                ExprKind::Member(record, field) if is_object && self.types.field(field).bits.is_none() => {
                    (record, self.types.field(field).offset as i64)
                }
                ExprKind::Convert(inner) if is_object && self.types.class(self.ty(expr)) == Class::Memory => {
                    (inner, 0)
                }
                ExprKind::Deref(inner) if is_object => {
                    is_object = false;
                    (inner, 0)
                }
                _ if is_object || !is_word() => return None,
                ExprKind::AddressOf(inner) => {
                    is_object = true;
                    (inner, 0)
                }
                ExprKind::Constant(bits) => {
                    return Some(Address { base: Base::Zero, offset: offset.wrapping_add(bits as i64) });
                }
                ExprKind::Convert(inner) => (inner, 0),
                ExprKind::Global(_) | ExprKind::Member(..) | ExprKind::Deref(_) if self.wants_constant() => {
                    let stored = *self.constant_contents(expr, reads.checked_sub(1)?)?.addresses.get(&0)?;
                    return Some(Address { offset: stored.offset.wrapping_add(offset), ..stored });
                }
                ExprKind::Binary(BinaryOp::Add, left, right) if let Some(amount) = self.constant(left) => {
                    (right, amount as i64)
                }
                ExprKind::Binary(BinaryOp::Add, left, right) => (left, self.constant(right)? as i64),
                ExprKind::Binary(BinaryOp::Sub, left, right) => {
                    (left, (self.constant(right)? as i64).wrapping_neg())
                }
                _ => return None,
            };
            (expr, offset) = (next, offset.wrapping_add(distance));
        }
    }

    /// The text that a constant pointer into a plain string literal points to.
    pub(super) fn constant_string(&self, pointer: ExprId) -> Option<&[u8]> {
        let Address { base: Base::String(id), offset } = self.constant_address(pointer)? else { return None };
        let rest = self.unit.string(id).get(usize::try_from(offset).ok()?..)?;
        Some(&rest[..chunk::find(b"\0", rest, 0)?])
    }

    /// A copy of the object's contents, if they are known and may be relied on here.
    fn constant_contents(&self, object: ExprId, reads: u32) -> Option<Data> {
        self.contents_at(self.trace_address(object, true, reads)?, self.types.size(self.ty(object))?)
    }

    fn contents_at(&self, Address { base, offset }: Address, size: u64) -> Option<Data> {
        let start = u64::try_from(offset).ok()?;
        let mut copy = Data::default();
        let bytes = match base {
            Base::String(id) if self.wants_constant() => self.unit.string(id),
            Base::Global(id) => {
                let global = &self.unit[id];
                let is_fixed = global.name.is_none()
                    || global.ty.is(Qualifiers::CONST) && !global.ty.is(Qualifiers::VOLATILE);
                let readable = global.flags.has(Flags::CONSTEXPR) || self.wants_constant() && is_fixed;
                let Definition::Data(data) = &global.definition else { return None };
                if !readable {
                    return None;
                }
                for (&at, &address) in
                    data.addresses.range(start.saturating_sub(self.pointer_bytes() - 1)..start + size)
                {
                    copy.addresses.insert(
                        at.checked_sub(start).filter(|at| at + self.pointer_bytes() <= size)?,
                        address,
                    );
                }
                &data.bytes
            }
            _ => return None,
        };
        let clamp = |at: u64| at.min(bytes.len() as u64) as usize;
        copy.bytes = bytes[clamp(start)..clamp(start + size)].to_vec();
        Some(copy)
    }

    /// The value of a scalar in a constant object.
    pub(super) fn read_constant(&self, object: ExprId) -> Option<i128> {
        let number = |contents: Data| {
            contents
                .addresses
                .is_empty()
                .then(|| contents.bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte)))
        };
        match self.kind(object) {
            ExprKind::Local(local) if self.wants_constant() => self.local_constants.get(&local).copied(),
            ExprKind::Member(record, id)
                if let Field { offset, bits: Some(bits @ Bits { bytes: ..=16, .. }), ty, .. } =
                    *self.types.field(id) =>
            {
                let mut address = self.trace_address(record, true, MAX_FOLLOWED_POINTERS)?;
                address.offset = address.offset.wrapping_add(offset as i64);
                let unit = number(self.contents_at(address, bits.bytes.into())?)?;
                Some(Integer { bits: bits.width, signed: self.types.is_signed(ty) }.wrap(unit >> bits.start))
            }
            _ => number(self.constant_contents(object, MAX_FOLLOWED_POINTERS)?),
        }
    }

    /// A scalar's constant value, if it is one that may be read here, or else the scalar itself.
    pub(super) fn known_value(&mut self, scalar: ExprId) -> ExprId {
        let (ty, loc) = (self.ty(scalar).unqualified(), self.loc(scalar));
        let Some(value) = self.read_constant(scalar) else { return scalar };
        // A bit-field must still promote as one.
        let ty = if self.bit_field(scalar).is_some() { self.promoted_type(scalar) } else { ty };
        self.literal(value, ty, loc)
    }

    /// Writes one step of an initializer into a static object.
    pub(super) fn apply(
        &mut self,
        Initializer { offset, kind }: Initializer,
        data: &mut Data,
        loc: Loc,
    ) -> Checked<()> {
        self.count_static_bytes(Initializer { offset, kind }, data, loc)?;
        let word = self.pointer_bytes();
        let culprit = match kind {
            InitializerKind::Zero(size) => {
                let written = (data.bytes.len() as u64).saturating_sub(offset);
                if written > 0 {
                    data.overwrite(offset, size.min(written), word).fill(0);
                }
                return Ok(());
            }
            InitializerKind::Bytes(id, size) => {
                data.overwrite(offset, size.into(), word)
                    .copy_from_slice(&self.unit.string(id)[..size as usize]);
                return Ok(());
            }
            InitializerKind::BitField(value, field) => {
                match self.constant(value).zip(self.types.field(field).bits) {
                    Some((constant, bits)) => {
                        write_bits(data.overwrite(offset, bits.bytes.into(), word), bits, constant);
                        return Ok(());
                    }
                    None => value,
                }
            }
            InitializerKind::Value(value) => match self.write_value(value, offset, data) {
                Some(()) => return Ok(()),
                None => value,
            },
        };
        self.fail(self.loc(culprit), "the initializer of a static object must be constant")
    }

    fn count_static_bytes(
        &mut self,
        Initializer { offset, kind }: Initializer,
        data: &Data,
        loc: Loc,
    ) -> Checked<()> {
        let length = data.bytes.len() as u64;
        let gap = offset.saturating_sub(length);
        self.static_bytes += match kind {
            InitializerKind::Zero(size) => size.min(length.saturating_sub(offset)),
            InitializerKind::Bytes(_, size) => gap + u64::from(size),
            InitializerKind::Value(value) | InitializerKind::BitField(value, _) => {
                gap + self.types.size(self.ty(value)).unwrap_or(0)
            }
        };
        if self.static_bytes <= MAX_STATIC_MIB << 20 {
            return Ok(());
        }
        let message = format!("this file's initializers write more than the limit of {MAX_STATIC_MIB} MiB");
        Err(self.fatal(loc, message))
    }

    fn write_value(&self, mut value: ExprId, offset: u64, data: &mut Data) -> Option<()> {
        let (word, size) = (self.pointer_bytes(), self.types.size(self.ty(value))?);
        if let Some(constant) = self.constant(value) {
            data.overwrite(offset, size, word).copy_from_slice(&constant.to_le_bytes()[..size as usize]);
        } else if let Some([real, imaginary]) = self.written_parts(value) {
            self.write_value(real, offset, data)?;
            self.write_value(imaginary, offset + size / 2, data)?;
        } else if let Some(address) = self.constant_address(value) {
            let bytes = data.overwrite(offset, size, word);
            if address.base == Base::Zero {
                bytes.copy_from_slice(&address.offset.to_le_bytes()[..size as usize]);
            } else {
                bytes.fill(0);
                i32::try_from(address.offset).ok()?;
                data.addresses.insert(offset, address);
            }
        } else {
            while let ExprKind::Convert(inner) = self.kind(value)
                && let classes = [inner, value].map(|expr| self.types.class(self.ty(expr)))
                && (classes[0] == classes[1] || matches!(classes, [Class::Vector(_), Class::Vector(_)]))
            {
                value = inner;
            }
            let contents = self.constant_contents(value, MAX_FOLLOWED_POINTERS)?;
            let bytes = data.overwrite(offset, size, word);
            bytes.fill(0);
            bytes[..contents.bytes.len()].copy_from_slice(&contents.bytes);
            data.addresses.extend(contents.addresses.into_iter().map(|(at, address)| (offset + at, address)));
        }
        Some(())
    }

    /// Defines a static object of the value's own type.
    pub(super) fn define_as_value(&mut self, id: GlobalId, value: ExprId) -> Checked<()> {
        self.check_not_defined(id, self.loc(value))?;
        let mut data = Data::default();
        self.apply(
            Initializer { offset: 0, kind: InitializerKind::Value(value) },
            &mut data,
            self.loc(value),
        )?;
        self.unit[id].definition = Definition::Data(Box::new(data));
        Ok(())
    }
}

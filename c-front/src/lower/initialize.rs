//! Initializers of automatic objects.

use ir::{Span, Value};

use super::Lowerer;
use super::place::Place;
use crate::tree::{Initializer, InitializerKind, LocalId};
use crate::types::Qualifiers;

/// From this many constants on, an object is copied from a template rather than written piece by piece.
const MIN_TEMPLATE_STEPS: usize = 12;
/// A template that is mostly zeros would waste space.
const MAX_TEMPLATE_BYTES_PER_STEP: usize = 32;

impl Lowerer<'_, '_> {
    pub(super) fn initialize(&mut self, id: LocalId, steps: Span) {
        let (local, steps) = (&self.unit[id], &self.unit.initializers[steps.range()]);
        let address = match self.local(id) {
            Place::Memory(location) if self.is_in_memory(self.types.class(local.ty)) => location.base,
            mut place => {
                if let (Place::Memory(location), true) = (&mut place, local.ty.is(Qualifiers::VOLATILE)) {
                    location.mem = location.mem.volatile();
                }
                if let Some(vector) = self.types.vector(local.ty) {
                    let value = self.build_vector(vector, steps);
                    self.store(place, local.ty.unqualified(), value);
                } else if let Some(InitializerKind::Value(value)) = steps.first().map(|step| step.kind) {
                    let value = self.value(value);
                    self.store(place, local.ty.unqualified(), value);
                }
                return;
            }
        };
        let size = self.size(local.ty, local.loc);
        if let Some(bytes) = self.template(steps, size as usize) {
            let sym = self.constant_data(bytes, self.types.align(local.ty));
            let template = self.builder.sym_addr(sym);
            return self.builder.mem_copy(address, template, size);
        }
        if self.covered_bytes(steps) < size.into() {
            self.builder.mem_zero(address, size);
        }
        for &step in steps {
            self.run_step(address, step, local.ty.is(Qualifiers::VOLATILE));
        }
    }

    /// How far the steps write every byte, from the start on.
    fn covered_bytes(&self, steps: &[Initializer]) -> u64 {
        let mut end = 0;
        for step in steps {
            match step.kind {
                InitializerKind::Value(value) if step.offset == end => {
                    end += self.types.size(self.code[value].ty).unwrap_or(0)
                }
                InitializerKind::Bytes(_, size) if step.offset == end => end += u64::from(size),
                _ => break,
            }
        }
        end
    }

    /// The whole object's bytes, if it is made of many plain constants.
    fn template(&self, steps: &[Initializer], size: usize) -> Option<Vec<u8>> {
        if steps.len() < MIN_TEMPLATE_STEPS || size / MAX_TEMPLATE_BYTES_PER_STEP > steps.len() {
            return None;
        }
        let mut bytes = vec![0; size];
        for step in steps {
            let rest = bytes.get_mut(step.offset as usize..)?;
            match step.kind {
                InitializerKind::Value(value) => {
                    let (constant, size) = (
                        self.unit.constant(&self.code[value], self.types)?,
                        self.types.size(self.code[value].ty)? as usize,
                    );
                    rest[..size].copy_from_slice(&constant.to_le_bytes()[..size]);
                }
                InitializerKind::Bytes(id, size) => {
                    rest[..size as usize].copy_from_slice(&self.unit.string(id)[..size as usize])
                }
                InitializerKind::Zero(size) => rest[..size as usize].fill(0),
                InitializerKind::BitField(..) => return None,
            }
        }
        Some(bytes)
    }

    fn run_step(&mut self, object: Value, step: Initializer, is_volatile: bool) {
        let mut location = self.offset_by(object, step.offset as i64);
        if is_volatile {
            location.mem = location.mem.volatile();
        }
        match step.kind {
            InitializerKind::Value(value) => self.value_into(value, location),
            InitializerKind::BitField(value, field) => {
                let (value, bits) = (self.value(value), self.types.field(field).bits);
                self.store_bit_field(location, bits.expect("the field is a bit-field"), value);
            }
            InitializerKind::Bytes(_, 0) | InitializerKind::Zero(0) => {}
            InitializerKind::Bytes(id, size) => {
                let (sym, target) = (self.string_symbol(id), self.address(location));
                let source = self.builder.sym_addr(sym);
                self.builder.mem_copy(target, source, size);
            }
            InitializerKind::Zero(size) => {
                let target = self.address(location);
                self.builder.mem_zero(target, size as u32);
            }
        }
    }
}

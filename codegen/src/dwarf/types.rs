//! The entries that describe a unit's types.

use gimli::constants::*;
use gimli::write::{AttributeValue as Value, Unit, UnitEntryId};
use ir::source::{Encoding, Member, Type, TypeRef};

/// A unit that is being written, with the entry of each of its types.
pub struct Entries {
    pub unit: Unit,
    types: Vec<UnitEntryId>,
}

fn tag(ty: &Type) -> DwTag {
    match ty {
        Type::Basic { .. } => DW_TAG_base_type,
        Type::Pointer(_) => DW_TAG_pointer_type,
        Type::Const(_) => DW_TAG_const_type,
        Type::Volatile(_) => DW_TAG_volatile_type,
        Type::Typedef(..) => DW_TAG_typedef,
        Type::Array { .. } => DW_TAG_array_type,
        Type::Record { is_union: true, .. } => DW_TAG_union_type,
        Type::Record { .. } => DW_TAG_structure_type,
        Type::Enumeration { .. } => DW_TAG_enumeration_type,
        Type::Function { .. } => DW_TAG_subroutine_type,
    }
}

fn encoding_number(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::SignedChar => DW_ATE_signed_char,
        Encoding::UnsignedChar => DW_ATE_unsigned_char,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::Float => DW_ATE_float,
        Encoding::Complex => DW_ATE_complex_float,
    }
}

/// DWARF ends its strings with a NUL, which `#line` could put into one.
pub fn string(text: &str) -> Vec<u8> {
    text.replace('\0', "?").into_bytes()
}

impl Entries {
    pub fn new(mut unit: Unit, types: &[Type]) -> Entries {
        let ids = types.iter().map(|ty| unit.add(unit.root(), tag(ty))).collect();
        let mut entries = Entries { unit, types: ids };
        for (number, ty) in types.iter().enumerate() {
            entries.describe(entries.types[number], ty);
        }
        entries
    }

    pub fn set(&mut self, id: UnitEntryId, attribute: DwAt, value: Value) {
        self.unit.get_mut(id).set(attribute, value);
    }

    pub fn set_name(&mut self, id: UnitEntryId, name: &str) {
        if !name.is_empty() {
            self.set(id, DW_AT_name, Value::String(string(name)));
        }
    }

    pub fn set_type(&mut self, id: UnitEntryId, ty: TypeRef) {
        if let Some(number) = ty {
            self.set(id, DW_AT_type, Value::UnitRef(self.types[number as usize]));
        }
    }

    pub fn set_flag(&mut self, id: UnitEntryId, attribute: DwAt, holds: bool) {
        if holds {
            self.set(id, attribute, Value::FlagPresent);
        }
    }

    fn set_number(&mut self, id: UnitEntryId, attribute: DwAt, number: Option<u64>) {
        if let Some(number) = number {
            self.set(id, attribute, Value::Udata(number));
        }
    }

    fn describe(&mut self, id: UnitEntryId, ty: &Type) {
        match *ty {
            Type::Basic { ref name, encoding, size } => {
                self.set_name(id, name);
                self.set(id, DW_AT_encoding, Value::Encoding(encoding_number(encoding)));
                self.set_number(id, DW_AT_byte_size, Some(size));
            }
            Type::Pointer(inner) | Type::Const(inner) | Type::Volatile(inner) => self.set_type(id, inner),
            Type::Typedef(ref name, inner) => {
                self.set_name(id, name);
                self.set_type(id, inner);
            }
            Type::Array { element, count, is_vector } => {
                self.set_type(id, element);
                self.set_flag(id, DW_AT_GNU_vector, is_vector);
                let range = self.unit.add(id, DW_TAG_subrange_type);
                self.set_number(range, DW_AT_count, count);
            }
            Type::Record { ref name, size, ref members, .. } => {
                self.set_name(id, name);
                self.set_number(id, DW_AT_byte_size, size);
                self.set_flag(id, DW_AT_declaration, size.is_none());
                members.iter().for_each(|member| self.add_member(id, member));
            }
            Type::Enumeration { ref name, size, underlying, ref values } => {
                self.set_name(id, name);
                self.set_type(id, underlying);
                self.set_number(id, DW_AT_byte_size, Some(size));
                values.iter().for_each(|(name, value)| self.add_enumerator(id, name, *value));
            }
            Type::Function { result, ref parameters, is_variadic } => {
                self.set_type(id, result);
                self.set_flag(id, DW_AT_prototyped, true);
                for &ty in parameters {
                    let parameter = self.unit.add(id, DW_TAG_formal_parameter);
                    self.set_type(parameter, ty);
                }
                if is_variadic {
                    self.unit.add(id, DW_TAG_unspecified_parameters);
                }
            }
        }
    }

    fn add_member(&mut self, record: UnitEntryId, member: &Member) {
        let id = self.unit.add(record, DW_TAG_member);
        self.set_name(id, &member.name);
        self.set_type(id, member.ty);
        self.set_number(id, DW_AT_bit_size, member.bits.map(u64::from));
        match member.bits {
            Some(_) => self.set_number(id, DW_AT_data_bit_offset, Some(member.bit_offset)),
            None => self.set_number(id, DW_AT_data_member_location, Some(member.bit_offset / 8)),
        }
    }

    fn add_enumerator(&mut self, enumeration: UnitEntryId, name: &str, value: i128) {
        let id = self.unit.add(enumeration, DW_TAG_enumerator);
        self.set_name(id, name);
        self.set(
            id,
            DW_AT_const_value,
            u64::try_from(value).map_or(Value::Sdata(value as i64), Value::Udata),
        );
    }
}

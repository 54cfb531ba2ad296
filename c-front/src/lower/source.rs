//! Describes the unit for a debugger: its lines, its variables, and the types that they reach.

use ir::source::{self, Declaration, Encoding, Line, Member, Scope, Type, TypeRef};
use ir::{Mem, Op, SlotId, Sym, Value};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::place::Home;
use crate::preprocess::PrefixMap;
use crate::source::Loc;
use crate::token::Name;
use crate::tree::{Body, Definition, Flags, GlobalId, LocalId};
use crate::types::{Kind, Length, Qualifiers, Ty};

/// A slot that needs more is placed at run time, where only its address finds it.
const FRAME_ALIGN: u32 = 16;

#[derive(Default)]
pub struct Describer {
    unit: source::Unit,
    files: FxHashMap<String, u32>,
    numbers: FxHashMap<Ty, u32>,
    /// The types that have a number, in its order.
    reached: Vec<Ty>,
    /// Each static local's function and block.
    statics: FxHashMap<GlobalId, (u32, u32)>,
    /// The slots that hold the addresses of this function's variable-length arrays.
    array_addresses: FxHashMap<LocalId, SlotId>,
}

impl Describer {
    fn number(&mut self, ty: Ty) -> TypeRef {
        (ty != Ty::VOID).then(|| {
            *self.numbers.entry(ty).or_insert_with(|| {
                self.reached.push(ty);
                self.reached.len() as u32 - 1
            })
        })
    }

    pub fn file(&mut self, path: &str, prefixes: &PrefixMap) -> u32 {
        self.files.get(path).copied().unwrap_or_else(|| {
            self.files.insert(path.into(), self.unit.files.len() as u32);
            self.unit.files.push(prefixes.apply(path));
            self.unit.files.len() as u32 - 1
        })
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn line(&mut self, loc: Loc, scope: u32) -> Line {
        self.pp.sources.position(loc).map_or(Line::default(), |at| Line {
            scope,
            file: self.describer.file(at.path, &self.options.debug_prefixes),
            line: at.line,
            column: at.offset_in_line as u32 + 1,
        })
    }

    fn text(&self, name: Option<Name>) -> String {
        name.map_or(String::new(), |name| self.pp.names.text(name).into())
    }

    fn declaration(&mut self, name: Option<Name>, ty: Ty, loc: Loc, scope: u32) -> Declaration {
        let (ty, line) = (self.describer.number(ty), self.line(loc, scope));
        Declaration { name: self.text(name), ty, line, is_external: false }
    }

    fn global_declaration(&mut self, id: GlobalId, scope: u32) -> Declaration {
        let global = &self.unit[id];
        let is_external = !global.flags.has(Flags::INTERNAL | Flags::INLINE_ONLY);
        Declaration { is_external, ..self.declaration(global.name, global.ty, global.loc, scope) }
    }

    /// Precedes all of a function's code.
    pub(super) fn describe_function(&mut self, id: GlobalId, body: &Body) {
        let function = self.describer.unit.functions.len() as u32;
        let mut declaration = self.global_declaration(id, 0);
        declaration.line = Line { column: 0, ..self.line(body.outline.blocks[0].0, 0) };
        let mut scopes = vec![Scope { function: Some(function), ..Scope::default() }];
        for &(loc, parent) in &body.outline.blocks[1..] {
            scopes.push(Scope { opening: Line { scope: parent, ..self.line(loc, 0) }, ..Scope::default() });
        }
        self.builder.func.source = Some(Box::new(source::Body { scopes, ..source::Body::default() }));
        self.builder.set_line(declaration.line);
        self.describer.unit.functions.push(declaration);
        self.describer
            .statics
            .extend(body.outline.statics.iter().map(|&(id, block)| (id, (function, block))));
        self.describer.array_addresses.clear();
    }

    /// Follows the arrival of the parameters.
    pub(super) fn describe_variables(&mut self, body: &Body) {
        let parameters = body.parameters.iter().map(|&(id, _)| (id, 0, true));
        let locals = body.outline.locals.iter().map(|&(id, block)| (id, block, false));
        let mut variables = Vec::new();
        for (id, block, is_parameter) in parameters.chain(locals) {
            let local = self.unit[id];
            let (slot, is_indirect) = self.slot_of(id).unzip();
            let declaration = self.declaration(local.name, local.ty, local.loc, block);
            variables.push(source::Variable {
                declaration,
                is_parameter,
                slot,
                is_indirect: is_indirect == Some(true),
            });
        }
        self.builder.func.source.get_or_insert_default().variables = variables;
    }

    /// The slot that holds a variable, or with `true` its address.
    fn slot_of(&mut self, id: LocalId) -> Option<(SlotId, bool)> {
        let address = match self.home(id) {
            Home::Variable(_) | Home::Variables(..) => return None,
            Home::Indirect(_) => None,
            Home::Fixed(address) => Some(address),
        };
        let func = &mut self.builder.func;
        let own = address.map(|address| func[address]).filter(|inst| inst.op == Op::SlotAddr);
        if let Some(inst) = own.filter(|inst| func[inst.slot()].align <= FRAME_ALIGN) {
            return Some((inst.slot(), false));
        }
        let slot = self
            .options
            .keeps_variables
            .then(|| func.add_slot(self.pointer.bytes(), self.pointer.bytes()))?;
        self.describer.array_addresses.insert(id, slot);
        address.inspect(|&address| self.show_address(id, address));
        Some((slot, true))
    }

    /// Leaves a variable's address where the debugger looks for it, if there is such a place.
    pub(super) fn show_address(&mut self, id: LocalId, address: Value) {
        if let Some(&slot) = self.describer.array_addresses.get(&id) {
            let place = self.builder.slot_addr(slot);
            self.builder.store(Mem::PLAIN, place, 0, address);
        }
    }

    /// Follows all the functions.
    pub(super) fn describe_unit(&mut self) {
        for (id, global) in (0..).map(GlobalId).zip(&self.unit.globals) {
            let sym = self.symbols[id.index()];
            let is_variable = matches!(global.definition, Definition::Data(_) | Definition::Tentative);
            if sym != Sym::NONE
                && is_variable
                && global.name.is_some()
                && !global.flags.has(Flags::THREAD_LOCAL)
            {
                let (function, block) = self.describer.statics.get(&id).copied().unzip();
                let declaration = self.global_declaration(id, block.unwrap_or(0));
                self.describer.unit.globals.push(source::Global { declaration, sym, function });
            }
        }
        self.describe_types();
        self.module.decls.units.push(std::mem::take(&mut self.describer.unit));
    }

    /// Types keep no trace of the typedefs that named them. So each typedef of a type in use is listed, and
    /// the first one lends its name to a type that has none.
    fn describe_types(&mut self) {
        let unit = self.unit;
        let first_names =
            unit.typedefs.iter().rev().map(|&(name, ty)| (self.types.plain(ty), name)).collect();
        let mut types = Vec::new();
        let mut catch_up = |this: &mut Self| {
            while let Some(&ty) = this.describer.reached.get(types.len()) {
                types.push(this.describe_type(ty, &first_names));
            }
        };
        catch_up(self);
        let mut typedefs = Vec::new();
        for &(name, ty) in &unit.typedefs {
            let is_reached = |ty: Ty| self.describer.numbers.contains_key(&ty.unqualified());
            if is_reached(ty) || self.types.pointee(ty).is_some_and(is_reached) {
                typedefs.push(Type::Typedef(self.text(Some(name)), self.describer.number(ty)));
            }
        }
        catch_up(self);
        self.describer.unit.types = [types, typedefs].concat();
    }

    fn describe_type(&mut self, ty: Ty, first_names: &FxHashMap<Ty, Name>) -> Type {
        let types = self.types;
        let without = |qualifier| ty.unqualified().with(ty.qualifiers().without(qualifier));
        let name = |tag: Option<Name>| self.text(tag.or(first_names.get(&types.plain(ty)).copied()));
        let size = types.size(ty);
        match types.kind(ty) {
            _ if ty.is(Qualifiers::CONST) => Type::Const(self.describer.number(without(Qualifiers::CONST))),
            _ if ty.is(Qualifiers::VOLATILE) => {
                Type::Volatile(self.describer.number(without(Qualifiers::VOLATILE)))
            }
            Kind::Void | Kind::NullPointer => Type::Pointer(None),
            Kind::Integer | Kind::BitInt(_) | Kind::Float | Kind::Complex(_) => {
                let name = types.spell(types.plain(ty), &self.pp.names).replace('\'', "");
                Type::Basic { name, encoding: self.encoding(ty), size: size.unwrap_or(0) }
            }
            Kind::Pointer(pointee) => Type::Pointer(self.describer.number(pointee)),
            Kind::Array(element, length) => {
                let count = if let Length::Fixed(count) = length { Some(count) } else { None };
                Type::Array { element: self.describer.number(element), count, is_vector: false }
            }
            Kind::Vector(lane) => Type::Array {
                element: self.describer.number(types.field(lane).ty),
                count: types.vector(ty).map(|vector| vector.count().into()),
                is_vector: true,
            },
            Kind::Function(_) => self.describe_prototype(ty),
            Kind::Record(_) => {
                let record = types.record(ty).expect("its kind is a record's");
                Type::Record {
                    name: name(record.tag),
                    is_union: record.is_union,
                    size,
                    members: self.members(ty),
                }
            }
            Kind::Enum(id) => {
                let values = self.unit.enumerators.get(&types.plain(ty)).into_iter().flatten();
                Type::Enumeration {
                    name: name(types.enumeration(id).tag),
                    size: size.unwrap_or(0),
                    values: values.map(|&(name, value)| (self.text(Some(name)), value)).collect(),
                    underlying: self.describer.number(types.underlying(ty)),
                }
            }
        }
    }

    fn encoding(&self, ty: Ty) -> Encoding {
        match self.types.integer(ty).map(|integer| (integer.bits, integer.signed)) {
            None if self.types.is_float(ty) => Encoding::Float,
            None if self.types.is_float(self.types.real_type(ty)) => Encoding::Complex,
            None => Encoding::Unsigned,
            Some((1, _)) if self.types.plain(ty) != Ty::BOOL => Encoding::Unsigned,
            Some((1, _)) => Encoding::Boolean,
            Some((8, true)) => Encoding::SignedChar,
            Some((8, false)) => Encoding::UnsignedChar,
            Some((_, true)) => Encoding::Signed,
            Some((_, false)) => Encoding::Unsigned,
        }
    }

    fn describe_prototype(&mut self, ty: Ty) -> Type {
        let prototype = self.types.prototype(ty).expect("its kind is a function's");
        Type::Function {
            result: self.describer.number(prototype.result),
            parameters: self
                .types
                .parameters(prototype)
                .iter()
                .map(|&ty| self.describer.number(ty))
                .collect(),
            is_variadic: prototype.variadic,
        }
    }

    fn members(&mut self, record: Ty) -> Vec<Member> {
        let fields = self.types.fields(record).map(|id| self.types.field(id));
        let shown: Vec<_> = fields.filter(|field| field.name.is_some() || field.bits.is_none()).collect();
        let member = |field: &crate::types::Field| Member {
            name: self.text(field.name),
            ty: self.describer.number(field.ty),
            bit_offset: 8 * field.offset + field.bits.map_or(0, |bits| bits.start.into()),
            bits: field.bits.map(|bits| bits.width),
        };
        shown.into_iter().map(member).collect()
    }
}

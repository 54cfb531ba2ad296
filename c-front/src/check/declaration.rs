//! What a declaration declares: a type's name, a function, or a variable with its kind of storage.

use super::global::Linking;
use super::scope::Space;
use super::{Attributes, Checked, Checker, Declarator, Declared, Meaning};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::survey::Entity;
use crate::token::Name;
use crate::tree::{Definition, ExprId, ExprKind, Flags, GlobalId, GuardKind, LocalId, Stmt};
use crate::types::{self, Length, Qualifiers, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Ty,
    pub storage: Storage,
    pub attributes: Attributes,
    /// The type is to be that of the initializer.
    pub inferred: bool,
    pub is_parameter: bool,
    pub loc: Loc,
}

impl Specifiers {
    /// A storage class too, but kept apart because it goes with `static` and `extern`.
    pub fn is_thread_local(&self) -> bool {
        self.attributes.flags.has(Flags::THREAD_LOCAL)
    }

    /// Whether it has a word that only the declaration of a name may have, other than the one `allowed`.
    pub fn has_storage_but(&self, allowed: Storage) -> bool {
        self.storage != Storage::None && self.storage != allowed
            || self.inferred
            || self.attributes.flags.has(Flags::THREAD_LOCAL | Flags::INLINE)
    }
}

/// A variable whose initializer is yet to be read.
#[derive(Clone, Copy)]
pub enum Uninitialized {
    Static(GlobalId),
    Automatic(LocalId),
    /// With its size in bytes.
    VariableArray(LocalId, ExprId),
}

impl Checker<'_, '_> {
    /// Specifiers that no declarator follows.
    pub fn empty_declaration(&mut self, specifiers: &Specifiers, first_length: usize) {
        if !matches!(self.types.kind(specifiers.ty), types::Kind::Record(_) | types::Kind::Enum(_)) {
            self.warn(specifiers.loc, "missing-declarations", "this declaration declares nothing");
        }
        self.lengths.truncate(first_length);
    }

    /// Ends a declarator that has a name, and runs its array lengths, which start at `first_length`.
    pub fn declared(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        label: Option<Name>,
        first_length: usize,
    ) -> Checked<Declared> {
        self.run_lengths(first_length)?;
        let declared = describe(specifiers, declarator, label);
        self.check_storage(specifiers.storage, &declared)?;
        if specifiers.is_thread_local() {
            self.check_thread_local(specifiers, &declared)?;
        }
        Ok(declared)
    }

    fn check_thread_local(&mut self, specifiers: &Specifiers, declared: &Declared) -> Checked<()> {
        if specifiers.storage == Storage::Typedef || self.types.is_function(declared.ty) {
            return self.fail(declared.loc, "only a variable can be thread-local");
        }
        if self.scopes.depth() > 0 && declared.linking == Linking::Unspecified {
            return self
                .fail(declared.loc, "a thread-local variable in a block must be 'static' or 'extern'");
        }
        Ok(())
    }

    /// The symbol that an asm label names.
    pub fn asm_label(&mut self, label: &str, loc: Loc) -> Checked<Name> {
        if label.contains('\0') {
            return self.fail(loc, "the name of a symbol cannot hold a null character");
        }
        Ok(self.pp.names.intern(self.types.target.c_name(label)))
    }

    /// Emits the assignments that size the declarator's variable-length arrays.
    fn run_lengths(&mut self, first: usize) -> Checked<()> {
        for index in first..self.lengths.len() {
            if self.scopes.depth() == 0 {
                return self.fail(
                    self.loc(self.lengths[index]),
                    "an array outside a function needs a constant length",
                );
            }
            self.emit(Stmt::Expr(self.lengths[index]));
        }
        self.lengths.truncate(first);
        Ok(())
    }

    /// Declares a name. If an `=` follows, at `equals`, gives the variable that it initializes.
    pub fn declare(
        &mut self,
        storage: Storage,
        declared: &Declared,
        equals: Option<Loc>,
    ) -> Checked<Option<Uninitialized>> {
        let (flags, loc, in_block) = (declared.attributes.flags, declared.loc, self.scopes.depth() > 0);
        if storage == Storage::Typedef {
            self.note_name(declared.name, loc, Entity::Typedef);
            return self.typedef(declared).map(|()| None);
        }
        if self.types.is_function(declared.ty) {
            if in_block && !matches!(storage, Storage::None | Storage::Extern) {
                return self.fail(loc, "a function declared in a block can only be 'extern'");
            }
            self.declare_global(*declared)?;
            self.note_symbol(declared, false);
            return Ok(None);
        }
        if flags.has(Flags::CONSTEXPR) && equals.is_none() {
            return self.fail(loc, "a 'constexpr' variable needs an initializer");
        }
        if !in_block && matches!(storage, Storage::Auto | Storage::Register) {
            return self.fail(loc, "'auto' and 'register' variables outside a function are not supported");
        }
        let variable = if !in_block || storage == Storage::Extern {
            Uninitialized::Static(self.linked_variable(declared, equals)?)
        } else if storage == Storage::Static || flags.has(Flags::CONSTEXPR) {
            Uninitialized::Static(self.static_local(declared, equals.is_some())?)
        } else {
            self.automatic_variable(storage, declared, equals.is_some())?
        };
        Ok(equals.map(|_| variable))
    }

    fn typedef(&mut self, declared: &Declared) -> Checked<()> {
        let Declared { name, loc, ty, attributes, .. } = *declared;
        if attributes.flags.has(Flags::TRANSPARENT) {
            self.types.make_transparent(ty);
        }
        let ty = self.aligned(ty, attributes.align);
        if let Some(earlier) = self.scopes.find(Space::Ordinary, name)
            && let Meaning::Typedef(old) = earlier.meaning
            && self.scopes.is_innermost(earlier)
        {
            if !self.types.compatible(old, ty) {
                return Err(self.conflicting_types(declared, old, earlier.loc));
            }
            self.extension(loc, Since::C11, "repeated typedefs");
            self.scopes.bind(name, loc, Meaning::Typedef(ty));
        } else {
            self.declare_name(name, loc, Meaning::Typedef(ty));
        }
        if self.options.describes() && self.scopes.depth() == 0 {
            self.unit.typedefs.push((name, ty));
        }
        self.guard_variable_type(ty, loc);
        Ok(())
    }

    fn guard_variable_type(&mut self, ty: Ty, loc: Loc) {
        if self.types.is_variably_modified(ty) {
            self.open_guard(GuardKind::VariableType, loc);
        }
    }

    fn linked_variable(&mut self, declared: &Declared, equals: Option<Loc>) -> Checked<GlobalId> {
        if self.types.is_variably_modified(declared.ty) {
            return self
                .fail(declared.loc, "a variable with linkage cannot have a variable-length array type");
        }
        let id = self.declare_global(*declared)?;
        self.note_symbol(declared, equals.is_some());
        if let Some(loc) = equals {
            if self.scopes.depth() > 0 {
                return self.fail(loc, "an 'extern' variable in a block cannot have an initializer");
            }
            self.check_not_defined(id, declared.loc)?;
        } else if declared.linking != Linking::Extern && matches!(self.unit[id].definition, Definition::None)
        {
            self.unit[id].definition = Definition::Tentative;
        }
        Ok(id)
    }

    fn static_local(&mut self, declared: &Declared, is_initialized: bool) -> Checked<GlobalId> {
        if self.types.is_variable_array(declared.ty) {
            return self.fail(declared.loc, "a static array needs a constant length");
        }
        let id = self.new_static(declared);
        self.guard_variable_type(declared.ty, declared.loc);
        if !is_initialized {
            self.require_size(declared)?;
            self.unit[id].definition = Definition::Tentative;
        }
        Ok(id)
    }

    fn require_size(&mut self, declared: &Declared) -> Checked<()> {
        let Declared { name, loc, ty, .. } = *declared;
        match self.types.size(ty) {
            Some(_) => Ok(()),
            None => {
                self.fail(loc, format!("{} has the incomplete type {}", self.quote(name), self.spell(ty)))
            }
        }
    }

    fn declare_local(&mut self, storage: Storage, declared: &Declared) -> LocalId {
        let id = self.new_local(Some(declared.name), declared.loc, declared.ty);
        let local = &mut self.unit[id];
        local.align = declared.attributes.align;
        local.used = declared.attributes.flags.has(Flags::MAYBE_UNUSED);
        local.is_register = storage == Storage::Register;
        local.register = declared.label.filter(|_| local.is_register);
        self.declare_name(declared.name, declared.loc, Meaning::Local(id));
        if self.options.describes() {
            self.flow.outline.locals.push((id, self.flow.block));
        }
        id
    }

    /// Without an initializer it keeps its value from the last round of a loop, as programs count on.
    fn automatic_variable(
        &mut self,
        storage: Storage,
        declared: &Declared,
        is_initialized: bool,
    ) -> Checked<Uninitialized> {
        let Declared { ty, loc, .. } = *declared;
        let local = self.declare_local(storage, declared);
        let variable = if self.types.is_variable_array(ty) {
            Uninitialized::VariableArray(local, self.allocate(local, loc)?)
        } else {
            self.guard_variable_type(ty, loc);
            if !(is_initialized && matches!(self.types.array(ty), Some((_, Length::Unknown)))) {
                self.require_size(declared)?;
            }
            Uninitialized::Automatic(local)
        };
        if !is_initialized {
            self.register_cleanup(local, declared.attributes.cleanup)?;
        }
        Ok(variable)
    }

    pub fn initialize_local(&mut self, local: LocalId, value: ExprId) -> Checked<()> {
        let value = self.convert_for_initializer(value, self.unit[local].ty)?;
        if self.unit[local].ty.qualifiers() == Qualifiers::CONST
            && let Some(constant) = self.constant(value)
        {
            self.local_constants.insert(local, constant);
        }
        let step = self.single_step(value);
        self.emit(Stmt::Initialize(local, step));
        Ok(())
    }

    /// Makes room for a variable-length array, and gives its size.
    fn allocate(&mut self, array: LocalId, loc: Loc) -> Checked<ExprId> {
        let size = self.size_of(self.unit[array].ty, loc)?;
        let saved = self.new_local(None, loc, Ty::VOID_POINTER);
        self.emit(Stmt::Allocate { array, size, saved });
        self.open_guard(GuardKind::Stack(saved), loc);
        Ok(size)
    }

    /// Initializes a variable-length array with `{}`.
    pub fn clear_array(&mut self, array: LocalId, size: ExprId, loc: Loc) -> Checked<()> {
        let object = self.node(ExprKind::Local(array), self.unit[array].ty, loc);
        let address = self.cast(object, Ty::VOID_POINTER, loc)?;
        let arguments = [address, self.literal(0, Ty::INT, loc), size];
        let clear = self.call_library("memset", &arguments, loc)?;
        self.emit(Stmt::Expr(clear));
        Ok(())
    }

    /// Comes last in a variable's definition, after any initializer.
    pub fn register_cleanup(&mut self, local: LocalId, cleanup: Option<GlobalId>) -> Checked<()> {
        let Some(function) = cleanup else { return Ok(()) };
        let (ty, loc) = (self.unit[local].ty, self.unit[local].loc);
        self.unit[local].used = true;
        let object = self.node(ExprKind::Local(local), ty, loc);
        let (callee, address) = (self.global(function, loc), self.address_of(object, loc)?);
        let call = self.call_with(callee, &[address], loc)?;
        self.open_guard(GuardKind::Cleanup(call), loc);
        Ok(())
    }

    /// For `__auto_type x = value` and C23's `auto`, before the value is read.
    pub fn check_inferable(
        &mut self,
        storage: Storage,
        declared: &Declared,
        is_initialized: bool,
    ) -> Checked<()> {
        if declared.ty.unqualified() != Ty::INT || !is_initialized {
            return self.fail(declared.loc, "an inferred type needs a plain name and an initializer");
        }
        if storage == Storage::Typedef || storage == Storage::Extern && self.scopes.depth() > 0 {
            return self.fail(declared.loc, "only the definition of a variable can infer its type");
        }
        Ok(())
    }

    pub fn define_inferred(
        &mut self,
        storage: Storage,
        mut declared: Declared,
        value: ExprId,
    ) -> Checked<()> {
        let value = self.value(value)?;
        declared.ty = self.ty(value).unqualified().with(declared.ty.qualifiers());
        self.check_type_parts(declared.ty, declared.loc)?;
        self.require_size(&declared)?;
        if self.scopes.depth() == 0 {
            let id = self.declare_global(declared)?;
            self.note_symbol(&declared, true);
            return self.define_as_value(id, value);
        }
        if storage == Storage::Static || declared.attributes.flags.has(Flags::CONSTEXPR) {
            let id = self.new_static(&declared);
            return self.define_as_value(id, value);
        }
        let local = self.declare_local(storage, &declared);
        self.initialize_local(local, value)?;
        self.register_cleanup(local, declared.attributes.cleanup)
    }
}

fn describe(specifiers: &Specifiers, declarator: &Declarator, label: Option<Name>) -> Declared {
    let Declarator { name, loc, mut ty, attributes, .. } = *declarator;
    let mut linking = match specifiers.storage {
        Storage::Static => Linking::Static,
        Storage::Extern => Linking::Extern,
        _ => Linking::Unspecified,
    };
    if attributes.flags.has(Flags::CONSTEXPR) {
        (ty, linking) = (ty.with(Qualifiers::CONST), Linking::Static);
    }
    Declared { name: name.unwrap_or_default(), label, loc, ty, linking, attributes }
}

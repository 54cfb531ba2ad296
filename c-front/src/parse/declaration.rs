//! Declarations, at file scope and in blocks.

use super::declarator::{Declarator, Naming};
use super::specifier::{Specifiers, Storage};
use super::{Attributes, Parsed, Parser};
use crate::check::{Declared, Linking, Meaning, Space};
use crate::preprocess::Since;
use crate::source::Loc;
use crate::token::{Keyword, Kind, Name};
use crate::tree::{Definition, ExprId, ExprKind, Flags, GlobalId, GuardKind, LocalId, Stmt};
use crate::types::{self, Length, Qualifiers, Ty};

impl Parser<'_, '_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        if self.at(Kind::Semicolon) {
            self.extension(self.token.loc, Since::Never, "a stray ';'");
        }
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        if self.eat(Kind::Semicolon) || self.at(Kind::Eof) {
            return Ok(());
        }
        if self.at(Kind::Keyword(Keyword::Asm)) {
            return self.fail(self.token.loc, "'asm' outside a function is not supported");
        }
        if !matches!(self.token.kind, Kind::Ident | Kind::Star | Kind::LParen) && !self.at_declaration() {
            return Err(self.unexpected("a declaration"));
        }
        self.declaration(attributes)
    }

    #[inline]
    pub(super) fn at_declaration(&self) -> bool {
        self.starts_specifiers(self.token) || self.keyword(self.token) == Some(Keyword::StaticAssert)
    }

    /// `attributes` are those that came before the specifiers.
    #[inline(never)]
    pub(super) fn declaration(&mut self, attributes: Attributes) -> Parsed<()> {
        if self.keyword(self.token) == Some(Keyword::StaticAssert) {
            return self.static_assertion();
        }
        let first_length = self.lengths.len();
        let specifiers = self.specifiers(attributes)?;
        if self.eat(Kind::Semicolon) {
            if !matches!(self.types.kind(specifiers.ty), types::Kind::Record(_) | types::Kind::Enum(_)) {
                self.warn(specifiers.loc, "missing-declarations", "this declaration declares nothing");
            }
            self.lengths.truncate(first_length);
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let mut declarator = self.declarator(&specifiers, Naming::Required)?;
            let label = self.asm_label()?;
            self.attributes(&mut declarator.attributes)?;
            self.run_lengths(first_length)?;
            let declared = describe(&specifiers, &declarator, label);
            if specifiers.is_thread_local() {
                self.check_thread_local(&specifiers, &declared)?;
            }
            if is_first && self.at_function_body(&declarator) {
                return self.function_definition(declared, declarator);
            }
            self.init_declarator(&specifiers, declared)?;
            if !self.eat(Kind::Comma) {
                return self.expect_semicolon();
            }
            is_first = false;
        }
    }

    fn check_thread_local(&mut self, specifiers: &Specifiers, declared: &Declared) -> Parsed<()> {
        if specifiers.storage == Storage::Typedef || self.types.is_function(declared.ty) {
            return self.fail(declared.loc, "only a variable can be thread-local");
        }
        if self.scopes.depth() > 0 && declared.linking == Linking::Unspecified {
            return self
                .fail(declared.loc, "a thread-local variable in a block must be 'static' or 'extern'");
        }
        Ok(())
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        let Some(parameters) = &declarator.parameters else { return false };
        let has_names = parameters.old_style.as_ref().is_some_and(|names| !names.is_empty());
        self.at(Kind::LBrace) || has_names && self.starts_specifiers(self.token)
    }

    fn asm_label(&mut self) -> Parsed<Option<Name>> {
        if !self.eat_keyword(Keyword::Asm) {
            return Ok(None);
        }
        self.expect(Kind::LParen)?;
        let (loc, label) = (self.token.loc, self.string_as_name()?);
        if self.pp.names.text(label).contains('\0') {
            return self.fail(loc, "the name of a symbol cannot hold a null character");
        }
        self.expect(Kind::RParen)?;
        let name = self.types.target.c_name(&self.pp.names.text(label)).to_owned();
        Ok(Some(self.pp.names.intern(&name)))
    }

    /// Emits the assignments that size the declarator's variable-length arrays.
    fn run_lengths(&mut self, first: usize) -> Parsed<()> {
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

    fn init_declarator(&mut self, specifiers: &Specifiers, declared: Declared) -> Parsed<()> {
        let (storage, flags, loc) = (specifiers.storage, declared.attributes.flags, declared.loc);
        let in_block = self.scopes.depth() > 0;
        if specifiers.inferred {
            return self.inferred_variable(storage, declared);
        }
        if storage == Storage::Typedef {
            return self.typedef(declared);
        }
        if self.types.is_function(declared.ty) {
            if in_block && !matches!(storage, Storage::None | Storage::Extern) {
                return self.fail(loc, "a function declared in a block can only be 'extern'");
            }
            return self.declare_global(declared).map(drop);
        }
        if !in_block && matches!(storage, Storage::Auto | Storage::Register) {
            return self.fail(loc, "'auto' and 'register' variables outside a function are not supported");
        }
        if !in_block || storage == Storage::Extern {
            return self.linked_variable(declared);
        }
        if storage == Storage::Static || flags.has(Flags::CONSTEXPR) {
            return self.static_local(declared);
        }
        self.automatic_variable(storage, declared)
    }

    fn typedef(&mut self, declared: Declared) -> Parsed<()> {
        let Declared { name, loc, mut ty, attributes, .. } = declared;
        if attributes.flags.has(Flags::TRANSPARENT) {
            self.types.make_transparent(ty);
        }
        if attributes.align != 0 {
            ty = self.types.realigned(ty, attributes.align);
        }
        if let Some(earlier) = self.scopes.find(Space::Ordinary, name)
            && let Meaning::Typedef(old) = earlier.meaning
            && self.scopes.is_innermost(earlier)
        {
            if !self.types.compatible(old, ty) {
                return Err(self.conflicting_types(&declared, old, earlier.loc));
            }
            self.extension(loc, Since::C11, "repeated typedefs");
            self.scopes.bind(name, loc, Meaning::Typedef(ty));
        } else {
            self.declare_name(name, loc, Meaning::Typedef(ty));
        }
        if self.options.describes && self.scopes.depth() == 0 {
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

    fn linked_variable(&mut self, declared: Declared) -> Parsed<()> {
        if self.types.is_variably_modified(declared.ty) {
            return self
                .fail(declared.loc, "a variable with linkage cannot have a variable-length array type");
        }
        let id = self.declare_global(declared)?;
        if self.at(Kind::Eq) && self.scopes.depth() > 0 {
            return self.fail(self.token.loc, "an 'extern' variable in a block cannot have an initializer");
        }
        if self.eat(Kind::Eq) {
            self.check_not_defined(id, declared.loc)?;
            return self.static_initializer(id);
        }
        if declared.linking != Linking::Extern && matches!(self.unit[id].definition, Definition::None) {
            self.unit[id].definition = Definition::Tentative;
        }
        Ok(())
    }

    fn static_local(&mut self, declared: Declared) -> Parsed<()> {
        if self.types.is_variable_array(declared.ty) {
            return self.fail(declared.loc, "a static array needs a constant length");
        }
        let id = self.new_static(&declared);
        self.guard_variable_type(declared.ty, declared.loc);
        if self.eat(Kind::Eq) {
            return self.static_initializer(id);
        }
        self.require_size(&declared)?;
        self.unit[id].definition = Definition::Tentative;
        Ok(())
    }

    fn require_size(&mut self, declared: &Declared) -> Parsed<()> {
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
        if self.options.describes {
            self.flow.outline.locals.push((id, self.flow.block));
        }
        id
    }

    fn automatic_variable(&mut self, storage: Storage, declared: Declared) -> Parsed<()> {
        let local = self.declare_local(storage, &declared);
        if self.types.is_variable_array(declared.ty) {
            self.variable_array(local, declared.loc)?;
            return self.register_cleanup(local, declared.attributes.cleanup);
        }
        self.guard_variable_type(declared.ty, declared.loc);
        if !(self.at(Kind::Eq) && matches!(self.types.array(declared.ty), Some((_, Length::Unknown)))) {
            self.require_size(&declared)?;
        }
        // Without an initializer it keeps its value from the last round of a loop, as programs count on.
        if self.eat(Kind::Eq) {
            self.read_initializer(local)?;
        }
        self.register_cleanup(local, declared.attributes.cleanup)
    }

    fn read_initializer(&mut self, local: LocalId) -> Parsed<()> {
        if !self.at(Kind::LBrace) && !self.types.is_array(self.unit[local].ty) {
            let value = self.assignment()?;
            return self.initialize_local(local, value);
        }
        let steps = self.automatic_initializer(local)?;
        self.emit(Stmt::Initialize(local, steps));
        Ok(())
    }

    fn initialize_local(&mut self, local: LocalId, value: ExprId) -> Parsed<()> {
        let value = self.convert_for_initializer(value, self.unit[local].ty)?;
        let step = self.single_step(value);
        self.emit(Stmt::Initialize(local, step));
        Ok(())
    }

    fn variable_array(&mut self, array: LocalId, loc: Loc) -> Parsed<()> {
        let size = self.size_of(self.unit[array].ty, loc)?;
        let saved = self.new_local(None, loc, Ty::VOID_POINTER);
        self.emit(Stmt::Allocate { array, size, saved });
        self.open_guard(GuardKind::Stack(saved), loc);
        if !self.eat(Kind::Eq) {
            return Ok(());
        }
        if !(self.eat(Kind::LBrace) && self.eat(Kind::RBrace)) {
            return self.fail(loc, "the only initializer for a variable-length array is '{}'");
        }
        let object = self.node(ExprKind::Local(array), self.unit[array].ty, loc);
        let address = self.cast(object, Ty::VOID_POINTER, loc)?;
        let arguments = [address, self.literal(0, Ty::INT, loc), size];
        let clear = self.call_library("memset", &arguments, loc)?;
        self.emit(Stmt::Expr(clear));
        Ok(())
    }

    fn register_cleanup(&mut self, local: LocalId, cleanup: Option<GlobalId>) -> Parsed<()> {
        let Some(function) = cleanup else { return Ok(()) };
        let (ty, loc) = (self.unit[local].ty, self.unit[local].loc);
        self.unit[local].used = true;
        let object = self.node(ExprKind::Local(local), ty, loc);
        let (callee, address) = (self.global(function, loc), self.address_of(object, loc)?);
        let call = self.call_with(callee, &[address], loc)?;
        self.open_guard(GuardKind::Cleanup(call), loc);
        Ok(())
    }

    /// `__auto_type x = value`, and C23's `auto`.
    fn inferred_variable(&mut self, storage: Storage, mut declared: Declared) -> Parsed<()> {
        if declared.ty.unqualified() != Ty::INT || !self.eat(Kind::Eq) {
            return self.fail(declared.loc, "an inferred type needs a plain name and an initializer");
        }
        if storage == Storage::Typedef || storage == Storage::Extern && self.scopes.depth() > 0 {
            return self.fail(declared.loc, "only the definition of a variable can infer its type");
        }
        let value = self.assignment()?;
        let value = self.value(value)?;
        declared.ty = self.ty(value).unqualified().with(declared.ty.qualifiers());
        self.check_type_parts(declared.ty, declared.loc)?;
        self.require_size(&declared)?;
        if self.scopes.depth() == 0 {
            let id = self.declare_global(declared)?;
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

    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        self.check_keyword();
        let loc = self.advance().loc;
        self.expect(Kind::LParen)?;
        let holds = self.integer_constant()? != 0;
        if self.at(Kind::RParen) {
            self.extension(loc, Since::C23, "assertions without a message");
        }
        let reason = if self.eat(Kind::Comma) { format!(": {}", self.string_text()?) } else { String::new() };
        self.expect(Kind::RParen)?;
        if !holds {
            self.error(loc, format!("static assertion failed{reason}"));
        }
        self.expect_semicolon()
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

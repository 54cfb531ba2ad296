//! Function definitions, with a prototype or in the old style.

use ir::Span;
use rustc_hash::FxHashSet;

use super::declarator::{Declarator, Naming, Parameters};
use super::{Parsed, Parser};
use crate::check::{Declared, Flow, Meaning, Space};
use crate::preprocess::Since;
use crate::token::{Kind, Token};
use crate::tree::{BlockId, Body, Definition, ExprId, Flags, GlobalId, GuardId, LocalId, Stmt};
use crate::types::Ty;

impl Parser<'_, '_> {
    pub(super) fn function_definition(&mut self, declared: Declared, declarator: Declarator) -> Parsed<()> {
        let parameters = *declarator.parameters.unwrap_or_default();
        if self.scopes.depth() > 0 {
            return self.fail(declared.loc, "nested functions are not supported");
        }
        let id = self.declare_definition(declared, parameters.old_style.is_some())?;
        let result = self.types.prototype(declared.ty).map_or(Ty::INT, |prototype| prototype.result);
        if !self.types.is_void(result) && self.types.size(result).is_none() {
            return self.fail(
                declared.loc,
                format!("a function cannot return the incomplete type {}", self.spell(result)),
            );
        }
        self.flow.start(id, result, self.unit.labels.len());
        self.flow.strict_floats =
            self.options.rounding_math || self.options.trapping_math || self.pp.leniency.strict_floats;
        if parameters.old_style.is_some() {
            self.lint(declared.loc, "old-style-definition", "this definition is in the old style");
        }
        self.open_block(declared.loc);
        self.scopes.open();
        let body = self.function_body(id, parameters);
        (self.flow.function, self.flow.reachable, self.flow.strict_floats) = (None, true, false);
        self.unit[id].definition = Definition::Function(Box::new(body?));
        self.scopes.close();
        Ok(())
    }

    fn function_body(&mut self, id: GlobalId, list: Parameters) -> Parsed<Body> {
        for binding in &list.bindings {
            self.scopes.bind(binding.name, binding.loc, binding.meaning);
        }
        let first_length = self.lengths.len();
        self.lengths.extend(list.lengths);
        let parameters = match &list.old_style {
            Some(names) => self.old_style_parameters(id, names)?,
            None => list.locals.iter().map(|&local| (local, self.unit[local].ty.unqualified())).collect(),
        };
        for length in self.lengths.split_off(first_length) {
            self.emit(Stmt::Expr(length));
        }
        for &(local, ty) in &parameters {
            if self.unit[local].name.is_none() {
                self.extension(self.unit[local].loc, Since::C23, "parameters without a name");
            }
            if self.types.size(ty).is_none() {
                return self.fail(
                    self.unit[local].loc,
                    format!("a parameter has the incomplete type {}", self.spell(ty)),
                );
            }
        }
        let (first_in_body, first_block) = (self.unit.locals.len(), BlockId::new(self.unit.block_ends.len()));
        self.expect(Kind::LBrace)?;
        self.block_items()?;
        self.locate(self.previous_loc);
        self.close_guards(GuardId::NONE);
        self.end_of_function(id);
        self.check_jumps();
        self.check_unused_locals(first_in_body);

        let Flow { first_label, first_local, calls_setjmp, .. } = self.flow;
        let first_statement = self.unit.statements.len();
        self.unit.statements.append(&mut self.flow.statements);
        self.flow.first_local = self.unit.locals.len();
        Ok(Body {
            parameters,
            locals: Span::new(first_local, self.unit.locals.len()),
            labels: Span::new(first_label, self.unit.labels.len()),
            statements: Span::new(first_statement, self.unit.statements.len()),
            first_block,
            calls_setjmp,
            strict_floats: std::mem::take(&mut self.pp.leniency.strict_floats_here)
                || self.flow.strict_floats,
            outline: std::mem::take(&mut self.flow.outline),
        })
    }

    /// Reads the declarations between `f(a, b)` and the body.
    fn old_style_parameters(&mut self, id: GlobalId, names: &[Token]) -> Parsed<Vec<(LocalId, Ty)>> {
        let listed: FxHashSet<_> = names.iter().map(|token| token.name).collect();
        while !self.at(Kind::LBrace) {
            let specifiers = self.parameter_specifiers()?;
            loop {
                let local = self.parameter(&specifiers, Naming::Required)?;
                if !self.unit[local].name.is_some_and(|name| listed.contains(&name)) {
                    self.error(self.unit[local].loc, "this name is not in the list of parameters");
                }
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect_semicolon()?;
        }
        let prototype = self.types.prototype(self.unit[id].ty).filter(|prototype| !prototype.unspecified);
        let declared = prototype.map(|prototype| self.types.parameters(prototype).to_vec());
        if declared.as_ref().is_some_and(|declared| declared.len() != names.len()) {
            return self.fail(self.token.loc, "the number of parameters differs from the prototype's");
        }
        let mut parameters = Vec::new();
        for (index, &name) in names.iter().enumerate() {
            let local = self.old_style_parameter(name);
            let own = self.unit[local].ty.unqualified();
            let passed = declared.as_ref().map_or(self.types.argument_type(own), |declared| declared[index]);
            if !self.types.compatible(self.types.argument_type(own), self.types.argument_type(passed)) {
                return self.fail(
                    name.loc,
                    format!("the prototype gives this parameter the type {}", self.spell(passed)),
                );
            }
            parameters.push((local, passed));
        }
        Ok(parameters)
    }

    fn old_style_parameter(&mut self, Token { name, loc, .. }: Token) -> LocalId {
        if let Some(binding) = self.scopes.find(Space::Ordinary, name)
            && let Meaning::Local(local) = binding.meaning
        {
            return local;
        }
        let local = self.new_local(Some(name), loc, Ty::INT);
        self.declare_name(name, loc, Meaning::Local(local));
        local
    }

    fn end_of_function(&mut self, id: GlobalId) {
        let global = &self.unit[id];
        let is_main = global.name.is_some_and(|name| self.pp.names.bytes(name) == b"main");
        let falls_off = self.flow.reachable && !is_main && !global.flags.has(Flags::NAKED | Flags::NO_RETURN);
        if falls_off && !self.types.is_void(self.flow.result) {
            self.lint(
                self.previous_loc,
                "return-type",
                "the end of a function that returns a value can be reached",
            );
        }
        self.emit(Stmt::Return { value: ExprId::NONE, from: GuardId::NONE });
    }

    fn check_unused_locals(&mut self, first: usize) {
        if !self.pp.wants("unused-variable") || self.pp.diagnostics.has_errors() {
            return;
        }
        for index in first..self.unit.locals.len() {
            let local = self.unit.locals[index];
            if let Some(name) = local.name.filter(|_| !local.used && !local.is_parameter) {
                self.warn(local.loc, "unused-variable", format!("unused variable {}", self.quote(name)));
            }
        }
    }
}

//! GNU `asm` statements.

use super::{Parsed, Parser};
use crate::check::{WrittenAsm, WrittenOperand};
use crate::token::{Keyword, Kind};

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn asm_statement(&mut self) -> Parsed<()> {
        let (loc, mut is_goto) = (self.advance().loc, false);
        while let Kind::Keyword(keyword @ (Keyword::Volatile | Keyword::Inline | Keyword::Goto)) =
            self.token.kind
        {
            is_goto |= keyword == Keyword::Goto;
            self.advance();
        }
        let depth = self.open_parentheses;
        self.expect(Kind::LParen)?;
        let (template, is_extended) = (self.string_text()?, self.at(Kind::Colon));
        let (outputs, inputs, clobbers) = (self.asm_operands()?, self.asm_operands()?, self.asm_clobbers()?);
        if self.check.asm_statement(WrittenAsm {
            loc,
            is_goto,
            is_extended,
            template,
            outputs,
            inputs,
            clobbers,
        })? {
            self.expect(Kind::RParen)?;
        }
        self.skip_parentheses(depth)?;
        self.expect_semicolon()
    }

    pub(super) fn file_scope_asm(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        self.eat(Kind::Keyword(Keyword::Volatile));
        self.expect(Kind::LParen)?;
        let text = self.string_text()?;
        self.check.file_scope_asm(loc, &text);
        self.expect(Kind::RParen)?;
        self.expect_semicolon()
    }

    fn asm_operands(&mut self) -> Parsed<Vec<WrittenOperand>> {
        let mut operands = Vec::new();
        let mut more = self.eat(Kind::Colon) && matches!(self.token.kind, Kind::String | Kind::LBracket);
        while more {
            let mut name = None;
            if self.eat(Kind::LBracket) {
                name = Some(self.advance().name);
                self.expect(Kind::RBracket)?;
            }
            let constraint = self.string_text()?;
            self.expect(Kind::LParen)?;
            operands.push(WrittenOperand { name, constraint, expr: self.expression()? });
            self.expect(Kind::RParen)?;
            more = self.eat(Kind::Comma);
        }
        Ok(operands)
    }

    fn asm_clobbers(&mut self) -> Parsed<Vec<String>> {
        let mut clobbers = Vec::new();
        let mut more = self.eat(Kind::Colon) && self.at(Kind::String);
        while more {
            clobbers.push(self.string_text()?);
            more = self.eat(Kind::Comma);
        }
        Ok(clobbers)
    }
}

//! GNU `asm` statements.

use super::{Parsed, Parser};
use crate::check::{Spelled, WrittenAsm, WrittenOperand};
use crate::token::{Keyword, Kind};

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn asm_statement(&mut self) -> Parsed<()> {
        let loc = self.advance().loc;
        while matches!(self.token.kind, Kind::Keyword(Keyword::Volatile | Keyword::Inline | Keyword::Goto)) {
            self.advance();
        }
        self.expect(Kind::LParen)?;
        let (template, is_extended) = (self.string_text()?, self.at(Kind::Colon));
        let (outputs, inputs, clobbers) = (self.asm_operands()?, self.asm_operands()?, self.asm_clobbers()?);
        let labels = self.asm_labels()?;
        self.check.asm_statement(WrittenAsm {
            loc,
            is_extended,
            template,
            outputs,
            inputs,
            clobbers,
            labels,
        })?;
        self.expect(Kind::RParen)?;
        self.expect_semicolon()
    }

    fn asm_labels(&mut self) -> Parsed<Vec<Spelled>> {
        let mut labels = Vec::new();
        let mut more = self.eat(Kind::Colon) && self.at(Kind::Ident);
        while more {
            labels.push(Spelled { name: self.token.name, loc: self.token.loc });
            self.expect(Kind::Ident)?;
            more = self.eat(Kind::Comma);
        }
        Ok(labels)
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

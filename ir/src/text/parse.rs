//! Parses a module's declarations and data. A symbol that is used but never declared is an
//! imported function.

use rustc_hash::FxHashMap;

use super::lex::{Result, Tokens, split_addend, unquoted};
use super::parse_func::parse_func;
use super::{KINDS, LINKAGES, item_for};
use crate::{Data, HeapBase, Hook, Linkage, Module, Pointer, Sym, SymbolKind};

/// Checks the syntax only: pass the result to the verifier.
pub fn parse(text: &str) -> Result<Module> {
    let mut parser =
        Parser { tokens: Tokens::new(text), module: Module::default(), syms: FxHashMap::default() };
    loop {
        parser.tokens.skip_blank_lines();
        if parser.tokens.peek().is_empty() {
            let decls = &mut parser.module.decls;
            decls.unwinds = decls.symbols.iter().any(|symbol| symbol.name == crate::UNWIND);
            crate::merge::bind_asm_symbols(&mut parser.module);
            return Ok(parser.module);
        }
        parser.item()?;
        parser.tokens.end_line()?;
    }
}

pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub module: Module,
    syms: FxHashMap<&'a str, Sym>,
}

impl<'a> Parser<'a> {
    fn item(&mut self) -> Result<()> {
        match self.tokens.take() {
            "declare" => {
                let kind = self.tokens.take_as("`func`, `data` or `tls`", |word| item_for(&KINDS, word))?;
                let sym = self.symbol()?;
                self.linkage(sym, kind);
            }
            "heap" if self.tokens.peek().starts_with('@') => {
                self.module.decls.heap = Some(HeapBase::Variable(self.symbol()?));
            }
            "heap" => self.module.decls.heap = Some(HeapBase::Fixed(self.tokens.number()?)),
            "heap_size" => self.module.decls.heap_size = Some((self.symbol()?, self.tokens.number()?)),
            "alias" => {
                let alias = self.symbol()?;
                self.tokens.expect("=")?;
                let sym = self.symbol()?;
                self.module.aliases.push((alias, sym));
            }
            word @ ("constructor" | "destructor") => {
                let hook = Hook { sym: self.symbol()?, priority: self.tokens.number()? };
                let Module { constructors, destructors, .. } = &mut self.module;
                if word == "constructor" { constructors } else { destructors }.push(hook);
            }
            "section" => {
                let (sym, name) = (self.symbol()?, self.tokens.string()?);
                self.module.sections.push((sym, name));
            }
            "data" => self.data(SymbolKind::Data)?,
            "tls" => self.data(SymbolKind::ThreadLocal)?,
            "func" => {
                let func = parse_func(self)?;
                self.module.funcs.push(func);
            }
            word => return Err(self.tokens.error(format!("expected a declaration, found `{word}`"))),
        }
        Ok(())
    }

    fn data(&mut self, kind: SymbolKind) -> Result<()> {
        let sym = self.symbol()?;
        self.linkage(sym, kind);
        let (size, align) = (self.tokens.number_after("size")?, self.tokens.number_after("align")?);
        let mut data = Data { sym, size, align, writable: self.tokens.eat("writable"), ..Data::default() };
        if self.tokens.eat("=") {
            data.bytes = self.tokens.take_as("a string", unquoted)?;
        }
        while self.tokens.eat(",") {
            let offset = self.tokens.number()?;
            self.tokens.expect(":")?;
            let (sym, addend) = self.address()?;
            data.pointers.push(Pointer { offset, sym, addend });
        }
        self.module.data.push(data);
        Ok(())
    }

    pub fn linkage(&mut self, sym: Sym, kind: SymbolKind) {
        let linkage = item_for(&LINKAGES, self.tokens.peek());
        if linkage.is_some() {
            self.tokens.take();
        }
        let symbol = &mut self.module.decls[sym];
        (symbol.kind, symbol.linkage) = (kind, linkage.unwrap_or(Linkage::Export));
        symbol.hidden = self.tokens.eat("hidden");
        symbol.is_indirect = self.tokens.eat("indirect");
    }

    pub fn symbol(&mut self) -> Result<Sym> {
        match self.address()? {
            (sym, 0) => Ok(sym),
            _ => Err(self.tokens.error("an offset is not allowed here")),
        }
    }

    pub fn address(&mut self) -> Result<(Sym, i32)> {
        let (word, name, addend) = self.tokens.take_as("a symbol", |word| {
            let (word, addend) = split_addend(word.strip_prefix('@')?)?;
            let name = match word.rfind('"') {
                Some(end) => String::from_utf8(unquoted(&word[..=end])?).ok()?,
                None => word.split('#').next()?.into(),
            };
            Some((word, name, addend))
        })?;
        let declare = || self.module.decls.declare(name, SymbolKind::Func, Linkage::Import);
        Ok((*self.syms.entry(word).or_insert_with(declare), addend))
    }
}

//! The directives that define symbols or say what they are.

use link::{Binding, SymbolKind};

use super::Handled;
use super::sections::type_name;
use crate::assembler::Assembler;
use crate::expression::Expr;
use crate::scan::{Parsed, Scanner, shown};
use crate::sections::Pattern;
use crate::symbols::{Attributes, Meaning, SymbolId};

/// The most that GNU as gives a common symbol that asks for none.
const MAX_IMPLIED_ALIGN: u64 = 16;

impl Assembler<'_> {
    pub(super) fn symbol_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        let mark: fn(&mut Attributes) = match name {
            "globl" | "global" => {
                |it| it.binding = it.binding.filter(|&it| it == Binding::Weak).or(Some(Binding::Global))
            }
            "weak" | "weak_definition" | "weak_reference" => |it| it.binding = Some(Binding::Weak),
            "local" => |it| it.binding = Some(Binding::Local),
            "hidden" | "internal" => |it| it.hidden = true,
            "protected" => |it| it.protected = true,
            "private_extern" => |it| (it.hidden, it.binding) = (true, it.binding.or(Some(Binding::Global))),
            _ => return self.defining_directive(name, text),
        };
        Some(self.list(text, |this, text| {
            this.named_symbol(text).map(|id| mark(&mut this.symbols[id].attributes))
        }))
    }

    fn defining_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        Some(match name {
            "set" | "equ" | "equiv" => self.set(name == "equiv", text),
            "type" => self.set_type(text),
            "size" => self.set_size(text),
            "comm" | "lcomm" => self.common(name == "lcomm", text),
            "zerofill" | "tbss" if self.is_macho() => self.zero_fill(name == "tbss", text),
            "weakref" => self.weak_reference(text),
            "symver" => self.version(text),
            _ => return None,
        })
    }

    fn named_symbol(&mut self, text: &mut Scanner) -> Parsed<SymbolId> {
        Ok(self.symbols.named(&text.symbol_name()?))
    }

    fn set(&mut self, only_once: bool, text: &mut Scanner) -> Parsed {
        let name = text.symbol_name()?;
        text.expect(b',')?;
        if only_once && self.symbols.find(&name).is_some_and(|id| self.symbols.is_defined(id)) {
            return Err(format!("the symbol {} is defined twice", shown(&name)));
        }
        self.assign(&name, text)
    }

    pub fn assign(&mut self, name: &[u8], text: &mut Scanner) -> Parsed {
        if let Some(register) = self.x86_register_name(text) {
            self.register_names.insert(name.into(), register);
            return Ok(());
        }
        let value = self.expression(text)?;
        if name == b"." {
            return self.origin(value, text);
        }
        self.register_names.remove(name);
        let id = self.symbols.assign(name, value)?;
        self.symbols[id].location = self.source.location;
        Ok(())
    }

    fn set_type(&mut self, text: &mut Scanner) -> Parsed {
        let id = self.named_symbol(text)?;
        text.eat(b',');
        let (name, it) = (type_name(text)?, &mut self.symbols[id].attributes);
        it.kind = Some(match &name[..] {
            b"function" | b"STT_FUNC" if it.kind == Some(SymbolKind::Indirect) => SymbolKind::Indirect,
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => SymbolKind::Variable,
            b"gnu_unique_object" => {
                it.binding = Some(Binding::Weak);
                SymbolKind::Variable
            }
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::Indirect,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Other,
            _ => return Err(format!("the symbol type {} is not supported", shown(&name))),
        });
        Ok(())
    }

    fn set_size(&mut self, text: &mut Scanner) -> Parsed {
        let id = self.named_symbol(text)?;
        text.expect(b',')?;
        (self.symbols[id].size, self.symbols[id].location) =
            (Some(self.expression(text)?), self.source.location);
        Ok(())
    }

    /// A name, a size and an alignment.
    fn storage(&mut self, text: &mut Scanner) -> Parsed<(SymbolId, i64, u32)> {
        let id = self.named_symbol(text)?;
        let size = self.optional_number(text)?.filter(|&size| size >= 0 && size as u64 <= link::MAX_SIZE);
        let size = size.ok_or("expected a size")?;
        let align = match self.optional_number(text)? {
            Some(amount) => self.alignment(amount, self.is_macho())?,
            None => (size as u64).next_power_of_two().min(MAX_IMPLIED_ALIGN) as u32,
        };
        let symbol = &mut self.symbols[id];
        if !matches!(symbol.meaning, Meaning::Undefined | Meaning::Common { .. }) {
            return Err(format!("the symbol {} is defined twice", shown(&symbol.name)));
        }
        (symbol.size, symbol.attributes.kind) = (Some(Expr::number(size)), Some(SymbolKind::Variable));
        Ok((id, size, align))
    }

    fn common(&mut self, is_local: bool, text: &mut Scanner) -> Parsed {
        let ((id, size, align), is_macho) = (self.storage(text)?, self.is_macho());
        let symbol = &mut self.symbols[id];
        match is_local || symbol.attributes.binding == Some(Binding::Local) {
            true => {}
            // Of several, any linker takes one.
            false if is_macho => symbol.attributes.binding = Some(Binding::Weak),
            false => {
                (symbol.meaning, symbol.attributes.binding) =
                    (Meaning::Common { align }, Some(Binding::Global));
                return Ok(());
            }
        }
        self.elsewhere(|this| {
            this.enter_named(b".bss", 1);
            this.reserve_for((id, size, align))
        })
    }

    fn zero_fill(&mut self, is_thread_local: bool, text: &mut Scanner) -> Parsed {
        self.elsewhere(|this| {
            if is_thread_local {
                this.enter_named(b".tbss", 0)
            } else {
                this.enter_macho(text)?
            }
            if is_thread_local || text.eat(b',') {
                this.storage(text).and_then(|it| this.reserve_for(it))
            } else {
                Ok(())
            }
        })
    }

    fn reserve_for(&mut self, (id, size, align): (SymbolId, i64, u32)) -> Parsed {
        self.align(align, align, None)?;
        self.symbols[id].meaning = Meaning::Label(self.sections.here());
        self.repeat(Expr::number(size), Some(Pattern::ZERO))
    }

    /// Lets `work` change the section for a while.
    pub fn elsewhere(&mut self, work: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let runs = (self.sections.current, self.sections.previous);
        let result = work(self);
        (self.sections.current, self.sections.previous) = runs;
        result
    }

    fn weak_reference(&mut self, text: &mut Scanner) -> Parsed {
        let name = text.symbol_name()?;
        text.expect(b',')?;
        let target = self.named_symbol(text)?;
        self.weak_targets.push(target);
        self.symbols.define(&name, Meaning::Equal(Expr::symbol(target))).map(|_| ())
    }

    fn version(&mut self, text: &mut Scanner) -> Parsed {
        let id = self.named_symbol(text)?;
        text.expect(b',')?;
        let is_quoted = text.peek() == b'"';
        let name = if is_quoted {
            text.string()?
        } else {
            text.take_while(|byte| byte > b' ' && byte != b',').into()
        };
        if !name.contains(&b'@') || name.contains(&0) {
            return Err(format!("{} has no version", shown(&name)));
        }
        self.versions.push((id, name));
        let it = &mut self.symbols[id].attributes;
        match &*if text.eat(b',') { text.word() } else { return Ok(()) } {
            b"hidden" | b"local" | b"remove" => it.hidden = true,
            other => {
                return Err(format!("expected `hidden`, `local` or `remove` in place of {}", shown(other)));
            }
        }
        Ok(())
    }
}

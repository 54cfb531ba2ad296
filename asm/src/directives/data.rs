//! The directives that write data or padding.

use platform::{Arch, Target};

use super::Handled;
use crate::Role;
use crate::assembler::Assembler;
use crate::expression::{Expr, integer};
use crate::fixups::{Field, Usage, fits, too_large};
use crate::layout::{fill, padding, put_leb};
use crate::scan::{Parsed, Scanner, shown};
use crate::sections::{Filling, Pattern};

/// Keeps a function's padding in proportion to the text that asks for it.
const MAX_STATEMENT_ALIGN: u64 = 1 << 16;

impl Assembler<'_> {
    pub(super) fn data_directive(&mut self, name: &str, text: &mut Scanner) -> Handled {
        let word = if self.target.arch() == Arch::X86_64 { 2 } else { 4 };
        Some(match name {
            "byte" | "dc.b" => self.integers(1, text),
            "short" | "hword" | "value" | "2byte" | "dc.w" => self.integers(2, text),
            "word" => self.integers(word, text),
            "long" | "int" | "4byte" | "dc.l" => self.integers(4, text),
            "quad" | "xword" | "dword" | "8byte" | "dc.a" => self.integers(8, text),
            "octa" => self.list(text, Self::octa),
            "uleb128" | "sleb128" => self.list(text, |this, text| this.leb(name == "sleb128", text)),
            "float" | "single" => {
                self.list(text, |this, text| text.float().map(|it| this.sections.put(&f32::to_le_bytes(it))))
            }
            "double" => {
                self.list(text, |this, text| text.float().map(|it| this.sections.put(&f64::to_le_bytes(it))))
            }
            "ascii" => self.strings(b"", text),
            "asciz" | "string" | "string8" => self.strings(b"\0", text),
            "zero" | "space" | "skip" => self.space(text),
            "fill" => self.fill_directive(text),
            "nops" => self.expression(text).and_then(|count| self.repeat(count, None)),
            "org" => self.expression(text).and_then(|offset| self.origin(offset, text)),
            "align" => self.align_directive(self.target != Target::X86_64Linux, 1, text),
            "balign" | "p2align" => self.align_directive(name == "p2align", 1, text),
            "balignw" | "p2alignw" => self.align_directive(name == "p2alignw", 2, text),
            "balignl" | "p2alignl" => self.align_directive(name == "p2alignl", 4, text),
            "incbin" => self.include_bytes(text),
            _ => return None,
        })
    }

    fn integers(&mut self, size: u8, text: &mut Scanner) -> Parsed {
        self.list(text, |this, text| this.expression(text).and_then(|value| this.put_value(size, value)))
    }

    pub fn put_value(&mut self, size: u8, value: Expr) -> Parsed {
        let number = value.constant().unwrap_or_else(|| {
            self.add_fixup(0, Field::Bytes(size, Usage::Data), value);
            0
        });
        self.sections.put(&number.to_le_bytes()[..size.into()]);
        if fits(number, size) { Ok(()) } else { Err(too_large(number, size)) }
    }

    fn octa(&mut self, text: &mut Scanner) -> Parsed {
        let mut ahead = *text;
        let bits = match integer(ahead.name()).filter(|_| matches!(ahead.peek(), b',' | 0)) {
            Some(bits) => {
                *text = ahead;
                bits
            }
            None => self.number(text)? as u128,
        };
        self.sections.put(&bits.to_le_bytes());
        Ok(())
    }

    fn leb(&mut self, is_signed: bool, text: &mut Scanner) -> Parsed {
        let value = self.expression(text)?;
        match value.constant() {
            Some(number) => put_leb(&mut self.sections.run().bytes, number, is_signed, 1),
            None => self.sections.add_gap(Filling::Leb { value, is_signed }, 1, self.source.location),
        }
        Ok(())
    }

    fn strings(&mut self, end: &[u8], text: &mut Scanner) -> Parsed {
        self.list(text, |this, text| {
            this.sections.put(&text.string()?);
            while text.peek() == b'"' {
                this.sections.put(&text.string()?);
            }
            this.sections.put(end);
            Ok(())
        })
    }

    fn byte_pattern(&mut self, text: &mut Scanner) -> Parsed<Pattern> {
        Ok(Pattern { bits: self.optional_number(text)?.unwrap_or(0) as u64, size: 1 })
    }

    fn space(&mut self, text: &mut Scanner) -> Parsed {
        let (count, pattern) = (self.expression(text)?, self.byte_pattern(text)?);
        self.repeat(count, Some(pattern))
    }

    /// As in GNU as, the value has only four bytes.
    fn fill_directive(&mut self, text: &mut Scanner) -> Parsed {
        let (count, size) = (self.expression(text)?, self.optional_number(text)?.unwrap_or(1));
        let pattern = Pattern {
            bits: (self.optional_number(text)?.unwrap_or(0) as u32).into(),
            size: size.clamp(0, 8) as u8,
        };
        if pattern.size == 0 { Ok(()) } else { self.repeat(count, Some(pattern)) }
    }

    pub fn repeat(&mut self, count: Expr, pattern: Option<Pattern>) -> Parsed {
        match count.constant() {
            Some(count) => self
                .pad((count.max(0) as u64).saturating_mul(pattern.map_or(1, |it| it.size.into())), pattern),
            None => {
                self.sections.add_gap(Filling::Repeat { count, pattern }, 0, self.source.location);
                Ok(())
            }
        }
    }

    fn pad(&mut self, size: u64, pattern: Option<Pattern>) -> Parsed {
        if self.sections.section().is_zero() && pattern.is_some_and(|it| it.bits == 0) {
            return self.sections.reserve(size);
        }
        self.sections.claim(size)?;
        fill(&mut self.sections.run().bytes, self.target.arch(), size, pattern);
        Ok(())
    }

    pub(super) fn origin(&mut self, offset: Expr, text: &mut Scanner) -> Parsed {
        let pattern = self.byte_pattern(text)?;
        self.sections.add_gap(Filling::Until { offset, pattern }, 0, self.source.location);
        Ok(())
    }

    fn align_directive(&mut self, is_power: bool, size: u8, text: &mut Scanner) -> Parsed {
        text.eat(b'#');
        let amount = if text.is_done() { 0 } else { self.number(text)? };
        let bytes = self.alignment(amount, is_power)?;
        let pattern = self.optional_number(text)?.map(|bits| Pattern { bits: bits as u64, size });
        let most =
            self.optional_number(text)?.and_then(|most| u32::try_from(most).ok()).filter(|&most| most > 0);
        // x86-64's `nop` as a filler stands for any that suits.
        let is_nop = |it: &Pattern| (it.bits, it.size, self.target.arch()) == (0x90, 1, Arch::X86_64);
        let is_code = self.sections.all[self.sections.section_of(self.sections.here()) as usize].is_code();
        self.align(bytes, most.unwrap_or(bytes), pattern.filter(|it| !(is_code && is_nop(it))))
    }

    pub(super) fn alignment(&self, amount: i64, is_power: bool) -> Parsed<u32> {
        let limit = if self.options.role == Role::Statement { MAX_STATEMENT_ALIGN } else { link::MAX_ALIGN };
        let bytes = u64::try_from(amount).ok().map(|it| if is_power { 1 << it.min(32) } else { it.max(1) });
        let bytes = bytes.filter(|&bytes| bytes <= limit && bytes.is_power_of_two());
        bytes
            .map(|it| it as u32)
            .ok_or_else(|| format!("the alignment is not a power of two up to the limit of {limit} bytes"))
    }

    pub fn align(&mut self, bytes: u32, most: u32, pattern: Option<Pattern>) -> Parsed {
        let section = self.sections.section();
        section.align = section.align.max(bytes);
        let pattern = pattern.or((!section.is_code()).then_some(Pattern::ZERO));
        match self.sections.settled_offset() {
            Some(offset) => return self.pad(padding(offset, bytes, most), pattern),
            None if bytes > 1 => {
                self.sections.add_gap(Filling::Align { bytes, most, pattern }, 0, self.source.location)
            }
            None => {}
        }
        Ok(())
    }

    fn include_bytes(&mut self, text: &mut Scanner) -> Parsed {
        let (name, contents) = self.read_named_file(text)?;
        let (skipped, count) = (self.optional_number(text)?.unwrap_or(0), self.optional_number(text)?);
        let rest = usize::try_from(skipped).ok().and_then(|skipped| contents.get(skipped..));
        let part = match count.filter(|&count| count != 0) {
            Some(count) => usize::try_from(count).ok().and_then(|count| rest?.get(..count)),
            None => rest,
        };
        let part =
            part.ok_or_else(|| format!("{} has only {} bytes", shown(name.as_bytes()), contents.len()))?;
        self.sections.claim(part.len() as u64).map(|()| self.sections.put(part))
    }
}

//! Gives the gaps their sizes, and then their bytes.
//!
//! Jumps and numbers of varying length start short and only grow, so the sizes settle.

use link::{Binding, SymbolKind};
use platform::Arch;

use crate::assembler::Assembler;
use crate::expression::{Expr, Modifier};
use crate::fixups::{Field, Fixup, Usage};
use crate::scan::{Parsed, shown};
use crate::sections::{Filling, Gap, Pattern, Position};
use crate::{aarch64, x86};

/// After this many rounds every jump is made long, which keeps the time linear.
const PATIENT_ROUNDS: u32 = 32;
const MAX_ROUNDS: u32 = 64;
const MAX_LEB_BYTES: u64 = 10;

pub fn padding(offset: u64, bytes: u32, most: u32) -> u64 {
    Some(offset.wrapping_neg() % u64::from(bytes)).filter(|&wanted| wanted <= most.into()).unwrap_or(0)
}

/// The number in LEB128, in at least `least` bytes.
pub fn put_leb(out: &mut Vec<u8>, mut value: i64, is_signed: bool, least: u64) {
    for count in 1.. {
        let low = value as u8 & 0x7f;
        value = if is_signed { value >> 7 } else { (value as u64 >> 7) as i64 };
        let is_last = count >= least && value == if is_signed && low & 0x40 != 0 { -1 } else { 0 };
        out.push(low | u8::from(!is_last) << 7);
        if is_last {
            break;
        }
    }
}

impl Assembler<'_> {
    pub fn lay_out(&mut self) {
        self.sections.is_measured = true;
        // Until the first round, labels lie as if no gap were there.
        self.measure(false);
        for round in 0..MAX_ROUNDS {
            if !(self.measure(true) | self.widen(round == PATIENT_ROUNDS)) {
                return;
            }
        }
        self.check(self.source.location, Err("sizes depend on each other, and do not settle".into()));
    }

    /// Sums the gaps, and says whether any has changed its size.
    fn measure(&mut self, trusts_labels: bool) -> bool {
        let mut changed = false;
        for section in 0..self.sections.all.len() {
            let mut start = 0;
            for number in self.sections.all[section].runs.values().copied().collect::<Vec<u32>>() {
                let (run, mut before) = (number as usize, 0);
                self.sections.runs[run].start = start;
                for at in 0..self.sections.runs[run].gaps.len() {
                    self.sections.runs[run].gaps[at].before = before;
                    let gap = self.sections.runs[run].gaps[at];
                    let size = match gap.filling {
                        Filling::Align { bytes, most, .. } => {
                            padding(start + before + gap.offset, bytes, most)
                        }
                        _ if !trusts_labels => gap.size,
                        _ => self.size_of(gap, section as u32, start + before + gap.offset).unwrap_or(0),
                    };
                    changed |= size != gap.size;
                    self.sections.runs[run].gaps[at].size = size;
                    before = (before + size).min(link::MAX_SIZE);
                }
                self.sections.runs[run].stretch = before;
                start = (start + before + self.sections.runs[run].known_size()).min(link::MAX_SIZE);
            }
        }
        changed
    }

    /// The size of a gap at `offset` in `section`.
    fn size_of(&self, gap: Gap, section: u32, offset: u64) -> Parsed<u64> {
        let size = match gap.filling {
            Filling::Jump { .. } | Filling::Align { .. } => return Ok(gap.size),
            Filling::Until { offset: end, .. } => {
                let end = self.known(end).map(|it| it as u64).or_else(|| self.offset_within(end, section));
                end.ok_or("`.org` needs a place in its own section")?
                    .checked_sub(offset)
                    .ok_or("`.org` cannot go back")?
            }
            Filling::Repeat { count, pattern } => {
                let count = self.known(count).ok_or("the size is not a constant")?;
                (count.max(0) as u64).saturating_mul(pattern.map_or(1, |it| it.size.into()))
            }
            Filling::Leb { value, is_signed } => {
                let mut bytes = Vec::with_capacity(MAX_LEB_BYTES as usize);
                put_leb(
                    &mut bytes,
                    self.known(value).ok_or("a LEB128 value is not a constant")?,
                    is_signed,
                    gap.size,
                );
                bytes.len() as u64
            }
        };
        if size < link::MAX_SIZE { Ok(size) } else { Err("the size is too large".into()) }
    }

    fn offset_within(&self, place: Expr, section: u32) -> Option<u64> {
        let value = self.evaluate(place).ok().filter(|value| value.minus.is_none())?;
        let position = self.position_of(value.plus?).filter(|&it| self.sections.section_of(it) == section)?;
        Some(self.sections.offset_of(position).wrapping_add_signed(value.number))
    }

    /// Where a jump goes within its section, unless the linker may send it elsewhere. As with GNU as, only `@PLT`
    /// lets a shared library's global label be replaced.
    fn near_target(&self, target: Expr, section: u32) -> Option<u64> {
        let it = self.symbols[self.evaluate(target).ok()?.plus?].attributes;
        let may_be_replaced =
            it.is_visible() && !it.hidden && !it.protected && target.modifier == Modifier::Plt;
        let is_fixed =
            it.binding != Some(Binding::Weak) && it.kind != Some(SymbolKind::Indirect) && !may_be_replaced;
        self.offset_within(target, section)
            .filter(|_| is_fixed && matches!(target.modifier, Modifier::None | Modifier::Plt))
    }

    fn widen(&mut self, all: bool) -> bool {
        let mut changed = false;
        for run in 0..self.sections.runs.len() {
            let (section, start) = (self.sections.runs[run].section, self.sections.runs[run].start);
            for at in 0..self.sections.runs[run].gaps.len() {
                let gap = self.sections.runs[run].gaps[at];
                let Gap { filling: Filling::Jump { target, condition }, size: x86::SHORT_JUMP, .. } = gap
                else {
                    continue;
                };
                let end = start + gap.before + gap.offset + gap.size;
                let reaches = |to: u64| i8::try_from(to.wrapping_sub(end) as i64).is_ok();
                if all || !self.near_target(target, section).is_some_and(reaches) {
                    self.sections.runs[run].gaps[at].size = x86::long_jump(condition).len() as u64 + 4;
                    changed = true;
                }
            }
        }
        changed
    }

    /// The size of a section, and its bytes unless it has only zeros.
    pub fn contents(&mut self, section: u32) -> (u64, Vec<u8>) {
        let (mut out, mut size) = (Vec::new(), 0);
        let is_zero = self.sections.all[section as usize].is_zero();
        for number in self.sections.all[section as usize].runs.values().copied().collect::<Vec<u32>>() {
            let run = &mut self.sections.runs[number as usize];
            size = run.start + run.known_size() + run.stretch;
            let (bytes, gaps, mut copied) = (std::mem::take(&mut run.bytes), run.gaps.len(), 0);
            // Labels at its end still count these bytes.
            run.reserved += bytes.len() as u64;
            for at in 0..gaps {
                let gap = self.sections.runs[number as usize].gaps[at];
                let position = Position { run: number, gaps: at as u32, offset: gap.offset };
                let mut result = self.size_of(gap, section, self.sections.offset_of(position)).map(|_| ());
                if !is_zero && result.is_ok() {
                    out.extend_from_slice(&bytes[copied..gap.offset as usize]);
                    copied = gap.offset as usize;
                    result = self.sections.claim(gap.size).map(|()| self.fill_gap(&mut out, gap, position));
                }
                self.check(gap.location, result);
            }
            out.extend_from_slice(&bytes[copied..]);
        }
        if is_zero && std::mem::take(&mut out).iter().any(|&byte| byte != 0) {
            let name = shown(&self.sections.all[section as usize].identity.name);
            self.check(self.source.location, Err(format!("the section {name} can hold only zeros")));
        }
        (size, out)
    }

    fn fill_gap(&mut self, out: &mut Vec<u8>, gap: Gap, position: Position) {
        let section = self.sections.section_of(position);
        match gap.filling {
            Filling::Align { pattern, .. } | Filling::Repeat { pattern, .. } => {
                fill(out, self.target.arch(), gap.size, pattern)
            }
            Filling::Until { pattern, .. } => fill(out, self.target.arch(), gap.size, Some(pattern)),
            Filling::Leb { value, is_signed } => {
                put_leb(out, self.known(value).unwrap_or(0), is_signed, gap.size)
            }
            Filling::Jump { target, condition } => {
                let end = self.sections.offset_of(position) + gap.size;
                let distance = self.near_target(target, section).map(|to| to.wrapping_sub(end) as u32);
                if gap.size == x86::SHORT_JUMP {
                    return out.extend([x86::short_jump(condition), distance.unwrap_or(0) as u8]);
                }
                out.extend(x86::long_jump(condition));
                out.extend(distance.unwrap_or(0).to_le_bytes());
                if distance.is_none() {
                    let position = Position { offset: gap.offset + gap.size - 4, ..position };
                    let field = Field::Bytes(4, Usage::Branch);
                    self.fixups.push(Fixup {
                        position,
                        field,
                        value: target.plus(-4),
                        location: gap.location,
                    });
                }
            }
        }
    }
}

pub fn fill(out: &mut Vec<u8>, arch: Arch, size: u64, pattern: Option<Pattern>) {
    match pattern {
        Some(Pattern { bits, size: each }) => {
            out.extend(bits.to_le_bytes()[..each.into()].iter().cycle().take(size as usize))
        }
        None if arch == Arch::X86_64 => x86::pad_with_nops(out, size as usize),
        None => aarch64::pad_with_nops(out, size as usize),
    }
}

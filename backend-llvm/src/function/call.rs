//! Calls: plain ones, tail calls, and those that catch.

use ir::{Conv, Param, Target, Value};

use super::{Function, is_packed};
use crate::pointers::Prototype;
use crate::writer::{I1, I64, Operand, PTR, Ty, commas, result_type};

/// Only its presence matters: the runtime's unwinder asks no personality routine.
const PERSONALITY: &str = "@.personality";

impl Function<'_, '_> {
    /// Gives what the header of a function that catches needs.
    pub(super) fn prepare_to_catch(&mut self) -> String {
        let (func, decls) = (self.func, self.module.decls);
        // There LLVM writes DWARF's unwind records only for an object in which some function has a personality.
        let needs_records = decls.target == Target::Aarch64Macos && decls.unwinds && self.in_instance;
        if !needs_records && !func.order.iter().any(|&value| func[value].catches()) {
            return String::new();
        }
        let out = &mut self.module.out;
        out.intrinsics
            .insert(format!("define internal void {PERSONALITY}() nounwind {{\n  unreachable\n}}\n"));
        format!(" personality ptr {PERSONALITY}")
    }

    /// The callee's own prototype if the call suits it, so that LLVM sees a direct call.
    fn prototype_of(&mut self, call: Value) -> Prototype {
        let (decls, sig, operands) = (self.module.decls, self.func[call].sig(), self.func.operands(call));
        let has = |value| self.pointers.has(value);
        let inferred =
            || Prototype::new(decls, sig, |nth| nth == 0 && has(call), |nth| has(operands[nth + 1]));
        let Some(sym) = self.func.callee(call).map(|sym| self.module.program.resolve(sym)) else {
            return inferred();
        };
        let known = self.module.prototype(sym, inferred);
        if known.suits(decls, sig) { known.clone() } else { inferred() }
    }

    /// The types of the results, and the text that follows `call` or `invoke`.
    fn call_text(&mut self, call: Value) -> (Vec<Ty>, String) {
        let prototype = self.prototype_of(call);
        let sig = &self.module.decls[self.func[call].sig()];
        let (&target, args) = self.func.operands(call).split_first().expect("a call has a callee");
        let (named, rest) = args.split_at(prototype.params.len());
        let mut values: Vec<_> =
            named.iter().zip(&prototype.params).map(|(&arg, &ty)| self.argument(arg, ty)).collect();
        let mut words = Vec::new();
        for (&arg, &param) in rest.iter().zip(&sig.params[named.len()..]) {
            match param {
                Param::Copied { size, align } if self.module.decls.target == Target::Aarch64Macos => {
                    words.extend(self.in_words(arg, size, align));
                }
                _ if self.module.decls.target == Target::Aarch64Macos => words.push(self.get_inferred(arg)),
                _ => values.push(self.get_inferred(arg)),
            }
        }
        let params = values.iter().map(|value| value.ty).collect();
        let actual = Prototype { sig: self.func[call].sig(), results: Vec::new(), params };
        let args = self.module.params(&actual, |nth| format!(" {}", values[nth].text));
        let args = commas(args.into_iter().chain(words.iter().map(Operand::to_string)));

        let mut ty = result_type(&prototype.results);
        if sig.variadic.is_some() {
            ty += &format!(" ({})", commas(prototype.params.iter().map(Ty::to_string).chain(["...".into()])));
        }
        let (conv, target) = (self.module.convention(actual.sig), self.callee(call, target).text);
        let (attributes, strictness) = (self.call_attributes(sig.conv), self.module.out.strictness());
        let text = format!("{conv}{ty} {target}({args}){attributes}{strictness}");
        (prototype.results, text)
    }

    /// LLVM would fold or move a lax callee's arithmetic, whatever mode its strict caller has set. So it is not told
    /// which function that is.
    fn callee(&mut self, call: Value, target: Value) -> Operand {
        let address = self.get_as(target, PTR);
        let is_lax = |sym| self.module.program.lax.contains(&self.module.program.resolve(sym));
        if !self.func.attributes.strict_float || !self.func.callee(call).is_some_and(is_lax) {
            return address;
        }
        self.module.out.value(PTR, format_args!("call ptr asm \"\", \"=r,0\"({address}) nounwind strictfp"))
    }

    fn argument(&mut self, value: Value, ty: Ty) -> Operand {
        if !is_packed(ty) {
            return self.get_as(value, ty);
        }
        let address = self.get_as(value, PTR);
        self.module.out.value(ty, format_args!("load {ty}, {address}"))
    }

    /// An aggregate among Apple's variable arguments, where LLVM would copy only one word of a `byval`. Scalars
    /// and vectors lie side by side there, each at its own alignment.
    fn in_words(&mut self, address: Value, size: u32, align: u32) -> Vec<Operand> {
        let (step, unit) = if align > 8 { (16, I64.times(2)) } else { (8, I64) };
        let (address, out) = (self.get_as(address, PTR), &mut self.module.out);
        let part = |offset: u32| {
            let (ty, place) =
                (Ty::int(8 * step.min(size - offset)), out.displace(address.clone(), offset.into()));
            let bytes = out.value(ty, format_args!("load {ty}, {place}, align 1"));
            let whole = out.resize(&bytes, Ty::int(8 * step), false);
            out.convert(whole, unit)
        };
        (0..size).step_by(step as usize).map(part).collect()
    }

    fn call_attributes(&self, conv: Conv) -> &'static str {
        match (self.in_instance, conv) {
            (true, Conv::Instance) => "",
            // Inlined C could lose a store that a trap would reveal.
            (true, Conv::C) if !self.module.options.traps_end_program => " nounwind noinline",
            (false, Conv::Instance) => " noinline",
            // The IR does not say which of the calls it is.
            (false, Conv::C) if self.func.attributes.calls_setjmp => " returns_twice",
            (false, Conv::C) => "",
            (true, Conv::C) => " nounwind",
        }
    }

    pub(super) fn call(&mut self, call: Value) -> Vec<Operand> {
        let (types, text) = self.call_text(call);
        if self.func[call].catches() {
            return self.invoke(&types, &text);
        }
        let whole = self.module.out.call(&types, format_args!("call {text}"));
        self.module.out.unpack(&types, &whole)
    }

    /// Both ways out of the call join again. LLVM threads them past the branch on `Threw`.
    fn invoke(&mut self, types: &[Ty], text: &str) -> Vec<Operand> {
        let out = &mut self.module.out;
        let [returned, threw, join] = [(); 3].map(|()| out.new_label());
        let whole = out.call(types, format_args!("invoke {text} to label %{returned} unwind label %{threw}"));
        out.start_block(returned.clone());
        let results = out.unpack(types, &whole);
        out.jump(&join);
        out.start_block(threw.clone());
        out.named(format_args!("landingpad {{ ptr, i32 }} catch ptr null"));
        out.jump(&join);
        out.start_block(join);
        let pairs = results.into_iter().map(|result| (result, "zeroinitializer"));
        let merge = |(Operand { ty, text }, other)| {
            out.value(ty, format_args!("phi {ty} [ {text}, %{returned} ], [ {other}, %{threw} ]"))
        };
        pairs.chain([(Operand::new(I1, false), "true")]).map(merge).collect()
    }

    pub(super) fn tail_call(&mut self, call: Value) {
        let (types, text) = self.call_text(call);
        let whole = self.module.out.call(&types, format_args!("musttail call {text}"));
        self.return_whole(&whole);
    }
}

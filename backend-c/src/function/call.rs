//! Calls, and the two kinds that C lacks.
//!
//! An exception sets a flag, on which each caller returns until one catches. A tail call leaves its callee and
//! arguments in static storage and returns, and a loop around the first function of the chain makes the call.

use ir::{Conv, Op, Param, SigId, Type, Value};

use super::{Writer, put};
use crate::Printer;
use crate::piece::Piece;
use crate::symbols::Binding;
use crate::types::letter;

/// The function that makes a pending tail call of one signature.
pub(crate) fn bouncer(printer: &Printer, sig: SigId) -> Option<Piece> {
    let (signature, name) = (&printer.decls[sig], format!("bl_bounce{}", sig.0));
    (signature.conv == Conv::Instance).then(|| {
        let types = signature.params.iter().map(|param| param.ty(printer.decls.target));
        let arguments: Vec<_> = types.enumerate().map(|(nth, ty)| pending_argument(nth, ty)).collect();
        let call = format!("((bl_sig{}*)bl_tail_callee)({})", sig.0, arguments.join(","));
        let keyword = if signature.results.is_empty() { "" } else { "return " };
        let result = &printer.prototype(sig).result;
        Piece::new(
            &name,
            format!("static {result} {name}(void){{bl_bounced=bl_tail_callee;{keyword}{call};}}\n"),
        )
    })
}

fn pending_argument(nth: usize, ty: Type) -> String {
    format!("bl_tail_arguments[{nth}].{}", letter(ty))
}

impl<'a> Writer<'a> {
    /// The variable for the several results of a signature.
    pub(super) fn results_holder(&mut self, sig: SigId) -> String {
        let ty = &self.printer.prototype(sig).result;
        self.locals.insert(format!("{ty} _{ty};\n"));
        format!("_{ty}")
    }

    /// What a callee is, if it is a symbol.
    fn binding(&self, callee: Value) -> Option<&'a Binding> {
        let inst = &self.func[callee];
        (inst.op == Op::SymAddr && inst.addend() == 0).then(|| self.printer.symbols.binding(inst.sym()))
    }

    pub(super) fn call(&mut self, value: Value) {
        let (inst, operands) = (&self.func[value], self.func.operands(value));
        let (sig, is_used) = (&self.printer.decls[inst.sig()], self.plan[value].uses > 0);
        // The runtime's stores are plain, and once inlined could pass an access that traps.
        let barrier = if self.exact_stores && sig.conv == Conv::C { "bl_barrier();" } else { "" };
        self.text += barrier;
        if let Some(Binding::Unwind) = self.binding(operands[0]) {
            self.text += "bl_thrown=1;";
        } else if sig.results.len() > 1 {
            let holder = self.results_holder(inst.sig());
            put!(self, "{holder}=");
            self.invocation(inst.sig(), operands[0], &operands[1..]);
            self.assign(value);
            put!(self, "{holder}.r0;");
        } else {
            if is_used {
                self.assign(value);
                // The library's function may return a pointer.
                let is_library = matches!(self.binding(operands[0]), Some(Binding::Library(_)));
                self.text.extend((is_library && inst.ty == Type::I64).then_some("(bl_u64)"));
            }
            self.invocation(inst.sig(), operands[0], &operands[1..]);
        }
        self.text += barrier;
        let may_throw = self.printer.decls.unwinds && sig.conv == Conv::Instance;
        if inst.catches() {
            self.locals.insert("bl_u32 _threw;\n".into());
            self.text += "_threw=bl_thrown;bl_thrown=0;";
        } else if may_throw && self.in_instance {
            self.unwinds = true;
            self.text += "if(bl_thrown)goto _unwind;";
        } else if may_throw {
            self.text += "if(bl_thrown)bl_uncaught();";
        }
        self.text.push('\n');
    }

    fn invocation(&mut self, sig: SigId, callee: Value, arguments: &[Value]) {
        let printer = self.printer;
        let (signature, prototype, binding) =
            (&printer.decls[sig], printer.prototype(sig), self.binding(callee));
        // In C the address is an ordinary argument, which only our own functions expect, and which moves the rest.
        let is_foreign = matches!(binding, Some(Binding::Host(_))) || prototype.is_variadic;
        if is_foreign && signature.params.contains(&Param::ResultAddress) {
            self.refuse("a call that returns a large structure from a variadic or library function");
        }
        let pointers = self.callee(sig, callee, binding);
        self.text.push('(');
        for (nth, &argument) in arguments.iter().enumerate() {
            self.text.extend((nth > 0).then_some(','));
            match signature.params[nth] {
                Param::Copied { .. } => {
                    self.apply(&format!("{}_from(", prototype.params[nth]), &[argument], ")")
                }
                _ if pointers.get(nth) == Some(&true) => {
                    self.text += "(void*)";
                    self.operand(argument);
                }
                _ if nth < prototype.named => self.whole(argument),
                // This is a part of a structure, which C would make a double of.
                Param::Value(Type::F32) => self.apply("bl_bitcast_f64(bl_bitcast_i32(", &[argument], "))"),
                Param::Value(Type::V128) => self.refuse("a vector among variable arguments"),
                _ => self.operand(argument),
            }
        }
        self.text += ");";
    }

    /// Gives the parameters that are pointers in C.
    fn callee(&mut self, sig: SigId, callee: Value, binding: Option<&'a Binding>) -> &'a [bool] {
        let printer = self.printer;
        let agrees = |own: SigId| printer.prototype(sig).agrees_with(printer.prototype(own));
        match binding {
            Some(&Binding::Own(sym)) if printer.defined_by[sym.index()].is_none_or(agrees) => {
                self.text += printer.symbols.name(sym);
            }
            Some(Binding::Interface) => self.text += printer.symbols.name(self.func[callee].sym()),
            Some(Binding::Library(definition)) => {
                self.text += definition.name;
                return &definition.pointers;
            }
            // Only the ABI agrees, so the compiler is not shown the function's own type.
            Some(_) => self.apply(&format!("((bl_sig{}*)bl_any(", sig.0), &[callee], "))"),
            None => {
                put!(self, "((bl_sig{}*)", sig.0);
                self.operand(callee);
                self.text.push(')');
            }
        }
        &[]
    }

    pub(super) fn tail_call(&mut self, value: Value) {
        let operands = self.func.operands(value);
        for (nth, &argument) in operands[1..].iter().enumerate() {
            self.apply(&(pending_argument(nth, self.func.ty(argument)) + "="), &[argument], ";");
        }
        self.apply("bl_tail_callee=", &operands[..1], ";");
        put!(self, "bl_bouncer=(bl_u64)&bl_bounce{};", self.func[value].sig().0);
        self.return_nothing();
    }

    /// The function itself, around the one that holds its body. If a tail call led here, a loop is already running.
    /// A C compiler may assume that a `while` ends, but not a `goto`.
    pub(super) fn trampoline(&self, name: &str) -> String {
        let prototype = self.printer.prototype(self.func.sig);
        let head = prototype.declaration(name, |nth, ty| format!("{ty} _p{nth}"));
        let arguments: Vec<_> = (0..prototype.named).map(|nth| format!("_p{nth}")).collect();
        let (declare, keep, result) = match prototype.result.as_str() {
            "void" => (String::new(), "", ""),
            ty => (format!("{ty} _r;"), "_r=", " _r"),
        };
        format!(
            "static {head}{{\n{declare}int _is_first=bl_bounced!=(bl_u64)&{name};\nbl_bounced=0;\n\
             {keep}{name}_step({});\n\
             _again:if(_is_first&&bl_bouncer){{{keep}(({}(*)(void))bl_take_bouncer())();goto _again;}}\n\
             return{result};\n}}\n",
            arguments.join(","),
            prototype.result
        )
    }
}

//! The contents of a variable, as a packed structure of bytes, zeros and pointers.

use ir::{Data, Sym};

use crate::writer::{Operand, commas, quoted};

const POINTER_BYTES: usize = 8;

/// The type and the initializer. `global` names a symbol.
pub fn contents(data: &Data, mut global: impl FnMut(Sym) -> String) -> String {
    let mut fields: Vec<(String, String)> = Vec::new();
    let array = |length: u64| format!("[{length} x i8]");
    let bytes = |bytes: &[u8]| match bytes.iter().all(|&byte| byte == 0) {
        true => (array(bytes.len() as u64), "zeroinitializer".into()),
        false => (array(bytes.len() as u64), format!("c{}", quoted(bytes))),
    };
    let mut done = 0;
    for pointer in &data.pointers {
        let at = pointer.offset as usize;
        fields.extend((at > done).then(|| bytes(&data.bytes[done..at])));
        let address = Operand::global(&global(pointer.sym), pointer.addend);
        fields.push((address.ty.to_string(), address.text));
        done = at + POINTER_BYTES;
    }
    let mut rest = data.bytes[done..].to_vec();
    let mut zeros = data.size - data.bytes.len() as u64;
    // LLVM knows a string only as one array with its terminator.
    if zeros <= rest.len() as u64 {
        rest.resize(rest.len() + std::mem::take(&mut zeros) as usize, 0);
    }
    fields.extend((!rest.is_empty()).then(|| bytes(&rest)));
    fields.extend((zeros > 0 || fields.is_empty()).then(|| (array(zeros), "zeroinitializer".into())));
    if let [(ty, value)] = &fields[..] {
        return format!("{ty} {value}");
    }
    let values = commas(fields.iter().map(|(ty, value)| format!("{ty} {value}")));
    format!("<{{ {} }}> <{{ {values} }}>", commas(fields.iter().map(|field| &field.0)))
}

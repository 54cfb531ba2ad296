//! The outputs that are made of one input alone, without the runtime: objects, listings and other text.

use crate::compile::{Error, Session};
use crate::inputs::Loaded;
use crate::options::{Backend, Emit, Language};
use crate::{generate, linking};

impl Session<'_> {
    pub fn unit(&self, files: Vec<Loaded>) -> Result<Vec<u8>, Error> {
        let [file] =
            <[Loaded; 1]>::try_from(files).map_err(|_| "this kind of output is made from one input")?;
        let is_c = matches!(file.language, Language::C | Language::PreprocessedC);
        match self.options.emit {
            _ if file.language == Language::Wasm => self.wasm_unit(file),
            Emit::WasmStack | Emit::WasmSsa | Emit::Header => Err(needs("a wasm", &file)),
            _ if !is_c => Err(needs("a C", &file)),
            Emit::Preprocessed { .. } | Emit::Macros => self.preprocess(file),
            _ => self.c_unit(file),
        }
    }

    fn wasm_unit(&self, file: Loaded) -> Result<Vec<u8>, Error> {
        match self.options.emit {
            Emit::Llvm { .. } => self.unit_through_llvm(file),
            Emit::Assembly if self.options.backend == Backend::Llvm => self.unit_through_llvm(file),
            Emit::Assembly | Emit::Ir | Emit::WasmStack | Emit::WasmSsa => {
                Ok(self.print_wasm(&file)?.into_bytes())
            }
            Emit::Object => self.lifted_object(&file),
            Emit::Header => self.wasm_header(&file),
            _ => Err(needs("a C", &file)),
        }
    }

    /// For an archive or a linked output, this is the file's object.
    pub fn c_unit(&self, file: Loaded) -> Result<Vec<u8>, Error> {
        match (self.options.emit, self.options.backend) {
            (Emit::Nothing, _) => self.compile_c(vec![file]).map(|_| Vec::new()),
            (Emit::Llvm { .. }, _) => self.unit_through_llvm(file),
            (Emit::Ir, _) | (_, Backend::Native) => self.native_c_unit(file),
            (_, Backend::Llvm) => self.unit_through_llvm(file),
        }
    }

    fn native_c_unit(&self, file: Loaded) -> Result<Vec<u8>, Error> {
        let mut module = self.compile_c(vec![file])?.remove(0);
        if !self.options.runtime_parts.is_empty() {
            module = linking::with_runtime(module, &self.options.runtime_parts)?;
        }
        self.note_processor(&mut module);
        let facts = self.optimize_module(&mut module)?;
        match self.options.emit {
            Emit::Ir => {
                let funcs = self.generate(&mut module, &facts, generate::ir_text)?;
                Ok((ir::text::print_module(&module) + &funcs.concat()).into_bytes())
            }
            Emit::Assembly => {
                Ok(self.generate(&mut module, &facts, generate::assembly)?.join("\n").into_bytes())
            }
            _ => {
                let code = self.generate(&mut module, &facts, generate::machine_code)?;
                let write = || linking::relocatable(&module, &code, self.options);
                Ok(self.observer.time("write object", write)?)
            }
        }
    }
}

fn needs(kind: &str, file: &Loaded) -> Error {
    format!("{}: this output needs {kind} input", file.name).into()
}

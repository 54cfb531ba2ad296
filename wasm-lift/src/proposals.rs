//! Which features are supported, and which others a refused module needs.

use std::ops::RangeInclusive;

use wasmparser::{FuncToValidate, Parser, Payload, ValidPayload, Validator, WasmFeatures};

use crate::error::Problem;

pub const SUPPORTED: WasmFeatures = if ir::IS_WHOLE { OF_WHOLE } else { OF_SEED };

/// What compilers use unless they are asked for more.
const OF_SEED: WasmFeatures =
    WasmFeatures::WASM2.difference(WasmFeatures::SIMD).union(WasmFeatures::EXTENDED_CONST);

const OF_WHOLE: WasmFeatures = WasmFeatures::WASM2
    .union(WasmFeatures::RELAXED_SIMD)
    .union(WasmFeatures::EXCEPTIONS)
    .union(WasmFeatures::LEGACY_EXCEPTIONS)
    .union(WasmFeatures::TAIL_CALL)
    .union(WasmFeatures::EXTENDED_CONST)
    .union(WasmFeatures::MULTI_MEMORY)
    .union(WasmFeatures::MEMORY64)
    .union(WasmFeatures::FUNCTION_REFERENCES)
    .union(WasmFeatures::THREADS);

const GARBAGE_COLLECTION: &str = "garbage collection";

/// Where either of two would do, the earlier is blamed.
const PROPOSALS: &[(WasmFeatures, &str)] = &[
    (WasmFeatures::GC, GARBAGE_COLLECTION),
    (WasmFeatures::WIDE_ARITHMETIC, "wide arithmetic"),
    (WasmFeatures::CUSTOM_PAGE_SIZES, "custom page sizes"),
    (WasmFeatures::COMPACT_IMPORTS, "compact imports"),
    (WasmFeatures::STACK_SWITCHING, "stack switching"),
    (WasmFeatures::MEMORY_CONTROL, "memory control"),
    (WasmFeatures::SHARED_EVERYTHING_THREADS, "shared-everything threads"),
];

pub fn parser(features: WasmFeatures) -> Parser {
    let mut parser = Parser::new(0);
    parser.set_features(features | WasmFeatures::GC);
    parser
}

/// Outside function bodies, garbage collection is let through, for the sake of what came with it and needs no
/// collector: recursive function types, and constants that read the module's own globals. `Sections` notes the rest.
pub fn validator(features: WasmFeatures) -> Validator {
    Validator::new_with_features(features | WasmFeatures::GC)
}

pub fn refusal(offset: u64, name: &str) -> Problem {
    Problem { offset, cause: format!("unsupported proposal: {name}") }
}

/// The first use of each unsupported proposal, and if there are any, the first thing that none makes valid.
pub fn unsupported(binary: &[u8], first_gc_use: Option<u64>) -> Vec<Problem> {
    let all = PROPOSALS.iter().fold(SUPPORTED, |all, proposal| all | proposal.0);
    let (mut features, mut from, mut problems) = (SUPPORTED, 0, Vec::new());
    if let Some(offset) = first_gc_use {
        problems.push(refusal(offset, GARBAGE_COLLECTION));
        features |= WasmFeatures::GC;
    }
    // A seed leaves the blame to its validator.
    while ir::IS_WHOLE
        && let Err(error) = validate(binary, features, from..=u64::MAX)
    {
        let offset = error.offset();
        let gets_past = |features| match validate(binary, features, offset..=offset) {
            Ok(()) => true,
            Err(later) => later.offset() > offset,
        };
        if !gets_past(all) {
            if let (false, Err(error)) = (problems.is_empty(), validate(binary, all, offset..=offset)) {
                problems.push(Problem { offset: error.offset(), cause: error.message().to_owned() });
            }
            break;
        }
        let mut needed = all;
        for &(proposal, _) in PROPOSALS.iter().rev().filter(|proposal| !features.contains(proposal.0)) {
            if gets_past(needed - proposal) {
                needed -= proposal;
            }
        }
        if needed == features {
            break;
        }
        for (_, name) in PROPOSALS.iter().filter(|proposal| (needed - features).contains(proposal.0)) {
            problems.push(refusal(offset, name));
        }
        (features, from) = (needed, offset);
    }
    problems
}

/// Validates the sections up to the end of `part`, but only the bodies that reach into it.
fn validate(binary: &[u8], features: WasmFeatures, part: RangeInclusive<u64>) -> wasmparser::Result<()> {
    let mut validator = validator(features);
    let mut storage = Default::default();
    for payload in parser(features).parse_all(binary) {
        let payload = payload?;
        let range = match &payload {
            Payload::CodeSectionEntry(body) => Some(body.range()),
            other => other.as_section().map(|section| section.1),
        };
        if range.is_some_and(|range| range.start > *part.end()) {
            break;
        }
        if let ValidPayload::Func(func, body) = validator.payload(&payload)?
            && body.range().end >= *part.start()
        {
            // With borrowed resources it is the same validator as the decoder's, and no second copy of its code.
            let FuncToValidate { ref resources, index, ty, .. } = func;
            let mut func = FuncToValidate { resources, index, ty, features }.into_validator(storage);
            func.validate(&body)?;
            storage = func.into_allocations();
        }
    }
    Ok(())
}

//! How the target lays out a source's tagged types, for code in another language that must agree with them.

use std::collections::BTreeMap;

use crate::Options;
use crate::preprocess::Preprocessor;
use crate::token::Names;
use crate::types::{Kind, Ty, Types};

/// By their tags.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Layouts {
    pub records: BTreeMap<String, Record>,
    pub enumerations: BTreeMap<String, Vec<(String, i128)>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    pub size: u64,
    /// One that is itself a struct gives its own members. Bit-fields have no offset, and are left out.
    pub members: Vec<Member>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Member {
    /// As `offsetof` would designate it.
    pub path: Vec<String>,
    pub offset: u64,
    pub size: u64,
}

/// Reads a source and all that it includes. The preprocessor's report holds any errors.
pub fn layouts(preprocessor: &mut Preprocessor) -> Layouts {
    let (unit, types) = crate::parse::parse(preprocessor, &Options { describes: true, ..Options::default() });
    let (names, mut layouts) = (&preprocessor.names, Layouts::default());
    for ty in types.all().filter(|&ty| types.plain(ty) == ty) {
        if let (Some(tag), Some(size)) = (types.record(ty).and_then(|record| record.tag), types.size(ty)) {
            layouts
                .records
                .insert(names.text(tag).into(), Record { size, members: members(ty, &types, names) });
        } else if let Kind::Enum(id) = types.kind(ty)
            && let (Some(tag), Some(values)) = (types.enumeration(id).tag, unit.enumerators.get(&ty))
        {
            let values = values.iter().map(|&(name, value)| (names.text(name).into(), value));
            layouts.enumerations.insert(names.text(tag).into(), values.collect());
        }
    }
    layouts
}

fn members(ty: Ty, types: &Types, names: &Names) -> Vec<Member> {
    let mut found = Vec::new();
    for field in types.fields(ty).map(|id| types.field(id)).filter(|field| field.bits.is_none()) {
        let is_opened = types.record(field.ty).is_some_and(|record| !record.is_union || field.name.is_none());
        let whole = || vec![Member { path: Vec::new(), offset: 0, size: types.size(field.ty).unwrap_or(0) }];
        for Member { path, offset, size } in if is_opened { members(field.ty, types, names) } else { whole() }
        {
            let path = field.name.map(|name| names.text(name).into()).into_iter().chain(path).collect();
            found.push(Member { path, offset: field.offset + offset, size });
        }
    }
    found
}

//! One trip from `join` to `emit`.

use super::context::{Context, Error};
use super::linker::Linker;
use super::plan::{Plan, Round};
use super::products::{Emitted, Parts};
use super::{emit, join, optimize, profile};

pub fn round(
    cx: &Context,
    plan: &Plan,
    round: Option<Round>,
    parts: &mut Parts,
    linker: &mut Linker,
) -> Result<Option<Emitted>, Error> {
    let Some(round) = round else { return Ok(None) };
    let mut joined = join::join(cx, plan, round, parts, linker)?;
    if ir::IS_WHOLE {
        profile::profile(cx, round, &mut joined.unit)?;
    }
    optimize::optimize(cx, plan, round, &mut joined.unit)?;
    emit::emit(cx, plan, round, joined).map(Some)
}

//! Between `join` and `optimize`: makes a round's module count what it does, or gives it a profile's counts.

use opt::profile::{self, Match, Profile};

use super::context::{Context, Error};
use super::messages::warning_line;
use super::plan::{Front, Plan, Round, Runtime};
use super::products::Unit;
use super::{generated, optimize};
use crate::options::{Training, Vectorizing};

pub fn read(cx: &Context, plan: &Plan) -> Result<(), Error> {
    if let (Training::Use(path), Front::Ir) = (&cx.options.llvm.training, plan.front) {
        let bytes = cx.read_dependency(path, false)?;
        let profile = cx.observer.time("profile", || Profile::parse(&bytes));
        let profile = profile.map_err(|problem| format!("'{path}' {problem}"))?;
        cx.profile.get_or_init(|| profile);
    }
    Ok(())
}

pub fn profile(cx: &Context, round: Round, unit: &mut Unit) -> Result<(), Error> {
    match (&cx.options.llvm.training, cx.profile.get()) {
        _ if unit.bodies.is_some() => return Ok(()),
        (Training::Count, _) => cx.observer.time("profile", || profile::instrument(&mut unit.module)),
        (Training::Use(path), Some(profile)) => {
            if profile.is_of_version_1() {
                optimize::lifted(cx, &mut unit.module, Vectorizing::NONE)?;
            }
            let apply = |options: &opt::Options| profile::apply(&mut unit.module, profile, options);
            let matches = cx.observer.time("profile", || optimize::with_options(cx, apply))?;
            if let Some(problem) = misfit(unit, &matches).filter(|_| round.runtime != Runtime::Library) {
                let advice = "train again with the same sources and options";
                cx.record(&warning_line(&format!("'{path}' {problem}; {advice}")), []);
            }
        }
        _ => return Ok(()),
    }
    unit.module.funcs.iter().for_each(|func| cx.observer.verify("profile", &unit.module.decls, func));
    Ok(cx.observer.verified()?)
}

/// Only the user's functions are judged, since the runtime may have been linked in without counters.
fn misfit(unit: &Unit, matches: &[Match]) -> Option<String> {
    let is_users = |sym| !matches!(unit.origins.file(sym), Some(runtime::NAME | generated::NAME));
    let own = || unit.module.funcs.iter().zip(matches).filter(|(func, _)| is_users(func.sym));
    let with = |wanted| own().filter(move |&(_, &found)| found == wanted);
    let (known, all) = (with(Match::Counts).count(), own().count());
    if 2 * known < all {
        return Some(format!("has counts for only {known} of {all} functions"));
    }
    let name = with(Match::Stale).next().map(|(func, _)| unit.module.decls[func.sym].name.escape_debug())?;
    Some(match with(Match::Stale).count() - 1 {
        0 => format!("is out of date for `{name}`"),
        more => format!("is out of date for `{name}` and {more} more"),
    })
}

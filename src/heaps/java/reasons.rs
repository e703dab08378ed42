//! Why a search is no proof, in words.

use super::Snapshot;
use super::code::{Kind, Origin, known};
use super::machine::{ENTRY, Machine, Obstacle, Want, World};
use super::property::{Proposition, RETURN, Term};
use super::search::{Search, Stored, Survey, Watch};
use super::view::snapshot;
use crate::kernel::ltl::Lasso;
use crate::kernel::search::Halt;

/// So many cutpoints or arrays in a heap are taken for the cause of its growth.
const MANY: usize = 6;

pub(super) fn explain(world: &World, obstacle: Obstacle, wants: &[Want]) -> String {
    let code = world.code;
    let is_number = |own: Origin| {
        own.field().map_or(own == Origin::WIDENED, |field| !code.field(field).ty.is_reference())
    };
    let help = match wants.iter().any(|want| is_number(want.1)) {
        true => "if that rests on a count or on the order of keys, test for the case in the code",
        false => "a grammar that tells more heaps apart may help",
    };
    match obstacle {
        Obstacle::Unsupported(text) => format!("{} is not modelled", code.texts[text as usize]),
        Obstacle::BlindWrite(field) => format!("this writes {} through a reference of which nothing is known", code.field_name(field)),
        Obstacle::Hidden(field) => format!("unfolding does not bring {} to light, as its cases do not fold", code.field_name(field)),
        Obstacle::Crowded => "the fields that are read up to here split one heap into too many cases".to_owned(),
        Obstacle::Failure(known::THROWABLE) => "an exception of an unknown class may leave the method".to_owned(),
        Obstacle::Failure(class) => format!("{} is not ruled out here, but no run was found that throws it; {help}", code.class(class).short_name()),
        _ => "a value here has a class that does not fit the code; is a class file missing or out of date?".to_owned(),
    }
}

/// Whether one of the last states has.
pub(super) fn has_many_cutpoints(world: &World, survey: &Survey) -> bool {
    let last = survey
        .states()
        .rev()
        .filter(|state| state.only_frame().is_some_and(|frame| frame.method != ENTRY))
        .take(100);
    last.map(|state| state.machine(world).roots.len())
        .any(|roots| roots > world.scope.statics.len() + MANY)
}

/// Why a search was cut short, and where the heaps are largest.
pub(super) fn growth(search: &Search, survey: &Survey) -> (String, Option<Snapshot>) {
    let world = &search.world;
    let machines = survey.states().filter(|state| state.only_frame().is_some());
    let largest = machines.max_by_key(|state| state.0.len()).map(|state| state.machine(world));
    let site = survey
        .obstacles()
        .filter(|own| matches!(own.0, Obstacle::Growth | Obstacle::Loose))
        .min_by_key(|own| own.0 == Obstacle::Loose)
        .map(|own| own.1)
        .or(largest.as_ref().map(Machine::frame));
    let objects = largest.iter().flat_map(|own| own.memory.present());
    let arrays =
        objects.filter(|own| matches!(world.code.class(own.1).kind, Kind::Array(_))).count();
    let help = match &world.shapes.grammar {
        _ if has_many_cutpoints(world, survey) => {
            "each call leaves one more object that a caller still points to, which a loop would not"
        }
        _ if arrays > MANY => "no grammar folds arrays, so fields in their place would help",
        _ if world.shapes.is_learning() => {
            "no grammar was found that folds them, but one may be given with --grammar"
        }
        Some(_) => "the grammar does not fold them",
        None => "give a grammar that folds them, with --grammar",
    };
    let why = match survey.graph.halt {
        Some(halt @ (Halt::Time | Halt::Memory | Halt::States)) => {
            format!("{halt}, with the largest heaps here; if they keep growing, {help}")
        }
        _ => format!("the heaps here keep growing; {help}"),
    };
    // One of medium size shows what repeats, and can still be read.
    let is_here = |state: &Stored| {
        state.only_frame().zip(site).is_some_and(|(a, b)| (a.method, a.at) == (b.method, b.at))
    };
    let mut shown = survey.states().filter(is_here).map(|state| state.machine(world));
    let shown = shown.find(|machine| machine.memory.objects.len() >= 8).or(largest);
    let heap = shown.map(|machine| snapshot(search, &machine));
    (site.map_or(why.clone(), |site| format!("{}: {why}", world.line(site))), heap)
}

/// A reminder for the author of a formula that is broken.
pub(super) fn absence(watch: &Watch) -> Option<String> {
    if let Some((name, _)) = watch.strangers.first() {
        return Some(format!("`{name}` is no variable of this method, so it never has a value"));
    }
    let all = watch.ltl?.propositions.iter().map(|own| &own.0);
    let has_variable = all
        .clone()
        .flat_map(Proposition::terms)
        .any(|term| matches!(term, Term::Path(name, _) if name != RETURN));
    has_variable.then(|| "a proposition is false where one of its variables is out of scope, as all but `return` are once {terminated} holds".to_owned())
}

/// An abstract run breaks a formula.
pub(super) fn broken_by(world: &World, survey: &Survey, lasso: &Lasso) -> String {
    let cycle = lasso.cycle.iter().filter(|&&state| (state as usize) < survey.graph.len());
    let frames = cycle.filter_map(|&state| Stored(survey.graph.code(state)).only_frame());
    let run = match frames.map(|frame| world.line(frame)).min() {
        Some(line) => format!("{line}: an abstract run that stays in this loop for ever"),
        None => "an abstract run".to_owned(),
    };
    format!("{run} breaks the formula, but no real one was found")
}

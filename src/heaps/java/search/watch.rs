//! The propositions of a formula: what they need to be kept, and whether they hold. Each is true, false or not known.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::base::{Budget, Name, Spent, listed};
use crate::heaps::java::code::{Comparison, Flow, Kind, Type, Value};
use crate::heaps::java::machine::{End, Machine, Step, Stepper, Use, Walk, same};
use crate::heaps::java::property::{Ltl, Proposition, RETURN, Term};
use crate::heaps::java::shapes::{Folder, Membership, Paths};
use crate::heaps::java::task::Task;
use crate::kernel::ltl::Letter;
use crate::{Error, Place};

/// What "for every object of the start heap" needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Marks {
    #[default]
    None,
    /// The first root after the ghosts is any one of them.
    Object,
    /// The roots after that one are its fields at the start.
    Neighbours,
}

pub(crate) struct Watch<'a> {
    task: &'a Task<'a>,
    pub ltl: Option<&'a Ltl>,
    /// The variables of the start heap that it names. They are the first roots after the static fields.
    pub ghosts: Vec<Name>,
    /// The variables of other methods that it names.
    pub strangers: Vec<(Name, Place)>,
    pub(super) marks: Marks,
    pub(super) counts_steps: bool,
    pub fields: FixedBitSet,
    pub flow: Flow,
    /// For each proposition that follows fields.
    paths: Vec<Option<Paths<'a>>>,
    membership: Option<Membership<'a>>,
}

/// A step of the machine that has to come first, or the end of the budget.
pub(super) enum Interruption {
    Step(Step),
    Spent(Spent),
}

impl<'a> Watch<'a> {
    pub fn new(task: &'a Task<'a>, ltl: Option<&'a Ltl>) -> Result<Self, Error> {
        let (ghosts, strangers, marks, flow, paths) = Default::default();
        let (counts_steps, fields) =
            (ltl.is_some_and(|ltl| ltl.formula.counts_steps()), task.selectors.clone());
        let mut this = Self {
            task,
            ltl,
            ghosts,
            strangers,
            marks,
            counts_steps,
            fields,
            flow,
            paths,
            membership: None,
        };
        for (proposition, place) in this.propositions() {
            this.admit(proposition, place).map_err(|error| error.at(place.clone()))?;
        }
        let all = || this.propositions().iter().map(|own| &own.0);
        let watches_all =
            all().any(|own| matches!(own, Proposition::Language(_) | Proposition::Visited(None)));
        let is_named = |name: &Name| {
            all()
                .flat_map(Proposition::terms)
                .any(|term| matches!(term, Term::Path(own, _) if own == name))
        };
        this.flow = Flow::new(&task.scope.entry, |local| {
            watches_all && local.ty.is_reference() || is_named(&local.name)
        });
        Ok(this)
    }

    fn propositions(&self) -> &'a [(Proposition, Place)] {
        self.ltl.map_or(&[], |ltl| &ltl.propositions)
    }

    pub fn asks_language(&self) -> bool {
        self.membership.is_some()
    }

    /// The names of the roots after the static fields.
    pub fn pins(&self) -> Vec<Name> {
        let marks = (self.marks != Marks::None)
            .then(|| ["marked".into()].into_iter().chain(vec![Name::default(); 64]));
        self.ghosts.iter().cloned().chain(marks.into_iter().flatten()).collect()
    }

    fn fields_called(&self, name: &Name) -> Result<Vec<usize>, Error> {
        let code = self.task.code;
        let own = || {
            (0..code.fields.len()).filter(|&field| {
                code.fields[field].slot.is_some()
                    && code.class(code.fields[field].class).kind == Kind::Given
            })
        };
        match Vec::from_iter(own().filter(|&field| code.fields[field].name == *name)) {
            found if found.is_empty() => {
                let all = own().map(|field| &code.fields[field].name).unique().collect_vec();
                Err(Error::invalid(format!(
                    "no class has a field `{name}`; the fields are {}",
                    listed(all.iter())
                )))
            }
            found => Ok(found),
        }
    }

    /// The fields that the grammar or a start heap names, and those that can point to its classes.
    fn links(&self) -> FixedBitSet {
        let (code, classes, mut links) =
            (self.task.code, &self.task.classes, self.task.selectors.clone());
        let is_link = |ty: Type| match ty {
            Type::Class(class) if code.class(class).kind == Kind::Given => {
                classes.is_empty()
                    || classes.iter().any(|&own| code.class(own).ancestors.contains(&class))
            }
            _ => false,
        };
        links.extend((0..code.fields.len()).filter(|&field| is_link(code.fields[field].ty)));
        links
    }

    fn admit(&mut self, proposition: &Proposition, place: &Place) -> Result<(), Error> {
        let Task { code, shapes, starts, .. } = self.task;
        let kinds: Vec<_> =
            proposition.terms().iter().map(|term| self.admit_term(term, place)).try_collect()?;
        let (has_number, has_reference) =
            (kinds.contains(&Some(false)), kinds.contains(&Some(true)));
        if has_number && (has_reference || !matches!(proposition, Proposition::Equal(..))) {
            return Err(Error::invalid("this proposition has a number where it needs a reference"));
        }
        let mut followed = None;
        match proposition {
            Proposition::Terminated | Proposition::Equal(..) => {}
            Proposition::Reaches(_, None) => followed = Some(self.links()),
            Proposition::Reaches(_, Some(names)) => {
                let fields = followed.insert(FixedBitSet::with_capacity(code.fields.len()));
                names.iter().try_for_each(|name| {
                    self.fields_called(name).map(|found| fields.extend(found))
                })?;
            }
            Proposition::Language(name) => {
                let Some(grammar) =
                    shapes.grammar.as_ref().filter(|grammar| grammar.nonterminal(name).is_some())
                else {
                    return Err(Error::invalid(format!(
                        "the grammar has no nonterminal `{name}` that derives a heap"
                    )));
                };
                followed = Some(self.links());
                if self.membership.is_none() {
                    self.membership = Some(Membership::new(shapes, grammar)?);
                }
            }
            _ if starts
                .iter()
                .all(|start| start.memory.objects.is_empty() && start.memory.edges.is_empty()) =>
            {
                return Err(Error::invalid(
                    "this proposition is about each object of the start heap, which has none",
                ));
            }
            Proposition::Visited(_) => self.marks = self.marks.max(Marks::Object),
            Proposition::SameNeighbours => self.marks = Marks::Neighbours,
        }
        followed.iter().for_each(|fields| self.fields.union_with(fields));
        self.paths.push(followed.map(|fields| Paths::new(code, shapes, fields)));
        Ok(())
    }

    /// Whether it is a reference, if that is known.
    fn admit_term(&mut self, term: &Term, place: &Place) -> Result<Option<bool>, Error> {
        let Term::Path(name, path) = term else { return Ok(Some(*term == Term::Null)) };
        let Task { code, scope, starts, .. } = self.task;
        let entry = &scope.entry;
        let mut types = Vec::from_iter(
            entry.locals.iter().filter(|local| local.name == *name).map(|local| local.ty),
        );
        if name == RETURN {
            types.push(
                Some(entry.result)
                    .filter(|&ty| ty != Type::Primitive(b'V'))
                    .ok_or_else(|| Error::invalid(format!("`{}` returns nothing", entry.name)))?,
            );
        } else if starts.iter().all(|start| start.ghosts.iter().any(|own| own.0 == *name)) {
            self.ghosts.extend((!self.ghosts.contains(name)).then(|| name.clone()));
        } else if types.is_empty() {
            let is_elsewhere = code.methods.iter().any(|own| {
                own.class == entry.class && own.locals.iter().any(|local| local.name == *name)
            });
            if !(is_elsewhere && self.ltl.is_some_and(|ltl| ltl.is_attestors)) {
                return Err(self.no_variable(name));
            }
            self.strangers.push((name.clone(), place.clone()));
        }
        for name in path {
            let is_related = |owner: u32| {
                let related = |ty: &Type| matches!(*ty, Type::Class(class) if [[class, owner], [owner, class]].iter().any(|&[a, b]| code.is_instance(a, b) != Some(false)));
                types.is_empty() || types.iter().any(related)
            };
            let mut fields = self.fields_called(name)?;
            fields.retain(|&field| is_related(code.fields[field].class));
            if fields.is_empty() {
                return Err(Error::invalid(format!(
                    "what stands before `.{name}` has no such field"
                )));
            }
            types = fields.iter().map(|&field| code.fields[field].ty).collect();
            self.fields.extend(fields);
        }
        if types.iter().any(|ty| matches!(ty, Type::Primitive(b'F' | b'D'))) {
            return Err(Error::unsupported("a proposition cannot compare floating-point numbers"));
        }
        Ok(types.iter().map(|ty| ty.is_reference()).all_equal_value().ok())
    }

    pub fn no_variable(&self, name: &str) -> Error {
        let (entry, ghosts) =
            (&self.task.scope.entry, self.task.starts[0].ghosts.iter().map(|own| &own.0));
        let all = entry.locals.iter().map(|local| &local.name).chain(ghosts).unique().collect_vec();
        let hint = if all.is_empty() {
            "a class has their names only after `javac -g`".to_owned()
        } else {
            format!("they are {}", listed(all.iter()))
        };
        Error::invalid(format!(
            "`{name}` is no variable of `{}` or of the start heap; {hint}",
            entry.name
        ))
    }

    /// The letter of a state in which nothing is known.
    pub(super) fn blank(&self, is_concrete: bool) -> Letter {
        Letter([if is_concrete { 0 } else { self.all() }; 2])
    }

    fn all(&self) -> u32 {
        ((1u64 << self.propositions().len()) - 1) as u32
    }

    pub(super) fn is_definite(&self, Letter([no, yes]): Letter) -> bool {
        no ^ yes == self.all()
    }

    /// The machine is before a step of the analysed method, or has left it.
    pub(super) fn letter(
        &self,
        look: &mut Look,
        machine: &mut Machine,
    ) -> Result<Letter, Interruption> {
        let mut letter = Letter::default();
        for (number, (proposition, _)) in self.propositions().iter().enumerate() {
            match self.holds(look, machine, proposition, self.paths[number].as_ref())? {
                Some(holds) => letter.0[usize::from(holds)] |= 1 << number,
                None if look.stepper.world.precision.is_concrete => {}
                None => letter.0 = letter.0.map(|bits| bits | 1 << number),
            }
        }
        Ok(letter)
    }

    fn holds(
        &self,
        look: &mut Look,
        machine: &mut Machine,
        proposition: &Proposition,
        paths: Option<&Paths>,
    ) -> Result<Option<bool>, Interruption> {
        let mut values = [Value::Absent; 2];
        for (value, term) in values.iter_mut().zip(proposition.terms()) {
            *value = self.value(look, machine, term).map_err(Interruption::Step)?;
            if *value == Value::Absent {
                return Ok(Some(false));
            }
            look.stepper.want(Use::Tested, *value);
        }
        let ([a, b], code, memory) = (values, self.task.code, &machine.memory);
        let marks = &machine.roots[self.task.scope.statics.len() + self.ghosts.len()..];
        let any_is_marked = |values: &mut dyn Iterator<Item = Value>| {
            values
                .map(|value| same(code, memory, value, marks[0]))
                .max_by_key(|found| found.map_or(1, |is| 2 * u8::from(is)))
                .unwrap_or(Some(false))
        };
        Ok(match (proposition, paths) {
            (Proposition::Terminated, _) => Some(look.has_left),
            (Proposition::Equal(_, wanted), _) => match (a, b) {
                (Value::Any(_), _) | (_, Value::Any(_)) => None,
                (Value::Int(_) | Value::Range(..), _) => {
                    look.stepper.decide(Comparison::Equal, a, b)
                }
                _ => same(code, memory, a, b),
            }
            .map(|are_equal| are_equal == *wanted),
            (Proposition::Visited(Some(_)), _) => any_is_marked(&mut [a].into_iter()),
            (Proposition::Visited(None), _) => {
                any_is_marked(&mut self.references(look, machine).into_iter())
            }
            (Proposition::SameNeighbours, _) => {
                let Value::Object(marked) = marks[0] else { return Ok(None) };
                let pairs = memory
                    .slots(marked)
                    .iter()
                    .zip(&marks[1..])
                    .filter(|own| *own.1 != Value::Absent);
                let is_kept = |(&now, &then): (&Value, &Value)| {
                    End::of(now)
                        .map(|_| now == then)
                        .or(matches!(now, Value::Int(_)).then_some(false))
                };
                pairs
                    .map(is_kept)
                    .min_by_key(|found| found.map_or(1, |is| 2 * u8::from(is)))
                    .unwrap_or(Some(true))
            }
            (Proposition::Reaches(..), Some(paths)) => {
                End::of(a).zip(End::of(b)).and_then(|(from, to)| paths.leads(memory, from, to))
            }
            (Proposition::Language(name), Some(paths)) => {
                self.is_in_language(look, machine, name, paths).map_err(Interruption::Spent)?
            }
            _ => None,
        })
    }

    /// `Absent` if it has none: out of scope, or a field of `null`.
    fn value(&self, look: &mut Look, machine: &mut Machine, term: &Term) -> Result<Value, Step> {
        let (name, path) = match term {
            Term::Null => return Ok(Value::Null),
            Term::Number(number) => return Ok(Value::Int(*number)),
            Term::Path(name, path) => (name, path),
        };
        let Task { code, scope, .. } = self.task;
        let mut value = match self.ghosts.iter().position(|ghost| ghost == name) {
            _ if look.has_left => {
                if name == RETURN && !machine.is_throwing {
                    machine.result
                } else {
                    Value::Absent
                }
            }
            Some(ghost) => machine.roots[scope.statics.len() + ghost],
            None => {
                let local =
                    scope.entry.locals_at(machine.frames[0].at).find(|local| local.name == *name);
                local.map_or(Value::Absent, |local| machine.registers[local.register as usize])
            }
        };
        for name in path {
            value = match value {
                Value::Object(object) => {
                    let Some(field) = code.field_called(machine.memory.class(object), name) else {
                        return Ok(Value::Absent);
                    };
                    let slot = look.stepper.expose(machine, object, field)?;
                    Some(machine.memory.slots(object)[slot])
                        .filter(|&value| value != Value::Absent)
                        .unwrap_or(Value::ANY)
                }
                _ => value.origin().map_or(Value::Absent, Value::Any),
            };
        }
        Ok(value)
    }

    /// The values of the variables in scope that are references, or what was returned.
    fn references(&self, look: &mut Look, machine: &Machine) -> Vec<Value> {
        let entry = &self.task.scope.entry;
        let locals = entry
            .locals_at(machine.frames[0].at)
            .filter(|local| local.ty.is_reference() && !look.has_left);
        let mut found =
            Vec::from_iter(locals.map(|local| machine.registers[local.register as usize]));
        found.extend(
            (look.has_left && !machine.is_throwing && entry.result.is_reference())
                .then_some(machine.result),
        );
        found.iter().for_each(|&value| look.stepper.want(Use::Tested, value));
        found
    }

    fn is_in_language(
        &self,
        look: &mut Look,
        machine: &Machine,
        name: &str,
        paths: &Paths,
    ) -> Result<Option<bool>, Spent> {
        let Task { code, scope, shapes, selectors, .. } = self.task;
        let keep = |memory: &mut crate::heaps::java::machine::Memory, fields: &FixedBitSet| {
            for (object, class) in memory.present().collect_vec() {
                let is_kept = |slot: usize| {
                    code.class(class)
                        .layout
                        .get(slot)
                        .is_some_and(|&field| fields.contains(field as usize))
                };
                memory
                    .slots_mut(object)
                    .iter_mut()
                    .enumerate()
                    .filter(|own| !is_kept(own.0))
                    .for_each(|own| *own.1 = Value::Absent);
            }
        };
        let mut memory = machine.memory.clone();
        if !look.stepper.world.keeps_garbage {
            let statics = scope
                .statics
                .iter()
                .zip(&machine.roots)
                .filter(|own| paths.fields.contains(*own.0 as usize));
            let mut roots = self.references(look, machine);
            roots.extend(statics.map(|own| *own.1));
            keep(&mut memory, &paths.fields);
            let mut walk = Walk::default();
            walk.start(&memory, shapes);
            walk.go_from(&memory, roots.iter().copied());
            walk.sweep(&mut memory);
            let ends = Vec::from_iter(roots.iter().filter_map(|&root| End::of(root)));
            if roots.iter().chain(&memory.slots).any(|value| value.origin().is_some())
                || !paths.covers(&memory, &ends)
            {
                return Ok(None);
            }
        }
        keep(&mut memory, selectors);
        let nonterminal = shapes.grammar.as_ref().and_then(|grammar| grammar.nonterminal(name));
        let Some((membership, nonterminal)) = self.membership.as_ref().zip(nonterminal) else {
            return Ok(None);
        };
        membership.holds(look.folder, &memory, nonterminal as u32, look.budget)
    }
}

/// What it takes to look at a machine.
pub(super) struct Look<'a, 'b> {
    pub stepper: &'a mut Stepper<'b>,
    pub folder: &'a mut Folder,
    pub budget: &'a mut Budget,
    pub has_left: bool,
}

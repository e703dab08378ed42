//! The method to run, and the heaps to run it on.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::code::{Choice, Code, Flow, Instruction, Method, Op, Operand, Type, Value, known};
use super::driver::Driver;
use super::entry::Entry;
use super::machine::{ENTRY, End, Machine, Memory, Precision, Scope};
use super::shapes::{Binder, Prepared, Shapes};
use super::{AnalyzeOptions, JavaProgram};
use crate::base::{Budget, Name, sounds_null};
use crate::kernel::graph::NONE;
use crate::{Error, Heap};

/// A start heap.
#[derive(Clone, Default)]
pub(super) struct Start {
    /// Which of the given ones it is a case of.
    pub number: usize,
    pub memory: Memory,
    /// The first registers. The prologue fills those that are absent.
    pub arguments: Vec<Value>,
    /// Its other variables, which only a formula can use.
    pub ghosts: Vec<(Name, Value)>,
}

pub(super) struct Task<'a> {
    pub code: &'a Code,
    pub scope: Scope<'a>,
    /// That of the method, if no formula keeps a variable alive.
    pub flow: Flow,
    pub binder: Binder<'a>,
    /// Those of the given grammar.
    pub shapes: Shapes,
    /// What the method is, if it stands for the users of a class.
    pub driver: Option<Driver>,
    pub starts: Vec<Start>,
    /// The classes and the fields that the grammar or a start heap names.
    pub classes: Vec<u32>,
    pub selectors: FixedBitSet,
}

/// A parameter, or the receiver.
struct Parameter {
    /// As the source has it, if that is known, and as Attestor does.
    names: Vec<String>,
    ty: Type,
    register: u32,
}

impl<'a> Task<'a> {
    pub fn new(
        program: &'a JavaProgram,
        options: &AnalyzeOptions,
        prepared: Option<&Prepared>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let code = &*program.code;
        let Entry { method, driver, focus } = Entry::find(program, options)?;
        let (class, method) = (method.class, &method);
        let grammar = prepared.map(|prepared| &prepared.grammar);
        let bodies = grammar.iter().flat_map(|grammar| grammar.rules()).map(|rule| &rule.body);
        let heaps = Vec::from_iter(bodies.chain(&options.starts));
        let binder = Binder::new(code, &heaps)?;
        let shapes = prepared
            .map(|prepared| Shapes::new(&prepared.grammar, &binder, code, budget))
            .transpose()?
            .unwrap_or_default();
        let mut selectors = FixedBitSet::with_capacity(code.fields.len());
        selectors
            .extend(heaps.iter().flat_map(|heap| binder.fields(heap)).map(|field| field as usize));

        let (parameters, empty) = (parameters(method), [Heap::default()]);
        let mut starts = Vec::new();
        for (number, heap) in
            if options.starts.is_empty() { &empty[..] } else { &options.starts }.iter().enumerate()
        {
            let template =
                binder.template(heap, heap.variables.iter().map(|own| own.target), grammar)?;
            for variant in shapes.variants(template, &[])? {
                let variables = heap
                    .variables
                    .iter()
                    .map(|own| own.name.clone())
                    .zip(variant.pins.iter().copied().map(End::value));
                starts.push(Start {
                    number,
                    ..start(code, method, &parameters, variant.memory, variables.collect())?
                });
            }
        }
        let used = options
            .starts
            .iter()
            .flat_map(|heap| &heap.nodes)
            .filter_map(|node| binder.class(&node.ty));
        let classes =
            used.chain([class]).unique().filter_map(|class| code.class(class).initialiser);
        let mut scope =
            Scope::new(code, method.with_prologue(prologue(classes, &parameters, &starts)?));
        scope.focus = focus;
        if let Some(focus) = focus.filter(|&focus| !scope.has(focus)) {
            let own = &code.methods[focus as usize];
            start(code, own, &self::parameters(own), Memory::default(), Vec::new())?;
        }
        let flow = Flow::new(&scope.entry, |_| false);
        Ok(Self {
            code,
            scope,
            flow,
            shapes,
            starts,
            classes: binder.classes().collect(),
            selectors,
            binder,
            driver,
        })
    }

    /// A machine that is about to run the method. Its roots are the static fields, and then these ghosts.
    pub fn machine(&self, start: &Start, precision: &Precision, ghosts: &[Name]) -> Machine {
        let mut machine = Machine { memory: start.memory.clone(), ..Machine::default() };
        machine.enter(&self.scope, ENTRY, &start.arguments);
        // As a stored state has it, so that a replay stops where the search has.
        machine.has_arrived = false;
        let first = |&field: &u32| {
            if precision.tracks(field) { self.code.field(field).first } else { Value::Absent }
        };
        machine.roots.extend(self.scope.statics.iter().map(first));
        machine.roots.extend(
            ghosts
                .iter()
                .filter_map(|name| Some(start.ghosts.iter().find(|own| own.0 == *name)?.1)),
        );
        machine
    }
}

fn parameters(method: &Method) -> Vec<Parameter> {
    let receiver = (!method.is_static).then(|| (Type::Class(method.class), "this".to_owned()));
    let others =
        method.parameters.iter().enumerate().map(|(at, &ty)| (ty, format!("parameter{at}")));
    let mut next = 0;
    let parameter = |(ty, name): (Type, String)| {
        let register = next;
        next += 1 + u32::from(ty.is_wide());
        let own = method
            .locals_at(0)
            .find(|local| local.register == register)
            .map(|local| local.name.to_string());
        Parameter {
            names: own.into_iter().chain([name.clone(), format!("@{name}:")]).collect(),
            ty,
            register,
        }
    };
    receiver.into_iter().chain(others).map(parameter).collect()
}

fn start(
    code: &Code,
    method: &Method,
    parameters: &[Parameter],
    memory: Memory,
    mut variables: Vec<(Name, Value)>,
) -> Result<Start, Error> {
    let mut arguments =
        vec![Value::Absent; parameters.last().map_or(0, |last| last.register as usize + 1)];
    for Parameter { names, ty, register } in parameters {
        let given = Vec::from_iter(
            variables
                .extract_if(.., |own| names.iter().any(|name| *name == own.0))
                .map(|own| own.1)
                .dedup(),
        );
        let name = &names[0];
        let message = match (*ty, &given[..]) {
            (Type::Primitive(_) | Type::Class(known::STRINGS), []) => continue,
            (Type::Class(_), []) => format!(
                "`{}` needs a start heap that says what `{name}` points to, as in --initial '@{name}=a L(a,null)'",
                method.name
            ),
            (Type::Class(_), [Value::Null]) if name == "this" => {
                "`this` cannot be `null`".to_owned()
            }
            (Type::Class(class), &[value @ Value::Object(object)])
                if code.is_instance(memory.class(object), class) != Some(false) =>
            {
                arguments[*register as usize] = value;
                continue;
            }
            (Type::Class(_), &[value @ Value::Null])
            | (Type::Primitive(b'I' | b'J' | b'S' | b'B'), &[value @ Value::Int(_)])
            | (Type::Primitive(b'Z'), &[value @ Value::Int(0 | 1)]) => {
                arguments[*register as usize] = value;
                continue;
            }
            (_, [_]) => format!("the start heap gives `{name}` a value of another type"),
            _ => format!("the start heap gives `{name}` two values"),
        };
        return Err(Error::invalid(message));
    }
    variables.retain(|(name, _)| {
        !sounds_null(name) && !["0", "1", "-1", "true", "false"].contains(&&**name)
    });
    let is_taken = |name: &Name| {
        name.starts_with('@') || method.locals.iter().any(|local| local.name == *name)
    };
    if let Some((name, _)) = variables.iter().find(|own| is_taken(&own.0)) {
        return Err(Error::invalid(format!(
            "the start heap sets `{name}`, which is no parameter of `{}`",
            method.name
        )));
    }
    Ok(Start { number: 0, memory, arguments, ghosts: variables })
}

/// Initialises classes, chooses the arguments that no start heap gives, and takes one step for each parameter.
fn prologue(
    initialisers: impl Iterator<Item = u32>,
    parameters: &[Parameter],
    starts: &[Start],
) -> Result<Vec<Instruction>, Error> {
    let idle = Instruction::new(Op::Move, NONE, &[Operand::Constant(Value::Absent)]);
    let mut code = vec![idle.clone()];
    code.extend(initialisers.map(|method| Instruction::new(Op::Call(method), NONE, &[])));
    for Parameter { names, ty, register } in parameters {
        match (
            starts
                .iter()
                .map(|start| start.arguments[*register as usize] == Value::Absent)
                .all_equal_value(),
            *ty,
        ) {
            (Ok(true), Type::Primitive(letter)) => {
                code.push(Instruction::new(Op::Choose(Choice::Argument(letter)), *register, &[]))
            }
            (Ok(true), Type::Class(class)) => {
                let inputs =
                    [Operand::Register(*register), Operand::Constant(Value::Opaque(known::STRING))];
                code.push(Instruction::new(Op::Choose(Choice::Length), *register, &[]));
                code.push(Instruction::new(Op::NewArray(class), *register, &inputs));
            }
            (Ok(false), _) => {}
            (Err(_), _) => {
                return Err(Error::invalid(format!(
                    "only some of the start heaps give `{}`",
                    names[0]
                )));
            }
        }
    }
    code.extend(parameters.iter().map(|_| Instruction { starts_step: true, ..idle.clone() }));
    Ok(code)
}

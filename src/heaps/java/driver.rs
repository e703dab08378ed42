//! A method that stands for the users of a class: it makes one object, and calls its public methods in any order.

use itertools::Itertools;

use super::code::{
    Access, Choice, Code, Comparison, Handler, Instruction, Local, Method, Op, Operand, Type,
    Value, known,
};
use crate::Error;
use crate::kernel::graph::NONE;

/// What an `Integer` can be passed as.
const ELEMENTS: [&str; 4] =
    ["java/lang/Object", "java/lang/Comparable", "java/lang/Number", "java/lang/Integer"];
const THIS: Operand = Operand::Register(0);
/// The registers for a choice and for an exception. Those of the arguments follow.
const CHOSEN: u32 = 1;
const CAUGHT: u32 = 2;

pub(super) struct Driver {
    pub class: u32,
    pub constructors: Vec<u32>,
    pub methods: Vec<u32>,
    /// The methods and constructors for whose parameters it has no arguments.
    pub left_out: Vec<u32>,
}

/// The letter of the number that is chosen for a parameter, or `None` for any string.
pub(super) fn letter(code: &Code, ty: Type) -> Result<Option<u8>, ()> {
    match ty {
        Type::Primitive(letter) => Ok(Some(letter)),
        Type::Class(known::STRING) => Ok(None),
        Type::Class(class) if ELEMENTS.contains(&&*code.class(class).name) => Ok(Some(b'I')),
        Type::Class(_) => Err(()),
    }
}

impl Driver {
    /// If a class has no public method or no public constructor, those count that are not private.
    pub fn new(code: &Code, class: u32) -> Result<Self, Error> {
        let own = code.class(class);
        let chain = std::iter::successors(Some(class), |&class| code.class(class).parent);
        let owners = Vec::from_iter(chain.chain(own.ancestors.iter().copied()).unique());
        let declared = owners.iter().flat_map(|&owner| {
            (0..)
                .zip(&code.methods)
                .filter(move |own| own.1.is_given && own.1.class == owner && !own.1.is_static)
        });
        let callable = declared
            .unique_by(|own| (&own.1.name, &own.1.descriptor))
            .filter(|own| own.1.access > Access::Hidden);
        let (constructors, methods): (Vec<_>, Vec<_>) =
            callable.partition(|own| own.1.name == "<init>");
        let constructors = constructors.into_iter().filter(|own| own.1.class == class).collect();
        let mut left_out = Vec::new();
        let [constructors, methods] = [constructors, methods].map(|all: Vec<(u32, &Method)>| {
            let open = all.into_iter().max_set_by_key(|own| own.1.access).into_iter();
            let (taken, others): (Vec<_>, Vec<_>) =
                open.partition(|own| own.1.parameters.iter().all(|&ty| letter(code, ty).is_ok()));
            left_out.extend(others.into_iter().map(|own| own.0));
            Vec::from_iter(taken.into_iter().map(|own| own.0))
        });
        let lack = match () {
            () if own.is_abstract => "it is abstract",
            () if constructors.is_empty() => {
                "no constructor takes only numbers, strings and elements"
            }
            () if methods.is_empty() => {
                "none of its methods takes only numbers, strings and elements"
            }
            () => return Ok(Self { class, constructors, methods, left_out }),
        };
        Err(Error::invalid(format!(
            "`{}` has no `main`, and its methods cannot be tried in turn, as {lack}; choose one with --method, or write a `main`",
            own.full_name()
        )))
    }

    pub fn method(&self, code: &Code) -> Method {
        let (mut body, mut registers, mut ends) =
            (vec![Instruction::new(Op::New(self.class), 0, &[])], CAUGHT + 1, Vec::new());
        let mut offer = |body: &mut Vec<Instruction>, method: u32, next: u32| {
            body.push(Instruction::new(Op::Choose(Choice::Call(b'Z')), CHOSEN, &[]));
            let (branch, mut inputs) = (body.len(), vec![THIS]);
            body.push(Instruction::new(
                Op::Branch(Comparison::Equal),
                NONE,
                &[Operand::Register(CHOSEN), Operand::Constant(Value::Int(0))],
            ));
            for (&ty, register) in code.methods[method as usize].parameters.iter().zip(CAUGHT + 1..)
            {
                let Ok(Some(letter)) = letter(code, ty) else {
                    inputs.push(Operand::Constant(Value::Opaque(known::STRING)));
                    continue;
                };
                registers = registers.max(register + 1);
                body.push(Instruction::new(Op::Choose(Choice::Call(letter)), register, &[]));
                body.extend(ty.is_reference().then(|| {
                    Instruction::new(
                        Op::Box(known::INTEGER),
                        register,
                        &[Operand::Register(register)],
                    )
                }));
                inputs.extend(
                    [Operand::Register(register)]
                        .into_iter()
                        .chain(ty.is_wide().then_some(Operand::Constant(Value::Absent))),
                );
            }
            body.push(Instruction {
                starts_step: true,
                ..Instruction::new(Op::Call(method), NONE, &inputs)
            });
            body.push(Instruction { target: next, ..Instruction::new(Op::Jump, NONE, &[]) });
            body[branch].target = body.len() as u32;
        };
        for &constructor in &self.constructors {
            offer(&mut body, constructor, NONE);
            ends.push(body.len() - 1);
        }
        body.push(Instruction::new(Op::Discard, NONE, &[]));
        let head = body.len() as u32;
        ends.into_iter().for_each(|end| body[end].target = head);
        self.methods.iter().for_each(|&method| offer(&mut body, method, head));
        body.push(Instruction::new(Op::Return, NONE, &[Operand::Constant(Value::Absent)]));
        // A user may catch any other exception, and go on.
        let end = body.len() as u32;
        body.push(Instruction::new(Op::Throw, NONE, &[Operand::Register(CAUGHT)]));
        let handlers =
            [(known::NULL_POINTER, end), (known::ASSERTION, end), (known::THROWABLE, head)];
        Method {
            class: self.class,
            name: "between calls".into(),
            is_given: true,
            is_static: true,
            registers,
            caught: CAUGHT,
            code: body,
            handlers: handlers
                .map(|(class, target)| Handler { covers: head..end, class, target })
                .into(),
            locals: vec![Local {
                name: "this".into(),
                ty: Type::Class(self.class),
                register: 0,
                scope: 1..end,
            }],
            ..Method::default()
        }
    }

    /// The methods that a run has called, each with its numbers, given all that it has chosen.
    pub fn calls(&self, code: &Code, chosen: Vec<i64>) -> Vec<(u32, Vec<i64>)> {
        let (mut chosen, mut calls) = (chosen.into_iter(), Vec::new());
        for offered in [&self.constructors].into_iter().chain(std::iter::repeat(&self.methods)) {
            let Some(&method) = offered.iter().find(|_| chosen.next() == Some(1)) else { break };
            let numbers = code.methods[method as usize]
                .parameters
                .iter()
                .filter(|&&ty| letter(code, ty) != Ok(None));
            calls.push((method, chosen.by_ref().take(numbers.count()).collect()));
        }
        calls
    }
}

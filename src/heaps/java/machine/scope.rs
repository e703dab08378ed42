//! The part of a program that one method can run, and what is known of its methods beforehand.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::heaps::java::code::{Code, Flow, Method, Op, Operand, Value};
use crate::kernel::graph::NONE;

/// The number of the analysed method with its prologue. A recursive call runs it without.
pub(crate) const ENTRY: u32 = u32::MAX;
/// A method with no loop runs within its caller's step if it has at most so many instructions, with those that it calls.
const SHORT: usize = 200;

#[derive(Default)]
struct Facts {
    flow: Flow,
    /// The static fields that it or its callees use, by their places.
    statics: FixedBitSet,
    /// The fields of objects that they use.
    fields: FixedBitSet,
    recursion: Option<u32>,
    size: usize,
}

pub(crate) struct Scope<'a> {
    code: &'a Code,
    pub entry: Method,
    /// The method that the built-in property is about, if the entry is only a caller of it.
    pub focus: Option<u32>,
    facts: Vec<Facts>,
    /// The static fields in use. A machine has their values in this order.
    pub statics: Vec<u32>,
    places: Vec<u32>,
    /// The numbers that the code names, in order.
    pub constants: Vec<i64>,
}

impl<'a> Scope<'a> {
    pub fn new(code: &'a Code, entry: Method) -> Self {
        let facts = code.methods.iter().map(|_| Facts::default()).collect();
        let places = vec![NONE; code.fields.len()];
        let mut this = Self {
            code,
            entry,
            focus: None,
            facts,
            statics: Vec::new(),
            places,
            constants: Vec::new(),
        };
        let (mut methods, mut calls) = (IndexSet::from([ENTRY]), IndexSet::new());
        let (mut statics, mut constants, mut caller) = (IndexSet::new(), Vec::new(), 0);
        while let Some(&method) = methods.get_index(caller) {
            for instruction in &this.method(method).code {
                let mut call =
                    |callee| calls.insert((caller as u32, methods.insert_full(callee).0 as u32));
                match instruction.op {
                    Op::Call(callee) => _ = call(callee),
                    Op::CallVirtual(site) => {
                        code.dispatches[site as usize].iter().for_each(|own| _ = call(own.1))
                    }
                    Op::LoadStatic(field) | Op::StoreStatic(field) => _ = statics.insert(field),
                    _ => {}
                }
                constants.extend(instruction.inputs.iter().filter_map(|input| match input {
                    Operand::Constant(Value::Int(number)) => Some(*number),
                    _ => None,
                }));
            }
            caller += 1;
        }
        constants.sort_unstable();
        constants.dedup();
        (this.statics, this.constants) = (statics.into_iter().collect(), constants);
        (0..).zip(&this.statics).for_each(|(place, &field)| this.places[field as usize] = place);
        let graph = DiGraph::<(), ()>::from_edges(calls);
        // Callees come before their callers.
        for group in kosaraju_scc(&graph).into_iter().filter(|group| group[0].index() != 0) {
            let members = || group.iter().map(|node| methods[node.index()]);
            let callees = group.iter().flat_map(|&node| graph.neighbors(node));
            let (mut statics, mut size) = (FixedBitSet::with_capacity(this.statics.len()), 0);
            let (mut fields, mut is_recursive) =
                (FixedBitSet::with_capacity(code.fields.len()), false);
            for callee in callees {
                let facts = &this.facts[methods[callee.index()] as usize];
                statics.union_with(&facts.statics);
                fields.union_with(&facts.fields);
                is_recursive |= group.contains(&callee);
                size = size.max(if group.contains(&callee) {
                    SHORT
                } else {
                    facts.size * usize::from(facts.size <= SHORT)
                });
            }
            for instruction in members().flat_map(|method| &this.method(method).code) {
                match instruction.op {
                    Op::LoadStatic(field) | Op::StoreStatic(field) => {
                        statics.insert(this.place(field))
                    }
                    Op::Load(field) | Op::Store(field) => fields.insert(field as usize),
                    _ => {}
                }
            }
            for method in members() {
                let own = this.method(method);
                let calls = own
                    .code
                    .iter()
                    .filter(|own| matches!(own.op, Op::Call(_) | Op::CallVirtual(_)))
                    .count();
                let flow = Flow::new(own, |_| false);
                let size =
                    own.code.len() + calls * size + if flow.heads.is_clear() { 0 } else { SHORT };
                let (statics, fields) = (statics.clone(), fields.clone());
                this.facts[method as usize] = Facts {
                    flow,
                    statics,
                    fields,
                    recursion: members().min().filter(|_| is_recursive),
                    size,
                };
            }
        }
        this
    }

    #[inline]
    pub fn method(&self, number: u32) -> &Method {
        self.code.methods.get(number as usize).unwrap_or(&self.entry)
    }

    pub fn flow(&self, method: u32) -> &Flow {
        &self.facts[method as usize].flow
    }

    /// Whether a call of it is worth no summary.
    pub fn is_short(&self, method: u32) -> bool {
        self.facts[method as usize].size <= SHORT
    }

    pub fn uses_static(&self, method: u32, place: usize) -> bool {
        self.facts[method as usize].statics.contains(place)
    }

    pub fn uses_field(&self, method: u32, field: u32) -> bool {
        self.facts[method as usize].fields.contains(field as usize)
    }

    /// The first of the methods that may call this one and be called by it.
    pub fn recursion(&self, method: u32) -> Option<u32> {
        self.facts.get(method as usize)?.recursion
    }

    /// Whether the code names the least or the greatest `int`. Only those decide a comparison with any number.
    pub fn has_extreme(&self) -> bool {
        [i32::MIN, i32::MAX].iter().any(|&own| self.constants.binary_search(&own.into()).is_ok())
    }

    /// Whether the entry may lead to a call of it.
    pub fn has(&self, method: u32) -> bool {
        self.facts[method as usize].size > 0
    }

    pub fn place(&self, field: u32) -> usize {
        self.places[field as usize] as usize
    }
}

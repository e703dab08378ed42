//! Unfolds a user's heap.

use std::time::Duration;

use super::bounds;
use super::cases::{self, Cases};
use super::set::HeapSet;
use crate::base::Budget;
use crate::{Error, ErrorKind, Grammar, Heap, Rule};

/// How [`Grammar::unfold`] unfolds.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct UnfoldOptions {
    goal: Goal,
    timeout: Option<Duration>,
}

#[derive(Clone, Debug, Default)]
enum Goal {
    #[default]
    OneStep,
    At(String),
    UpTo(usize),
}

impl UnfoldOptions {
    /// One step: each nonterminal edge by each of its rules. No timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Instead, a complete split into cases that show all selectors of one node. That is the node
    /// of this name, or else that of this variable, which may be written with its `@`.
    pub fn at(self, node: &str) -> Self {
        Self { goal: Goal::At(node.to_owned()), ..self }
    }

    /// Instead, all concrete heaps with at most so many selectors, the smallest first.
    pub fn up_to(self, selectors: usize) -> Self {
        Self { goal: Goal::UpTo(selectors), ..self }
    }

    /// When to stop with the heaps found so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// The result of [`Grammar::unfold`].
#[derive(Clone, Debug)]
pub struct Unfolded {
    heaps: Vec<Heap>,
    grammar: Grammar,
    /// The first new rule, if the normal form was taken.
    first_new: Option<usize>,
    stopped: Option<Error>,
}

impl Unfolded {
    /// The heaps found, no two of them isomorphic.
    pub fn heaps(&self) -> &[Heap] {
        &self.heaps
    }

    /// The grammar that the heaps are over: the given one, with any new rules.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// Whether the rules as written could not expose the node, so that their normal form did.
    pub fn took_normal_form(&self) -> bool {
        self.first_new.is_some()
    }

    /// The rules of the nonterminals that the heaps need and the given grammar lacks.
    pub fn new_rules(&self) -> &[Rule] {
        self.first_new.map_or(&[], |first| &self.grammar.rules()[first..])
    }

    /// Why there may be more heaps, if there may.
    pub fn incomplete(&self) -> Option<&str> {
        self.stopped.as_ref().map(Error::message)
    }
}

impl Grammar {
    /// Replaces nonterminal edges of `heap` by right-hand sides. Results that are no heaps are left out.
    ///
    /// ```
    /// use grafold::normal::UnfoldOptions;
    /// use grafold::{Format, Grammar};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> L(a,x) L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let heap = grammar.parse_heap("L(p,null)", Format::Hrg, "heap")?;
    /// let cases = grammar.unfold(&heap, &UnfoldOptions::new().at("p"))?;
    /// let cases: Vec<_> = cases.heaps().iter().map(ToString::to_string).collect();
    /// assert_eq!(cases, ["p.next=null", "p.next=x L(x,null)"]);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `heap` has an edge that is not of this grammar, is past a limit or lacks the node, or if
    /// the cases need a normal form that [`normalize`](Self::normalize) refuses.
    pub fn unfold(&self, heap: &Heap, options: &UnfoldOptions) -> Result<Unfolded, Error> {
        self.admit(heap).map_err(|flaw| flaw.error)?;
        bounds::START_SIZE.check(heap.size())?;
        let heap = &heap.named();
        let mut budget = Budget::with_timeout(options.timeout).with_steps(bounds::UNFOLD_STEPS);
        let (mut heaps, mut extended) = (Vec::new(), None);
        let stopped = match &options.goal {
            Goal::OneStep => self.successors(heap, &mut heaps, &mut budget).err(),
            Goal::UpTo(most) => {
                let stop;
                (heaps, stop) = self.heaps_up_to(heap, *most, &mut budget);
                stop
            }
            Goal::At(name) => match cases::split(self, heap, find_node(heap, name)?, &mut budget) {
                Ok(cases) => {
                    Cases { heaps, extended } = cases;
                    None
                }
                Err(error) if error.kind() == ErrorKind::Limit => Some(error),
                Err(error) => return Err(error),
            },
        };
        Ok(Unfolded {
            heaps: heaps.into_iter().map(Heap::presentable).collect(),
            first_new: extended.is_some().then_some(self.rules().len()),
            grammar: extended.unwrap_or_else(|| self.clone()),
            stopped,
        })
    }

    fn successors(
        &self,
        heap: &Heap,
        found: &mut Vec<Heap>,
        budget: &mut Budget,
    ) -> Result<(), Error> {
        let (rules, mut seen, mut size) = (self.rules_by_head(), HeapSet::default(), 0);
        for (call, edge) in heap.hyperedges.iter().enumerate() {
            for body in rules[self.callee(edge)].iter().map(|&rule| &self.rules()[rule].body) {
                bounds::charge_heap(budget, heap.size() + body.size())?;
                if let Some(next) = heap.replace(call, body).filter(|next| seen.insert(0, next).1) {
                    size += next.size();
                    bounds::KEPT_SIZE.check(size)?;
                    found.push(next);
                }
            }
        }
        Ok(())
    }
}

fn find_node(heap: &Heap, name: &str) -> Result<usize, Error> {
    let variable = name.strip_prefix('@').unwrap_or(name);
    let by_variable = || heap.variables.iter().find(|v| v.name == variable).map(|v| v.target);
    let found = heap.nodes.iter().position(|node| node.name == name).or_else(by_variable);
    found.ok_or_else(|| Error::invalid(format!("the heap has no node and no variable `{name}`")))
}

//! What is known of the graph around a critical pair, and which steps that allows.
//!
//! The pinned nodes may have more edges. So no step may delete them, unless their edges go too. A step is certain only if
//! those edges cannot complete one of its negative conditions, nor make it break a multiplicity.

use itertools::Itertools;

use super::cases::has_twins;
use super::pairs::Pair;
use super::rule::Condition;
use super::symbolic::{Call, Layout, Record, State, Test, resolve};
use super::{Bound, Rule, System};
use crate::base::{Budget, Spent, letter_names};
use crate::kernel::graph::{Bounds, Graph, Host, Item, Morphism, NONE, Node, Route, Search, Stop};
use crate::kernel::rewrite::Move;
use crate::kernel::smt::{Literal, Oracle, Poly};
use crate::rules::symbolic::{All, Facts, Halt, Outside, Prover, Reply, each_case};

/// Some rules of a system, which may join the sides of a pair.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub layout: &'a Layout<'a>,
    pub rules: &'a [usize],
    pub oracle: &'a Oracle<'a>,
}

#[derive(Clone)]
pub(super) struct Setting<'a> {
    pub world: World<'a>,
    pub pair: &'a Pair,
    /// That of the pair, with the parts of its surroundings that are known to be there.
    pub graph: State,
    /// Those that are known not to be.
    pub absent: Vec<Extension<'a>>,
    /// If not, nothing is pinned and there are no surroundings.
    is_open: bool,
}

pub(super) enum Attempt<'a, T> {
    Done(T),
    Fails,
    /// On whether the surroundings have this.
    Depends(Extension<'a>),
}

/// More nodes and edges for the graph of a pair, with which a condition would hold.
#[derive(Clone)]
pub(super) struct Extension<'a> {
    pattern: Graph,
    /// Takes some nodes of the pattern to those of the pair.
    anchors: Morphism,
    /// Those of the pair when the question arose. The other items lie beyond.
    bounds: Bounds,
    condition: &'a Condition,
    /// For each node of the condition, its record then, or the node of the pattern that it is.
    sources: Vec<Result<Record, Node>>,
}

impl<'a> Setting<'a> {
    pub fn new(world: World<'a>, pair: &'a Pair, facts: &mut Facts) -> Self {
        let (System { rules, semantics, schema, .. }, mut host) =
            (world.layout.system, pair.host.clone());
        for node in pair.host.nodes().filter(|&node| !schema.is_carrier(pair.host.color(node))) {
            let deletes = |side: usize| {
                rules[pair.rules[side]].deletes_at(&pair.matches[side], Item::Node(node))
            };
            if semantics.deletes_dangling || !deletes(0) && !deletes(1) {
                host.pin(node);
            }
        }
        let mut graph = State { host, records: Vec::new() };
        world.layout.fill(&mut graph, facts);
        Self { world, pair, graph, absent: Vec::new(), is_open: true }
    }

    pub fn alone(&self) -> Self {
        let mut this = Self { absent: Vec::new(), is_open: false, ..self.clone() };
        this.graph.host.unpin_from(0);
        this
    }

    pub fn without(&self, extension: Extension<'a>) -> Self {
        let mut this = self.clone();
        this.absent.push(extension);
        this
    }

    /// The larger setting, and the cases in which it is possible and the extension passes its test.
    pub fn with(
        &self,
        extension: &Extension,
        facts: &Facts,
        budget: &mut Budget,
    ) -> Result<(Self, Vec<Facts>), Spent> {
        let (World { layout, oracle, .. }, mut facts, mut this) =
            (self.world, facts.clone(), self.clone());
        let images = extension.add_to(&mut this.graph.host, layout.system);
        layout.fill(&mut this.graph, &mut facts);
        let cases = each_case(facts, oracle, budget, |prover| {
            let graph = &mut this.graph.resolved(prover.facts);
            Ok(extension.passes(layout, prover, graph, &images)?
                && this.is_possible(prover, graph)?)
        })?;
        Ok((this, cases.into_iter().filter(|own| own.1 == Some(true)).map(|own| own.0).collect()))
    }

    fn calls(&self) -> [Call<'a>; 2] {
        [0, 1].map(|side| {
            Call::new(
                &self.world.layout.system.rules[self.pair.rules[side]],
                &self.pair.matches[side],
            )
        })
    }

    /// Whether nothing in the graph blocks a first step, breaks a multiplicity, or is known to be absent.
    fn is_possible(&self, prover: &mut Prover, graph: &mut State) -> Reply {
        let (layout, mut all) = (self.world.layout, All::default());
        prover.budget.charge(8 * graph.host.weight())?;
        if layout.system.semantics.is_simple && has_twins(&graph.host) {
            return Ok(false);
        }
        for call in self.calls() {
            if call.rule.is_forbidden(&mut graph.host, call.at, prover.budget, |map, image| {
                !map.covers(image)
            })? || !all.and(layout.is_blocked(prover, graph, call).map(|own| !own))?
            {
                return Ok(false);
            }
        }
        for absent in &self.absent {
            if !all.and(absent.occurs_in(layout, prover, graph).map(|own| !own))? {
                return Ok(false);
            }
        }
        for (outside, total) in prover.facts.outside.clone() {
            let Outside::Degree(subject, bound) = outside else { continue };
            let count = self
                .count(prover, graph, &layout.system.schema.bounds[bound], subject)?
                .unwrap_or(0);
            if !all.and(
                prover.decide(Literal::at_most(&Poly::constant(count), &Poly::variable(total))),
            )? {
                return Ok(false);
            }
        }
        Ok(all.and(layout.is_within_bounds(prover, graph))? && all.end()?)
    }

    pub fn first_steps(&self, prover: &mut Prover) -> Result<Attempt<'a, [Move<State>; 2]>, Halt> {
        let (layout, mut graph) = (self.world.layout, self.graph.clone());
        if !self.is_possible(prover, &mut graph)? {
            return Ok(Attempt::Fails);
        }
        let mut moves = Vec::new();
        for (rule, call) in self.pair.rules.into_iter().zip(self.calls()) {
            let Some(state) = layout.step(prover, &mut graph, rule, call.at)? else {
                return Ok(Attempt::Fails);
            };
            // Edges that go with a node may make room, so what is known is not enough to rule the step out.
            let is_known = self.is_open
                && !(layout.system.semantics.deletes_dangling && call.rule.deletes_nodes());
            if is_known && !self.keeps_bounds(prover, [&graph, &state])? {
                return Ok(Attempt::Fails);
            }
            moves.push(Move { rule, at: call.at.clone(), state });
        }
        for call in self.calls() {
            match self.needs(prover, &mut graph, (call.rule, call.at))? {
                Attempt::Done(()) => {}
                Attempt::Fails => return Ok(Attempt::Fails),
                Attempt::Depends(extension) => return Ok(Attempt::Depends(extension)),
            }
        }
        Ok(moves.try_into().map_or(Attempt::Fails, Attempt::Done))
    }

    /// At a match that the items of `state` allow.
    pub fn later_step(
        &self,
        prover: &mut Prover,
        state: &mut State,
        rule: usize,
        at: &Morphism,
    ) -> Result<Attempt<'a, State>, Halt> {
        let layout = self.world.layout;
        let own = &layout.system.rules[rule];
        let unpins =
            |&item: &Item| matches!(at.image(item), Item::Node(node) if state.host.is_pinned(node));
        if !layout.system.semantics.deletes_dangling && own.deleted.iter().any(unpins) {
            return Ok(Attempt::Fails);
        }
        let Some(next) = layout.step(prover, state, rule, at)? else { return Ok(Attempt::Fails) };
        match self.needs(prover, state, (own, at))? {
            Attempt::Done(()) => {}
            Attempt::Fails => return Ok(Attempt::Fails),
            Attempt::Depends(extension) => return Ok(Attempt::Depends(extension)),
        }
        for forbidden in &own.forbidden {
            if let Some(threat) = self.completion(prover, state, Call::new(own, at), forbidden)? {
                return Ok(Attempt::Depends(threat));
            }
        }
        Ok(if self.keeps_bounds(prover, [state, &next])? {
            Attempt::Done(next)
        } else {
            Attempt::Fails
        })
    }

    /// Whether the positive conditions hold.
    fn needs(
        &self,
        prover: &mut Prover,
        state: &mut State,
        (rule, at): (&'a Rule, &Morphism),
    ) -> Result<Attempt<'a, ()>, Halt> {
        let call = Call::new(rule, at);
        for required in &rule.required {
            if !self.world.layout.occurs(prover, state, call, required)? {
                let completion = self.completion(prover, state, call, required)?;
                return Ok(completion.map_or(Attempt::Fails, Attempt::Depends));
            }
        }
        Ok(Attempt::Done(()))
    }

    /// Surroundings that are possible, and with which a condition of a rule would hold at this match.
    fn completion(
        &self,
        prover: &mut Prover,
        state: &mut State,
        call: Call,
        condition: &'a Condition,
    ) -> Result<Option<Extension<'a>>, Spent> {
        if !self.is_open {
            return Ok(None);
        }
        let (known, schema, mut found) =
            (state.host.bounds(), &self.world.layout.system.schema, None);
        let allows = |host: &Host, map: &Morphism, _, image| {
            let is_open = |node| host.is_pinned(node) || node >= known.nodes;
            match image {
                Item::Edge(edge) if edge >= known.edges && !host.nodes_of(edge).all(is_open) => {
                    false
                }
                Item::Edge(edge) if schema.shares_carrier(host, edge) => false,
                _ => !map.covers(image),
            }
        };
        let (State { host, records }, facts) = (state, &*prover.facts);
        call.rule.search_for(condition).growing().run(
            host,
            call.at.clone(),
            prover.budget,
            allows,
            |host, map, budget| {
                if host.bounds() == known {
                    return Ok(());
                }
                let extension = Extension::new(
                    (host, records),
                    [known, self.graph.host.bounds()],
                    condition,
                    map,
                );
                if self.with(&extension, facts, budget)?.1.is_empty() {
                    return Ok(());
                }
                found = Some(extension);
                Err(Stop::Found)
            },
        )?;
        Ok(found)
    }

    fn count(
        &self,
        prover: &mut Prover,
        state: &State,
        bound: &Bound,
        subject: Node,
    ) -> Result<Option<usize>, Halt> {
        let is_there =
            subject == NONE || state.host.bounds().nodes > subject && state.host.has_node(subject);
        let is_a = |node, color| self.world.layout.is_a(prover, state, node, color);
        if is_there { bound.count(&state.host, subject, is_a) } else { Ok(None) }
    }

    /// Whether a step keeps to the multiplicities, in any surroundings that do.
    fn keeps_bounds(&self, prover: &mut Prover, [before, after]: [&State; 2]) -> Reply {
        for (number, bound) in self.world.layout.system.schema.bounds.iter().enumerate() {
            prover.budget.charge(4 * after.host.weight())?;
            for subject in bound
                .subjects(&after.host)
                .into_iter()
                .filter(|&own| is_touched(bound, own, [before, after]))
            {
                let Some(new) = self.count(prover, after, bound, subject)? else { continue };
                let old = self.count(prover, before, bound, subject)?;
                let least =
                    Some(bound.least).filter(|&own| new < own && old.is_none_or(|old| new < old));
                let most = bound.most.filter(|_| old.is_none_or(|old| new > old));
                if least.is_none() && most.is_none() {
                    continue;
                }
                let total = &Poly::constant(new) + &self.outside(prover, number, subject)?;
                let least = least.map(|own| Literal::at_most(&Poly::constant(own), &total));
                let most = most.map(|own| Literal::at_most(&total, &Poly::constant(own)));
                if !All::of(least.into_iter().chain(most).map(|own| prover.decide(own)))? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// What a bound counts outside the graph of the pair. Its variable is for all that it counts before the first steps.
    fn outside(&self, prover: &mut Prover, number: usize, subject: Node) -> Result<Poly, Halt> {
        let (system, host) = (self.world.layout.system, &self.graph.host);
        if !self.is_open
            || subject != NONE && (subject >= host.bounds().nodes || !host.is_pinned(subject))
        {
            return Ok(Poly::default());
        }
        let bound = &system.schema.bounds[number];
        let inside = self.count(prover, &self.graph, bound, subject)?.unwrap_or(0);
        let (variables, facts) = (prover.facts.variables.len(), &mut *prover.facts);
        let at = || letter_names().nth(subject as usize).map(|node| format!(" at {node}"));
        let name = |_: &Facts, _: &_| {
            format!(
                "the number of {}{}",
                system.counted(bound),
                bound.edges.and_then(|_| at()).unwrap_or_default()
            )
        };
        let total = facts.count_outside(Outside::Degree(subject, number), name);
        if facts.variables.len() > variables {
            facts.model[variables] = inside.max(bound.least).into();
            facts.literals.push(Literal::at_most(&Poly::constant(inside.max(bound.least)), &total));
            facts
                .literals
                .extend(bound.most.map(|most| Literal::at_most(&total, &Poly::constant(most))));
        }
        Ok(&total - &Poly::constant(inside))
    }
}

/// Whether a step makes the subject, or changes any item that a bound may count at it.
fn is_touched(bound: &Bound, subject: Node, [before, after]: [&State; 2]) -> bool {
    let Some(counted) = bound.edges else { return !before.host.nodes().eq(after.host.nodes()) };
    let edges = |host: &Host| {
        host.edges_at(subject).filter(|&own| host.label(own) == counted.label).collect_vec()
    };
    subject >= before.host.bounds().nodes || edges(&before.host) != edges(&after.host)
}

impl<'a> Extension<'a> {
    /// The items of `host` beyond `known`. `map` takes the condition there.
    fn new(
        (host, records): (&Host, &[Record]),
        [known, bounds]: [Bounds; 2],
        condition: &'a Condition,
        map: &Morphism,
    ) -> Self {
        let edges = known.edges..host.bounds().edges;
        let ends = edges.clone().flat_map(|edge| host.nodes_of(edge));
        let nodes =
            indexmap::IndexSet::<_>::from_iter(ends.chain(known.nodes..host.bounds().nodes));
        let (mut pattern, mut anchors) = (Graph::default(), Morphism::default());
        for &node in &nodes {
            pattern.add_node(host.color(node));
            anchors.nodes.push(if node < known.nodes { node } else { NONE });
        }
        let number = |node| nodes.get_index_of(&node).expect("it was listed") as u32;
        edges.for_each(|edge| pattern.add_edge(host.label(edge), host.nodes_of(edge).map(number)));
        let source = |&node: &Node| match node < known.nodes {
            true => Ok(records.get(node as usize).cloned().unwrap_or_default()),
            false => Err(number(node)),
        };
        Self {
            sources: map.nodes.iter().map(source).collect(),
            pattern,
            anchors,
            bounds,
            condition,
        }
    }

    /// Returns the image of each node of the pattern.
    fn add_to(&self, host: &mut Host, system: &System) -> Vec<Node> {
        let mut images = self.anchors.nodes.to_vec();
        for (image, &color) in
            images.iter_mut().zip(self.pattern.colors()).filter(|(i, _)| **i == NONE)
        {
            *image = host.add_node(color, !system.schema.is_carrier(color));
        }
        for (label, nodes) in self.pattern.edges() {
            host.add_edge(label, nodes.iter().map(|&node| images[node as usize]));
        }
        host.forget();
        images
    }

    /// Whether the condition holds where the nodes of the pattern have these images.
    fn passes(
        &self,
        layout: &Layout,
        prover: &mut Prover,
        graph: &State,
        images: &[Node],
    ) -> Reply {
        if !layout.has_records {
            return Ok(true);
        }
        let record = |source: &Result<Record, Node>| {
            let mut own = source
                .clone()
                .unwrap_or_else(|node| graph.records[images[node as usize] as usize].clone());
            resolve(&mut own, prover.facts);
            own
        };
        let records = self.sources.iter().map(record).collect_vec();
        layout.passes(prover, Test::of(self.condition), &records.iter().collect_vec())
    }

    fn occurs_in(&self, layout: &Layout, prover: &mut Prover, graph: &mut State) -> Reply {
        let (route, mut maps) = (Route::new(&self.pattern, []), Vec::new());
        let allows =
            |_: &Host, map: &Morphism, _, image| !self.bounds.contains(image) && !map.covers(image);
        let search = Search::new(&self.pattern, &route).with_kin(layout.kin());
        search.run(&mut graph.host, self.anchors.clone(), prover.budget, allows, |_, map, _| {
            maps.push(map.nodes.clone());
            if layout.has_records { Ok(()) } else { Err(Stop::Found) }
        })?;
        Ok(!All::of(maps.iter().map(|images| Ok(!self.passes(layout, prover, graph, images)?)))?)
    }

    pub fn text(&self, system: &System, host: &Host) -> String {
        let mut larger = host.clone();
        self.add_to(&mut larger, system);
        let (graph, items) =
            (system.alphabet.show(&larger, &[]), larger.bounds().since(host.bounds()));
        let fitting = if self.condition.guards.is_empty() { "" } else { " with such attributes" };
        items.filter_map(|item| graph.item_text(item)).join(" ") + fitting
    }
}

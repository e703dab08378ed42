//! A system as a GROOVE grammar with the same states.
//!
//! An edge that a simple graph cannot have becomes a *hub*: a node with an edge for each tentacle. A rule that GROOVE
//! would match otherwise becomes one injective rule for each way to identify its nodes.

use hashbrown::HashSet;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::aspects::check_name;
use super::write::{Gxl, literal};
use crate::base::{Budget, Name, Namer, limits, listed};
use crate::kernel::codes::Sort;
use crate::kernel::graph::{Graph, Host, Item, Label, Morphism, Node};
use crate::rules::groove::Kind;
use crate::rules::plain::{Identify, Rule};
use crate::{Error, Format, System, WrittenFolder};

const STEPS_FOR_A_RULE: u64 = 20_000_000;

impl System {
    /// The files of a `.gps` folder that has the same states, from each start graph.
    ///
    /// # Errors
    ///
    /// If it has attributes or a merger, or deletes dangling edges that GROOVE needs nodes for.
    pub fn write_folder(&self) -> Result<WrittenFolder, Error> {
        self.require_no_merger()?;
        if let Some(place) = self.attributed() {
            return Err(Error::unsupported("attributes are not written as .gps").at(place.clone()));
        }
        let warnings = self.require_no_agg_extension(Format::Gps)?;
        let mut folder = WrittenFolder { warnings, ..WrittenFolder::default() };
        let writer = Writer::new(self, &mut folder.warnings)?;
        let mut names = Namer::default();
        // Some file systems know no letter case.
        let mut fresh = |wanted: &str| {
            let wanted = identifier(wanted);
            format!(
                "{wanted}{}",
                &names.fresh_with(&wanted.to_lowercase(), '-')[wanted.to_lowercase().len()..]
            )
        };
        let starts = self
            .starts
            .iter()
            .map(|own| {
                fresh(&if self.starts.len() == 1 {
                    "start".into()
                } else {
                    format!("start-{}", own.name)
                })
            })
            .collect_vec();
        for (start, name) in self.starts.iter().zip(&starts) {
            let mut picture = Picture::default();
            writer.add(&mut picture, &start.graph.graph, &mut Vec::new(), 0, |_| "");
            folder.files.push((format!("{name}.gst"), picture.write("graph", name, &[])));
        }
        for rule in &self.rules {
            let cases = writer.cases(rule)?;
            if cases.len() > 1 {
                folder.warnings.push(format!(
                    "{}: `{}` is written as {} rules, by which of its nodes are one",
                    rule.place,
                    rule.name,
                    cases.len()
                ));
            }
            if cases.is_empty() {
                folder.warnings.push(format!(
                    "{}: `{}` needs parallel edges, so it is written as a rule that never applies",
                    rule.place, rule.name
                ));
                let (name, never) = (
                    fresh(&rule.name),
                    Picture { nodes: vec![String::new()], edges: vec![(0, "not:=".into(), 0)] },
                );
                folder.files.push((
                    format!("{name}.gpr"),
                    never.write("rule", &name, &[("actionRole", "transformer".into())]),
                ));
            }
            for (case, is_injective) in cases {
                let name = fresh(&rule.name);
                folder.files.push((format!("{name}.gpr"), writer.rule(&case, is_injective, &name)));
            }
        }
        folder.warnings.extend(
            (starts.len() > 1)
                .then(|| format!("GROOVE starts from one graph, which is `{}`", starts[0])),
        );
        let start = starts.first().map_or(String::new(), |name| format!("startGraph={name}\n"));
        let settings = format!(
            "grammarVersion=3.11\n{start}checkDangling={}\n",
            !self.semantics.deletes_dangling
        );
        folder.files.push(("system.properties".into(), settings));
        Ok(folder)
    }
}

/// One that GROOVE takes for a file, a type or a flag.
fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '_' && c != '-', "_");
    if check_name(Kind::Flag, &name).is_ok() && Sort::named(&name).is_none() {
        name
    } else {
        format!("x{name}x")
    }
}

/// Nodes, and edges with GROOVE's labels.
#[derive(Default)]
struct Picture {
    /// The type of each, even if it is not written.
    nodes: Vec<String>,
    edges: Vec<(u32, String, u32)>,
}

impl Picture {
    fn add_node(&mut self, role: &str, kind: &str) -> u32 {
        let node = self.nodes.len() as u32;
        self.nodes.push(kind.to_owned());
        self.edges.extend(
            [role, kind]
                .into_iter()
                .filter(|own| !own.is_empty())
                .map(|own| (node, own.to_owned(), node)),
        );
        node
    }

    fn write(&self, role: &str, id: &str, attributes: &[(&str, String)]) -> String {
        let mut gxl = Gxl::with_attributes(role, id, 'n', self.nodes.len(), attributes);
        self.edges.iter().for_each(|(from, label, to)| gxl.edge(*from, label, *to));
        gxl.finish()
    }
}

struct Writer<'a> {
    system: &'a System,
    hubs: HashSet<Label>,
    /// GROOVE's label for each label and each type.
    labels: Vec<String>,
    types: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(system: &'a System, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let (labels, (parallel, seen)) = (&system.alphabet.labels, system.parallel_labels());
        let wide =
            (0..).zip(labels).filter(|(_, (_, rank))| !matches!(rank, 1 | 2)).map(|own| own.0);
        let hubs: HashSet<Label> = wide.chain(parallel).collect();
        let names = |all: &mut dyn Iterator<Item = &Label>| {
            listed(all.sorted().map(|&own| format!("`{}`", labels[own as usize].0)))
        };
        let drops = |rule: &Rule| rule.deleted.iter().any(|own| matches!(own, Item::Node(_)));
        if !hubs.is_empty() {
            let what = format!(
                "GROOVE has no hyperedges or parallel edges, so it needs a node for each edge of {}",
                names(&mut hubs.iter())
            );
            if system.semantics.is_simple
                || system.semantics.deletes_dangling && system.rules.iter().any(drops)
            {
                return Err(Error::unsupported(format!(
                    "{}: {what}, which does not go with `edges simple` or `dangling delete`",
                    system.name
                )));
            }
            warnings.push(what);
        }
        if !seen.is_empty() {
            warnings.push(format!("no start graph leads to parallel edges of {}; from one that does, GROOVE would have other states", names(&mut seen.iter())));
        }
        let mut namer = Namer::default();
        let mut named = |prefix: &str, name: &str| {
            namer.fresh(&format!("{prefix}{}", identifier(name))).to_string()
        };
        let is_typed = system.alphabet.types.len() > 1 || !hubs.is_empty();
        let types = system
            .alphabet
            .types
            .iter()
            .map(|own| if is_typed { named("type:", own) } else { String::new() })
            .collect();
        let label = |(label, (name, rank)): (Label, &(Name, usize))| match Kind::split(name) {
            _ if hubs.contains(&label) => named("type:", name),
            _ if *rank == 2 && identifier(name) == *name && !name.contains('-') => literal(name),
            _ if *rank == 2 => format!(":{name}"),
            (Kind::Type, bare) if !is_typed => named("type:", bare),
            (_, bare) => named("flag:", bare),
        };
        Ok(Self { system, labels: (0..).zip(labels).map(label).collect(), types, hubs })
    }

    /// Whether two of these edges, which are no hubs, are alike.
    fn has_twins(&self, graph: &Graph) -> bool {
        !graph.edges().filter(|own| !self.hubs.contains(&own.0)).all_unique()
    }

    /// The rules for GROOVE, each with whether it is injective.
    fn cases(&self, rule: &Rule) -> Result<Vec<(Rule, bool)>, Error> {
        let semantics = self.system.semantics;
        let is_clear = |graph: &Graph| {
            graph.node_count() == rule.left.node_count()
                && graph.edges().map(|own| own.0).all_unique()
        };
        let is_direct = is_clear(&rule.left)
            && rule.forbidden.iter().all(|own| is_clear(&own.whole.graph))
            && (semantics.identify != Identify::All
                || rule.deleted.iter().all(|own| matches!(own, Item::Edge(_))));
        if semantics.is_simple || is_direct && !semantics.injective {
            return Ok(vec![(rule.clone(), semantics.injective)]);
        }
        let (mut cases, budget) =
            (Vec::new(), &mut Budget::with_timeout(None).with_steps(STEPS_FOR_A_RULE));
        let found = semantics.quotients(
            rule,
            budget,
            |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                budget.charge(STEPS_FOR_A_RULE as usize / limits::RULE_CASES.most)?;
                let case = rule.instance(host, at);
                if !self.has_twins(&case.left) && semantics.applies(rule, host, at, budget)? {
                    cases.push((case, true));
                }
                Ok(())
            },
        );
        found.map_err(|_| limits::RULE_CASES.exceeded().at(rule.place.clone()))?;
        cases.sort_by_key(|own| std::cmp::Reverse(own.0.left.weight()));
        Ok(cases)
    }

    /// Adds the nodes of `graph` that have no `images` yet, and its edges from `first` on. `role` has the prefix of each.
    fn add(
        &self,
        picture: &mut Picture,
        graph: &Graph,
        images: &mut Vec<u32>,
        first: usize,
        role: impl Fn(Item) -> &'static str,
    ) {
        for (node, &color) in (0..).zip(graph.colors()).skip(images.len()) {
            images.push(picture.add_node(role(Item::Node(node)), &self.types[color as usize]));
        }
        for (edge, (label, ends)) in (0..).zip(graph.edges()).skip(first) {
            let (text, own, image) =
                (&self.labels[label as usize], role(Item::Edge(edge)), |&end: &Node| {
                    images[end as usize]
                });
            let is_lost = ends.iter().any(|&end| role(Item::Node(end)) == "del:");
            let own = match own {
                "new:" if is_lost => continue,
                "" if is_lost => "del:",
                own => own,
            };
            if self.hubs.contains(&label) {
                let hub = picture.add_node(own, text);
                picture.edges.extend(
                    (1..)
                        .zip(ends)
                        .map(|(at, end): (u32, _)| (hub, format!("{own}{at}"), image(end))),
                );
            } else {
                picture.edges.push((
                    image(&ends[0]),
                    format!("{own}{text}"),
                    image(&ends[ends.len() - 1]),
                ));
            }
        }
    }

    fn rule(&self, rule: &Rule, is_injective: bool, id: &str) -> String {
        let (mut picture, mut images, left) = (Picture::default(), Vec::new(), rule.bounds());
        let role = |item| {
            if !left.contains(item) {
                "new:"
            } else if rule.deletes(item) {
                "del:"
            } else {
                ""
            }
        };
        self.add(&mut picture, &rule.left, &mut images, 0, role);
        let matched = picture.nodes.len() as u32;
        self.add(
            &mut picture,
            &rule.whole.graph,
            &mut images.clone(),
            rule.left.edge_count(),
            role,
        );
        // The nodes of each, and whether it has needed more.
        let mut embargoes = Vec::new();
        for graph in
            rule.forbidden.iter().map(|own| &own.whole.graph).filter(|own| !self.has_twins(own))
        {
            let (first_node, first_edge) = (picture.nodes.len() as u32, picture.edges.len());
            let role = |item| if left.contains(item) { "" } else { "not:" };
            self.add(&mut picture, graph, &mut images.clone(), rule.left.edge_count(), role);
            embargoes.push((
                first_node..picture.nodes.len() as u32,
                fuse(&mut picture, first_node, first_edge),
            ));
        }
        // A node that stands in for a matched one rules out GROOVE's own injectivity.
        let is_native = is_injective && !embargoes.iter().any(|own| own.1);
        let is_dropped = |node: u32| {
            node < left.nodes && rule.deletes(Item::Node(node)) && !self.system.semantics.is_simple
        };
        let mut apart = (0..matched)
            .array_combinations()
            .filter(|&[a, b]| is_injective || is_dropped(a) || is_dropped(b))
            .map(|[a, b]| (a, "not:=", b))
            .collect_vec();
        for (own, _) in
            embargoes.iter().filter(|_| is_injective || !self.system.semantics.is_simple)
        {
            apart.extend(
                own.clone()
                    .flat_map(|a| (0..matched).chain(own.start..a).map(move |b| (a, "not:!=", b))),
            );
        }
        let apart = apart.into_iter().filter(|&(a, _, b)| {
            !is_native && picture.nodes[a as usize] == picture.nodes[b as usize]
        });
        let apart = apart.map(|(a, label, b)| (a, label.to_owned(), b)).collect_vec();
        picture.edges.extend(apart);
        let attributes = [
            ("actionRole", "transformer".into()),
            ("priority", rule.priority.to_string()),
            ("injective", is_native.to_string()),
        ];
        picture.write("rule", id, &attributes)
    }
}

/// Makes one negative condition of the last nodes and edges: GROOVE has one for each part that hangs together through
/// new nodes. An edge between matched nodes gets a new node that stands in for its source. Says whether one did.
fn fuse(picture: &mut Picture, first_node: u32, first_edge: usize) -> bool {
    let mut parts = UnionFind::<u32>::new(picture.nodes.len());
    let (loose, attached): (Vec<_>, Vec<_>) = (first_edge..picture.edges.len())
        .partition(|&at| picture.edges[at].0.max(picture.edges[at].2) < first_node);
    for (from, _, to) in
        attached.iter().map(|&at| &picture.edges[at]).filter(|own| own.0.min(own.2) >= first_node)
    {
        parts.union(*from, *to);
    }
    let mut heads =
        (first_node..picture.nodes.len() as u32).unique_by(|&node| parts.find(node)).collect_vec();
    let needs_stand_ins = !loose.is_empty() && heads.len() + loose.len() > 1;
    for at in loose.into_iter().filter(|_| needs_stand_ins) {
        let (from, _, to) = picture.edges[at];
        let stand_in = picture.add_node("not:", &picture.nodes[from as usize].clone());
        (picture.edges[at].0, picture.edges[at].2) =
            (stand_in, if from == to { stand_in } else { to });
        picture.edges.push((stand_in, "not:=".into(), from));
        heads.push(stand_in);
    }
    picture.edges.extend(heads.into_iter().tuple_windows().map(|(a, b)| (a, "or:".into(), b)));
    needs_stand_ins
}

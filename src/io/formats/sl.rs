//! `.sl` and `.tex`: separation logic for people to read.

use indexmap::IndexSet;

use super::ALIASING;
use crate::base::{Name, Quoted};
use crate::heaps::grammar::{HeapNode, NULL, is_constant};
use crate::heaps::predicates::{Definition, SymbolicRule, SymbolicRules, definitions};
use crate::io::latex;
use crate::{Error, Format, Grammar, Heap, Written};

const COMMENT: &str =
    r"Written by grafold. The formulas need no package, only the macro \disjunct.";
const DISJUNCT: &str = r"\newcommand{\disjunct}[2]{\par{\parskip=0pt\hangindent=3.5em%
  \makebox[2em][r]{$#1$\ }$#2$\par}}";

const ABSTRACTION: &str = "Each applies inside any separating conjunction,\n\
    if its existential variables occur nowhere else.";
const UNROLLING: &str = "Each applies inside any separating conjunction,\n\
    and gives one formula for each disjunct.";

/// How formulas are written.
#[derive(Clone, Copy)]
struct Notation {
    is_latex: bool,
    has_types: bool,
}

impl Notation {
    fn sign(self, text: &'static str, latex: &'static str) -> &'static str {
        if self.is_latex { latex } else { text }
    }

    fn keyword(self, word: &str) -> String {
        if self.is_latex {
            format!(r"\mathbf{{{}}}", word.replace('_', r"\_"))
        } else {
            word.into()
        }
    }

    fn name(self, name: &str) -> String {
        if self.is_latex {
            latex::code(name)
        } else if matches!(name, "emp" | "exists" | "false") || is_constant(name) {
            format!("\"{name}\"")
        } else {
            Quoted(name).to_string()
        }
    }

    fn term(self, HeapNode { name, ty }: &HeapNode) -> String {
        match ty.as_str() {
            NULL => self.keyword("null"),
            ty if is_constant(ty) => self.keyword(ty),
            _ => self.name(name),
        }
    }

    /// A variable where it is introduced.
    fn typed(self, node: &HeapNode) -> String {
        if !self.has_types || node.ty.is_empty() || is_constant(&node.ty) {
            return self.term(node);
        }
        format!("{}{}{}", self.term(node), self.sign(":", "{:}"), self.name(&node.ty))
    }

    fn call(self, name: &Name, arguments: impl Iterator<Item = String>) -> String {
        let comma = self.sign(", ", r",\allowbreak ");
        format!("{}({})", self.name(name), arguments.collect::<Vec<_>>().join(comma))
    }

    fn head(self, Definition { name, parameters, .. }: &Definition) -> String {
        self.call(name, parameters.iter().map(|parameter| self.typed(parameter)))
    }

    fn disjunct(self, parameters: &[HeapNode], body: &Heap) -> String {
        let term = |node: usize| self.term(&body.nodes[node]);
        let mut conjuncts = IndexSet::new();
        for (parameter, node) in
            parameters.iter().zip(body.externals.iter().map(|&n| &body.nodes[n]))
        {
            if is_constant(&node.ty) && parameter.ty != node.ty {
                conjuncts.insert(format!("{} = {}", self.term(parameter), self.term(node)));
            } else if parameter.ty != node.ty {
                conjuncts.insert(self.typed(node));
            }
        }
        let points = self.sign("|->", r"\mapsto");
        let selectors = body.selectors.iter().map(|s| {
            format!("{}.{} {points} {}", term(s.source), self.name(&s.label), term(s.target))
        });
        let calls = body.hyperedges.iter();
        let calls = calls.map(|edge| self.call(&edge.label, edge.nodes.iter().map(|&n| term(n))));
        let atoms = selectors.chain(calls).collect::<Vec<_>>().join(self.sign(" * ", " *\n  "));
        conjuncts.insert(if atoms.is_empty() { self.keyword("emp") } else { atoms });
        let formula = Vec::from_iter(conjuncts).join(self.sign(r" /\ ", r" \land "));
        let inner = (0..body.nodes.len()).filter(|&node| body.is_inner(node));
        let bound: Vec<_> = inner.map(|node| self.typed(&body.nodes[node])).collect();
        match (bound.is_empty(), self.is_latex) {
            (true, _) => formula,
            (_, true) => format!(r"\exists\,{}.\; {formula}", bound.join(",\\allowbreak\n  ")),
            (_, false) => format!("exists {}. {formula}", bound.join(", ")),
        }
    }

    fn disjuncts(self, Definition { parameters, disjuncts, .. }: &Definition) -> Vec<String> {
        disjuncts.iter().map(|body| self.disjunct(parameters, body)).collect()
    }

    /// A head and `sign`, then one disjunct a line.
    fn cases(self, definition: &Definition, sign: &str) -> String {
        let mut lines = self.disjuncts(definition);
        if lines.is_empty() {
            lines.push(self.keyword("false"));
        }
        let line = |(number, formula)| match (self.is_latex, number) {
            (true, 0) => format!("\n\\disjunct{{}}{{{formula}}}"),
            (true, _) => format!("\n\\disjunct{{\\lor}}{{{formula}}}"),
            (false, 0) => format!("\n     {formula}"),
            (false, _) => format!("\n  \\/ {formula}"),
        };
        let (head, math) = (self.head(definition), self.sign("", "$"));
        let lines: String = lines.into_iter().enumerate().map(line).collect();
        format!("{math}{head} {sign}{math}{lines}")
    }

    fn abstraction(self, SymbolicRule { definition, origins, .. }: &SymbolicRule) -> String {
        let (origin, head) = (origins.concat(), self.head(definition));
        let premise = self.disjuncts(definition).concat();
        match self.is_latex {
            true => format!(
                r"\hangindent=3.5em {}:\quad ${premise} \Longrightarrow {head}$",
                latex::code(&origin)
            ),
            false => format!("{premise}  ==>  {head}  # {}", origin.escape_debug()),
        }
    }

    fn unrolling(self, rule: &SymbolicRule) -> String {
        let at = rule
            .at()
            .map(|name| format!("{} {} ", self.sign("at", r"\mbox{ at }"), self.name(name)));
        self.cases(
            &rule.definition,
            &(at.unwrap_or_default() + self.sign(" ==>", r"\Longrightarrow")),
        )
    }

    fn section(self, title: &str, note: &str) -> String {
        match self.is_latex {
            true => format!("\\section*{{{title}}}\n{note}"),
            false => format!("# {title}. {}", note.replace('\n', "\n# ")),
        }
    }

    fn document(self, parts: Vec<String>) -> Written {
        if !self.is_latex {
            return Written { text: parts.join("\n\n") + "\n", warnings: Vec::new() };
        }
        latex::document(COMMENT, DISJUNCT, &parts)
    }
}

pub(super) fn write_grammar(grammar: &Grammar, format: Format) -> Written {
    let notation =
        Notation { is_latex: format == Format::Tex, has_types: grammar.has_several_types() };
    let sign = notation.sign(":=", r"\mathrel{:=}");
    let mut parts =
        vec![notation.section("Predicates", &format!("Note that {}.", ALIASING.join("\n")))];
    parts.extend(definitions(grammar).iter().map(|definition| notation.cases(definition, sign)));
    notation.document(parts)
}

impl SymbolicRules {
    /// The rules as [`Format::Sl`] or [`Format::Tex`].
    ///
    /// # Errors
    ///
    /// For any other format.
    pub fn write(&self, format: Format) -> Result<Written, Error> {
        if !matches!(format, Format::Sl | Format::Tex) {
            return Err(Error::unsupported(
                "abstraction and unrolling rules are written as .sl or .tex",
            ));
        }
        let has_types = self.unrollings().iter().any(|rule| rule.has_types);
        let notation = Notation { is_latex: format == Format::Tex, has_types };
        let mut parts = vec![notation.section("Abstraction rules", ABSTRACTION)];
        let lines: Vec<_> =
            self.abstractions().iter().map(|rule| notation.abstraction(rule)).collect();
        parts.extend((!lines.is_empty()).then(|| lines.join(notation.sign("\n", "\n\n"))));
        parts.push(notation.section("Unrolling rules", UNROLLING));
        parts.extend(self.unrollings().iter().map(|rule| notation.unrolling(rule)));
        let mut written = notation.document(parts);
        written.warnings.extend_from_slice(self.warnings());
        Ok(written)
    }
}

impl SymbolicRule {
    /// The call and the disjuncts.
    fn sides(&self) -> (String, Vec<String>) {
        let notation = Notation { is_latex: false, has_types: self.has_types };
        (notation.head(&self.definition), notation.disjuncts(&self.definition))
    }

    /// The formula that is replaced, in the notation of [`Format::Sl`].
    pub fn premise(&self) -> String {
        let (call, disjuncts) = self.sides();
        if self.is_abstraction { disjuncts.concat() } else { call }
    }

    /// The disjuncts that take its place. An abstraction has one.
    pub fn conclusions(&self) -> Vec<String> {
        let (call, disjuncts) = self.sides();
        if self.is_abstraction { vec![call] } else { disjuncts }
    }
}

impl crate::heaps::java::Snapshot {
    /// The same in separation logic. Nodes with different names are different objects.
    pub fn formula(&self) -> String {
        let (notation, mut heap) =
            (Notation { is_latex: false, has_types: false }, self.heap.clone());
        let (mut conjuncts, mut renamed) = (Vec::new(), Vec::new());
        // A node takes the name of its first variable, and the others get names that no variable has.
        let mut names = crate::base::letter_names()
            .filter(|name| self.heap.variables.iter().all(|own| own.name != *name));
        for (number, node) in
            heap.nodes.iter_mut().enumerate().filter(|own| !is_constant(&own.1.ty))
        {
            let own = self
                .heap
                .variables
                .iter()
                .find(|own| own.target == number)
                .map(|own| own.name.clone());
            heap.externals.extend(own.is_some().then_some(number));
            let old =
                std::mem::replace(&mut node.name, own.or_else(|| names.next()).unwrap_or_default());
            renamed.push((format!("{old}."), format!("{}.", notation.name(&node.name))));
        }
        for variable in heap.variables.iter().filter(|own| own.name != heap.nodes[own.target].name)
        {
            conjuncts.push(format!(
                "{} = {}",
                notation.name(&variable.name),
                notation.term(&heap.nodes[variable.target])
            ));
        }
        let rename = |fact: &String| {
            renamed
                .iter()
                .find_map(|(old, new)| Some(format!("{new}{}", fact.strip_prefix(old)?)))
                .unwrap_or(fact.clone())
        };
        let spatial = notation.disjunct(&[], &heap);
        [spatial]
            .into_iter()
            .chain(conjuncts)
            .chain(self.facts.iter().map(rename))
            .collect::<Vec<_>>()
            .join(r" /\ ")
    }
}

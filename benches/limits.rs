//! Hostile files under a cap, and ordinary ones at ten times their size. `docs/limits.md` has the method.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs its arguments with 1 GiB of address space and ten seconds of CPU time.
const CAPPED: &str = r#"ulimit -v 1048576; ulimit -t 10; exec time -q -o used -f %M "$@""#;

const LIST: &str = "L(a,b) -> a.n=b\nL(a,b) -> L(a,x) L(x,b)\n";
const MARK: &str = "Main = r!\nr(x: list) [(a, x) |] => [(a, x # red) |] interface = {a}\n";

struct Measured {
    status: Option<i32>,
    seconds: f64,
    megabytes: f64,
    message: String,
}

/// The CPU seconds of all processes that have ended.
fn used() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// The argument `f.EXTENSION` in `line` is a file with `text`.
fn measure(folder: &Path, line: &str, text: &str) -> Result<Measured> {
    let name = line.split(' ').find(|word| word.starts_with("f.")).ok_or("no input is named")?;
    fs::write(folder.join(name), text)?;
    let mut command = Command::new("sh");
    command.args(["-c", CAPPED, "sh", env!("CARGO_BIN_EXE_grafold"), "--threads", "2"]);
    let before = used()?;
    let run = command.args(line.split(' ')).current_dir(folder).stdout(Stdio::null()).output()?;
    let seconds = used()? - before;
    let megabytes = fs::read_to_string(folder.join("used"))?.trim().parse::<f64>()? / 1024.0;
    let message = String::from_utf8(run.stderr)?.lines().last().unwrap_or_default().to_owned();
    Ok(Measured { status: run.status.code(), seconds, megabytes, message })
}

/// `count` copies of `item`, each with its number in place of `$` and the next in place of `%`.
fn many(item: &str, count: usize) -> String {
    let copy = |n: usize| item.replace('$', &n.to_string()).replace('%', &(n + 1).to_string());
    (0..count).map(copy).collect()
}

fn hostile() -> Vec<(&'static str, &'static str, String)> {
    let deep = |open: &str| open.repeat(1_000_000);
    let bomb = many("<!ENTITY e% '&e$;&e$;&e$;&e$;&e$;&e$;&e$;&e$;'>", 30);
    let bomb = format!("<!DOCTYPE a [<!ENTITY e0 'x'>{bomb}]><a>&e30;</a>");
    let json = |rank: &str, rule: &str| {
        format!(r#"[{{"nonterminal":"A","rank":{rank},"rules":[{rule}]}}]"#)
    };
    let nodes = r#"{"nodes":[{"type":"N","number":4000000000}]}"#;
    let doubling = format!("A0(a,b) -> a.n=b\n{}", many("A%(a,b) -> A$(a,x) A$(x,b)\n", 60));
    let choices = format!("A(a) -> {}\nB(a) -> a.l=a\nB(a) -> a.r=a", many("a.s$=x$ B(x$) ", 60));
    let declared = "(declare-sort L 0)(declare-heap (L L))(declare-const x L)";
    let cases = "(or (pto x x) (_ emp L L))".repeat(60);
    let calls = format!("Main = P0 {} P60 = skip", many("P$ = P%; P%\n", 60));
    vec![
        ("Deep JSON", "check f.json", json("0", &format!(r#"{{"x":{}{}}}"#, deep("["), deep("]")))),
        ("Deep XML", "check f.ggx", deep("<a>")),
        ("Deep SMT-LIB", "entails f.smt2", deep("(")),
        ("Deep GP 2", "check f.gp2", format!("Main = {}", deep("("))),
        ("Entity bomb, AGG", "check f.ggx", bomb.clone()),
        ("Entity bomb, GTXL", "explore f.gtxl", bomb),
        ("4 billion nodes", "check f.json", json("0", nodes)),
        ("3 million nodes, .hrg", "fold list.hrg f.hrg", many("x$ ", 3_000_000)),
        ("3 million nodes, .gts", "explore f.gts", format!("start {}", many("x$ ", 3_000_000))),
        (
            "3 million nodes, GP 2",
            "run mark.gp2 f.host",
            format!("[{}|]", many("($,1)", 3_000_000)),
        ),
        ("70 MB", "check f.hrg", " ".repeat(70_000_000)),
        ("Rank 4 billion", "check f.json", json("4000000000", "")),
        ("Rank 100,000", "check f.hrg", format!("A({}a) -> a.n=a", many("x$,", 100_000))),
        ("Merges of rank 24", "check f.hrg", format!("A({}a) -> a.n=a", many("x$,", 23))),
        ("Doubling rules", "normalize f.hrg", doubling),
        ("2^60 heaps", "unfold f.hrg A(a) --up-to 200", choices),
        (
            "2^60 disjuncts",
            "entails f.smt2",
            format!("{declared}(assert (sep {cases}))(check-sat)"),
        ),
        ("2^60 calls", "run f.gp2 [|]", calls),
    ]
}

/// Each with its smaller size, and the file of any size.
type Job = (&'static str, &'static str, usize, fn(usize) -> String);

const JOBS: &[Job] = &[
    ("Rules, `check`", "check f.hrg", 2_000, |n| {
        many("L$(a,b) -> a.s$=b\nL$(a,b) -> L$(a,x) L$(x,b)\n", n / 2)
    }),
    ("Rules, `props`", "props f.hrg", 5_000, |n| {
        many("L$(a,b) -> a.n=b\nL$(a,b) -> a.n=x L$(x,b)\n", n / 2)
    }),
    ("Rules, `convert`", "convert f.hrg --to json", 5_000, |n| {
        many("L$(a,b) -> a.n=x L$(x,b)\n", n)
    }),
    ("Nodes, `fold`", "fold list.hrg f.hrg", 50_000, |n| many("x$.n=x% ", n)),
    ("Nodes, `run` on GP 2", "run mark.gp2 f.host", 20_000, |n| format!("[{}|]", many("($,1)", n))),
    ("Rules, `conflicts`", "conflicts f.gts", 200, |n| many("rule r$: A$(x) => A%(x)\n", n)),
    ("States, `explore`", "explore f.gts", 100_000, |n| {
        let digit = |at| many(&format!("rule r{at}_$: D{at}_$(x) => D{at}_%(x)\n"), 9);
        let digits = n.ilog10() as usize;
        format!(
            "start {}\n{}",
            many("D$_0(x$) ", digits),
            String::from_iter((0..digits).map(digit))
        )
    }),
    ("Rules, `verify`", "verify f.gts --never Bad", 50, |n| {
        format!(
            "start A0(a)\nrule bad: B(x) => Bad()\n{}",
            many("rule r$: A$(x) => A$(x) A%(y)\n", n)
        )
    }),
];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("list.hrg"), LIST)?;
    fs::write(folder.path().join("mark.gp2"), MARK)?;

    println!("| File | Status | Time | Memory | Message |\n|---|---|---|---|---|");
    for (name, line, text) in hostile() {
        let Measured { status, seconds, megabytes, message } = measure(folder.path(), line, &text)?;
        println!("| {name} | {status:?} | {seconds:.2} s | {megabytes:.0} MiB | {message:.120} |");
    }

    println!(
        "\n| Ten times the | To | Time | Grows by | Memory | Grows by |\n|---|--:|--:|--:|--:|--:|"
    );
    for (name, line, size, text) in JOBS {
        let [small, large] =
            [*size, 10 * size].map(|size| measure(folder.path(), line, &text(size)));
        let (small, large) = (small?, large?);
        if !matches!(large.status, Some(0 | 1)) {
            println!("| {name} | ended with {:?}: {} |", large.status, large.message);
        }
        let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
        let Measured { seconds, megabytes, .. } = large;
        println!(
            "| {name} | {} | {seconds:.2} s | {time:.0} | {megabytes:.0} MiB | {memory:.1} |",
            10 * size
        );
    }
    Ok(())
}

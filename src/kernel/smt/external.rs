//! Solvers that run as another program.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::{Answer, Query, Solver};
use crate::{Error, ErrorKind};

/// A [`Solver`] that is a program on the `PATH`. It is killed when its time is up.
#[derive(Debug)]
pub struct ExternalSolver {
    command: &'static [&'static str],
    /// One process serves one thread at a time.
    idle: Mutex<Vec<Process>>,
}

impl ExternalSolver {
    /// Starts `z3`.
    ///
    /// # Errors
    ///
    /// If it cannot be started.
    pub fn z3() -> Result<Self, Error> {
        Self::new(&["z3", "-in", "-smt2"])
    }

    /// Starts `cvc5`.
    ///
    /// # Errors
    ///
    /// If it cannot be started.
    pub fn cvc5() -> Result<Self, Error> {
        Self::new(&["cvc5", "--lang", "smt2", "--incremental"])
    }

    fn new(command: &'static [&'static str]) -> Result<Self, Error> {
        let failure =
            |error| Error::new(ErrorKind::Io, format!("cannot start {}: {error}", command[0]));
        Ok(Self { command, idle: Mutex::new(vec![Process::start(command).map_err(failure)?]) })
    }
}

impl Solver for ExternalSolver {
    fn solve(&self, query: &Query, limit: Duration) -> Answer {
        let idle = || self.idle.lock().expect("nothing panics while it holds the list");
        let waiting = idle().pop();
        let answer =
            waiting.or_else(|| Process::start(self.command).ok()).and_then(|mut process| {
                let answer = process.solve(query, Instant::now() + limit)?;
                idle().push(process);
                Some(answer)
            });
        answer.unwrap_or(Answer::Unknown)
    }
}

#[derive(Debug)]
struct Process {
    child: Child,
    lines: Receiver<String>,
}

impl Process {
    fn start(command: &[&str]) -> io::Result<Self> {
        let mut child = Command::new(command[0])
            .args(&command[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::channel();
        let process = Self { child, lines };
        std::thread::Builder::new()
            .spawn(move || output.lines().map_while(Result::ok).try_for_each(|l| sender.send(l)))?;
        Ok(process)
    }

    /// `None` if the process is late or has said something else, and so is of no more use.
    fn solve(&mut self, query: &Query, deadline: Instant) -> Option<Answer> {
        let logic = if query.is_linear() { "QF_LIA" } else { "QF_NIA" };
        let script = format!(
            "(reset)\n(set-option :produce-models true)\n(set-logic {logic})\n{query}(check-sat)"
        );
        match &*self.ask(&script, deadline)? {
            "unsat" => Some(Answer::Unsatisfiable),
            "unknown" => Some(Answer::Unknown),
            "sat" => {
                let value = |variable| {
                    let reply = self.ask(&format!("(get-value (x{variable}))"), deadline)?;
                    reply
                        .split(['(', ')', ' '])
                        .filter(|word| !word.is_empty())
                        .skip(1)
                        .join("")
                        .parse()
                        .ok()
                };
                (0..query.variables).map(value).collect::<Option<_>>().map(Answer::Satisfiable)
            }
            _ => None,
        }
    }

    fn ask(&mut self, commands: &str, deadline: Instant) -> Option<String> {
        self.child.stdin.as_mut()?.write_all(format!("{commands}\n").as_bytes()).ok()?;
        self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

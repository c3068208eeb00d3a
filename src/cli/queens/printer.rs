//! What `queenside queens` prints, and draws.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::Path;

use crate::Error;
use crate::cli::exit::{self, Failure};
use crate::picture::{self, Diagram};
use crate::queens::{Counts, Problem, Shard};

/// A wider board is printed as its columns.
const MAX_DRAWN_SIDE: u32 = 50;
const MAX_SVG_SIDE: u32 = 200;
const MAX_SVG_BOARDS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// A count, or the queen's column in each row, on a line
    Text,
    /// As text, but solutions are drawn
    Boards,
    /// One object for each N
    Jsonl,
}

pub(super) fn check_svg_side(n: u32) -> Result<(), Failure> {
    if n > MAX_SVG_SIDE {
        return Err(Failure::usage(format!(
            "N is {n}, over the limit of {MAX_SVG_SIDE} for --svg"
        )));
    }
    Ok(())
}

/// Prints each N between `begin` and either `end` or `fail`. Solutions are printed as they come.
pub(super) struct Printer {
    format: Format,
    /// What is not printed yet.
    text: String,
    /// How many solutions of this N came, once any were asked for.
    listed: Option<u64>,
    /// For `--svg`.
    diagrams: Option<Vec<Diagram>>,
    undrawn: u64,
}

impl Printer {
    pub fn new(format: Option<Format>, keeps_diagrams: bool) -> Self {
        let usual = if std::io::stdout().is_terminal() { Format::Boards } else { Format::Text };
        Self {
            format: format.unwrap_or(usual),
            text: String::new(),
            listed: None,
            diagrams: keeps_diagrams.then(Vec::new),
            undrawn: 0,
        }
    }

    /// Adds a member to the object, if the format is JSON. The value is JSON already.
    fn member(&mut self, key: &str, value: impl std::fmt::Display) {
        if self.format == Format::Jsonl {
            let _ = write!(self.text, r#","{key}":{value}"#);
        }
    }

    fn flush(&mut self) -> Result<(), Failure> {
        exit::print(&std::mem::take(&mut self.text))
    }

    pub fn begin(&mut self, n: Option<u32>, problem: Option<&Problem>) {
        if self.format == Format::Jsonl {
            self.text = format!(r#"{{"n":{}"#, serde_json::json!(n));
        }
        if let Some([a, b]) = problem.and_then(Problem::conflict) {
            exit::say(&format!("The queens on {a} and {b} attack each other."));
            self.member("conflict", format_args!("[[{a}],[{b}]]"));
        }
    }

    pub fn counts(&mut self, counts: Counts, shard: Option<Shard>) {
        let scheme = counts.scheme.name();
        if self.format != Format::Jsonl {
            self.text = format!("{}\n", counts.unique.unwrap_or(counts.solutions));
            shard.inspect(|shard| exit::say(&format!("Shard {shard} of the scheme {scheme}:")));
        }
        self.member("solutions", counts.solutions);
        counts.unique.inspect(|unique| self.member("unique", unique));
        shard.inspect(|_| self.member("shard_scheme", format_args!("\"{scheme}\"")));
    }

    pub fn solutions(&mut self, problem: &Problem, found: &[Vec<u32>]) -> Result<(), Failure> {
        if self.listed.is_none() {
            self.member("boards", '[');
        }
        let before = self.listed.unwrap_or(0);
        self.listed = Some(before);
        for (number, solution) in (before + 1..).zip(found) {
            self.listed = Some(number);
            self.keep(problem, solution)?;
            match self.format {
                Format::Boards if (1..=MAX_DRAWN_SIDE).contains(&problem.n()) => {
                    self.text += &(self.diagram(problem, solution).text() + "\n");
                }
                Format::Jsonl => {
                    self.text += if number == 1 { "[" } else { ",[" };
                    write_columns(&mut self.text, solution, ',');
                    self.text.push(']');
                }
                _ => {
                    write_columns(&mut self.text, solution, ' ');
                    self.text.push('\n');
                }
            }
        }
        self.flush()
    }

    fn diagram(&self, problem: &Problem, solution: &[u32]) -> Diagram {
        let mut caption = format!("N = {}, solution {}: ", problem.n(), self.listed.unwrap_or(1));
        write_columns(&mut caption, solution, ' ');
        Diagram::of_queens(problem, solution, caption)
    }

    /// Keeps a solution for `--svg`.
    pub fn keep(&mut self, problem: &Problem, solution: &[u32]) -> Result<(), Failure> {
        match &self.diagrams {
            Some(kept) if kept.len() < MAX_SVG_BOARDS => {
                check_svg_side(problem.n())?;
                let diagram = self.diagram(problem, solution);
                self.diagrams.get_or_insert_default().push(diagram);
            }
            _ => self.undrawn += 1,
        }
        Ok(())
    }

    pub fn end(&mut self) -> Result<(), Failure> {
        match (self.format, self.listed.take()) {
            (Format::Jsonl, Some(_)) => self.text += "]}\n",
            (Format::Jsonl, None) => self.text += "}\n",
            (_, Some(0)) => exit::say("There is no solution."),
            _ => {}
        }
        self.flush()
    }

    pub fn fail(&mut self, error: &Error, place: &str) -> Result<(), Failure> {
        let message = format!("{place}{error}");
        exit::complain(&message);
        if self.listed.take().is_some() && self.format == Format::Jsonl {
            self.text.push(']');
        }
        self.member("error", serde_json::json!(message));
        self.member("error_code", serde_json::json!(error.kind().name()));
        self.end()
    }

    pub fn write_svg(&self, path: &Path) -> Result<(), Failure> {
        let diagrams = self.diagrams.as_deref().unwrap_or_default();
        if diagrams.is_empty() {
            exit::warn(&format!("{} is not written: there is nothing to draw", path.display()));
            return Ok(());
        } else if self.undrawn > 0 {
            exit::warn(&format!("{} has the first {MAX_SVG_BOARDS} solutions", path.display()));
        }
        exit::write_file(path, &picture::svg(diagrams))
    }
}

fn write_columns(text: &mut String, solution: &[u32], separator: char) {
    for (row, &column) in solution.iter().enumerate() {
        text.extend((row > 0).then_some(separator));
        text.push_str(itoa::Buffer::new().format(column));
    }
}

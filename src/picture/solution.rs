//! A mate's solution as problemists write it: the key, and under it the defences with their answers.

use std::fmt::Write;

use crate::chess::mate::MAX_MOVES;
use crate::chess::{Mate, MateStatus, NamedMove, Variation};
use crate::text::human::counted;

/// What else would have mated as fast at one of the attacker's turns.
#[derive(Clone, PartialEq)]
pub(crate) enum Duals {
    Unknown,
    /// All the moves that do, in SAN. It is empty where they were not looked for.
    Among(Vec<String>),
}

/// Defences that have one answer, and the defences to that.
struct Group<'a> {
    defences: Vec<&'a str>,
    answer: &'a str,
    duals: Duals,
    then: Vec<Group<'a>>,
}

pub(crate) struct Solution<'a> {
    mate: &'a Mate,
    /// Every first move that is known to mate within the depth.
    pub keys: Vec<NamedMove>,
    pub may_have_other_keys: bool,
    /// They are those of the mate's line alone, where the whole solution is not known.
    pub variations: Vec<Variation>,
    /// One for each variation's answer.
    pub duals: Vec<Duals>,
}

impl<'a> Solution<'a> {
    pub fn of(mate: &'a Mate) -> Self {
        let pairs = (0..).zip(mate.line.get(1..).unwrap_or_default().as_chunks().0.iter().cloned());
        let of_line = pairs.map(|(depth, [defence, answer])| Variation { depth, defence, answer });
        let variations: Vec<_> =
            if mate.solution.is_some() { mate.variations.clone() } else { of_line.collect() };
        let duals = vec![Duals::Among(Vec::new()); variations.len()];
        Self { mate, keys: mate.keys.clone(), may_have_other_keys: false, variations, duals }
    }

    /// `max_moves` is the depth that was asked for.
    pub fn describe(self, max_moves: u32) -> String {
        let (mate, moves) = (self.mate, |moves: u32| counted(moves.into(), "move"));
        let mut text = match (mate.status, mate.mate_in, mate.mate_within) {
            (MateStatus::None, ..) => format!("There is no mate within {}.\n", moves(max_moves)),
            (_, Some(length), _) => format!("Mate in {length}.\n"),
            (_, _, Some(length)) => format!("Mate in {length} or fewer.\n"),
            _ => format!("Time ran out. There is no mate within {}.\n", moves(mate.none_within)),
        };
        let is_cooked = self.keys.len() > 1;
        if is_cooked {
            let keys: Vec<_> = self.keys.iter().map(|key| key.san.as_str()).collect();
            text += &format!("The problem is cooked. The keys are {}.\n", keys.join(", "));
        }
        if self.may_have_other_keys {
            text += &format!(
                "Time ran out in the search for other keys within {}.\n",
                moves(max_moves)
            );
        }
        if mate.solution.is_none() && !mate.line.is_empty() {
            text += "This is one line of it.\n";
        }
        if let Some(NamedMove { san: key, .. }) = mate.line.first() {
            let _ = writeln!(
                text,
                "\n1. {key}{}",
                if is_cooked || self.may_have_other_keys { "" } else { "!" }
            );
            write(
                &mut text,
                &merged(tree(&mut self.variations.iter().zip(self.duals).peekable(), 0)),
                1,
            );
        }
        // The moves come from a worker.
        text.replace(|c: char| c.is_control() && c != '\n', "")
    }
}

/// Takes the next variations of this depth, each with those that follow it.
fn tree<'a>(
    variations: &mut std::iter::Peekable<impl Iterator<Item = (&'a Variation, Duals)>>,
    depth: u32,
) -> Vec<Group<'a>> {
    let mut groups = Vec::new();
    while let Some((variation, duals)) =
        variations.next_if(|(next, _)| next.depth == depth && depth < MAX_MOVES)
    {
        let (defences, answer) = (vec![&*variation.defence.san], &variation.answer.san);
        groups.push(Group { defences, answer, duals, then: tree(variations, depth + 1) });
    }
    groups
}

/// Joins the defences that have the same answer, unless a later defence would then have two.
fn merged<'a>(groups: Vec<Group<'a>>) -> Vec<Group<'a>> {
    let mut joined = Vec::<Group>::new();
    for group in groups {
        match joined.iter_mut().find(|other| is_alike(other, &group)) {
            Some(other) => {
                let new: Vec<_> =
                    group.defences.into_iter().filter(|mv| !other.defences.contains(mv)).collect();
                other.defences.extend(new);
                other.then.extend(group.then);
            }
            None => joined.push(group),
        }
    }
    joined.into_iter().map(|group| Group { then: merged(group.then), ..group }).collect()
}

fn is_alike(one: &Group, other: &Group) -> bool {
    one.answer == other.answer && one.duals == other.duals && agree(&one.then, &other.then)
}

fn agree(some: &[Group], others: &[Group]) -> bool {
    some.iter().all(|one| {
        let mut same_defence = others.iter().filter(|other| other.defences == one.defences);
        same_defence.all(|other| is_alike(one, other))
    })
}

fn write(text: &mut String, groups: &[Group], number: usize) {
    for Group { defences, answer, duals, then } in groups {
        let others = match duals {
            Duals::Unknown => " (duals unknown)".into(),
            Duals::Among(all) => {
                let duals: Vec<_> =
                    all.iter().map(String::as_str).filter(|mv| mv != answer).collect();
                match duals[..] {
                    [] => String::new(),
                    [dual] => format!(" (dual: {dual})"),
                    _ => format!(" (duals: {})", duals.join(", ")),
                }
            }
        };
        let (indent, defences) = ("  ".repeat(number), defences.join(", "));
        let _ = writeln!(text, "{indent}{number}... {defences} {}. {answer}{others}", number + 1);
        write(text, then, number + 1);
    }
}

//! A mate's solution as problemists write it: the key, and under it the defences with their answers.

use std::fmt::Write;

use crate::chess::{Mate, MateStatus};
use crate::human::counted;

/// Defences that have one answer, and the defences to that.
#[derive(Clone, Default)]
struct Group<'a> {
    defences: Vec<&'a str>,
    answer: &'a str,
    then: Vec<Group<'a>>,
}

/// `max_moves` is the depth that was asked for.
pub(crate) fn describe(mate: &Mate, max_moves: u32) -> String {
    let moves = |moves: u32| counted(moves.into(), "move");
    let mut text = match (mate.status, mate.mate_in, mate.mate_within) {
        (MateStatus::None, ..) => format!("There is no mate within {}.\n", moves(max_moves)),
        (_, Some(length), _) => format!("Mate in {length}.\n"),
        (_, _, Some(length)) => format!("Mate in {length} or fewer.\n"),
        _ => format!("Time ran out. There is no mate within {}.\n", moves(mate.none_within)),
    };
    if let [_, _, ..] = mate.keys[..] {
        let keys: Vec<_> = mate.keys.iter().map(|key| key.san.as_str()).collect();
        text += &format!("The keys are {}.\n", keys.join(", "));
    }
    let spaced = mate.solution.as_ref().map(|text| text.replace('(', "( ").replace(')', " )"));
    let line = mate.line.iter().map(|mv| mv.san.as_str()).collect::<Vec<_>>().join(" ");
    if spaced.is_none() && !line.is_empty() {
        text += "This is one line of it.\n";
    }
    let mut words =
        spaced.as_ref().unwrap_or(&line).split(' ').filter(|word| !word.ends_with('.')).peekable();
    if let Some(key) = words.next().filter(|key| !key.is_empty()) {
        let _ = writeln!(text, "\n1. {key}!");
        write(&mut text, &merged(read(&mut words, 0)), 1);
    }
    // The moves come from a worker.
    text.replace(|c: char| c.is_control() && c != '\n', "")
}

/// Reads the variations of a defender's turn, up to the end of their line.
fn read<'a>(
    words: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>,
    depth: u32,
) -> Vec<Group<'a>> {
    let Some(defence) = words.next_if(|&word| word != ")" && depth < 1000) else {
        return Vec::new();
    };
    let mut groups = vec![Group::default()];
    while words.next_if_eq(&"(").is_some() {
        groups.extend(read(words, depth + 1));
        words.next();
    }
    let answer = words.next().unwrap_or_default();
    groups[0] = Group { defences: vec![defence], answer, then: read(words, depth + 1) };
    groups
}

/// Joins the defences that have the same answer, unless a later defence would then have two.
fn merged<'a>(groups: Vec<Group<'a>>) -> Vec<Group<'a>> {
    let mut joined = Vec::<Group>::new();
    for group in groups {
        match joined
            .iter_mut()
            .find(|other| other.answer == group.answer && agree(&other.then, &group.then))
        {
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

fn agree(some: &[Group], others: &[Group]) -> bool {
    some.iter().all(|one| {
        let mut same_defence = others.iter().filter(|other| other.defences == one.defences);
        same_defence.all(|other| other.answer == one.answer && agree(&one.then, &other.then))
    })
}

fn write(text: &mut String, groups: &[Group], number: usize) {
    for Group { defences, answer, then } in groups {
        let (indent, defences) = ("  ".repeat(number), defences.join(", "));
        let _ = writeln!(text, "{indent}{number}... {defences} {}. {answer}", number + 1);
        write(text, then, number + 1);
    }
}

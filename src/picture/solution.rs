//! A mate's solution as problemists write it: the key, and under it the defences with their answers.

use std::fmt::Write;

use crate::chess::{Mate, MateStatus, NamedMove};
use crate::text::human::counted;

/// What else would have mated as fast at one of the attacker's turns.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Duals {
    #[default]
    NotSought,
    Unknown,
    /// All the moves that do, in SAN.
    Among(Vec<String>),
}

/// Defences that have one answer, and the defences to that.
#[derive(Clone, Default)]
struct Group<'a> {
    defences: Vec<&'a str>,
    answer: &'a str,
    duals: Duals,
    then: Vec<Group<'a>>,
}

pub(crate) struct Solution<'a> {
    mate: &'a Mate,
    key: Option<&'a str>,
    /// Every first move that is known to mate within the depth.
    keys: Vec<NamedMove>,
    may_have_other_keys: bool,
    variations: Vec<Group<'a>>,
}

impl<'a> Solution<'a> {
    pub fn of(mate: &'a Mate) -> Self {
        let words: Vec<&str> = match &mate.solution {
            // A bracket is a word of its own.
            Some(text) => text
                .split(' ')
                .flat_map(|word| word.split_inclusive('('))
                .flat_map(|word| {
                    let bare = word.trim_end_matches(')');
                    std::iter::once(bare).chain(word[bare.len()..].matches(')'))
                })
                .collect(),
            None => mate.line.iter().map(|mv| mv.san.as_str()).collect(),
        };
        let mut words =
            words.into_iter().filter(|word| !word.is_empty() && !word.ends_with('.')).peekable();
        let (key, keys) = (words.next(), mate.keys.clone());
        Self { mate, key, keys, may_have_other_keys: false, variations: read(&mut words, 0) }
    }

    /// Takes in the keys of longer mates. `are_all` says that there is no other.
    pub fn add_keys(&mut self, keys: impl Iterator<Item = NamedMove>, are_all: bool) {
        self.keys.extend(keys.filter(|key| !self.mate.keys.contains(key)));
        self.may_have_other_keys = !are_all;
    }

    /// Of the shortest mate, where that is known.
    pub fn length(&self) -> Option<u32> {
        self.mate.mate_in
    }

    /// The moves that lead to each of the attacker's later turns.
    pub fn turns(&self) -> impl Iterator<Item = String> {
        fn add(before: &str, groups: &[Group], turns: &mut Vec<String>) {
            for Group { defences, answer, then, .. } in groups {
                turns.push(format!("{before} {}", defences[0]));
                add(&format!("{before} {} {answer}", defences[0]), then, turns);
            }
        }
        let mut turns = Vec::new();
        add(self.key.unwrap_or_default(), &self.variations, &mut turns);
        turns.into_iter()
    }

    /// In the order of [`turns`](Self::turns). Any that are missing are unknown.
    pub fn set_duals(&mut self, mut all: impl Iterator<Item = Duals>) {
        fn set(groups: &mut [Group], all: &mut dyn Iterator<Item = Duals>) {
            for group in groups {
                group.duals = all.next().unwrap_or(Duals::Unknown);
                set(&mut group.then, all);
            }
        }
        set(&mut self.variations, &mut all.by_ref().fuse());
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
        if let Some(key) = self.key {
            let _ = writeln!(
                text,
                "\n1. {key}{}",
                if is_cooked || self.may_have_other_keys { "" } else { "!" }
            );
            write(&mut text, &merged(self.variations), 1);
        }
        // The moves come from a worker.
        text.replace(|c: char| c.is_control() && c != '\n', "")
    }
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
    groups[0] =
        Group { defences: vec![defence], answer, then: read(words, depth + 1), ..Group::default() };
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
            Duals::NotSought => String::new(),
            Duals::Unknown => " (duals unknown)".into(),
            Duals::Among(all) => match &all
                .iter()
                .map(String::as_str)
                .filter(|own| own != answer)
                .collect::<Vec<_>>()[..]
            {
                [] => String::new(),
                [dual] => format!(" (dual: {dual})"),
                duals => format!(" (duals: {})", duals.join(", ")),
            },
        };
        let (indent, defences) = ("  ".repeat(number), defences.join(", "));
        let _ = writeln!(text, "{indent}{number}... {defences} {}. {answer}{others}", number + 1);
        write(text, then, number + 1);
    }
}

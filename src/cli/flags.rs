//! Makes flags of the tables of parameters.

use std::ffi::OsString;

use clap::builder::{OsStringValueParser, PossibleValue, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::client::Workers;
use crate::query::{Parameter, Parameters, Query, Spelling, Takes};

/// Declares a group of flags for `#[command(flatten)]`. The function gives each key's heading in the
/// help, or `None` where the command has no such flag.
macro_rules! flags {
    ($visible:vis $group:ident($type:ty), $heading:expr) => {
        $visible struct $group(pub $type);

        impl clap::Args for $group {
            fn augment_args(command: clap::Command) -> clap::Command {
                $crate::cli::flags::add::<$type>(command, $heading)
            }

            fn augment_args_for_update(command: clap::Command) -> clap::Command {
                Self::augment_args(command)
            }
        }

        impl clap::FromArgMatches for $group {
            fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
                $crate::cli::flags::read(matches, $heading).map(Self)
            }

            fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
                Self::from_arg_matches(matches).map(|group| *self = group)
            }
        }
    };
}

pub(super) use flags;

type Heading = fn(&str) -> Option<&'static str>;

flags!(pub(super) FleetFlags(Workers), |key| access_heading(key).or(Some("Workers")));

pub(super) fn access_heading(key: &str) -> Option<&'static str> {
    (key == "token_file" || key.starts_with("tls_")).then_some("Access")
}

pub(super) fn boards_heading(key: &str) -> Option<&'static str> {
    Query::OF_BOARDS.contains(&key).then_some("Boards")
}

pub(super) fn add<T: Parameters>(command: Command, heading: Heading) -> Command {
    let flag = |&Parameter { key, meaning, takes, choices, .. }| {
        let flag = Arg::new(key).long(key.replace('_', "-")).help_heading(heading(key)?);
        let (flag, meaning) =
            (flag.value_parser(Choices(choices)), meaning.trim().trim_end_matches('.'));
        Some(match takes {
            Takes::Nothing => flag.help(meaning).num_args(0).default_missing_value("true"),
            Takes::One(name) => flag.help(meaning).value_name(name),
            Takes::Optional(name) => {
                flag.help(meaning).value_name(name).num_args(0..=1).require_equals(true)
            }
            Takes::Many(name) => flag
                .help(meaning)
                .value_name(name)
                .action(ArgAction::Append)
                .allow_hyphen_values(key == "where"),
            Takes::List(name) => flag
                .help(format!("{meaning} (a comma list)"))
                .value_name(name)
                .action(ArgAction::Append),
        })
    };
    command.args(T::TABLE.iter().filter_map(flag))
}

pub(super) fn read<T: Parameters>(
    matches: &ArgMatches,
    heading: Heading,
) -> Result<T, clap::Error> {
    let given = |key: &str| {
        let is_given =
            heading(key).is_some() && matches.value_source(key) == Some(ValueSource::CommandLine);
        is_given.then(|| matches.get_many(key).into_iter().flatten().cloned().collect())
    };
    T::from_text(Spelling::FLAGS, given)
        .map_err(|why| clap::Error::raw(clap::error::ErrorKind::InvalidValue, why))
}

/// It shows a parameter's choices to the help and to completions, and leaves the reading to its table.
#[derive(Clone)]
struct Choices(fn() -> Vec<String>);

impl TypedValueParser for Choices {
    type Value = OsString;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        text: &std::ffi::OsStr,
    ) -> Result<OsString, clap::Error> {
        OsStringValueParser::new().parse_ref(command, flag, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(self.0())
            .filter(|choices| !choices.is_empty())
            .map(|choices| Box::new(choices.into_iter().map(Into::into)) as _)
    }
}

/// The parser of a flag whose values are a named enum's.
pub(super) fn one_of<T: std::str::FromStr<Err = crate::Error> + Clone + Send + Sync + 'static>(
    names: impl IntoIterator<Item = &'static str>,
) -> impl TypedValueParser<Value = T> {
    let name = |name| PossibleValue::new(name).aliases((name == "jsonl").then_some("ndjson"));
    let names = clap::builder::PossibleValuesParser::new(names.into_iter().map(name));
    names.try_map(|name| name.replace("ndjson", "jsonl").parse())
}

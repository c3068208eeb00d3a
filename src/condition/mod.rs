//! The language of `--where`: a small part of SQL's `WHERE`, with the meaning that it has in DuckDB.
//!
//! It knows no column. A [`Scope`] says what each name stands for when a text is parsed, and a [`TestedRow`]
//! gives the values. So a dataset and a worker share one evaluator.

mod bucket;
mod compare;
mod domain;
mod expression;
mod filters;
mod like;
mod mistake;
mod moment;
mod number;
mod parse;
mod scalar;
mod scope;
mod term;
#[cfg(test)]
mod tests;
mod token;

pub(crate) use compare::Comparison;
pub(crate) use expression::{Expression, TestedRow, all};
pub(crate) use filters::FILTERS;
pub(crate) use number::Number;
pub(crate) use parse::{Condition, names_in, parse, parse_filters};
pub(crate) use scalar::{Known, Scalar};
pub(crate) use scope::{Kind, Scope};

//! An expression while it is parsed: with its place, and its kind, which each use of it checks.

use std::num::NonZeroU64;
use std::ops::Range;

use super::expression::Expression;
use super::mistake::Mistake;
use super::scalar::Scalar;
use super::scope::Kind;

type Placed<C> = (Expression<C>, Range<usize>);

pub(super) struct Term<C> {
    pub expression: Expression<C>,
    pub kind: Kind,
    pub place: Range<usize>,
    /// Where it is tests joined by `and`, the place of each.
    pub conjuncts: Vec<Range<usize>>,
}

impl<C> Term<C> {
    pub fn new(expression: Expression<C>, kind: Kind, place: Range<usize>) -> Self {
        Self { expression, kind, place, conjuncts: Vec::new() }
    }

    fn mistake<T>(&self, message: &str) -> Result<T, Mistake> {
        Err(Mistake::new(&self.place, message))
    }

    pub fn into_test(self) -> Result<Expression<C>, Mistake> {
        match self.kind {
            Kind::Any | Kind::Test | Kind::Number => Ok(self.expression),
            Kind::TextOrTest => {
                Ok(Expression::Not(Expression::Is(self.expression.into(), None).into()))
            }
            Kind::Text => self.mistake("this is text, and no test; compare it with something"),
            Kind::List => {
                self.mistake("this is a list, and no test; use `is not null`, len or contains")
            }
        }
    }

    /// The tests that must all hold for it to hold, each with its place.
    pub fn into_conjuncts(self) -> Result<Vec<Placed<C>>, Mistake> {
        match self {
            Self { expression: Expression::All(tests), conjuncts, .. } if !conjuncts.is_empty() => {
                Ok(tests.into_iter().zip(conjuncts).collect())
            }
            _ => {
                let place = self.place.clone();
                Ok(vec![(self.into_test()?, place)])
            }
        }
    }

    /// As a number or a text.
    pub fn into_operand(self) -> Result<Expression<C>, Mistake> {
        match self.kind {
            Kind::Test => self.mistake("this is a test, where a number or a text is expected"),
            Kind::List => self.mistake("this is a list; use len or contains"),
            _ => Ok(self.expression),
        }
    }

    pub fn into_count(self) -> Result<NonZeroU64, Mistake> {
        let count = match self.expression {
            Expression::Constant(Scalar::Number(number)) => number.as_whole(),
            _ => None,
        };
        let count = count.and_then(|count| NonZeroU64::new(count.try_into().ok()?));
        count.map_or_else(|| self.mistake("expected a whole number from 1"), Ok)
    }

    /// As what len and contains look into.
    pub fn into_container(self) -> Result<Expression<C>, Mistake> {
        match self.kind {
            Kind::Test | Kind::Number => self.mistake("a list or a text is expected here"),
            _ => Ok(self.expression),
        }
    }

    /// Refuses what could only be a slip, such as `verdict = checkmate` or `mate = 2`.
    pub fn check_comparable(&self, other: &Self) -> Result<(), Mistake> {
        for (own, other) in [(self, other), (other, self)] {
            let is_truth = match &other.expression {
                Expression::Constant(Scalar::Number(number)) => {
                    matches!(number.as_whole(), Some(0 | 1))
                }
                Expression::Constant(constant) => matches!(constant.truth(), Ok(Some(_))),
                _ => false,
            };
            match (own.kind, other.kind) {
                (Kind::List, _) => return own.mistake("this is a list; use len or contains"),
                (Kind::Test, Kind::Number) if !is_truth => {
                    return own.mistake("this is true or false, and is compared with a number");
                }
                (Kind::Test, Kind::Text | Kind::TextOrTest) if !is_truth => {
                    return own.mistake(
                        "this is true or false, and is compared with text; text takes single quotes",
                    );
                }
                (Kind::Number, Kind::Text) if other.is_quoted_word() => {
                    return other.mistake("this is compared with a number, and is none");
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether it is a quoted text that is neither a number, a key nor a date.
    fn is_quoted_word(&self) -> bool {
        let Expression::Constant(constant) = &self.expression else { return false };
        constant.as_text().is_some_and(|text| {
            !matches!(text.number(), Ok(Some(_))) && text.key().is_none() && text.moment().is_err()
        })
    }
}

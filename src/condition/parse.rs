//! Parses an expression by precedence climbing, with SQL's order of operators.

use std::ops::Range;

use super::compare::Comparison;
use super::expression::Expression;
use super::filters;
use super::like::check_pattern;
use super::mistake::Mistake;
use super::moment::Moment;
use super::number::Operator;
use super::scalar::Scalar;
use super::scope::AnyName;
use super::scope::{Kind, Meaning, Scope, resolve};
use super::term::Term;
use super::token::{Token, tokens};
use crate::base::error::Quoted;
use crate::chess::answer::column::Domain;
use crate::chess::{Flag, Options, PositionFilter};

/// Of all the expressions of one run or one batch.
const MAX_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 64;

const KEYWORDS: [&str; 7] = ["and", "or", "not", "in", "between", "like", "is"];
const TIME_TYPES: [&str; 5] = ["date", "time", "timestamp", "timestamptz", "datetime"];

/// One of the tests that must all hold.
#[derive(Clone, Debug)]
pub(crate) struct Condition<C> {
    /// As it was written. It can be parsed alone.
    pub text: String,
    pub test: Expression<C>,
}

/// Cuts the expressions at each outermost `and`, so that every test can run where it is cheapest.
/// A message starts with `subject`.
pub(crate) fn parse<S: Scope>(
    texts: &[String],
    scope: &S,
    subject: &str,
) -> Result<Vec<Condition<S::Column>>, String> {
    let bytes: usize = texts.iter().map(String::len).sum();
    if bytes > MAX_BYTES {
        return Err(format!("{subject} has {bytes} bytes, over the limit of {MAX_BYTES}"));
    }
    let mut conditions = Vec::new();
    for text in texts {
        let tests = Parser::whole(text, scope, false).and_then(Term::into_conjuncts);
        let tests = tests.map_err(|mistake| mistake.describe(subject, text))?.into_iter();
        conditions.extend(tests.map(|(test, place)| Condition { text: text[place].into(), test }));
    }
    Ok(conditions)
}

/// The test that a row is of a kind in `only`, if that lists any, and of no kind in `drop`.
pub(crate) fn parse_filters<S: Scope>(
    only: &[String],
    drop: &[String],
    scope: &S,
) -> Expression<S::Column> {
    let parse = |name: &String| Parser::whole(filters::definition(name)?, scope, true).ok();
    let any_of = |names: &[String]| {
        Expression::Any(names.iter().filter_map(parse).map(|term| term.expression).collect())
    };
    let kept = (!only.is_empty()).then(|| any_of(only));
    Expression::All(kept.into_iter().chain([Expression::Not(any_of(drop).into())]).collect())
}

/// The columns and filters that conditions name. It finds the mistakes that do not depend on what those are.
pub(crate) fn names_in(
    texts: &[String],
    options: Options,
    subject: &str,
) -> Result<Vec<String>, String> {
    let conditions = parse(texts, &AnyName(options), subject)?;
    Ok(conditions
        .iter()
        .flat_map(|condition| condition.test.columns())
        .flatten()
        .cloned()
        .collect())
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Whole,
    Or,
    And,
    Not,
    Is,
    Comparison,
    /// `in`, `between` and `like`.
    Match,
    Sum,
    Product,
    Sign,
}

#[derive(Clone, Copy)]
enum Infix {
    Or,
    And,
    Is,
    Compare(Comparison),
    Match,
    Arithmetic(Operator),
}

struct Parser<'a, S> {
    /// The next is the last.
    tokens: Vec<(Token<'a>, Range<usize>)>,
    /// Where the latest token ended.
    end: usize,
    /// How many terms are open.
    depth: usize,
    scope: &'a S,
    /// It is a filter's definition, whose names are all ours.
    is_definition: bool,
}

type Parsed<S> = Result<Term<<S as Scope>::Column>, Mistake>;

impl<'a, S: Scope> Parser<'a, S> {
    fn whole(text: &'a str, scope: &'a S, is_definition: bool) -> Parsed<S> {
        let tokens = tokens(text)?.into_iter().rev().collect();
        let mut parser = Self { tokens, end: 0, depth: 0, scope, is_definition };
        let term = parser.term(Level::Whole)?;
        match parser.peek() {
            (Token::End, _) => Ok(term),
            _ => Err(parser.expected("an operator, such as `and` or `=`")),
        }
    }

    fn peek(&self) -> &(Token<'a>, Range<usize>) {
        self.tokens.last().expect("the end is never taken")
    }

    fn advance(&mut self) {
        self.end = self.tokens.pop().map_or(self.end, |(_, place)| place.end);
    }

    /// Whether a keyword or a sign is next.
    fn is_at(&self, wanted: &str) -> bool {
        matches!(self.peek().0, Token::Word(own) | Token::Sign(own) if own.eq_ignore_ascii_case(wanted))
    }

    fn take(&mut self, wanted: &str) -> bool {
        self.is_at(wanted).then(|| self.advance()).is_some()
    }

    fn require(&mut self, wanted: &str) -> Result<(), Mistake> {
        if self.take(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    fn expected(&self, what: &str) -> Mistake {
        Mistake::new(&self.peek().1, format!("expected {what}"))
    }

    /// It bounds the stack of the parser, and of all that walks an expression.
    fn check_depth(&self, depth: usize) -> Result<(), Mistake> {
        if depth > MAX_DEPTH {
            let message = format!("it is nested deeper than the limit of {MAX_DEPTH}");
            return Err(Mistake::new(&self.peek().1, message));
        }
        Ok(())
    }

    fn next_infix(&self) -> Option<(Infix, Level)> {
        let (Token::Word(word) | Token::Sign(word)) = self.peek().0 else { return None };
        let compare = |comparison| (Infix::Compare(comparison), Level::Comparison);
        Some(match word.to_ascii_lowercase().as_str() {
            "or" => (Infix::Or, Level::Or),
            "and" => (Infix::And, Level::And),
            "is" => (Infix::Is, Level::Is),
            "=" | "==" => compare(Comparison::Equal),
            "<>" | "!=" => compare(Comparison::Unequal),
            "<" => compare(Comparison::Less),
            "<=" => compare(Comparison::AtMost),
            ">" => compare(Comparison::Greater),
            ">=" => compare(Comparison::AtLeast),
            "not" | "in" | "between" | "like" => (Infix::Match, Level::Match),
            "+" => (Infix::Arithmetic(Operator::Add), Level::Sum),
            "-" => (Infix::Arithmetic(Operator::Subtract), Level::Sum),
            "*" => (Infix::Arithmetic(Operator::Multiply), Level::Product),
            "/" => (Infix::Arithmetic(Operator::Divide), Level::Product),
            "%" => (Infix::Arithmetic(Operator::Remainder), Level::Product),
            _ => return None,
        })
    }

    /// A term whose operators all bind tighter than `floor`.
    fn term(&mut self, floor: Level) -> Parsed<S> {
        self.depth += 1;
        self.check_depth(self.depth)?;
        let mut term = self.prefixed()?;
        while let Some((infix, level)) = self.next_infix().filter(|&(_, level)| level > floor) {
            let start = term.place.start;
            let (expression, kind) = match infix {
                Infix::And => {
                    term = self.conjunction(term)?;
                    continue;
                }
                Infix::Or => (self.disjunction(term)?, Kind::Test),
                Infix::Is => (self.is(term)?, Kind::Test),
                Infix::Compare(comparison) => (self.comparison(term, comparison)?, Kind::Test),
                Infix::Match => (self.matching(term)?, Kind::Test),
                Infix::Arithmetic(operator) => {
                    self.advance();
                    let operands = [term.into_operand()?, self.term(level)?.into_operand()?];
                    (Expression::Arithmetic(operator, operands.into()), Kind::Number)
                }
            };
            term = Term::new(expression, kind, start..self.end);
            self.check_depth(term.expression.height())?;
        }
        self.depth -= 1;
        Ok(term)
    }

    fn conjunction(&mut self, first: Term<S::Column>) -> Parsed<S> {
        let (start, mut tests) = (first.place.start, first.into_conjuncts()?);
        while self.take("and") {
            tests.extend(self.term(Level::And)?.into_conjuncts()?);
        }
        let (tests, conjuncts) = tests.into_iter().unzip();
        Ok(Term { conjuncts, ..Term::new(Expression::All(tests), Kind::Test, start..self.end) })
    }

    fn disjunction(&mut self, first: Term<S::Column>) -> Result<Expression<S::Column>, Mistake> {
        let mut tests = vec![first.into_test()?];
        while self.take("or") {
            tests.push(self.term(Level::Or)?.into_test()?);
        }
        Ok(Expression::Any(tests))
    }

    fn is(&mut self, term: Term<S::Column>) -> Result<Expression<S::Column>, Mistake> {
        self.advance();
        let is_negated = self.take("not");
        let words = [("null", None), ("true", Some(true)), ("false", Some(false))];
        let Some((_, truth)) = words.into_iter().find(|(word, _)| self.take(word)) else {
            return Err(self.expected("`null`, `true` or `false`"));
        };
        let operand = if truth.is_some() { term.into_test()? } else { term.expression };
        Ok(negated_if(is_negated, Expression::Is(operand.into(), truth)))
    }

    fn comparison(
        &mut self,
        left: Term<S::Column>,
        comparison: Comparison,
    ) -> Result<Expression<S::Column>, Mistake> {
        self.advance();
        let right = self.term(Level::Comparison)?;
        if let Some((Infix::Compare(_), _)) = self.next_infix() {
            let message = "comparisons cannot be chained; use `between` or `and`";
            return Err(Mistake::new(&self.peek().1, message));
        }
        let operands = if (left.kind, right.kind) == (Kind::TextOrTest, Kind::Test) {
            [left.into_test()?, right.expression]
        } else {
            left.check_comparable(&right)?;
            if comparison.is_equality() {
                self.check_sought(&left, &right).and(self.check_sought(&right, &left))?;
            }
            [left.expression, right.expression]
        };
        Ok(Expression::Compare(comparison, operands.into()))
    }

    /// The name and the values of the column that the term is, where those are known.
    fn domain_of(&self, term: &Term<S::Column>) -> Option<(&'static str, Domain)> {
        let Expression::Column(column) = &term.expression else { return None };
        let column = self.scope.our_column(column)?;
        Some((column.name(), column.declaration().domain))
            .filter(|(_, domain)| !matches!(domain, Domain::Any))
    }

    /// Refuses a constant that is sought in a column which can never have it.
    fn check_sought(
        &self,
        column: &Term<S::Column>,
        sought: &Term<S::Column>,
    ) -> Result<(), Mistake> {
        let Some((name, domain)) = self.domain_of(column) else { return Ok(()) };
        match &sought.expression {
            Expression::Constant(Scalar::Text(text)) if domain.has(text) => Ok(()),
            Expression::Constant(Scalar::Text(_) | Scalar::Number(_)) => {
                let message =
                    format!("{name} never has this; its values are {}", domain.describe());
                Err(Mistake::new(&sought.place, message))
            }
            _ => Ok(()),
        }
    }

    fn matching(&mut self, left: Term<S::Column>) -> Result<Expression<S::Column>, Mistake> {
        let is_negated = self.take("not");
        let comparable = |term: Term<_>| left.check_comparable(&term).map(|()| term.expression);
        let test = if self.take("in") {
            let choices = self.list()?;
            choices.iter().try_for_each(|choice| self.check_sought(&left, choice))?;
            let choices = choices.into_iter().map(comparable).collect::<Result<_, _>>()?;
            Expression::In(left.expression.into(), choices)
        } else if self.take("between") {
            let low = comparable(self.term(Level::Match)?)?;
            self.require("and")?;
            let high = comparable(self.term(Level::Match)?)?;
            Expression::Between([left.expression, low, high].into())
        } else if self.take("like") {
            let pattern = self.term(Level::Match)?;
            if let Expression::Constant(Scalar::Text(text)) = &pattern.expression {
                check_pattern(text)
                    .map_err(|error| Mistake::new(&pattern.place, error.message()))?;
            }
            Expression::Like([left.into_operand()?, pattern.into_operand()?].into())
        } else {
            return Err(self.expected("`in`, `between` or `like`"));
        };
        Ok(negated_if(is_negated, test))
    }

    /// Terms in brackets, with commas between them.
    fn list(&mut self) -> Result<Vec<Term<S::Column>>, Mistake> {
        self.require("(")?;
        let mut terms = vec![self.term(Level::Whole)?];
        while self.take(",") && !self.is_at(")") {
            terms.push(self.term(Level::Whole)?);
        }
        self.require(")").map(|()| terms)
    }

    fn prefixed(&mut self) -> Parsed<S> {
        let start = self.peek().1.start;
        let (expression, kind) = if self.take("not") {
            (Expression::Not(self.term(Level::Not)?.into_test()?.into()), Kind::Test)
        } else if self.is_at("-") || self.is_at("+") {
            let factor = Expression::Constant(Scalar::whole(if self.is_at("-") { -1 } else { 1 }));
            self.advance();
            let operands = [factor, self.term(Level::Sign)?.into_operand()?];
            (Expression::Arithmetic(Operator::Multiply, operands.into()), Kind::Number)
        } else if self.take("(") {
            let inside = self.term(Level::Whole)?;
            self.require(")")?;
            return Ok(Term { place: start..self.end, ..inside });
        } else {
            self.atom()?
        };
        Ok(Term::new(expression, kind, start..self.end))
    }

    fn atom(&mut self) -> Result<(Expression<S::Column>, Kind), Mistake> {
        let (token, place) = self.peek().clone();
        let (constant, kind) = match token {
            Token::Number(number) => (Scalar::Number(number), Kind::Number),
            Token::Text(text) => (Scalar::text(text), Kind::Text),
            _ if self.is_at("null") => (Scalar::Null, Kind::Any),
            _ if self.is_at("true") => (Scalar::Truth(true), Kind::Test),
            _ if self.is_at("false") => (Scalar::Truth(false), Kind::Test),
            Token::Word(word) if !KEYWORDS.iter().any(|keyword| self.is_at(keyword)) => {
                self.advance();
                let is_of_time = TIME_TYPES.iter().any(|name| name.eq_ignore_ascii_case(word));
                return if is_of_time && matches!(self.peek().0, Token::Text(_)) {
                    self.moment()
                } else if self.is_at("(") {
                    self.call(word, &place)
                } else {
                    self.name(word, &place)
                };
            }
            Token::QuotedName(name) => {
                self.advance();
                return self.name(&name, &place).map_err(|Mistake { message, place }| Mistake {
                    message: message + "; text takes single quotes",
                    place,
                });
            }
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok((Expression::Constant(constant), kind))
    }

    /// The text after a word such as `date`, as in SQL's `date '2025-05-01'`.
    fn moment(&mut self) -> Result<(Expression<S::Column>, Kind), Mistake> {
        match &self.peek().0 {
            Token::Text(text) if Moment::read(text).is_some() => self.atom(),
            _ => Err(self.expected("a date or a time, such as '2025-05-01' or '09:30'")),
        }
    }

    fn name(
        &mut self,
        name: &str,
        place: &Range<usize>,
    ) -> Result<(Expression<S::Column>, Kind), Mistake> {
        if self.is_definition {
            let null = Expression::Constant(Scalar::Null);
            return Ok((self.scope.ours(name).map_or(null, Expression::Column), Kind::Any));
        }
        let mistake = |message| Mistake::new(place, message);
        let (mut column, kind) = match resolve(self.scope, name).map_err(mistake)? {
            Meaning::Column(column, kind) => (column, kind),
            Meaning::Filter(definition) => {
                let test =
                    Parser::whole(definition, self.scope, true).expect("a filter is well formed");
                return Ok((test.expression, Kind::Test));
            }
        };
        while self.take(".") {
            let key = match &self.peek().0 {
                Token::Word(key) => (*key).to_owned(),
                Token::QuotedName(key) => key.clone(),
                _ => return Err(self.expected("the name of a key")),
            };
            self.advance();
            let has_no_keys = || mistake(format!("{} has no keys", Quoted(name)));
            column = self.scope.inside(column, key).ok_or_else(has_no_keys)?;
        }
        Ok((Expression::Column(column), kind))
    }

    fn call(
        &mut self,
        function: &str,
        place: &Range<usize>,
    ) -> Result<(Expression<S::Column>, Kind), Mistake> {
        let function = function.to_ascii_lowercase();
        let Some(usage) = USAGES.iter().find(|usage| usage.split('(').next() == Some(&function))
        else {
            let message = format!("this is no function; there are {}", USAGES.join(", "));
            return Err(Mistake::new(place, message));
        };
        let mut arguments = self.list()?.into_iter();
        let arguments = [(); 3].map(|()| arguments.next());
        Ok(match (function.as_str(), arguments) {
            ("abs", [Some(number), None, _]) => {
                (Expression::Abs(number.into_operand()?.into()), Kind::Number)
            }
            ("len", [Some(list), None, _]) => {
                (Expression::Len(list.into_container()?.into()), Kind::Number)
            }
            ("bucket", [Some(value), Some(buckets), None]) => (
                Expression::Bucket(value.into_operand()?.into(), buckets.into_count()?),
                Kind::Number,
            ),
            ("contains", [Some(list), Some(value), None]) => {
                if list.kind == Kind::List {
                    self.check_sought(&list, &value)?;
                }
                let operands = [list.into_container()?, value.into_operand()?];
                (Expression::Contains(operands.into()), Kind::Test)
            }
            (
                "is_position" | "has_pieces",
                [
                    Some(Term {
                        expression: Expression::Constant(Scalar::Text(board)), place, ..
                    }),
                    None,
                    _,
                ],
            ) => {
                let read = if function == "has_pieces" {
                    PositionFilter::pieces
                } else {
                    PositionFilter::position
                };
                let sought = read(&board, &self.scope.options())
                    .map_err(|error| Mistake::new(&place, error.message()))?;
                let epd = self.scope.ours("epd").expect("every scope has the core's columns");
                (Expression::Shows(sought, epd), Kind::Test)
            }
            _ => return Err(Mistake::new(&(place.start..self.end), format!("expected {usage}"))),
        })
    }
}

const USAGES: [&str; 6] = [
    "abs(number)",
    "len(list)",
    "contains(list, value)",
    "bucket(value, n)",
    "is_position('FEN')",
    "has_pieces('PIECE LIST')",
];

fn negated_if<C>(is_negated: bool, test: Expression<C>) -> Expression<C> {
    if is_negated { Expression::Not(test.into()) } else { test }
}

//! Cuts an expression into its words and signs.

use std::ops::Range;

use super::mistake::Mistake;
use super::moment::Moment;
use super::number::Number;
use crate::base::error::Quoted;

#[derive(Clone, Debug)]
pub(super) enum Token<'a> {
    /// A keyword, a function or a name.
    Word(&'a str),
    /// A name in double quotes.
    QuotedName(String),
    Text(String),
    Number(Number),
    Sign(&'static str),
    End,
}

/// A longer one comes before any that it starts with.
const SIGNS: [&str; 17] =
    ["<=", ">=", "<>", "!=", "==", "=", "<", ">", "+", "-", "*", "/", "%", "(", ")", ",", "."];

/// Each with its place. The last is [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Mistake> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        if rest.starts_with("--") {
            rest = rest.trim_start_matches(|c| c != '\n');
            continue;
        } else if rest.is_empty() {
            tokens.push((Token::End, start..start));
            return Ok(tokens);
        }
        let (token, length) = first_token(rest);
        let place = start..start + length;
        tokens.push((token.map_err(|message| Mistake::new(&place, message))?, place));
        rest = &rest[length..];
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// With its length, or that of what is wrong.
fn first_token(text: &str) -> (Result<Token<'_>, String>, usize) {
    let first = text.chars().next().unwrap_or_default();
    if first == '\'' || first == '"' {
        let Some((inside, length)) = unquote(text, first) else {
            return (Err("this quote is not closed".into()), 1);
        };
        (Ok(if first == '"' { Token::QuotedName(inside) } else { Token::Text(inside) }), length)
    } else if let Some(date) = first_date(text) {
        (Err("a date takes single quotes".into()), date.len())
    } else if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        let word = first_number(text);
        let no_number = || format!("{} is no number; text takes single quotes", Quoted(word));
        (Number::read(&word.replace('_', "")).map(Token::Number).ok_or_else(no_number), word.len())
    } else if is_in_word(first) {
        let length = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
        (Ok(Token::Word(&text[..length])), length)
    } else if let Some(sign) = SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        (Ok(Token::Sign(sign)), sign.len())
    } else {
        let advice = match first {
            '&' => "; write `and`",
            '|' => "; write `or`",
            '!' | '~' => "; write `not`",
            '‘' | '’' | '“' | '”' | '`' => "; text takes straight single quotes",
            _ => "",
        };
        (Err(format!("{first:?} has no meaning here{advice}")), first.len_utf8())
    }
}

/// A date such as `2025-12-01`, which would else be a subtraction that gives another year.
fn first_date(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !"-/.".contains(c)).unwrap_or(text.len());
    let has_three_parts = |date: &&str| date.split(['-', '/', '.']).count() == 3;
    Some(&text[..end]).filter(has_three_parts).filter(|date| Moment::read(date).is_some())
}

/// With any letters that follow, so that `2k` is refused whole.
fn first_number(text: &str) -> &str {
    let is_after_exponent = |at: usize| text[..at].ends_with(['e', 'E']);
    let is_in_it = |at, c| is_in_word(c) || c == '.' || "+-".contains(c) && is_after_exponent(at);
    let end = text.char_indices().find(|&(at, c)| !is_in_it(at, c));
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// What is inside the quotes, where a doubled quote stands for one, and the length with them.
fn unquote(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut inside, mut rest) = (String::new(), &text[1..]);
    loop {
        let (part, after) = rest.split_once(quote)?;
        inside += part;
        let Some(after) = after.strip_prefix(quote) else {
            return Some((inside, text.len() - after.len()));
        };
        inside.push(quote);
        rest = after;
    }
}

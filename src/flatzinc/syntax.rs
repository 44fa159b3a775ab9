//! FlatZinc's grammar. Arguments, annotations and domains are all one kind of term.

use super::{NO_FLOATS, ParseError};
use crate::model::Domain;

/// Terms may be nested this deep, which keeps the recursion off the end of the stack.
const MAX_NESTING_DEPTH: usize = 200;

pub(super) const NO_SETS: &str = "set variables are supported only through MiniZinc, with this solver's library";
pub(super) const ONLY_INTEGERS: &str = "a set must list integers, not names or ranges";

#[derive(Clone, Debug)]
pub(super) enum Term<'t> {
    Bool(bool),
    Int(i64),
    Range(i64, i64),
    Set(Domain),
    /// A set of something other than numbers. Only annotations may have one.
    OtherSet,
    Name(&'t str),
    Array(Vec<Term<'t>>),
    Call(&'t str, Vec<Term<'t>>),
    Float(f64),
    FloatRange(f64, f64),
    String,
}

/// The type of a variable or a parameter, or of each element of an array, with its values.
pub(super) enum Kind {
    Bool,
    Int(Domain),
    Float(f64, f64),
}

pub(super) struct Declaration<'t> {
    pub byte_offset: usize,
    pub name: &'t str,
    pub is_variable: bool,
    pub kind: Kind,
    pub annotations: Vec<Term<'t>>,
    pub value: Option<Term<'t>>,
}

pub(super) struct Call<'t> {
    pub byte_offset: usize,
    pub name: &'t str,
    pub arguments: Vec<Term<'t>>,
    pub annotations: Vec<Term<'t>>,
}

pub(super) struct Program<'t> {
    pub declarations: Vec<Declaration<'t>>,
    pub constraints: Vec<Call<'t>>,
    /// `satisfy`, or `minimize` or `maximize` with one argument.
    pub goal: Call<'t>,
}

pub(super) fn parse(text: &str) -> Result<Program<'_>, ParseError> {
    let (mut parser, mut declarations, mut constraints) = (Parser { text, byte_offset: 0 }, Vec::new(), Vec::new());
    loop {
        if parser.peek().is_none() {
            return parser.fail("the text ends without a solve item");
        }
        let byte_offset = parser.byte_offset;
        if parser.accept_keyword("constraint") {
            let name = parser.parse_name()?;
            parser.expect("(")?;
            constraints.push(Call {
                byte_offset,
                name,
                arguments: parser.parse_list(")", 0)?,
                annotations: parser.parse_annotations()?,
            });
        } else if parser.accept_keyword("predicate") {
            while parser.peek().is_some_and(|byte| byte != b';') {
                parser.take_while(|byte| byte != b';' && byte != b'%');
            }
        } else if parser.accept_keyword("solve") {
            let (annotations, name) = (parser.parse_annotations()?, parser.parse_name()?);
            let arguments = if name == "satisfy" { Vec::new() } else { vec![parser.parse_term(0)?] };
            parser.expect(";")?;
            if parser.peek().is_some() {
                return parser.fail("there is more after the solve item");
            }
            return Ok(Program { declarations, constraints, goal: Call { byte_offset, name, arguments, annotations } });
        } else {
            declarations.push(parser.parse_declaration()?);
        }
        parser.expect(";")?;
    }
}

struct Parser<'t> {
    text: &'t str,
    byte_offset: usize,
}

impl<'t> Parser<'t> {
    fn fail<T>(&self, cause: impl Into<String>) -> Result<T, ParseError> {
        Err(ParseError { byte_offset: self.byte_offset, cause: cause.into() })
    }

    fn remaining_input(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.byte_offset..]
    }

    /// Takes the bytes that pass `test`, which must take all of a character or none.
    #[inline]
    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'t str {
        let start = self.byte_offset;
        self.byte_offset += self.remaining_input().iter().take_while(|&&byte| test(byte)).count();
        &self.text[start..self.byte_offset]
    }

    /// The next byte after spaces and comments.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.remaining_input().first()? {
                b'%' => _ = self.take_while(|byte| byte != b'\n' && byte != b'\r'),
                byte if byte.is_ascii_whitespace() => self.byte_offset += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn accept_symbol(&mut self, symbol: &str) -> bool {
        let found = self.peek().is_some() && self.remaining_input().starts_with(symbol.as_bytes());
        self.byte_offset += if found { symbol.len() } else { 0 };
        found
    }

    #[inline]
    fn expect(&mut self, symbol: &str) -> Result<(), ParseError> {
        if self.accept_symbol(symbol) { Ok(()) } else { self.fail(format!("expected `{symbol}`")) }
    }

    fn accept_keyword(&mut self, keyword: &str) -> bool {
        let start = self.byte_offset;
        let found = self.peek().is_some() && self.take_while(is_in_name) == keyword;
        self.byte_offset = if found { self.byte_offset } else { start };
        found
    }

    fn parse_name(&mut self) -> Result<&'t str, ParseError> {
        match self.peek() {
            Some(byte) if is_in_name(byte) && !byte.is_ascii_digit() => Ok(self.take_while(is_in_name)),
            _ => self.fail("expected a name"),
        }
    }

    fn parse_number(&mut self) -> Result<Term<'t>, ParseError> {
        self.peek();
        let (start, negative) = (self.byte_offset, self.accept_symbol("-"));
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric());
        // A name with an `e` in it is no float.
        let has_exponent = || {
            let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
            word.split_once(['e', 'E'])
                .is_some_and(|(whole, power)| !whole.is_empty() && is_digits(whole) && is_digits(power))
        };
        if matches!(self.remaining_input(), [b'.', b'0'..=b'9', ..]) || has_exponent() {
            self.byte_offset +=
                usize::from(self.remaining_input().starts_with(b".") && !self.remaining_input().starts_with(b".."));
            self.take_while(|byte| byte.is_ascii_digit() || b"eE+-".contains(&byte));
            return self.text[start..self.byte_offset]
                .parse()
                .map(Term::Float)
                .or_else(|_| self.fail("expected a number"));
        }
        let (radix, digits) = word
            .strip_prefix("0x")
            .map(|digits| (16, digits))
            .or(word.strip_prefix("0o").map(|digits| (8, digits)))
            .unwrap_or((10, word));
        match i64::from_str_radix(digits, radix) {
            Ok(number) if number <= Domain::LIMIT => Ok(Term::Int(if negative { -number } else { number })),
            _ => self.fail(format!("expected an integer within ±{}", Domain::LIMIT)),
        }
    }

    fn parse_term(&mut self, depth: usize) -> Result<Term<'t>, ParseError> {
        Ok(match self.peek() {
            _ if depth > MAX_NESTING_DEPTH => return self.fail("terms are nested too deeply"),
            Some(b'-' | b'0'..=b'9') => {
                match (self.parse_number()?, self.accept_symbol("..").then(|| self.parse_number()).transpose()?) {
                    (Term::Int(first), Some(Term::Int(last))) => Term::Range(first, last),
                    (first, Some(last)) => {
                        Term::FloatRange(first.to_float().unwrap_or(0.0), last.to_float().unwrap_or(0.0))
                    }
                    (number, None) => number,
                }
            }
            _ if self.accept_symbol("[") => Term::Array(self.parse_list("]", depth)?),
            _ if self.accept_symbol("{") => {
                let members = self.parse_list("}", depth)?.into_iter().map(|term| match term {
                    Term::Int(member) => Ok(member),
                    Term::Float(_) => Err(Term::Float(f64::NAN)),
                    _ => Err(Term::OtherSet),
                });
                members.collect::<Result<_, _>>().map_or_else(|other| other, Term::Set)
            }
            _ if self.accept_symbol("\"") => {
                let mut escaped = false;
                let end = self.remaining_input().iter().position(|&byte| {
                    let ends = !escaped && byte == b'"';
                    escaped = !escaped && byte == b'\\';
                    ends
                });
                self.byte_offset += end.map_or_else(|| self.fail("the string has no end"), Ok)? + 1;
                Term::String
            }
            _ => match self.parse_name()? {
                "false" => Term::Bool(false),
                "true" => Term::Bool(true),
                name if self.accept_symbol("(") => Term::Call(name, self.parse_list(")", depth)?),
                name => Term::Name(name),
            },
        })
    }

    fn parse_list(&mut self, close: &str, depth: usize) -> Result<Vec<Term<'t>>, ParseError> {
        let mut terms = Vec::new();
        while !self.accept_symbol(close) {
            terms.push(self.parse_term(depth + 1)?);
            if !self.accept_symbol(",") {
                return self.expect(close).map(|()| terms);
            }
        }
        Ok(terms)
    }

    fn parse_annotations(&mut self) -> Result<Vec<Term<'t>>, ParseError> {
        std::iter::from_fn(|| self.accept_symbol("::").then(|| self.parse_term(0))).collect()
    }

    fn parse_declaration(&mut self) -> Result<Declaration<'t>, ParseError> {
        let byte_offset = self.byte_offset;
        let is_array = self.accept_keyword("array");
        let indices = is_array.then(|| self.parse_term(0)).transpose()?;
        if is_array && !(matches!(indices, Some(Term::Array(_))) && self.accept_keyword("of")) {
            return self.fail("expected `array [1..N] of`");
        }
        let is_variable = self.accept_keyword("var");
        if self.accept_keyword("set") && (!self.accept_keyword("of") || is_variable) {
            return self.fail(NO_SETS);
        }
        let kind = match self.parse_term(0)? {
            Term::Name("bool") => Kind::Bool,
            Term::Name("int") => Kind::Int((..).into()),
            Term::Range(first, last) => Kind::Int((first..=last).into()),
            Term::Set(members) => Kind::Int(members),
            Term::Name("float") => Kind::Float(f64::NEG_INFINITY, f64::INFINITY),
            Term::FloatRange(first, last) => Kind::Float(first, last),
            Term::Float(_) => return self.fail(NO_FLOATS),
            Term::OtherSet => return self.fail(ONLY_INTEGERS),
            _ => return self.fail("expected a declaration, a constraint or a solve item"),
        };
        self.expect(":")?;
        let (name, annotations) = (self.parse_name()?, self.parse_annotations()?);
        let value = self.accept_symbol("=").then(|| self.parse_term(0)).transpose()?;
        if is_array && value.is_none() {
            return self.fail("expected the elements of the array");
        }
        if let (Some(Term::Array(indices)), Some(Term::Array(elements))) = (&indices, &value)
            && let [Term::Range(1, length)] = indices[..]
            && length.max(0) != elements.len() as i64
        {
            let cause = format!("{name} is declared with {length} elements, and has {}", elements.len());
            return Err(ParseError { byte_offset, cause });
        }
        Ok(Declaration { byte_offset, name, is_variable, kind, annotations, value })
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Term<'_> {
    pub fn to_float(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The name of an annotation, with or without arguments.
    pub fn head(&self) -> &str {
        if let Self::Name(name) | Self::Call(name, _) = self { name } else { "" }
    }
}

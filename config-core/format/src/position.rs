//! From a byte offset to a line and column.

/// The bytes from one known position to the next.
const STRIDE: usize = 256;

/// Both count from 1, the column in characters.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

/// The positions at even steps through a text. The starts of lines would not do: a minified file
/// is one line, and each message would count its characters from the beginning.
pub(crate) struct Positions(Vec<Position>);

impl Positions {
    pub fn new(text: &str) -> Self {
        let mut position = Position { line: 1, column: 1 };
        let mut known = vec![position];
        for stretch in text.as_bytes().chunks_exact(STRIDE) {
            position = position.after(stretch);
            known.push(position);
        }
        Self(known)
    }

    /// `text` is the one that was given to `new`.
    pub fn at(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let step = offset / STRIDE;
        self.0[step].after(&text.as_bytes()[step * STRIDE..offset])
    }
}

impl Position {
    fn after(mut self, bytes: &[u8]) -> Self {
        for byte in bytes {
            match byte {
                b'\n' => self = Self { line: self.line + 1, column: 1 },
                // In UTF-8 these continue a character that was already counted.
                0x80..=0xbf => {}
                _ => self.column += 1,
            }
        }
        self
    }
}

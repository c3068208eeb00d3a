//! A PGN tag, such as `[Event "name"]`.

use std::ops::Range;

/// Where a tag's parts are in the text of its game.
pub(super) struct Tag {
    pub name: Range<usize>,
    pub value: Range<usize>,
    /// The value has nothing that is escaped.
    pub is_plain: bool,
}

impl Tag {
    /// The tag at `start` if it is written as programs do and fills its line, and where it ends.
    #[inline]
    pub fn read_plain(data: &[u8], start: usize) -> Option<(Self, usize)> {
        let run = |from: usize, class: u8| {
            let is_member = |&&byte: &&u8| CLASSES[usize::from(byte)] & class != 0;
            from..from + data[from..].iter().take_while(is_member).count()
        };
        let name = run(start + 1, IN_NAME);
        let value =
            data[name.end..].starts_with(b" \"").then(|| run(name.end + 2, IN_PLAIN_VALUE))?;
        let end = value.end + 2;
        (!name.is_empty() && matches!(data[value.end..], [b'"', b']', b'\n' | b'\r', ..]))
            .then_some((Self { name, value, is_plain: true }, end))
    }

    /// The tag that starts at `start`, and where it ends. Its value may hold quotes that are not escaped.
    pub fn read(data: &[u8], start: usize) -> Option<(Self, usize)> {
        let skip = |from: usize, test: fn(&u8) -> bool| {
            from + data[from..].iter().take_while(|byte| test(byte)).count()
        };
        let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
        let name_start =
            skip(data.get(start).filter(|&&byte| byte == b'[').map(|_| start + 1)?, is_blank);
        let name = name_start..skip(name_start, |&byte| CLASSES[usize::from(byte)] & IN_NAME != 0);
        let open = skip(name.end, is_blank);
        if name.is_empty() || data.get(open) != Some(&b'"') {
            return None;
        }
        let mut at = open + 1;
        loop {
            at += data[at..]
                .iter()
                .position(|byte| matches!(byte, b'"' | b'\n' | b'\r'))
                .filter(|&gap| data[at + gap] == b'"')?
                + 1;
            let close = skip(at, is_blank);
            // In `\"]` the quote ends the value only if the line ends too, as after a Windows path.
            let ends = || {
                data[at - 2] != b'\\'
                    || matches!(
                        data.get(skip(close + 1, is_blank)),
                        None | Some(b'\n' | b'\r' | b'[')
                    )
            };
            if data.get(close) == Some(&b']') && ends() {
                return Some((Self { name, value: open + 1..at - 1, is_plain: false }, close + 1));
            }
        }
    }
}

const IN_NAME: u8 = 1;
const IN_PLAIN_VALUE: u8 = 2;

static CLASSES: [u8; 256] = {
    let (mut classes, mut index) = ([0; 256], 0);
    while index < 256 {
        classes[index] = match index as u8 {
            ..b' ' | b'"' | b'\\' => 0,
            b'_' | b'+' | b'#' | b'=' | b':' | b'-' => IN_NAME | IN_PLAIN_VALUE,
            byte if byte.is_ascii_alphanumeric() => IN_NAME | IN_PLAIN_VALUE,
            _ => IN_PLAIN_VALUE,
        };
        index += 1;
    }
    classes
};

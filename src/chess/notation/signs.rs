//! What people write among moves: results, and signs of judgement.

/// The hyphen, and what print and word processors put in its place.
pub(super) const DASHES: [char; 8] = ['-', '‐', '‑', '‒', '–', '—', '―', '−'];

/// The length of the result that starts the text, such as `1-0`, `1 – 0`, `½:½` or a forfeit's `+:-`.
/// `0-0` is left out, since it is nearly always castling.
pub(crate) fn result_length(text: &[u8]) -> Option<usize> {
    const SCORES: [&[u8]; 7] = [b"1/2", b"0.5", b"0,5", "½".as_bytes(), b"\xbd", b"1", b"0"];
    fn after_dash(text: &[u8]) -> Option<&[u8]> {
        let after_printed =
            |dash: &char| text.strip_prefix(dash.encode_utf8(&mut [0; 4]).as_bytes());
        match text {
            // The last is the dash of Windows-1252.
            [b'-' | b':' | 0x96, rest @ ..] => Some(rest),
            [0xe2, ..] => DASHES.iter().find_map(after_printed),
            _ => None,
        }
    }
    fn after<'a>(text: &'a [u8], words: &[&[u8]]) -> Option<&'a [u8]> {
        // The first byte settles most, with no call to compare them.
        let mut likely = words.iter().filter(|word| word.first() == text.first());
        likely.find_map(|word| text.strip_prefix(*word))
    }
    fn after_space(text: &[u8]) -> &[u8] {
        text.strip_prefix(b" ").unwrap_or(text)
    }
    let length = |rest: &[u8]| {
        let goes_on =
            rest.first().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'-');
        (!goes_on).then_some(text.len() - rest.len())
    };
    // Most words that start with a digit are move numbers.
    if let [b'1'..=b'9', b'.', ..] = text {
        return None;
    }
    let Some(rest) = after(text, &SCORES) else {
        return length(after(text, &[b"*", b"+:-", b"-:+"])?);
    };
    match after_dash(after_space(rest)).and_then(|rest| after(after_space(rest), &SCORES)) {
        Some(end)
            if text.len() - rest.len() == 1
                && text[0] == b'0'
                && text[text.len() - end.len() - 1] == b'0' =>
        {
            None
        }
        Some(end) => length(end),
        // One half alone is a draw.
        None => length(rest).filter(|&length| length > 1),
    }
}

/// The word without a result, glyphs such as `$4`, signs such as `±`, and `N` for a novelty.
pub(super) fn without_signs(word: &str) -> &str {
    const SIGNS: &str = "+#!?=/-–−*.;†‡±∓⩲⩱∞□⨀⊙○⟳↑→⇆⇄∆Δ⌓‼⁇⁉⁈";
    let is_result = |&at: &usize| result_length(&word.as_bytes()[at..]) == Some(word.len() - at);
    let result = word.char_indices().map(|(at, _)| at).find(is_result);
    let word = &word[..result.unwrap_or(word.len())];
    let glyph = word
        .split_once('$')
        .filter(|(_, numbers)| numbers.split('$').all(|number| number.parse::<u8>().is_ok()));
    let word = glyph.map_or(word, |(word, _)| word);
    let is_sign = |c| SIGNS.contains(c);
    let bare = word.trim_end_matches(is_sign);
    if &word[bare.len()..] == "-" {
        // Half of a long castling, or of a move such as `e2-e4`.
        return word;
    }
    let novelty =
        bare.strip_suffix("TN").or(bare.strip_suffix('N')).filter(|_| !promotes_to_knight(bare));
    let bare = novelty.unwrap_or(bare).trim_end_matches(is_sign);
    bare.strip_suffix("e.p").or(bare.strip_suffix("ep")).unwrap_or(bare).trim_end_matches(is_sign)
}

/// Whether a final `N` can be a promotion. UCI may be of any size of board.
pub(super) fn promotes_to_knight(word: &str) -> bool {
    let ranks = word.bytes().filter(u8::is_ascii_digit).count();
    let is_by_pawn = word.starts_with(|c: char| c.is_ascii_lowercase() || c == 'P');
    let before = word.trim_end_matches('N').trim_end_matches(['=', '/']);
    is_by_pawn
        && !word.ends_with("NN")
        && (before.ends_with(['1', '8'])
            || ranks > 1 && before.ends_with(|c: char| c.is_ascii_digit()))
}

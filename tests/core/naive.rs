//! Slow and plain oracles, which share no code with the product.

use queenside::queens::Cell;

type Square = (i32, i32);

fn name((file, rank): Square) -> String {
    format!("{}{}", (b'a' + file as u8) as char, rank + 1)
}

/// A board of any size, with no castling, double step or en passant.
#[derive(Clone, Debug)]
pub struct Board {
    pub files: i32,
    pub ranks: i32,
    pub pieces: Vec<(Square, char)>,
    pub white_moves: bool,
}

impl Board {
    /// At most one king of each side.
    pub fn random(files: i32, ranks: i32, letters: &str, rng: &mut fastrand::Rng) -> Self {
        let mut squares: Vec<_> = (0..files * ranks).map(|at| (at % files, at / files)).collect();
        rng.shuffle(&mut squares);
        let kings: Vec<_> = "Kk".chars().filter(|_| rng.u8(..8) > 0).collect();
        let others: Vec<_> =
            (0..rng.usize(..40)).map(|_| rng.choice(letters.bytes()).unwrap() as char).collect();
        let pieces = squares.into_iter().zip(kings.into_iter().chain(others)).collect();
        Self { files, ranks, pieces, white_moves: rng.bool() }
    }

    fn at(&self, square: Square) -> Option<char> {
        self.pieces.iter().find(|piece| piece.0 == square).map(|piece| piece.1)
    }

    pub fn fen(&self) -> String {
        let rank = |rank| {
            let cells: Vec<_> = (0..self.files).map(|file| self.at((file, rank))).collect();
            let runs = cells.chunk_by(|a, b| a.is_none() && b.is_none());
            runs.map(|run| run[0].map_or(run.len().to_string(), String::from)).collect::<String>()
        };
        let ranks: Vec<_> = (0..self.ranks).rev().map(rank).collect();
        format!("{} {} - - 0 1", ranks.join("/"), if self.white_moves { 'w' } else { 'b' })
    }

    fn attacks(&self, (from, piece): (Square, char), to: Square) -> bool {
        let (across, up) = (to.0 - from.0, to.1 - from.1);
        let distance = across.abs().max(up.abs());
        let step = |steps| (from.0 + steps * across.signum(), from.1 + steps * up.signum());
        let is_clear = || distance > 0 && (1..distance).all(|steps| self.at(step(steps)).is_none());
        let (straight, diagonal) = (across == 0 || up == 0, across.abs() == up.abs());
        match piece.to_ascii_uppercase() {
            'P' => across.abs() == 1 && up == if piece == 'P' { 1 } else { -1 },
            'N' => (across * up).abs() == 2,
            'B' => diagonal && is_clear(),
            'R' => straight && is_clear(),
            'Q' => (straight || diagonal) && is_clear(),
            _ => distance == 1,
        }
    }

    fn side(&self, white: bool) -> impl Iterator<Item = (Square, char)> {
        self.pieces.iter().copied().filter(move |piece| piece.1.is_uppercase() == white)
    }

    pub fn is_in_check(&self, white: bool) -> bool {
        let mut kings = self.side(white).filter(|piece| "Kk".contains(piece.1));
        kings.any(|(king, _)| self.side(!white).any(|piece| self.attacks(piece, king)))
    }

    /// The names of the squares that pass the test, from a1 up each file.
    fn squares(&self, test: impl Fn(Square) -> bool) -> Vec<String> {
        let all = (0..self.files * self.ranks).map(|at| (at / self.ranks, at % self.ranks));
        all.filter(|&square| test(square)).map(name).collect()
    }

    fn king(&self) -> Option<Square> {
        self.side(self.white_moves).find(|piece| "Kk".contains(piece.1)).map(|piece| piece.0)
    }

    fn gives_check(&self, from: Square) -> bool {
        let enemy = self.side(!self.white_moves).find(|piece| piece.0 == from);
        enemy.zip(self.king()).is_some_and(|(piece, king)| self.attacks(piece, king))
    }

    pub fn attacked_from(&self, from: Square) -> Vec<String> {
        self.squares(|to| self.attacks((from, self.at(from).unwrap()), to))
    }

    pub fn checkers(&self) -> Vec<String> {
        self.squares(|from| self.gives_check(from))
    }

    /// The mover's pieces without which there would be one more checker.
    pub fn pinned(&self) -> Vec<String> {
        self.squares(|square| {
            self.side(self.white_moves).any(|piece| piece.0 == square) && {
                let mut without = self.clone();
                without.pieces.retain(|piece| piece.0 != square);
                let mut enemies = self.side(!self.white_moves).map(|piece| piece.0);
                enemies.any(|from| without.gives_check(from) && !self.gives_check(from))
            }
        })
    }

    pub fn king_escapes(&self) -> Vec<String> {
        let moves = self.moves();
        self.squares(|to| self.king().is_some_and(|king| moves.contains(&(name(king) + &name(to)))))
    }

    pub fn has_answer(&self) -> bool {
        !self.is_in_check(!self.white_moves) && self.side(self.white_moves).next().is_some()
    }

    /// In UCI, sorted. Only an 8 by 8 board has the double step.
    pub fn moves(&self) -> Vec<String> {
        let (white, mut moves) = (self.white_moves, Vec::new());
        let (forward, last_rank) = if white { (1, self.ranks - 1) } else { (-1, 0) };
        for (from, piece) in self.side(white) {
            for to in (0..self.files * self.ranks).map(|at| (at % self.files, at / self.files)) {
                let (is_pawn, ahead) = ("Pp".contains(piece), (from.0, from.1 + forward));
                let double_step = (self.files, self.ranks) == (8, 8)
                    && from.1 == last_rank - 6 * forward
                    && self.at(ahead).is_none();
                let reaches = match self.at(to) {
                    Some(other) => other.is_uppercase() != white && self.attacks((from, piece), to),
                    None if is_pawn => {
                        to == ahead || double_step && to == (from.0, ahead.1 + forward)
                    }
                    None => self.attacks((from, piece), to),
                };
                if !reaches {
                    continue;
                }
                let mut after = self.clone();
                after.pieces.retain(|piece| piece.0 != from && piece.0 != to);
                after.pieces.push((to, piece));
                let suffixes =
                    if is_pawn && to.1 == last_rank { &["b", "n", "q", "r"][..] } else { &[""] };
                if !after.is_in_check(white) {
                    moves.extend(suffixes.iter().map(|suffix| name(from) + &name(to) + suffix));
                }
            }
        }
        moves.sort();
        moves
    }
}

/// Every solution, in lexicographic order.
pub fn queens(n: u32, placed: &[Cell], blocked: &[Cell]) -> Vec<Vec<u32>> {
    (0..n).fold(vec![Vec::new()], |boards, row| {
        let fits = |board: &[u32], column: u32| {
            (0..).zip(board).all(|(r, &c)| c != column && c.abs_diff(column) != row - r)
                && !blocked.contains(&Cell { row, column })
                && placed.iter().all(|queen| queen.row != row || queen.column == column)
        };
        let children = |board: &Vec<u32>| -> Vec<_> {
            let columns = (0..n).filter(|&column| fits(board, column));
            columns.map(|column| [&board[..], &[column]].concat()).collect()
        };
        boards.iter().flat_map(children).collect()
    })
}

pub fn is_solution(columns: &[u32]) -> bool {
    let n = columns.len();
    let mut taken = vec![false; 5 * n];
    columns.iter().enumerate().all(|(row, &column)| {
        let column = column as usize;
        let lines = [column, n + row + column, 4 * n + row - column];
        column < n && lines.into_iter().all(|line| !std::mem::replace(&mut taken[line], true))
    })
}

//! The positions that a search has come to, each once, with the move that led there.
//!
//! Whole positions are compared, since a clash of hashes would hide one, and so could prove a falsehood.

use crate::chess::{Move, Position};

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub position: Position,
    pub parent: NodeId,
    /// From the parent. The root has none.
    pub mv: Option<Move>,
    /// Its men may have less reach than its parent's.
    pub is_turning_point: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeId(u32);

impl NodeId {
    pub const ROOT: Self = Self(0);
}

/// Of the board and the side to move, by folded multiplication.
#[inline(always)]
pub(super) fn hash(position: &Position) -> u64 {
    let [a, b, c, d] = position.board.0;
    let fold = |x: u64, y: u64| {
        let product = u128::from(x ^ 0x9e37_79b9_7f4a_7c15) * u128::from(y ^ 0xd1b5_4a32_d192_ed03);
        product as u64 ^ (product >> 64) as u64
    };
    fold(fold(a, b) ^ position.turn as u64, fold(c, d))
}

pub(super) struct Visited {
    nodes: Vec<Node>,
    /// Open addressing, at most half full.
    table: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    key: u32,
    /// The node's place from 1, or 0 in a free slot.
    number: u32,
}

impl Visited {
    /// With its table as that doubles, and with its place in a queue.
    pub const BYTES_PER_NODE: usize =
        size_of::<Node>() + 6 * size_of::<Entry>() + 4 * size_of::<NodeId>();

    pub fn new(root: Position) -> Self {
        let mut visited = Self { nodes: Vec::new(), table: vec![Entry::default(); 1024] };
        visited.insert(Node {
            position: root,
            parent: NodeId::ROOT,
            mv: None,
            is_turning_point: false,
        });
        visited
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn get(&self, id: NodeId) -> Node {
        self.nodes[id.0 as usize]
    }

    /// `None` if its position is known.
    #[inline]
    pub fn insert(&mut self, node: Node) -> Option<NodeId> {
        if 2 * self.nodes.len() >= self.table.len() {
            self.double();
        }
        let key = hash(&node.position) as u32;
        let slot = self.free_slot(key, |known| known.position == node.position)?;
        self.nodes.push(node);
        self.table[slot] = Entry { key, number: self.nodes.len() as u32 };
        Some(NodeId(self.nodes.len() as u32 - 1))
    }

    #[cold]
    fn double(&mut self) {
        let doubled = vec![Entry::default(); 2 * self.table.len()];
        for entry in
            std::mem::replace(&mut self.table, doubled).into_iter().filter(|slot| slot.number > 0)
        {
            let slot = self.free_slot(entry.key, |_| false).expect("no node is taken for it");
            self.table[slot] = entry;
        }
    }

    /// `None` if a node with this key `is_it`.
    #[inline(always)]
    fn free_slot(&self, key: u32, is_it: impl Fn(&Node) -> bool) -> Option<usize> {
        let (mask, mut slot) = (self.table.len() - 1, key as usize);
        loop {
            match self.table[slot & mask] {
                Entry { number: 0, .. } => return Some(slot & mask),
                entry if entry.key == key && is_it(&self.nodes[entry.number as usize - 1]) => {
                    return None;
                }
                _ => slot += 1,
            }
        }
    }

    /// Reads what these will be compared with, so that the waits for memory overlap.
    #[inline]
    pub fn warm(&self, nodes: &[Node]) {
        let number =
            |node: &Node| self.table[hash(&node.position) as usize & (self.table.len() - 1)].number;
        std::hint::black_box(nodes.iter().map(number).fold(0, |all, number| all ^ number));
        let known = nodes.iter().map(|node| &self.nodes[number(node).saturating_sub(1) as usize]);
        std::hint::black_box(
            known.fold(0, |all, node| all ^ node.position.board.0[0] ^ u64::from(node.parent.0)),
        );
    }

    pub fn line_to(&self, id: NodeId) -> Vec<Move> {
        let path = std::iter::successors(Some(self.get(id)), |node| Some(self.get(node.parent)));
        let mut line: Vec<_> = path.map_while(|node| node.mv).collect();
        line.reverse();
        line
    }
}

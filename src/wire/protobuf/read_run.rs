//! A run of answers from its wire form. Nothing in it is believed until it is checked.

use tonic::Status;

use crate::chess::answer::array::Array;
use crate::chess::{Column, Columns, Flags, Run};
use crate::wire::{convert, details, proto};

pub(crate) fn broken(what: &str) -> Status {
    Status::data_loss(format!("the worker broke the contract: {what}"))
}

/// The run must have these computed columns.
pub(crate) fn read_run(
    mut results: proto::BoardResults,
    columns: Flags<Column>,
) -> Result<Run, Status> {
    let rows = results.verdicts.len();
    if results.sides_to_move.len() != rows || results.legal_move_counts.len() != rows {
        return Err(broken("columns of unequal length"));
    }
    let mut run = Run::new(results.first_index as usize, 0, Flags::default());
    run.verdicts =
        results.verdicts.iter().map(|&number| convert::verdict(number.try_into().ok()?)).collect();
    run.sides = results
        .sides_to_move
        .iter()
        .map(|&number| convert::color(number.try_into().ok()?))
        .collect();
    (run.move_counts, run.left_out, run.indexes) =
        (results.legal_move_counts, results.left_out as usize, results.indexes);
    if run.indexes.len() != if run.left_out > 0 { rows } else { 0 }
        || !run.indexes.is_sorted_by(|a, b| a < b)
        || !run
            .indexes
            .iter()
            .all(|&index| (run.first_index..run.end()).contains(&(index as usize)))
    {
        return Err(broken("indexes that do not fit their rows"));
    }

    for detail in results.details {
        let row = run
            .row_of(detail.index as usize)
            .filter(|&row| run.remarks.last().is_none_or(|last| last.row < row));
        let remark = row.and_then(|row| details::read(row, detail));
        run.remarks.push(remark.ok_or_else(|| broken("a faulty detail"))?);
    }
    let mut unjudged =
        (0..rows).filter(|&row| run.verdicts[row].is_none() || run.sides[row].is_none());
    if unjudged.any(|row| run.get(row).error().is_none()) {
        return Err(broken("a board with neither a verdict nor an error"));
    }

    let array = |column: Column| {
        let typed =
            results.typed_columns.iter_mut().find(|typed| typed.column() == column.into())?;
        Some((column, Array::read(column.kind(), rows, std::mem::take(&mut typed.buffers))?))
    };
    let arrays: Option<_> = columns.iter().filter(|_| rows > 0).map(array).collect();
    run.columns =
        Columns::of_arrays(rows, arrays.ok_or_else(|| broken("a missing or faulty column"))?);
    Ok(run)
}

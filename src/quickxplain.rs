//! Junker's QuickXplain: a minimal part of a set that has a conflict.

/// A minimal part of `candidates` that is not `is_consistent`, given that all of them together are not.
///
/// Earlier candidates are preferred. From one call of `is_consistent` to the next, only the end of its argument changes.
pub(crate) fn find_minimal_conflict<E>(
    candidates: &[usize],
    mut is_consistent: impl FnMut(&[usize]) -> Result<bool, E>,
) -> Result<Vec<usize>, E> {
    let mut conflict = split_candidates(&mut Vec::new(), candidates, true, &mut is_consistent)?;
    conflict.sort_unstable();
    Ok(conflict)
}

/// A minimal part of `candidates` that conflicts together with `kept`. Unless `kept` `has_grown`, it is known to be
/// consistent. The recursion is as deep as the logarithm of the number of candidates.
fn split_candidates<E>(
    kept: &mut Vec<usize>,
    candidates: &[usize],
    has_grown: bool,
    is_consistent: &mut dyn FnMut(&[usize]) -> Result<bool, E>,
) -> Result<Vec<usize>, E> {
    if candidates.is_empty() || has_grown && !is_consistent(kept)? {
        return Ok(Vec::new());
    } else if candidates.len() == 1 {
        return Ok(candidates.to_vec());
    }
    let ((early, late), kept_count) = (candidates.split_at(candidates.len() / 2), kept.len());
    kept.extend(early);
    let mut conflict = split_candidates(kept, late, true, is_consistent)?;
    kept.truncate(kept_count);
    kept.extend(&conflict);
    conflict.extend(split_candidates(kept, early, !conflict.is_empty(), is_consistent)?);
    kept.truncate(kept_count);
    Ok(conflict)
}

% The MiniZinc library of backtrail. Installing cuts it into files at the lines that begin with three percent signs.

%%% redefinitions.mzn
include "nosets.mzn";

% Half-reification. A comparison with a constant is reified in full, so that its Boolean is only a view.
predicate backtrail_int_eq_imp(var int: x, var int: y, var bool: b);
predicate int_eq_imp(var int: x, var int: y, var bool: b) =
    if is_fixed(x) \/ is_fixed(y) then int_eq_reif(x, y, b) else backtrail_int_eq_imp(x, y, b) endif;
predicate backtrail_int_ne_imp(var int: x, var int: y, var bool: b);
predicate int_ne_imp(var int: x, var int: y, var bool: b) =
    if is_fixed(x) \/ is_fixed(y) then int_ne_reif(x, y, b) else backtrail_int_ne_imp(x, y, b) endif;
predicate backtrail_int_le_imp(var int: x, var int: y, var bool: b);
predicate int_le_imp(var int: x, var int: y, var bool: b) =
    if is_fixed(x) \/ is_fixed(y) then int_le_reif(x, y, b) else backtrail_int_le_imp(x, y, b) endif;
predicate backtrail_int_lt_imp(var int: x, var int: y, var bool: b);
predicate int_lt_imp(var int: x, var int: y, var bool: b) =
    if is_fixed(x) \/ is_fixed(y) then int_lt_reif(x, y, b) else backtrail_int_lt_imp(x, y, b) endif;
predicate int_lin_eq_imp(array[int] of int: as, array[int] of var int: xs, int: y, var bool: b);
predicate int_lin_ne_imp(array[int] of int: as, array[int] of var int: xs, int: y, var bool: b);
predicate int_lin_le_imp(array[int] of int: as, array[int] of var int: xs, int: y, var bool: b);
predicate bool_eq_imp(var bool: x, var bool: y, var bool: b);
predicate bool_clause_imp(array[int] of var bool: xs, array[int] of var bool: ys, var bool: b);
predicate array_bool_and_imp(array[int] of var bool: xs, var bool: b);

%%% redefinitions-2.0.mzn
predicate bool_clause_reif(array[int] of var bool: xs, array[int] of var bool: ys, var bool: b);
predicate array_int_maximum(var int: m, array[int] of var int: xs);
predicate array_int_minimum(var int: m, array[int] of var int: xs);
predicate array_float_maximum(var float: m, array[int] of var float: xs);
predicate array_float_minimum(var float: m, array[int] of var float: xs);

%%% redefinitions-2.0.2.mzn
predicate symmetry_breaking_constraint(var bool: b) = b;
predicate redundant_constraint(var bool: b) = b;

predicate backtrail_element(var int: i, array[int] of var int: x, var int: y, int: first);
predicate array_var_int_element_nonshifted(var int: idx, array[int] of var int: xs, var int: y) =
    backtrail_element(idx, array1d(xs), y, min(index_set(xs)));
predicate array_var_bool_element_nonshifted(var int: idx, array[int] of var bool: xs, var bool: y) =
    array_var_bool_element(idx + 1 - min(index_set(xs)), array1d(xs), y);
predicate array_var_set_element_nonshifted(var int: idx, array[int] of var set of int: xs, var set of int: y) =
    array_var_set_element(idx + 1 - min(index_set(xs)), array1d(xs), y);
predicate array_var_float_element_nonshifted(var int: idx, array[int] of var float: xs, var float: y);

%%% redefinitions-2.2.1.mzn
predicate int_pow_fixed(var int: x, int: y, var int: z);

%%% fzn_all_different_int.mzn
predicate fzn_all_different_int(array[int] of var int: xs);

%%% fzn_table_int.mzn
predicate backtrail_table(array[int] of var int: x, array[int] of int: cells);
predicate fzn_table_int(array[int] of var int: xs, array[int, int] of int: tuples) =
    if length(xs) = 0 then card(index_set_1of2(tuples)) > 0 else backtrail_table(xs, array1d(tuples)) endif;

%%% fzn_table_bool.mzn
include "fzn_table_int.mzn";
predicate fzn_table_bool(array[int] of var bool: xs, array[int, int] of bool: tuples) =
    fzn_table_int([bool2int(b) | b in xs], array2d(index_set_1of2(tuples), index_set_2of2(tuples), [bool2int(b) | b in array1d(tuples)]));

%%% fzn_regular.mzn
predicate backtrail_regular(array[int] of var int: x, int: symbols, array[int] of int: next, int: start, set of int: accepting);
predicate fzn_regular(array[int] of var int: xs, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F) =
    backtrail_regular(xs, S, array1d(d), q0, F);

%%% fzn_count_eq.mzn
predicate fzn_count_eq(array[int] of var int: xs, var int: value, var int: n);

%%% fzn_global_cardinality.mzn
predicate fzn_global_cardinality(array[int] of var int: xs, array[int] of int: cover, array[int] of var int: count);

%%% fzn_global_cardinality_low_up.mzn
include "fzn_global_cardinality.mzn";
predicate fzn_global_cardinality_low_up(array[int] of var int: xs, array[int] of int: cover, array[int] of int: lower_bound, array[int] of int: upper_bound) =
    fzn_global_cardinality(xs, cover, [let { var lower_bound[i]..upper_bound[i]: n } in n | i in index_set(cover)]);

%%% fzn_lex_less_int.mzn
predicate backtrail_lex_less(array[int] of var int: x, array[int] of var int: y);
predicate fzn_lex_less_int(array[int] of var int: xs, array[int] of var int: ys) = backtrail_lex_less(xs, ys);

%%% fzn_lex_lesseq_int.mzn
predicate backtrail_lex_lesseq(array[int] of var int: x, array[int] of var int: y);
predicate fzn_lex_lesseq_int(array[int] of var int: xs, array[int] of var int: ys) = backtrail_lex_lesseq(xs, ys);

%%% fzn_lex_less_bool.mzn
include "fzn_lex_less_int.mzn";
predicate fzn_lex_less_bool(array[int] of var bool: xs, array[int] of var bool: ys) =
    backtrail_lex_less([bool2int(b) | b in xs], [bool2int(b) | b in ys]);

%%% fzn_lex_lesseq_bool.mzn
include "fzn_lex_lesseq_int.mzn";
predicate fzn_lex_lesseq_bool(array[int] of var bool: xs, array[int] of var bool: ys) =
    backtrail_lex_lesseq([bool2int(b) | b in xs], [bool2int(b) | b in ys]);

%%% fzn_inverse.mzn
predicate backtrail_inverse(array[int] of var int: f, int: first_of_g, array[int] of var int: g, int: first_of_f);
predicate fzn_inverse(array[int] of var int: f, array[int] of var int: invf) =
    if length(f) = 0 \/ length(invf) = 0 then length(f) = length(invf)
    else backtrail_inverse(f, min(index_set(invf)), invf, min(index_set(f))) endif;

%%% fzn_circuit.mzn
predicate backtrail_circuit(array[int] of var int: x, int: first);
predicate fzn_circuit(array[int] of var int: xs) = if length(xs) = 0 then true else backtrail_circuit(xs, min(index_set(xs))) endif;

%%% fzn_cumulative.mzn
predicate fzn_cumulative(array[int] of var int: start, array[int] of var int: duration, array[int] of var int: resource, var int: capacity);

%%% fzn_disjunctive.mzn
predicate fzn_disjunctive(array[int] of var int: start, array[int] of var int: duration);

%%% fzn_disjunctive_strict.mzn
include "fzn_disjunctive.mzn";
predicate fzn_disjunctive_strict(array[int] of var int: start, array[int] of var int: duration) =
    fzn_disjunctive(start, duration) /\
    forall(i, j in index_set(start) where i < j /\ (lb(duration[i]) <= 0 \/ lb(duration[j]) <= 0))(start[i] + duration[i] <= start[j] \/ start[j] + duration[j] <= start[i]);

%%% fzn_diffn.mzn
predicate fzn_diffn(array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx, array[int] of var int: dy);

%%% fzn_bin_packing_load.mzn
predicate backtrail_bin_packing(array[int] of var int: load, array[int] of var int: bin, array[int] of int: weight, int: first);
predicate fzn_bin_packing_load(array[int] of var int: load, array[int] of var int: bin, array[int] of int: weight) =
    if length(load) = 0 then length(bin) = 0 else backtrail_bin_packing(load, bin, weight, min(index_set(load))) endif;

%%% fzn_bin_packing_capa.mzn
include "fzn_bin_packing_load.mzn";
predicate fzn_bin_packing_capa(array[int] of int: capacity, array[int] of var int: bin, array[int] of int: weight) =
    fzn_bin_packing_load(array1d(index_set(capacity), [let { var 0..c: load } in load | c in capacity]), bin, weight);

%%% fzn_bin_packing.mzn
include "fzn_bin_packing_capa.mzn";
predicate fzn_bin_packing(int: capacity, array[int] of var int: bin, array[int] of int: weight) =
    if length(bin) = 0 then true
    else fzn_bin_packing_capa(array1d(lb_array(bin)..ub_array(bin), [capacity | b in lb_array(bin)..ub_array(bin)]), bin, weight) endif;

%%% fzn_regular_reif.mzn
% State 0 is that of a word that has failed, or that has a symbol outside the alphabet.
predicate fzn_regular_reif(array[int] of var int: xs, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F, var bool: b) =
    let {
        array[int] of var int: word = array1d(xs);
        array[0..length(word)] of var 0..Q: state;
        array[0..Q, 0..S] of int: next = array2d(0..Q, 0..S, [if q = 0 \/ s = 0 then 0 else d[q, s] endif | q in 0..Q, s in 0..S]);
    } in state[0] = q0 /\ (b <-> state[length(word)] in F) /\
        forall(i in index_set(word))(state[i] = next[state[i - 1], if word[i] in 1..S then word[i] else 0 endif]);

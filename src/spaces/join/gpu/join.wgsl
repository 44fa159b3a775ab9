// The inner loops of a join; `../cpu.rs` has the same loops for the CPU, and `../layout.rs` describes the tables.
//
// A row of a block is 32 lanes. Eight threads form a *stream*, and each holds four lanes of the row, a *quad*. A stream
// then reads 128 consecutive bytes of workgroup memory for each fragment, which has no bank conflict.
//
// The host defines MAX_FRAGMENT_COUNT and FRAGMENT_SCALE.

const THREAD_COUNT = 256u;
const QUAD_COUNT = 8u;
const STREAM_COUNT = THREAD_COUNT / QUAD_COUNT;

// `packing.rs` writes these. The fields before the first count are indices into `words`.
struct Supports {
    small_blocks: u32, large_blocks: u32, group_offsets: u32, row_codes: u32, column_codes: u32, columns: u32,
    common_claims: u32, row_offsets: u32,
    row_count: u32, group_count: u32, large_block_count: u32, small_block_rows: u32, large_block_rows: u32,
    first_small_key: u32, first_large_key: u32,
}

struct Probes {
    fragments: u32, records: u32, key_offsets: u32, filters: u32,
    fragment_count: u32, probe_count: u32, claim_count: u32, arity: u32,
}

struct Task {
    supports: Supports,
    small_probes: Probes,
    large_probes: Probes,
    // One byte for each number of ties.
    weights: u32,
    matrix: u32,
    first_sum: u32,
}

// Two views of the tables, whose lists are aligned to quads.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read> quads: array<vec4u>;
@group(0) @binding(2) var<storage, read> tasks: array<Task>;
@group(0) @binding(3) var<storage, read_write> matrices: array<vec4u>;
// For each task and large block, a sum whose component `i` counts units of 2^(16 i).
@group(0) @binding(4) var<storage, read_write> sums: array<vec4u>;

var<workgroup> fragment_rows: array<vec4u, MAX_FRAGMENT_COUNT * QUAD_COUNT>;

// Fills `fragment_rows` for the block that starts at the word `block`.
fn load_block(block: u32, probes: Probes, thread: u32) {
    workgroupBarrier();
    let first_quad = block / 4 + thread % QUAD_COUNT;
    for (var index = thread; index < probes.fragment_count * QUAD_COUNT; index += THREAD_COUNT) {
        let rows = words[probes.fragments + index / QUAD_COUNT];
        fragment_rows[index] = quads[first_quad + (rows & 0xffff) * QUAD_COUNT] & quads[first_quad + (rows >> 16) * QUAD_COUNT];
    }
    workgroupBarrier();
}

fn get_fragment_row(fragment: u32, quad: u32) -> vec4u {
    return fragment_rows[fragment / (FRAGMENT_SCALE / QUAD_COUNT) + quad];
}

// The intersection for the one or two fragments in the word `index` of a record.
fn intersect_word(record: u32, index: u32, arity: u32, quad: u32) -> vec4u {
    let fragments = words[record + index];
    var partners = get_fragment_row(fragments & 0xffff, quad);
    if arity > 2 * index { partners &= get_fragment_row(fragments >> 16, quad); }
    return partners;
}

fn find_record(probes: Probes, probe: u32) -> u32 {
    return probes.records + probe * (probes.arity / 2 + 1);
}

// The supports of the loaded block that have no conflict with the probe at `record`. The usual arities need no loop.
fn find_partners(record: u32, arity: u32, quad: u32) -> vec4u {
    var partners = get_fragment_row(words[record] >> 16, quad);
    if arity >= 2 { partners &= intersect_word(record, 1, arity, quad); }
    if arity >= 4 {
        partners &= intersect_word(record, 2, arity, quad);
        for (var index = 3u; 2 * index <= arity; index++) { partners &= intersect_word(record, index, arity, quad); }
    }
    return partners;
}

// One workgroup fills one group of columns of one task's matrix. A stream takes one row at a time.
@compute @workgroup_size(THREAD_COUNT)
fn fill_matrix(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let task = tasks[workgroup.y];
    let supports = task.supports;
    let probes = task.small_probes;
    let group = workgroup.x;
    if group >= supports.group_count { return; }

    let quad = thread % QUAD_COUNT;
    let column_codes = quads[supports.column_codes / 4 + group * QUAD_COUNT + quad];
    let first_entry = task.matrix / 4 + group * QUAD_COUNT + quad;
    let row_length = supports.group_count * QUAD_COUNT;
    let first_block = words[supports.group_offsets + group];
    let end_block = words[supports.group_offsets + group + 1];
    if first_block == end_block {
        for (var row = thread / QUAD_COUNT; row < supports.row_count; row += STREAM_COUNT) {
            matrices[first_entry + row * row_length] = vec4u(0);
        }
    }
    for (var block = first_block; block < end_block; block++) {
        load_block(supports.small_blocks + block * supports.small_block_rows * 32, probes, thread);
        for (var row = thread / QUAD_COUNT; row < supports.row_count; row += STREAM_COUNT) {
            let key_offset = probes.key_offsets + supports.first_small_key + row;
            let end_probe = words[key_offset + 1];
            var pair_counts = vec4u(0);
            for (var probe = words[key_offset]; probe < end_probe; probe++) {
                pair_counts += countOneBits(find_partners(find_record(probes, probe), probes.arity, quad));
            }
            let row_code = words[supports.row_codes + row];
            let weights = (vec4u(task.weights) >> (8 * (column_codes % 2 + row_code % 2))) & vec4u(0xff);
            var entries = pair_counts * weights * (column_codes / 2) * (row_code / 2);
            if block > first_block { entries += matrices[first_entry + row * row_length]; }
            matrices[first_entry + row * row_length] = entries;
        }
    }
}

// The probes from `32 * word` on that lack all `claims`.
fn filter_probes(probes: Probes, word: u32, claims: vec2u) -> u32 {
    let filters = probes.filters + word / 2 * probes.claim_count * 2 + word % 2;
    var candidates = 0xffffffffu;
    for (var rest = claims.x; rest != 0; rest &= rest - 1) { candidates &= words[filters + 2 * firstTrailingBit(rest)]; }
    for (var rest = claims.y; rest != 0; rest &= rest - 1) { candidates &= words[filters + 2 * firstTrailingBit(rest) + 64]; }
    return candidates;
}

// The bits of the probes from `32 * word` on whose indices are at least `probe`.
fn get_suffix(word: u32, probe: u32) -> u32 {
    let shift = probe - min(probe, 32 * word);
    return select(0xffffffffu << (shift % 32), 0u, shift >= 32);
}

// One workgroup adds up the entry of the matrix for each compatible pair in one large block of one task.
@compute @workgroup_size(THREAD_COUNT)
fn join_sparse(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let task = tasks[workgroup.y];
    let supports = task.supports;
    let probes = task.large_probes;
    let block = workgroup.x;
    if block >= supports.large_block_count { return; }
    load_block(supports.large_blocks + block * supports.large_block_rows * 32, probes, thread);

    let quad = thread % QUAD_COUNT;
    let claims = vec2u(words[supports.common_claims + 2 * block], words[supports.common_claims + 2 * block + 1]);
    let row_offsets = supports.row_offsets + block * 1024 + quad * 128;
    let first_probe = words[probes.key_offsets + supports.first_large_key];
    // A table has at most 2^20 probes, so a thread meets at most 2^22 pairs, and their entries are below 2^32.
    var low_sum = 0u;
    var high_sum = 0u;
    for (var word = first_probe / 32 + thread / QUAD_COUNT; 32 * word < probes.probe_count; word += STREAM_COUNT) {
        let in_range = get_suffix(word, first_probe) & ~get_suffix(word, probes.probe_count);
        for (var rest = in_range & filter_probes(probes, word, claims); rest != 0; rest &= rest - 1) {
            let record = find_record(probes, 32 * word + firstTrailingBit(rest));
            var partners = find_partners(record, probes.arity, quad);
            while any(partners != vec4u(0)) {
                // The first lane that has a partner left.
                let is_high = (partners.x | partners.y) == 0;
                let half = select(partners.xy, partners.zw, is_high);
                let lane = select(0u, 2u, is_high) + select(0u, 1u, half.x == 0);
                let bit = firstTrailingBit(select(half.x, half.y, half.x == 0));
                partners ^= select(vec4u(0), vec4u(1u << bit), vec4u(0, 1, 2, 3) == vec4u(lane));

                let column = words[supports.columns + (words[record] & 0xffff)];
                let index = task.matrix + words[row_offsets + 32 * lane + bit] + column;
                let entry = matrices[index / 4][index % 4];
                low_sum += entry;
                high_sum += u32(low_sum < entry);
            }
        }
    }

    // The rows are no longer needed, so their memory adds up the sums of the threads.
    workgroupBarrier();
    fragment_rows[thread] = vec4u(low_sum & 0xffff, low_sum >> 16, high_sum & 0xffff, high_sum >> 16);
    for (var stride = THREAD_COUNT / 2; stride > 0; stride /= 2) {
        workgroupBarrier();
        if thread < stride { fragment_rows[thread] += fragment_rows[thread + stride]; }
    }
    if thread == 0 { sums[task.first_sum + block] = fragment_rows[0]; }
}
